/* Regex, on PCRE2, whose syntax is .NET's but for the few things that `translate` rewrites. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

#include "runtime/dotnet/bytes.h"
#include "runtime/dotnet/gaps.h"
#include "runtime/value/text.h"

/* Numbered as RegexOptions. */
enum { IGNORE_CASE = 1, MULTILINE = 2, EXPLICIT_CAPTURE = 4, SINGLE_LINE = 16, IGNORE_SPACE = 32 };

enum { MESSAGE_SIZE = 256, DEEPEST_CLASS = 16, NAME_ENTRY_PREFIX = 2 };

typedef struct Pattern {
  pcre2_code *code;
  pcre2_match_data *match;
  uint32_t own_count, count; /* of PCRE2's groups and of .NET's, with group 0 */
  uint32_t *numbers;         /* .NET's number for each of PCRE2's */
  const char **names;        /* by .NET's number; NULL for none */

  /* The last position whose index was asked for, so that a loop over matches is not quadratic. */
  DtsxValue input;
  int64_t position, index;
} Pattern;

static const char *copy_item(const char *at, Buffer *out) {
  size_t size = *at == '\\' && at[1] ? 2 : 1;
  if (size == 2 && strchr("pP", at[1]) && at[2] == '{' && strchr(at, '}'))
    size = (size_t)(strchr(at, '}') - at) + 1;
  buffer_add(out, at, size);
  return at + size;
}

/* In .NET, a hyphen after \w is itself, "[:" means nothing, and [a-z-[aeiou]] subtracts. */
static const char *translate_class(const char *at, Buffer *out, int depth) {
  Buffer own = {0}, subtracted = {0};
  at = copy_item(at, &own);
  if (*at == '^')
    at = copy_item(at, &own);
  bool follows_set = false;
  for (const char *first = at; *at && (*at != ']' || at == first);) {
    if (*at == '-' && at[1] == '[' && at != first && depth < DEEPEST_CLASS) {
      at = translate_class(at + 1, &subtracted, depth + 1);
      continue;
    }
    if (*at == '[' || (*at == '-' && follows_set))
      buffer_add_byte(&own, '\\');
    follows_set = *at == '\\' && at[1] && strchr("wWdDsSpP", at[1]);
    at = copy_item(at, &own);
  }
  if (*at)
    at = copy_item(at, &own);
  if (subtracted.size)
    buffer_format(out, "(?:(?!%s)%s)", buffer_string(&subtracted), buffer_string(&own));
  else
    buffer_add(out, own.bytes, own.size);
  buffer_free(&own);
  buffer_free(&subtracted);
  return at;
}

/* To PCRE2, \v is any vertical space. A NUL in the pattern is copied like any other character. */
static void translate(const char *at, const char *end, Buffer *out) {
  while (at < end) {
    if (at[0] == '\\' && at[1] == 'v') {
      buffer_add_string(out, "\\x0B");
      at += 2;
    } else {
      at = *at == '[' ? translate_class(at, out, 0) : copy_item(at, out);
    }
  }
}

static void number_groups(DtsxScript *script, Pattern *pattern) {
  uint32_t name_count = 0, entry_size = 0;
  const uint8_t *entry = NULL;
  pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMECOUNT, &name_count);
  pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
  pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMETABLE, (void *)&entry);
  const char **own_names = ARENA_ARRAY(&script->env->arena, const char *, pattern->own_count);
  for (; name_count--; entry += entry_size)
    own_names[entry[0] << 8 | entry[1]] = (const char *)entry + NAME_ENTRY_PREFIX;
  pattern->numbers = net_alloc(script, pattern->own_count * sizeof *pattern->numbers);
  pattern->names = (const char **)net_alloc(script, pattern->own_count * sizeof *pattern->names);
  for (uint32_t i = 0; i < pattern->own_count; i++)
    if (!own_names[i])
      pattern->numbers[i] = pattern->count++;
  for (uint32_t i = 0, first_named = pattern->count; i < pattern->own_count; i++) {
    if (!own_names[i])
      continue;
    uint32_t number = first_named;
    while (number < pattern->count && strcmp(pattern->names[number], own_names[i]) != 0)
      number++;
    pattern->names[number] = own_names[i];
    pattern->numbers[i] = number;
    pattern->count = MAX(pattern->count, number + 1);
  }
}

static void free_pattern(void *resource) {
  Pattern *pattern = resource;
  pcre2_match_data_free(pattern->match);
  pcre2_code_free(pattern->code);
}

static uint32_t flags_for(int64_t options) {
  return PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF | PCRE2_DUPNAMES | PCRE2_ALT_BSUX |
         PCRE2_ALT_CIRCUMFLEX | PCRE2_NEVER_BACKSLASH_C |
         (options & IGNORE_CASE ? PCRE2_CASELESS : 0) |
         (options & MULTILINE ? PCRE2_MULTILINE : 0) |
         (options & EXPLICIT_CAPTURE ? PCRE2_NO_AUTO_CAPTURE : 0) |
         (options & SINGLE_LINE ? PCRE2_DOTALL : 0) | (options & IGNORE_SPACE ? PCRE2_EXTENDED : 0);
}

/* NULL, with *error set, if PCRE2 refuses it. The text has a NUL after it. */
static pcre2_code *compile(DtsxValue text, int64_t options, int *error) {
  Buffer translated = {0};
  PCRE2_SIZE offset = 0;
  translate(text.bytes, text.bytes + text.size, &translated);
  pcre2_code *code = pcre2_compile((PCRE2_SPTR)buffer_string(&translated), translated.size,
                                   flags_for(options), error, &offset, NULL);
  buffer_free(&translated);
  return code;
}

static const char *describe_error(Arena *arena, int error) {
  char cause[MESSAGE_SIZE];
  pcre2_get_error_message(error, (PCRE2_UCHAR *)cause, sizeof cause);
  return arena_string(arena, cause);
}

/* Whether .NET may have accepted the pattern. */
static bool is_gap(int error) {
  return error == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH ||
         error == PCRE2_ERROR_UNKNOWN_UNICODE_PROPERTY ||
         error == PCRE2_ERROR_SUBPATTERN_NAME_EXPECTED ||
         error == PCRE2_ERROR_MISSING_NAME_TERMINATOR ||
         error == PCRE2_ERROR_UNICODE_DISALLOWED_CODE_POINT ||
         error == PCRE2_ERROR_INVALID_SUBPATTERN_NAME;
}

const char *net_pattern_gap(Arena *arena, const char *pattern) {
  int error = 0, spaced_error = 0;
  pcre2_code_free(compile(value_string(pattern), 0, &error));
  pcre2_code_free(compile(value_string(pattern), IGNORE_SPACE, &spaced_error));
  return is_gap(error) && is_gap(spaced_error) ? describe_error(arena, error) : NULL;
}

/* A gap must not look like the script's own mistake, which it might catch. */
static DtsxStatus fail_pattern(DtsxScript *script, const char *text, int error) {
  const char *cause = describe_error(&script->env->arena, error);
  if (!is_gap(error))
    return net_throw(script, NET_ArgumentException, "parsing \"%s\" - %s.", text, cause);
  env_fail(script->env, DTSX_FAILED, DIAG_UNSUPPORTED,
           "the regular expression \"%s\" is not supported: %s", text, cause);
  env_hint(script->env, "write it in a form that PCRE2 accepts too");
  return DTSX_FAILED;
}

NATIVE(pattern_compile) {
  TRY(net_require(script, &in[0], "pattern"));
  const char *text = net_text(script, in[0]);
  int error = 0;
  Pattern *pattern = net_resource(script, sizeof *pattern, free_pattern);
  pattern->code = compile(value_text(text, (size_t)in[0].size), in[1].integer, &error);
  if (!pattern->code)
    return fail_pattern(script, text, error);
  pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
  pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
  if (!pattern->match)
    memory_exhausted();
  pattern->own_count = pcre2_get_ovector_count(pattern->match);
  number_groups(script, pattern);
  return give(out, net_object(pattern, NULL));
}

NATIVE(pattern_group_count) {
  return give(out, value_integer(((Pattern *)in[0].object)->count));
}

NATIVE(pattern_group_name) {
  return give(out, net_c_string(script, ((Pattern *)in[0].object)->names[in[1].integer]));
}

static DtsxValue group_bounds(DtsxScript *script, const Pattern *pattern) {
  const PCRE2_SIZE *own = pcre2_get_ovector_pointer(pattern->match);
  NetArray *bounds = net_array(script, 2 * (size_t)pattern->count);
  for (int64_t i = 0; i < bounds->length; i++)
    bounds->cells[i].integer = -1;
  for (size_t i = 0; i < 2 * (size_t)pattern->own_count; i++)
    if (own[i] != PCRE2_UNSET)
      bounds->cells[2 * (size_t)pattern->numbers[i / 2] + i % 2].integer = (int64_t)own[i];
  return net_object(bounds, NULL);
}

NATIVE(pattern_find) {
  const Pattern *pattern = in[0].object;
  TRY(net_require(script, &in[1], "input"));
  PCRE2_SPTR input = (PCRE2_SPTR)(in[1].size ? in[1].bytes : "");
  size_t size = (size_t)in[1].size, start = (size_t)in[2].integer;
  int result = start > size
                   ? PCRE2_ERROR_NOMATCH
                   : pcre2_match(pattern->code, input, size, start, 0, pattern->match, NULL);
  if (result == PCRE2_ERROR_JIT_STACKLIMIT)
    result = pcre2_match(pattern->code, input, size, start, PCRE2_NO_JIT, pattern->match, NULL);
  if (result >= PCRE2_ERROR_NOMATCH)
    return give(out, result > 0 ? group_bounds(script, pattern) : value_null());
  env_fail(script->env, DTSX_FAILED, DIAG_LIMIT,
           "a regular expression needs too many steps for its input");
  env_hint(script->env, "look for a repetition inside another, such as (a+)+");
  return DTSX_FAILED;
}

NATIVE(pattern_index) {
  Pattern *pattern = in[0].object;
  int64_t position = in[2].integer;
  if (pattern->input.bytes != in[1].bytes)
    pattern->position = pattern->index = 0;
  int64_t between = net_length(script, value_text(in[1].bytes + MIN(position, pattern->position),
                                                  (size_t)labs(position - pattern->position)));
  pattern->index += position < pattern->position ? -between : between;
  pattern->position = position;
  pattern->input = in[1];
  return give(out, value_integer(pattern->index));
}

NATIVE(pattern_slice) {
  return give(out,
              value_text(in[0].bytes + in[1].integer, (size_t)(in[2].integer - in[1].integer)));
}

NATIVE(pattern_size) {
  return give(out, value_integer(in[0].size));
}

NATIVE(pattern_after) {
  if (in[1].integer == in[0].size)
    return give(out, value_integer(in[0].size + 1));
  const char *at = in[0].bytes + in[1].integer;
  text_next(&at, in[0].bytes + in[0].size);
  return give(out, value_integer(at - in[0].bytes));
}
