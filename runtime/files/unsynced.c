#include "runtime/files/unsynced.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pthread.h>
#include <unistd.h>

#include "runtime/base/map.h"

typedef struct Unsynced {
  pthread_mutex_t lock;
  Arena arena;
  Map known;
  StringList files, folders;
} Unsynced;

static void forget_all(void *state) {
  Unsynced *unsynced = state;
  arena_free(&unsynced->arena);
  unsynced->known = (Map){0};
  unsynced->files = unsynced->folders = (StringList){0};
}

static int start_writing(int descriptor) {
  sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
  return 0;
}

/* Passes over what has gone since, what may not be read, and file systems that cannot sync. */
static DtsxStatus call_on_each(DtsxEnv *env, const StringList *paths, int (*call)(int descriptor)) {
  FOR_EACH(path, *paths) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool failed = descriptor < 0 ? errno != ENOENT && errno != EACCES
                                 : call(descriptor) != 0 && errno != EINVAL;
    DtsxStatus status = failed ? env_fail_errno(env, "write", path) : DTSX_OK;
    if (descriptor >= 0)
      close(descriptor);
    TRY(status);
  }
  return DTSX_OK;
}

/* With all of them under way, the file system commits its journal once instead of for each. */
static DtsxStatus sync_paths(DtsxEnv *env, Unsynced *unsynced) {
  TRY(call_on_each(env, &unsynced->files, start_writing));
  TRY(call_on_each(env, &unsynced->files, fdatasync));
  TRY(call_on_each(env, &unsynced->folders, fsync));
  forget_all(unsynced);
  return DTSX_OK;
}

static DtsxStatus sync_all(DtsxEnv *env, void *state) {
  Unsynced *unsynced = state;
  pthread_mutex_lock(&unsynced->lock);
  DtsxStatus status = sync_paths(env, unsynced);
  pthread_mutex_unlock(&unsynced->lock);
  return status;
}

static const Service unsynced_service = {.state_size = sizeof(Unsynced),
                                         .open = service_open_lock,
                                         .sync = sync_all,
                                         .close = forget_all};

static void add_once(Unsynced *unsynced, StringList *list, const char *path) {
  void **known = map_entry(&unsynced->arena, &unsynced->known, path, strlen(path));
  if (!*known) {
    *known = arena_string(&unsynced->arena, path);
    LIST_ADD(&unsynced->arena, *list, *known);
  }
}

void unsynced_add(Run *run, const char *local_path) {
  Unsynced *unsynced = run_service(run, &unsynced_service);
  Buffer copy = {0};
  buffer_add_string(&copy, local_path);
  pthread_mutex_lock(&unsynced->lock);
  add_once(unsynced, &unsynced->files, local_path);
  add_once(unsynced, &unsynced->folders, dirname((char *)buffer_string(&copy)));
  pthread_mutex_unlock(&unsynced->lock);
  buffer_free(&copy);
}
