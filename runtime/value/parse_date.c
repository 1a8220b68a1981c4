/* Dates and times as OLE Automation reads them, but for one rule: day and month are never swapped
 * to make a date valid, since the rows around it would then be misread in silence. */
#include <ctype.h>

#include "runtime/value/cursor.h"
#include "runtime/value/parse.h"

enum { MOST_FIELDS = 3, LAST_TWO_DIGIT_YEAR = 2029, SERIAL_DIGITS = 5, UNSEPARATED_DIGITS = 8 };

typedef struct Field {
  int32_t number;
  ptrdiff_t digits;
} Field;

/* What the text holds, before the order of its numbers is settled. */
typedef struct Pieces {
  Field fields[MOST_FIELDS];
  int field_count;
  int32_t named_month;
  bool is_dotted;
} Pieces;

/* Words that add nothing to a date. A weekday may be cut down to three letters. */
static const char *const weekdays[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                       "Friday", "Saturday", "Sunday"};
static const char *const fillers[] = {"T", "st", "nd", "rd", "th", "of", "at", "de", "del",
                                      "г", "r",  "年", "月", "日", "년", "월", "일"};

static bool is_word_byte(char c) {
  return isalpha((unsigned char)c) || c & 0x80;
}

static bool take_word(TextCursor *cursor, const char *word) {
  TextCursor after = *cursor;
  if (!cursor_take(&after, word) || is_word_byte(cursor_peek(&after)))
    return false;
  *cursor = after;
  return true;
}

/* Returns the hours that it adds to a 12-hour clock, or -1 if there is none. */
static int take_half_of_day(TextCursor *cursor) {
  static const char *const spellings[] = {"AM", "PM", "a.m.", "p.m.", "a. m.", "p. m."};
  TextCursor after = *cursor;
  cursor_skip_spaces(&after);
  for (size_t i = 0; i < COUNT_OF(spellings) && is_word_byte(cursor_peek(&after)); i++)
    if (take_word(&after, spellings[i])) {
      *cursor = after;
      return i % 2 ? 12 : 0;
    }
  return -1;
}

static bool take_up_to_two_digits(TextCursor *cursor, int32_t *number) {
  ptrdiff_t digits = MIN(cursor_digits_ahead(cursor), 2);
  *number = cursor_take_digits(cursor, digits);
  return digits > 0;
}

/* Takes the mark only if a digit follows it. */
static bool take_before_digit(TextCursor *cursor, char mark) {
  if (cursor->end - cursor->at < 2 || cursor->at[0] != mark || !is_digit(cursor->at[1]))
    return false;
  cursor->at++;
  return true;
}

/* Adds a fraction of `unit` to the time. */
static void take_fraction(TextCursor *cursor, int64_t unit, Moment *moment) {
  int64_t worth = unit;
  for (; is_digit(cursor_peek(cursor)); cursor->at++) {
    worth /= 10;
    moment->time += (*cursor->at - '0') * worth;
    moment->is_finer_than_ticks |= worth == 0 && *cursor->at != '0';
  }
}

/* "Z", "+05:30", "-0330", "+ 5:35" or nothing. */
static Reading take_zone(TextCursor *cursor, Moment *moment) {
  cursor_skip_spaces(cursor);
  if (take_word(cursor, "Z") || take_word(cursor, "UTC") || take_word(cursor, "GMT"))
    cursor_skip_spaces(cursor);
  bool is_behind = cursor_take(cursor, "-");
  if (!is_behind && !cursor_take(cursor, "+"))
    return READ_OK;
  cursor_skip_spaces(cursor);
  int32_t hours, minutes;
  if (!take_up_to_two_digits(cursor, &hours))
    return READ_NONSENSE;
  take_before_digit(cursor, ':');
  take_up_to_two_digits(cursor, &minutes);
  moment->offset = (hours * 60 + minutes) * (is_behind ? -1 : 1);
  return minutes < 60 && hours * 60 + minutes <= GREATEST_OFFSET ? READ_OK : READ_NO_SUCH_DAY;
}

static Reading take_time(TextCursor *cursor, Moment *moment) {
  int32_t hour, minute = 0, second = 0;
  take_up_to_two_digits(cursor, &hour);
  if (take_before_digit(cursor, ':') && take_up_to_two_digits(cursor, &minute) &&
      take_before_digit(cursor, ':') && take_up_to_two_digits(cursor, &second) &&
      (take_before_digit(cursor, '.') || take_before_digit(cursor, ',') ||
       take_before_digit(cursor, ':')))
    take_fraction(cursor, TICKS_PER_SECOND, moment);
  if (is_digit(cursor_peek(cursor)) || cursor_peek(cursor) == '.' || moment->has_time)
    return READ_NONSENSE;
  int half = take_half_of_day(cursor);
  if (hour > (half == 0 ? 12 : 23) || minute > 59 || second > 59)
    return READ_NO_SUCH_DAY;
  if (half >= 0)
    hour = hour % 12 + half;
  moment->has_time = true;
  moment->time += hour * TICKS_PER_HOUR + minute * TICKS_PER_MINUTE + second * TICKS_PER_SECOND;
  return take_zone(cursor, moment);
}

static Reading take_number(TextCursor *cursor, Pieces *pieces, Moment *moment) {
  ptrdiff_t digits = cursor_digits_ahead(cursor);
  TextCursor after = {cursor->at + digits, cursor->end};
  if (digits <= 2 && (cursor_peek(&after) == ':' || take_half_of_day(&after) >= 0))
    return take_time(cursor, moment);
  if (digits == UNSEPARATED_DIGITS && pieces->field_count == 0)
    return READ_UNSEPARATED;
  if (digits == SERIAL_DIGITS && pieces->field_count == 0)
    return READ_SERIAL;
  if (digits > 4 || pieces->field_count == MOST_FIELDS)
    return READ_NONSENSE;
  pieces->fields[pieces->field_count++] = (Field){cursor_take_digits(cursor, digits), digits};
  return READ_OK;
}

static bool is_filler(const char *word, size_t size) {
  for (size_t i = 0; i < COUNT_OF(weekdays); i++)
    if (size >= 3 && size <= strlen(weekdays[i]) && strncasecmp(weekdays[i], word, size) == 0)
      return true;
  for (size_t i = 0; i < COUNT_OF(fillers); i++)
    if (size == strlen(fillers[i]) && strncasecmp(fillers[i], word, size) == 0)
      return true;
  return false;
}

static Reading take_name(TextCursor *cursor, const Locale *locale, Pieces *pieces) {
  const char *word = cursor->at;
  for (TextCursor after = *cursor; is_word_byte(cursor_peek(cursor)) && !cursor_take_space(&after);)
    after.at = ++cursor->at;
  size_t size = (size_t)(cursor->at - word);
  if (is_filler(word, size))
    return READ_OK;
  if (pieces->named_month)
    return READ_NONSENSE;
  pieces->named_month = locale_month(locale, word, size);
  return pieces->named_month ? READ_OK : READ_NONSENSE;
}

static Reading take_piece(TextCursor *cursor, const Locale *locale, Pieces *pieces,
                          Moment *moment) {
  char next = *cursor->at;
  if (is_digit(next))
    return take_number(cursor, pieces, moment);
  if (cursor_take_space(cursor))
    return READ_OK;
  if (is_word_byte(next))
    return take_name(cursor, locale, pieces);
  cursor->at++;
  pieces->is_dotted |= next == '.' || next == ',';
  bool separates = next == '/' || next == '-' || next == '.' || next == ',' || next == '\t';
  bool follows_something = pieces->field_count || pieces->named_month || next == ',';
  return separates && follows_something ? READ_OK : READ_NONSENSE;
}

static bool is_year(Field field) {
  return field.digits > 2 || field.number > 31;
}

static int32_t year_of(Field field) {
  if (field.digits > 2)
    return field.digits == 4 ? field.number : 0;
  return LAST_TWO_DIGIT_YEAR - (LAST_TWO_DIGIT_YEAR - field.number) % 100;
}

static int32_t this_year(const DtsxEnv *env) {
  return date_day_of(clock_local(env)).year;
}

static Reading settle(int32_t year, int32_t month, int32_t day, Moment *moment) {
  if (!date_exists(year, month, day))
    return READ_NO_SUCH_DAY;
  moment->has_date = true;
  moment->day = date_ticks(year, month, day);
  return READ_OK;
}

static Reading settle_in_order(int32_t year, Field first, Field second, DateOrder order,
                               Moment *moment) {
  int32_t month = order == DATE_ORDER_DMY ? second.number : first.number;
  int32_t day = order == DATE_ORDER_DMY ? first.number : second.number;
  bool reads_swapped = day != month && date_exists(year, day, month);
  if (order == DATE_ORDER_OF_LOCALE && reads_swapped)
    return READ_EITHER_ORDER;
  Reading reading = settle(year, month, day, moment);
  return reading != READ_OK && reads_swapped ? READ_OTHER_ORDER : reading;
}

static Reading settle_named_month(const DtsxEnv *env, const Pieces *pieces, Moment *moment) {
  const Field *fields = pieces->fields;
  int32_t month = pieces->named_month;
  if (pieces->field_count == 1)
    return is_year(fields[0]) ? settle(year_of(fields[0]), month, 1, moment)
                              : settle(this_year(env), month, fields[0].number, moment);
  if (pieces->field_count != 2)
    return READ_NONSENSE;
  int year_at = fields[0].digits > 2 ? 0 : 1;
  return settle(year_of(fields[year_at]), month, fields[!year_at].number, moment);
}

static Reading settle_numbers(const DtsxEnv *env, const Pieces *pieces, DateOrder order,
                              Moment *moment) {
  const Field *fields = pieces->fields;
  if (pieces->field_count == 3) {
    if (fields[0].digits > 2 || (order == DATE_ORDER_OF_LOCALE && fields[2].digits <= 2))
      return settle(year_of(fields[0]), fields[1].number, fields[2].number, moment);
    return settle_in_order(year_of(fields[2]), fields[0], fields[1], order, moment);
  }
  if (pieces->field_count != 2 || pieces->is_dotted) /* "1.5" is a number */
    return READ_NONSENSE;
  for (int year_at = 0; year_at < 2; year_at++)
    if (fields[year_at].digits > 2)
      return settle(year_of(fields[year_at]), fields[!year_at].number, 1, moment);
  return settle_in_order(this_year(env), fields[0], fields[1], order, moment);
}

DateOrder parse_date_order(const Locale *locale, DateOrder order) {
  if (order != DATE_ORDER_OF_LOCALE || locale->short_date[0] == 'y')
    return order;
  return locale->short_date[0] == 'd' ? DATE_ORDER_DMY : DATE_ORDER_MDY;
}

Reading parse_moment(const DtsxEnv *env, const Locale *locale, DateOrder order, DtsxValue text,
                     Moment *moment) {
  *moment = (Moment){0};
  Pieces pieces = {0};
  for (TextCursor cursor = cursor_over(parse_trim(text)); !cursor_is_done(&cursor);) {
    Reading reading = take_piece(&cursor, locale, &pieces, moment);
    if (reading != READ_OK)
      return reading;
  }
  if (pieces.named_month)
    return settle_named_month(env, &pieces, moment);
  if (pieces.field_count == 0 && moment->has_time)
    return READ_OK;
  return settle_numbers(env, &pieces, parse_date_order(locale, order), moment);
}

/* Two digits, with or without the separator before them. */
static bool take_fast_field(TextCursor *cursor, char separator, int32_t *number) {
  TextCursor after = *cursor;
  take_before_digit(&after, separator);
  if (cursor_digits_ahead(&after) < 2)
    return false;
  *number = cursor_take_digits(&after, 2);
  *cursor = after;
  return true;
}

static Reading take_fast_date(TextCursor *cursor, Moment *moment) {
  ptrdiff_t digits = cursor_digits_ahead(cursor);
  if (digits < 2 || digits > UNSEPARATED_DIGITS)
    return READ_NONSENSE;
  ptrdiff_t year_digits = digits == 4 || digits == UNSEPARATED_DIGITS ? 4 : 2;
  int32_t year = year_of((Field){cursor_take_digits(cursor, year_digits), year_digits});
  int32_t month = 1, day = 1;
  if (take_fast_field(cursor, '-', &month))
    take_fast_field(cursor, '-', &day);
  return settle(year, month, day, moment);
}

static Reading take_fast_time(TextCursor *cursor, Moment *moment) {
  static const struct {
    int64_t unit;
    int32_t greatest;
  } fields[] = {{TICKS_PER_HOUR, 24}, {TICKS_PER_MINUTE, 59}, {TICKS_PER_SECOND, 60}};
  size_t count = 0;
  for (int32_t number; count < COUNT_OF(fields) && take_fast_field(cursor, ':', &number); count++) {
    if (number > fields[count].greatest)
      return READ_NO_SUCH_DAY;
    moment->time += number * fields[count].unit;
  }
  if (count == 0)
    return READ_NONSENSE;
  if (take_before_digit(cursor, '.') || take_before_digit(cursor, ','))
    take_fraction(cursor, fields[count - 1].unit, moment);
  moment->has_time = true;
  return moment->time > TICKS_PER_DAY ? READ_NO_SUCH_DAY : take_zone(cursor, moment);
}

Reading parse_fast_moment(DtsxValue text, bool starts_with_date, Moment *moment) {
  *moment = (Moment){0};
  TextCursor cursor = cursor_over(parse_trim(text));
  Reading reading = starts_with_date ? take_fast_date(&cursor, moment) : READ_OK;
  bool is_joined = cursor_take(&cursor, "T") || cursor_take_space(&cursor);
  if (reading == READ_OK && (is_joined || !starts_with_date))
    reading = take_fast_time(&cursor, moment);
  return reading == READ_OK && !cursor_is_done(&cursor) ? READ_NONSENSE : reading;
}
