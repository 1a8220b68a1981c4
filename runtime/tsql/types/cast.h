/* CAST and CONVERT, and the conversions that happen without being written. */
#ifndef RUNTIME_TSQL_TYPES_CAST_H
#define RUNTIME_TSQL_TYPES_CAST_H

#include "runtime/tsql/types/type.h"
#include "runtime/value/decimal.h"
#include "runtime/value/locale.h"

enum { STYLE_ODBC = 121 };

/* SET DATEFORMAT; the names are in sql_date_formats. */
typedef enum DateFormat {
  FORMAT_MDY,
  FORMAT_DMY,
  FORMAT_YMD,
  FORMAT_YDM,
  FORMAT_MYD,
  FORMAT_DYM
} DateFormat;

extern const StringList sql_date_formats;

typedef struct Cast {
  SqlType from, to;
  bool has_style;
  int32_t style;
  DateFormat date_format;
  const char *column; /* if it is for a column: text that does not fit is an error, not cut */
} Cast;

/* Fails if SQL Server has no such conversion, or makes it only when it is written out. */
DtsxStatus sql_check_cast(DtsxEnv *env, SqlType from, SqlType to, bool is_explicit);

/* Converts in place; what the result borrows is the old value's, or in the env's arena. */
DtsxStatus sql_cast(DtsxEnv *env, const Cast *cast, DtsxValue *value);

/* Whether no value is changed or refused; and whether its cell stays the same too. */
bool sql_cast_keeps_value(SqlType from, SqlType to);
bool sql_cast_keeps_cell(SqlType from, SqlType to);

DtsxStatus sql_overflow(DtsxEnv *env, SqlType type);

/* The value of an integer or decimal cell. */
static inline Decimal sql_decimal_of(SqlType type, const DtsxValue *value) {
  return sql_is_decimal(type) ? (Decimal){value_count(value), type.scale}
                              : (Decimal){value->integer, 0};
}

/* Makes the cell of an integer or decimal type from a count at its scale, if that is in range. */
DtsxStatus sql_exact_result(DtsxEnv *env, SqlType type, Int128 count, DtsxValue *out);

/* Makes the cell of a float type, if it is finite. */
DtsxStatus sql_float_result(DtsxEnv *env, SqlType type, double real, DtsxValue *out);

/* Rounds local ticks as the date or time type does; false outside its range. */
bool sql_round_time(SqlType type, int64_t *ticks);

/* The ticks of the clock on the wall, which a datetimeoffset's cell does not hold. */
int64_t sql_local_ticks(SqlType type, const DtsxValue *value);

/* Text as a varchar holds it: what code page 1252 lacks becomes a look-alike or "?". */
DtsxValue sql_narrow_text(Arena *arena, DtsxValue text);

/* The bytes of text in code page 1252 or UTF-16, and back. */
DtsxValue sql_encode_text(Arena *arena, SqlType type, DtsxValue text);
DtsxValue sql_decode_text(Arena *arena, SqlType type, DtsxValue bytes);

/* An odd first digit stands alone. */
bool sql_read_hex(Arena *arena, const char *digits, size_t size, DtsxValue *bytes);

/* Adds a value that is not NULL as a client shows it. */
void sql_print_value(Buffer *out, SqlType type, const DtsxValue *value);

/* date_text.c */
DtsxStatus sql_read_date(DtsxEnv *env, const Cast *cast, DtsxValue *value);
DtsxStatus sql_write_date(DtsxEnv *env, const Cast *cast, DtsxValue *value);

/* number_text.c */
DtsxStatus sql_read_number(DtsxEnv *env, const Cast *cast, DtsxValue *value);
DtsxValue sql_write_number(Arena *arena, const Cast *cast, const DtsxValue *value);

/* dotnet_text.c. Adds a number or date in a format of .NET; false if that is not valid for it. */
bool sql_write_formatted(Arena *arena, SqlType type, DtsxValue value, DtsxValue format,
                         const Locale *locale, Buffer *out);

/* Fails with "cannot convert the varchar value ... to ...". */
DtsxStatus sql_bad_text(DtsxEnv *env, int32_t number, const Cast *cast, const DtsxValue *text);

#endif
