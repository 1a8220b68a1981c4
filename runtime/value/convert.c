/* Which types convert, and the one entry to all conversions. */
#include <stdatomic.h>

#include "runtime/core/run.h"
#include "runtime/value/code_page.h"
#include "runtime/value/conversion.h"
#include "runtime/value/date.h"
#include "runtime/value/decimal.h"
#include "runtime/value/format.h"
#include "runtime/value/text.h"

#define FROM(family) (1u << FAMILY_##family)
#define FROM_NUMBERS (FROM(INTEGER) | FROM(REAL) | FROM(DECIMAL))

static const struct {
  unsigned sources;
  DtsxStatus (*convert)(const Conversion *conversion);
} targets[] = {
    [FAMILY_BOOL] = {FROM_NUMBERS | FROM(BOOL) | FROM(TEXT), convert_to_bool},
    [FAMILY_INTEGER] = {FROM_NUMBERS | FROM(BOOL) | FROM(TEXT) | FROM(BYTES), convert_to_exact},
    [FAMILY_REAL] = {FROM_NUMBERS | FROM(BOOL) | FROM(TEXT), convert_to_real},
    [FAMILY_DECIMAL] = {FROM_NUMBERS | FROM(BOOL) | FROM(TEXT), convert_to_exact},
    [FAMILY_TIME] = {FROM_NUMBERS | FROM(TIME) | FROM(TEXT), convert_to_time},
    [FAMILY_TEXT] = {~FROM(NONE), convert_to_text},
    [FAMILY_BYTES] = {~(FROM(NONE) | FROM(TIME) | FROM(DECIMAL)), convert_to_bytes},
    [FAMILY_GUID] = {FROM(GUID) | FROM(TEXT) | FROM(BYTES), convert_to_guid},
};

const char *type_defect(const DtsxType *type) {
  if (type_length(type) < 0)
    return "its length is negative";
  if (type->kind == DT_NUMERIC && (uint32_t)type->precision > DECIMAL_MAX_DIGITS)
    return "its precision is not from 1 to 38";
  if ((uint32_t)decimal_scale_of(type) > DECIMAL_MAX_DIGITS)
    return "its scale is not from 0 to 38";
  if ((type->kind == DT_STR || type->kind == DT_TEXT) && !code_page_find(type->code_page))
    return "its code page is not known";
  return NULL;
}

static bool time_is_sound(DtsxKind kind, const DtsxValue *time) {
  int64_t widest = kind == DT_DBTIMESTAMPOFFSET ? GREATEST_OFFSET : 0;
  uint64_t end = kind_has_date(kind) ? TICKS_END : TICKS_PER_DAY;
  return time->low < end && time->offset >= -widest && time->offset <= widest &&
         (uint64_t)(time->integer + time->offset * TICKS_PER_MINUTE) < end;
}

bool value_is_sound(const DtsxType *type, const DtsxValue *value) {
  if (value_is_null(value))
    return true;
  switch (kind_family(type->kind)) {
  case FAMILY_BOOL:
    return !value->high && value->low <= 1;
  case FAMILY_INTEGER:
  case FAMILY_REAL:
    return !value->high;
  case FAMILY_DECIMAL:
    return decimal_fits(value_count(value), DECIMAL_MAX_DIGITS);
  case FAMILY_TIME:
    return time_is_sound(type->kind, value);
  case FAMILY_GUID:
    return value->size == GUID_SIZE;
  default:
    return true;
  }
}

bool types_convert(const DtsxType *from, const DtsxType *to) {
  if (from->kind == to->kind || (from->kind == DT_DATE && kind_is_number(to->kind)))
    return true;
  return targets[kind_family(to->kind)].sources & 1u << kind_family(from->kind);
}

static bool range_holds(const DtsxType *from, const DtsxType *to) {
  Int128 least, greatest, target_least, target_greatest;
  decimal_range(from, &least, &greatest);
  decimal_range(to, &target_least, &target_greatest);
  return least >= target_least && greatest <= target_greatest;
}

static bool length_holds(const DtsxType *from, const DtsxType *to) {
  return type_length(to) == 0 || (type_length(from) != 0 && from->length <= to->length);
}

static bool text_widens(const DtsxType *from, const DtsxType *to) {
  if (to->kind == DT_WSTR || to->kind == DT_NTEXT)
    return length_holds(from, to);
  return (from->kind == DT_STR || from->kind == DT_TEXT) && from->code_page == to->code_page &&
         length_holds(from, to);
}

static bool time_widens(const DtsxType *from, const DtsxType *to) {
  if (kind_has_date(from->kind) != kind_has_date(to->kind) ||
      type_fraction_digits(from) > type_fraction_digits(to))
    return false;
  if (to->kind == DT_DBTIMESTAMP)
    return from->kind != DT_DBTIMESTAMP2 && from->kind != DT_DBTIMESTAMPOFFSET;
  return from->kind == to->kind || to->kind == DT_DBTIME2 || to->kind == DT_DBTIMESTAMPOFFSET ||
         (to->kind == DT_DBTIMESTAMP2 && from->kind != DT_DBTIMESTAMPOFFSET);
}

bool type_widens(const DtsxType *from, const DtsxType *to) {
  if (kind_family(from->kind) != kind_family(to->kind))
    return false;
  switch (kind_family(to->kind)) {
  case FAMILY_INTEGER:
    return from->kind == to->kind || range_holds(from, to);
  case FAMILY_DECIMAL:
    return type_scale(from) == type_scale(to) && range_holds(from, to);
  case FAMILY_REAL:
    return kind_width(from->kind) <= kind_width(to->kind);
  case FAMILY_TIME:
    return time_widens(from, to);
  case FAMILY_TEXT:
    return text_widens(from, to);
  case FAMILY_BYTES:
    return length_holds(from, to);
  default:
    return from->kind == to->kind;
  }
}

DtsxStatus conversion_fail(const Conversion *conversion, DtsxStatus status, DiagCode code,
                           const char *cause) {
  char value[FORMAT_BRIEF_SIZE];
  DtsxEnv *env = conversion->env;
  if (env->wants_status_only)
    return status;
  return env_fail(env, status, code, "cannot convert %s to %s: %s",
                  format_brief(value, conversion->from, &conversion->in),
                  type_name(&env->fault_text, conversion->to), cause);
}

DtsxStatus conversion_fail_unreadable(const Conversion *conversion, const char *what) {
  DtsxEnv *env = conversion->env;
  if (env->wants_status_only)
    return DTSX_CANNOT_CONVERT;
  bool is_empty = parse_trim(conversion->in).size == 0;
  conversion_fail(conversion, DTSX_CANNOT_CONVERT, DIAG_CANNOT_CONVERT,
                  is_empty ? "it is empty" : arena_format(&env->fault_text, "it is not %s", what));
  env->fault.hint = is_empty ? "turn empty text into NULL first, or redirect such rows"
                             : "correct the value or the type, or redirect such rows";
  return DTSX_CANNOT_CONVERT;
}

DtsxStatus conversion_fail_range(const Conversion *conversion, DtsxStatus status) {
  conversion_fail(conversion, status, DIAG_OUT_OF_RANGE, "it is out of range");
  conversion->env->fault.hint = "correct the value, or use a wider type";
  return status;
}

/* A run warns once of each kind of guess. */
typedef struct Guesses {
  atomic_bool of_date_order, of_number_spelling;
} Guesses;

bool conversion_allows(const Conversion *conversion, DiagCode code) {
  static const Service service = {.state_size = sizeof(Guesses)};
  Run *run = conversion->env->run;
  if (!run || !run_allows(run, code))
    return false;
  Guesses *guesses = run_service(run, &service);
  bool is_date = code == DIAG_DATE_ORDER;
  if (!atomic_exchange(is_date ? &guesses->of_date_order : &guesses->of_number_spelling, true))
    run_postpone_warning(
        run, code,
        is_date ? "day and month are swapped in the dates that need it, and only in those"
                : "group marks are dropped from numbers, even where they are misplaced");
  return true;
}

static DtsxStatus convert(Conversion *conversion, int32_t locale) {
  DtsxEnv *env = conversion->env;
  if (value_is_null(&conversion->in)) {
    *conversion->out = value_null();
    return DTSX_OK;
  }
  if (!types_convert(conversion->from, conversion->to))
    return env_fail(env, DTSX_CANNOT_CONVERT, DIAG_CANNOT_CONVERT, "%s does not convert to %s",
                    kind_name(conversion->from->kind), kind_name(conversion->to->kind));
  conversion->locale = locale_find(locale);
  if (!conversion->locale)
    return env_fail(env, DTSX_FAILED, DIAG_UNKNOWN_LOCALE, "locale %d is not known", locale);
  Family family = kind_family(conversion->to->kind);
  *conversion->out = family == FAMILY_NONE ? conversion->in : value_null();
  return family == FAMILY_NONE ? DTSX_OK : targets[family].convert(conversion);
}

/* The commonest conversions change nothing. */
static bool is_kept_as_it_is(const DtsxConversion *how, const DtsxValue *value) {
  DtsxKind from = how->from.kind, to = how->to.kind;
  if (from == DT_I4 || from == DT_I8)
    return to == DT_I8 || (to == DT_I4 && value->integer == (int32_t)value->integer);
  return (from == DT_WSTR || from == DT_STR) && value->size <= how->to.length &&
         (to == DT_WSTR ||
          (to == DT_STR && text_is_ascii(value->bytes, (size_t)MAX(value->size, 0))));
}

DtsxStatus dtsx_convert(DtsxEnv *env, const DtsxConversion *how, const DtsxValue *in,
                        DtsxValue *out) {
  if (is_kept_as_it_is(how, in)) {
    *out = *in;
    return DTSX_OK;
  }
  Conversion conversion = {env, &how->from, &how->to, NULL, how->fast_parse, *in, out};
  return convert(&conversion, how->locale);
}

DtsxStatus value_parse(DtsxEnv *env, const DtsxType *type, int32_t locale, const char *text,
                       size_t size, DtsxValue *out) {
  static const DtsxType any_text = {.kind = DT_WSTR};
  Conversion conversion = {env, &any_text, type, NULL, false, value_text(text, size), out};
  return convert(&conversion, locale);
}
