#include "runtime/flat/header.h"

#include <inttypes.h>

#include "runtime/base/map.h"
#include "runtime/flat/column.h"
#include "runtime/flat/dialect.h"
#include "runtime/value/text.h"

enum { LINES_SEARCHED = 100, MOST_NAMES_LISTED = 8, NOT_FOUND = -1 };

/* A place in the reader's `rest`. */
typedef struct Cursor {
  size_t at;
  int64_t line;
} Cursor;

typedef struct Header {
  DtsxEnv *env;
  FlatReader *reader;
  Tokens tokens;
  Arena arena, row_arena;
  const char **declared; /* in the form that is compared */

  /* The row that was tried last. */
  Cursor start, end;
  const char **names, **folded;
  size_t name_count; /* without empty ones at the end that no column stands for */
  int64_t *positions;
  size_t found;
} Header;

static DtsxStatus scan_row(Header *header, const Dialect *dialect, Cursor *cursor) {
  FlatReader *reader = header->reader;
  Tokens *tokens = &header->tokens;
  for (;;) {
    TextRange text = {reader->rest.bytes, cursor->at, reader->rest.size, reader->input.has_ended};
    tokenize_first_row(dialect, text, tokens);
    if (tokens->row_count || tokens->flaw != NO_FLAW || text.is_final)
      break;
    if (text.end > LONGEST_ROW)
      return flat_fail_long_row(header->env, reader, cursor->line);
    TRY(text_input_read(header->env, &reader->input, MAX(text.end, PIECE_BYTES), &reader->rest));
  }
  cursor->at = tokens->rows[tokens->row_count].start;
  cursor->line += tokens->rows[tokens->row_count].line;
  return DTSX_OK;
}

static DtsxStatus skip_lines(Header *header, Mark delimiter, int64_t count, Cursor *cursor) {
  static const FieldRule whole_line = {0};
  Dialect lines = {&whole_line, 1, 1, .row_delimiter = delimiter,
                   .lone_cr_ends_line = header->reader->dialect.lone_cr_ends_line};
  for (int64_t i = 0; i < count; i++) {
    TRY(scan_row(header, &lines, cursor));
    if (header->tokens.row_count == 0)
      break;
  }
  return DTSX_OK;
}

/* The designer puts a space for each character that a name may not hold. */
static const char *fold_name(Arena *arena, const char *name) {
  DtsxValue upper = text_upper(arena, name, strlen(name));
  char *folded = value_to_string(arena, &upper);
  for (char *at = folded; (at = strpbrk(at, "/\\:[].=\"\t\r\n"));)
    *at = ' ';
  DtsxValue trimmed = text_trim_end(text_trim_start(value_string(folded)));
  return value_to_string(arena, &trimmed);
}

static void read_names(Header *header) {
  const FlatReader *reader = header->reader;
  Arena *arena = &header->row_arena;
  header->name_count = header->tokens.row_count ? tokens_field_count(&header->tokens, 0) : 0;
  header->names = ARENA_ARRAY(arena, const char *, header->name_count);
  header->folded = ARENA_ARRAY(arena, const char *, header->name_count);
  for (size_t i = 0; i < header->name_count; i++) {
    DtsxValue name = flat_lenient_text(
        arena, reader, flat_field_bytes(arena, reader, &header->tokens, reader->rest.bytes, i));
    header->names[i] = value_to_string(arena, &name);
    header->folded[i] = fold_name(arena, header->names[i]);
  }
}

/* The designer calls a column with no name "Column N". */
static bool is_in_place(const Header *header, size_t column) {
  if (column >= header->name_count)
    return false;
  const char *name = header->folded[column], *declared = header->declared[column];
  return *name ? strcmp(name, declared) == 0 : !*declared || strncmp(declared, "COLUMN ", 7) == 0;
}

/* Finds columns that have moved; of equal names, each takes the first that is still free. */
static void find_moved_columns(Header *header, const bool *taken) {
  Arena *arena = &header->row_arena;
  Map first_free = {0};
  const char ***next_free = ARENA_ARRAY(arena, const char **, header->name_count);
  for (size_t i = header->name_count; i-- > 0;) {
    if (taken[i])
      continue;
    next_free[i] = map_get(&first_free, header->folded[i]);
    map_put(arena, &first_free, header->folded[i], &header->folded[i]);
  }
  for (size_t i = 0; i < header->reader->layout->column_count; i++) {
    const char **name = map_get(&first_free, header->declared[i]);
    if (header->positions[i] != NOT_FOUND || !name)
      continue;
    header->positions[i] = name - header->folded;
    header->found++;
    map_put(arena, &first_free, header->declared[i], next_free[header->positions[i]]);
  }
}

static void match_names(Header *header) {
  size_t count = header->reader->layout->column_count;
  bool *taken = ARENA_ARRAY(&header->row_arena, bool, header->name_count);
  header->found = 0;
  for (size_t i = 0; i < count; i++) {
    header->positions[i] = is_in_place(header, i) ? (int64_t)i : NOT_FOUND;
    if (header->positions[i] != NOT_FOUND)
      header->found += taken[i] = true;
  }
  if (header->found < count)
    find_moved_columns(header, taken);
  while (header->name_count > count && !*header->folded[header->name_count - 1])
    header->name_count--;
}

/* Tries the row that was just scanned. */
static bool has_every_name(Header *header, Cursor start, Cursor end) {
  header->start = start;
  header->end = end;
  arena_reset(&header->row_arena);
  read_names(header);
  match_names(header);
  return header->found == header->reader->layout->column_count;
}

static bool line_is_header(Header *header, Mark separator, Cursor start, Cursor end) {
  const FlatReader *reader = header->reader;
  Dialect dialect = reader->dialect;
  FieldRule rule = {separator, .qualified = true};
  if (separator.size) {
    dialect.rules = &rule;
    dialect.rule_count = 1;
  }
  tokenize_first_row(&dialect, (TextRange){reader->rest.bytes, start.at, end.at, true},
                     &header->tokens);
  return header->tokens.row_count &&
         tokens_field_count(&header->tokens, 0) >= reader->layout->column_count &&
         has_every_name(header, start, end);
}

/* Sets *found, and *separator to the one that gave the names. */
static DtsxStatus search_lines(Header *header, Mark *separator, bool *found) {
  const Mark separators[] = {*separator, {",", 1}, {";", 1}, {"\t", 1}, {"|", 1}};
  size_t tried = separator->size ? COUNT_OF(separators) : 1;
  int64_t lines = LINES_SEARCHED + MAX(header->reader->layout->header_rows_to_skip, 0);
  for (Cursor start = {0, 1}, end = start; lines-- > 0; start = end) {
    TRY(skip_lines(header, header->reader->dialect.row_delimiter, 1, &end));
    if (end.at == start.at)
      break;
    for (size_t i = 0; i < tried; i++) {
      if ((i == 0 || !marks_equal(separators[i], separators[0])) &&
          line_is_header(header, separators[i], start, end)) {
        *separator = separators[i];
        *found = true;
        return DTSX_OK;
      }
    }
  }
  return DTSX_OK;
}

static void list_name(Buffer *list, size_t *count, const char *name) {
  char quoted[TEXT_QUOTE_SIZE];
  if (*count < MOST_NAMES_LISTED)
    buffer_format(list, "%s%s", *count ? ", " : "", text_quote(quoted, name, strlen(name)));
  else if (*count == MOST_NAMES_LISTED)
    buffer_add_string(list, " and more");
  ++*count;
}

static const char *undeclared_names(Header *header) {
  bool *declared = ARENA_ARRAY(&header->arena, bool, header->name_count);
  for (size_t i = 0; i < header->reader->layout->column_count; i++)
    declared[header->positions[i]] = true;
  Buffer list = {0};
  for (size_t i = 0, count = 0; i < header->name_count; i++)
    if (!declared[i])
      list_name(&list, &count, header->names[i]);
  return buffer_finish(&list, &header->arena);
}

static const char *missing_names(Header *header) {
  const FlatLayout *layout = header->reader->layout;
  Buffer list = {0};
  for (size_t i = 0, count = 0; i < layout->column_count; i++)
    if (header->positions[i] == NOT_FOUND)
      list_name(&list, &count, layout->columns[i].name);
  return buffer_finish(&list, &header->arena);
}

static void warn(Header *header, const char *difference) {
  FlatReader *reader = header->reader;
  if (reader->warning)
    reader->warning = arena_format(&reader->arena, "%s; %s", reader->warning, difference);
  else
    reader->warning = arena_format(&reader->arena, "%s %" PRId64 " %s", reader->place,
                                   header->start.line, difference);
}

static void warn_of_quotes(Header *header) {
  const FlatLayout *layout = header->reader->layout;
  if (!*layout->qualifier && header->names[header->positions[0]][0] == '"' &&
      layout->columns[0].name[0] != '"')
    warn(header, "has quotes, which stay in the values as in SSIS; declare \" as the text "
                 "qualifier to remove them");
}

static void bind_by_name(Header *header, Mark separator) {
  FlatReader *reader = header->reader;
  const FlatLayout *layout = reader->layout;
  bool moved = false, spelled_alike = true;
  for (size_t i = 0; i < layout->column_count; i++) {
    const char *name = header->names[header->positions[i]];
    reader->positions[i] = (uint32_t)header->positions[i];
    moved |= reader->positions[i] != i;
    spelled_alike &= strcasecmp(name, layout->columns[i].name) != 0 ||
                     strcmp(name, layout->columns[i].name) == 0;
  }
  if (moved || !spelled_alike)
    reader->oddities[moved ? ODD_NAME_ORDER : ODD_NAME_CASE] = (Tally){1, header->start.line};
  warn_of_quotes(header);
  if (!separator.size)
    return;
  char quoted[TEXT_QUOTE_SIZE];
  if (!marks_equal(separator, reader->dialect.rules[0].delimiter))
    warn(header,
         arena_format(&header->arena, "separates its names with %s, so the file is read that way",
                      text_quote(quoted, separator.bytes, separator.size)));
  if (header->name_count > layout->column_count)
    warn(header,
         arena_format(&header->arena, "has columns that are not declared, and are not read: %s",
                      undeclared_names(header)));
  flat_dialect_follow_header(reader, separator, header->name_count);
}

static DtsxStatus fail_mismatch(Header *header, bool holds_nul) {
  DtsxEnv *env = header->env;
  const FlatReader *reader = header->reader;
  const FlatLayout *layout = reader->layout;
  char quoted[TEXT_QUOTE_SIZE];
  const char *separator = layout->columns[0].delimiter;
  env_fail(env, DTSX_FAILED, DIAG_HEADER_MISMATCH, "the header lacks %s", missing_names(header));
  env_data(env, "%s %" PRId64 ": %zu name%s, split at %s; %zu declared", reader->place,
           header->start.line, header->name_count, header->name_count == 1 ? "" : "s",
           text_quote(quoted, separator, strlen(separator)), layout->column_count);
  if (holds_nul)
    env_hint(env, "the line holds NUL bytes; save the file as text in code page %d",
             layout->page->number);
  else
    env_hint(env,
             "correct the file or the connection; --allow DTSX%d reads by position, as SSIS does",
             DIAG_HEADER_MISMATCH);
  if (holds_nul || !run_allows(env->run, DIAG_HEADER_MISMATCH))
    return DTSX_FAILED;
  warn(header, arena_format(&header->arena, "is read by position, though %s", env->fault.message));
  env_clear_fault(env);
  return DTSX_OK;
}

/* Columns may have been renamed in the designer; then none is found in another place. */
static DtsxStatus bind_by_position(Header *header) {
  const FlatReader *reader = header->reader;
  const FlatLayout *layout = reader->layout;
  bool fits = header->name_count == layout->column_count;
  for (size_t i = 0; i < layout->column_count; i++)
    fits &= header->positions[i] == NOT_FOUND || header->positions[i] == (int64_t)i;
  bool holds_nul =
      memchr(reader->rest.bytes + header->start.at, 0, header->end.at - header->start.at);
  if (holds_nul || (!fits && layout->style == FLAT_DELIMITED))
    return fail_mismatch(header, holds_nul);
  if (header->found == 0)
    warn(header, "is taken for the header, though it holds none of the declared names");
  return DTSX_OK;
}

static bool row_is_empty(const Header *header) {
  for (size_t i = 0; i < header->name_count; i++)
    if (*header->folded[i])
      return false;
  return true;
}

/* The first row from `start` that is not empty. */
static DtsxStatus try_expected_row(Header *header, Cursor start, bool *found) {
  for (Cursor end = start;; start = end) {
    TRY(scan_row(header, &header->reader->dialect, &end));
    *found = has_every_name(header, start, end);
    if (*found || end.at == start.at || !row_is_empty(header))
      return DTSX_OK;
  }
}

static bool is_as_declared(const Header *header) {
  const FlatReader *reader = header->reader;
  const FlatLayout *layout = reader->layout;
  const Tokens *tokens = &header->tokens;
  bool is_same = tokens->row_count && tokens_field_count(tokens, 0) == layout->column_count;
  for (size_t i = 0; is_same && i < layout->column_count; i++) {
    const char *name = layout->columns[i].name;
    is_same = tokens->starts[i] <= FIELD_OFFSET &&
              marks_equal(tokens_field(tokens, reader->rest.bytes, i), (Mark){name, strlen(name)});
  }
  return is_same;
}

static DtsxStatus read_names_row(Header *header, Cursor expected) {
  FlatReader *reader = header->reader;
  const FlatLayout *layout = reader->layout;
  header->end = expected;
  TRY(scan_row(header, &reader->dialect, &header->end));
  if (is_as_declared(header))
    return DTSX_OK;
  header->positions = ARENA_ARRAY(&header->arena, int64_t, layout->column_count);
  header->declared = ARENA_ARRAY(&header->arena, const char *, layout->column_count);
  for (size_t i = 0; i < layout->column_count; i++)
    header->declared[i] = fold_name(&header->arena, layout->columns[i].name);
  Mark separator = flat_has_one_separator(layout) ? reader->dialect.rules[0].delimiter : (Mark){0};
  bool found;
  TRY(try_expected_row(header, expected, &found));
  if (!found) {
    int64_t expected_line = header->start.line;
    TRY(search_lines(header, &separator, &found));
    if (found && header->start.line != expected_line)
      warn(header,
           arena_format(&header->arena, "holds the header, which was expected on line %" PRId64,
                        expected_line));
  }
  if (found) {
    bind_by_name(header, separator);
    return DTSX_OK;
  }
  TRY(try_expected_row(header, expected, &found));
  if (header->tokens.flaw != NO_FLAW)
    return flat_fail_flaw(header->env, reader, reader->rest.bytes, &header->tokens,
                          header->start.line);
  if (header->tokens.row_count)
    return bind_by_position(header);
  warn(header, "should hold the header, but the file ends before it");
  return DTSX_OK;
}

static DtsxStatus find_data(Header *header, Cursor *cursor) {
  FlatReader *reader = header->reader;
  const FlatLayout *layout = reader->layout;
  if (layout->header_rows_to_skip > 0) {
    Mark delimiter;
    TRY(flat_row_mark(header->env, reader, layout->header_row_delimiter, &delimiter));
    TRY(skip_lines(header, delimiter, layout->header_rows_to_skip, cursor));
  }
  if (layout->style == FLAT_FIXED_WIDTH)
    flat_dialect_find_line_ends(reader, cursor->at);
  if (layout->has_names) {
    TRY(read_names_row(header, *cursor));
    *cursor = header->end;
  }
  for (int64_t i = 0; i < layout->data_rows_to_skip; i++) {
    TRY(scan_row(header, &reader->dialect, cursor));
    if (header->tokens.row_count == 0)
      break;
  }
  return DTSX_OK;
}

DtsxStatus flat_header_read(DtsxEnv *env, FlatReader *reader) {
  Header header = {.env = env, .reader = reader};
  Cursor data = {0, 1};
  DtsxStatus status = find_data(&header, &data);
  buffer_drop_start(&reader->rest, data.at);
  reader->line = data.line;
  tokens_free(&header.tokens);
  arena_free(&header.arena);
  arena_free(&header.row_arena);
  return status;
}
