/* A record is a key and a payload, with their sizes in front. Tables, sorts, queues and cache
 * files all hold records.
 *
 * The sizes are one byte each, or RECORD_LONG and eight bytes each. Whatever holds a record leaves
 * MEMORY_PADDING readable after it. */
#ifndef RUNTIME_OPERATORS_RECORD_H
#define RUNTIME_OPERATORS_RECORD_H

#include "runtime/base/buffer.h"
#include "runtime/value/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records are little-endian");

enum { RECORD_LONG = 0xFF, SHORT_HEADER = 2, LONG_HEADER = 17 };

typedef struct Record {
  const char *key;
  size_t key_size, payload_size;
} Record;

/* Records, end to end. */
typedef struct Records {
  const char *bytes;
  size_t size, count;
} Records;

static inline void store_word(char *bytes, uint64_t word) {
  memcpy(bytes, &word, sizeof word);
}

static inline Record record_at(const char *bytes) {
  if (__builtin_expect((uint8_t)bytes[0] == RECORD_LONG, 0))
    return (Record){bytes + LONG_HEADER, text_load_word(bytes + 1), text_load_word(bytes + 9)};
  return (Record){bytes + SHORT_HEADER, (uint8_t)bytes[0], (uint8_t)bytes[1]};
}

static inline const char *record_payload(Record record) {
  return record.key + record.key_size;
}

static inline const char *record_end(Record record) {
  return record_payload(record) + record.payload_size;
}

static inline size_t record_size(const char *bytes) {
  return (size_t)(record_end(record_at(bytes)) - bytes);
}

static inline size_t record_header_size(size_t key_size, size_t payload_size) {
  return key_size < RECORD_LONG && payload_size <= UINT8_MAX ? SHORT_HEADER : LONG_HEADER;
}

/* Returns where the key goes. */
static inline char *record_write_header(char *bytes, size_t key_size, size_t payload_size) {
  if (record_header_size(key_size, payload_size) == SHORT_HEADER) {
    bytes[0] = (char)key_size;
    bytes[1] = (char)payload_size;
    return bytes + SHORT_HEADER;
  }
  bytes[0] = (char)RECORD_LONG;
  store_word(bytes + 1, key_size);
  store_word(bytes + 9, payload_size);
  return bytes + LONG_HEADER;
}

/* To build a record in a buffer: begin, add the key, note the buffer's size, add the payload, and
 * finish. Returns where the key starts. */
static inline size_t record_begin(Buffer *out) {
  buffer_room(out, SHORT_HEADER);
  return out->size += SHORT_HEADER;
}

static inline void record_finish(Buffer *out, size_t key_start, size_t payload_start) {
  size_t key_size = payload_start - key_start, payload_size = out->size - payload_start;
  size_t more = record_header_size(key_size, payload_size) - SHORT_HEADER;
  if (more) {
    buffer_room(out, more);
    memmove(out->bytes + key_start + more, out->bytes + key_start, key_size + payload_size);
    out->size += more;
  }
  record_write_header(out->bytes + key_start - SHORT_HEADER, key_size, payload_size);
}

static inline const char *record_copy(Arena *arena, const char *bytes) {
  size_t size = record_size(bytes);
  return memcpy(arena_bytes(arena, size), bytes, size);
}

/* Makes a copy of the record all that the buffer holds. */
static inline void record_keep(Buffer *buffer, const char *bytes) {
  buffer->size = 0;
  buffer_add(buffer, bytes, record_size(bytes));
}

/* The start of a key, with zeros past its end: short keys are handled without a branch. */
enum { HEAD_WORDS = 4, HEAD_SIZE = 8 * HEAD_WORDS };

/* What lies past a key is masked off, so it does not matter that another thread may write it. */
__attribute__((no_sanitize("thread"))) static inline uint64_t load_key_word(const char *bytes) {
  typedef uint64_t Unaligned __attribute__((aligned(1), may_alias));
  return *(const Unaligned *)bytes;
}

static inline void key_head(const char *key, size_t size, uint64_t head[HEAD_WORDS]) {
  static const uint64_t masks[2 * HEAD_WORDS] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
  const char *mask = (const char *)masks + HEAD_SIZE - MIN(size, HEAD_SIZE);
#pragma GCC unroll 4
  for (size_t word = 0; word < HEAD_WORDS; word++)
    head[word] = load_key_word(key + 8 * word) & text_load_word(mask + 8 * word);
}

/* Orders two keys by as many bytes as the shorter has. */
static inline int record_compare(Record left, Record right) {
  size_t size = MIN(left.key_size, right.key_size);
  for (size_t at = 0; at < size; at += 8) {
    uint64_t difference = text_load_word(left.key + at) ^ text_load_word(right.key + at);
    if (difference) {
      at += (size_t)__builtin_ctzll(difference) / 8;
      return at < size ? (uint8_t)left.key[at] - (uint8_t)right.key[at] : 0;
    }
  }
  return 0;
}

#endif
