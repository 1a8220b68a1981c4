/* The one SQLite connection of a run, and its transaction.
 *
 * Every connection manager and child package shares it, so they never block each other. Its `main`
 * database is empty; each catalog is attached (catalog.h). The transaction starts with the first
 * savepoint and lasts until store_commit, so many tasks share one sync. */
#ifndef RUNTIME_DB_SQLITE_STORE_H
#define RUNTIME_DB_SQLITE_STORE_H

#include <sqlite3.h>

#include "runtime/base/env.h"

typedef struct Store Store;

/* How long to wait for another run or program that holds a database. */
enum { STORE_PATIENCE_SECONDS = 60 };

/* run_commit commits it; run_close rolls back what is left. */
Store *store_of_run(Run *run);

sqlite3 *store_handle(const Store *store);

/* Threads take turns: hold the lock for every use of the handle, its statements or a catalog. The
 * functions below take it themselves; it may be taken again by the thread that holds it. */
void store_lock(Store *store);
void store_unlock(Store *store);

static inline DtsxStatus store_unlock_with(Store *store, DtsxStatus status) {
  store_unlock(store);
  return status;
}

/* Takes over a descriptor of a database file: closing it early would drop SQLite's locks. */
void store_adopt_descriptor(Store *store, int descriptor);

/* Runs SQLite's own SQL. The format is sqlite3_mprintf's: "%w" quotes a name and %Q a string. */
DtsxStatus store_execute(DtsxEnv *env, Store *store, const char *format, ...);

/* Turns the handle's last error into a fault: DTSX_CONSTRAINT, DTSX_CANCELLED or DTSX_FAILED. */
DtsxStatus store_fail(DtsxEnv *env, Store *store);

/* Savepoints may end in any order, as when BEGIN TRAN outlives its task. 0 is no savepoint. */
typedef int64_t Savepoint;

DtsxStatus store_savepoint(DtsxEnv *env, Store *store, Savepoint *savepoint);

/* Undoes all that was done since. The savepoint stays open, and so do later ones, now empty. */
DtsxStatus store_rollback(DtsxEnv *env, Store *store, Savepoint savepoint);

/* Ends it, first rolling back to it unless `keep`. A pending fault is left as it is. */
DtsxStatus store_release(DtsxEnv *env, Store *store, Savepoint savepoint, bool keep);

/* Makes all work durable; does nothing while a savepoint is open. */
DtsxStatus store_commit(DtsxEnv *env, Store *store);
bool store_has_savepoints(const Store *store);

/* Whether any statement that writes has run since the transaction began. */
bool store_has_written(const Store *store);

/* Changes whenever a schema may have changed unseen: at a rollback, and with each new transaction,
 * before which another program may have written or a file been detached. */
uint64_t store_undo_count(const Store *store);

/* Changes at each write too, and when the transaction ends. Only queries may run meanwhile. */
uint64_t store_version(const Store *store);

/* Opens the transaction, for work outside any savepoint that should share its sync. */
DtsxStatus store_begin(DtsxEnv *env, Store *store);

#endif
