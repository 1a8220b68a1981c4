#include "runtime/files/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/control/connection.h"
#include "runtime/files/journal.h"
#include "runtime/files/unsynced.h"
#include "runtime/files/write_behind.h"

enum {
  /* Writes that end at multiples of this fill the kernel's cache in large pages, at half the cost.
   */
  WRITE_SIZE = 128 << 10,
  LARGE_FILE_SIZE = 4 << 20,
  MOST_RESERVED_AHEAD = 32 << 20,
  MOST_IDLE_FILES = 32
};

typedef enum Method { BY_RENAMING, BY_APPENDING, BY_STREAMING } Method;

typedef struct Outputs {
  pthread_mutex_t lock; /* for the list and for every idle file on it */
  Output *newest;
} Outputs;

struct Output {
  const Run *run;
  Outputs *owner;
  Output *older;
  Arena arena;
  Path path;
  const char *target;    /* the local path, with links followed */
  const char *temporary; /* the replacement, until it is renamed */
  const char *key;       /* what the connection manager said when it was opened, or NULL */
  Method method;
  int descriptor;
  Journal journal;
  Buffer pending;
  WriteBehind *behind; /* of a large replacement; what it has been given counts as written */
  int64_t written;     /* the file's size, without what is pending */
  int64_t use_start;   /* its size when the present use began */
  int64_t reserved;    /* how far it has space on the disk */
  bool in_use, kept, reserves_space, has_old_contents;
  bool is_new;    /* an append made the file, and nothing has been kept yet */
  bool disturbed; /* something else may have touched the file since it was last used */
};

static DtsxStatus fail(DtsxEnv *env, const Output *output) {
  int error = errno;
  if (error == EWOULDBLOCK)
    return env_fail(env, DTSX_FAILED, DIAG_FILE_IN_USE, "another run is still writing %s",
                    output->path.shown);
  env_fail_errno(env, "write", output->path.shown);
  if (error == ENOENT)
    env_hint(env, "create its folder first");
  else if (error == EACCES || error == EROFS)
    env_hint(env, "both the file and its folder must be writable");
  return DTSX_FAILED;
}

/* A write that fails may have been done in part. */
static bool cut_back(Output *output, int64_t size) {
  output->written = size;
  return output->method != BY_APPENDING || ftruncate(output->descriptor, size) == 0;
}

/* Space that is reserved in large steps is cheaper to write. If there is none, the write tells. */
static void reserve_space(Output *output, int64_t end) {
  if (end <= output->reserved || output->written < WRITE_SIZE)
    return;
  output->reserved = end + MIN(end, MOST_RESERVED_AHEAD);
  fallocate(output->descriptor, FALLOC_FL_KEEP_SIZE, output->written,
            output->reserved - output->written);
}

static bool end_writing_behind(Output *output) {
  WriteBehind *behind = output->behind;
  output->behind = NULL;
  return !behind || write_behind_close(behind);
}

static bool write_pending_with(Output *output, const void *bytes, size_t size) {
  bool grows_large =
      output->written < LARGE_FILE_SIZE && output_size(output) + (int64_t)size >= LARGE_FILE_SIZE;
  if (grows_large && output->method == BY_RENAMING && output->written % WRITE_SIZE == 0)
    output->behind = write_behind_open(output->descriptor);
  if (output->behind)
    return write_behind_add(output->behind, output->pending.bytes, output->pending.size) &&
           write_behind_add(output->behind, bytes, size);
  struct iovec parts[] = {{output->pending.bytes, output->pending.size}, {(void *)bytes, size}};
  return write_parts(output->descriptor, parts, COUNT_OF(parts), -1);
}

/* Writes what is pending, and then `bytes`. */
static bool flush_with(Output *output, const void *bytes, size_t size) {
  int64_t end = output_size(output) + (int64_t)size;
  if (end == output->written)
    return true;
  if (output->reserves_space)
    reserve_space(output, end);
  if (output->method == BY_APPENDING && !journal_extend(&output->journal, end))
    return false;
  if (!write_pending_with(output, bytes, size)) {
    int error = errno;
    cut_back(output, output->written);
    errno = error;
    return false;
  }
  output->written = end;
  output->pending.size = 0;
  return true;
}

static bool flush(Output *output) {
  return flush_with(output, NULL, 0) && end_writing_behind(output);
}

static void destroy(Output *output) {
  Output **link = &output->owner->newest;
  while (*link != output)
    link = &(*link)->older;
  *link = output->older;
  end_writing_behind(output);
  if (output->temporary)
    unlink(output->temporary);
  if (output->journal.path && output->journal.descriptor >= 0)
    close(output->journal.descriptor);
  if (output->descriptor >= 0)
    close(output->descriptor);
  buffer_free(&output->pending);
  arena_free(&output->arena);
  free(output);
}

/* Takes back all of an append's commit group. If that fails, the journal stays for the next run. */
static void abandon(Output *output) {
  if (output->method == BY_APPENDING && cut_back(output, output->journal.record.start))
    journal_remove(&output->journal);
  destroy(output);
}

/* Closes an idle file. */
static DtsxStatus retire(DtsxEnv *env, Output *output) {
  if (flush(output) && journal_remove(&output->journal)) {
    if (output->method == BY_APPENDING)
      unsynced_add(env->run, output->target);
    destroy(output);
    return DTSX_OK;
  }
  fail(env, output);
  abandon(output);
  return DTSX_FAILED;
}

/* A stream stays open until the run ends: closing a FIFO would end its reader's input. */
static DtsxStatus settle_idle_files(DtsxEnv *env, Outputs *outputs, bool commit) {
  DtsxStatus status = DTSX_OK;
  run_lock(env->run, &outputs->lock);
  for (Output *output = outputs->newest, *older; output && status == DTSX_OK; output = older) {
    older = output->older;
    if (output->in_use)
      continue;
    output->disturbed = true;
    if (commit && output->method == BY_APPENDING)
      status = retire(env, output);
    else if (!flush(output))
      status = fail(env, output);
  }
  run_unlock(env->run, &outputs->lock);
  return status;
}

static DtsxStatus flush_service(DtsxEnv *env, void *state) {
  return settle_idle_files(env, state, false);
}

static DtsxStatus commit_service(DtsxEnv *env, void *state) {
  return settle_idle_files(env, state, true);
}

/* What is still open was never committed, like the database's work of the same group. */
static void close_service(void *state) {
  Outputs *outputs = state;
  while (outputs->newest)
    abandon(outputs->newest);
  pthread_mutex_destroy(&outputs->lock);
}

static const Service output_service = {.state_size = sizeof(Outputs),
                                       .open = service_open_lock,
                                       .flush = flush_service,
                                       .commit = commit_service,
                                       .commit_rank = RANK_FILES,
                                       .close = close_service};

static void begin_use(Output *output) {
  output->in_use = true;
  output->kept = output->disturbed = false;
  output->use_start = output_size(output);
}

/* Whether an idle file can be written on from where it stands. */
static bool can_continue(const Output *output, OutputMode mode) {
  if (output->in_use || output->method == BY_STREAMING)
    return !output->in_use;
  struct stat status;
  return mode == OUTPUT_APPEND &&
         (!output->disturbed ||
          (stat(output->target, &status) == 0 && status.st_ino == output->journal.record.inode &&
           status.st_size == output->written));
}

static bool start_replacement(Output *output, const struct stat *old) {
  if (old && access(output->target, W_OK) != 0)
    return false;
  const char *temporary = hidden_path(&output->arena, output->target, "new");
  output->descriptor = create_locked(temporary);
  if (output->descriptor < 0)
    return false;
  output->temporary = temporary;
  /* A file system writes out a file that replaces another, but not one with reserved space. */
  output->reserves_space = !old;
  if (!old)
    return true;
  /* Only root may give a file away; others can at least keep its group. */
  if (fchown(output->descriptor, old->st_uid, old->st_gid) != 0 &&
      fchown(output->descriptor, (uid_t)-1, old->st_gid) != 0 && errno != EPERM && errno != EINVAL)
    return false;
  return fchmod(output->descriptor, old->st_mode & ALLPERMS) == 0 || errno == EPERM;
}

static bool start_append(Output *output, bool exists) {
  struct stat status;
  output->descriptor = open_locked(output->target, O_WRONLY | O_CREAT | O_APPEND, &status);
  if (output->descriptor < 0 ||
      !journal_open(&output->journal, &output->arena, output->target, output->descriptor, &status))
    return false;
  output->written = status.st_size;
  output->is_new = !exists && status.st_size == 0;
  return true;
}

/* Standard output is a stream even when the shell has sent it to a file. */
static bool names_descriptor(const char *path) {
  return strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0;
}

static bool start(Output *output, OutputMode mode) {
  struct stat old;
  bool exists = stat(output->target, &old) == 0;
  if (exists && (!S_ISREG(old.st_mode) || names_descriptor(output->target))) {
    output->method = BY_STREAMING;
    output->descriptor = open(output->target, O_WRONLY | O_APPEND | O_CLOEXEC);
    return output->descriptor >= 0;
  }
  output->has_old_contents = exists && old.st_size > 0;
  output->method = mode == OUTPUT_APPEND ? BY_APPENDING : BY_RENAMING;
  return mode == OUTPUT_APPEND ? start_append(output, exists)
                               : start_replacement(output, exists ? &old : NULL);
}

static const char *follow_link(Arena *arena, const char *path) {
  struct stat status;
  char real[PATH_MAX];
  bool is_link = !names_descriptor(path) && lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
  return is_link && realpath(path, real) ? arena_string(arena, real) : path;
}

static Output *add_output(const Run *run, Outputs *outputs, const Path *path, const char *target) {
  Output *output = memory_alloc(sizeof *output);
  *output = (Output){.run = run, .owner = outputs, .older = outputs->newest, .descriptor = -1};
  Arena *arena = &output->arena;
  output->path = (Path){arena_string(arena, path->written), arena_string(arena, path->local),
                        arena_string(arena, path->shown)};
  output->target = arena_string(arena, target);
  return outputs->newest = output;
}

static DtsxStatus find_or_start(DtsxEnv *env, Outputs *outputs, const Path *path, OutputMode mode,
                                Output **found) {
  const char *target = follow_link(&env->arena, path->local);
  size_t idle = 0;
  for (Output *output = outputs->newest, *older; output; output = older) {
    older = output->older;
    bool same = strcmp(output->target, target) == 0;
    if (same && output->in_use) {
      env_fail(env, DTSX_FAILED, DIAG_FILE_IN_USE, "%s is already being written", path->shown);
      env_hint(env, "send both sets of rows to one destination, or use two files");
      return DTSX_FAILED;
    }
    if (same && can_continue(output, mode)) {
      *found = output;
      return DTSX_OK;
    }
    if (same || (!output->in_use && ++idle >= MOST_IDLE_FILES))
      TRY(retire(env, output));
  }
  Output *output = add_output(env->run, outputs, path, target);
  if (!start(output, mode)) {
    fail(env, output);
    destroy(output);
    return DTSX_FAILED;
  }
  *found = output;
  return DTSX_OK;
}

DtsxStatus output_open(DtsxEnv *env, const Path *path, OutputMode mode, Output **output) {
  Outputs *outputs = run_service(env->run, &output_service);
  *output = NULL;
  run_lock(env->run, &outputs->lock);
  DtsxStatus status = find_or_start(env, outputs, path, mode, output);
  if (*output)
    begin_use(*output);
  run_unlock(env->run, &outputs->lock);
  return status;
}

static Output *reopen(DtsxEnv *env, const char *key, OutputMode mode) {
  Outputs *outputs = run_service(env->run, &output_service);
  run_lock(env->run, &outputs->lock);
  Output *output = outputs->newest;
  while (output && (output->in_use || !output->key || strcmp(output->key, key) != 0))
    output = output->older;
  if (output && can_continue(output, mode))
    begin_use(output);
  else
    output = NULL;
  run_unlock(env->run, &outputs->lock);
  return output;
}

DtsxStatus output_open_connection(DtsxScope *scope, const DtsxConnection *connection,
                                  OutputMode mode, Output **output) {
  DtsxEnv *env = scope_env(scope);
  *output = NULL;
  const char *key = connection_target(scope, connection);
  if (!key)
    TRY(connection_string(scope, connection, &key));
  *output = reopen(env, key, mode);
  if (*output)
    return DTSX_OK;
  Path path;
  TRY(connection_path(scope, connection, &path));
  TRY(output_open(env, &path, mode, output));
  (*output)->key = arena_string(&(*output)->arena, key);
  return DTSX_OK;
}

const Path *output_path(const Output *output) {
  return &output->path;
}

int64_t output_size(const Output *output) {
  return output->written + (int64_t)output->pending.size;
}

DtsxStatus output_write(DtsxEnv *env, Output *output, const void *bytes, size_t size) {
  size_t before = (size_t)output_size(output) % WRITE_SIZE;
  size_t now = before + size < WRITE_SIZE ? 0 : size - (before + size) % WRITE_SIZE;
  if (now && !flush_with(output, bytes, now))
    return fail(env, output);
  if (size > now)
    buffer_add(&output->pending, (const char *)bytes + now, size - now);
  return DTSX_OK;
}

DtsxStatus output_patch(DtsxEnv *env, Output *output, int64_t offset, const void *bytes,
                        size_t size) {
  errno = ESPIPE;
  if (output->method != BY_RENAMING || !flush(output) ||
      !write_parts(output->descriptor, &(struct iovec){(void *)bytes, size}, 1, offset))
    return fail(env, output);
  return DTSX_OK;
}

/* A network file system may report a full disk only on closing; the copy does not end the lock.
 * Without the sync, a power cut could leave neither the old contents nor the new. */
static bool replace_target(Output *output) {
  if (!flush(output) || (output->reserved && ftruncate(output->descriptor, output->written) != 0) ||
      (output->has_old_contents && fdatasync(output->descriptor) != 0) ||
      close(dup(output->descriptor)) != 0 || rename(output->temporary, output->target) != 0)
    return false;
  output->temporary = NULL;
  journal_discard(&output->arena, output->target);
  return true;
}

DtsxStatus output_keep(DtsxEnv *env, Output *output) {
  if ((output->method == BY_RENAMING && !replace_target(output)) ||
      (output->method == BY_STREAMING && !flush(output)))
    return fail(env, output);
  if (output->method == BY_RENAMING)
    unsynced_add(env->run, output->target);
  output->kept = true;
  output->is_new = false;
  return DTSX_OK;
}

/* Earlier uses may still be pending, and must stay. */
static bool undo_use(Output *output) {
  output->pending.size = (size_t)MAX(output->use_start - output->written, 0);
  return cut_back(output, MIN(output->use_start, output->written));
}

void output_close(Output *output) {
  if (!output)
    return;
  const Run *run = output->run;
  Outputs *outputs = output->owner;
  run_lock(run, &outputs->lock);
  output->in_use = false;
  if (output->is_new) {
    unlink(output->target);
    journal_remove(&output->journal);
  }
  if (output->method == BY_RENAMING || output->is_new || (!output->kept && !undo_use(output)))
    destroy(output);
  run_unlock(run, &outputs->lock);
}

DtsxStatus output_write_file(DtsxEnv *env, const Path *path, OutputMode mode, const void *bytes,
                             size_t size) {
  Output *output;
  TRY(output_open(env, path, mode, &output));
  DtsxStatus status = output_write(env, output, bytes, size);
  if (status == DTSX_OK)
    status = output_keep(env, output);
  output_close(output);
  return status;
}
