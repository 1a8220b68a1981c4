#include "runtime/db/sqlite/store.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/core/run.h"
#include "runtime/db/sqlite/vfs.h"

enum { BUSY_PAUSE_MICROSECONDS = 5000, STEPS_BETWEEN_SIGNAL_CHECKS = 100000 };

/* More than SQLite's 1,000, so that a short run has only the quicker checkpoint at its end. */
enum { PAGES_BEFORE_CHECKPOINT = 8000 };

/* One of SQLite's savepoints, named after its depth. Its statements are kept for reuse. */
typedef struct Level {
  Savepoint owner; /* 0 once released, while it waits for the levels above it */
  uint64_t writes_at_open;
  sqlite3_stmt *open, *release;
} Level;

struct Store {
  sqlite3 *handle;
  pthread_mutex_t lock;
  DtsxEnv callback_env;
  Arena arena;
  LIST(Level) levels;
  size_t depth; /* of the levels in use */
  size_t
      open_depth; /* SQLite's own: a level in which nothing was written stays for the next task */
  LIST(int) descriptors;
  Savepoint last_savepoint;
  uint64_t undo_count;
  uint64_t writes, writes_at_begin; /* statements that may have changed something */
  bool in_transaction;
};

/* SQLite runs out of memory as the rest of the runtime does, so none of its calls returns NULL. */
static void *allocate(int size) {
  return memory_alloc((size_t)size);
}

static void *resize(void *memory, int size) {
  return memory_resize(memory, 1, (size_t)size);
}

static int size_of(void *memory) {
  return (int)malloc_usable_size(memory);
}

static int round_up(int size) {
  return (size + 7) & ~7;
}

static int start_allocator(void *data) {
  (void)data;
  return SQLITE_OK;
}

static void configure_sqlite(void) {
  sqlite3_config(SQLITE_CONFIG_MALLOC,
                 &(sqlite3_mem_methods){allocate, free, resize, size_of, round_up, start_allocator,
                                        NULL, NULL});
  /* Counting its memory would take a global mutex for every allocation. */
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3_config(SQLITE_CONFIG_URI, 0);
  register_joining_vfs();
}

static int is_cancelled(void *data) {
  Store *store = data;
  return run_check_cancelled(&store->callback_env) != DTSX_OK;
}

static int wait_while_busy(void *data, int attempts) {
  if (attempts >= STORE_PATIENCE_SECONDS * (1000000 / BUSY_PAUSE_MICROSECONDS) ||
      is_cancelled(data))
    return false;
  usleep(BUSY_PAUSE_MICROSECONDS);
  return true;
}

static int count_writes(unsigned event, void *data, void *statement, void *sql) {
  (void)event, (void)sql;
  if (!sqlite3_stmt_readonly(statement))
    ((Store *)data)->writes++;
  return 0;
}

static void open_store(void *state) {
  static pthread_once_t configured = PTHREAD_ONCE_INIT;
  pthread_once(&configured, configure_sqlite);
  Store *store = state;
  pthread_mutexattr_t recursive;
  pthread_mutexattr_init(&recursive);
  pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&store->lock, &recursive);

  int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE;
  if (sqlite3_open_v2(":memory:", &store->handle, flags, JOINING_VFS) != SQLITE_OK)
    memory_exhausted();
  sqlite3_db_config(store->handle, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
  sqlite3_trace_v2(store->handle, SQLITE_TRACE_STMT, count_writes, store);
  sqlite3_wal_autocheckpoint(store->handle, PAGES_BEFORE_CHECKPOINT);
  sqlite3_busy_handler(store->handle, wait_while_busy, store);
  sqlite3_progress_handler(store->handle, STEPS_BETWEEN_SIGNAL_CHECKS, is_cancelled, store);
}

static void close_store(void *state) {
  Store *store = state;
  FOR_EACH(level, store->levels) {
    sqlite3_finalize(level.open);
    sqlite3_finalize(level.release);
  }
  /* Statements that are finalized later would otherwise keep the transaction open. */
  if (!sqlite3_get_autocommit(store->handle))
    sqlite3_exec(store->handle, "ROLLBACK", NULL, NULL, NULL);
  sqlite3_close_v2(store->handle);
  FOR_EACH(descriptor, store->descriptors)
    close(descriptor);
  pthread_mutex_destroy(&store->lock);
  env_free(&store->callback_env);
  arena_free(&store->arena);
}

/* A cancelled run may stand between a file's rows and its control row, so it commits nothing. A
 * control row may say that a file was written, so files reach the disk first. */
static DtsxStatus end_commit_group(DtsxEnv *env, void *state) {
  Store *store = state;
  TRY(run_check_cancelled(env));
  store_lock(store);
  bool has_changes = store->in_transaction && store_has_written(store);
  store_unlock(store);
  if (has_changes)
    TRY(run_sync(env));
  return store_commit(env, store);
}

static const Service store_service = {.state_size = sizeof(Store),
                                      .open = open_store,
                                      .commit = end_commit_group,
                                      .commit_rank = RANK_DATABASE,
                                      .close = close_store};

Store *store_of_run(Run *run) {
  return run_service(run, &store_service);
}

sqlite3 *store_handle(const Store *store) {
  return store->handle;
}

void store_lock(Store *store) {
  pthread_mutex_lock(&store->lock);
}

void store_unlock(Store *store) {
  pthread_mutex_unlock(&store->lock);
}

void store_adopt_descriptor(Store *store, int descriptor) {
  LIST_ADD(&store->arena, store->descriptors, descriptor);
}

DtsxStatus store_fail(DtsxEnv *env, Store *store) {
  TRY(run_check_cancelled(env));
  const char *message = sqlite3_errmsg(store->handle);
  switch (sqlite3_errcode(store->handle) & 0xFF) {
  case SQLITE_CONSTRAINT:
  case SQLITE_MISMATCH:
    return env_fail(env, DTSX_CONSTRAINT, DIAG_ROW_REFUSED, "%s", message);
  case SQLITE_BUSY:
    env_fail(env, DTSX_FAILED, DIAG_DATABASE_BUSY, "another program holds the database");
    env_hint(env, "run again when it has ended its transaction");
    return DTSX_FAILED;
  case SQLITE_IOERR:
  case SQLITE_CANTOPEN:
    return env_fail(env, DTSX_FAILED, DIAG_DATABASE_FILE, "the database failed: %s: %s", message,
                    strerror(sqlite3_system_errno(store->handle)));
  case SQLITE_READONLY:
    env_fail(env, DTSX_FAILED, DIAG_DATABASE_FILE, "the database is read-only");
    env_hint(env, "both its file and its folder must be writable");
    return DTSX_FAILED;
  case SQLITE_FULL:
  case SQLITE_CORRUPT:
  case SQLITE_NOTADB:
  case SQLITE_NOMEM:
    return env_fail(env, DTSX_FAILED, DIAG_DATABASE_FILE, "the database failed: %s", message);
  default:
    return env_fail(env, DTSX_FAILED, DIAG_SQL_ERROR, "%s", message);
  }
}

DtsxStatus store_execute(DtsxEnv *env, Store *store, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *sql = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  if (!sql)
    memory_exhausted();
  store_lock(store);
  int result = sqlite3_exec(store->handle, sql, NULL, NULL, NULL);
  sqlite3_free(sql);
  return store_unlock_with(store, result == SQLITE_OK ? DTSX_OK : store_fail(env, store));
}

/* After a full disk or an I/O error, SQLite may roll back the whole transaction by itself. Tasks
 * that seemed done are then undone, so nothing may be built on them. */
static bool transaction_was_lost(const Store *store) {
  return store->in_transaction && sqlite3_get_autocommit(store->handle);
}

static DtsxStatus check_transaction(DtsxEnv *env, const Store *store) {
  if (!transaction_was_lost(store))
    return DTSX_OK;
  env_fail(env, DTSX_FAILED, DIAG_DATABASE_FILE,
           "after an earlier error, the database undid all work since its last commit");
  env_hint(env, "remove the cause of that error, and run again");
  return DTSX_FAILED;
}

/* It takes the write lock at once: SQLite does not wait for it on behalf of a reader. */
static DtsxStatus begin(DtsxEnv *env, Store *store) {
  if (store->in_transaction)
    return check_transaction(env, store);
  TRY(store_execute(env, store, "BEGIN IMMEDIATE"));
  store->in_transaction = true;
  store->writes_at_begin = store->writes;
  store->open_depth = 0;
  store->undo_count++;
  return DTSX_OK;
}

DtsxStatus store_begin(DtsxEnv *env, Store *store) {
  store_lock(store);
  return store_unlock_with(store, begin(env, store));
}

static DtsxStatus run_at_depth(DtsxEnv *env, Store *store, sqlite3_stmt **statement,
                               const char *verb, size_t depth) {
  if (!*statement) {
    const char *sql = arena_format(&store->arena, "%s level%zu", verb, depth);
    if (sqlite3_prepare_v2(store->handle, sql, -1, statement, NULL) != SQLITE_OK)
      return store_fail(env, store);
  }
  sqlite3_step(*statement);
  return sqlite3_reset(*statement) == SQLITE_OK ? DTSX_OK : store_fail(env, store);
}

static DtsxStatus open_level(DtsxEnv *env, Store *store, size_t depth) {
  Level *level = &store->levels.items[depth];
  TRY(run_at_depth(env, store, &level->open, "SAVEPOINT", depth));
  level->writes_at_open = store->writes;
  store->open_depth = depth + 1;
  return DTSX_OK;
}

/* Closes the first level that is not in use, and any above it, unless it can serve again. */
static DtsxStatus close_used_level(DtsxEnv *env, Store *store) {
  Level *level = &store->levels.items[store->depth];
  if (store->open_depth <= store->depth || level->writes_at_open == store->writes)
    return DTSX_OK;
  store->open_depth = store->depth;
  return run_at_depth(env, store, &level->release, "RELEASE", store->depth);
}

static DtsxStatus push_level(DtsxEnv *env, Store *store, Savepoint *savepoint) {
  TRY(begin(env, store));
  if (store->depth == store->levels.count)
    LIST_ADD(&store->arena, store->levels, (Level){0});
  TRY(close_used_level(env, store));
  if (store->open_depth <= store->depth)
    TRY(open_level(env, store, store->depth));
  *savepoint = store->levels.items[store->depth++].owner = ++store->last_savepoint;
  return DTSX_OK;
}

DtsxStatus store_savepoint(DtsxEnv *env, Store *store, Savepoint *savepoint) {
  *savepoint = 0;
  store_lock(store);
  return store_unlock_with(store, push_level(env, store, savepoint));
}

static size_t depth_of(const Store *store, Savepoint savepoint) {
  size_t depth = store->depth - 1;
  while (store->levels.items[depth].owner != savepoint)
    depth--;
  return depth;
}

static DtsxStatus roll_back_to(DtsxEnv *env, Store *store, size_t depth) {
  store->undo_count++;
  if (transaction_was_lost(store))
    return DTSX_OK;
  TRY(store_execute(env, store, "ROLLBACK TO level%d", (int)depth));
  store->open_depth = depth + 1;
  while (++depth < store->depth)
    TRY(open_level(env, store, depth));
  return DTSX_OK;
}

DtsxStatus store_rollback(DtsxEnv *env, Store *store, Savepoint savepoint) {
  store_lock(store);
  return store_unlock_with(store, roll_back_to(env, store, depth_of(store, savepoint)));
}

static DtsxStatus release(DtsxEnv *env, Store *store, size_t depth, bool keep) {
  DtsxStatus status = keep ? check_transaction(env, store) : roll_back_to(env, store, depth);
  store->levels.items[depth].owner = 0;
  if (depth + 1 < store->depth)
    return status;
  while (store->depth && !store->levels.items[store->depth - 1].owner)
    store->depth--;
  if (status != DTSX_OK || transaction_was_lost(store))
    return status;
  return close_used_level(env, store);
}

DtsxStatus store_release(DtsxEnv *env, Store *store, Savepoint savepoint, bool keep) {
  if (!savepoint)
    return DTSX_OK;
  store_lock(store);
  return store_unlock_with(store, release(env, store, depth_of(store, savepoint), keep));
}

uint64_t store_undo_count(const Store *store) {
  return store->undo_count;
}

uint64_t store_version(const Store *store) {
  return store->in_transaction ? store->undo_count + store->writes : 0;
}

bool store_has_savepoints(const Store *store) {
  return store->depth > 0;
}

bool store_has_written(const Store *store) {
  return store->writes != store->writes_at_begin;
}

static DtsxStatus commit(DtsxEnv *env, Store *store) {
  TRY(check_transaction(env, store));
  if (!store->in_transaction || store->depth)
    return DTSX_OK;
  TRY(store_execute(env, store, "COMMIT"));
  store->in_transaction = false;
  return DTSX_OK;
}

DtsxStatus store_commit(DtsxEnv *env, Store *store) {
  store_lock(store);
  return store_unlock_with(store, commit(env, store));
}
