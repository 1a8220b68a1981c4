#include "runtime/flat/writer.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "runtime/base/simd.h"
#include "runtime/value/batch.h"
#include "runtime/value/format.h"
#include "runtime/value/print.h"
#include "runtime/value/text.h"

enum { CHUNK = 16 };

typedef char Chunk __attribute__((vector_size(CHUNK)));

typedef enum Printer {
  PRINT_NOTHING,
  PRINT_TEXT,
  PRINT_INTEGER,
  PRINT_NUMERIC,
  PRINT_DATE,
  PRINT_TIMESTAMP,
  PRINT_SHORT, /* any other type that needs no more than FORMAT_SIZE */
  PRINT_ANY,
  PRINT_FIXED_WIDTH
} Printer;

typedef struct WrittenColumn {
  Printer printer;
  int32_t cell, scale;
  size_t batch_at; /* where its values are among those of print_column; 0 for a batch of refusals */
  const DtsxFlowColumn *source;
  const char *name, *delimiter;
  const char *qualifier; /* "" if it has none */
  size_t width;
  Chunk watched[3]; /* the first bytes of whatever makes text need a closer look */
  /* The closing qualifier, the delimiter, and the next column's opening qualifier. */
  const char *after;
  size_t after_size;
  Chunk short_after;
} WrittenColumn;

static Printer printer_for(const DtsxFlowColumn *source, const char *delimiter,
                           const char *qualifier) {
  if (!source)
    return PRINT_NOTHING;
  DtsxKind kind = source->type.kind;
  if (kind_family(kind) == FAMILY_TEXT)
    return PRINT_TEXT;
  /* Any other mark could be part of a number or a date. */
  static const char harmless[] = ",;|\t\r\n\"'~^";
  if (kind_borrows(kind) || kind == DT_DATE || delimiter[strspn(delimiter, harmless)] ||
      qualifier[strspn(qualifier, harmless)])
    return PRINT_ANY;
  if (kind_family(kind) == FAMILY_INTEGER && kind != DT_UI8)
    return PRINT_INTEGER;
  return kind == DT_NUMERIC       ? PRINT_NUMERIC
         : kind == DT_DBDATE      ? PRINT_DATE
         : kind == DT_DBTIMESTAMP ? PRINT_TIMESTAMP
                                  : PRINT_SHORT;
}

static const char *qualifier_of(const FlatLayout *layout, size_t column) {
  return column < layout->column_count && layout->columns[column].qualified ? layout->qualifier
                                                                            : "";
}

static void watch(WrittenColumn *column, const FlatLayout *layout) {
  const char *separator = layout->column_count > 1 ? layout->columns[0].delimiter : "\n";
  char bytes[] = {*column->delimiter, *separator ? *separator : '\n', '\n'};
  for (size_t i = 0; i < COUNT_OF(bytes); i++)
    column->watched[i] = (Chunk){0} + (char)(*column->qualifier ? *column->qualifier : bytes[i]);
}

void flat_writer_prepare(FlatWriter *writer, Arena *arena, const FlatLayout *layout,
                         const DtsxFlowColumn *const *sources) {
  *writer = (FlatWriter){layout, ARENA_ARRAY(arena, WrittenColumn, layout->column_count),
                         .row_room = strlen(layout->qualifier) + 2 * CHUNK,
                         .uses_batches = batch_kernels(SIMD_BEST)};
  for (size_t i = 0; i < layout->column_count; i++) {
    WrittenColumn *column = &writer->columns[i];
    column->source = sources[i];
    column->name = layout->columns[i].name;
    column->qualifier = qualifier_of(layout, i);
    column->width = flat_fixed_width(layout, i);
    column->delimiter = i + 1 == layout->column_count ? layout->row_delimiter
                        : column->width               ? ""
                                                      : layout->columns[i].delimiter;
    column->printer = column->width ? PRINT_FIXED_WIDTH
                                    : printer_for(sources[i], column->delimiter, column->qualifier);
    column->cell = sources[i] ? sources[i]->cell : 0;
    column->scale = sources[i] ? sources[i]->type.scale : 0;
    const char *next = qualifier_of(layout, i + 1);
    column->after_size = strlen(column->qualifier) + strlen(column->delimiter) + strlen(next);
    char *after = arena_zeroed(arena, column->after_size + CHUNK, 1);
    stpcpy(stpcpy(stpcpy(after, column->qualifier), column->delimiter), next);
    column->after = after;
    memcpy(&column->short_after, after, CHUNK);
    watch(column, layout);
    if (column->printer == PRINT_INTEGER || column->printer == PRINT_NUMERIC ||
        column->printer == PRINT_DATE)
      column->batch_at = BATCH_SIZE * ++writer->batched_columns;
    writer->uses_batches &= column->after_size <= CHUNK;
    writer->row_room += FORMAT_SIZE + column->after_size;
  }
}

__attribute__((no_sanitize("address", "thread"))) static inline Chunk
load_last_chunk(const char *text, size_t size) {
  typedef Chunk Unaligned __attribute__((aligned(1), may_alias));
  if (text_page_holds(text, CHUNK))
    return *(const Unaligned *)text;
  Chunk chunk = {0};
  memcpy(&chunk, text, size);
  return chunk;
}

static inline Chunk watched_in(const WrittenColumn *column, Chunk chunk) {
  return (chunk == column->watched[0]) | (chunk == column->watched[1]) |
         (chunk == column->watched[2]);
}

/* Copies text that is not empty, and returns whether it holds none of the watched bytes. */
ALWAYS_INLINE bool copy_plain(char *out, const char *text, size_t size,
                              const WrittenColumn *column) {
  static const signed char window[2 * CHUNK] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                                -1, -1, -1, -1, -1, -1, -1, -1};
  Chunk chunk, found = {0};
  for (; size > CHUNK; size -= CHUNK, text += CHUNK, out += CHUNK) {
    memcpy(&chunk, text, CHUNK);
    memcpy(out, &chunk, CHUNK);
    found |= watched_in(column, chunk);
  }
  chunk = load_last_chunk(text, size);
  memcpy(out, &chunk, CHUNK);
  Chunk within;
  memcpy(&within, window + CHUNK - size, CHUNK);
  found |= watched_in(column, chunk) & within;
#ifdef __SSE2__
  return !_mm_movemask_epi8((__m128i)found);
#else
  return memcmp(&found, &(Chunk){0}, CHUNK) == 0;
#endif
}

static bool holds(DtsxValue text, const char *part) {
  return *part && memmem(text.bytes, (size_t)text.size, part, strlen(part));
}

static void add_text(const FlatWriter *writer, const WrittenColumn *column, const DtsxValue *row,
                     DtsxValue value, FlatText *text) {
  size_t size = strlen(column->qualifier);
  const char *at = value.bytes, *end = at + value.size;
  for (const char *found; size && (found = memmem(at, (size_t)(end - at), column->qualifier, size));
       at = found + size) {
    buffer_add(text->bytes, at, (size_t)(found - at) + size);
    buffer_add(text->bytes, found, size);
  }
  buffer_add(text->bytes, at, (size_t)(end - at));
  if (!size && !text->bare.row && writer->layout->column_count > 1 &&
      (holds(value, column->delimiter) || holds(value, writer->columns[0].delimiter) ||
       holds(value, "\n")))
    text->bare = (BareDelimiter){row, column->name};
}

/* Widths count bytes of the file, or characters if it is UTF-16. */
static CodePageFit fit_width(const CodePage *page, DtsxValue value, size_t width) {
  size_t size = (size_t)value.size;
  if (text_is_ascii(value.bytes, size))
    return (CodePageFit){MIN(size, width), MIN(size, width), 0};
  if (page->number != CODE_PAGE_UTF16)
    return code_page_fit(page, value.bytes, size, width);
  size = text_offset(value.bytes, size, width);
  return (CodePageFit){size, text_units(value.bytes, size), 0};
}

static DtsxStatus add_padded(DtsxEnv *env, const FlatWriter *writer, const WrittenColumn *column,
                             DtsxValue value, Buffer *out) {
  CodePageFit fit = fit_width(writer->layout->page, value, column->width);
  if (fit.missing)
    return code_page_fail_missing(env, writer->layout->page, fit.missing);
  if (fit.size < (size_t)value.size && fit.size < (size_t)text_trim_end(value).size &&
      !writer->cuts_wide_values) {
    char quoted[TEXT_QUOTE_SIZE];
    env_fail(env, DTSX_FAILED, DIAG_FIELD_TOO_WIDE, "%s is wider than the column's %zu",
             text_quote(quoted, value.bytes, (size_t)value.size), column->width);
    env_hint(env, "widen the column; --allow DTSX%d cuts the value, as SSIS does",
             DIAG_FIELD_TOO_WIDE);
    return DTSX_FAILED;
  }
  buffer_add(out, value.bytes, fit.size);
  memset(buffer_room(out, column->width), ' ', column->width - fit.encoded);
  out->size += column->width - fit.encoded;
  return DTSX_OK;
}

/* Any value, the slow way. */
static DtsxStatus add_value(DtsxEnv *env, const FlatWriter *writer, const WrittenColumn *column,
                            const DtsxValue *row, FlatText *text) {
  const DtsxFlowColumn *source = column->source;
  DtsxValue value =
      source && !value_is_null(&row[source->cell]) ? row[source->cell] : value_string("");
  if (source && !value_is_null(&row[source->cell]) &&
      kind_family(source->type.kind) != FAMILY_TEXT) {
    char *printed = buffer_room(text->spare, format_room(&source->type, &value));
    char *end = format_in_locale(printed, writer->layout->locale, &source->type, &value);
    value = value_text(printed, (size_t)(end - printed));
  }
  if (!column->width) {
    add_text(writer, column, row, value, text);
    return DTSX_OK;
  }
  DtsxStatus status = add_padded(env, writer, column, value, text->bytes);
  return status == DTSX_OK ? DTSX_OK : dtsx_row_failed(env, DTSX_FAILED, NULL, row, column->name);
}

/* Returns the end of the value, or NULL to have it added the slow way. */
ALWAYS_INLINE char *print_usual(char *out, const char *limit, const WrittenColumn *column,
                                const DtsxValue *cell) {
  if (column->printer == PRINT_TEXT) {
    int64_t size = cell->size;
    if (size <= 0)
      return out;
    return size < limit - out && copy_plain(out, cell->bytes, (size_t)size, column) ? out + size
                                                                                    : NULL;
  }
  if (value_is_null(cell) && column->printer != PRINT_FIXED_WIDTH)
    return out;
  switch (column->printer) {
  case PRINT_NOTHING:
    return out;
  case PRINT_INTEGER:
    return print_integer(out, cell->integer);
  case PRINT_NUMERIC:
    return print_numeric(out, value_count(cell), column->scale);
  case PRINT_DATE:
    return print_date(out, cell->integer);
  case PRINT_TIMESTAMP:
    return print_timestamp(out, cell->integer);
  case PRINT_SHORT:
    return format_value(out, &column->source->type, cell);
  default:
    return NULL;
  }
}

static void print_column(const WrittenColumn *column, DtsxValue *const *rows, size_t count,
                         Printed *printed) {
  _Alignas(64) int64_t values[BATCH_SIZE];
  const BatchKernels *kernels = batch_kernels(SIMD_BEST);
  size_t at = (size_t)column->cell;
  memset(values + count, 0, (BATCH_SIZE - count) * sizeof *values);
  if (column->printer == PRINT_DATE) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
      values[i] = (int64_t)(rows[i][at].low / TICKS_PER_DAY) | rows[i][at].high;
    kernels->print_dates(values, printed);
  } else if (column->printer == PRINT_INTEGER) {
    /* Only NULL has a high word, and that makes it BATCH_REFUSED. */
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
      values[i] = rows[i][at].integer | rows[i][at].high;
    kernels->print_integers(values, printed);
  } else {
    for (size_t i = 0; i < count; i++)
      values[i] =
          rows[i][at].high == rows[i][at].integer >> 63 ? rows[i][at].integer : BATCH_REFUSED;
    kernels->print_numerics(values, column->scale, printed);
  }
}

/* With `is_batch`, `batches` holds what print_column made of these rows. */
ALWAYS_INLINE DtsxStatus add_batch(DtsxEnv *env, const FlatWriter *writer, DtsxValue *const *rows,
                                   size_t count, bool is_batch, const Printed *batches,
                                   FlatText *text) {
  Buffer *bytes = text->bytes;
  const WrittenColumn *first = writer->columns, *end = first + writer->layout->column_count;
  size_t room = writer->row_room, opening = strlen(first->qualifier);
  for (size_t i = 0; i < count; i++) {
    const DtsxValue *row = rows[i];
    const Printed *printed = is_batch ? batches + i : NULL;
    char *out = buffer_room(bytes, 2 * room), *limit = bytes->bytes + bytes->capacity - room;
    for (size_t j = 0; j < opening; j++)
      *out++ = first->qualifier[j];
    for (const WrittenColumn *column = first; column < end; column++) {
      const Printed *ready = is_batch ? printed + column->batch_at : NULL;
      size_t size = is_batch ? printed_size(ready) : 0;
      char *next = out + size;
      if (size) {
        memcpy(out, ready, sizeof *ready);
      } else if (!(next = print_usual(out, limit, column, &row[column->cell]))) {
        bytes->size = (size_t)(out - bytes->bytes);
        TRY(add_value(env, writer, column, row, text));
        next = buffer_room(bytes, 2 * room);
        limit = bytes->bytes + bytes->capacity - room;
      }
      out = next + column->after_size;
      if (is_batch)
        memcpy(next, &column->short_after, CHUNK);
      else
        memcpy(next, column->after, column->after_size);
    }
    bytes->size = (size_t)(out - bytes->bytes);
  }
  return DTSX_OK;
}

FOR_EACH_SIMD static DtsxStatus add_rows(DtsxEnv *env, const FlatWriter *writer,
                                         DtsxValue *const *rows, size_t count, FlatText *text) {
  if (count < SMALLEST_BATCH || !writer->uses_batches)
    return add_batch(env, writer, rows, count, false, NULL, text);
  Printed *printed =
      arena_alloc(&env->arena, (writer->batched_columns + 1) * BATCH_SIZE * sizeof *printed);
  memset(printed, 0, BATCH_SIZE * sizeof *printed);
  for (size_t first = 0, size; first < count; first += size) {
    size = MIN(count - first, BATCH_SIZE);
    for (size_t i = 0; i < writer->layout->column_count; i++)
      if (writer->columns[i].batch_at)
        print_column(&writer->columns[i], rows + first, size,
                     printed + writer->columns[i].batch_at);
    TRY(add_batch(env, writer, rows + first, size, true, printed, text));
  }
  return DTSX_OK;
}

static DtsxStatus encode(DtsxEnv *env, const CodePage *page, FlatText *text) {
  Buffer *utf8 = text->bytes;
  if (page->number == CODE_PAGE_UTF8 ||
      (page->keeps_ascii && text_is_ascii(utf8->bytes, utf8->size)))
    return DTSX_OK;
  text->bytes = text->spare;
  text->spare = utf8;
  DtsxStatus status = code_page_encode(env, page, utf8->bytes, utf8->size, text->bytes, NULL);
  return status == DTSX_OK ? DTSX_OK : DTSX_FAILED;
}

/* Adds the row and column to the fault of a character that the code page lacks. */
static DtsxStatus place_missing_character(DtsxEnv *env, const FlatWriter *writer,
                                          DtsxValue *const *rows, size_t count) {
  env_hint(env, "give the connection code page 65001, or replace the character");
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 0; j < writer->layout->column_count; j++) {
      const WrittenColumn *column = &writer->columns[j];
      const DtsxValue *cell = &rows[i][column->cell];
      if (column->printer == PRINT_TEXT && !value_is_null(cell) &&
          code_page_fit(writer->layout->page, cell->bytes, (size_t)cell->size, SIZE_MAX).missing)
        return dtsx_row_failed(env, DTSX_FAILED, NULL, rows[i], column->name);
    }
  }
  return DTSX_FAILED;
}

DtsxStatus flat_write_rows(DtsxEnv *env, const FlatWriter *writer, DtsxValue *const *rows,
                           size_t count, FlatText *text) {
  TRY(add_rows(env, writer, rows, count, text));
  if (encode(env, writer->layout->page, text) != DTSX_OK)
    return place_missing_character(env, writer, rows, count);
  return DTSX_OK;
}

static DtsxStatus add_names(DtsxEnv *env, const FlatLayout *layout, FlatText *text) {
  size_t count = layout->column_count;
  DtsxFlowColumn *columns = ARENA_ARRAY(&env->arena, DtsxFlowColumn, count);
  const DtsxFlowColumn **sources = ARENA_ARRAY(&env->arena, const DtsxFlowColumn *, count);
  DtsxValue *row = ARENA_ARRAY(&env->arena, DtsxValue, count + 1) + 1;
  for (size_t i = 0; i < count; i++) {
    columns[i] = (DtsxFlowColumn){.type = {.kind = DT_WSTR}, .cell = (int32_t)i};
    sources[i] = &columns[i];
    row[i] = value_string(layout->columns[i].name);
  }
  FlatWriter writer;
  flat_writer_prepare(&writer, &env->arena, layout, sources);
  writer.cuts_wide_values = true;
  return add_rows(env, &writer, &row, 1, text);
}

DtsxStatus flat_write_preamble(DtsxEnv *env, const FlatLayout *layout, bool is_new_file,
                               const char *header, FlatText *text) {
  if (is_new_file && layout->page->number == CODE_PAGE_UTF16)
    buffer_add_string(text->bytes, "\xEF\xBB\xBF");
  buffer_add_string(text->bytes, header);
  if (layout->has_names)
    TRY(add_names(env, layout, text));
  return text->bytes->size ? encode(env, layout->page, text) : DTSX_OK;
}
