/* Rows as compact bytes. Each value is a tag and what the tag announces:
 *
 *   PACKED_NULL               nothing
 *   PACKED_LONG               text and bytes: a size of eight bytes, then the contents;
 *                             others: the cell's sixteen bytes
 *   text and bytes: a size    the contents
 *   others: 1 to 8            so many bytes of the cell's low word, which is sign-extended;
 *                             16 is added if the high word is -1 and not 0
 *
 * Equal cells give equal bytes, and no packed row is a prefix of another with the same columns. */
#ifndef RUNTIME_OPERATORS_PACKED_H
#define RUNTIME_OPERATORS_PACKED_H

#include "runtime/operators/record.h"
#include "runtime/value/text.h"

enum {
  PACKED_NULL = 0xFF,
  PACKED_LONG = 0xFE,
  PACKED_NEGATIVE = 16,
  PACKED_ROOM = 1 + SHORT_TEXT, /* what packing a scalar or short text may write */
  NO_CELL = -1
};

typedef struct PackedColumn {
  int32_t from; /* the cell that is packed */
  int32_t to;   /* the cell that is unpacked into, or NO_CELL */
  bool borrows;
} PackedColumn;

typedef LIST(PackedColumn) Packing;

void packing_add(Arena *arena, Packing *packing, DtsxKind kind, int32_t from, int32_t to);

void pack_value(Buffer *out, bool borrows, const DtsxValue *value);

/* unpack_value for what a file held: NULL if no whole value lies between `bytes` and `end`. */
const char *unpack_checked(const char *bytes, const char *end, bool borrows, DtsxValue *value);

/* A column as a file describes it: name, kind, length, precision, scale and code page. */
void pack_column(Buffer *out, const DtsxColumn *column);
const char *unpack_column(Arena *arena, const char *bytes, const char *end, DtsxColumn *column);

/* Whether a cell of one type means the same as a cell of the other, lengths and ranges apart. */
bool cells_are_alike(const DtsxType *left, const DtsxType *right);

static inline char *pack_scalar(char *out, DtsxValue value) {
  if (value.high == 0 || value.high == -1) {
    size_t size = (size_t)(71 - __builtin_clrsbll(value.integer)) / 8;
    out[0] = (char)(size | ((size_t)value.high & PACKED_NEGATIVE));
    store_word(out + 1, value.low);
    return out + 1 + size;
  }
  if (value_is_null(&value)) {
    out[0] = (char)PACKED_NULL;
    return out + 1;
  }
  out[0] = (char)PACKED_LONG;
  memcpy(out + 1, &value, sizeof value);
  return out + 1 + sizeof value;
}

static inline void pack_row(Buffer *out, const Packing *packing, const DtsxValue *row) {
  const PackedColumn *column = packing->items;
  size_t room = packing->count * PACKED_ROOM;
  char *at = buffer_room(out, room);
  for (size_t left = packing->count; left; left--, column++) {
    DtsxValue value = row[column->from];
    if (!column->borrows) {
      at = pack_scalar(at, value);
    } else if (is_short_text(value)) {
      at[0] = (char)value.size;
      memcpy(at + 1, value.bytes, SHORT_TEXT);
      at += 1 + value.size;
    } else {
      out->size = (size_t)(at - out->bytes);
      pack_value(out, true, &row[column->from]);
      at = buffer_room(out, room);
    }
  }
  out->size = (size_t)(at - out->bytes);
}

/* Returns the end of the value. Text borrows from the packed bytes. */
static inline const char *unpack_value(const char *bytes, bool borrows, DtsxValue *value) {
  size_t tag = (uint8_t)*bytes++;
  if (tag < PACKED_LONG) {
    if (borrows) {
      *value = value_text(bytes, tag);
      return bytes + tag;
    }
    size_t size = tag % PACKED_NEGATIVE, unused = 64 - 8 * size;
    *value = (DtsxValue){.integer = (int64_t)(text_load_word(bytes) << unused) >> unused,
                         .high = -(int64_t)(tag / PACKED_NEGATIVE)};
    return bytes + size;
  }
  if (tag == PACKED_NULL) {
    *value = value_null();
    return bytes;
  }
  if (borrows) {
    *value = value_text(bytes + 8, text_load_word(bytes));
    return value->bytes + value->size;
  }
  *value = (DtsxValue){.low = text_load_word(bytes), .high = (int64_t)text_load_word(bytes + 8)};
  return bytes + sizeof *value;
}

static inline const char *unpack_row(const Packing *packing, const char *bytes, DtsxValue *row) {
  const PackedColumn *column = packing->items;
  for (size_t left = packing->count; left; left--, column++) {
    DtsxValue value;
    bytes = unpack_value(bytes, column->borrows, &value);
    if (column->to != NO_CELL)
      row[column->to] = value;
  }
  return bytes;
}

/* Makes NULL every cell that unpacking would fill. */
void unpack_nulls(const Packing *packing, DtsxValue *row);

#endif
