#include "runtime/restart/restart.h"

#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "runtime/control/preflight.h"
#include "runtime/control/report.h"
#include "runtime/files/journal.h"
#include "runtime/files/tree.h"
#include "runtime/restart/move.h"
#include "runtime/restart/shard.h"

enum { CHECKPOINT_NEVER, CHECKPOINT_IF_EXISTS, CHECKPOINT_ALWAYS };
enum { SMALLEST_REWRITE = 1 << 20 };

static bool has_progress(const Snapshot *snapshot) {
  return snapshot->is_finished || snapshot->moves.count || snapshot->root.facts.did_work ||
         mark_has_work_inside(&snapshot->root);
}

/* Frames are added until they are much more than one whole frame would be. */
static bool make_frame(Restart *restart, Buffer *frame, bool *whole) {
  *whole =
      !restart->saved_size || restart->saved_size > MAX(SMALLEST_REWRITE, 4 * restart->whole_size);
  execution_lock(restart->execution);
  bool is_due = restart->saved_size || has_progress(&restart->snapshot);
  if (is_due)
    snapshot_write(&restart->snapshot, *whole, frame);
  execution_unlock(restart->execution);
  restart->saved_size = frame->size + (*whole ? 0 : restart->saved_size);
  restart->whole_size = *whole ? frame->size : restart->whole_size;
  return is_due;
}

static DtsxStatus save(DtsxEnv *env, Restart *restart, bool in_table) {
  StateStore *store = &restart->store;
  Buffer frame = {0};
  bool whole = false;
  DtsxStatus status = DTSX_OK;
  if (in_table && !store->is_in_table)
    restart->saved_size = 0;
  if (!make_frame(restart, &frame, &whole))
    return DTSX_OK;
  if (in_table) {
    status = store->table->write(env, store->database, store->name, &frame, whole);
    store->is_in_table = true;
  } else if (state_create_file(store)) {
    status = state_write_file(env, store, &frame, whole);
  } else {
    store->path = NULL; /* a folder that cannot be written is no reason not to run */
  }
  if (status != DTSX_OK)
    restart->saved_size = 0;
  buffer_free(&frame);
  return status;
}

/* A table is written before the database commits, and a file after all else has. */
static DtsxStatus save_if_due(DtsxEnv *env, Restart *restart, bool in_table) {
  StateStore *store = &restart->store;
  DtsxStatus status = DTSX_OK;
  /* Some callers hold the database's lock already, so it always comes first. */
  if (store->database)
    store->table->lock(store->database);
  pthread_mutex_lock(&restart->saving);
  bool can_commit = !store->database || store->table->can_commit(store->database);
  bool belongs_in_table =
      store->database && (store->is_in_table || store->table->has_changed_rows(store->database));
  if (!restart->is_paused && can_commit && in_table == belongs_in_table &&
      (in_table || store->path)) {
    restart->is_paused = true;
    status = save(env, restart, in_table);
    restart->is_paused = false;
    restart->commits++;
  }
  pthread_mutex_unlock(&restart->saving);
  if (store->database)
    store->table->unlock(store->database);
  return status;
}

static DtsxStatus save_in_table(DtsxEnv *env, void *state) {
  return save_if_due(env, *(Restart **)state, true);
}

static DtsxStatus save_in_file(DtsxEnv *env, void *state) {
  return save_if_due(env, *(Restart **)state, false);
}

static const Service savers[] = {
    {.state_size = sizeof(Restart *), .commit = save_in_table, .commit_rank = RANK_FILES},
    {.state_size = sizeof(Restart *), .commit = save_in_file, .commit_rank = RANK_AFTER_DATABASE},
};

static const char *path_in(Arena *arena, const char *folder, const char *name) {
  return hidden_path(arena, arena_format(arena, "%s/%s", folder, name), "state");
}

/* No state is kept outside the folders that the run is given. */
static const char *default_path(Restart *restart, const RunOptions *options) {
  Arena *arena = &restart->arena;
  const char *name = restart->base_name;
  if (options->database && path_is_folder(&(Path){.local = options->database}))
    return path_in(arena, options->database, name);
  if (options->database)
    return hidden_path(arena, options->database, arena_format(arena, "%s.state", name));
  FOR_EACH(map, options->maps)
    if (access(map.value, W_OK) == 0)
      return path_in(arena, map.value, name);
  return NULL;
}

/* NULL if the package saves no checkpoints, or if no option maps their file. */
static DtsxStatus read_checkpoint_settings(DtsxScope *root, const char **path, int64_t *usage) {
  const DtsxPackage *package = root->instance->package;
  DtsxEnv *env = scope_env(root);
  int64_t saves = 0;
  TRY(slot_integer(root, package->saves_checkpoints, &saves));
  TRY(slot_integer(root, package->checkpoint_usage, usage));
  if (!saves && *usage != CHECKPOINT_ALWAYS) {
    *usage = CHECKPOINT_NEVER;
    return DTSX_OK;
  }
  const char *written = NULL;
  Path file;
  TRY(slot_string(root, package->checkpoint_file, &written));
  *path = path_resolve(env, written, &file) == DTSX_OK ? file.local : NULL;
  env_clear_fault(env);
  return DTSX_OK;
}

StateStore restart_store_of(Restart *restart, const char *step) {
  Arena *arena = &restart->arena;
  return (StateStore){
      .table = restart->store.table,
      .database = restart->store.database,
      .name = arena_format(arena, "%s%s", restart->base_name, step),
      .path = restart->base_path ? arena_format(arena, "%s%s", restart->base_path, step) : NULL,
      .descriptor = -1};
}

DtsxStatus restart_load(DtsxEnv *env, StateStore *store, Snapshot *snapshot, bool *is_readable) {
  Buffer state = {0};
  DtsxStatus status = state_open(env, store, &state);
  *is_readable = !state.size || snapshot_read(snapshot, &state);
  if (!*is_readable)
    snapshot_free(snapshot);
  buffer_free(&state);
  return status;
}

static Restart *new_restart(DtsxScope *root, const char *named_path) {
  Execution *execution = root->instance->execution;
  const DtsxPackage *package = root->instance->package;
  const DtsxProgram *program = execution->launch->program;
  Restart *restart = execution->restart = memory_alloc(sizeof *restart);
  *restart = (Restart){
      .execution = execution, .saving = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, .is_paused = true};
  /* Many packages are called Package.dtsx. */
  restart->base_name =
      arena_format(&restart->arena, "%s.%08x", package->file,
                   (unsigned)XXH3_64bits(package->root->id, strlen(package->root->id)));
  restart->base_path = named_path ? arena_string(&restart->arena, named_path)
                                  : default_path(restart, execution->options);
  const DtsxConnection *connection = package->main_connection;
  restart->store.table = program->side_table;
  if (program->side_table)
    restart->store.database = program->side_table->find(
        root, connection && connection_is_steady(root, connection) ? connection : NULL);
  restart->store = restart_store_of(restart, shard_step_name(&restart->arena, execution->options));
  for (size_t i = 0; i < COUNT_OF(savers); i++)
    *(Restart **)run_service(execution->run, &savers[i]) = restart;
  return restart;
}

static bool any_mark(const Mark *mark, bool (*test)(const MarkFacts *facts)) {
  for (size_t i = 0; i < mark->child_count; i++)
    if (any_mark(&mark->children[i], test))
      return true;
  return test(&mark->facts);
}

static bool is_in_session(const MarkFacts *facts) {
  return facts->keeps_session && !facts->finished;
}

static bool has_passed_errors(const MarkFacts *facts) {
  return facts->passed_errors;
}

static void warn(DtsxScope *root, const char *message, const char *hint) {
  report_diagnostic(root, &(Diagnostic){.code = DIAG_UNFINISHED_RUN,
                                        .severity = SEVERITY_WARNING,
                                        .message = message,
                                        .hint = hint});
}

static DtsxStatus cannot_resume(DtsxEnv *env, const char *cause, const char *hint) {
  env_fail(env, DTSX_FAILED, DIAG_CANNOT_RESUME, "cannot resume: %s", cause);
  env_hint(env, "%s", hint);
  return DTSX_FAILED;
}

static DtsxStatus resume(DtsxScope *root, Restart *restart, bool is_readable) {
  static const char start_again[] =
      "a run without --resume, and with CheckpointUsage 0, starts from the top";
  DtsxEnv *env = scope_env(root);
  const StateStore *store = &restart->store;
  const Snapshot *snapshot = &restart->snapshot;
  if (store->is_busy && !store->is_in_table)
    return cannot_resume(env, "another run holds the saved state, or it is another user's",
                         "run again when that has ended");
  if (!store->database && !store->path)
    return cannot_resume(env, "this run has no database or mapped folder to keep its state in",
                         "give each run the same --state FILE");
  if (!is_readable)
    return cannot_resume(env, "the saved state is damaged, or of another version", start_again);
  if (!snapshot->is_finished && !mark_fits_package(&snapshot->root, root->instance->package))
    return cannot_resume(env, "the package has changed since the run that stopped", start_again);
  if (any_mark(&snapshot->root, is_in_session))
    return cannot_resume(
        env, "the run stopped in a package with RetainSameConnection, whose session is lost",
        start_again);
  if (any_mark(&snapshot->root, has_passed_errors))
    warn(root, "the last run went on past errors, and those tasks and turns are not repeated",
         NULL);
  report_note(root, snapshot->is_finished ? "the last run had finished, so nothing is left to do"
                    : has_progress(snapshot)
                        ? "going on from where the last run stopped"
                        : "no work of an earlier run is saved, so this starts from the top");
  return DTSX_OK;
}

static DtsxStatus start_afresh(DtsxScope *root, Restart *restart) {
  if (state_exists(&restart->store) && !restart->snapshot.is_finished)
    warn(root, "the last run did not finish, and this one starts from the top",
         "--resume would have gone on from where it stopped");
  TRY(moves_complete(root, &restart->snapshot));
  snapshot_free(&restart->snapshot);
  return state_remove(scope_env(root), &restart->store);
}

DtsxStatus restart_begin(DtsxScope *root, bool *has_work) {
  const RunOptions *options = root->instance->execution->options;
  DtsxEnv *env = scope_env(root);
  const char *checkpoint = NULL;
  int64_t usage = CHECKPOINT_NEVER;
  TRY(read_checkpoint_settings(root, &checkpoint, &usage));
  const char *named_path = options->state ? options->state : checkpoint;
  Restart *restart = new_restart(root, named_path);
  StateStore *store = &restart->store;
  bool is_readable = false;
  TRY(restart_load(env, store, &restart->snapshot, &is_readable));

  /* As in SSIS, deleting the checkpoint file is the way to start again. */
  bool has_checkpoint = checkpoint ? store->descriptor >= 0 : state_exists(store);
  if (usage == CHECKPOINT_ALWAYS && !has_checkpoint)
    return cannot_resume(env, "CheckpointUsage is Always, and there is no checkpoint",
                         "IfExists (1) starts from the top when there is none");
  if (options->resume || (usage != CHECKPOINT_NEVER && has_checkpoint))
    TRY(resume(root, restart, is_readable));
  else
    TRY(start_afresh(root, restart));
  *has_work = !restart->snapshot.is_finished;
  if (*has_work && !has_progress(&restart->snapshot))
    TRY(shard_begin(root, restart));

  /* A mapped folder is the package's, so no file is put there until there is something to save. */
  if ((named_path || store->database) && !state_create_file(store) && named_path)
    return env_fail_errno(env, "save the run's progress in", named_path);
  root->mark = store->database || store->path ? &restart->snapshot.root : NULL;
  restart->is_paused = false;
  return DTSX_OK;
}

/* The last commit says that the run finished, and so does the file before the table is cleared:
 * a kill at this point must not have --resume do it all again. */
static DtsxStatus end_finished(DtsxScope *root, Restart *restart) {
  DtsxEnv *env = scope_env(root);
  StateStore *store = &restart->store;
  bool is_kept = shard_keeps_state(root);
  restart->snapshot.is_finished = true;
  restart->is_paused = !is_kept && !state_exists(store) && !store->database;
  TRY(run_end_group(env));
  restart->is_paused = true;
  if (is_kept)
    return DTSX_OK;
  restart->saved_size = 0;
  bool is_tidy =
      (!store->is_in_table || store->descriptor < 0 || save(env, restart, false) == DTSX_OK) &&
      shard_end(root, restart) == DTSX_OK && state_remove(env, store) == DTSX_OK;
  if (!is_tidy)
    warn(root,
         arena_format(&env->arena, "the run has finished, but its saved state stays: %s",
                      env->fault.message),
         NULL);
  env_clear_fault(env);
  return DTSX_OK;
}

DtsxStatus restart_end(DtsxScope *root, bool succeeded) {
  Restart *restart = root->instance->execution->restart;
  if (succeeded)
    return end_finished(root, restart);
  TRY(run_end_group(scope_env(root)));
  restart->is_paused = true;
  return has_progress(&restart->snapshot) ? DTSX_OK
                                          : state_remove(scope_env(root), &restart->store);
}

void restart_close(Execution *execution) {
  Restart *restart = execution->restart;
  if (!restart)
    return;
  state_close(&restart->store);
  snapshot_free(&restart->snapshot);
  arena_free(&restart->arena);
  free(restart);
}
