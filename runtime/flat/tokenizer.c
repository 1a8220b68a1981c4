#include "runtime/flat/tokenizer.h"

#include <stdlib.h>

#include "runtime/flat/block_scan.h"
#include "runtime/value/text.h"

enum { FIRST_FIELDS = 32 };

typedef struct Scanner {
  const Dialect *dialect;
  Tokens *tokens;
  const char *text, *at, *end;
  const char *certain; /* what was decided past here could change with more text */
  bool spans_lines;    /* the present row may hold line ends besides its last */
  bool stops[256];     /* the bytes that can begin a delimiter */
} Scanner;

void tokens_reserve(Tokens *tokens, size_t fields, size_t rows) {
  if (tokens->field_count + fields > tokens->field_capacity) {
    tokens->field_capacity =
        MAX(2 * tokens->field_capacity, tokens->field_count + fields + FIRST_FIELDS);
    tokens->starts = memory_resize(tokens->starts, tokens->field_capacity, sizeof *tokens->starts);
    tokens->ends = memory_resize(tokens->ends, tokens->field_capacity, sizeof *tokens->ends);
  }
  if (tokens->row_count + rows >= tokens->row_capacity) {
    tokens->row_capacity = MAX(2 * tokens->row_capacity, tokens->row_count + rows + 1);
    tokens->rows = memory_resize(tokens->rows, tokens->row_capacity, sizeof *tokens->rows);
  }
}

void tokens_free(Tokens *tokens) {
  free(tokens->starts);
  free(tokens->ends);
  free(tokens->rows);
  *tokens = (Tokens){0};
}

size_t count_lines(const Dialect *dialect, const char *at, const char *end) {
  size_t lines = 0;
  for (; at < end; at++)
    lines += *at == '\n' ||
             (*at == '\r' && dialect->lone_cr_ends_line && (at + 1 == end || at[1] != '\n'));
  return lines;
}

Mark tokens_row(const Tokens *tokens, const Dialect *dialect, const char *text, size_t row) {
  const char *start = text + tokens->rows[row].start, *end = text + tokens->rows[row + 1].start;
  Mark delimiter = dialect->row_delimiter;
  if (!delimiter.size) {
    end -= end > start && end[-1] == '\n';
    end -= end > start && end[-1] == '\r';
  } else if ((size_t)(end - start) >= delimiter.size &&
             mark_is_at(delimiter, end - delimiter.size, end)) {
    end -= delimiter.size;
  }
  return (Mark){start, (size_t)(end - start)};
}

/* The size of the row delimiter here, or 0. */
static inline size_t row_end_at(const Scanner *scanner, const char *at) {
  const Dialect *dialect = scanner->dialect;
  if (dialect->row_delimiter.size)
    return mark_is_at(dialect->row_delimiter, at, scanner->end) ? dialect->row_delimiter.size : 0;
  if (*at != '\r')
    return *at == '\n';
  if (at + 1 == scanner->end)
    return 1;
  return at[1] == '\n' ? 2 : dialect->lone_cr_ends_line;
}

static inline void add_field(Scanner *scanner, const char *start, const char *end, uint32_t marks) {
  Tokens *tokens = scanner->tokens;
  if (tokens->field_count == tokens->field_capacity)
    tokens_reserve(tokens, 1, 0);
  tokens->starts[tokens->field_count] = (uint32_t)(start - scanner->text) | marks;
  tokens->ends[tokens->field_count++] = (uint32_t)(end - scanner->text);
}

typedef enum Ending { NOT_AN_END, FIELD_END, ROW_END } Ending;

/* Steps past the delimiter here, if there is one. Of two that match, the longer wins. */
static inline Ending take_ending(Scanner *scanner, const FieldRule *rule, bool is_last) {
  if (scanner->at == scanner->end)
    return ROW_END;
  size_t field = mark_is_at(rule->delimiter, scanner->at, scanner->end) ? rule->delimiter.size : 0;
  size_t row =
      is_last || !scanner->dialect->rows_are_never_short ? row_end_at(scanner, scanner->at) : 0;
  scanner->at += MAX(field, row);
  if (row > field || (row && row == field && is_last))
    return ROW_END;
  return field ? FIELD_END : NOT_AN_END;
}

static Ending scan_bare_field(Scanner *scanner, const FieldRule *rule, bool is_last) {
  const char *start = scanner->at;
  unsigned char seen = 0;
  for (const char *at = start;; at++) {
    for (; at < scanner->end && !scanner->stops[(unsigned char)*at]; at++)
      seen |= (unsigned char)*at;
    scanner->at = at;
    Ending ending = take_ending(scanner, rule, is_last);
    if (ending != NOT_AN_END) {
      add_field(scanner, start, at, seen & 0x80 ? FIELD_NOT_ASCII : 0);
      return ending;
    }
    seen |= (unsigned char)*at;
  }
}

static Ending flawed(Scanner *scanner, Flaw flaw, const char *opening) {
  Tokens *tokens = scanner->tokens;
  if (scanner->at <= scanner->certain) {
    tokens->flaw = flaw;
    tokens->flaw_field =
        (uint32_t)tokens->field_count - tokens->rows[tokens->row_count].first_field;
    tokens->flaw_offset = (uint32_t)(opening - scanner->text);
  }
  return NOT_AN_END;
}

static Ending scan_qualified_field(Scanner *scanner, const FieldRule *rule, bool is_last) {
  Mark qualifier = scanner->dialect->qualifier;
  const char *opening = scanner->at, *start = opening + qualifier.size, *close = start;
  uint32_t marks = 0;
  for (;; close += 2 * qualifier.size, marks = FIELD_DOUBLED) {
    close = memmem(close, (size_t)(scanner->end - close), qualifier.bytes, qualifier.size);
    scanner->at = close ? close + qualifier.size : scanner->end;
    if (!close)
      return flawed(scanner, FLAW_UNCLOSED, opening);
    if (!mark_is_at(qualifier, scanner->at, scanner->end))
      break;
  }
  Ending ending;
  while ((ending = take_ending(scanner, rule, is_last)) == NOT_AN_END) {
    if (*scanner->at != ' ')
      return flawed(scanner, FLAW_TEXT_AFTER_QUALIFIER, opening);
    scanner->at++;
  }
  if (!text_is_ascii(start, (size_t)(close - start)))
    marks |= FIELD_NOT_ASCII;
  add_field(scanner, start, close, marks);
  scanner->spans_lines = true;
  return ending;
}

static bool scan_delimited_row(Scanner *scanner) {
  const Dialect *dialect = scanner->dialect;
  Ending ending = FIELD_END;
  for (size_t column = 0; ending == FIELD_END; column++) {
    if (column == MOST_FIELDS) {
      flawed(scanner, FLAW_TOO_MANY_FIELDS, scanner->at);
      return false;
    }
    const FieldRule *rule = &dialect->rules[MIN(column, dialect->rule_count - 1)];
    bool is_last = column + 1 >= dialect->column_count;
    ending = rule->qualified && mark_is_at(dialect->qualifier, scanner->at, scanner->end)
                 ? scan_qualified_field(scanner, rule, is_last)
                 : scan_bare_field(scanner, rule, is_last);
  }
  return ending == ROW_END;
}

static inline const char *advance(const char *at, const char *end, size_t width, bool in_units) {
  size_t size = (size_t)(end - at);
  return at + (in_units ? text_offset(at, size, width) : MIN(width, size));
}

/* Where a fixed-width row stops; the scanner is left after its delimiter. */
static const char *take_fixed_row(Scanner *scanner) {
  const Dialect *dialect = scanner->dialect;
  const char *at = scanner->at;
  if (dialect->has_no_row_ends || dialect->rows_are_never_short)
    for (size_t i = 0; i < dialect->rule_count; i++)
      at = advance(at, scanner->end, dialect->rules[i].width, dialect->widths_count_units);
  if (dialect->has_no_row_ends)
    return scanner->at = at;
  if (!dialect->row_delimiter.size && !dialect->lone_cr_ends_line) {
    const char *feed = memchr(at, '\n', (size_t)(scanner->end - at));
    at = MAX(at, (feed ? feed : scanner->end) - 1);
  }
  while (at < scanner->end && !row_end_at(scanner, at))
    at++;
  scanner->at = at < scanner->end ? at + row_end_at(scanner, at) : at;
  return at;
}

static bool scan_fixed_row(Scanner *scanner) {
  const Dialect *dialect = scanner->dialect;
  const char *at = scanner->at, *stop = take_fixed_row(scanner);
  uint32_t marks = text_is_ascii(at, (size_t)(stop - at)) ? 0 : FIELD_NOT_ASCII;
  bool in_units = marks && dialect->widths_count_units, whole = true;
  for (size_t i = 0; i < dialect->rule_count; i++) {
    size_t width = dialect->rules[i].width;
    bool is_last = i + 1 == dialect->rule_count;
    if (at == stop && i > 0 && !(is_last && whole))
      return true;
    const char *limit = is_last && dialect->keeps_line_end ? scanner->at : stop;
    const char *end = width ? advance(at, limit, width, in_units) : stop;
    whole = (size_t)(end - at) >= width;
    add_field(scanner, at, end, marks);
    at = end;
  }
  while (stop > at && stop[-1] == ' ')
    stop--;
  if (at < stop)
    add_field(scanner, at, stop, marks);
  return true;
}

/* Adds the next row, if all of it is there. */
static bool scan_row(Scanner *scanner) {
  const Dialect *dialect = scanner->dialect;
  Tokens *tokens = scanner->tokens;
  TokenRow row = tokens->rows[tokens->row_count];
  const char *start = scanner->at = scanner->text + row.start;
  scanner->spans_lines = dialect->row_delimiter.size || dialect->rows_are_never_short;
  if (start == scanner->end)
    return false;
  bool ended = dialect->is_fixed_width ? scan_fixed_row(scanner) : scan_delimited_row(scanner);
  if (!ended || scanner->at > scanner->certain) {
    tokens->field_count = row.first_field;
    return false;
  }
  /* Rows that are not lines are numbered as if they were. */
  size_t lines = scanner->spans_lines ? count_lines(dialect, start, scanner->at) : 1;
  tokens_reserve(tokens, 0, 1);
  tokens->rows[++tokens->row_count] =
      (TokenRow){(uint32_t)tokens->field_count, (uint32_t)(scanner->at - scanner->text),
                 row.line + (uint32_t)MAX(lines, 1)};
  return true;
}

static void begin(Scanner *scanner, const Dialect *dialect, TextRange text, Tokens *tokens) {
  *scanner = (Scanner){dialect, tokens, .text = text.bytes, .end = text.bytes + text.end};
  size_t longest = MAX(MAX(dialect->qualifier.size, dialect->row_delimiter.size), UTF8_MAX_SIZE);
  for (size_t i = 0; i < dialect->rule_count; i++) {
    Mark delimiter = dialect->rules[i].delimiter;
    longest = MAX(longest, delimiter.size);
    if (delimiter.size)
      scanner->stops[(unsigned char)*delimiter.bytes] = true;
  }
  if (dialect->row_delimiter.size)
    scanner->stops[(unsigned char)*dialect->row_delimiter.bytes] = true;
  else
    scanner->stops['\r'] = scanner->stops['\n'] = true;
  scanner->certain = scanner->end - (text.is_final ? 0 : MIN(longest, text.end));
  tokens->row_count = tokens->field_count = 0;
  tokens->flaw = NO_FLAW;
  tokens_reserve(tokens, 0, 0);
  tokens->rows[0] = (TokenRow){.start = (uint32_t)text.start};
}

void tokenize_first_row(const Dialect *dialect, TextRange text, Tokens *tokens) {
  Scanner scanner;
  begin(&scanner, dialect, text, tokens);
  scan_row(&scanner);
}

void tokenize(const Dialect *dialect, TextRange text, Tokens *tokens) {
  Scanner scanner;
  begin(&scanner, dialect, text, tokens);
  BlockScan *scan_blocks = block_scan_for(dialect);
  size_t certain = (size_t)(scanner.certain - text.bytes);
  for (;;) {
    size_t stopped = scan_blocks ? scan_blocks(dialect, text.bytes, certain, tokens) : text.end;
    do {
      if (!scan_row(&scanner))
        return;
    } while (tokens->rows[tokens->row_count].start <= stopped);
  }
}
