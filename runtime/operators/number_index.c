#include "runtime/operators/number_index.h"

#include <stdlib.h>

enum {
  NUMBERS_PER_KEY = 4, /* the sparsest that keys may be */
  FEWEST_KEYS_TO_CODE = 1 << 12,
  ADDRESS_WIDTH = sizeof(char *)
};

static DtsxValue number_of(const char *record) {
  DtsxValue number;
  unpack_value(record_at(record).key, false, &number);
  return number;
}

static bool find_range(NumberIndex *index, const Table *table) {
  int64_t lowest = INT64_MAX, highest = INT64_MIN;
  TableWalk walk = table_walk(table);
  for (const char *record; (record = table_next(&walk));) {
    DtsxValue number = number_of(record);
    if (number.high != 0)
      return false;
    lowest = MIN(lowest, number.integer);
    highest = MAX(highest, number.integer);
  }
  uint64_t span = (uint64_t)highest - (uint64_t)lowest;
  index->first = (uint64_t)lowest;
  index->count = span + 1;
  return span < table->count * NUMBERS_PER_KEY;
}

static size_t codes_size(const NumberIndex *index) {
  return index->count * index->width + sizeof(uint64_t);
}

static void start_codes(NumberIndex *index, size_t width) {
  number_index_free(index);
  index->width = width;
  index->codes = pages_alloc(codes_size(index));
}

/* Where the record's code goes; NULL if an earlier record has its number. */
static char *free_code(const NumberIndex *index, const char *record, Repeats *repeats) {
  char *code = index->codes + (number_of(record).low - index->first) * index->width;
  for (size_t i = 0; i < index->width; i++)
    if (code[i]) {
      note_repeat(repeats, record);
      return NULL;
    }
  return code;
}

/* False if there are more payloads than codes of this width. */
static bool code_payloads(NumberIndex *index, const Table *table, size_t width, Repeats *repeats) {
  size_t most = ((size_t)1 << 8 * width) - 1;
  start_codes(index, width);
  index->records = memory_zeroed(most + 1, sizeof *index->records);
  Table payloads = {.state_size = sizeof(uint64_t)};
  TableWalk walk = table_walk(table);
  const char *record = NULL;
  while ((record = table_next(&walk))) {
    Key key = key_of(record_payload(record_at(record)), record_at(record).payload_size);
    char *known = table_find(&payloads, &key);
    if (!known) {
      if (payloads.count == most)
        break;
      known = table_add(&payloads, &key, NULL, 0);
      store_word(known - payloads.state_size, payloads.count);
      index->records[payloads.count] = record;
    }
    char *code = free_code(index, record, repeats);
    for (size_t i = 0; code && i < width; i++)
      code[i] = (known - payloads.state_size)[i];
  }
  table_free(&payloads);
  return !record;
}

Repeats number_index_build(NumberIndex *index, const Table *table) {
  Repeats repeats = {0};
  if (!find_range(index, table))
    return repeats;
  for (size_t width = 1; width <= 2 && table->count >= FEWEST_KEYS_TO_CODE; width++) {
    if (code_payloads(index, table, width, &repeats))
      return repeats;
    repeats = (Repeats){0};
  }
  start_codes(index, ADDRESS_WIDTH);
  TableWalk walk = table_walk(table);
  for (const char *record; (record = table_next(&walk));) {
    char *code = free_code(index, record, &repeats);
    if (code)
      memcpy(code, &record, ADDRESS_WIDTH);
  }
  return repeats;
}

void number_index_free(NumberIndex *index) {
  pages_free(index->codes, codes_size(index));
  free(index->records);
  index->codes = NULL;
  index->records = NULL;
}

void number_index_find(const NumberIndex *index, int32_t cell, DtsxValue *const *rows, size_t count,
                       const char **found) {
  NumberIndex unshared = *index;
  for (size_t i = 0; i < count; i++) {
    DtsxValue number = rows[i][cell];
    uint64_t place = MIN(number.low - unshared.first, unshared.count);
    found[i] = unshared.codes + (number.high == 0 ? place : unshared.count) * unshared.width;
    __builtin_prefetch(found[i]);
  }
  uint64_t mask = UINT64_MAX >> (64 - 8 * unshared.width);
  for (size_t i = 0; i < count; i++) {
    if (unshared.records)
      found[i] = unshared.records[text_load_word(found[i]) & mask];
    else
      memcpy(&found[i], found[i], ADDRESS_WIDTH);
  }
}
