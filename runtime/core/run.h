/* One run of a package and its children: its options, and what its tasks share. */
#ifndef RUNTIME_CORE_RUN_H
#define RUNTIME_CORE_RUN_H

#include <pthread.h>

#include "runtime/core/options.h"

/* State that a part of the runtime keeps for a whole run, such as open files or databases. It is
 * made on first use, so an executable links only the parts that its package reaches. */
typedef struct Service {
  size_t state_size;
  void (*open)(void *state); /* it starts zeroed; any of these may be NULL */

  /* Writes out what it has buffered for files, which something else is about to look at. */
  DtsxStatus (*flush)(DtsxEnv *env, void *state);

  /* Has the disk take the files that are finished, before something comes to depend on them. */
  DtsxStatus (*sync)(DtsxEnv *env, void *state);

  /* Makes the work of the tasks that have ended last. Lower ranks go first. */
  DtsxStatus (*commit)(DtsxEnv *env, void *state);
  enum { RANK_FILES, RANK_DATABASE, RANK_AFTER_DATABASE } commit_rank;

  void (*close)(void *state); /* the newest first, */
  bool closes_early;          /* but these before the rest, since they use newer ones */
} Service;

/* The `open` of a state that begins with its mutex. */
void service_open_lock(void *state);

/* The options must outlive it. */
Run *run_open(const RunOptions *options);
void run_close(Run *run);

const RunOptions *run_options(const Run *run);

/* A new env for one thread of this run; free it with env_free. */
DtsxEnv run_env(Run *run);

void *run_service(Run *run, const Service *service);

/* For what only tasks use: these do nothing while all tasks run on one thread, which makes the
 * turns of a loop much cheaper. Call run_share, with no such lock held, before a second thread
 * joins in. */
void run_lock(const Run *run, pthread_mutex_t *lock);
void run_unlock(const Run *run, pthread_mutex_t *lock);
void run_share(Run *run);

/* path_resolve calls it, so whoever has a new Path sees all that the run has written. */
DtsxStatus run_flush(DtsxEnv *env);

/* Makes the files that the run has finished outlast a power cut. */
DtsxStatus run_sync(DtsxEnv *env);

/* Ends the commit group. Files are synced only if a database has changes to commit. */
DtsxStatus run_end_group(DtsxEnv *env);

/* The same, with files always synced. Call it before anything that cannot be undone: a move, mail,
 * a process. */
DtsxStatus run_commit(DtsxEnv *env);

/* At the end of a loop's turn: ends the commit group if it is old enough. */
DtsxStatus run_end_turn(DtsxEnv *env);

/* Whether --allow names this diagnostic. */
bool run_allows(const Run *run, DiagCode code);

/* For code that has no scope, on any thread: the next task to end takes the warning, as a fault in
 * its env, and reports it. The message must outlive the run. */
void run_postpone_warning(Run *run, DiagCode code, const char *message);
bool run_take_warning(DtsxEnv *env);

/* Makes SIGINT and SIGTERM cancel the process's runs; long loops call run_check_cancelled. */
void run_catch_signals(void);
DtsxStatus run_check_cancelled(DtsxEnv *env);

#endif
