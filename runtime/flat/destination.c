/* The Flat File destination: rows become bytes on any thread, and are written in order. */
#include "runtime/files/output.h"
#include "runtime/flat/writer.h"
#include "runtime/flow/operator.h"

typedef struct Destination {
  FlatLayout layout;
  FlatWriter writer;
  OutputMode mode;
  const char *header;
  Output *output;
  bool has_warned;
} Destination;

static void prepare_writer(Node *node) {
  const DtsxFlatDestination *spec = node->spec;
  Destination *destination = node->state;
  Arena *arena = &node->env->arena;
  size_t count = destination->layout.column_count;
  const DtsxFlowColumn **sources = ARENA_ARRAY(arena, const DtsxFlowColumn *, count);
  for (size_t i = 0; i < count; i++)
    if (spec->inputs[i] >= 0)
      sources[i] = &node->plan->inputs[0].columns[spec->inputs[i]];
  flat_writer_prepare(&destination->writer, arena, &destination->layout, sources);
  destination->writer.cuts_wide_values = run_allows(node->env->run, DIAG_FIELD_TOO_WIDE);
}

static DtsxStatus prepare_destination(Node *node) {
  const DtsxFlatDestination *spec = node->spec;
  Destination *destination = node->state;
  int64_t overwrite;
  TRY(slot_integer(node->scope, spec->overwrite, &overwrite));
  destination->mode = overwrite ? OUTPUT_REPLACE : OUTPUT_APPEND;
  TRY(slot_string(node->scope, spec->header, &destination->header));
  TRY(flat_layout_resolve(node->env, node->scope, spec->format, &destination->layout));
  prepare_writer(node);
  return DTSX_OK;
}

static DtsxStatus write_preamble(DtsxEnv *env, const Destination *destination, bool is_new) {
  FlatText text = {.bytes = &(Buffer){0}, .spare = &(Buffer){0}};
  DtsxStatus status =
      flat_write_preamble(env, &destination->layout, is_new, destination->header, &text);
  if (status == DTSX_OK)
    status = output_write(env, destination->output, text.bytes->bytes, text.bytes->size);
  buffer_free(text.bytes);
  buffer_free(text.spare);
  return status;
}

static DtsxStatus open_destination(Node *node) {
  const DtsxFlatDestination *spec = node->spec;
  Destination *destination = node->state;
  TRY(output_open_connection(node->scope, spec->connection, destination->mode,
                             &destination->output));
  bool is_new = output_size(destination->output) == 0;
  if (is_new || *destination->header || destination->layout.has_names)
    TRY(write_preamble(node->env, destination, is_new));
  return DTSX_OK;
}

static DtsxStatus push(Node *node, Lane *lane, Rows *rows) {
  const Destination *destination = node->state;
  FlatText *text = rows->prepared = ARENA_NEW(&lane->env.arena, FlatText);
  text->bytes = flow_buffer(lane);
  text->spare = flow_buffer(lane);
  return flat_write_rows(&lane->env, &destination->writer, rows->rows, rows->count, text);
}

static void warn_of_bare_delimiter(Node *node, Lane *lane, BareDelimiter bare) {
  Destination *destination = node->state;
  destination->has_warned = true;
  env_fail(&lane->env, DTSX_FAILED, DIAG_AMBIGUOUS_OUTPUT,
           "a value that holds a delimiter is written as it is, so %s will not read back the same",
           output_path(destination->output)->shown);
  env_hint(&lane->env, "declare \" as the connection's text qualifier");
  dtsx_row_failed(&lane->env, DTSX_FAILED, &node->plan->site, bare.row, bare.column);
  flow_warn(node, lane);
}

static DtsxStatus commit(Node *node, Lane *lane, Rows *rows) {
  Destination *destination = node->state;
  const FlatText *text = rows->prepared;
  if (text->bare.row && !destination->has_warned)
    warn_of_bare_delimiter(node, lane, text->bare);
  return output_write(&lane->env, destination->output, text->bytes->bytes, text->bytes->size);
}

static DtsxStatus finish(Node *node) {
  const Destination *destination = node->state;
  return output_keep(node->env, destination->output);
}

static void close_destination(Node *node) {
  output_close(((Destination *)node->state)->output);
}

const DtsxOperator dtsx_flat_destination_operator = {.state_size = sizeof(Destination),
                                                     .prepare = prepare_destination,
                                                     .open = open_destination,
                                                     .push = push,
                                                     .commit = commit,
                                                     .finish = finish,
                                                     .close = close_destination};
