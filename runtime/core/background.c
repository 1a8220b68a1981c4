#include "runtime/core/background.h"

#include <pthread.h>

typedef struct Background {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  pthread_t thread;
  BackgroundJob *first, *last;
  bool has_thread, is_closing;
} Background;

static void *run_jobs(void *state) {
  Background *background = state;
  pthread_mutex_lock(&background->lock);
  while (!background->is_closing) {
    BackgroundJob *job = background->first;
    if (!job) {
      pthread_cond_wait(&background->changed, &background->lock);
      continue;
    }
    background->first = job->next;
    pthread_mutex_unlock(&background->lock);
    job->run(job);
    pthread_mutex_lock(&background->lock);
    job->is_done = true;
    pthread_cond_broadcast(&background->changed);
  }
  pthread_mutex_unlock(&background->lock);
  return NULL;
}

static void open_background(void *state) {
  Background *background = state;
  *background =
      (Background){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
  background->has_thread = pthread_create(&background->thread, NULL, run_jobs, background) == 0;
}

static void close_background(void *state) {
  Background *background = state;
  pthread_mutex_lock(&background->lock);
  background->is_closing = true;
  pthread_cond_broadcast(&background->changed);
  pthread_mutex_unlock(&background->lock);
  if (background->has_thread)
    pthread_join(background->thread, NULL);
}

static const Service background_service = {
    .state_size = sizeof(Background), .open = open_background, .close = close_background};

bool background_start(Run *run, BackgroundJob *job) {
  Background *background = run_service(run, &background_service);
  if (!background->has_thread)
    return false;
  *job = (BackgroundJob){.run = job->run};
  pthread_mutex_lock(&background->lock);
  *(background->first ? &background->last->next : &background->first) = job;
  background->last = job;
  pthread_mutex_unlock(&background->lock);
  pthread_cond_broadcast(&background->changed);
  return true;
}

void background_wait(Run *run, BackgroundJob *job) {
  Background *background = run_service(run, &background_service);
  pthread_mutex_lock(&background->lock);
  while (!job->is_done)
    pthread_cond_wait(&background->changed, &background->lock);
  pthread_mutex_unlock(&background->lock);
}
