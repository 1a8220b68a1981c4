/* The Gregorian calendar over ticks: 100 ns steps since 0001-01-01, up to the end of 9999. */
#ifndef RUNTIME_VALUE_DATE_H
#define RUNTIME_VALUE_DATE_H

#include "runtime/value/value.h"

#define TICKS_PER_MILLISECOND INT64_C(10000)
#define TICKS_PER_SECOND (1000 * TICKS_PER_MILLISECOND)
#define TICKS_PER_MINUTE (60 * TICKS_PER_SECOND)
#define TICKS_PER_HOUR (60 * TICKS_PER_MINUTE)
#define TICKS_PER_DAY (24 * TICKS_PER_HOUR)
#define TICKS_AT_1601 (584388 * TICKS_PER_DAY)     /* DT_FILETIME counts from here */
#define TICKS_AT_OLE_ZERO (693593 * TICKS_PER_DAY) /* 1899-12-30; DT_DATE counts from here */
#define TICKS_AT_1900 (693595 * TICKS_PER_DAY)
#define TICKS_AT_1970 (719162 * TICKS_PER_DAY)
#define TICKS_END (3652059 * TICKS_PER_DAY) /* just past the last */

enum { TICK_DIGITS = 7, GREATEST_OFFSET = 14 * 60 /* minutes from UTC */ };

typedef struct Civil {
  int32_t year, month, day, hour, minute, second;
  int32_t fraction; /* in ticks */
} Civil;

static inline bool date_is_leap_year(int32_t year) {
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static inline int32_t date_days_in_month(int32_t year, int32_t month) {
  return month == 2 ? 28 + date_is_leap_year(year) : 30 + ((month + (month >> 3)) & 1);
}

static inline bool date_exists(int32_t year, int32_t month, int32_t day) {
  return year >= 1 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 &&
         (day <= 28 || day <= date_days_in_month(year, month));
}

/* Midnight on a day that exists. Years are counted from March, which puts the leap day last. */
static inline int64_t date_ticks(int32_t year, int32_t month, int32_t day) {
  uint32_t years = (uint32_t)year - (month <= 2);
  uint32_t months = (uint32_t)(month <= 2 ? month + 9 : month - 3);
  uint32_t days = years * 1461 / 4 - years / 100 + years / 400 + (153 * months + 2) / 5;
  return ((int64_t)days + day - 307) * TICKS_PER_DAY;
}

/* The year, month and day alone. */
static inline Civil date_day_of(int64_t ticks) {
  uint32_t quarter_days = 4 * ((uint32_t)((uint64_t)ticks / TICKS_PER_DAY) + 306) + 3;
  uint32_t in_century = quarter_days % 146097 | 3;
  uint32_t year = quarter_days / 146097 * 100 + in_century / 1461;
  uint32_t day_of_year = in_century % 1461 / 4;
  uint32_t months = (5 * day_of_year + 2) / 153;
  return (Civil){.year = (int32_t)(year + (months >= 10)),
                 .month = (int32_t)(months >= 10 ? months - 9 : months + 3),
                 .day = (int32_t)(day_of_year - (153 * months + 2) / 5 + 1)};
}

Civil date_to_civil(int64_t ticks);

/* False if there is no such day or time. */
bool date_from_civil(const Civil *civil, int64_t *ticks);

typedef enum DatePart {
  PART_YEAR,
  PART_QUARTER,
  PART_MONTH,
  PART_DAY_OF_YEAR,
  PART_DAY,
  PART_WEEK,
  PART_WEEKDAY,
  PART_HOUR,
  PART_MINUTE,
  PART_SECOND,
  PART_MILLISECOND,
  /* Only T-SQL has the rest. */
  PART_MICROSECOND,
  PART_NANOSECOND,
  PART_ISO_WEEK
} DatePart;

/* "month", "mm", "m" and so on, in any letter case. */
bool date_part_named(const char *name, size_t size, DatePart *part);

enum { MONDAY = 1, SUNDAY = 7 }; /* the days of the week, as SET DATEFIRST numbers them */

/* Weeks begin on `first_weekday`, which is weekday 1. Week 1 holds 1 January. */
int32_t date_part(int64_t ticks, DatePart part, int32_t first_weekday);

/* A day past the month's end becomes its last day. False outside the years 1 to 9999. */
bool date_add(int64_t ticks, DatePart part, int64_t count, int64_t *sum);

/* The boundaries crossed; weeks begin on Sunday. Nanoseconds stop at the limits of int64_t. */
int64_t date_difference(DatePart part, int64_t from, int64_t to);

/* To and from the double behind a DT_DATE, which is good to the millisecond. */
double date_to_ole(int64_t ticks);
bool date_from_ole(double days, int64_t *ticks);

/* Now, or what --now says. */
int64_t clock_local(const DtsxEnv *env);
int64_t clock_utc(const DtsxEnv *env);

/* How far this machine's time zone is ahead of UTC at that moment, in ticks. */
int64_t clock_offset(int64_t utc);

#endif
