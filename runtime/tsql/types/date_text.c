/* Dates and times to and from text, in CONVERT's styles. */
#include <ctype.h>
#include <strings.h>

#include "runtime/tsql/types/cast.h"
#include "runtime/value/locale.h"
#include "runtime/value/print.h"
#include "runtime/value/scan.h"

static const char *date_format_names[] = {"mdy", "dmy", "ymd", "ydm", "myd", "dym"};
const StringList sql_date_formats = {date_format_names, COUNT_OF(date_format_names)};

/* By style, less 100. y is the year, in two digits for styles below 100; Y always has four. m and d
 * are the month and day, b the month's name and e the day padded with a space. H is the hour, h the
 * hour to 12 and p its half of the day; M and S are minutes and seconds. f is the fraction after a
 * point, F the same but after a colon for datetime, and g the fraction unless it is zero. A bar
 * parts the date from the time. */
static const char *const styles[] = {
    [0] = "b e Y| h:Mp",    [1] = "m/d/y",           [2] = "y.m.d",         [3] = "d/m/y",
    [4] = "d.m.y",          [5] = "d-m-y",           [6] = "d b y",         [7] = "b d, y",
    [8] = "| H:M:S",        [9] = "b e Y| h:M:SFp",  [10] = "m-d-y",        [11] = "y/m/d",
    [12] = "ymd",           [13] = "d b Y| H:M:SF",  [14] = "| H:M:SF",     [20] = "Y-m-d| H:M:S",
    [21] = "Y-m-d| H:M:Sf", [22] = "m/d/y| h:M:S p", [23] = "Y-m-d",        [24] = "| H:M:S",
    [25] = "Y-m-d| H:M:Sf", [26] = "Y-m-d|TH:M:Sg",  [27] = "Y-m-d|TH:M:Sg"};

static DtsxStatus find_style(DtsxEnv *env, int32_t style, const char **form) {
  int32_t row = style % 100;
  bool exists = style >= 0 && style < 200 && row < (int32_t)COUNT_OF(styles) && styles[row] &&
                (style < 100 ? row <= 25 : row < 22 || row > 25);
  if (style == 130 || style == 131)
    return sql_refuse(env, "the Hijri style %d of CONVERT", style);
  if (!exists)
    return sql_raise(env, 281, "%d is not a style for dates", style);
  *form = styles[row];
  return DTSX_OK;
}

static char *print_spaced(char *out, int32_t number) {
  print_two_digits(out, (uint32_t)number);
  if (number < 10)
    *out = ' ';
  return out + 2;
}

static char *print_fraction(char *out, char code, SqlType type, int32_t fraction) {
  int32_t digits = sql_counts_days(type) ? 3 : type.scale;
  if (!digits || (code == 'g' && !fraction))
    return out;
  *out = code == 'F' && sql_counts_days(type) ? ':' : '.';
  return print_padded(out + 1, (uint64_t)(fraction / powers_of_ten[TICK_DIGITS - digits]), digits);
}

static char *print_field(char *out, char code, const Civil *civil, SqlType type) {
  switch (code) {
  case 'Y':
    return print_padded(out, (uint64_t)civil->year, 4);
  case 'y':
    return print_two_digits(out, (uint32_t)civil->year % 100);
  case 'm':
  case 'd':
    return print_two_digits(out, (uint32_t)(code == 'm' ? civil->month : civil->day));
  case 'b':
    return (char *)memcpy(out, locale_find(LOCALE_EN_US)->months[civil->month - 1], 3) + 3;
  case 'e':
    return print_spaced(out, civil->day);
  case 'h':
    return print_spaced(out, (civil->hour + 11) % 12 + 1);
  case 'H':
    return print_two_digits(out, (uint32_t)civil->hour);
  case 'M':
  case 'S':
    return print_two_digits(out, (uint32_t)(code == 'M' ? civil->minute : civil->second));
  case 'p':
    out[0] = civil->hour < 12 ? 'A' : 'P';
    out[1] = 'M';
    return out + 2;
  case 'f':
  case 'F':
  case 'g':
    return print_fraction(out, code, type, civil->fraction);
  default:
    *out = code;
    return out + (code != '|');
  }
}

DtsxStatus sql_write_date(DtsxEnv *env, const Cast *cast, DtsxValue *value) {
  SqlType type = cast->from;
  int32_t style = cast->has_style || sql_counts_days(type) ? cast->style : STYLE_ODBC;
  const char *form = "";
  TRY(find_style(env, style, &form));
  const char *bar = strchr(form, '|'), *end = type.kind == TSQL_DATE && bar ? bar : strchr(form, 0);
  if (bar && (bar == form || type.kind == TSQL_TIME))
    form = bar + 2;
  if (form >= end || (type.kind == TSQL_TIME && !bar))
    return sql_raise(env, 9809, "style %d does not suit the type %s", style, sql_kind_name(type));
  bool has_zone = type.kind == TSQL_DATETIMEOFFSET && bar;
  Civil civil =
      date_to_civil(has_zone && style == 127 ? value->integer : sql_local_ticks(type, value));
  char *text = arena_bytes(&env->arena, 2 * PRINT_SIZE), *out = text;
  for (; form < end; form++)
    out = print_field(out, *form == 'y' && style >= 100 ? 'Y' : *form, &civil, type);
  if (has_zone) {
    *out = style == 127 ? 'Z' : ' ';
    out = style == 127 ? out + 1 : print_offset(out + (style != 126), (int32_t)value->offset);
  }
  text += type.kind == TSQL_TIME && *text == ' ';
  *value = value_text(text, (size_t)(out - text));
  return DTSX_OK;
}

/* Reading */

typedef struct Number {
  int32_t value, digits;
} Number;

typedef struct Reading {
  const char *at, *end;
  Number numbers[3]; /* of the date, as written */
  int32_t count;
  int32_t named_month;
  Civil civil;
  int32_t fraction_digits, offset;
  bool has_time, has_offset, is_iso, is_separated;
} Reading;

static bool take(Reading *r, char mark) {
  bool found = r->at < r->end && tolower((unsigned char)*r->at) == mark;
  r->at += found;
  return found;
}

static void skip_spaces(Reading *r) {
  while (take(r, ' ') || take(r, '\t'))
    continue;
}

/* Digits past the ninth are counted and dropped. */
static Number read_number(Reading *r) {
  Number number = {0};
  for (; r->at < r->end && is_digit(*r->at); r->at++) {
    if (number.digits++ < 9)
      number.value = number.value * 10 + (*r->at - '0');
  }
  return number;
}

/* 1 for AM, 2 for PM, 0 for neither. */
static int read_half(Reading *r) {
  const char *start = r->at;
  skip_spaces(r);
  int half = take(r, 'a') ? 1 : take(r, 'p') ? 2 : 0;
  if (half && take(r, 'm'))
    return half;
  r->at = start;
  return 0;
}

static bool read_offset(Reading *r) {
  skip_spaces(r);
  int sign = take(r, '-') ? -1 : take(r, '+');
  if (!sign) {
    r->is_iso |= take(r, 'z');
    return true;
  }
  Number hours = read_number(r), minutes = take(r, ':') ? read_number(r) : (Number){0};
  r->has_offset = true;
  if (!hours.digits || hours.digits > 2 || minutes.digits != 2)
    return false;
  r->offset = sign * (hours.value * 60 + minutes.value);
  return minutes.value < 60 && hours.value * 60 + minutes.value <= GREATEST_OFFSET;
}

static bool read_fraction(Reading *r) {
  bool is_thousandths = take(r, ':');
  if (!is_thousandths && !take(r, '.'))
    return true;
  Number fraction = read_number(r);
  r->fraction_digits = fraction.digits;
  int32_t digits = is_thousandths ? 3 : MIN(fraction.digits, 9);
  if (is_thousandths && fraction.digits > 3)
    return false;
  r->civil.fraction = (int32_t)((fraction.value * powers_of_ten[9 - digits] + 50) / 100);
  return true;
}

static bool read_time(Reading *r, Number hour) {
  Civil *civil = &r->civil;
  if (r->has_time || hour.digits > 2)
    return false;
  r->has_time = true;
  for (int32_t *field = &civil->minute; take(r, ':'); field = &civil->second) {
    Number number = read_number(r);
    if (!number.digits || number.digits > 2)
      return false;
    *field = number.value;
    if (field == &civil->second && !read_fraction(r))
      return false;
    if (field == &civil->second)
      break;
  }
  int half = read_half(r);
  if ((half == 1 && hour.value > 12) || (half == 2 && hour.value == 0))
    return false;
  civil->hour = half && hour.value <= 12 ? hour.value % 12 + 12 * (half - 1) : hour.value;
  return read_offset(r);
}

static bool read_word(Reading *r) {
  const char *word = r->at;
  while (r->at < r->end && isalpha((unsigned char)*r->at))
    r->at++;
  size_t size = (size_t)(r->at - word);
  if (size == 1 && (*word == 'T' || *word == 'Z') && r->count == 3)
    return r->is_iso = true;
  if (r->named_month || size < 3)
    return false;
  r->named_month = locale_month(locale_find(LOCALE_EN_US), word, size);
  return r->named_month != 0;
}

static bool read_piece(Reading *r) {
  if (isalpha((unsigned char)*r->at))
    return read_word(r);
  if (take(r, '/') || take(r, '-') || take(r, '.'))
    return r->is_separated = r->count < 3 && (r->count || r->named_month);
  if (take(r, ','))
    return r->named_month != 0;
  Number number = read_number(r);
  const char *after = r->at;
  bool is_time = take(r, ':') || read_half(r);
  r->at = after;
  if (is_time && number.digits)
    return read_time(r, number);
  if (!number.digits || number.digits > 8 || r->count == 3)
    return false;
  r->numbers[r->count++] = number;
  return true;
}

static int32_t full_year(Number year) {
  if (year.digits > 2)
    return year.digits == 4 ? year.value : 0;
  return year.value + (year.value < 50 ? 2000 : 1900);
}

/* The order of the fields, as three letters. */
static const char *field_order(const Reading *r, const Cast *cast, const char *form, char *order) {
  const char *chosen = date_format_names[cast->date_format];
  if (form && strpbrk(form, "m")) {
    size_t count = 0;
    for (; *form; form++) {
      if (strchr("Yymd", *form))
        order[count++] = (char)tolower(*form);
    }
    chosen = order;
  }
  bool day_first = strchr(chosen, 'd') < strchr(chosen, 'm');
  if (r->numbers[0].digits == 4)
    return day_first && sql_counts_days(cast->to) && !r->is_iso ? "ydm" : "ymd";
  if (r->numbers[1].digits == 4)
    return day_first ? "dym" : "myd";
  return r->numbers[2].digits == 4 ? (day_first ? "dmy" : "mdy") : chosen;
}

static bool place_named_date(Reading *r) {
  const Number *numbers = r->numbers;
  bool year_first = r->count == 1 || numbers[0].digits == 4;
  r->civil.month = r->named_month;
  r->civil.year = full_year(numbers[!year_first]);
  r->civil.day = r->count == 2 ? numbers[year_first].value : 1;
  return r->count == 2 || (r->count == 1 && numbers[0].digits == 4);
}

static bool place_date(Reading *r, const Cast *cast, const char *form) {
  Civil *civil = &r->civil;
  Number first = r->numbers[0];
  if (r->named_month)
    return place_named_date(r);
  if (r->count == 1 && first.digits > 4) {
    civil->year = full_year((Number){first.value / 10000, first.digits - 4});
    civil->month = first.value / 100 % 100;
    civil->day = first.value % 100;
    return first.digits % 2 == 0 && !r->is_separated;
  }
  if (r->count < 3) {
    civil->year = r->count ? first.value : civil->year;
    return !r->is_separated && (!r->count || (r->count == 1 && first.digits == 4));
  }
  char letters[4] = "";
  const char *order = field_order(r, cast, form, letters);
  Number year = r->numbers[strchr(order, 'y') - order];
  civil->year = full_year(year);
  civil->month = r->numbers[strchr(order, 'm') - order].value;
  civil->day = r->numbers[strchr(order, 'd') - order].value;
  bool checks_year = form && strchr(form, 'y') && strchr(form, 'm') && cast->style % 100 != 12;
  return r->is_separated && (!checks_year || (year.digits == 4) == (cast->style >= 100));
}

DtsxStatus sql_read_date(DtsxEnv *env, const Cast *cast, DtsxValue *value) {
  const char *form = NULL;
  if (cast->has_style)
    TRY(find_style(env, cast->style, &form));
  Reading r = {.at = value->bytes,
               .end = value->bytes + value->size,
               .civil = {.year = 1900, .month = 1, .day = 1}};
  bool valid = true, is_old = sql_counts_days(cast->to);
  for (skip_spaces(&r); valid && r.at < r.end; skip_spaces(&r))
    valid = read_piece(&r);
  if (!valid || !place_date(&r, cast, form) || (is_old && (r.has_offset || r.fraction_digits > 3)))
    return sql_bad_text(env, ERROR_BAD_DATE, cast, value);
  int64_t ticks = 0, fraction = r.civil.fraction;
  r.civil.fraction = 0;
  valid = date_from_civil(&r.civil, &ticks);
  ticks += fraction;
  valid = valid && sql_round_time(cast->to, &ticks);
  int64_t offset = cast->to.kind == TSQL_DATETIMEOFFSET ? r.offset : 0;
  ticks -= offset * TICKS_PER_MINUTE;
  if (!valid || ticks < 0 || ticks >= TICKS_END)
    return sql_bad_text(env, is_old ? ERROR_DATE_RANGE : ERROR_BAD_DATE, cast, value);
  *value = (DtsxValue){.integer = ticks, .offset = offset};
  return DTSX_OK;
}
