#include "runtime/db/sqlite/cell.h"

#include "runtime/base/simd.h"
#include "runtime/value/convert.h"
#include "runtime/value/format.h"
#include "runtime/value/print.h"
#include "runtime/value/real.h"
#include "runtime/value/scan.h"

enum { EXACT_DIGITS = 15, GUID_TEXT_SIZE = 36, SCRATCH_SIZE = 96 };

static StoredCell stored_real(double real) {
  return (StoredCell){.real = real, .storage = SQLITE_FLOAT};
}

static StoredCell store_decimal(char *scratch, Decimal value) {
  if (value.scale <= EXACT_DIGITS && decimal_fits(value.count, EXACT_DIGITS)) {
    int64_t count = (int64_t)value.count, unit = (int64_t)powers_of_ten[value.scale];
    double real = (double)count / (double)unit;
    return (int64_t)real * unit == count ? stored_integer((int64_t)real) : stored_real(real);
  }
  value = decimal_trim(value);
  if (value.scale == 0 && value.count == (int64_t)value.count)
    return stored_integer((int64_t)value.count);
  if (decimal_fits(value.count, EXACT_DIGITS))
    return stored_real(decimal_to_real(value));
  return stored_bytes(SQLITE_BLOB, scratch, decimal_print(scratch, value) - scratch);
}

static char *print_trimmed_time(char *out, int64_t ticks) {
  if (ticks % TICKS_PER_SECOND == 0)
    return print_time(out, ticks, 0);
  char *end = print_time(out, ticks, TICK_DIGITS);
  while (end[-1] == '0')
    end--;
  return end;
}

static char *print_stored_time(char *out, DtsxKind kind, const DtsxValue *value) {
  if (kind == DT_DBTIME || kind == DT_DBTIME2)
    return print_trimmed_time(out, value->integer);
  int32_t offset = kind == DT_DBTIMESTAMPOFFSET ? (int32_t)value->offset : 0;
  int64_t local = value->integer + offset * TICKS_PER_MINUTE;
  out = print_date(out, local);
  if (kind == DT_DBDATE)
    return out;
  *out = ' ';
  out = print_trimmed_time(out + 1, local);
  if (kind != DT_DBTIMESTAMPOFFSET)
    return out;
  *out = ' ';
  return print_offset(out + 1, offset);
}

/* Text that it has to make goes in `scratch`. */
static inline StoredCell store_in(char scratch[SCRATCH_SIZE], const DtsxType *type,
                                  const DtsxValue *value) {
  if (value_is_null(value))
    return (StoredCell){.storage = SQLITE_NULL};
  switch (kind_family(type->kind)) {
  case FAMILY_BOOL:
  case FAMILY_INTEGER:
    if (type->kind == DT_UI8)
      return store_decimal(scratch, decimal_of(type, value));
    return stored_integer(value->integer);
  case FAMILY_REAL:
    return stored_real(value->real);
  case FAMILY_DECIMAL:
    return store_decimal(scratch, decimal_of(type, value));
  case FAMILY_TIME:
    return stored_bytes(SQLITE_TEXT, scratch,
                        print_stored_time(scratch, type->kind, value) - scratch);
  case FAMILY_TEXT:
    return stored_bytes(SQLITE_TEXT, value->bytes, value->size);
  case FAMILY_BYTES:
    return stored_bytes(SQLITE_BLOB, value->bytes, value->size);
  case FAMILY_GUID:
    format_value(scratch, type, value);
    memmove(scratch, scratch + 1, GUID_TEXT_SIZE);
    return stored_bytes(SQLITE_TEXT, scratch, GUID_TEXT_SIZE);
  default:
    return (StoredCell){.storage = SQLITE_NULL};
  }
}

static bool has_bytes(const StoredCell *cell) {
  return cell->storage == SQLITE_TEXT || cell->storage == SQLITE_BLOB;
}

StoredCell cell_store_any(Arena *arena, const DtsxType *type, const DtsxValue *value) {
  char *scratch = arena_bytes(arena, SCRATCH_SIZE);
  StoredCell cell = store_in(scratch, type, value);
  arena_give_back(arena, SCRATCH_SIZE -
                             (has_bytes(&cell) && cell.bytes == scratch ? (size_t)cell.size : 0));
  return cell;
}

StoredCell cell_of(sqlite3_value *value) {
  int storage = sqlite3_value_type(value);
  switch (storage) {
  case SQLITE_INTEGER:
    return stored_integer(sqlite3_value_int64(value));
  case SQLITE_FLOAT:
    return stored_real(sqlite3_value_double(value));
  case SQLITE_NULL:
    return (StoredCell){.storage = SQLITE_NULL};
  default: {
    /* The store is UTF-8, so text is its bytes; asking for it as text would copy it to end it. */
    const char *bytes = sqlite3_value_blob(value);
    return stored_bytes(storage, bytes, sqlite3_value_bytes(value));
  }
  }
}

/* By the rules of a conversion, from the type that the storage suggests. */
static DtsxStatus convert_stored(DtsxEnv *env, const StoredCell *cell, const DtsxType *type,
                                 DtsxValue *out) {
  DtsxConversion how = {.from.kind = DT_WSTR, .to = *type};
  how.to.length = 0;
  DtsxValue value;
  if (cell->storage == SQLITE_INTEGER) {
    how.from.kind = DT_I8;
    value = value_integer(cell->integer);
  } else if (cell->storage == SQLITE_FLOAT) {
    how.from.kind = DT_R8;
    value = value_real(cell->real);
  } else {
    value = value_text(cell->bytes, (size_t)cell->size);
  }
  return dtsx_convert(env, &how, &value, out);
}

static inline bool scale_real(double real, int32_t scale, Int128 *count) {
  if (scale <= EXACT_DIGITS) {
    double unit = (double)(int64_t)powers_of_ten[scale], scaled = real * unit;
    if (scaled > -1e15 && scaled < 1e15) {
      *count = (int64_t)(scaled + (scaled < 0 ? -0.5 : 0.5));
      if ((double)(int64_t)*count / unit == real)
        return true;
    }
  }
  return decimal_from_real(real, scale, ROUND_HALF_AWAY, count);
}

static DtsxStatus load_decimal(DtsxEnv *env, const StoredCell *cell, const DtsxType *type,
                               DtsxValue *out) {
  int32_t scale = type_scale(type);
  Int128 count;
  bool done;
  if (cell->storage == SQLITE_INTEGER)
    done = decimal_rescale((Decimal){cell->integer, 0}, scale, ROUND_HALF_AWAY, &count);
  else if (cell->storage == SQLITE_FLOAT)
    done = scale_real(cell->real, scale, &count);
  else
    done = !decimal_parse(cell->bytes, (size_t)cell->size, scale, ROUND_HALF_AWAY, &count);
  if (!done)
    return convert_stored(env, cell, type, out);
  *out = value_decimal(count);
  return DTSX_OK;
}

static bool scan_stored_time(const StoredCell *cell, DtsxKind kind, int64_t *ticks) {
  size_t size = (size_t)cell->size;
  switch (kind) {
  case DT_DBDATE:
    return scan_date(cell->bytes, size, ticks);
  case DT_DBTIME:
  case DT_DBTIME2:
    return scan_time(cell->bytes, size, TICK_DIGITS, ticks);
  case DT_DBTIMESTAMPOFFSET:
    return false;
  default:
    return scan_timestamp(cell->bytes, size - (size && cell->bytes[size - 1] == 'Z'), TICK_DIGITS,
                          ticks);
  }
}

static DtsxStatus load_time(DtsxEnv *env, const StoredCell *cell, const DtsxType *type,
                            DtsxValue *out) {
  if (!has_bytes(cell)) {
    char number[FORMAT_BRIEF_SIZE];
    DtsxType stored = {.kind = cell->storage == SQLITE_FLOAT ? DT_R8 : DT_I8};
    DtsxValue value = value_integer(cell->integer);
    env_fail(env, DTSX_CANNOT_CONVERT, DIAG_SQL_ERROR, "the number %s is stored for a date or time",
             format_brief(number, &stored, &value));
    env_hint(env, "store dates and times as text, such as 2024-03-05 07:08:09");
    return DTSX_CANNOT_CONVERT;
  }
  *out = value_integer(0);
  if (scan_stored_time(cell, type->kind, &out->integer))
    return DTSX_OK;
  return convert_stored(env, cell, type, out);
}

static DtsxValue text_of(Arena *arena, const StoredCell *cell) {
  if (has_bytes(cell))
    return value_text(cell->bytes, (size_t)cell->size);
  char *text = arena_bytes(arena, PRINT_SIZE);
  char *end = cell->storage == SQLITE_INTEGER ? print_integer(text, cell->integer)
                                              : real_print_shortest(text, cell->real, false);
  return value_text(text, (size_t)(end - text));
}

static inline bool holds_integer(DtsxKind kind, int64_t integer) {
  switch (kind) {
  case DT_I8:
    return true;
  case DT_I4:
    return integer == (int32_t)integer;
  case DT_I2:
    return integer == (int16_t)integer;
  case DT_UI1:
    return integer == (uint8_t)integer;
  case DT_BOOL:
    return integer == 0 || integer == 1;
  default:
    return false;
  }
}

DtsxStatus cell_load(DtsxEnv *env, const StoredCell *cell, const DtsxType *type, DtsxValue *out) {
  if (cell->storage == SQLITE_NULL) {
    *out = value_null();
    return DTSX_OK;
  }
  if (cell->storage == SQLITE_INTEGER && holds_integer(type->kind, cell->integer)) {
    *out = value_integer(cell->integer);
    return DTSX_OK;
  }
  switch (kind_family(type->kind)) {
  case FAMILY_TEXT:
  case FAMILY_BYTES:
    *out = text_of(&env->arena, cell);
    return DTSX_OK;
  case FAMILY_DECIMAL:
    return load_decimal(env, cell, type, out);
  case FAMILY_TIME:
    return load_time(env, cell, type, out);
  case FAMILY_GUID:
    if (cell->storage == SQLITE_TEXT && cell->size == GUID_TEXT_SIZE) {
      const char *braced = arena_format(&env->arena, "{%.*s}", cell->size, cell->bytes);
      StoredCell text = stored_bytes(SQLITE_TEXT, braced, GUID_TEXT_SIZE + 2);
      return convert_stored(env, &text, type, out);
    }
    return convert_stored(env, cell, type, out);
  default:
    return convert_stored(env, cell, type, out);
  }
}

static inline void bind(sqlite3_stmt *statement, int index, const StoredCell *cell,
                        sqlite3_destructor_type lifetime) {
  switch (cell->storage) {
  case SQLITE_INTEGER:
    sqlite3_bind_int64(statement, index, cell->integer);
    break;
  case SQLITE_FLOAT:
    sqlite3_bind_double(statement, index, cell->real);
    break;
  case SQLITE_TEXT:
    sqlite3_bind_text(statement, index, cell->bytes, cell->size, lifetime);
    break;
  case SQLITE_BLOB:
    sqlite3_bind_blob(statement, index, cell->bytes, cell->size, lifetime);
    break;
  default:
    sqlite3_bind_null(statement, index);
  }
}

void cell_bind_stored(sqlite3_stmt *statement, int index, const StoredCell *cell) {
  bind(statement, index, cell, SQLITE_STATIC);
}

void cell_bind(sqlite3_stmt *statement, int index, const DtsxType *type, const DtsxValue *value) {
  char scratch[SCRATCH_SIZE];
  StoredCell cell = store_in(scratch, type, value);
  bind(statement, index, &cell, SQLITE_TRANSIENT);
}

void cell_result_stored(sqlite3_context *context, const StoredCell *cell,
                        sqlite3_destructor_type lifetime) {
  switch (cell->storage) {
  case SQLITE_INTEGER:
    sqlite3_result_int64(context, cell->integer);
    break;
  case SQLITE_FLOAT:
    sqlite3_result_double(context, cell->real);
    break;
  case SQLITE_TEXT:
    sqlite3_result_text(context, cell->bytes, cell->size, lifetime);
    break;
  case SQLITE_BLOB:
    sqlite3_result_blob(context, cell->bytes, cell->size, lifetime);
    break;
  default:
    sqlite3_result_null(context);
  }
}

void cell_result(sqlite3_context *context, const DtsxType *type, const DtsxValue *value) {
  char scratch[SCRATCH_SIZE];
  StoredCell cell = store_in(scratch, type, value);
  cell_result_stored(context, &cell, SQLITE_TRANSIENT);
}

__attribute__((noinline)) static DtsxStatus read_any_column(DtsxEnv *env, sqlite3_value *stored,
                                                            const DtsxType *type, DtsxValue *out) {
  StoredCell cell = cell_of(stored);
  TRY(cell_load(env, &cell, type, out));
  if (has_bytes(&cell) && out->bytes == cell.bytes)
    out->bytes = memcpy(arena_bytes(&env->arena, (size_t)cell.size), cell.bytes, (size_t)cell.size);
  return DTSX_OK;
}

ALWAYS_INLINE bool read_usual_text(Arena *arena, sqlite3_value *stored, DtsxKind kind,
                                   DtsxValue *out) {
  const char *text = sqlite3_value_blob(stored);
  size_t size = (size_t)sqlite3_value_bytes(stored);
  out->high = 0;
  switch (kind) {
  case DT_WSTR:
  case DT_STR:
    *out = value_text(size ? memcpy(arena_bytes(arena, size), text, size) : "", size);
    return true;
  case DT_DBDATE:
    return scan_date(text, size, &out->integer);
  case DT_DBTIMESTAMP:
  case DT_DBTIMESTAMP2:
    return scan_timestamp(text, size, TICK_DIGITS, &out->integer);
  default:
    return false;
  }
}

/* The usual cases take the shortest way. */
ALWAYS_INLINE DtsxStatus read_value(DtsxEnv *env, sqlite3_value *stored, const DtsxType *type,
                                    DtsxValue *out) {
  int storage = sqlite3_value_type(stored);
  Int128 count;
  if (storage == SQLITE_TEXT) {
    if (read_usual_text(&env->arena, stored, type->kind, out))
      return DTSX_OK;
  } else if (storage == SQLITE_INTEGER) {
    int64_t integer = sqlite3_value_int64(stored);
    *out = value_integer(integer);
    if (holds_integer(type->kind, integer))
      return DTSX_OK;
  } else if (storage == SQLITE_FLOAT && type->kind == DT_NUMERIC &&
             scale_real(sqlite3_value_double(stored), type->scale, &count)) {
    *out = value_decimal(count);
    return DTSX_OK;
  }
  return read_any_column(env, stored, type, out);
}

/* The store's lock protects the value, as the connection's own mutex would. */
DtsxStatus cell_column(DtsxEnv *env, sqlite3_stmt *statement, int index, const DtsxType *type,
                       DtsxValue *out) {
  return read_value(env, sqlite3_column_value(statement, index), type, out);
}

DtsxStatus cell_blame_column(DtsxEnv *env, DtsxStatus status, const char *name) {
  env_data(env, "column %s, as another program stored it", name ? name : "without a name");
  return status;
}

DtsxStatus cell_read_row(DtsxEnv *env, sqlite3_value **values, const DtsxColumn *columns,
                         size_t count, DtsxValue *row) {
  for (size_t i = 0; i < count; i++) {
    DtsxStatus status = read_value(env, values[i], &columns[i].type, &row[i]);
    if (status != DTSX_OK)
      return cell_blame_column(env, status, columns[i].name);
  }
  return DTSX_OK;
}

DtsxStatus cell_argument(DtsxEnv *env, sqlite3_value *argument, const DtsxType *type,
                         DtsxValue *out) {
  StoredCell cell = cell_of(argument);
  return cell_load(env, &cell, type, out);
}
