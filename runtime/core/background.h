/* One thread for a run's work ahead of need. It stays, since a new thread for each job would begin
 * with a cold cache, and often on its starter's processor. */
#ifndef RUNTIME_CORE_BACKGROUND_H
#define RUNTIME_CORE_BACKGROUND_H

#include "runtime/core/run.h"

/* The caller sets `run`, and zeroes the rest. */
typedef struct BackgroundJob {
  void (*run)(struct BackgroundJob *job);
  struct BackgroundJob *next;
  bool is_done;
} BackgroundJob;

/* Jobs run in the order that they start. False if the machine refuses a thread. */
bool background_start(Run *run, BackgroundJob *job);

/* Call it once for each job that started. */
void background_wait(Run *run, BackgroundJob *job);

#endif
