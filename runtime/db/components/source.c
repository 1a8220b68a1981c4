/* The OLE DB, ADO.NET, ODBC and Excel sources. Rows are fetched one piece at a time, unless the
 * database offers them in parts, and converted to the package's types on any thread. */
#include "runtime/db/command.h"
#include "runtime/db/read_ahead.h"
#include "runtime/db/sql_text.h"
#include "runtime/flow/operator.h"
#include "runtime/value/convert.h"

/* A piece is fetched in growing steps: a query in a loop often has a row or two, and rows may be
 * very wide. */
enum { FIRST_FETCH_ROWS = 4, PIECE_BYTES = 1 << 20 };

/* The size of a part is chosen unseen, by the most that its columns can hold. */
enum { MOST_PART_BYTES = 4 << 20, FEWEST_PART_ROWS = 32, BYTES_PER_UNIT = 3 };

typedef struct SourceColumn {
  int32_t fetched; /* its index in the result */
  bool converts;
  DtsxConversion conversion;
} SourceColumn;

/* How a result's columns become the output's. In a loop it serves until the result's shape changes.
 */
typedef struct Match {
  uint64_t shape;
  SourceColumn *columns;
  LIST(int32_t) copied;  /* the columns that are not simply right as they are fetched */
  bool fetches_in_place; /* the result's columns are the output's, in order */
  size_t part_rows;
} Match;

typedef struct Piece {
  DtsxValue **fetched;
  size_t count;
  int64_t first_number;
} Piece;

typedef struct Source {
  Pool *pool;
  Match *match;
  DbCommand command;
  DbCursor *cursor;
  DbParts *parts; /* NULL unless each lane reads its own pieces */
  const char *place;
  int32_t output, error_output;
  Piece *pieces; /* one for each lane */
  int64_t row_count;
  bool at_end;
} Source;

static DtsxStatus spell_table_query(Node *node, const DbSession *session) {
  const DtsxDatabaseSource *spec = node->spec;
  Source *source = node->state;
  const char *table;
  TRY(slot_string(node->scope, spec->table, &table));
  Arena *arena = &node->env->arena;
  Buffer sql = {0};
  buffer_add_string(&sql, "SELECT * FROM ");
  sql_add_table(&sql, arena, session->name_quote, table);
  source->command.sql = buffer_finish(&sql, arena);
  source->place = arena_format(arena, "table %s row", table);
  return DTSX_OK;
}

/* SSIS makes up names for columns that have none, or that repeat another's. */
static int32_t find_fetched(Arena *arena, const DbCursor *cursor,
                            const DtsxExternalColumn *column) {
  const char *name = (size_t)column->position < cursor->column_count
                         ? cursor->columns[column->position].name
                         : NULL;
  if (name && strcmp(name, column->name) == 0)
    return column->position;
  int32_t index = cursor_column(arena, cursor, column->name);
  if (index >= 0 || !name)
    return index;
  bool is_made_up = !*name || cursor_column(arena, cursor, name) < column->position;
  return is_made_up ? column->position : -1;
}

static size_t rows_for_part(const DbCursor *cursor) {
  size_t bytes = (cursor->column_count + 1) * sizeof(DtsxValue);
  for (size_t i = 0; i < cursor->column_count; i++) {
    const DtsxType *type = &cursor->columns[i].type;
    if (kind_borrows(type->kind))
      bytes += type->length ? (size_t)type->length * BYTES_PER_UNIT : MOST_PART_BYTES;
  }
  return MIN(MOST_PART_BYTES / bytes, PIECE_ROWS);
}

static DtsxStatus match_columns(Node *node) {
  const DtsxDatabaseSource *spec = node->spec;
  Source *source = node->state;
  const DbCursor *cursor = source->cursor;
  const DtsxPort *output = &node->plan->outputs[source->output];
  Match *match = source->match;
  match->shape = match->copied.count = 0;
  match->fetches_in_place =
      source->error_output < 0 && cursor->column_count == (size_t)spec->column_count;
  for (int32_t i = 0; i < spec->column_count; i++) {
    int32_t fetched =
        cursor->read_cell ? i : find_fetched(&node->env->arena, cursor, &spec->columns[i]);
    if (fetched < 0)
      return fail_missing_column(node->env, spec->columns[i].name,
                                 spec->query ? "the query's result" : "the table", cursor->columns,
                                 cursor->column_count);
    DtsxConversion conversion = {cursor->columns[fetched].type, output->columns[i].type,
                                 node->plan->locale, false};
    /* What another program stored may be longer than its column says. */
    if (kind_family(conversion.from.kind) == FAMILY_TEXT)
      conversion.from = (DtsxType){.kind = DT_WSTR};
    match->columns[i] =
        (SourceColumn){fetched, !type_widens(&conversion.from, &conversion.to), conversion};
    match->fetches_in_place &= fetched == i;
  }
  for (int32_t i = 0; i < spec->column_count; i++)
    if (!match->fetches_in_place || cursor->read_cell || match->columns[i].converts)
      match->copied.items[match->copied.count++] = i;
  match->part_rows = rows_for_part(cursor);
  match->shape = cursor->shape;
  return DTSX_OK;
}

static DtsxStatus ask_for_parts(Node *node) {
  Source *source = node->state;
  const DbDriver *driver = source->cursor->session->driver;
  if (!driver->split || source->match->part_rows < FEWEST_PART_ROWS)
    return DTSX_OK;
  return driver->split(node->env, source->cursor, (size_t)node->lane_count, &source->parts);
}

static DtsxStatus prepare_source(Node *node) {
  const DtsxDatabaseSource *spec = node->spec;
  Source *source = node->state;
  Arena *arena = &node->env->arena;
  source->place = "result row";
  source->match = ARENA_NEW(arena, Match);
  source->match->columns = ARENA_ARRAY(arena, SourceColumn, (size_t)spec->column_count);
  source->match->copied.items = ARENA_ARRAY(arena, int32_t, (size_t)spec->column_count);
  source->error_output = flow_error_output(node);
  source->output = source->error_output == 0;
  if (source->error_output >= 0 && !node->plan->outputs[source->error_output].connected)
    source->error_output = -1;
  source->pieces = ARENA_ARRAY(arena, Piece, (size_t)node->lane_count);
  source->command = (DbCommand){.isolated = spec->isolated,
                                .expected = spec->columns,
                                .expected_count = (size_t)spec->column_count,
                                .locale = node->plan->locale};
  return database_pool(node->scope, spec->connection, &source->pool);
}

static DtsxStatus run_query(Node *node, const Question *question) {
  const DtsxDatabaseSource *spec = node->spec;
  Source *source = node->state;
  DbSession *session;
  TRY(database_open_pool(node->scope, spec->connection, source->pool, &session));
  if (!spec->query)
    TRY(spell_table_query(node, session));
  TRY(session->driver->execute(node->env, session, &source->command, &source->cursor, NULL));
  if (!source->cursor)
    return env_fail(node->env, DTSX_FAILED, DIAG_NO_RESULT, "the source's SQL gave no result set");
  return read_ahead_note(node->scope, question, source->cursor);
}

static DtsxStatus open_source(Node *node) {
  const DtsxDatabaseSource *spec = node->spec;
  Source *source = node->state;
  Question question = {spec, source->pool, &source->command};
  TRY(slot_string(node->scope, spec->query, &source->command.sql));
  TRY(command_prepare(node->scope, &source->command, spec->timeout, spec->parameters,
                      (size_t)spec->parameter_count));
  if (!(source->cursor = read_ahead_take(node->scope, &question)))
    TRY(run_query(node, &question));
  if (!source->cursor->shape || source->cursor->shape != source->match->shape)
    TRY(match_columns(node));
  return ask_for_parts(node);
}

static DtsxValue **rows_to_fetch(Node *node, Lane *lane, size_t count) {
  const Source *source = node->state;
  if (source->match->fetches_in_place)
    return flow_new_rows(node, lane, source->output, count);
  size_t width = 1 + source->cursor->column_count;
  DtsxValue **rows = flow_row_list(lane, count);
  DtsxValue *cells = arena_alloc(&lane->env.arena, count * width * sizeof *cells);
  for (size_t i = 0; i < count; i++)
    rows[i] = cells + i * width + 1;
  return rows;
}

static size_t row_bytes(const DbCursor *cursor, const DtsxValue *row) {
  size_t bytes = cursor->column_count * sizeof *row;
  for (size_t i = 0; i < cursor->column_count; i++)
    if (kind_borrows(cursor->columns[i].type.kind))
      bytes += (size_t)MAX(row[i].size, 0);
  return bytes;
}

static DtsxStatus fetch_rows(Node *node, Lane *lane, Piece *piece, size_t room) {
  Source *source = node->state;
  size_t end = piece->count + room;
  memcpy(piece->fetched + piece->count, rows_to_fetch(node, lane, room),
         room * sizeof(DtsxValue *));
  while (piece->count < end && !source->at_end) {
    size_t count;
    TRY(source->cursor->session->driver->fetch(
        &lane->env, source->cursor, piece->fetched + piece->count, end - piece->count, &count));
    piece->count += count;
    source->at_end = count == 0;
  }
  return DTSX_OK;
}

static DtsxStatus fetch_piece(Node *node, Lane *lane, bool *found) {
  Source *source = node->state;
  Piece *piece = &source->pieces[lane->index];
  *piece = (Piece){flow_row_list(lane, PIECE_ROWS), 0, source->row_count + 1};
  for (size_t bytes = 0; !source->at_end && piece->count < PIECE_ROWS && bytes < PIECE_BYTES;) {
    size_t first = piece->count, room = MIN(MAX(first, FIRST_FETCH_ROWS), PIECE_ROWS - first);
    TRY(fetch_rows(node, lane, piece, room));
    if (!source->at_end)
      bytes += room * row_bytes(source->cursor, piece->fetched[first]);
  }
  source->row_count += (int64_t)piece->count;
  *found = piece->count > 0;
  lane->is_last = source->at_end;
  return DTSX_OK;
}

static DtsxStatus claim_piece(Node *node, Lane *lane, bool *found) {
  Source *source = node->state;
  if (!source->parts)
    return fetch_piece(node, lane, found);
  source->pieces[lane->index].first_number = lane->piece * (int64_t)source->match->part_rows + 1;
  return source->parts->claim(&lane->env, source->parts, (size_t)lane->index,
                              source->match->part_rows, found);
}

/* Text has no more characters than bytes. */
static inline bool plainly_fits(const DtsxConversion *how, const DtsxValue *cell) {
  if (how->from.kind == DT_WSTR)
    return how->to.kind == DT_WSTR && cell->size <= how->to.length;
  return how->from.kind == DT_I8 && how->to.kind == DT_I4 &&
         cell->integer == (int32_t)cell->integer;
}

static inline DtsxStatus convert_cell(DtsxEnv *env, const DbCursor *cursor,
                                      const SourceColumn *column, const DtsxValue *fetched,
                                      DtsxValue *cell) {
  const DtsxConversion *how = &column->conversion;
  if (cursor->read_cell)
    return cursor->read_cell(env, cursor, how, fetched, (size_t)column->fetched, cell);
  *cell = fetched[column->fetched];
  if (!column->converts || plainly_fits(how, cell))
    return DTSX_OK;
  return dtsx_convert(env, how, cell, cell);
}

/* The error output has a copy of each column; one that failed is NULL, or cut to fit. */
static DtsxValue *error_row(Node *node, Lane *lane, const DtsxValue *fetched,
                            const DtsxValue *row) {
  const Source *source = node->state;
  const DtsxPort *output = &node->plan->outputs[source->output];
  const DtsxPort *errors = &node->plan->outputs[source->error_output];
  DtsxValue *copy = *flow_new_rows(node, lane, source->error_output, 1);
  copy[-1] = row[-1];
  for (int32_t i = 0; i < errors->column_count; i++) {
    DtsxValue *cell = &copy[errors->columns[i].cell];
    int32_t column = 0;
    while (column < output->column_count &&
           strcmp(output->columns[column].name, errors->columns[i].name) != 0)
      column++;
    DtsxStatus status = column < output->column_count
                            ? convert_cell(&lane->env, source->cursor,
                                           &source->match->columns[column], fetched, cell)
                            : DTSX_REJECTED;
    if (status != DTSX_OK && status != DTSX_TRUNCATED)
      *cell = value_null();
  }
  return copy;
}

/* Leaves *failed at the column whose failure redirects the row, or NULL. */
static DtsxStatus convert_row(Node *node, Lane *lane, const DtsxValue *fetched, DtsxValue *row,
                              const DtsxFlowColumn **failed, int64_t *code) {
  const Source *source = node->state;
  const DtsxPort *output = &node->plan->outputs[source->output];
  FOR_EACH(i, source->match->copied) {
    DtsxStatus status =
        convert_cell(&lane->env, source->cursor, &source->match->columns[i], fetched, &row[i]);
    if (status == DTSX_OK)
      continue;
    const DtsxFlowColumn *column = &output->columns[i];
    DtsxDisposition disposition = dtsx_disposition(&column->dispositions, status);
    if (disposition == DTSX_FAIL_ROW)
      disposition = dtsx_disposition(&output->dispositions, status);
    if (disposition == DTSX_FAIL_ROW)
      return dtsx_row_failed(&lane->env, status, &node->plan->site, row, column->name);
    if (disposition == DTSX_REDIRECT) {
      *failed = column;
      *code = dtsx_error_code(&lane->env, DTSX_IN_DATABASE_SOURCE, status);
      break;
    }
    if (status != DTSX_TRUNCATED)
      row[i] = value_null();
    env_clear_fault(&lane->env);
  }
  return DTSX_OK;
}

static DtsxStatus convert_piece(Node *node, Lane *lane) {
  const Source *source = node->state;
  const Piece *piece = &source->pieces[lane->index];
  DtsxValue **rows = source->match->fetches_in_place
                         ? piece->fetched
                         : flow_new_rows(node, lane, source->output, piece->count);
  DtsxValue **errors = source->error_output < 0 ? NULL : flow_row_list(lane, piece->count);
  size_t kept = 0, error_count = 0;
  for (size_t i = 0; i < piece->count; i++) {
    const DtsxFlowColumn *failed = NULL;
    int64_t code = 0;
    if (source->cursor->read_cell)
      rows[i][-1] = piece->fetched[i][-1];
    else
      row_set_origin(rows[i], source->place, piece->first_number + (int64_t)i);
    TRY(convert_row(node, lane, piece->fetched[i], rows[i], &failed, &code));
    if (!failed) {
      rows[kept++] = rows[i];
      continue;
    }
    if (errors) {
      errors[error_count] = error_row(node, lane, piece->fetched[i], rows[i]);
      row_set_error(errors[error_count++], &node->plan->outputs[source->error_output], code,
                    failed->id);
    }
    env_clear_fault(&lane->env);
  }
  if (kept)
    flow_emit(node, lane, source->output, rows, kept);
  if (error_count)
    flow_emit(node, lane, source->error_output, errors, error_count);
  return DTSX_OK;
}

static DtsxStatus produce_piece(Node *node, Lane *lane) {
  const Source *source = node->state;
  Piece *piece = &source->pieces[lane->index];
  if (source->parts) {
    piece->fetched = rows_to_fetch(node, lane, source->match->part_rows);
    TRY(source->parts->read(&lane->env, source->parts, (size_t)lane->index, piece->fetched,
                            &piece->count));
  }
  return convert_piece(node, lane);
}

static DtsxStatus finish_source(Node *node) {
  const DtsxDatabaseSource *spec = node->spec;
  Source *source = node->state;
  DbCursor *cursor = source->cursor;
  source->cursor = NULL;
  TRY(cursor_close(node->env, cursor, DTSX_OK));
  return command_keep_outputs(node->scope, &source->command, spec->parameters);
}

static void close_source(Node *node) {
  cursor_close(node->env, ((Source *)node->state)->cursor, DTSX_FAILED);
}

const DtsxOperator dtsx_database_source_operator = {.state_size = sizeof(Source),
                                                    .prepare = prepare_source,
                                                    .open = open_source,
                                                    .claim = claim_piece,
                                                    .produce = produce_piece,
                                                    .finish = finish_source,
                                                    .close = close_source};
