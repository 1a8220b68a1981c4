#include "runtime/flat/fields.h"

#include <inttypes.h>

#include "runtime/flow/operator.h"
#include "runtime/value/batch.h"
#include "runtime/value/text.h"

bool flat_last_takes_surplus(const Run *run, const FlatLayout *layout, FlatColumns columns) {
  if (run_allows(run, DIAG_SURPLUS_FIELDS))
    return true;
  if (layout->has_names || layout->style != FLAT_DELIMITED)
    return false;
  for (size_t i = 0; i < columns.count; i++)
    if ((size_t)columns.items[i].field->column + 1 == layout->column_count)
      return columns.items[i].spelling == SPELLED_AS_TEXT;
  return true;
}

static size_t field_of(const FlatPiece *piece, const FlatColumn *column, size_t row) {
  return piece->rows[row].first_field + piece->reader->positions[column->field->column];
}

typedef struct Converter {
  DtsxEnv *env;
  const FlatPiece *piece;
  DtsxValue **rows;
  RowFailure *failures;
  size_t first, count;         /* the batch of rows */
  uint32_t fields[BATCH_SIZE]; /* the first field of each */
  size_t not_ascii;            /* fields that were checked one by one */
  bool is_valid_utf8;          /* the whole piece is known to be */
  const BatchKernels *kernels;
  ScanBatch batch;
} Converter;

static void note_failure(Converter *converter, size_t row, RowFailure failure) {
  if (dtsx_disposition(&failure.column->output->dispositions, failure.status) == DTSX_IGNORE)
    return;
  if (!converter->failures)
    converter->failures =
        ARENA_ARRAY(&converter->env->arena, RowFailure, converter->piece->row_count);
  if (converter->failures[row].status == DTSX_OK)
    converter->failures[row] = failure;
}

/* Once enough fields have needed it, checking all the text at once costs less. */
static void count_not_ascii(Converter *converter) {
  const FlatPiece *piece = converter->piece;
  if (++converter->not_ascii != BATCH_SIZE || converter->first > 2 * BATCH_SIZE ||
      piece->reader->input.text_page->number != CODE_PAGE_UTF8)
    return;
  uint32_t start = piece->tokens.rows[0].start,
           size = piece->tokens.rows[piece->tokens.row_count].start - start;
  converter->is_valid_utf8 = text_valid_size(piece->text.bytes + start, size) == size &&
                             !piece->reader->dialect.is_fixed_width;
}

/* `row` counts within the batch. */
__attribute__((noinline)) static void convert_one(Converter *converter, const FlatColumn *column,
                                                  size_t row) {
  const FlatPiece *piece = converter->piece;
  row += converter->first;
  DtsxValue *cell = &converter->rows[row][column->output->cell];
  size_t field = field_of(piece, column, row);
  uint32_t start = piece->tokens.starts[field], size = piece->tokens.ends[field] - start;
  if (size == 0) {
    *cell = column->if_empty;
    return;
  }
  if (size <= LONGEST_NUMBER && flat_read_usual(column, piece->text.bytes + start, size, cell))
    return;
  if (start & FIELD_NOT_ASCII)
    count_not_ascii(converter);
  /* flat_explain reads the field again if its failure is to be told. */
  converter->env->wants_status_only = true;
  DtsxStatus status = flat_read_field(converter->env, piece, column, field, cell);
  converter->env->wants_status_only = false;
  if (status == DTSX_OK)
    return;
  if (status != DTSX_TRUNCATED)
    *cell = value_null();
  env_clear_fault(converter->env);
  note_failure(converter, row, (RowFailure){status, column});
}

/* A column's fields, to be indexed by each row's first field. */
typedef struct Fields {
  const char *text;
  const uint32_t *starts, *ends;
} Fields;

static Fields fields_of(const FlatPiece *piece, const FlatColumn *column) {
  uint32_t position = piece->reader->positions[column->field->column];
  return (Fields){piece->text.bytes, piece->tokens.starts + position,
                  piece->tokens.ends + position};
}

ALWAYS_INLINE void convert_text(Converter *converter, const FlatColumn *column, bool is_read,
                                bool empty_is_null) {
  Fields fields = fields_of(converter->piece, column);
  DtsxValue **rows = converter->rows + converter->first;
  size_t cell = (size_t)column->output->cell, count = converter->count;
  uint32_t most = (uint32_t)column->most;
  uint32_t heeded =
      converter->is_valid_utf8 && column->takes_any_character ? ~FIELD_NOT_ASCII : UINT32_MAX;
  /* Text that fits with its qualifiers doubled fits without. */
  heeded &= is_read ? UINT32_MAX : ~FIELD_DOUBLED;
#pragma GCC unroll 4
  for (size_t row = 0; row < count; row++) {
    uint32_t field = converter->fields[row], start = fields.starts[field] & heeded,
             size = fields.ends[field] - start;
    uint64_t null = empty_is_null ? -(uint64_t)(size == 0) : 0;
    if (size > most)
      convert_one(converter, column, row);
    else if (is_read)
      rows[row][cell] = (DtsxValue){.low = (uintptr_t)(fields.text + start) & ~null,
                                    .high = (int64_t)(size | null << 63)};
  }
}

/* The size of a field with a mark is too large for any kernel. */
ALWAYS_INLINE void gather(Converter *converter, const FlatColumn *column, bool days, bool times) {
  Fields fields = fields_of(converter->piece, column);
  ScanBatch *batch = &converter->batch;
  size_t count = converter->count;
#pragma GCC unroll 4
  for (size_t row = 0; row < count; row++) {
    uint32_t field = converter->fields[row], start = fields.starts[field];
    const char *text = fields.text + (start & FIELD_OFFSET);
    batch->size[row] = fields.ends[field] - start;
    batch->head[row] = text_load_word(text);
    if (days)
      batch->day[row] = text_load_word(text + BATCH_DAY_AT);
    if (times)
      batch->time[row] = text_load_word(text + BATCH_TIME_AT);
  }
}

ALWAYS_INLINE void scatter(Converter *converter, const FlatColumn *column, bool all_taken,
                           bool is_decimal) {
  if (all_taken && column->output->unused)
    return;
  DtsxValue **rows = converter->rows + converter->first;
  size_t cell = (size_t)column->output->cell, count = converter->count;
#pragma GCC unroll 4
  for (size_t row = 0; row < count; row++) {
    int64_t value = converter->batch.value[row];
    if (value == BATCH_REFUSED)
      convert_one(converter, column, row);
    else
      rows[row][cell] = is_decimal ? value_decimal(value) : value_integer(value);
  }
}

static void convert_column(Converter *converter, const FlatColumn *column) {
  ScanBatch *batch = &converter->batch;
  bool one_by_one = converter->count < SMALLEST_BATCH || !converter->kernels;
  switch (one_by_one && column->spelling != SPELLED_AS_TEXT ? SPELLED_ANYHOW : column->spelling) {
  case SPELLED_AS_TEXT:
    if (column->output->unused)
      convert_text(converter, column, false, false);
    else if (value_is_null(&column->if_empty))
      convert_text(converter, column, true, true);
    else
      convert_text(converter, column, true, false);
    break;
  case SPELLED_AS_INTEGER:
    gather(converter, column, false, false);
    scatter(converter, column,
            converter->kernels->scan_integers(batch, column->least, column->most), false);
    break;
  case SPELLED_AS_DECIMAL:
    gather(converter, column, false, false);
    scatter(
        converter, column,
        converter->kernels->scan_decimals(batch, column->decimal_mark, column->scale, column->most),
        true);
    break;
  case SPELLED_AS_DATE:
    gather(converter, column, true, false);
    scatter(converter, column, converter->kernels->scan_dates(batch), false);
    break;
  case SPELLED_AS_TIMESTAMP:
    gather(converter, column, true, true);
    scatter(converter, column, converter->kernels->scan_timestamps(batch, column->least), false);
    break;
  default:
    for (size_t row = 0; row < converter->count; row++)
      convert_one(converter, column, row);
  }
}

static void fill_file_name(Converter *converter, const FlatColumn *column) {
  DtsxValue name = value_string(converter->piece->reader->path.written);
  for (size_t row = 0; row < converter->count; row++)
    converter->rows[converter->first + row][column->output->cell] = name;
}

/* Surplus fields are an error of the column that is read last. */
static const FlatColumn *last_column(const FlatReader *reader, FlatColumns columns) {
  const FlatColumn *last = NULL;
  for (const FlatColumn *column = columns.items; column < columns.items + columns.count; column++)
    if (column->field->column != DTSX_FILE_NAME_FIELD &&
        (!last ||
         reader->positions[column->field->column] > reader->positions[last->field->column]))
      last = column;
  return last;
}

static void begin_batch(Converter *converter, const FlatColumn *last) {
  const FlatPiece *piece = converter->piece;
  const char *place = piece->reader->place;
  size_t first = converter->first,
         count = converter->count = MIN(BATCH_SIZE, piece->row_count - first);
  for (size_t row = first; row < first + count; row++) {
    converter->fields[row - first] = piece->rows[row].first_field;
    row_set_origin(converter->rows[row], place, flat_row_line(piece, row));
    if (piece->rows[row].surplus && last)
      note_failure(converter, row, (RowFailure){DTSX_REJECTED, last});
  }
}

/* A batch's text, offsets and cells stay in the first-level cache from column to column. */
RowFailure *flat_convert(DtsxEnv *env, const FlatPiece *piece, FlatColumns columns,
                         DtsxValue **rows) {
  Converter converter = {
      .env = env, .piece = piece, .rows = rows, .kernels = batch_kernels(SIMD_BEST)};
  const FlatColumn *last = last_column(piece->reader, columns);
  for (; converter.first < piece->row_count; converter.first += BATCH_SIZE) {
    begin_batch(&converter, last);
    for (size_t i = 0; i < columns.count; i++) {
      if (columns.items[i].field->column == DTSX_FILE_NAME_FIELD)
        fill_file_name(&converter, &columns.items[i]);
      else
        convert_column(&converter, &columns.items[i]);
    }
  }
  return converter.failures;
}

void flat_explain(DtsxEnv *env, const FlatPiece *piece, size_t row, RowFailure failure) {
  const FlatReader *reader = piece->reader;
  const char *last_line =
      piece->is_last && row + 1 == piece->row_count ? ", the file's last line" : "";
  if (failure.status == DTSX_REJECTED) {
    size_t declared = reader->dialect.column_count;
    env_fail(env, DTSX_FAILED, DIAG_SURPLUS_FIELDS, "%zu fields found, %zu declared",
             declared + piece->rows[row].surplus, declared);
    env_data(env, "%s %" PRId64 "%s", reader->place, flat_row_line(piece, row), last_line);
    env_hint(env, "%s; --allow DTSX%d leaves the rest in the last column, as SSIS does",
             reader->dialect.is_fixed_width ? "the line is longer than the columns' widths"
                                            : "qualify any value that holds the separator",
             DIAG_SURPLUS_FIELDS);
    return;
  }
  DtsxValue cell;
  flat_read_field(env, piece, failure.column, field_of(piece, failure.column, row), &cell);
  DtsxValue origin[2];
  row_set_origin(&origin[1], reader->place, flat_row_line(piece, row));
  dtsx_row_failed(env, failure.status, NULL, &origin[1],
                  arena_format(&env->arena, "%s%s", failure.column->output->name, last_line));
}
