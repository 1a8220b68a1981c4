/* How cells are kept in SQLite, so that other programs can read them and each value has one form.
 *
 *   DT_BOOL, integers    INTEGER
 *   DT_R4, DT_R8         REAL
 *   decimals, DT_CY      INTEGER if whole and within 64 bits; else REAL if it has at most 15
 *                        significant digits; else a BLOB of its text, without trailing zeros
 *   dates and times      TEXT: 2024-03-05, 07:08:09.12, 2024-03-05 07:08:09.12, and with an offset
 *                        2024-03-05 07:08:09 -05:00 in local time; no trailing zeros in a fraction
 *   text; bytes          TEXT; BLOB
 *   DT_GUID              TEXT in upper case, without braces */
#ifndef RUNTIME_DB_SQLITE_CELL_H
#define RUNTIME_DB_SQLITE_CELL_H

#include <sqlite3.h>

#include "runtime/value/value.h"

/* A value as SQLite holds it. */
typedef struct __attribute__((may_alias)) StoredCell {
  union {
    int64_t integer;
    double real;
    const char *bytes;
  };
  int32_t size;
  int32_t storage; /* SQLITE_INTEGER, SQLITE_FLOAT, SQLITE_TEXT, SQLITE_BLOB or SQLITE_NULL */
} StoredCell;

static inline StoredCell stored_integer(int64_t integer) {
  return (StoredCell){.integer = integer, .storage = SQLITE_INTEGER};
}

/* SQLite takes a null pointer for NULL, and refuses a size that is past its limit. */
static inline StoredCell stored_bytes(int32_t storage, const char *bytes, int64_t size) {
  return (StoredCell){
      .bytes = size ? bytes : "", .size = (int32_t)MIN(size, INT32_MAX), .storage = storage};
}

/* The slow half of cell_store. */
StoredCell cell_store_any(Arena *arena, const DtsxType *type, const DtsxValue *value);

/* It borrows the value's text; text that it has to make goes in the arena. Needs no lock. */
static inline StoredCell cell_store(Arena *arena, const DtsxType *type, const DtsxValue *value) {
  if ((type->kind == DT_I4 || type->kind == DT_I8) && !value->high)
    return stored_integer(value->integer);
  if (kind_family(type->kind) == FAMILY_TEXT && value->size >= 0)
    return stored_bytes(SQLITE_TEXT, value->bytes, value->size);
  return cell_store_any(arena, type, value);
}

/* What SQLite holds, borrowed until the statement's next step. */
StoredCell cell_of(sqlite3_value *value);

/* Reads these forms and those of other programs: a number as text, a date with T or Z, a double
 * with more places than its column (rounded). Lengths are not checked. `out` borrows from `cell`.
 * Needs no lock. */
DtsxStatus cell_load(DtsxEnv *env, const StoredCell *cell, const DtsxType *type, DtsxValue *out);

/* Binds without copying: the text must last until the statement is reset or bound again. */
void cell_bind_stored(sqlite3_stmt *statement, int index, const StoredCell *cell);

void cell_result_stored(sqlite3_context *context, const StoredCell *cell,
                        sqlite3_destructor_type lifetime);

/* These two copy the text. */
void cell_bind(sqlite3_stmt *statement, int index, const DtsxType *type, const DtsxValue *value);
void cell_result(sqlite3_context *context, const DtsxType *type, const DtsxValue *value);

/* A column of the current row, with its text copied to the env's arena. */
DtsxStatus cell_column(DtsxEnv *env, sqlite3_stmt *statement, int index, const DtsxType *type,
                       DtsxValue *out);

/* Likewise, a row that came as a function's arguments. */
DtsxStatus cell_read_row(DtsxEnv *env, sqlite3_value **values, const DtsxColumn *columns,
                         size_t count, DtsxValue *row);

/* Adds the column to the fault of a value that cannot be read as its type. `name` may be NULL. */
DtsxStatus cell_blame_column(DtsxEnv *env, DtsxStatus status, const char *name);

/* A function's argument, borrowed until the function returns. */
DtsxStatus cell_argument(DtsxEnv *env, sqlite3_value *argument, const DtsxType *type,
                         DtsxValue *out);

#endif
