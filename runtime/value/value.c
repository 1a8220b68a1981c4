#include "runtime/value/value.h"

#include <strings.h>

#define KIND(kind, family) [kind] = {#kind, FAMILY_##family}

const KindFacts kind_facts[] = {
    KIND(DT_EMPTY, NONE),       KIND(DT_OBJECT, NONE),       KIND(DT_BOOL, BOOL),
    KIND(DT_I1, INTEGER),       KIND(DT_I2, INTEGER),        KIND(DT_I4, INTEGER),
    KIND(DT_I8, INTEGER),       KIND(DT_UI1, INTEGER),       KIND(DT_UI2, INTEGER),
    KIND(DT_UI4, INTEGER),      KIND(DT_UI8, INTEGER),       KIND(DT_R4, REAL),
    KIND(DT_R8, REAL),          KIND(DT_CY, DECIMAL),        KIND(DT_DECIMAL, DECIMAL),
    KIND(DT_NUMERIC, DECIMAL),  KIND(DT_DATE, TIME),         KIND(DT_FILETIME, TIME),
    KIND(DT_DBDATE, TIME),      KIND(DT_DBTIME, TIME),       KIND(DT_DBTIME2, TIME),
    KIND(DT_DBTIMESTAMP, TIME), KIND(DT_DBTIMESTAMP2, TIME), KIND(DT_DBTIMESTAMPOFFSET, TIME),
    KIND(DT_STR, TEXT),         KIND(DT_WSTR, TEXT),         KIND(DT_TEXT, TEXT),
    KIND(DT_NTEXT, TEXT),       KIND(DT_BYTES, BYTES),       KIND(DT_IMAGE, BYTES),
    KIND(DT_GUID, GUID),
};

bool kind_is_unsigned(DtsxKind kind) {
  return kind == DT_UI1 || kind == DT_UI2 || kind == DT_UI4 || kind == DT_UI8;
}

bool kind_is_number(DtsxKind kind) {
  Family family = kind_family(kind);
  return family == FAMILY_INTEGER || family == FAMILY_REAL || family == FAMILY_DECIMAL;
}

bool kind_is_blob(DtsxKind kind) {
  return kind == DT_TEXT || kind == DT_NTEXT || kind == DT_IMAGE;
}

bool kind_has_date(DtsxKind kind) {
  return kind_family(kind) == FAMILY_TIME && kind != DT_DBTIME && kind != DT_DBTIME2;
}

bool kind_has_time(DtsxKind kind) {
  return kind_family(kind) == FAMILY_TIME && kind != DT_DBDATE;
}

int32_t kind_width(DtsxKind kind) {
  if (kind == DT_I1 || kind == DT_UI1)
    return 1;
  if (kind == DT_I2 || kind == DT_UI2)
    return 2;
  return kind == DT_I4 || kind == DT_UI4 || kind == DT_R4 ? 4 : 8;
}

const char *kind_name(DtsxKind kind) {
  return (size_t)kind < COUNT_OF(kind_facts) && kind_facts[kind].name ? kind_facts[kind].name
                                                                      : "DT_EMPTY";
}

DtsxKind kind_named(const char *name) {
  for (size_t kind = 0; kind < COUNT_OF(kind_facts); kind++)
    if (kind_facts[kind].family != FAMILY_NONE && strcasecmp(kind_facts[kind].name, name) == 0)
      return (DtsxKind)kind;
  return DT_EMPTY;
}

const char *type_name(Arena *arena, const DtsxType *type) {
  const char *name = kind_name(type->kind);
  switch (type->kind) {
  case DT_STR:
  case DT_WSTR:
  case DT_BYTES:
    return type->length ? arena_format(arena, "%s(%d)", name, type->length) : name;
  case DT_NUMERIC:
    return arena_format(arena, "%s(%d,%d)", name, type->precision, type->scale);
  case DT_DECIMAL:
  case DT_DBTIME2:
  case DT_DBTIMESTAMP2:
  case DT_DBTIMESTAMPOFFSET:
    return arena_format(arena, "%s(%d)", name, type->scale);
  default:
    return name;
  }
}

int32_t type_fraction_digits(const DtsxType *type) {
  if (type->kind == DT_DBDATE || type->kind == DT_DBTIME)
    return 0;
  if (type->kind == DT_DATE || type->kind == DT_DBTIMESTAMP || type->kind == DT_FILETIME)
    return 3;
  return MAX(MIN(type->scale, 7), 0);
}

DtsxValue value_keep(Arena *arena, DtsxKind kind, const DtsxValue *value) {
  if (value_is_null(value) || !kind_borrows(kind))
    return *value;
  return value_text(arena_copy(arena, value->bytes, (size_t)value->size), (size_t)value->size);
}
