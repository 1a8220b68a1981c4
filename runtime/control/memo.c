#include "runtime/control/memo.h"

#include "runtime/control/execution.h"

/* More would take longer to check than most results take to make. */
enum { MOST_READINGS = 256 };

typedef struct Reading {
  const Cell *cell;
  int64_t stamp;
} Reading;

void memo_note(Memo *memo, const Cell *cell) {
  memo->is_volatile |= !cell || memo->readings.size == MOST_READINGS * sizeof(Reading);
  if (!memo->is_volatile)
    buffer_add(&memo->readings, &(Reading){cell, cell->stamp}, sizeof(Reading));
}

static bool still_holds(const Memo *memo, Execution *execution) {
  const Reading *readings = (const void *)memo->readings.bytes;
  bool holds = memo->result && !memo->is_volatile;
  execution_lock(execution);
  for (size_t i = 0; i < memo->readings.size / sizeof *readings; i++)
    holds &= readings[i].cell->stamp == readings[i].stamp;
  execution_unlock(execution);
  return holds;
}

/* The env works in the memo's own arena meanwhile. */
static DtsxStatus remake(DtsxScope *scope, Memo *memo, MemoMaker *make, const void *input) {
  DtsxEnv *env = scope_env(scope);
  Arena own = env->arena;
  arena_reset(&memo->arena);
  env->arena = memo->arena;
  env->has_read_clock = memo->is_volatile = false;
  memo->readings.size = 0;
  scope->workspace->memo = memo;
  DtsxStatus status = make(scope, input, &memo->result);
  scope->workspace->memo = NULL;
  memo->is_volatile |= env->has_read_clock || status != DTSX_OK;
  memo->arena = env->arena;
  env->arena = own;
  return status;
}

/* Parallel branches may each be running the same handler. */
DtsxStatus memo_get(DtsxScope *scope, MemoMaker *make, const void *input, void **result) {
  if (!scope->in_loop || scope->in_handler)
    return make(scope, input, result);
  Memo *memo = &scope->instance->memos[scope->executable->index];
  if (!still_holds(memo, scope->instance->execution))
    TRY(remake(scope, memo, make, input));
  *result = memo->result;
  return DTSX_OK;
}

void memo_free(Memo *memo) {
  arena_free(&memo->arena);
  buffer_free(&memo->readings);
}
