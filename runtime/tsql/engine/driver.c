/* The DbDriver: runs a client's command batch by batch, stopping at each result set. */
#include <stdlib.h>
#include <xxhash.h>

#include "runtime/core/run.h"
#include "runtime/tsql/engine/engine.h"
#include "runtime/tsql/types/cast.h"

/* A result's columns, as a client sees them. */
typedef struct Description {
  DtsxColumn *columns;
  SqlType *types;
  size_t count;
  uint64_t hash;
} Description;

typedef struct Command {
  DbCursor cursor;
  Job job;
  Arena arena;
  DbParameter *parameters;
  DtsxValue *values; /* of the parameters, between batches */
  ParseRequest request;
  Lexer script;
  size_t size;  /* of all its batches */
  Frame *frame; /* of the running batch */
  Results results;
  bool wants_results;

  /* The current result set is `rows`, or else the job's stream if it has one. */
  RowSet *rows;
  size_t next_row;
  const Description *description;
  Epoch *description_epoch; /* holds it, or is NULL */
} Command;

static Session *session_of(const Command *command) {
  return (Session *)command->cursor.session;
}

/* A time that datetime cannot hold arrives as datetime2. */
SqlType sql_parameter_type(const DbParameter *parameter) {
  SqlType type = sql_type_of_flow(&parameter->type);
  int64_t ticks = parameter->value.integer;
  if (value_is_null(&parameter->value) || parameter->direction != DB_INPUT)
    return type;
  if (type.kind == TSQL_DATETIME &&
      (!sql_round_time(type, &ticks) || ticks != parameter->value.integer))
    return sql_type(TSQL_DATETIME2);
  return type;
}

static Command *open_command(DtsxEnv *env, Session *session, const DbCommand *given,
                             bool wants_results) {
  Command *command =
      session->spare_command ? session->spare_command : memory_zeroed(1, sizeof *command);
  session->spare_command = NULL;
  *command = (Command){.cursor = {.session = &session->base},
                       .arena = command->arena,
                       .parameters = given->parameters,
                       .job = {.failure = sql_scratch(env), .is_isolated = given->isolated},
                       .wants_results = wants_results};
  Arena *arena = &command->arena;
  size_t size = command->size = strlen(given->sql);
  const char *text = wants_results ? arena_copy(arena, given->sql, size) : given->sql;
  command->script = (Lexer){text, text + size, 1};
  command->values = ARENA_ARRAY(arena, DtsxValue, given->parameter_count);
  command->request.parameters =
      (VariableList){ARENA_ARRAY(arena, Variable, given->parameter_count), given->parameter_count};
  for (size_t i = 0; i < given->parameter_count; i++) {
    const DbParameter *parameter = &given->parameters[i];
    SqlType type = sql_parameter_type(parameter);
    const char *name = parameter->name;
    command->request.parameters.items[i] =
        (Variable){.name = name ? arena_format(arena, "@%s", name + (*name == '@')) : NULL,
                   .declared = {.type = type}};
    command->values[i] = type.kind ? sql_keep(arena, type, &parameter->value) : value_null();
  }
  return command;
}

void sql_free_command(Command *command) {
  if (command)
    arena_free(&command->arena);
  free(command);
}

static void close_command(Command *command) {
  Session *session = session_of(command);
  sql_close_stream(command->job.stream);
  sql_close_frame(command->frame);
  rowset_close(command->rows);
  rowset_close(command->results.first);
  sql_release_epoch(command->description_epoch);
  env_free(&command->job.failure);
  arena_reset(&command->arena);
  sql_free_command(session->spare_command);
  session->spare_command = command;
}

static DtsxStatus start_batch(DtsxEnv *env, Command *command) {
  Session *session = session_of(command);
  Epoch *epoch = sql_current_epoch(session->server);
  const Program *program;
  command->job.first_line = command->request.batch.line;
  TRY(run_check_cancelled(env)); /* GO with a count is a loop */
  TRY(sql_program_for(env, epoch, &command->request, &program));
  TRY(sql_open_frame(env, session, NULL, epoch, program, &command->frame));
  Frame *frame = command->frame;
  frame->job = &command->job;
  frame->results = command->wants_results ? &command->results : NULL;
  frame->may_stream = true;
  frame->scope_identity = session->scope_identity;
  for (size_t i = 0; i < program->parameter_count; i++)
    sql_set_slot(&frame->slots[i], &command->values[i]);
  return DTSX_OK;
}

static void keep_outputs(Command *command) {
  const Frame *frame = command->frame;
  for (size_t i = 0; i < frame->program->parameter_count; i++) {
    if (command->parameters[i].direction == DB_INPUT)
      continue;
    command->request.parameters.items[i].declared.type = frame->slots[i].type;
    command->values[i] = sql_keep(&command->arena, frame->slots[i].type, &frame->slots[i].value);
  }
}

static void end_batch(DtsxEnv *env, Command *command, DtsxStatus status) {
  Session *session = session_of(command);
  Frame *frame = command->frame;
  bool undoes = frame && frame->raised.undoes_transaction;
  if (status == DTSX_OK && session->transaction.is_doomed)
    status = sql_raise(
        env, 3998,
        "the batch ended in a transaction that cannot be committed, so that was rolled back");
  if (status != DTSX_OK)
    sql_report(env, session, &command->job, status);
  if ((undoes || session->transaction.is_doomed) &&
      (status = sql_roll_back(env, session)) != DTSX_OK)
    sql_report(env, session, &command->job, status);
  if (frame && frame->job) {
    keep_outputs(command);
    session->scope_identity = frame->scope_identity;
    command->request.quotes_strings = frame->program->quotes_strings;
    command->request.markers_before +=
        command->request.batch.repeats ? 0 : frame->program->marker_count;
  }
  sql_close_frame(frame);
  command->frame = NULL;
}

static bool take_batch(Command *command) {
  Batch *batch = &command->request.batch;
  while (!batch->repeats) {
    if (!sql_next_batch(&command->script, batch))
      return false;
  }
  batch->repeats--;
  return true;
}

/* Runs until a result set is ready or the command has ended. A failed batch is the last. */
static void run_on(DtsxEnv *env, Command *command) {
  while (!command->results.first && !command->job.stream) {
    DtsxStatus status = DTSX_OK;
    if (!command->frame) {
      if (command->job.status != DTSX_OK || !take_batch(command))
        return;
      status = start_batch(env, command);
    }
    if (status == DTSX_OK)
      status = sql_run(env, command->frame);
    if (!command->job.stream)
      end_batch(env, command, status);
  }
}

static DtsxStatus take_failure(DtsxEnv *env, Command *command) {
  if (command->job.status != DTSX_OK && command->job.failure.fault.code != DIAG_NONE)
    env_move_fault(env, &command->job.failure);
  return command->job.status;
}

static void end_stream(DtsxEnv *env, Command *command, DtsxStatus status) {
  sql_close_stream(command->job.stream);
  if (status != DTSX_OK && sql_handle_error(env, command->frame, status) != DTSX_OK)
    end_batch(env, command, status);
}

/* Rows that the client did not read are still worked out, for the errors that they may raise. */
static void drop_result(DtsxEnv *env, Command *command) {
  Stream *stream = command->rows ? NULL : command->job.stream;
  rowset_close(command->rows);
  command->rows = NULL;
  if (stream && command->cursor.columns)
    end_stream(env, command, sql_drain(env, &stream->scan, NULL));
  command->cursor.columns = NULL;
}

static const Description *describe(Arena *arena, const Field *fields, size_t count) {
  Description *result = ARENA_NEW(arena, Description);
  *result = (Description){ARENA_ARRAY(arena, DtsxColumn, count), ARENA_ARRAY(arena, SqlType, count),
                          count, 1};
  for (size_t i = 0; i < count; i++) {
    DtsxColumn *column = &result->columns[i];
    *column = (DtsxColumn){arena_string(arena, fields[i].name ? fields[i].name : ""),
                           sql_flow_type(fields[i].type)};
    result->types[i] = fields[i].type;
    result->hash = XXH3_64bits_withSeed(column->name, strlen(column->name), result->hash);
    result->hash = XXH3_64bits_withSeed(&column->type, sizeof column->type, result->hash);
  }
  return result;
}

static void show_columns(Command *command, const Description *description, Epoch *held) {
  sql_release_epoch(command->description_epoch);
  command->description_epoch = held;
  command->description = description;
  command->cursor.columns = description->columns;
  command->cursor.column_count = description->count;
  command->cursor.shape = description->hash;
}

static bool is_repeatable(const Command *command) {
  const Batch *batch = &command->request.batch;
  return !command->job.stream->query->may_vary && command->frame->program->statements.count == 1 &&
         batch->size == command->size;
}

Stream *sql_cursor_stream(const DbCursor *cursor) {
  return ((const Command *)cursor)->job.stream;
}

static bool take_result(DtsxEnv *env, Command *command) {
  drop_result(env, command);
  run_on(env, command);
  RowSet *rows = command->rows = command->results.first;
  if (rows) {
    command->results.first = rows->next;
    rows->next = NULL;
    command->next_row = 0;
    show_columns(command, describe(&command->arena, rows->fields.items, rows->fields.count), NULL);
  } else if (command->job.stream) {
    Select *select = command->job.stream->query->select;
    if (!select->description)
      select->description = describe(&select->epoch->arena, select->fields.items, select->shown);
    show_columns(command, select->description, sql_hold_epoch(select->epoch));
    command->cursor.is_repeatable = is_repeatable(command);
  }
  return command->cursor.columns != NULL;
}

static DtsxStatus give_outputs(DtsxEnv *env, Command *command) {
  for (size_t i = 0; i < command->request.parameters.count; i++) {
    DbParameter *parameter = &command->parameters[i];
    if (parameter->direction == DB_INPUT)
      continue;
    SqlType type = command->request.parameters.items[i].declared.type;
    DtsxValue value = sql_keep(&env->arena, type, &command->values[i]);
    TRY(dtsx_convert(env, &(DtsxConversion){.from = sql_flow_type(type), .to = parameter->type},
                     &value, &parameter->value));
  }
  return DTSX_OK;
}

static DtsxStatus finish(DtsxEnv *env, Command *command) {
  while (take_result(env, command))
    continue;
  TRY(take_failure(env, command));
  return give_outputs(env, command);
}

/* After an error the batch still runs to its end, as on a server, but its results are dropped. */
static DtsxStatus advance(DtsxEnv *env, Command *command, bool *found) {
  *found = take_result(env, command) &&
           (command->job.status == DTSX_OK || session_of(command)->reports_errors);
  return *found ? DTSX_OK : finish(env, command);
}

static DtsxStatus execute(DtsxEnv *env, DbSession *base, const DbCommand *given, DbCursor **cursor,
                          int64_t *changed_rows) {
  Session *session = (Session *)base;
  sql_enter(session->server);
  Command *command = open_command(env, session, given, cursor != NULL);
  bool found;
  DtsxStatus status = advance(env, command, &found);
  if (changed_rows)
    *changed_rows = command->job.changed_rows;
  if (cursor)
    *cursor = found ? &command->cursor : NULL;
  if (!found)
    close_command(command);
  return sql_leave(session->server, status);
}

static DtsxStatus fetch(DtsxEnv *env, DbCursor *cursor, DtsxValue *const *rows, size_t room,
                        size_t *count) {
  Command *command = (Command *)cursor;
  Server *server = session_of(command)->server;
  server->backend->lock(server);
  *count = 0;
  while (command->rows && *count < room &&
         rowset_read(command->rows, &command->next_row, &env->arena, rows[*count]))
    ++*count;
  while (!command->rows && command->job.stream && cursor->columns && *count < room) {
    bool found = false;
    DtsxStatus status = sql_read_stream(env, command->job.stream, rows[*count], &found);
    if (status == DTSX_OK && found)
      ++*count;
    else
      end_stream(env, command, status);
  }
  return sql_leave(server, take_failure(env, command));
}

static DtsxStatus split(DtsxEnv *env, DbCursor *cursor, size_t reader_count, DbParts **parts) {
  Command *command = (Command *)cursor;
  Stream *stream = command->rows ? NULL : command->job.stream;
  if (!stream)
    return DTSX_OK;
  Server *server = session_of(command)->server;
  server->backend->lock(server);
  DtsxStatus status = sql_split_stream(env, stream, reader_count);
  *parts = stream->parts;
  return sql_leave(server, status);
}

static DtsxStatus next_result(DtsxEnv *env, DbCursor *cursor, bool *found) {
  Server *server = session_of((Command *)cursor)->server;
  sql_enter(server);
  return sql_leave(server, advance(env, (Command *)cursor, found));
}

static DtsxStatus close_cursor(DtsxEnv *env, DbCursor *cursor, bool finishes) {
  Command *command = (Command *)cursor;
  if (!command)
    return DTSX_OK;
  Server *server = session_of(command)->server;
  sql_enter(server);
  DtsxStatus status = finishes ? finish(env, command) : DTSX_OK;
  close_command(command);
  return sql_leave(server, status);
}

const DbDriver tsql_driver = {.execute = execute,
                              .fetch = fetch,
                              .split = split,
                              .next_result = next_result,
                              .close_cursor = close_cursor,
                              .close = sql_session_close};

void tsql_print_cell(Buffer *out, const DbCursor *cursor, size_t column, const DtsxValue *value) {
  sql_print_value(out, ((const Command *)cursor)->description->types[column], value);
}
