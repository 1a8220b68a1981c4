#include "runtime/restart/track.h"

#include "runtime/restart/restart.h"
#include "runtime/restart/shard.h"

DtsxStatus track_enter_package(DtsxScope *root, bool keeps_session) {
  Mark *mark = root->mark;
  Instance *instance = root->instance;
  instance->configured_stamp = instance->last_stamp;
  if (!mark)
    return DTSX_OK;
  if (!mark_fits_package(mark, instance->package))
    return env_fail(scope_env(root), DTSX_FAILED, DIAG_CANNOT_RESUME,
                    "cannot resume: %s has changed since the run that stopped",
                    instance->package->file);
  TRY(snapshot_restore_variables(root));
  execution_lock(root->instance->execution);
  mark->instance = instance;
  mark->hash.size = 0;
  buffer_add_string(&mark->hash, instance->package->hash);
  mark->facts.keeps_session = keeps_session;
  mark->facts.did_work |= keeps_session;
  execution_unlock(root->instance->execution);
  return DTSX_OK;
}

void track_leave_package(DtsxScope *root) {
  Mark *mark = root->mark;
  if (!mark || !mark->instance)
    return;
  execution_lock(root->instance->execution);
  snapshot_take_variables(mark);
  mark->instance = NULL;
  execution_unlock(root->instance->execution);
}

/* What a server has done, and what forced a commit, cannot be undone, so it is recorded at once.
 * A move need not be: its mark says enough. */
static bool must_be_saved_now(const DtsxScope *task, long commits_before) {
  const Execution *execution = task->instance->execution;
  return task->did_work && !task->mark->child_count && !execution->transactions &&
         (execution->uses_only_servers ||
          (execution->restart->commits != commits_before && !task->mark->facts.is_moving));
}

/* A failure that the package allows for, such as that of a DROP TABLE, is part of its course: to
 * repeat the task later could undo what has been done since. */
static bool is_to_be_repeated(const DtsxScope *scope, DtsxResult result) {
  for (const DtsxScope *above = scope_above(scope); above && result == DTSX_FAILURE;
       above = scope_above(above))
    if (scope_has_failed(above))
      return true;
  return result == DTSX_CANCELED;
}

long track_commits(const DtsxScope *scope) {
  return scope->mark ? scope->instance->execution->restart->commits : 0;
}

DtsxResult track_execute(DtsxScope *scope) {
  Mark *mark = scope->mark;
  if (mark && mark->facts.finished)
    return (DtsxResult)mark->facts.result;
  if (shard_passes_over(scope))
    return DTSX_SUCCESS;
  if (!mark)
    return scope_execute(scope);
  long commits = track_commits(scope);
  DtsxResult result = scope_execute(scope);
  if (is_to_be_repeated(scope, result) || shard_stops_after(scope))
    return result;
  execution_lock(scope->instance->execution);
  mark->facts.did_work |= scope->did_work;
  mark->facts.passed_errors |= scope->errors > 0;
  mark_finish(mark, result);
  execution_unlock(scope->instance->execution);
  if (!must_be_saved_now(scope, commits))
    return result;
  DtsxScope scratch = scope_scratch(scope->parent, scope->workspace);
  return scope_end_scratch(&scratch, run_commit(scope_env(scope))) ? result : DTSX_FAILURE;
}

static Mark *loop_mark(const DtsxScope *loop) {
  return loop->transaction ? NULL : loop->mark;
}

LoopPhase track_phase(const DtsxScope *loop) {
  return loop_mark(loop) ? (LoopPhase)loop->mark->facts.phase : LOOP_NOT_BEGUN;
}

static void end_turn(DtsxScope *loop) {
  mark_fold(loop->mark);
  loop->mark->facts.passed_errors |= loop->errors > 0;
}

void track_set_phase(DtsxScope *loop, LoopPhase phase) {
  if (!loop_mark(loop))
    return;
  execution_lock(loop->instance->execution);
  if (phase == LOOP_BEFORE_TEST)
    end_turn(loop);
  loop->mark->facts.phase = phase;
  execution_unlock(loop->instance->execution);
}

void track_begin_item(DtsxScope *loop, uint64_t item) {
  if (!loop_mark(loop))
    return;
  execution_lock(loop->instance->execution);
  mark_fold(loop->mark);
  loop->mark->facts.item = item;
  execution_unlock(loop->instance->execution);
}

void track_end_item(DtsxScope *loop, bool is_gone) {
  Mark *mark = loop_mark(loop);
  if (!mark)
    return;
  execution_lock(loop->instance->execution);
  end_turn(loop);
  if (!is_gone)
    buffer_add(&mark->items, &mark->facts.item, sizeof mark->facts.item);
  execution_unlock(loop->instance->execution);
}
