/* Making, measuring, cutting and comparing strings. */
#include "runtime/dotnet/string.h"

#include <utf8proc.h>

#include "runtime/dotnet/running.h"
#include "runtime/value/compare.h"
#include "runtime/value/text.h"

enum {
  SHORTEST_INDEXED = 64,
  HALF_SIZE = 3,
  FIRST_HIGH = 0xD800,
  FIRST_LOW = 0xDC00,
  FIRST_PAIRED = 0x10000
};

DtsxValue net_string(DtsxScript *script, const char *bytes, size_t size) {
  return value_text(size ? memcpy(net_bytes(script, size), bytes, size) : "", size);
}

DtsxValue net_c_string(DtsxScript *script, const char *text) {
  return text ? net_string(script, text, strlen(text)) : value_null();
}

DtsxValue net_string_from(DtsxScript *script, Buffer *buffer) {
  DtsxValue text = net_string(script, buffer->bytes, buffer->size);
  buffer_free(buffer);
  return text;
}

/* Unlike text_next, it takes half a pair as a character. */
static int32_t decode(const char *text, size_t size, size_t *used) {
  const unsigned char *bytes = (const unsigned char *)text;
  size_t wanted = bytes[0] < 0xC0 ? 1 : bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
  int32_t character = wanted == 1 ? bytes[0] : bytes[0] & (0x7F >> wanted);
  for (*used = 1; *used < size && (bytes[*used] & 0xC0) == 0x80 && *used < wanted; ++*used)
    character = character << 6 | (bytes[*used] & 0x3F);
  return character;
}

char *net_append(const char *start, char *end, DtsxValue text) {
  size_t size = value_is_null(&text) ? 0 : (size_t)text.size, used;
  if (size >= HALF_SIZE && text.bytes[0] == '\xED' && end - start >= HALF_SIZE &&
      end[-HALF_SIZE] == '\xED') {
    int32_t high = decode(end - HALF_SIZE, HALF_SIZE, &used),
            low = decode(text.bytes, HALF_SIZE, &used);
    if (high >= FIRST_HIGH && high < FIRST_LOW && low >= FIRST_LOW) {
      end =
          text_put(end - HALF_SIZE, FIRST_PAIRED + ((high - FIRST_HIGH) << 10) + (low - FIRST_LOW));
      text.bytes += HALF_SIZE;
      size -= HALF_SIZE;
    }
  }
  return size ? (char *)memcpy(end, text.bytes, size) + size : end;
}

void net_add_text(Buffer *buffer, DtsxValue text) {
  char *end = buffer_room(buffer, (size_t)net_or_empty(text).size);
  buffer->size = (size_t)(net_append(buffer->bytes, end, text) - buffer->bytes);
}

void net_add_character(Buffer *buffer, int32_t character) {
  utf8proc_uint8_t bytes[UTF8_MAX_SIZE];
  net_add_text(buffer,
               value_text((const char *)bytes, (size_t)utf8proc_encode_char(character, bytes)));
}

static TextPosition measure(DtsxValue text) {
  TextPosition position = {.text = text, .length = text.size};
  if (text_is_ascii(text.bytes, (size_t)text.size))
    return position;
  position.length = 0;
  for (size_t at = 0, used; at < (size_t)text.size; at += used)
    position.length += 1 + (decode(text.bytes + at, (size_t)text.size - at, &used) >= FIRST_PAIRED);
  return position;
}

static TextPosition *position_in(DtsxScript *script, DtsxValue text, TextPosition *scratch) {
  TextPosition *position = text.size < SHORTEST_INDEXED ? scratch : &running_of(script)->position;
  if (position == scratch || position->text.bytes != text.bytes || position->text.size != text.size)
    *position = measure(text);
  return position;
}

/* Goes to the character that holds the unit. */
static void seek(TextPosition *position, int64_t index) {
  const DtsxValue *text = &position->text;
  if (position->length == text->size) {
    position->index = position->offset = index;
    return;
  }
  size_t used;
  while (position->index > index && position->offset > 0) {
    do
      position->offset--;
    while (position->offset && (text->bytes[position->offset] & 0xC0) == 0x80);
    position->index -= 1 + (decode(text->bytes + position->offset,
                                   (size_t)(text->size - position->offset), &used) >= FIRST_PAIRED);
  }
  while (position->offset < text->size) {
    int64_t units = 1 + (decode(text->bytes + position->offset,
                                (size_t)(text->size - position->offset), &used) >= FIRST_PAIRED);
    if (position->index + units > index)
      break;
    position->index += units;
    position->offset += (int64_t)used;
  }
}

int64_t net_length(DtsxScript *script, DtsxValue text) {
  TextPosition scratch;
  return position_in(script, text, &scratch)->length;
}

int32_t net_character_at(DtsxScript *script, DtsxValue text, int64_t index) {
  TextPosition scratch, *position = position_in(script, text, &scratch);
  seek(position, index);
  size_t used;
  int32_t character =
      position->offset < text.size
          ? decode(text.bytes + position->offset, (size_t)(text.size - position->offset), &used)
          : 0;
  if (character < FIRST_PAIRED)
    return character;
  return position->index == index ? FIRST_HIGH + ((character - FIRST_PAIRED) >> 10)
                                  : FIRST_LOW + (character & 0x3FF);
}

DtsxValue net_substring(DtsxScript *script, DtsxValue text, int64_t start, int64_t count) {
  TextPosition scratch, *position = position_in(script, text, &scratch);
  seek(position, start);
  TextPosition first = *position;
  seek(position, start + count);
  if (first.index == start && position->index == start + count)
    return value_text(text.bytes + first.offset, (size_t)(position->offset - first.offset));
  Buffer halves = {0};
  for (int64_t i = start; i < start + count; i++)
    net_add_character(&halves, net_character_at(script, text, i));
  return net_string_from(script, &halves);
}

bool net_is_space(int32_t character) {
  if (character < 0x80)
    return character == ' ' || (character >= '\t' && character <= '\r');
  utf8proc_category_t category = utf8proc_category(character);
  return character == 0x85 ||
         (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

static bool is_listed(const NetArray *characters, int32_t character) {
  if (!characters || !characters->length)
    return net_is_space(character);
  for (int64_t i = 0; i < characters->length; i++)
    if (characters->cells[i].integer == character)
      return true;
  return false;
}

static DtsxValue trim(DtsxValue text, const NetArray *characters, bool trims_start,
                      bool trims_end) {
  size_t start = 0, end = (size_t)text.size, used;
  while (trims_start && start < end &&
         is_listed(characters, decode(text.bytes + start, end - start, &used)))
    start += used;
  while (trims_end && end > start) {
    size_t last = end - 1;
    while (last > start && (text.bytes[last] & 0xC0) == 0x80)
      last--;
    if (!is_listed(characters, decode(text.bytes + last, end - last, &used)))
      break;
    end = last;
  }
  return value_text(text.bytes + start, end - start);
}

DtsxValue net_trim(DtsxValue text) {
  return trim(net_or_empty(text), NULL, true, true);
}

static DtsxValue in_one_case(DtsxScript *script, DtsxValue text) {
  return text_upper(&script->env->arena, text.bytes, (size_t)text.size);
}

int net_compare_strings(DtsxScript *script, DtsxValue left, DtsxValue right, NetComparison how) {
  if (value_is_null(&left) || value_is_null(&right))
    return value_is_null(&right) - value_is_null(&left);
  if (how < NET_ORDINAL) {
    Collation collation = {how % 2 ? COLLATE_IGNORE_CASE : 0,
                           how < NET_INVARIANT ? net_locale(script, NULL)->id : 0};
    int order = collation_compare(collation, left.bytes, (size_t)left.size, right.bytes,
                                  (size_t)right.size);
    return (order > 0) - (order < 0);
  }
  if (how == NET_ORDINAL_ANY_CASE) {
    left = in_one_case(script, left);
    right = in_one_case(script, right);
  }
  size_t at = 0, used, other_used;
  for (; at < (size_t)MIN(left.size, right.size); at += used) {
    int difference = decode(left.bytes + at, (size_t)left.size - at, &used) -
                     decode(right.bytes + at, (size_t)right.size - at, &other_used);
    if (difference)
      return difference;
  }
  return (int)(measure(left).length - measure(right).length);
}

NATIVE(concatenate) {
  size_t size = 0;
  for (int64_t i = 1; i <= in[0].integer; i++)
    size += (size_t)net_or_empty(in[i]).size;
  if (size > INT32_MAX)
    return net_throw_plain(script, NET_OutOfMemoryException);
  char *start = net_bytes(script, size), *end = start;
  for (int64_t i = 1; i <= in[0].integer; i++)
    end = net_append(start, end, in[i]);
  return give(out, value_text(start, (size_t)(end - start)));
}

NATIVE(string_identical) {
  return give(out, value_integer(in[0].size == in[1].size &&
                                 (in[0].size <= 0 ||
                                  memcmp(in[0].bytes, in[1].bytes, (size_t)in[0].size) == 0)));
}

NATIVE(string_compare) {
  return give(
      out, value_integer(net_compare_strings(script, in[0], in[1], (NetComparison)in[2].integer)));
}

NATIVE(string_is_empty) {
  return give(out, value_integer(in[0].size <= 0));
}

NATIVE(string_is_blank) {
  return give(out, value_integer(!net_trim(in[0]).size));
}

NATIVE(string_length) {
  return give(out, value_integer(net_length(script, in[0])));
}

NATIVE(string_character) {
  if (in[1].integer < 0 || in[1].integer >= net_length(script, in[0]))
    return net_throw_plain(script, NET_IndexOutOfRangeException);
  return give(out, value_integer(net_character_at(script, in[0], in[1].integer)));
}

NATIVE(string_next) {
  DtsxValue *cursor = in[1].object;
  int64_t index = cursor->integer;
  *cursor = value_integer(index + 1);
  if (index >= net_length(script, in[0]))
    return give(out, value_integer(false));
  net_store(&in[2], value_integer(net_character_at(script, in[0], index)));
  return give(out, value_integer(true));
}

NATIVE(string_substring) {
  TRY(net_check_range(script, in[1].integer, in[2].integer, net_length(script, in[0])));
  return give(out, net_substring(script, in[0], in[1].integer, in[2].integer));
}

NATIVE(string_trim) {
  return give(out, trim(in[0], in[1].object, in[2].integer, in[3].integer));
}

NATIVE(string_trim_space) {
  return give(out, net_trim(in[0]));
}

static DtsxStatus change_case(DtsxScript *script, DtsxValue text, bool to_upper, DtsxValue *out) {
  size_t size = (size_t)text.size;
  if (!text_is_ascii(text.bytes, size)) {
    text = (to_upper ? text_upper : text_lower)(&script->env->arena, text.bytes, size);
    return give(out, net_string(script, text.bytes, (size_t)text.size));
  }
  char *changed = net_bytes(script, size), first = to_upper ? 'a' : 'A';
  for (size_t i = 0; i < size; i++)
    changed[i] =
        (char)(text.bytes[i] ^ ((unsigned char)(text.bytes[i] - first) < 26 ? 'a' - 'A' : 0));
  return give(out, value_text(changed, size));
}

NATIVE(string_upper) {
  return change_case(script, in[0], true, out);
}

NATIVE(string_lower) {
  return change_case(script, in[0], false, out);
}

/* text, part, start, count, comparison, is_last */
NATIVE(string_find) {
  TRY(net_require(script, &in[1], "value"));
  TRY(net_check_range(script, in[2].integer, in[3].integer, net_length(script, in[0])));
  DtsxValue text = net_substring(script, in[0], in[2].integer, in[3].integer), part = in[1];
  if (in[4].integer % 2) {
    text = in_one_case(script, text);
    part = in_one_case(script, part);
  }
  int64_t at = text.size - part.size;
  if (in[5].integer)
    while (at >= 0 && memcmp(text.bytes + at, part.bytes, (size_t)part.size) != 0)
      at--;
  else
    at = part.size
             ? (int64_t)text_find(text.bytes, (size_t)text.size, part.bytes, (size_t)part.size)
             : 0;
  return give(out, value_integer(at < 0 ? -1
                                        : in[2].integer +
                                              measure(value_text(text.bytes, (size_t)at)).length));
}

/* text, part, comparison, at_end */
NATIVE(string_has_affix) {
  TRY(net_require(script, &in[1], "value"));
  DtsxValue text = in[2].integer % 2 ? in_one_case(script, in[0]) : in[0],
            part = in[2].integer % 2 ? in_one_case(script, in[1]) : in[1];
  int64_t spare = text.size - part.size;
  return give(out, value_integer(spare >= 0 && memcmp(text.bytes + (in[3].integer ? spare : 0),
                                                      part.bytes, (size_t)part.size) == 0));
}

NATIVE(string_replace) {
  TRY(net_require(script, &in[1], "oldValue"));
  if (!in[1].size)
    return net_throw(script, NET_ArgumentException,
                     "String cannot be of zero length.\r\nParameter name: oldValue");
  DtsxValue text = text_replace(&script->env->arena, in[0], in[1], net_or_empty(in[2]));
  return give(out,
              text.bytes == in[0].bytes ? text : net_string(script, text.bytes, (size_t)text.size));
}

NATIVE(string_repeat) {
  TRY(net_check_range(script, 0, in[1].integer, INT32_MAX));
  Buffer text = {0};
  for (int64_t i = 0; i < in[1].integer; i++)
    net_add_character(&text, (int32_t)in[0].integer);
  return give(out, net_string_from(script, &text));
}

NATIVE(string_from_characters) {
  const NetArray *characters = in[0].object;
  Buffer text = {0};
  for (int64_t i = 0; characters && i < characters->length; i++)
    net_add_character(&text, (int32_t)characters->cells[i].integer);
  return give(out, net_string_from(script, &text));
}

/* The size of the separator that starts the text, or 0. No separators means white space. */
static size_t separator_at(const NetArray *separators, bool are_strings, const char *text,
                           size_t size) {
  size_t used = 0;
  if (!are_strings || !separators || !separators->length)
    return (*text & 0xC0) != 0x80 && is_listed(separators, decode(text, size, &used)) ? used : 0;
  for (int64_t i = 0; i < separators->length; i++) {
    DtsxValue separator = net_or_empty(separators->cells[i]);
    if (separator.size && (size_t)separator.size <= size &&
        memcmp(text, separator.bytes, (size_t)separator.size) == 0)
      return (size_t)separator.size;
  }
  return 0;
}

/* text, separators, most, drops_empty, are_strings */
NATIVE(string_split) {
  TRY(net_check_range(script, 0, in[2].integer, INT32_MAX));
  const char *start = in[0].bytes, *end = start + in[0].size;
  Buffer pieces = {0};
  for (const char *at = start; at < end;) {
    size_t size = separator_at(in[1].object, in[4].integer, at, (size_t)(end - at));
    bool is_dropped = size && at == start && in[3].integer;
    if (!is_dropped && (int64_t)(pieces.size / sizeof(DtsxValue)) + 1 >= in[2].integer)
      break;
    if (size && !is_dropped)
      buffer_add(&pieces, (DtsxValue[]){value_text(start, (size_t)(at - start))},
                 sizeof(DtsxValue));
    at += size ? size : 1;
    start = size ? at : start;
  }
  if (in[2].integer && (start < end || !in[3].integer))
    buffer_add(&pieces, (DtsxValue[]){value_text(start, (size_t)(end - start))}, sizeof(DtsxValue));
  NetArray *array = net_array(script, pieces.size / sizeof(DtsxValue));
  if (pieces.size)
    memcpy(array->cells, pieces.bytes, pieces.size);
  buffer_free(&pieces);
  return give(out, net_object(array, NULL));
}

/* The form is numbered as NormalizationForm. */
NATIVE(string_normalize) {
  utf8proc_option_t options = UTF8PROC_STABLE |
                              (in[1].integer % 2 ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE) |
                              (in[1].integer > 2 ? UTF8PROC_COMPAT : 0);
  utf8proc_uint8_t *normal = NULL;
  utf8proc_ssize_t size =
      utf8proc_map((const utf8proc_uint8_t *)in[0].bytes, in[0].size, &normal, options);
  if (size < 0)
    return net_throw(script, NET_ArgumentException, "The string holds half of a surrogate pair.");
  return give(out,
              net_string_from(script, &(Buffer){.bytes = (char *)normal, .size = (size_t)size}));
}

/* As UnicodeCategory numbers them. */
NATIVE(character_category) {
  enum { NOT_ASSIGNED = 29, FIRST_PUNCTUATION = 18, FIRST_SEPARATOR = 11 };
  int category = utf8proc_category((int32_t)in[0].integer);
  return give(out, value_integer(category == UTF8PROC_CATEGORY_CN ? NOT_ASSIGNED
                                 : category >= UTF8PROC_CATEGORY_ZS
                                     ? FIRST_SEPARATOR + category - UTF8PROC_CATEGORY_ZS
                                 : category >= UTF8PROC_CATEGORY_PC
                                     ? FIRST_PUNCTUATION + category - UTF8PROC_CATEGORY_PC
                                     : category - UTF8PROC_CATEGORY_LU));
}

NATIVE(character_is_space) {
  return give(out, value_integer(net_is_space((int32_t)in[0].integer)));
}

NATIVE(character_case) {
  return give(out, value_integer((in[1].integer ? character_upper
                                                : character_lower)((int32_t)in[0].integer)));
}
