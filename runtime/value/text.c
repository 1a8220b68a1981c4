#include "runtime/value/text.h"

#include <stdio.h>
#include <utf8proc.h>

#include "runtime/base/simd.h"

static size_t units_begun_by(char byte) {
  return (size_t)!text_continues(byte) + ((unsigned char)byte >= 0xF0);
}

/* The size of the character at `at`; negative if it is malformed. */
static ptrdiff_t decode(const char *at, const char *end, int32_t *character) {
  return utf8proc_iterate((const utf8proc_uint8_t *)at, end - at, character);
}

enum { VALIDATED_AT_ONCE = 256 };

/* Whether each byte may follow the three before it, which must be readable. */
FOR_EACH_SIMD static bool stretch_is_valid(const uint8_t *bytes) {
  uint8_t flaws = 0;
  for (ptrdiff_t i = 0; i < VALIDATED_AT_ONCE; i++) {
    uint8_t byte = bytes[i], last = bytes[i - 1];
    uint8_t must_continue = (last >= 0xC0) | (bytes[i - 2] >= 0xE0) | (bytes[i - 3] >= 0xF0);
    uint8_t too_long = ((byte & 0xFE) == 0xC0) | ((last == 0xE0) & (byte < 0xA0)) |
                       ((last == 0xF0) & (byte < 0x90));
    uint8_t no_character =
        (byte >= 0xF5) | ((last == 0xED) & (byte >= 0xA0)) | ((last == 0xF4) & (byte >= 0x90));
    flaws |= (must_continue ^ ((byte & 0xC0) == 0x80)) | too_long | no_character;
  }
  return !flaws;
}

/* How far to step from a byte that is ASCII: at least one byte, and at most eight. */
static size_t count_ascii(const char *text, size_t size) {
  if (size < sizeof(uint64_t))
    return 1;
  uint64_t high = text_load_word(text) & TEXT_HIGH_BITS;
  return high ? (size_t)__builtin_ctzll(high) / 8 : sizeof(uint64_t);
}

static size_t valid_size_by_character(const char *text, size_t valid, size_t size) {
  while (valid < size) {
    int32_t character;
    ptrdiff_t step = text[valid] & 0x80 ? decode(text + valid, text + size, &character)
                                        : (ptrdiff_t)count_ascii(text + valid, size - valid);
    if (step < 0)
      break;
    valid += (size_t)step;
  }
  return valid;
}

size_t text_valid_size(const char *text, size_t size) {
  size_t valid = size > VALIDATED_AT_ONCE ? valid_size_by_character(text, 0, 2 * UTF8_MAX_SIZE) : 0;
  if (valid >= UTF8_MAX_SIZE) {
    while (size - valid >= VALIDATED_AT_ONCE && stretch_is_valid((const uint8_t *)text + valid))
      valid += VALIDATED_AT_ONCE;
    /* The last character may run on past the stretches. */
    while (text_continues(text[--valid])) {
    }
  }
  return valid_size_by_character(text, valid, size);
}

int32_t text_next(const char **at, const char *end) {
  if (!(**at & 0x80))
    return *(*at)++;
  int32_t character;
  ptrdiff_t size = decode(*at, end, &character);
  *at += MAX(size, 1);
  return size < 0 ? REPLACEMENT_CHARACTER : character;
}

char *text_put(char *out, int32_t character) {
  return out + utf8proc_encode_char(character, (utf8proc_uint8_t *)out);
}

size_t text_units(const char *text, size_t size) {
  if (text_is_ascii(text, size))
    return size;
  size_t units = 0;
  for (size_t i = 0; i < size; i++)
    units += units_begun_by(text[i]);
  return units;
}

size_t text_offset(const char *text, size_t size, size_t units) {
  size_t offset = MIN(size, units);
  if (text_is_ascii(text, offset))
    return offset;
  for (offset = 0; offset < size && units_begun_by(text[offset]) <= units; offset++)
    units -= units_begun_by(text[offset]);
  return offset;
}

int32_t character_upper(int32_t character) {
  /* utf8proc would give the capital sharp s, which Windows does not use. */
  return character == 0xDF ? character : utf8proc_toupper(character);
}

int32_t character_lower(int32_t character) {
  if (character < 0x80)
    return character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character;
  return utf8proc_tolower(character);
}

static DtsxValue map_characters(Arena *arena, const char *text, size_t size,
                                int32_t (*map)(int32_t)) {
  /* A letter of two bytes may have another case of three. */
  char *mapped = arena_bytes(arena, size + size / 2), *out = mapped;
  for (const char *at = text, *end = text + size; at < end;) {
    const char *start = at;
    int32_t character = text_next(&at, end);
    out = character == REPLACEMENT_CHARACTER ? mempcpy(out, start, (size_t)(at - start))
                                             : text_put(out, map(character));
  }
  return value_text(mapped, (size_t)(out - mapped));
}

/* Changes the case of the letters from `first` on, in characters that are all ASCII. */
static TextHead flip_case(TextHead words, char first) {
  const uint64_t each = TEXT_HIGH_BITS >> 7;
  TextHead from_first = words + each * (uint64_t)(0x80 - first);
  TextHead past_last = words + each * (uint64_t)(0x80 - first - 26);
  return words ^ (from_first & ~past_last & TEXT_HIGH_BITS) >> 2;
}

/* Bytes after the text are changed along with it; they only carry into later ones. */
static inline DtsxValue change_case(Arena *arena, const char *text, size_t size, char first,
                                    int32_t (*map)(int32_t)) {
  TextHead head = {0};
  bool is_short = size <= sizeof head && is_short_text(value_text(text, size));
  if (is_short)
    memcpy(&head, text, sizeof head);
  if ((!is_short || (head[0] | head[1]) & TEXT_HIGH_BITS) && !text_is_ascii(text, size))
    return map_characters(arena, text, size, map);
  char *changed = arena_bytes(arena, MAX(size, sizeof head));
  if (!is_short)
    text_append(changed, value_text(text, size));
  for (size_t at = 0; at < size; at += sizeof head) {
    if (!is_short)
      memcpy(&head, changed + at, sizeof head);
    head = flip_case(head, first);
    memcpy(changed + at, &head, sizeof head);
  }
  return value_text(changed, size);
}

DtsxValue text_upper(Arena *arena, const char *text, size_t size) {
  return change_case(arena, text, size, 'a', character_upper);
}

DtsxValue text_lower(Arena *arena, const char *text, size_t size) {
  return change_case(arena, text, size, 'A', character_lower);
}

size_t text_find(const char *text, size_t size, const char *part, size_t part_size) {
  if (part_size == 0)
    return 0;
  const char *found = part_size <= size ? memmem(text, size, part, part_size) : NULL;
  return found ? (size_t)(found - text) : TEXT_NOT_FOUND;
}

static size_t find_from(DtsxValue text, size_t start, DtsxValue part) {
  size_t found =
      text_find(text.bytes + start, (size_t)text.size - start, part.bytes, (size_t)part.size);
  return found == TEXT_NOT_FOUND ? found : start + found;
}

size_t text_count(DtsxValue text, DtsxValue part) {
  if (part.size == 0 || text.size == 0)
    return 0;
  size_t count = 0;
  for (size_t at = 0; (at = find_from(text, at, part)) != TEXT_NOT_FOUND; at += (size_t)part.size)
    count++;
  return count;
}

DtsxValue text_replace(Arena *arena, DtsxValue text, DtsxValue part, DtsxValue replacement) {
  size_t count = text_count(text, part), start = 0;
  if (count == 0)
    return text;
  size_t size = (size_t)(text.size + (int64_t)count * (replacement.size - part.size));
  char *replaced = arena_bytes(arena, size), *out = replaced;
  while (count--) {
    size_t found = find_from(text, start, part);
    out = text_append(text_append(out, value_text(text.bytes + start, found - start)), replacement);
    start = found + (size_t)part.size;
  }
  text_append(out, value_text(text.bytes + start, (size_t)text.size - start));
  return value_text(replaced, size);
}

DtsxValue text_reverse(Arena *arena, const char *text, size_t size) {
  char *reversed = arena_bytes(arena, size);
  for (size_t done = 0; done < size;) {
    const char *start = text + done, *next = start;
    text_next(&next, text + size);
    done += (size_t)(next - start);
    memcpy(reversed + size - done, start, (size_t)(next - start));
  }
  return value_text(reversed, size);
}

DtsxValue text_repeat(Arena *arena, const char *text, size_t size, size_t times) {
  size_t total;
  if (__builtin_mul_overflow(size, times, &total))
    memory_exhausted();
  char *repeated = arena_bytes(arena, total);
  for (size_t done = 0; done < total; done += size)
    text_append(repeated + done, value_text(text, size));
  return value_text(repeated, total);
}

DtsxValue text_trim_start(DtsxValue text) {
  while (text.size > 0 && text.bytes[0] == ' ')
    text = value_text(text.bytes + 1, (size_t)text.size - 1);
  return text;
}

DtsxValue text_trim_end(DtsxValue text) {
  while (text.size > 0 && text.bytes[text.size - 1] == ' ')
    text.size--;
  return text;
}

static bool is_invisible(int32_t character) {
  utf8proc_category_t category = utf8proc_category(character);
  return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF;
}

const char *text_quote(char out[TEXT_QUOTE_SIZE], const char *text, size_t size) {
  enum { MOST_SHOWN = 100, ESCAPE_SIZE = 16 };
  char *at = out;
  *at++ = '"';
  size_t done = 0;
  while (done < size && at - out < MOST_SHOWN) {
    const char *next = text + done;
    int32_t character = text_next(&next, text + size);
    if (character == '\t' || character == '\n' || character == '\r')
      at = stpcpy(at, character == '\t' ? "\\t" : character == '\n' ? "\\n" : "\\r");
    else if (character == REPLACEMENT_CHARACTER && next == text + done + 1)
      at += snprintf(at, ESCAPE_SIZE, "\\x%02X", (unsigned char)text[done]);
    else if (is_invisible(character))
      at += snprintf(at, ESCAPE_SIZE, "\\u%04X", (unsigned)character);
    else
      at = text_put(at, character);
    done = (size_t)(next - text);
  }
  stpcpy(at, done < size ? "\"..." : "\"");
  return out;
}
