/* Conversions to text, bytes and GUIDs, and the lengths and code pages that limit them. */
#include "runtime/value/code_page.h"
#include "runtime/value/conversion.h"
#include "runtime/value/cursor.h"
#include "runtime/value/format.h"
#include "runtime/value/print.h"

static DtsxStatus find_code_page(DtsxEnv *env, const DtsxType *type, const CodePage **page) {
  bool is_unicode = type->kind == DT_WSTR || type->kind == DT_NTEXT;
  *page = code_page_find(is_unicode ? CODE_PAGE_UTF16 : type->code_page);
  if (!*page)
    return env_fail(env, DTSX_FAILED, DIAG_UNKNOWN_LOCALE, "code page %d is not known",
                    type->code_page);
  return DTSX_OK;
}

static DtsxStatus fail_too_long(DtsxEnv *env, const DtsxType *type, const DtsxValue *value,
                                size_t length, const char *unit) {
  char brief[FORMAT_BRIEF_SIZE];
  env_fail(env, DTSX_TRUNCATED, DIAG_TOO_LONG, "%s has %zu %s, too many for %s",
           format_brief(brief, type, value), length, unit, type_name(&env->fault_text, type));
  env->fault.hint = "widen the column or the cast, or ignore or redirect truncated rows";
  return DTSX_TRUNCATED;
}

static DtsxStatus fit_units(DtsxEnv *env, const DtsxType *type, DtsxValue *text) {
  size_t size = (size_t)text->size, kept = text_offset(text->bytes, size, (size_t)type->length);
  if (kept == size)
    return DTSX_OK;
  fail_too_long(env, type, text, text_units(text->bytes, size), "characters");
  text->size = (int64_t)kept;
  return DTSX_TRUNCATED;
}

static DtsxStatus fit_code_page(DtsxEnv *env, const DtsxType *type, DtsxValue *text) {
  const CodePage *page;
  TRY(find_code_page(env, type, &page));
  size_t size = (size_t)text->size, limit = type_length(type) ? (size_t)type->length : SIZE_MAX;
  CodePageFit fit = code_page_fit(page, text->bytes, size, limit);
  if (fit.size == size)
    return DTSX_OK;
  if (fit.missing) {
    if (code_page_fail_missing(env, page, fit.missing) == DTSX_FAILED)
      return DTSX_FAILED;
    *text = code_page_substitute(&env->arena, page, *text);
    fit = code_page_fit(page, text->bytes, (size_t)text->size, limit);
  } else {
    size_t units = text_units(text->bytes, size);
    size_t bytes = MAX(code_page_fit(page, text->bytes, size, SIZE_MAX).encoded, units);
    fail_too_long(env, type, text, bytes, bytes == units ? "characters" : "bytes");
  }
  text->size = (int64_t)fit.size;
  return DTSX_TRUNCATED;
}

DtsxStatus value_fit_text(DtsxEnv *env, const DtsxType *type, DtsxValue *text) {
  if (text->size <= 0)
    return DTSX_OK;
  bool is_short = type_length(type) == 0 || text->size <= type->length;
  if (type->kind == DT_WSTR || type->kind == DT_NTEXT)
    return is_short ? DTSX_OK : fit_units(env, type, text);
  /* Every Windows page holds ASCII, a byte for a character. */
  if (is_short && text_is_ascii(text->bytes, (size_t)text->size))
    return DTSX_OK;
  return fit_code_page(env, type, text);
}

static DtsxValue spell(const Conversion *conversion) {
  const DtsxType *from = conversion->from;
  bool is_long = conversion_is_from(conversion, FAMILY_BYTES);
  char usual[FORMAT_SIZE + PRINT_SIZE];
  Arena *arena = &conversion->env->arena;
  char *start = is_long ? arena_bytes(arena, format_room(from, &conversion->in)) : usual;
  char *end = format_in_locale(start, conversion->locale, from, &conversion->in);
  size_t size = (size_t)(end - start);
  if (conversion->locale->decimal_mark != '.' && kind_is_number(from->kind)) {
    char *point = memchr(start, '.', size);
    if (point)
      *point = conversion->locale->decimal_mark;
  }
  return value_text(is_long ? start : arena_copy(arena, start, size), size);
}

/* Between DT_IMAGE and DT_TEXT or DT_NTEXT, the bytes are those of the text. */
static DtsxStatus recode(const Conversion *conversion, const DtsxType *text_type,
                         __typeof__(code_page_decode) *direction) {
  const CodePage *page;
  TRY(find_code_page(conversion->env, text_type, &page));
  Buffer recoded = {0};
  DtsxStatus status = direction(conversion->env, page, conversion->in.bytes,
                                (size_t)conversion->in.size, &recoded, NULL);
  size_t size = recoded.size;
  *conversion->out = value_text(buffer_finish(&recoded, &conversion->env->arena), size);
  return status;
}

DtsxStatus convert_to_text(const Conversion *conversion) {
  const DtsxType *from = conversion->from, *to = conversion->to;
  if (from->kind == DT_IMAGE && kind_is_blob(to->kind))
    return recode(conversion, to, code_page_decode);
  DtsxValue text = conversion_is_from(conversion, FAMILY_TEXT) ? conversion->in : spell(conversion);
  if (kind_is_number(from->kind) && type_length(to) != 0 && text.size > to->length) {
    /* The start of a number is another number, so this is no mere truncation. */
    conversion_fail(conversion, DTSX_OVERFLOW, DIAG_TOO_LONG, "its digits do not fit");
    env_hint(conversion->env, "it needs a length of %d", (int)text.size);
    return DTSX_OVERFLOW;
  }
  *conversion->out = text;
  return value_fit_text(conversion->env, to, conversion->out);
}

static int hex_digit(char c) {
  char lower = (char)(c | ' ');
  return is_digit(c) ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

static bool take_hex(TextCursor *cursor, char *out, ptrdiff_t count) {
  if (cursor->end - cursor->at < 2 * count)
    return false;
  for (; count > 0; count--, cursor->at += 2) {
    int high = hex_digit(cursor->at[0]), low = hex_digit(cursor->at[1]);
    if (high < 0 || low < 0)
      return false;
    *out++ = (char)(high << 4 | low);
  }
  return true;
}

static DtsxStatus bytes_of_hex(const Conversion *conversion) {
  TextCursor cursor = cursor_over(parse_trim(conversion->in));
  cursor_take(&cursor, "0x");
  ptrdiff_t size = (cursor.end - cursor.at) / 2;
  char *bytes = arena_bytes(&conversion->env->arena, (size_t)size);
  if (!take_hex(&cursor, bytes, size) || !cursor_is_done(&cursor))
    return conversion_fail_unreadable(conversion, "pairs of hex digits");
  *conversion->out = value_text(bytes, (size_t)size);
  return DTSX_OK;
}

/* In memory, Windows keeps the first three groups of a GUID with the low byte first. */
static DtsxValue swap_guid_groups(Arena *arena, const char *guid) {
  static const uint8_t order[GUID_SIZE] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
  char *swapped = arena_bytes(arena, GUID_SIZE);
  for (size_t i = 0; i < GUID_SIZE; i++)
    swapped[i] = guid[order[i]];
  return value_text(swapped, GUID_SIZE);
}

static DtsxValue bytes_of_number(Arena *arena, DtsxKind kind, DtsxValue number) {
  if (kind == DT_BOOL)
    return value_text(number.integer ? "\xFF\xFF" : "\0\0", 2);
  float single = kind == DT_R4 ? (float)number.real : 0;
  const void *stored = kind == DT_R4 ? (const void *)&single : &number;
  size_t size = (size_t)kind_width(kind);
  return value_text(arena_copy(arena, stored, size), size);
}

DtsxStatus convert_to_bytes(const Conversion *conversion) {
  DtsxKind kind = conversion->from->kind;
  Arena *arena = &conversion->env->arena;
  DtsxValue *out = conversion->out;
  if (kind == DT_TEXT || kind == DT_NTEXT)
    TRY(recode(conversion, conversion->from, code_page_encode));
  else if (conversion_is_from(conversion, FAMILY_TEXT))
    TRY(bytes_of_hex(conversion));
  else if (kind == DT_GUID)
    *out = swap_guid_groups(arena, conversion->in.bytes);
  else
    *out = kind_borrows(kind) ? conversion->in : bytes_of_number(arena, kind, conversion->in);
  int32_t length = type_length(conversion->to);
  if (length == 0 || out->size <= length)
    return DTSX_OK;
  fail_too_long(conversion->env, conversion->to, out, (size_t)out->size, "bytes");
  out->size = length;
  return DTSX_TRUNCATED;
}

/* SSIS insists on the braces; without them the text has the same one meaning. */
static bool read_guid(DtsxValue text, char *out) {
  static const int groups[] = {4, 2, 2, 2, 6};
  TextCursor cursor = cursor_over(parse_trim(text));
  bool is_braced = cursor_take(&cursor, "{");
  for (size_t i = 0; i < COUNT_OF(groups); out += groups[i++])
    if ((i > 0 && !cursor_take(&cursor, "-")) || !take_hex(&cursor, out, groups[i]))
      return false;
  return is_braced == cursor_take(&cursor, "}") && cursor_is_done(&cursor);
}

DtsxStatus convert_to_guid(const Conversion *conversion) {
  Arena *arena = &conversion->env->arena;
  if (conversion->from->kind == DT_GUID) {
    *conversion->out = conversion->in;
  } else if (conversion_is_from(conversion, FAMILY_BYTES)) {
    if (conversion->in.size != GUID_SIZE)
      return conversion_fail_unreadable(conversion, "16 bytes long");
    *conversion->out = swap_guid_groups(arena, conversion->in.bytes);
  } else {
    char *bytes = arena_bytes(arena, GUID_SIZE);
    if (!read_guid(conversion->in, bytes))
      return conversion_fail_unreadable(conversion, "a GUID");
    *conversion->out = value_text(bytes, GUID_SIZE);
  }
  return DTSX_OK;
}
