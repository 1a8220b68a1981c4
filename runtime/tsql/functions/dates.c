/* The date and time functions. */
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/tsql/engine/engine.h"
#include "runtime/tsql/functions/builtin.h"
#include "runtime/value/locale.h"
#include "runtime/value/print.h"
#include "runtime/value/text.h"

static DtsxStatus give_time(const Call *call, int64_t local, int64_t offset, DtsxValue *out) {
  SqlType type = call->term->type;
  if (!sql_round_time(type, &local))
    return sql_raise(call->env, 517, "the result of %s is outside the range of %s",
                     call->term->function->name, sql_kind_name(type));
  offset = type.kind == TSQL_DATETIMEOFFSET ? offset : 0;
  return give(out, (DtsxValue){.integer = local - offset * TICKS_PER_MINUTE, .offset = offset});
}

static int64_t local_argument(const Call *call, size_t index) {
  return sql_local_ticks(operand_type(call->term, index), &call->values[index]);
}

static DtsxStatus now(const Call *call, DtsxValue *out) {
  int64_t local = sql_statement_time(call->frame);
  bool is_utc = call->term->function->variant;
  int64_t offset = is_utc || call->term->type.kind == TSQL_DATETIMEOFFSET
                       ? clock_offset(clock_utc(call->env))
                       : 0;
  return give_time(call, is_utc ? local - offset : local, offset / TICKS_PER_MINUTE, out);
}

static DtsxStatus check_part(const Call *call, int64_t part, SqlType type) {
  bool is_of_time = part >= PART_HOUR && part <= PART_NANOSECOND;
  bool suits = part == PART_OFFSET ? type.kind >= TSQL_DATETIME2
                                   : type.kind != (is_of_time ? TSQL_DATE : TSQL_TIME);
  return suits ? DTSX_OK
               : sql_raise(call->env, 9810, "%s cannot use that date part with the type %s",
                           call->term->function->name, sql_kind_name(type));
}

static DtsxStatus part_of(const Call *call, int64_t part, DtsxValue *out) {
  size_t index = call->count - 1;
  TRY(check_part(call, part, operand_type(call->term, index)));
  if (part == PART_OFFSET)
    return give(out, value_integer(call->values[index].offset));
  return give(out, value_integer(date_part(local_argument(call, index), part,
                                           option_of(call->frame, OPTION_DATEFIRST))));
}

static DtsxStatus part_number(const Call *call, DtsxValue *out) {
  return part_of(call, call->count > 1 ? call->values[0].integer : call->term->function->variant,
                 out);
}

static SqlType name_type(const Term *call) {
  (void)call;
  return sql_sized_type(TSQL_NVARCHAR, 30);
}

static DtsxStatus part_name(const Call *call, DtsxValue *out) {
  static const char *const days[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                     "Friday", "Saturday", "Sunday"};
  int64_t part = call->values[0].integer;
  TRY(part_of(call, part, out));
  if (part == PART_WEEKDAY)
    return give(out,
                value_string(days[date_part(local_argument(call, 1), PART_WEEKDAY, MONDAY) - 1]));
  if (part == PART_MONTH)
    return give(out, value_string(locale_find(LOCALE_EN_US)->months[out->integer - 1]));
  char *text = arena_bytes(&call->env->arena, PRINT_SIZE);
  char *end = part == PART_OFFSET ? print_offset(text, (int32_t)out->integer)
                                  : print_integer(text, out->integer);
  return give(out, value_text(text, (size_t)(end - text)));
}

static SqlType last_type(const Term *call) {
  return operand_type(call, call->operands.count - 1);
}

static DtsxStatus add(const Call *call, DtsxValue *out) {
  SqlType type = call->term->type;
  int64_t part = call->values[0].integer, count = call->values[1].integer, ticks = -1;
  bool is_too_fine = sql_counts_days(type) && (part == PART_MICROSECOND || part == PART_NANOSECOND);
  TRY(check_part(call, part >= PART_ISO_WEEK || is_too_fine ? PART_OFFSET : part,
                 part >= PART_ISO_WEEK ? sql_type(TSQL_DATE) : type));
  if (count != (int32_t)count)
    return sql_overflow(call->env, sql_type(TSQL_INT));
  if (!date_add(local_argument(call, 2), part, count, &ticks))
    ticks = -1;
  return give_time(call, ticks, call->values[2].offset, out);
}

static DtsxStatus difference(const Call *call, DtsxValue *out) {
  int64_t instants[2];
  if (call->values[0].integer >= PART_ISO_WEEK)
    return sql_raise(call->env, 9806, "%s cannot use that date part", call->term->function->name);
  for (size_t i = 0; i < 2; i++)
    instants[i] = local_argument(call, i + 1) - call->values[i + 1].offset * TICKS_PER_MINUTE;
  int64_t count = date_difference(call->values[0].integer, instants[0], instants[1]);
  if (count == INT64_MAX || count == INT64_MIN ||
      (call->term->type.kind == TSQL_INT && count != (int32_t)count))
    return sql_raise(call->env, 535, "the result of %s overflows; use a coarser date part",
                     call->term->function->name);
  return give(out, value_integer(count));
}

static DtsxStatus truncate_to_part(const Call *call, DtsxValue *out) {
  static const int64_t units[] = {TICKS_PER_HOUR, TICKS_PER_MINUTE, TICKS_PER_SECOND,
                                  TICKS_PER_MILLISECOND, 10};
  int64_t part = call->values[0].integer, ticks = local_argument(call, 1);
  bool is_unsuited = part == PART_WEEKDAY || part == PART_NANOSECOND || part == PART_OFFSET;
  TRY(check_part(call, is_unsuited ? PART_OFFSET : part,
                 is_unsuited ? sql_type(TSQL_DATE) : call->term->type));
  Civil day = date_day_of(ticks);
  if (part <= PART_MONTH)
    ticks = date_ticks(
        day.year,
        part == PART_YEAR ? 1 : day.month - (part == PART_QUARTER ? (day.month - 1) % 3 : 0), 1);
  else if (part == PART_WEEK || part == PART_ISO_WEEK)
    ticks -= (date_part(ticks, PART_WEEKDAY,
                        part == PART_WEEK ? option_of(call->frame, OPTION_DATEFIRST) : MONDAY) -
              1) *
             TICKS_PER_DAY;
  ticks -= ticks % (part >= PART_HOUR && part <= PART_MICROSECOND ? units[part - PART_HOUR]
                                                                  : TICKS_PER_DAY);
  return give_time(call, ticks, call->values[1].offset, out);
}

static DtsxStatus end_of_month(const Call *call, DtsxValue *out) {
  int64_t ticks;
  if (!date_add(local_argument(call, 0), PART_MONTH, call->count > 1 ? call->values[1].integer : 0,
                &ticks))
    return give_time(call, -1, 0, out);
  Civil day = date_day_of(ticks);
  return give(
      out, value_integer(date_ticks(day.year, day.month, date_days_in_month(day.year, day.month))));
}

static SqlType parts_type(const Term *call) {
  SqlType type = sql_type(call->function->kind);
  const Term *scale = call->operands.items[call->operands.count - 1];
  if (scale->kind == TERM_CONSTANT)
    type.scale = (uint8_t)MAX(MIN(scale->value.integer, TICK_DIGITS), 0);
  return type;
}

static DtsxStatus from_parts(const Call *call, DtsxValue *out) {
  SqlType type = call->term->type;
  int32_t parts[9] = {1900, 1, 1};
  size_t first = type.kind == TSQL_TIME ? 3 : 0;
  for (size_t i = 0; i < call->count - sql_has_fraction(type); i++)
    parts[first + i] = (int32_t)MAX(MIN(call->values[i].integer, 1 << 24), -(1 << 24));
  int64_t ticks, offset = (int64_t)parts[7] * 60 + parts[8];
  bool is_valid =
      parts[6] >= 0 && parts[6] < powers_of_ten[type.scale] && llabs(offset) <= GREATEST_OFFSET &&
      date_from_civil(
          &(Civil){.year = parts[0],
                   .month = parts[1],
                   .day = parts[2],
                   .hour = parts[3],
                   .minute = parts[4],
                   .second = parts[5],
                   .fraction = parts[6] * (int32_t)powers_of_ten[TICK_DIGITS - type.scale]},
          &ticks);
  return is_valid ? give_time(call, ticks, offset, out)
                  : sql_raise(call->env, 289, "these parts do not make a %s", sql_kind_name(type));
}

static DtsxStatus is_date(const Call *call, DtsxValue *out) {
  DtsxValue value = call->values[0];
  SqlType type = operand_type(call->term, 0);
  bool is_valid =
      !value_is_null(&value) && text_trim_end(value).size &&
      sql_convert(call->env, call->frame, type, sql_type(TSQL_DATETIME), &value) == DTSX_OK;
  env_clear_fault(call->env);
  return give(out, value_integer(is_valid));
}

static SqlType offset_type(const Term *call) {
  SqlType type = sql_type(TSQL_DATETIMEOFFSET);
  type.scale = operand_type(call, 0).scale;
  return type;
}

/* SWITCHOFFSET keeps the instant; TODATETIMEOFFSET keeps the time on the wall. */
static DtsxStatus set_offset(const Call *call, DtsxValue *out) {
  DtsxValue zone = call->values[1];
  SqlType type = operand_type(call->term, 1);
  if (sql_is_text(type))
    zone =
        value_string(arena_format(&call->env->arena, "20000101 00:00 %s", argument_text(call, 1)));
  TRY(sql_convert(call->env, call->frame, type,
                  sql_type(sql_is_text(type) ? TSQL_DATETIMEOFFSET : TSQL_INT), &zone));
  int64_t offset = sql_is_text(type) ? zone.offset : zone.integer;
  if (llabs(offset) > GREATEST_OFFSET)
    return sql_raise(call->env, 9812, "%" PRId64 " minutes is not the offset of a time zone",
                     offset);
  bool keeps_instant = call->term->function->variant;
  return give_time(call,
                   keeps_instant ? call->values[0].integer + offset * TICKS_PER_MINUTE
                                 : local_argument(call, 0),
                   offset, out);
}

static DtsxStatus at_time_zone(const Call *call, DtsxValue *out) {
  const char *zone = argument_text(call, 1);
  if (!sql_same_name(zone, "UTC"))
    return sql_refuse(call->env, "AT TIME ZONE '%s', as any zone but UTC,", zone);
  return give_time(call, call->values[0].integer, 0, out);
}

const Builtin sql_date_functions[] = {
    {"GETDATE", "", now, .kind = TSQL_DATETIME},
    {"CURRENT_TIMESTAMP", "", now, .kind = TSQL_DATETIME},
    {"GETUTCDATE", "", now, .kind = TSQL_DATETIME, .variant = true},
    {"SYSDATETIME", "", now, .kind = TSQL_DATETIME2},
    {"SYSUTCDATETIME", "", now, .kind = TSQL_DATETIME2, .variant = true},
    {"SYSDATETIMEOFFSET", "", now, .kind = TSQL_DATETIMEOFFSET},
    {"YEAR", "d", part_number, .kind = TSQL_INT, .variant = PART_YEAR},
    {"MONTH", "d", part_number, .kind = TSQL_INT, .variant = PART_MONTH},
    {"DAY", "d", part_number, .kind = TSQL_INT, .variant = PART_DAY},
    {"DATEPART", "pd", part_number, .kind = TSQL_INT},
    {"DATENAME", "pd", part_name, .type = name_type},
    {"DATEADD", "piD", add, .type = last_type},
    {"DATEDIFF", "pdd", difference, .kind = TSQL_INT},
    {"DATEDIFF_BIG", "pdd", difference, .kind = TSQL_BIGINT},
    {"DATETRUNC", "pT", truncate_to_part, .type = last_type},
    {"EOMONTH", "d[i", end_of_month, .kind = TSQL_DATE},
    {"DATEFROMPARTS", "iii", from_parts, .kind = TSQL_DATE},
    {"SMALLDATETIMEFROMPARTS", "iiiii", from_parts, .kind = TSQL_SMALLDATETIME},
    {"DATETIMEFROMPARTS", "iiiiiii", from_parts, .kind = TSQL_DATETIME},
    {"DATETIME2FROMPARTS", "iiiiiiii", from_parts, .type = parts_type, .kind = TSQL_DATETIME2},
    {"DATETIMEOFFSETFROMPARTS", "iiiiiiiiii", from_parts, .type = parts_type,
     .kind = TSQL_DATETIMEOFFSET},
    {"TIMEFROMPARTS", "iiiii", from_parts, .type = parts_type, .kind = TSQL_TIME},
    {"ISDATE", "s", is_date, .kind = TSQL_INT, .flags = TAKES_NULL},
    {"SWITCHOFFSET", "da", set_offset, .type = offset_type, .variant = true},
    {"TODATETIMEOFFSET", "da", set_offset, .type = offset_type},
    {"AT TIME ZONE", "ds", at_time_zone, .type = offset_type},
    {0}};
