/* Order, equality and hashes of two cells of one type. NULL comes first and equals NULL. */
#ifndef RUNTIME_VALUE_COMPARE_H
#define RUNTIME_VALUE_COMPARE_H

#include "runtime/value/collation.h"

/* Less than, equal to or greater than 0. */
int value_compare(DtsxKind kind, Collation collation, const DtsxValue *left,
                  const DtsxValue *right);

/* Text is equal only if it is identical. */
bool value_equal(DtsxKind kind, const DtsxValue *left, const DtsxValue *right);

/* Whether the cells are the very same, down to a time's offset and a zero's sign. */
static inline bool value_identical(DtsxKind kind, const DtsxValue *left, const DtsxValue *right) {
  if (left->high != right->high)
    return false;
  return kind_borrows(kind)
             ? left->size <= 0 || memcmp(left->bytes, right->bytes, (size_t)left->size) == 0
             : left->low == right->low;
}

/* Agrees with value_equal. For several cells, pass each hash as the next seed. */
uint64_t value_hash(DtsxKind kind, const DtsxValue *value, uint64_t seed);

#endif
