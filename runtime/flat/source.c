/* The Flat File source: the rows of one file, or of each that a Multiple Flat Files manager names.
 */
#include "runtime/control/connection.h"
#include "runtime/core/progress.h"
#include "runtime/flat/fields.h"
#include "runtime/flat/files.h"
#include "runtime/flat/shape.h"
#include "runtime/flow/operator.h"

typedef struct Source {
  FlatLayout layout;
  FlatColumns columns;
  int32_t main_output, error_output;
  FlatReader *files;
  size_t file_count, opened;
  FlatPiece *pieces; /* one for each lane */
} Source;

/* A loop over small files would otherwise spend more on a piece's memory than on its rows. */
typedef struct Spare {
  pthread_mutex_t lock;
  FlatPiece piece;
} Spare;

static void close_spare(void *state) {
  flat_piece_free(&((Spare *)state)->piece);
}

static void swap_with_spare(Run *run, FlatPiece *piece) {
  static const Service service = {
      .state_size = sizeof(Spare), .open = service_open_lock, .close = close_spare};
  Spare *spare = run_service(run, &service);
  run_lock(run, &spare->lock);
  FlatPiece kept = spare->piece;
  spare->piece = *piece;
  *piece = kept;
  run_unlock(run, &spare->lock);
}

static DtsxStatus find_paths(Node *node, PathList *paths) {
  const DtsxFlatSource *spec = node->spec;
  if (spec->reads_many_files && !connection_target(node->scope, spec->connection)) {
    const char *list;
    TRY(connection_string(node->scope, spec->connection, &list));
    return flat_files_named(node->env, list, paths);
  }
  *paths = (PathList){ARENA_NEW(&node->env->arena, Path), 1};
  return connection_path(node->scope, spec->connection, paths->items);
}

static DtsxStatus find_files(Node *node) {
  Source *source = node->state;
  PathList paths = {0};
  TRY(find_paths(node, &paths));
  bool takes_surplus = flat_last_takes_surplus(node->env->run, &source->layout, source->columns);
  source->files = ARENA_ARRAY(&node->env->arena, FlatReader, paths.count);
  FOR_EACH(path, paths)
    source->files[source->file_count++] =
        (FlatReader){&source->layout, path, PIECE_BYTES, .last_takes_surplus = takes_surplus,
                     .row_cells = (size_t)node->plan->outputs[source->main_output].width};
  return DTSX_OK;
}

static DtsxStatus prepare_source(Node *node) {
  const DtsxFlatSource *spec = node->spec;
  Source *source = node->state;
  Arena *arena = &node->env->arena;
  source->error_output = flow_error_output(node);
  source->main_output = source->error_output == 0;
  int64_t retains_nulls;
  TRY(slot_integer(node->scope, spec->retains_nulls, &retains_nulls));
  TRY(flat_layout_resolve(node->env, node->scope, spec->format, &source->layout));
  const DtsxPort *output = &node->plan->outputs[source->main_output];
  FlatColumn *columns = ARENA_ARRAY(arena, FlatColumn, (size_t)output->column_count);
  for (int32_t i = 0; i < output->column_count; i++) {
    columns[i] = (FlatColumn){.output = &output->columns[i], .field = &spec->fields[i]};
    flat_column_prepare(&columns[i], source->layout.locale, retains_nulls);
  }
  source->columns = (FlatColumns){columns, (size_t)output->column_count};
  return DTSX_OK;
}

static DtsxStatus open_source(Node *node) {
  Source *source = node->state;
  source->pieces = ARENA_ARRAY(&node->env->arena, FlatPiece, (size_t)node->lane_count);
  swap_with_spare(node->env->run, source->pieces);
  return find_files(node);
}

static DtsxStatus claim(Node *node, Lane *lane, bool *found) {
  Source *source = node->state;
  FlatReader *reader = source->opened ? &source->files[source->opened - 1] : NULL;
  if (!reader || reader->all_claimed) {
    if (source->opened == source->file_count)
      return DTSX_OK;
    reader = &source->files[source->opened++];
    if (node->wants_large_pieces)
      reader->piece_bytes = (size_t)PIECE_BYTES * LARGE_PIECE_FACTOR;
    TRY(flat_reader_open(&lane->env, reader));
    if (flat_describe_header(&lane->env, reader))
      flow_warn(node, lane);
  }
  TRY(flat_reader_claim(&lane->env, reader, &source->pieces[lane->index]));
  progress_input(lane->env.run, reader->input.offset,
                 reader->all_claimed ? 0 : reader->input.opened.st_size);
  *found = true;
  lane->is_last = reader->all_claimed && source->opened == source->file_count;
  return DTSX_OK;
}

static void fill_error_row(Node *node, Lane *lane, size_t row, RowFailure failure,
                           DtsxValue *cells) {
  const Source *source = node->state;
  const FlatPiece *piece = &source->pieces[lane->index];
  const FlatReader *reader = piece->reader;
  const DtsxPort *output = &node->plan->outputs[source->error_output];
  Mark bytes =
      tokens_row(&piece->tokens, &reader->dialect, piece->text.bytes, piece->rows[row].token_row);
  DtsxValue text = flat_lenient_text(&lane->env.arena, reader, bytes);
  for (int32_t i = 0; i < output->column_count; i++)
    cells[output->columns[i].cell] = text;
  DtsxStatus status = failure.status == DTSX_REJECTED ? DTSX_CANNOT_CONVERT : failure.status;
  row_set_error(cells, output, dtsx_error_code(&lane->env, DTSX_IN_FLAT_FILE_SOURCE, status),
                failure.column->output->id);
  row_set_origin(cells, reader->place, flat_row_line(piece, row));
}

/* Leaves the good rows at the start of `rows`, and their number in *kept. */
static DtsxStatus divert_failures(Node *node, Lane *lane, const RowFailure *failures,
                                  DtsxValue **rows, size_t *kept) {
  const Source *source = node->state;
  const FlatPiece *piece = &source->pieces[lane->index];
  *kept = 0;
  for (size_t row = 0; row < piece->row_count; row++) {
    RowFailure failure = failures[row];
    if (failure.status == DTSX_OK) {
      rows[(*kept)++] = rows[row];
    } else if (source->error_output < 0 || dtsx_disposition(&failure.column->output->dispositions,
                                                            failure.status) != DTSX_REDIRECT) {
      flat_explain(&lane->env, piece, row, failure);
      return failure.status;
    }
  }
  DtsxValue **errors = flow_new_rows(node, lane, source->error_output, piece->row_count - *kept);
  size_t count = 0;
  for (size_t row = 0; row < piece->row_count; row++)
    if (failures[row].status != DTSX_OK)
      fill_error_row(node, lane, row, failures[row], errors[count++]);
  flow_emit(node, lane, source->error_output, errors, count);
  return DTSX_OK;
}

static DtsxStatus produce(Node *node, Lane *lane) {
  Source *source = node->state;
  FlatPiece *piece = &source->pieces[lane->index];
  TRY(flat_piece_load(&lane->env, piece));
  size_t count = piece->row_count;
  DtsxValue **rows = flow_new_rows(node, lane, source->main_output, count);
  const RowFailure *failures = flat_convert(&lane->env, piece, source->columns, rows);
  if (failures)
    TRY(divert_failures(node, lane, failures, rows, &count));
  flow_emit(node, lane, source->main_output, rows, count);
  return DTSX_OK;
}

static void report(Node *node) {
  const Diagnostic *fault = &node->env->fault;
  dtsx_fault_at(node->env, &node->plan->site);
  if (fault->severity == SEVERITY_NOTE)
    scope_note(node->scope, "%s: %s", fault->message, fault->data);
  else
    scope_warning(node->scope, node->env);
  env_clear_fault(node->env);
}

static DtsxStatus finish(Node *node) {
  const Source *source = node->state;
  for (size_t i = 0; i < source->file_count; i++)
    for (Oddity oddity = 0; oddity < ODDITY_COUNT; oddity++)
      if (flat_describe_oddity(node->env, &source->files[i], oddity))
        report(node);
  return DTSX_OK;
}

static void close_source(Node *node) {
  Source *source = node->state;
  swap_with_spare(node->env->run, source->pieces);
  for (int32_t i = 0; i < node->lane_count; i++)
    flat_piece_free(&source->pieces[i]);
  for (size_t i = 0; i < source->opened; i++)
    flat_reader_close(&source->files[i]);
}

const DtsxOperator dtsx_flat_source_operator = {.state_size = sizeof(Source),
                                                .prepare = prepare_source,
                                                .open = open_source,
                                                .claim = claim,
                                                .produce = produce,
                                                .finish = finish,
                                                .close = close_source};
