/* The Raw File source. A piece is one block of the file. */
#include "dtsx/raw_file.h"
#include "runtime/db/sql_text.h"
#include "runtime/files/raw_file.h"
#include "runtime/flow/operator.h"
#include "runtime/value/convert.h"

typedef struct Piece {
  RawBlock block;
  const char *bytes;
  int64_t first_number;
} Piece;

typedef struct Source {
  RawReader reader;
  Packing packing;
  DtsxConversion *conversions; /* for each output column; from DT_EMPTY if it needs none */
  const char *place;
  Piece *pieces; /* one for each lane */
  int64_t row_count;
} Source;

static DtsxStatus match_column(Node *node, int32_t index) {
  Source *source = node->state;
  Arena *arena = &node->env->arena;
  const RawColumns *columns = &source->reader.columns;
  const char *name = ((const DtsxRawSource *)node->spec)->names[index];
  const DtsxType *wanted = &node->plan->outputs->columns[index].type;
  int32_t found = column_named(arena, columns->items, columns->count, name);
  if (found < 0 || source->packing.items[found].to != NO_CELL)
    return fail_missing_column(node->env, name, source->reader.shown, columns->items,
                               columns->count);
  const DtsxType *stored = &columns->items[found].type;
  if (kind_family(stored->kind) != kind_family(wanted->kind)) {
    env_fail(node->env, DTSX_FAILED, DIAG_RAW_FILE, "column %s of raw file %s is a %s, not a %s",
             name, source->reader.shown, type_name(arena, stored), type_name(arena, wanted));
    env_hint(node->env, "refresh the source's columns from the file");
    return DTSX_FAILED;
  }
  source->packing.items[found].to = index;
  if (!type_widens(stored, wanted))
    source->conversions[index] = (DtsxConversion){.from = *stored, .to = *wanted};
  return DTSX_OK;
}

static DtsxStatus open_source(Node *node) {
  const DtsxRawSource *spec = node->spec;
  Source *source = node->state;
  Arena *arena = &node->env->arena;
  const char *written;
  Path path;
  TRY(slot_string(node->scope, spec->path, &written));
  TRY(path_resolve(node->env, written, &path));
  TRY(raw_open(node->env, &path, &source->reader));
  source->place = arena_format(arena, "%s row", path.shown);
  source->pieces = ARENA_ARRAY(arena, Piece, (size_t)node->lane_count);
  source->conversions = ARENA_ARRAY(arena, DtsxConversion, (size_t)spec->name_count);
  FOR_EACH(column, source->reader.columns)
    packing_add(arena, &source->packing, column.type.kind, NO_CELL, NO_CELL);
  for (int32_t i = 0; i < spec->name_count; i++)
    TRY(match_column(node, i));
  return DTSX_OK;
}

static DtsxStatus claim_piece(Node *node, Lane *lane, bool *found) {
  Source *source = node->state;
  Piece *piece = &source->pieces[lane->index];
  *piece = (Piece){.first_number = source->row_count + 1};
  TRY(raw_read_block(&lane->env, &source->reader, &piece->block, &piece->bytes));
  source->row_count += (int64_t)piece->block.row_count;
  *found = piece->bytes != NULL;
  return DTSX_OK;
}

static DtsxStatus convert_rows(Node *node, Lane *lane, DtsxValue **rows, size_t count) {
  const Source *source = node->state;
  const DtsxPort *output = node->plan->outputs;
  for (int32_t column = 0; column < output->column_count; column++) {
    const DtsxConversion *how = &source->conversions[column];
    for (size_t i = 0; i < count && how->from.kind != DT_EMPTY; i++) {
      DtsxStatus status = dtsx_convert(&lane->env, how, &rows[i][column], &rows[i][column]);
      if (status != DTSX_OK)
        return dtsx_row_failed(&lane->env, status, NULL, rows[i], output->columns[column].name);
    }
  }
  return DTSX_OK;
}

/* Returns the end of the row, or NULL if it is damaged. */
static const char *unpack_stored_row(const Source *source, const char *at, const char *end,
                                     DtsxValue *row) {
  const DtsxColumn *stored = source->reader.columns.items;
  FOR_EACH(column, source->packing) {
    DtsxValue unused, *cell = column.to == NO_CELL ? &unused : &row[column.to];
    if (!(at = unpack_checked(at, end, column.borrows, cell)) ||
        !value_is_sound(&stored++->type, cell))
      return NULL;
  }
  return at;
}

static DtsxStatus unpack_piece(Node *node, Lane *lane) {
  const Source *source = node->state;
  const Piece *piece = &source->pieces[lane->index];
  size_t count = piece->block.row_count;
  TRY(raw_check_block(&lane->env, &source->reader, &piece->block, piece->bytes));
  DtsxValue **rows = flow_new_rows(node, lane, 0, count);
  const char *at = piece->bytes, *end = at + piece->block.size;
  for (size_t i = 0; i < count; i++) {
    row_set_origin(rows[i], source->place, piece->first_number + (int64_t)i);
    if (!(at = unpack_stored_row(source, at, end, rows[i])))
      return raw_fail_damaged(&lane->env, &source->reader);
  }
  TRY(convert_rows(node, lane, rows, count));
  flow_emit(node, lane, 0, rows, count);
  return DTSX_OK;
}

static void close_source(Node *node) {
  raw_close(&((Source *)node->state)->reader);
}

const DtsxOperator dtsx_raw_source_operator = {.state_size = sizeof(Source),
                                               .open = open_source,
                                               .claim = claim_piece,
                                               .produce = unpack_piece,
                                               .close = close_source};
