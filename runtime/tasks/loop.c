/* For Loop and Foreach Loop. */
#include <unistd.h>
#include <xxhash.h>

#include "runtime/core/progress.h"
#include "runtime/restart/shard.h"
#include "runtime/restart/track.h"
#include "runtime/tasks/turns.h"
#include "runtime/value/compare.h"

static DtsxScope between_turns(DtsxScope *loop) {
  return scope_scratch(loop, workspace_below(loop->workspace));
}

static DtsxStatus run_body(DtsxScope *loop) {
  TRY(dtsx_run_children(loop, scope_env(loop)));
  return run_check_cancelled(scope_env(loop));
}

/* Only the outermost loop's turn is a whole piece of work: an inner one may end between a file's
 * rows and its control row. */
static DtsxStatus end_turn(DtsxScope *loop) {
  return loop->in_loop || loop->instance->execution->transactions ? DTSX_OK
                                                                  : run_end_turn(scope_env(loop));
}

static bool may_go_on(const DtsxScope *loop) {
  return !scope_has_failed(loop) && !scope_is_stopped(loop);
}

/* Does the work, if there is any, and then the test. False if either failed. */
static bool advance(DtsxScope *scope, DtsxWork *work, DtsxExpression *test, bool *is_true) {
  DtsxScope scratch = between_turns(scope);
  DtsxStatus status = work ? work(&scratch, scope_env(&scratch)) : DTSX_OK;
  if (status == DTSX_OK) {
    track_set_phase(scope, LOOP_BEFORE_TEST);
    status = scope_test(&scratch, test, is_true);
  }
  return scope_end_scratch(&scratch, status);
}

DtsxStatus dtsx_for_loop(DtsxScope *scope, const DtsxForLoop *loop) {
  LoopPhase phase = track_phase(scope);
  bool is_in_turn = phase == LOOP_IN_TURN;
  for (DtsxWork *work = phase == LOOP_NOT_BEGUN ? loop->start : NULL; may_go_on(scope);
       work = loop->step) {
    if (!is_in_turn && !advance(scope, work, loop->test, &is_in_turn))
      return DTSX_FAILED;
    if (!is_in_turn)
      break;
    track_set_phase(scope, LOOP_IN_TURN);
    TRY(run_body(scope));
    TRY(end_turn(scope));
    is_in_turn = false;
  }
  return DTSX_OK;
}

static DtsxStatus map_whole_item(DtsxScope *scope, const DtsxSlot *variable, const Item *item) {
  Recordset *row = recordset_new(item->columns, item->column_count);
  recordset_add(row, item->cells, NULL);
  DtsxStatus status =
      dtsx_slot_write(scope, variable, &(DtsxType){.kind = DT_OBJECT}, &(DtsxValue){.object = row});
  shared_release(&row->shared);
  return status;
}

static DtsxStatus map_column(DtsxScope *scope, const DtsxMapping *mapping, const Item *item,
                             size_t number) {
  DtsxEnv *env = scope_env(scope);
  if (mapping->column < 0 && item->column_count != 1)
    return map_whole_item(scope, mapping->variable, item);
  size_t column = (size_t)MAX(mapping->column, 0);
  if (column >= item->column_count) {
    env_fail(env, DTSX_FAILED, DIAG_ENUMERATOR,
             "%s is mapped to index %zu, but item %zu has %zu value%s", mapping->variable->name,
             column, number, item->column_count, item->column_count == 1 ? "" : "s");
    env_hint(env, "indexes start at 0");
    return DTSX_FAILED;
  }
  const DtsxColumn *described = &item->columns[column];
  DtsxStatus status =
      dtsx_slot_write(scope, mapping->variable, &described->type, &item->cells[column]);
  if (status != DTSX_OK)
    env_data(env, "row %zu, column %s (index %zu)", number, described->name, column);
  if (status != DTSX_OK && value_is_null(&item->cells[column]))
    env_hint(env, "replace NULL in the query, or map the column to an Object variable");
  return status;
}

static bool map_item(DtsxScope *scope, const DtsxForeachLoop *loop, const Item *item,
                     size_t number) {
  DtsxScope scratch = between_turns(scope);
  DtsxStatus status = DTSX_OK;
  if (item->file)
    scope_note(&scratch, "%s", item->file->shown);
  for (int32_t i = 0; i < loop->mapping_count && status == DTSX_OK; i++)
    status = map_column(&scratch, &loop->mappings[i], item, number);
  return scope_end_scratch(&scratch, status);
}

static DtsxStatus end_progress(DtsxEnv *env, void *data, bool succeeded) {
  (void)data, (void)succeeded;
  progress_turn(env->run, "", 0, 0);
  return DTSX_OK;
}

/* An item is known by what it holds, since others may come and go between two runs. */
static uint64_t item_hash(const Item *item) {
  if (item->file)
    return XXH3_64bits(item->file->written, strlen(item->file->written));
  uint64_t hash = 0;
  for (size_t i = 0; i < item->column_count; i++)
    if (item->columns[i].type.kind != DT_OBJECT)
      hash = value_hash(item->columns[i].type.kind, &item->cells[i], hash);
  return XXH3_64bits(&hash, sizeof hash);
}

static DtsxStatus run_item(DtsxScope *loop) {
  long commits = track_commits(loop);
  TRY(run_body(loop));
  /* Whatever moves or deletes a file commits first. */
  if (may_go_on(loop))
    track_end_item(loop, loop->file && track_commits(loop) != commits &&
                             access(loop->file->local, F_OK) != 0);
  return end_turn(loop);
}

/* Ends the turn in which the last run stopped, with its variables, even if its file has been moved
 * since. Then counts how often each item has been finished. */
static DtsxStatus resume_items(DtsxScope *loop, Map *finished) {
  Arena *arena = &scope_env(loop)->arena;
  const Mark *mark = loop->mark;
  if (mark && mark_has_work_inside(mark))
    TRY(run_item(loop));
  for (size_t at = 0; mark && at + sizeof(uint64_t) <= mark->items.size; at += sizeof(uint64_t)) {
    size_t **count =
        (size_t **)map_entry(arena, finished, mark->items.bytes + at, sizeof(uint64_t));
    if (!*count)
      *count = ARENA_NEW(arena, size_t);
    ++**count;
  }
  return DTSX_OK;
}

DtsxStatus dtsx_foreach_loop(DtsxScope *scope, const DtsxForeachLoop *loop) {
  if (!scope->in_loop)
    scope_defer(scope, end_progress, NULL);
  Turns *turns = scope->turns = ARENA_NEW(&scope_env(scope)->arena, Turns);
  *turns = (Turns){.scope = scope, .loop = loop};
  const DtsxItems *items = &turns->items;
  Map finished = {0};
  TRY(loop->enumerate(scope, loop->spec, &turns->items));
  TRY(resume_items(scope, &finished));
  for (size_t i = 0; i < items->list.count && may_go_on(scope); i++) {
    const Item *item = &items->list.items[i];
    uint64_t hash = item_hash(item);
    size_t *times_finished = map_find(&finished, &hash, sizeof hash);
    if (times_finished && *times_finished) {
      --*times_finished;
    } else if (shard_takes(scope, hash)) {
      scope->file = item->file;
      turns->index = i;
      if (!scope->in_loop)
        progress_turn(scope_env(scope)->run, item->file ? "file" : "item", i + 1,
                      items->list.count);
      track_begin_item(scope, hash);
      if (!map_item(scope, loop, item, i + 1))
        return DTSX_FAILED;
      TRY(run_item(scope));
    }
  }
  return DTSX_OK;
}
