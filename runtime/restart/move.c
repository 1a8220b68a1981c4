#include "runtime/restart/move.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "runtime/control/report.h"
#include "runtime/files/tree.h"
#include "runtime/restart/restart.h"

static uint64_t hash_of(const Path *path) {
  return XXH3_64bits(path->local, strlen(path->local));
}

void move_note_use(DtsxScope *scope, const Path *path) {
  Execution *execution = scope->instance->execution;
  Restart *restart = execution->restart;
  if (!restart || !scope->instance->has_begun)
    return;
  execution_lock(execution);
  restart->used_files[restart->used_file_count++ % REMEMBERED_FILES] = hash_of(path);
  execution_unlock(execution);
}

/* A file that is moved before it is loaded must not be moved by the next run, which would miss it.
 */
static bool forget_use(Restart *restart, const Path *path) {
  uint64_t hash = hash_of(path);
  bool was_used = false;
  for (size_t i = 0; i < REMEMBERED_FILES; i++) {
    if (restart->used_files[i] == hash) {
      restart->used_files[i] = 0;
      was_used = true;
    }
  }
  return was_used;
}

static bool identify(const char *path, FileIdentity *identity) {
  struct stat status;
  if (stat(path, &status) != 0)
    return false;
  *identity = (FileIdentity){(int64_t)status.st_ino, status.st_size, status.st_mtim.tv_sec,
                             status.st_mtim.tv_nsec};
  return true;
}

static const char *absolute(Arena *arena, const char *path) {
  char folder[PATH_MAX];
  return *path == '/' || !getcwd(folder, sizeof folder)
             ? arena_string(arena, path)
             : arena_format(arena, "%s/%s", folder, path);
}

/* A new file of the same name is another file. */
static bool is_still_due(const Move *move) {
  FileIdentity identity;
  return identify(move->from, &identity) &&
         memcmp(&identity, &move->identity, sizeof identity) == 0;
}

/* Of this file's moves, which a run that is resumed may have inherited. */
static void drop_moves(Snapshot *snapshot, const char *from) {
  for (size_t i = snapshot->moves.count; i-- > 0;)
    if (strcmp(snapshot->moves.items[i].from, from) == 0)
      snapshot->moves.items[i] = snapshot->moves.items[--snapshot->moves.count];
}

/* One that fails stays due. In a transaction nothing is committed, so nothing is due. */
DtsxStatus move_recorded(DtsxScope *scope, MoveAction *perform, const Path *from, const Path *to,
                         bool overwrite) {
  Execution *execution = scope->instance->execution;
  Snapshot *snapshot = &execution->restart->snapshot;
  Move move = {.overwrites = overwrite};
  bool exists = identify(from->local, &move.identity);
  if (scope->mark && scope->mark->facts.is_moving && !exists && (!to || path_exists(to)))
    return DTSX_OK;
  execution_lock(execution);
  if (scope->mark)
    scope->mark->facts.is_moving = exists;
  if (exists && !execution->transactions && forget_use(execution->restart, from)) {
    move.from = absolute(&snapshot->arena, from->local);
    move.to = to ? absolute(&snapshot->arena, to->local) : "";
    LIST_ADD(&snapshot->arena, snapshot->moves, move);
  }
  execution_unlock(execution);
  TRY(perform(scope_env(scope), from, to, overwrite));
  execution_lock(execution);
  drop_moves(snapshot, absolute(&scope_env(scope)->arena, from->local));
  if (!snapshot->moves.count) {
    snapshot->moves.items = NULL;
    arena_reset(&snapshot->arena);
  }
  execution_unlock(execution);
  return DTSX_OK;
}

static DtsxStatus complete(DtsxEnv *env, const Move *move) {
  Path from, to;
  TRY(path_resolve(env, move->from, &from));
  if (!*move->to)
    return file_delete(env, &from);
  TRY(path_resolve(env, move->to, &to));
  return file_move(env, &from, &to, move->overwrites);
}

DtsxStatus moves_complete(DtsxScope *root, const Snapshot *snapshot) {
  DtsxEnv *env = scope_env(root);
  FOR_EACH(move, snapshot->moves) {
    if (!is_still_due(&move))
      continue;
    if (complete(env, &move) != DTSX_OK) {
      env_hint(env,
               "the last run loaded this file; remove the cause, or move the file away yourself");
      return DTSX_FAILED;
    }
    report_note(root, arena_format(&env->arena, "%s, which the last run loaded, is now %s%s",
                                   move.from, *move.to ? "moved to " : "deleted", move.to));
  }
  return DTSX_OK;
}
