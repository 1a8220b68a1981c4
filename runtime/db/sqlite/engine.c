#include "runtime/db/sqlite/engine.h"

#include <pthread.h>

#include "runtime/db/sqlite/catalog.h"
#include "runtime/db/sqlite/loader.h"
#include "runtime/tsql/tsql.h"

/* The T-SQL driver, and the loader that it lacks. */
static DbDriver driver;

static void make_driver(void) {
  driver = tsql_driver;
  driver.open_loader = embedded_open_loader;
  driver.prepare_row = embedded_prepare_row;
  driver.load = embedded_load;
  driver.close_loader = embedded_close_loader;
}

static DtsxStatus open_catalog(DtsxEnv *env, const Route *route, Catalog **catalog) {
  unsigned flags = CATALOG_EXCLUSIVE | (route->is_exact ? CATALOG_THIS_FILE : 0) |
                   (run_options(env->run)->create_tables ? CATALOG_CREATE : 0);
  return catalog_open(env, route->target, route->catalog, flags, catalog);
}

static DtsxStatus check_route(DtsxEnv *env, const Route *route) {
  Catalog *catalog;
  return open_catalog(env, route, &catalog);
}

static DtsxStatus connect_session(DtsxEnv *env, const Route *route, DbSession **session) {
  static pthread_once_t made = PTHREAD_ONCE_INIT;
  pthread_once(&made, make_driver);
  Catalog *catalog;
  TRY(open_catalog(env, route, &catalog));
  TRY(tsql_open(env, catalog, session));
  (*session)->driver = &driver;
  return DTSX_OK;
}

static bool reset_session(DtsxEnv *env, DbSession *session) {
  Store *store = store_of_run(env->run);
  store_lock(store);
  uint64_t undone = store_undo_count(store);
  bool is_reset = tsql_reset(env, session) == DTSX_OK;
  if (is_reset && store_undo_count(store) != undone)
    fail_open_transaction(env);
  store_unlock(store);
  return is_reset;
}

static DtsxStatus begin(DtsxEnv *env, DbSession *session, int64_t *transaction) {
  (void)session;
  return store_savepoint(env, store_of_run(env->run), transaction);
}

static DtsxStatus end(DtsxEnv *env, DbSession *session, int64_t transaction, bool keep) {
  (void)session;
  return store_release(env, store_of_run(env->run), transaction, keep);
}

static uint64_t version(Run *run) {
  return store_version(store_of_run(run));
}

/* After a change the same text might name a view with effects, so it is not run at all. */
static void repeat(DtsxEnv *env, DbSession *session, DbRepeats *repeats) {
  Store *store = store_of_run(env->run);
  store_lock(store);
  if (store_version(store) == repeats->version)
    tsql_repeat(env, session, repeats);
  else
    repeats->count = 0;
  store_unlock(store);
}

const DbEngine embedded_engine = {.check = check_route,
                                  .connect = connect_session,
                                  .reset = reset_session,
                                  .begin = begin,
                                  .end = end,
                                  .version = version,
                                  .repeat = repeat,
                                  .nests_transactions = true};
