/* Making and inspecting cells; dtsx/value.h gives their layout. */
#ifndef RUNTIME_VALUE_VALUE_H
#define RUNTIME_VALUE_VALUE_H

#include "dtsx/value.h"
#include "runtime/base/env.h"

__extension__ typedef __int128 Int128;
__extension__ typedef unsigned __int128 UInt128;

enum { GUID_SIZE = 16 };

/* Kinds that are laid out and handled alike. */
typedef enum Family {
  FAMILY_NONE, /* DT_EMPTY, DT_OBJECT */
  FAMILY_BOOL,
  FAMILY_INTEGER,
  FAMILY_REAL,
  FAMILY_DECIMAL, /* DT_CY too */
  FAMILY_TIME,    /* dates too */
  FAMILY_TEXT,    /* DT_TEXT and DT_NTEXT too */
  FAMILY_BYTES,   /* DT_IMAGE too */
  FAMILY_GUID
} Family;

typedef struct KindFacts {
  const char *name;
  Family family;
} KindFacts;

extern const KindFacts kind_facts[DT_DBTIMESTAMP2 + 1];

static inline Family kind_family(DtsxKind kind) {
  return (size_t)kind < COUNT_OF(kind_facts) ? kind_facts[kind].family : FAMILY_NONE;
}

/* Whether a cell of this kind points to its contents. */
static inline bool kind_borrows(DtsxKind kind) {
  return kind_family(kind) >= FAMILY_TEXT;
}

bool kind_is_unsigned(DtsxKind kind);
bool kind_is_number(DtsxKind kind);
bool kind_is_blob(DtsxKind kind);
bool kind_has_date(DtsxKind kind);
bool kind_has_time(DtsxKind kind);

/* The bytes of an integer, a float or a DT_CY, as SSIS stores it. */
int32_t kind_width(DtsxKind kind);

/* "DT_I4"; and back, in any letter case, giving DT_EMPTY for an unknown name. */
const char *kind_name(DtsxKind kind);
DtsxKind kind_named(const char *name);

/* "DT_NUMERIC(9,2)" */
const char *type_name(Arena *arena, const DtsxType *type);

/* The scale of a decimal's count: DT_CY does not declare its 4. */
static inline int32_t type_scale(const DtsxType *type) {
  return type->kind == DT_CY ? 4 : type->scale;
}

/* The most characters or bytes that it holds, or 0 for any number: a BLOB's length is no limit. */
static inline int32_t type_length(const DtsxType *type) {
  return type->kind == DT_STR || type->kind == DT_WSTR || type->kind == DT_BYTES ? type->length : 0;
}

/* The digits of a second that a date or time type keeps. */
int32_t type_fraction_digits(const DtsxType *type);

static inline DtsxValue value_null(void) {
  return (DtsxValue){.integer = 0, .high = DTSX_NULL};
}

static inline bool value_is_null(const DtsxValue *value) {
  return value->high == DTSX_NULL;
}

static inline DtsxValue value_integer(int64_t integer) {
  return (DtsxValue){.integer = integer};
}

static inline DtsxValue value_real(double real) {
  return (DtsxValue){.real = real};
}

static inline DtsxValue value_text(const char *bytes, size_t size) {
  return (DtsxValue){.bytes = bytes, .size = (int64_t)size};
}

static inline DtsxValue value_string(const char *text) {
  return value_text(text, strlen(text));
}

static inline DtsxValue value_decimal(Int128 count) {
  return (DtsxValue){.low = (uint64_t)count, .high = (int64_t)(count >> 64)};
}

static inline Int128 value_count(const DtsxValue *decimal) {
  return (Int128)((UInt128)(uint64_t)decimal->high << 64 | decimal->low);
}

/* A copy of text with a NUL after it; NULL gives "". */
static inline char *value_to_string(Arena *arena, const DtsxValue *text) {
  return arena_copy(arena, text->bytes, value_is_null(text) ? 0 : (size_t)text->size);
}

/* The same value, with what it borrows copied to the arena. */
DtsxValue value_keep(Arena *arena, DtsxKind kind, const DtsxValue *value);

#endif
