#include "runtime/core/run.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>

#include "runtime/core/machine.h"

enum { COMMIT_GROUP_NANOSECONDS = 250 * 1000 * 1000, RECENT_SERVICES = 61 };

typedef struct OpenService {
  struct OpenService *older;
  const Service *service;
  void *state;
} OpenService;

typedef struct PostponedWarning {
  DiagCode code;
  const char *message;
} PostponedWarning;

struct Run {
  const RunOptions *options;
  pthread_mutex_t lock; /* for adding a service, and for the warnings */
  _Atomic(OpenService *) services;
  _Atomic(OpenService *) recent[RECENT_SERVICES]; /* by the address of the Service */
  _Atomic int64_t group_start;
  bool is_shared;
  atomic_bool has_warned;
  Arena arena;
  LIST(PostponedWarning) warnings;
};

/* A signal comes to the process, not to a run. */
static atomic_int caught_signal;

Run *run_open(const RunOptions *options) {
  Run *run = memory_alloc(sizeof *run);
  *run = (Run){
      .options = options, .lock = PTHREAD_MUTEX_INITIALIZER, .group_start = machine_nanoseconds()};
  return run;
}

void run_close(Run *run) {
  if (!run)
    return;
  for (OpenService *open = run->services; open; open = open->older)
    if (open->service->closes_early)
      open->service->close(open->state);
  for (OpenService *open; (open = run->services); free(open)) {
    if (open->service->close && !open->service->closes_early)
      open->service->close(open->state);
    run->services = open->older;
    run->recent[(uintptr_t)open->service % RECENT_SERVICES] = NULL;
    free(open->state);
  }
  arena_free(&run->arena);
  free(run);
}

const RunOptions *run_options(const Run *run) {
  return run->options;
}

DtsxEnv run_env(Run *run) {
  return (DtsxEnv){
      .run = run, .date_order = run->options->date_order, .fixed_now = run->options->fixed_now};
}

static void *find_state(Run *run, const Service *service) {
  _Atomic(OpenService *) *recent = &run->recent[(uintptr_t)service % RECENT_SERVICES];
  OpenService *open = *recent;
  if (open && open->service == service)
    return open->state;
  for (open = run->services; open && open->service != service;)
    open = open->older;
  atomic_store_explicit(recent, open, memory_order_release);
  return open ? open->state : NULL;
}

void *run_service(Run *run, const Service *service) {
  void *state = find_state(run, service);
  if (state)
    return state;
  pthread_mutex_lock(&run->lock);
  state = find_state(run, service);
  if (!state) {
    state = memory_zeroed(1, service->state_size);
    if (service->open)
      service->open(state);
    OpenService *open = memory_alloc(sizeof *open);
    *open = (OpenService){run->services, service, state};
    run->services = open;
  }
  pthread_mutex_unlock(&run->lock);
  return state;
}

void service_open_lock(void *state) {
  pthread_mutex_init(state, NULL);
}

void run_lock(const Run *run, pthread_mutex_t *lock) {
  if (run->is_shared)
    pthread_mutex_lock(lock);
}

void run_unlock(const Run *run, pthread_mutex_t *lock) {
  if (run->is_shared)
    pthread_mutex_unlock(lock);
}

void run_share(Run *run) {
  if (!run->is_shared)
    run->is_shared = true;
}

DtsxStatus run_flush(DtsxEnv *env) {
  for (OpenService *open = env->run->services; open; open = open->older)
    if (open->service->flush)
      TRY(open->service->flush(env, open->state));
  return DTSX_OK;
}

DtsxStatus run_sync(DtsxEnv *env) {
  for (OpenService *open = env->run->services; open; open = open->older)
    if (open->service->sync)
      TRY(open->service->sync(env, open->state));
  return DTSX_OK;
}

DtsxStatus run_end_group(DtsxEnv *env) {
  for (unsigned rank = RANK_FILES; rank <= RANK_AFTER_DATABASE; rank++)
    for (OpenService *open = env->run->services; open; open = open->older)
      if (open->service->commit && open->service->commit_rank == rank)
        TRY(open->service->commit(env, open->state));
  env->run->group_start = machine_nanoseconds();
  return DTSX_OK;
}

DtsxStatus run_commit(DtsxEnv *env) {
  TRY(run_end_group(env));
  return run_sync(env);
}

DtsxStatus run_end_turn(DtsxEnv *env) {
  if (machine_rough_nanoseconds() - env->run->group_start < COMMIT_GROUP_NANOSECONDS)
    return DTSX_OK;
  return run_end_group(env);
}

bool run_allows(const Run *run, DiagCode code) {
  FOR_EACH(allowed, run->options->allowed)
    if (strtol(allowed + (strncasecmp(allowed, "DTSX", 4) == 0 ? 4 : 0), NULL, 10) == code)
      return true;
  return false;
}

void run_postpone_warning(Run *run, DiagCode code, const char *message) {
  pthread_mutex_lock(&run->lock);
  LIST_ADD(&run->arena, run->warnings, (PostponedWarning){code, message});
  run->has_warned = true;
  pthread_mutex_unlock(&run->lock);
}

bool run_take_warning(DtsxEnv *env) {
  Run *run = env->run;
  if (!run->has_warned)
    return false;
  pthread_mutex_lock(&run->lock);
  bool has_one = run->warnings.count > 0;
  if (has_one) {
    PostponedWarning warning = run->warnings.items[--run->warnings.count];
    env_fail(env, DTSX_FAILED, warning.code, "%s", warning.message);
  }
  pthread_mutex_unlock(&run->lock);
  return has_one;
}

static void note_signal(int number) {
  caught_signal = number;
}

void run_catch_signals(void) {
  /* A second signal kills the process, which loses no more than the open commit group. */
  struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  /* These two become errors of the write that caused them. */
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

DtsxStatus run_check_cancelled(DtsxEnv *env) {
  if (!caught_signal)
    return DTSX_OK;
  return env_fail(env, DTSX_CANCELLED, DIAG_CANCELLED, "cancelled by %s",
                  caught_signal == SIGINT ? "SIGINT" : "SIGTERM");
}
