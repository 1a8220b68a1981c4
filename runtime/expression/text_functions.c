/* The text functions of expressions. A result that is a part of its argument borrows from it. */
#include "dtsx/expression.h"
#include "runtime/expression/argument.h"
#include "runtime/value/code_page.h"
#include "runtime/value/text.h"

enum { LONGEST_TEXT_MIB = 256 };

static DtsxStatus check_size(DtsxEnv *env, const char *maker, Int128 size) {
  if (size <= (Int128)LONGEST_TEXT_MIB << 20)
    return DTSX_OK;
  env_fail(env, DTSX_OVERFLOW, DIAG_LIMIT, "%s would make more than %d MiB of text", maker,
           LONGEST_TEXT_MIB);
  env->fault.hint = "check the arguments, or build the text in a file";
  return DTSX_OVERFLOW;
}

static DtsxValue start_of(DtsxValue text, int64_t units) {
  return value_text(text.bytes, text_offset(text.bytes, (size_t)text.size, (size_t)units));
}

static DtsxValue after_bytes(DtsxValue text, int64_t skipped) {
  return skipped ? value_text(text.bytes + skipped, (size_t)(text.size - skipped)) : text;
}

/* A character that the cut would split goes with the part that is skipped. */
static DtsxValue after_units(DtsxValue text, int64_t units) {
  DtsxValue skipped = start_of(text, units);
  bool splits = skipped.size < text.size && (unsigned char)text.bytes[skipped.size] >= 0xF0 &&
                (int64_t)text_units(skipped.bytes, (size_t)skipped.size) < units;
  return after_bytes(text, MIN(skipped.size + (splits ? UTF8_MAX_SIZE : 0), text.size));
}

DtsxStatus dtsx_concatenate(DtsxEnv *env, const DtsxValue *parts, int64_t count, DtsxValue *out) {
  int64_t size = 0;
  for (int64_t i = 0; i < count; i++)
    size += parts[i].size;
  TRY(check_size(env, "+", size));
  char *joined = arena_bytes(&env->arena, (size_t)size), *at = joined;
  /* A move past the end lands in the arena's padding, or in room that it has not yet given. */
  for (int64_t i = 0; i < count; at += parts[i++].size)
    if (parts[i].size <= (int64_t)sizeof(TextHead) && is_short_text(parts[i]))
      memmove(at, parts[i].bytes, sizeof(TextHead));
    else
      text_append(at, parts[i]);
  *out = value_text(joined, (size_t)size);
  return DTSX_OK;
}

DtsxStatus dtsx_codepoint(DtsxEnv *env, const DtsxValue *text, DtsxValue *out) {
  (void)env;
  *out = value_null();
  if (text->size == 0)
    return DTSX_OK;
  const char *at = text->bytes;
  int32_t character = text_next(&at, at + text->size);
  *out = value_integer(character < FIRST_ASTRAL ? character : high_surrogate_of(character));
  return DTSX_OK;
}

DtsxStatus dtsx_findstring(DtsxEnv *env, const DtsxValue *text, const DtsxValue *part,
                           int64_t occurrence, DtsxValue *out) {
  if (occurrence < 1)
    return fail_below(env, "FINDSTRING", "number of occurrence", occurrence, 1);
  *out = value_integer(0);
  for (int64_t start = 0; part->size > 0 && start < text->size; start++) {
    DtsxValue rest = after_bytes(*text, start);
    size_t found = text_find(rest.bytes, (size_t)rest.size, part->bytes, (size_t)part->size);
    if (found == TEXT_NOT_FOUND)
      break;
    start += (int64_t)found;
    if (--occurrence == 0) {
      *out = value_integer((int64_t)text_units(text->bytes, (size_t)start) + 1);
      break;
    }
  }
  return DTSX_OK;
}

DtsxStatus dtsx_left(DtsxEnv *env, const DtsxValue *text, int64_t length, DtsxValue *out) {
  if (length < 0)
    return fail_below(env, "LEFT", "length", length, 0);
  *out = start_of(*text, length);
  return DTSX_OK;
}

DtsxStatus dtsx_right(DtsxEnv *env, const DtsxValue *text, int64_t length, DtsxValue *out) {
  if (length < 0)
    return fail_below(env, "RIGHT", "length", length, 0);
  int64_t units = (int64_t)text_units(text->bytes, (size_t)text->size);
  *out = units <= length ? *text : after_units(*text, units - length);
  return DTSX_OK;
}

DtsxStatus dtsx_substring(DtsxEnv *env, const DtsxValue *text, int64_t position, int64_t length,
                          DtsxValue *out) {
  if (position < 1)
    return fail_below(env, "SUBSTRING", "position", position, 1);
  if (length < 0)
    return fail_below(env, "SUBSTRING", "length", length, 0);
  int64_t skipped = MIN(position - 1, text->size);
  *out = after_units(start_of(*text, skipped + MIN(length, text->size)), skipped);
  return DTSX_OK;
}

int64_t dtsx_len(const DtsxType *type, const DtsxValue *text) {
  size_t size = (size_t)text->size;
  if (type->kind == DT_IMAGE)
    return text->size;
  const CodePage *page = type->kind == DT_TEXT ? code_page_find(type->code_page) : NULL;
  if (page)
    return (int64_t)code_page_fit(page, text->bytes, size, SIZE_MAX).encoded;
  return (int64_t)text_units(text->bytes, size) * (type->kind == DT_NTEXT ? 2 : 1);
}

DtsxStatus dtsx_lower(DtsxEnv *env, const DtsxValue *text, DtsxValue *out) {
  *out = text_lower(&env->arena, text->bytes, (size_t)text->size);
  return DTSX_OK;
}

DtsxStatus dtsx_upper(DtsxEnv *env, const DtsxValue *text, DtsxValue *out) {
  *out = text_upper(&env->arena, text->bytes, (size_t)text->size);
  return DTSX_OK;
}

DtsxStatus dtsx_ltrim(DtsxEnv *env, const DtsxValue *text, DtsxValue *out) {
  (void)env;
  *out = text_trim_start(*text);
  return DTSX_OK;
}

DtsxStatus dtsx_rtrim(DtsxEnv *env, const DtsxValue *text, DtsxValue *out) {
  (void)env;
  *out = text_trim_end(*text);
  return DTSX_OK;
}

DtsxStatus dtsx_trim(DtsxEnv *env, const DtsxValue *text, DtsxValue *out) {
  (void)env;
  *out = text_trim_start(text_trim_end(*text));
  return DTSX_OK;
}

DtsxStatus dtsx_replace(DtsxEnv *env, const DtsxValue *text, const DtsxValue *part,
                        const DtsxValue *replacement, DtsxValue *out) {
  int64_t growth = replacement->size - part->size;
  if (growth > 0)
    TRY(check_size(env, "REPLACE", text->size + (Int128)growth * text_count(*text, *part)));
  *out = text_replace(&env->arena, *text, *part, *replacement);
  return DTSX_OK;
}

DtsxStatus dtsx_replicate(DtsxEnv *env, const DtsxValue *text, int64_t times, DtsxValue *out) {
  if (times < 0)
    return fail_below(env, "REPLICATE", "count", times, 0);
  TRY(check_size(env, "REPLICATE", (Int128)text->size * times));
  *out = text_repeat(&env->arena, text->bytes, (size_t)text->size, (size_t)times);
  return DTSX_OK;
}

DtsxStatus dtsx_reverse(DtsxEnv *env, const DtsxValue *text, DtsxValue *out) {
  *out = text_reverse(&env->arena, text->bytes, (size_t)text->size);
  return DTSX_OK;
}

/* How many bytes at the start of the text are delimiters, or are not. */
static int64_t span(DtsxValue text, const DtsxValue *delimiters, bool of_delimiters) {
  int64_t size = 0;
  if (delimiters->size == 1) {
    while (size < text.size && (text.bytes[size] == *delimiters->bytes) == of_delimiters)
      size++;
    return size;
  }
  while (size < text.size) {
    const char *start = text.bytes + size, *next = start;
    text_next(&next, text.bytes + text.size);
    size_t found =
        text_find(delimiters->bytes, (size_t)delimiters->size, start, (size_t)(next - start));
    if ((found != TEXT_NOT_FOUND) != of_delimiters)
      break;
    size = next - text.bytes;
  }
  return size;
}

/* Takes the next token off the text; it is empty if there is none. */
static DtsxValue take_token(DtsxValue *text, const DtsxValue *delimiters) {
  *text = after_bytes(*text, span(*text, delimiters, true));
  DtsxValue token = value_text(text->bytes, (size_t)span(*text, delimiters, false));
  *text = after_bytes(*text, token.size);
  return token;
}

DtsxStatus dtsx_token(DtsxEnv *env, const DtsxValue *text, const DtsxValue *delimiters,
                      int64_t occurrence, DtsxValue *out) {
  if (occurrence < 1)
    return fail_below(env, "TOKEN", "number of occurrence", occurrence, 1);
  DtsxValue rest = *text;
  do
    *out = take_token(&rest, delimiters);
  while (--occurrence > 0 && out->size > 0);
  return DTSX_OK;
}

int64_t dtsx_tokencount(const DtsxValue *text, const DtsxValue *delimiters) {
  int64_t count = 0;
  for (DtsxValue rest = *text; take_token(&rest, delimiters).size > 0;)
    count++;
  return count;
}
