/* Runs a container's children as its precedence constraints allow.
 *
 * Children start in the order in which they become ready, and in the package's order when they do
 * so together. Where branches may run at once, extra threads take from the same queue. */
#include <stdlib.h>

#include "runtime/restart/shard.h"
#include "runtime/restart/track.h"

enum { STARTED = -1 };

typedef struct Schedule {
  DtsxScope *container;
  int32_t *awaited; /* by child: the constraints that must still hold, or STARTED */
  int32_t *queue;
  Mark *marks;        /* by child, or NULL */
  int32_t first, end; /* the part of the queue that waits */
  int32_t running;
  Buffer threads;
} Schedule;

static void enqueue(Schedule *schedule, int32_t child) {
  schedule->awaited[child] = STARTED;
  schedule->queue[schedule->end++] = child;
}

DtsxStatus scope_test(DtsxScope *scope, DtsxExpression *condition, bool *is_true) {
  DtsxValue truth;
  TRY(condition(scope, scope_env(scope), &truth));
  if (value_is_null(&truth))
    return env_fail(scope_env(scope), DTSX_FAILED, DIAG_VARIABLE_VALUE, "the condition is NULL");
  *is_true = truth.integer;
  return DTSX_OK;
}

static bool holds(DtsxScope *container, Workspace *workspace, const DtsxConstraint *constraint,
                  DtsxResult result) {
  bool result_fits = constraint->ignores_result || constraint->result == result ||
                     constraint->result == DTSX_COMPLETION;
  if (!constraint->expression || result_fits == constraint->either)
    return result_fits;
  DtsxScope scratch = scope_scratch(container, workspace);
  bool is_true = false;
  DtsxStatus status = scope_test(&scratch, constraint->expression, &is_true);
  if (status != DTSX_OK)
    dtsx_fault_at(&workspace->env, constraint->site);
  return scope_end_scratch(&scratch, status) && is_true;
}

/* Under --only, what is left out stands in nobody's way. A run that resumes takes the same ways as
 * the one before it, whatever has become of the variables since. */
static bool lets_pass(DtsxScope *child, int32_t number, DtsxResult result) {
  DtsxScope *container = child->parent;
  const DtsxConstraint *constraint = &child->executable->constraints[number];
  const TaskChoice *choices = child->instance->choices;
  if (child->mark && (size_t)number < child->mark->held.size)
    return child->mark->held.bytes[number];
  return choices[child->executable->index].excluded ||
         choices[container->executable->children[constraint->to]->index].excluded ||
         holds(container, child->workspace, constraint, result);
}

static void run_child(Schedule *schedule, int32_t position, Workspace *workspace) {
  DtsxScope *container = schedule->container;
  const DtsxExecutable *child = container->executable->children[position];
  Execution *execution = container->instance->execution;
  DtsxScope scope = scope_inside(container, child, workspace);
  Mark *mark = scope.mark = schedule->marks ? &schedule->marks[position] : NULL;
  DtsxResult result = track_execute(&scope);
  if (result == DTSX_CANCELED || shard_stops_after(&scope))
    return;
  for (int32_t i = 0; i < child->constraint_count; i++) {
    const DtsxConstraint *constraint = &child->constraints[i];
    int errors = container->errors;
    bool passes = lets_pass(&scope, i, result);
    execution_lock(execution);
    if (mark && mark->facts.finished && mark->held.size == (size_t)i && container->errors == errors)
      buffer_add_byte(&mark->held, passes);
    int32_t *awaited = &schedule->awaited[constraint->to];
    if (passes && *awaited != STARTED && (!constraint->logical_and || --*awaited == 0))
      enqueue(schedule, constraint->to);
    execution_unlock(execution);
  }
}

static void *run_extra_thread(void *argument);

static bool can_start_more(const Schedule *schedule) {
  return schedule->first < schedule->end && !scope_is_stopped(schedule->container);
}

/* A transaction has one connection to each database, so its tasks take turns. So do a handler's,
 * since its raiser may be running alone. */
static void add_thread_if_useful(Schedule *schedule) {
  Instance *instance = schedule->container->instance;
  pthread_t thread;
  if (instance->spare_threads > 0 && !schedule->container->transaction &&
      !schedule->container->in_handler && can_start_more(schedule) &&
      pthread_create(&thread, NULL, run_extra_thread, schedule) == 0) {
    instance->spare_threads--;
    buffer_add(&schedule->threads, &thread, sizeof thread);
  }
}

/* Called, and returns, with the lock held. */
static void run_ready_children(Schedule *schedule, Workspace *workspace) {
  const DtsxScope *container = schedule->container;
  Execution *execution = container->instance->execution;
  while (can_start_more(schedule)) {
    int32_t child = schedule->queue[schedule->first++];
    schedule->running++;
    add_thread_if_useful(schedule);
    execution_unlock(execution);
    run_child(schedule, child, workspace);
    execution_lock(execution);
    schedule->running--;
    if (schedule->threads.size)
      pthread_cond_broadcast(&execution->branch_ended);
  }
}

static void *run_extra_thread(void *argument) {
  Schedule *schedule = argument;
  Instance *instance = schedule->container->instance;
  Workspace workspace = {.env = run_env(instance->execution->run)};
  execution_lock(instance->execution);
  run_ready_children(schedule, &workspace);
  instance->spare_threads++;
  execution_unlock(instance->execution);
  workspace_free(&workspace);
  return NULL;
}

DtsxStatus dtsx_run_children(DtsxScope *scope, DtsxEnv *env) {
  (void)env;
  const DtsxExecutable *executable = scope->executable;
  Execution *execution = scope->instance->execution;
  size_t count = (size_t)executable->child_count;
  int32_t *room = (void *)buffer_room(&scope->workspace->schedule, 2 * count * sizeof *room);
  Schedule schedule = {.container = scope,
                       .awaited = room,
                       .queue = room + count,
                       .marks = marks_inside(scope, count)};
  for (int32_t i = 0; i < executable->child_count; i++) {
    schedule.awaited[i] = executable->children[i]->required_inputs;
    if (!executable->children[i]->has_inputs)
      enqueue(&schedule, i);
  }

  Workspace *workspace = workspace_below(scope->workspace);
  execution_lock(execution);
  for (run_ready_children(&schedule, workspace); schedule.running;
       run_ready_children(&schedule, workspace))
    pthread_cond_wait(&execution->branch_ended, &execution->lock);
  execution_unlock(execution);

  for (size_t i = 0; i < schedule.threads.size / sizeof(pthread_t); i++)
    pthread_join(((pthread_t *)(void *)schedule.threads.bytes)[i], NULL);
  buffer_free(&schedule.threads);
  return execution->cancelled ? DTSX_CANCELLED : DTSX_OK;
}

DtsxStatus dtsx_run_alone(DtsxScope *scope, DtsxWork *work) {
  pthread_mutex_t *lock = &scope->instance->execution->alone;
  pthread_mutex_lock(lock);
  scope->did_work = false;
  DtsxStatus status = work(scope, scope_env(scope));
  pthread_mutex_unlock(lock);
  return status;
}
