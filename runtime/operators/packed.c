#include "runtime/operators/packed.h"

void packing_add(Arena *arena, Packing *packing, DtsxKind kind, int32_t from, int32_t to) {
  LIST_ADD(arena, *packing, (PackedColumn){from, to, kind_borrows(kind)});
}

void pack_value(Buffer *out, bool borrows, const DtsxValue *value) {
  if (!borrows || value_is_null(value)) {
    char *end = pack_scalar(buffer_room(out, PACKED_ROOM), *value);
    out->size = (size_t)(end - out->bytes);
    return;
  }
  buffer_add_byte(out, (char)MIN(value->size, PACKED_LONG));
  if (value->size >= PACKED_LONG)
    buffer_add(out, &value->size, sizeof value->size);
  buffer_add(out, value->bytes, (size_t)value->size);
}

/* How many bytes follow the tag at `bytes`; SIZE_MAX if it is no tag. */
static size_t announced_size(const char *bytes, bool borrows) {
  size_t tag = (uint8_t)bytes[0];
  if (tag == PACKED_NULL)
    return 0;
  if (tag == PACKED_LONG)
    return borrows ? 8 + MIN(text_load_word(bytes + 1), SIZE_MAX / 2) : sizeof(DtsxValue);
  if (borrows)
    return tag;
  size_t size = tag & ~(size_t)PACKED_NEGATIVE;
  return size >= 1 && size <= 8 ? size : SIZE_MAX;
}

const char *unpack_checked(const char *bytes, const char *end, bool borrows, DtsxValue *value) {
  if (bytes == end || announced_size(bytes, borrows) >= (size_t)(end - bytes))
    return NULL;
  return unpack_value(bytes, borrows, value);
}

void pack_column(Buffer *out, const DtsxColumn *column) {
  const DtsxType *type = &column->type;
  const int32_t facts[] = {type->kind, type->length, type->precision, type->scale, type->code_page};
  DtsxValue name = value_string(column->name);
  pack_value(out, true, &name);
  for (size_t i = 0; i < COUNT_OF(facts); i++)
    pack_value(out, false, &(DtsxValue){.integer = facts[i]});
}

const char *unpack_column(Arena *arena, const char *bytes, const char *end, DtsxColumn *column) {
  enum { NAME, KIND, LENGTH, PRECISION, SCALE, CODE_PAGE, FACTS };
  DtsxValue facts[FACTS];
  for (int i = 0; i < FACTS; i++)
    if (!(bytes = unpack_checked(bytes, end, i == NAME, &facts[i])))
      return NULL;
  *column = (DtsxColumn){value_to_string(arena, &facts[NAME]),
                         {(DtsxKind)facts[KIND].integer, (int32_t)facts[LENGTH].integer,
                          (int32_t)facts[PRECISION].integer, (int32_t)facts[SCALE].integer,
                          (int32_t)facts[CODE_PAGE].integer}};
  return bytes;
}

bool cells_are_alike(const DtsxType *left, const DtsxType *right) {
  Family family = kind_family(left->kind);
  if (family != kind_family(right->kind))
    return false;
  if (family == FAMILY_DECIMAL)
    return type_scale(left) == type_scale(right);
  return left->kind == right->kind || kind_borrows(left->kind);
}

void unpack_nulls(const Packing *packing, DtsxValue *row) {
  FOR_EACH(column, *packing)
    if (column.to != NO_CELL)
      row[column.to] = value_null();
}
