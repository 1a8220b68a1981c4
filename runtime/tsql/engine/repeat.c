/* Runs one query for many sets of parameters, with its batch opened only once. */
#include "runtime/core/machine.h"
#include "runtime/tsql/engine/engine.h"

/* It holds the database's lock meanwhile, and all answers are in memory. */
enum { MOST_NANOSECONDS = 5 * 1000 * 1000, MOST_BYTES = 1 << 20, ANSWERS_PER_LOOK_AT_CLOCK = 4 };

/* False if the query was bound for other types. */
static bool set_parameters(Frame *frame, const DbParameter *parameters) {
  for (size_t i = 0; i < frame->program->parameter_count; i++) {
    Slot *slot = &frame->slots[i];
    if (!sql_same_type(sql_parameter_type(&parameters[i]), slot->type))
      return false;
    sql_set_slot(slot, &parameters[i].value);
  }
  return true;
}

/* `cells` is room to work in. */
static bool answer(DtsxEnv *env, Stream *stream, Buffer *cells, DbAnswer *result) {
  size_t width = stream->query->select->shown, row_size = width * sizeof(DtsxValue);
  sql_close_scan(&stream->scan);
  if (sql_open_scan(env, stream->scan.frame, stream->query->select, &stream->scan) != DTSX_OK)
    return false;
  cells->size = 0;
  for (bool found = true; found; cells->size += found ? row_size : 0) {
    DtsxValue *row = (void *)buffer_room(cells, row_size);
    if (env->arena.footprint + cells->size > MOST_BYTES ||
        sql_scan(env, &stream->scan, row, width, &found) != DTSX_OK)
      return false;
  }
  *result = (DbAnswer){memcpy(arena_alloc(&env->arena, cells->size), cells->bytes, cells->size),
                       stream->scan.count};
  return true;
}

static size_t answer_in_turn(DtsxEnv *env, Stream *stream, const DbRepeats *repeats) {
  const DbCommand *command = &repeats->command;
  int64_t deadline = machine_nanoseconds() + MOST_NANOSECONDS;
  Buffer cells = {0};
  size_t count = 0;
  while (
      count < repeats->count &&
      set_parameters(stream->scan.frame, command->parameters + count * command->parameter_count) &&
      answer(env, stream, &cells, &repeats->answers[count]))
    if (++count % ANSWERS_PER_LOOK_AT_CLOCK == 0 && machine_nanoseconds() > deadline)
      break;
  buffer_free(&cells);
  return count;
}

static void keep_columns(Arena *arena, const DbCursor *cursor, DbRepeats *repeats) {
  DtsxColumn *columns = ARENA_ARRAY(arena, DtsxColumn, cursor->column_count);
  for (size_t i = 0; i < cursor->column_count; i++)
    columns[i] =
        (DtsxColumn){arena_string(arena, cursor->columns[i].name), cursor->columns[i].type};
  repeats->columns = columns;
  repeats->column_count = cursor->column_count;
  repeats->shape = cursor->shape;
}

void tsql_repeat(DtsxEnv *env, DbSession *session, DbRepeats *repeats) {
  Server *server = ((Session *)session)->server;
  DbCursor *cursor = NULL;
  size_t count = 0;
  sql_enter(server);
  if (tsql_driver.execute(env, session, &repeats->command, &cursor, NULL) == DTSX_OK && cursor &&
      cursor->is_repeatable) {
    keep_columns(&env->arena, cursor, repeats);
    count = answer_in_turn(env, sql_cursor_stream(cursor), repeats);
  }
  repeats->count = count;
  sql_leave(server, tsql_driver.close_cursor(env, cursor, false));
  env_clear_fault(env);
}
