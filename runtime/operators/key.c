#include "runtime/operators/key.h"

#include <math.h>

#include "runtime/value/date.h"
#include "runtime/value/format.h"

enum { NUMBER_ROOM = 1 + 16 };

static const uint64_t sign_bit = (uint64_t)1 << 63;

static KeyForm form_of(DtsxKind kind) {
  switch (kind_family(kind)) {
  case FAMILY_REAL:
    return KEY_REAL;
  case FAMILY_DECIMAL:
    return KEY_DECIMAL;
  case FAMILY_TEXT:
    return KEY_TEXT;
  case FAMILY_BYTES:
  case FAMILY_GUID:
    return KEY_BYTES;
  default:
    return kind == DT_DBDATE ? KEY_DAYS : KEY_INTEGER;
  }
}

static size_t width_of(DtsxKind kind) {
  if (kind_family(kind) == FAMILY_INTEGER)
    return (size_t)kind_width(kind);
  if (kind == DT_BOOL || kind == DT_DBDATE)
    return 4;
  return kind_family(kind) == FAMILY_DECIMAL ? 16 : 8;
}

void sort_key_add(Arena *arena, SortKey *key, DtsxKind kind, int32_t cell, Collation collation,
                  bool descending) {
  uint64_t flip = (kind_is_unsigned(kind) ? 0 : sign_bit) ^ (descending ? UINT64_MAX : 0);
  LIST_ADD(arena, *key,
           (KeyColumn){cell, form_of(kind), width_of(kind), flip, descending, collation});
}

/* A signed integer in the order of the reals, with one zero, and one NaN above all. */
static uint64_t real_rank(double real) {
  uint64_t bits = value_real(isnan(real) ? NAN : real + 0.0).low;
  return bits & sign_bit ? bits ^ ~sign_bit : bits;
}

/* Big-endian, after a byte that tells NULL apart. NULL takes the full width too, which keeps the
 * later columns in the same place in every key. */
static inline char *write_number(char *out, const KeyColumn *column, DtsxValue value) {
  bool is_null = value_is_null(&value);
  *out++ = (char)(is_null == column->descending);
  uint64_t word = value.low;
  if (column->form == KEY_DAYS) {
    word /= TICKS_PER_DAY;
  } else if (column->form == KEY_REAL) {
    word = real_rank(value.real);
  } else if (column->form == KEY_DECIMAL) {
    store_word(out, __builtin_bswap64((uint64_t)(is_null ? 0 : value.high) ^ column->flip));
    store_word(out + 8, __builtin_bswap64(word ^ column->flip ^ sign_bit));
    return out + column->width;
  }
  store_word(out, __builtin_bswap64(word << (64 - 8 * column->width) ^ column->flip));
  return out + column->width;
}

/* A zero is followed by a one, and two zeros are the end. */
static void write_escaped(Buffer *out, const DtsxValue *value) {
  for (int64_t i = 0; i < value->size; i++) {
    buffer_add_byte(out, value->bytes[i]);
    if (!value->bytes[i])
      buffer_add_byte(out, 1);
  }
  buffer_add(out, "\0", 2);
}

static void write_borrowed(Buffer *out, const KeyColumn *column, const DtsxValue *value) {
  buffer_add_byte(out, (char)(value_is_null(value) == column->descending));
  if (value_is_null(value))
    return;
  size_t start = out->size;
  if (column->form == KEY_TEXT)
    collation_key(column->collation, value->bytes, (size_t)value->size, out);
  else
    write_escaped(out, value);
  if (column->descending)
    for (size_t at = start; at < out->size; at += 8)
      store_word(out->bytes + at, ~text_load_word(out->bytes + at));
}

void sort_key_write(Buffer *out, const SortKey *key, const DtsxValue *row) {
  const KeyColumn *column = key->items;
  size_t room = key->count * NUMBER_ROOM;
  char *at = buffer_room(out, room);
  for (size_t left = key->count; left; left--, column++) {
    if (column->form < KEY_TEXT) {
      at = write_number(at, column, row[column->cell]);
    } else {
      out->size = (size_t)(at - out->bytes);
      write_borrowed(out, column, &row[column->cell]);
      at = buffer_room(out, room);
    }
  }
  out->size = (size_t)(at - out->bytes);
}

void match_key_add(Arena *arena, MatchKey *key, DtsxKind kind, int32_t from, int32_t to,
                   Collation collation) {
  Family family = kind_family(kind);
  if (family == FAMILY_REAL || kind == DT_DBTIMESTAMPOFFSET ||
      (family == FAMILY_TEXT && collation.flags))
    sort_key_add(arena, &key->loose, kind, from, collation, false);
  else
    packing_add(arena, &key->exact, kind, from, to);
}

void hash_keys(Key *keys, size_t count, const char *bytes) {
  for (size_t i = 0; i < count; i++) {
    keys[i] = key_of(bytes, keys[i].size);
    bytes += keys[i].size;
  }
}

Key *match_keys(Arena *arena, Buffer *scratch, const MatchKey *key, DtsxValue *const *rows,
                size_t count) {
  Key *keys = arena_alloc(arena, count * sizeof *keys);
  scratch->size = 0;
  for (size_t i = 0; i < count; i++) {
    size_t start = scratch->size;
    match_key_write(scratch, key, rows[i]);
    keys[i].size = scratch->size - start;
  }
  hash_keys(keys, count, arena_copy(arena, scratch->bytes, scratch->size));
  return keys;
}

void describe_key(Buffer *out, const DtsxFlowColumn *column, const DtsxValue *value) {
  char shown[FORMAT_BRIEF_SIZE];
  buffer_format(out, "%s%s = %s", out->size ? ", " : "", column->name,
                format_brief(shown, &column->type, value));
}
