/* The date functions of expressions. */
#include "dtsx/expression.h"
#include "runtime/value/date.h"
#include "runtime/value/format.h"

static const DtsxType timestamp = {.kind = DT_DBTIMESTAMP};

static DtsxValue timestamp_at(int64_t ticks) {
  return value_integer(ticks - ticks % TICKS_PER_MILLISECOND);
}

DtsxStatus dtsx_getdate(DtsxEnv *env, DtsxValue *out) {
  env->has_read_clock = true;
  *out = timestamp_at(clock_local(env));
  return DTSX_OK;
}

DtsxStatus dtsx_getutcdate(DtsxEnv *env, DtsxValue *out) {
  env->has_read_clock = true;
  *out = timestamp_at(clock_utc(env));
  return DTSX_OK;
}

int64_t dtsx_year(int64_t ticks) {
  return date_day_of(ticks).year;
}

int64_t dtsx_month(int64_t ticks) {
  return date_day_of(ticks).month;
}

int64_t dtsx_day(int64_t ticks) {
  return date_day_of(ticks).day;
}

int64_t dtsx_datepart(int32_t part, int64_t ticks) {
  return date_part(ticks, (DatePart)part, SUNDAY);
}

DtsxStatus dtsx_dateadd(DtsxEnv *env, int32_t part, int64_t count, int64_t ticks, DtsxValue *out) {
  int64_t sum;
  if (date_add(ticks, (DatePart)part, count, &sum)) {
    *out = timestamp_at(sum);
    return DTSX_OK;
  }
  char start[FORMAT_BRIEF_SIZE];
  env_fail(env, DTSX_OVERFLOW, DIAG_OUT_OF_RANGE,
           "DATEADD of %lld to %s leaves the years 1 to 9999", (long long)count,
           format_brief(start, &timestamp, &(DtsxValue){.integer = ticks}));
  env->fault.hint = "test the date first";
  return DTSX_OVERFLOW;
}

DtsxStatus dtsx_datediff(DtsxEnv *env, int32_t part, int64_t from, int64_t to, DtsxValue *out) {
  *out = value_integer(date_difference((DatePart)part, from, to));
  if (out->integer == (int32_t)out->integer)
    return DTSX_OK;
  env_fail(env, DTSX_OVERFLOW, DIAG_OUT_OF_RANGE,
           "DATEDIFF gives %lld, which is out of the range of DT_I4", (long long)out->integer);
  env->fault.hint = "count a larger date part";
  return DTSX_OVERFLOW;
}
