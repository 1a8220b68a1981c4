/* UTF-8 text, measured as SSIS measures it: in UTF-16 units, where a character above U+FFFF counts
 * twice. Damaged text is safe to pass, and its stray bytes are kept as they are. */
#ifndef RUNTIME_VALUE_TEXT_H
#define RUNTIME_VALUE_TEXT_H

#include <sanitizer/asan_interface.h>

#include "runtime/value/value.h"

enum { UTF8_MAX_SIZE = 4, REPLACEMENT_CHARACTER = 0xFFFD };

/* UTF-16 spells a character from FIRST_ASTRAL on as a high and a low surrogate. */
enum { HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, FIRST_ASTRAL = 0x10000 };

static inline int32_t high_surrogate_of(int32_t character) {
  return HIGH_SURROGATE + ((character - FIRST_ASTRAL) >> 10);
}

static inline bool is_high_surrogate(int32_t unit) {
  return (unit & ~0x3FF) == HIGH_SURROGATE;
}

static inline bool is_low_surrogate(int32_t unit) {
  return (unit & ~0x3FF) == LOW_SURROGATE;
}

static inline int32_t character_of_surrogates(int32_t high, int32_t low) {
  return FIRST_ASTRAL + ((high - HIGH_SURROGATE) << 10 | (low - LOW_SURROGATE));
}

#define TEXT_NOT_FOUND SIZE_MAX
#define TEXT_HIGH_BITS UINT64_C(0x8080808080808080)

static inline uint64_t text_load_word(const char *bytes) {
  uint64_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

/* Whether a byte lies inside a character, after its first. */
static inline bool text_continues(char byte) {
  return (byte & 0xC0) == 0x80;
}

static inline bool text_is_ascii(const char *text, size_t size) {
  uint64_t seen = 0;
  if (size < 8) {
    for (size_t i = 0; i < size; i++)
      seen |= (unsigned char)text[i];
  } else {
    for (size_t i = 0; i + 8 < size; i += 8)
      seen |= text_load_word(text + i);
    seen |= text_load_word(text + size - 8);
  }
  return !(seen & TEXT_HIGH_BITS);
}

enum { SHORT_TEXT = 32 };

/* The start of short text. A processor is slow to read in one move what it has just stored in two.
 */
typedef uint64_t TextHead __attribute__((vector_size(16)));

/* Reading past the end of text is harmless within its page, wherever the text came from. Empty text
 * may point just past a page, so a page's first byte does not count. */
static inline bool text_page_holds(const char *text, size_t size) {
  enum { PAGE = 4096 };
  return ((uintptr_t)text - 1) % PAGE < PAGE - size;
}

/* Whether it can be read in one move of SHORT_TEXT bytes, with no branch on its size. */
static inline bool is_short_text(DtsxValue text) {
  if ((uint64_t)text.size > SHORT_TEXT || !text_page_holds(text.bytes, SHORT_TEXT))
    return false;
#ifdef __SANITIZE_ADDRESS__
  return !__asan_region_is_poisoned((void *)text.bytes, SHORT_TEXT);
#elif defined(__SANITIZE_THREAD__)
  return false; /* it cannot tell such a read from a race */
#else
  return true;
#endif
}

/* Copies text and returns the end of the copy. Short text does without a call. */
static inline char *text_append(char *out, DtsxValue text) {
  size_t size = (size_t)text.size;
  if (size > 16) {
    memcpy(out, text.bytes, size);
  } else if (size >= 8) {
    memcpy(out, text.bytes, 8);
    memcpy(out + size - 8, text.bytes + size - 8, 8);
  } else if (size >= 4) {
    memcpy(out, text.bytes, 4);
    memcpy(out + size - 4, text.bytes + size - 4, 4);
  } else if (size > 0) {
    out[0] = text.bytes[0];
    out[size / 2] = text.bytes[size / 2];
    out[size - 1] = text.bytes[size - 1];
  }
  return out + size;
}

/* How many bytes at the start are well-formed UTF-8: `size` if all are. */
size_t text_valid_size(const char *text, size_t size);

/* Decodes the character at *at and steps past it; a stray byte gives REPLACEMENT_CHARACTER. */
int32_t text_next(const char **at, const char *end);

/* Writes a character, in at most UTF8_MAX_SIZE bytes; returns its end. */
char *text_put(char *out, int32_t character);

size_t text_units(const char *text, size_t size);

/* The size of the longest start that has at most `units`; it never ends inside a character. */
size_t text_offset(const char *text, size_t size, size_t units);

/* One character for one, so "ß" stays. */
int32_t character_upper(int32_t character);
int32_t character_lower(int32_t character);
DtsxValue text_upper(Arena *arena, const char *text, size_t size);
DtsxValue text_lower(Arena *arena, const char *text, size_t size);

/* The byte offset of the first `part`, or TEXT_NOT_FOUND. */
size_t text_find(const char *text, size_t size, const char *part, size_t part_size);

/* How often `part` occurs without overlapping; 0 if it is empty. */
size_t text_count(DtsxValue text, DtsxValue part);

/* Every `part` replaced, from left to right. The result may be `text` itself. */
DtsxValue text_replace(Arena *arena, DtsxValue text, DtsxValue part, DtsxValue replacement);
DtsxValue text_reverse(Arena *arena, const char *text, size_t size);
DtsxValue text_repeat(Arena *arena, const char *text, size_t size, size_t times);

/* Without the spaces (U+0020) at its start, or at its end. */
DtsxValue text_trim_start(DtsxValue text);
DtsxValue text_trim_end(DtsxValue text);

/* Text for a message: in quotes, escaped, and cut if it is long. Returns `out`. */
enum { TEXT_QUOTE_SIZE = 272 };
const char *text_quote(char out[TEXT_QUOTE_SIZE], const char *text, size_t size);

#endif
