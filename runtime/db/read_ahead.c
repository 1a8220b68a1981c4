/* Turns are answered in blocks: the loop uses one while a thread fills the next. A block has no
 * more turns than have passed since the database last changed, so at worst half of the work is
 * wasted. */
#include "runtime/db/read_ahead.h"

#include <stdlib.h>

#include "runtime/core/background.h"
#include "runtime/db/command.h"
#include "runtime/tasks/turns.h"
#include "runtime/value/compare.h"

enum { FEWEST_TURNS = 32, MOST_TURNS = 1024 }; /* in a block */

typedef struct Block {
  BackgroundJob job;
  struct ReadAhead *owner;
  DtsxEnv env;
  size_t first_turn;
  DbRepeats repeats;
} Block;

typedef struct ReadAhead {
  DbCursor cursor; /* over one answer */
  DbAnswer unread;
  struct ReadAhead *next;
  Turns *turns;
  Arena arena;
  const DtsxDatabaseSource *source;
  const Pool *pool;
  const char *sql;
  const DbEngine *engine;
  DbSession *session;
  uint64_t version;
  size_t steady_turns; /* that have seen this version */
  bool has_given_up;
  Block blocks[2], *used, *filled;
  bool is_filling;
} ReadAhead;

static DtsxStatus fetch(DtsxEnv *env, DbCursor *cursor, DtsxValue *const *rows, size_t room,
                        size_t *count) {
  (void)env;
  DbAnswer *unread = &((ReadAhead *)cursor)->unread;
  *count = MIN(room, unread->row_count);
  for (size_t i = 0; i < *count; i++, unread->row_count--, unread->cells += cursor->column_count)
    memcpy(rows[i], unread->cells, cursor->column_count * sizeof **rows);
  return DTSX_OK;
}

static DtsxStatus close_cursor(DtsxEnv *env, DbCursor *cursor, bool finish) {
  (void)env, (void)cursor, (void)finish;
  return DTSX_OK;
}

static const DbDriver answer_driver = {.fetch = fetch, .close_cursor = close_cursor};
static DbSession answer_session = {.driver = &answer_driver};

static void fill(BackgroundJob *job) {
  Block *block = (Block *)job;
  block->owner->engine->repeat(&block->env, block->owner->session, &block->repeats);
}

static void wait_until_filled(ReadAhead *ahead) {
  if (ahead->is_filling)
    background_wait(ahead->filled->env.run, &ahead->filled->job);
  ahead->is_filling = false;
}

static void drop_answers(ReadAhead *ahead) {
  wait_until_filled(ahead);
  ahead->used->repeats.count = ahead->filled->repeats.count = ahead->steady_turns = 0;
}

/* A parameter that the loop does not set is taken to stay as it is. */
static bool guess_parameters(DtsxEnv *env, const ReadAhead *ahead, const DbCommand *now,
                             size_t turn, DbParameter *guesses) {
  for (size_t i = 0; i < now->parameter_count; i++) {
    const DtsxType *type = &now->parameters[i].type;
    const DtsxValue *value = &now->parameters[i].value;
    guesses[i] = now->parameters[i];
    if (!turns_foresee(ahead->turns, turn, ahead->source->parameters[i].variable, &type, &value))
      guesses[i].value = value_keep(&env->arena, type->kind, value);
    else if (parameter_set(env, &guesses[i], type, value) != DTSX_OK)
      return false;
  }
  return true;
}

static void start_filling(ReadAhead *ahead, const DbCommand *now, size_t first_turn) {
  Block *block = ahead->filled;
  Arena *arena = &block->env.arena;
  size_t most =
             MIN(MIN(ahead->steady_turns, MOST_TURNS), ahead->turns->items.list.count - first_turn),
         count = 0;
  arena_reset(arena);
  DbParameter *guesses = arena_alloc(arena, most * now->parameter_count * sizeof *guesses);
  while (count < most && guess_parameters(&block->env, ahead, now, first_turn + count,
                                          guesses + count * now->parameter_count))
    count++;
  block->first_turn = first_turn;
  block->repeats = (DbRepeats){.command = {.sql = ahead->sql,
                                           .parameters = guesses,
                                           .parameter_count = now->parameter_count},
                               .version = ahead->version,
                               .answers = arena_alloc(arena, count * sizeof(DbAnswer)),
                               .count = count};
  ahead->is_filling = count && background_start(block->env.run, &block->job);
  if (!ahead->is_filling)
    block->repeats.count = 0;
}

static size_t end_of(const Block *block) {
  return block->first_turn + block->repeats.count;
}

static void use_next_block(ReadAhead *ahead, const DbCommand *now) {
  wait_until_filled(ahead);
  Block *block = ahead->filled;
  ahead->filled = ahead->used;
  ahead->used = block;
  ahead->filled->repeats.count = 0;
  ahead->cursor.columns = block->repeats.columns;
  ahead->cursor.column_count = block->repeats.column_count;
  ahead->cursor.shape = block->repeats.shape;
  if (block->repeats.count && ahead->turns->index < end_of(block))
    start_filling(ahead, now, end_of(block));
}

static bool was_guessed(const DbCommand *command, const DbParameter *guesses) {
  for (size_t i = 0; i < command->parameter_count; i++) {
    const DbParameter *parameter = &command->parameters[i];
    if (memcmp(&parameter->type, &guesses[i].type, sizeof parameter->type) != 0 ||
        !value_identical(parameter->type.kind, &parameter->value, &guesses[i].value))
      return false;
  }
  return true;
}

static ReadAhead *find(const Turns *turns, const Question *question) {
  ReadAhead *ahead = turns ? turns->read_aheads : NULL;
  while (ahead && ahead->source != question->source)
    ahead = ahead->next;
  return ahead;
}

DbCursor *read_ahead_take(DtsxScope *scope, const Question *question) {
  ReadAhead *ahead = find(turns_around(scope), question);
  if (!ahead || ahead->has_given_up)
    return NULL;
  const DbCommand *command = question->command;
  size_t turn = ahead->turns->index;
  ahead->has_given_up = question->pool != ahead->pool || strcmp(command->sql, ahead->sql) != 0;
  if (ahead->has_given_up || ahead->engine->version(scope_env(scope)->run) != ahead->version)
    return NULL;
  if (ahead->is_filling && (!ahead->used->repeats.count || turn >= end_of(ahead->used)))
    use_next_block(ahead, command);
  const Block *block = ahead->used;
  size_t at = turn - block->first_turn;
  if (at >= block->repeats.count)
    return NULL;
  ahead->has_given_up =
      !was_guessed(command, block->repeats.command.parameters + at * command->parameter_count);
  ahead->steady_turns++;
  ahead->unread = block->repeats.answers[at];
  return ahead->has_given_up ? NULL : &ahead->cursor;
}

static DtsxStatus end(DtsxEnv *env, void *data, bool succeeded) {
  (void)env, (void)succeeded;
  ReadAhead *ahead = data;
  wait_until_filled(ahead);
  database_give_back(ahead->turns->scope, ahead->session);
  for (size_t i = 0; i < COUNT_OF(ahead->blocks); i++)
    env_free(&ahead->blocks[i].env);
  arena_free(&ahead->arena);
  free(ahead);
  return DTSX_OK;
}

static ReadAhead *begin(Turns *turns, const Question *question) {
  ReadAhead *ahead = memory_alloc(sizeof *ahead);
  Block block = {.job.run = fill, .owner = ahead, .env = run_env(scope_env(turns->scope)->run)};
  *ahead = (ReadAhead){.cursor.session = &answer_session,
                       .next = turns->read_aheads,
                       .turns = turns,
                       .source = question->source,
                       .pool = question->pool,
                       .engine = pool_route(question->pool)->engine,
                       .blocks = {block, block},
                       .used = &ahead->blocks[0],
                       .filled = &ahead->blocks[1]};
  ahead->sql = arena_string(&ahead->arena, question->command->sql);
  scope_defer(turns->scope, end, ahead);
  return turns->read_aheads = ahead;
}

/* A session that outlasts the task may have settings and temporary tables of its own. */
static bool is_worth_trying(DtsxScope *scope, const Turns *turns, const Question *question) {
  return turns && turns->items.list.count - turns->index > 2 * FEWEST_TURNS &&
         pool_route(question->pool)->engine->repeat && question->command->parameter_count &&
         !question->source->connection->retained && !scope_transaction(scope) &&
         run_options(scope_env(scope)->run)->threads > 1;
}

DtsxStatus read_ahead_note(DtsxScope *scope, const Question *question, const DbCursor *cursor) {
  Turns *turns = turns_around(scope);
  if (!cursor->is_repeatable || !is_worth_trying(scope, turns, question))
    return DTSX_OK;
  ReadAhead *ahead = find(turns, question);
  if (!ahead)
    ahead = begin(turns, question);
  uint64_t version = ahead->engine->version(scope_env(scope)->run);
  if (ahead->steady_turns > FEWEST_TURNS || version != ahead->version)
    drop_answers(ahead);
  ahead->version = version;
  if (ahead->has_given_up || ahead->steady_turns++ < FEWEST_TURNS)
    return DTSX_OK;
  if (!ahead->session)
    TRY(database_borrow(scope, question->source->connection, &ahead->session));
  start_filling(ahead, question->command, turns->index + 1);
  return DTSX_OK;
}
