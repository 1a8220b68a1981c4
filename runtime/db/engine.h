/* What stands between a connection manager and a driver's session: a provider says where the
 * manager leads, and that route's engine connects and keeps transactions. */
#ifndef RUNTIME_DB_ENGINE_H
#define RUNTIME_DB_ENGINE_H

#include "dtsx/database.h"
#include "runtime/control/scope.h"
#include "runtime/db/driver.h"

typedef struct DbEngine DbEngine;

typedef struct Route {
  const DbEngine *engine;
  const char *target;  /* a path, a URL or an ODBC string; it may hold a password */
  const char *server;  /* as the package names it; "" if it names none */
  const char *catalog; /* likewise */
  bool is_exact;       /* the target was given for this catalog alone */
  bool lacks_header;   /* HDR=NO, of a workbook */
} Route;

struct DtsxProvider {
  /* `text` is the connection string. The route's text may be in the arena of the scope's env. */
  DtsxStatus (*route)(DtsxScope *scope, const DtsxConnection *connection, const char *text,
                      Route *route);
};

typedef struct DbAnswer {
  const DtsxValue *cells; /* row after row */
  size_t row_count;
} DbAnswer;

/* A command whose cursor was repeatable, to be run several times. */
typedef struct DbRepeats {
  DbCommand command; /* `count` sets of its parameters lie end to end */
  uint64_t version;  /* of the database when it was last run */
  DbAnswer *answers;
  size_t count;

  const DtsxColumn *columns; /* these three become those of its cursor */
  size_t column_count;
  uint64_t shape;
} DbRepeats;

struct DbEngine {
  /* Refuses, without reaching a server, a route that cannot work. May be NULL. */
  DtsxStatus (*check)(DtsxEnv *env, const Route *route);
  DtsxStatus (*connect)(DtsxEnv *env, const Route *route, DbSession **session);

  /* Makes a session like new, so that it can be lent again; false if it must be closed instead.
   * It leaves a fault to warn of, as when it undid work. May be NULL, and then sessions are not
   * reused. */
  bool (*reset)(DtsxEnv *env, DbSession *session);

  /* A transaction of the package's. `begin` is NULL if the engine has none. */
  DtsxStatus (*begin)(DtsxEnv *env, DbSession *session, int64_t *transaction);
  DtsxStatus (*end)(DtsxEnv *env, DbSession *session, int64_t transaction, bool keep);

  /* For read_ahead.h; both may be NULL. The version changes whenever a query's answer may have.
   * `repeat` works on any thread, in the env's arena, and lowers `count` to the answers that it has
   * made: it stops, with no fault, where a query fails or they grow large. */
  uint64_t (*version)(Run *run);
  void (*repeat)(DtsxEnv *env, DbSession *session, DbRepeats *repeats);

  /* Its transactions nest and cover all its sessions, so each task gets one of its own. */
  bool nests_transactions;
};

/* The fault that `reset` leaves when it has undone work. */
static inline void fail_open_transaction(DtsxEnv *env) {
  env_fail(env, DTSX_FAILED, DIAG_OPEN_TRANSACTION,
           "a transaction was still open when its connection closed, so it was rolled back");
  env_hint(env, "commit it; to commit in a later task, set the manager's RetainSameConnection");
}

#endif
