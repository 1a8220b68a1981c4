#include "runtime/restart/state_store.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "runtime/files/journal.h"

static int open_own(const char *path, int flags) {
  int descriptor =
      open(path, flags | O_RDWR | O_APPEND | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
    return descriptor;
  close(descriptor);
  errno = EWOULDBLOCK;
  return -1;
}

DtsxStatus state_open(DtsxEnv *env, StateStore *store, Buffer *state) {
  if (store->path)
    store->descriptor =
        store->only_reads ? open(store->path, O_RDONLY | O_CLOEXEC) : open_own(store->path, 0);
  store->is_busy = store->path && store->descriptor < 0 && errno != ENOENT;
  if (store->is_busy)
    store->path = NULL;
  if (store->database)
    TRY(store->table->read(env, store->database, store->name, state));
  store->is_in_table = state->size > 0;
  if (!store->is_in_table && store->descriptor >= 0 &&
      !buffer_read(state, store->descriptor, SSIZE_MAX))
    return env_fail_errno(env, "read", store->path);
  return DTSX_OK;
}

bool state_exists(const StateStore *store) {
  return store->is_in_table || store->descriptor >= 0;
}

bool state_create_file(StateStore *store) {
  if (store->descriptor < 0 && store->path)
    store->descriptor = open_own(store->path, O_CREAT);
  return store->descriptor >= 0;
}

static bool write_all(int descriptor, const Buffer *bytes) {
  return write_parts(descriptor, &(struct iovec){bytes->bytes, bytes->size}, 1, -1);
}

static bool replace_file(Arena *arena, StateStore *store, const Buffer *bytes) {
  const char *path = hidden_path(arena, store->path, "new");
  int descriptor = open_own(path, O_CREAT | O_TRUNC);
  if (descriptor < 0)
    return false;
  bool is_replaced = write_all(descriptor, bytes) && rename(path, store->path) == 0;
  int error = errno;
  if (is_replaced) {
    close(store->descriptor);
    store->descriptor = descriptor;
  } else {
    unlink(path);
    close(descriptor);
  }
  errno = error;
  return is_replaced;
}

DtsxStatus state_write_file(DtsxEnv *env, StateStore *store, const Buffer *bytes, bool replaces) {
  if (replaces ? replace_file(&env->arena, store, bytes) : write_all(store->descriptor, bytes))
    return DTSX_OK;
  return env_fail_errno(env, "save the run's progress in", store->path);
}

DtsxStatus state_remove_from_table(DtsxEnv *env, StateStore *store) {
  if (!store->is_in_table)
    return DTSX_OK;
  TRY(store->table->write(env, store->database, store->name, &(Buffer){0}, true));
  store->is_in_table = false;
  return run_end_group(env);
}

DtsxStatus state_remove(DtsxEnv *env, StateStore *store) {
  TRY(state_remove_from_table(env, store));
  if (store->descriptor >= 0 && unlink(store->path) != 0 && errno != ENOENT)
    return env_fail_errno(env, "remove", store->path);
  state_close(store);
  return DTSX_OK;
}

void state_close(StateStore *store) {
  if (store->descriptor >= 0)
    close(store->descriptor);
  store->descriptor = -1;
}
