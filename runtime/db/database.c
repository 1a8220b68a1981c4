#include "runtime/db/database.h"

#include <pthread.h>

#include "runtime/base/map.h"
#include "runtime/control/connection.h"
#include "runtime/db/missing_tables.h"

/* A session and its present use. */
typedef struct Lease {
  struct Lease *next;
  Pool *pool;
  DbSession *session;
  bool is_lent;
  DtsxScope *holder;            /* at whose end it is given back, or NULL */
  DtsxScope *package;           /* that retains it */
  DtsxScope *transaction_scope; /* whose transaction it is in, or NULL */
  int64_t transaction;
} Lease;

/* The sessions of one manager under one connection string. */
struct Pool {
  Pool *next;
  struct Pools *all;
  Route route;
  Lease *leases;
  LIST(const DtsxConnection *) with_tables; /* the records whose missing tables were created */
};

typedef struct Pools {
  pthread_mutex_t lock;
  Arena arena;
  Map by_manager;
  Pool *first;
} Pools;

typedef struct TaskTransaction {
  const DbEngine *engine;
  DbSession *session;
  int64_t transaction;
} TaskTransaction;

static void close_session(Lease *lease) {
  if (lease->session)
    lease->session->driver->close(lease->session);
  lease->session = NULL;
}

static void close_pools(void *state) {
  Pools *pools = state;
  for (Pool *pool = pools->first; pool; pool = pool->next)
    for (Lease *lease = pool->leases; lease; lease = lease->next)
      close_session(lease);
  pthread_mutex_destroy(&pools->lock);
  arena_free(&pools->arena);
}

static const Service pools_service = {.state_size = sizeof(Pools),
                                      .open = service_open_lock,
                                      .close = close_pools,
                                      .closes_early = true};

static DtsxStatus unlock_with(Pools *pools, DtsxStatus status) {
  pthread_mutex_unlock(&pools->lock);
  return status;
}

static DtsxStatus add_pool(DtsxScope *scope, const DtsxConnection *connection, const char *text,
                           Pools *pools, Pool **pool) {
  Route route;
  TRY(connection->provider->route(scope, connection, text, &route));
  if (route.engine->check)
    TRY(route.engine->check(scope_env(scope), &route));
  route.target = arena_string(&pools->arena, route.target);
  route.server = arena_string(&pools->arena, route.server);
  route.catalog = arena_string(&pools->arena, route.catalog);
  *pool = ARENA_NEW(&pools->arena, Pool);
  **pool = (Pool){.next = pools->first, .all = pools, .route = route};
  pools->first = *pool;
  return DTSX_OK;
}

DtsxStatus database_pool(DtsxScope *scope, const DtsxConnection *connection, Pool **pool) {
  DtsxEnv *env = scope_env(scope);
  const char *text;
  TRY(connection_string(scope, connection, &text));
  size_t name_size = strlen(connection->name) + 1, text_size = strlen(text);
  char *key = arena_bytes(&env->arena, name_size + text_size + 1);
  memcpy(key, connection->name, name_size);
  memcpy(key + name_size, text, text_size + 1);

  Pools *pools = run_service(env->run, &pools_service);
  pthread_mutex_lock(&pools->lock);
  Pool **entry = (Pool **)map_entry(&pools->arena, &pools->by_manager, key, name_size + text_size);
  DtsxStatus status = *entry ? DTSX_OK : add_pool(scope, connection, text, pools, entry);
  *pool = *entry;
  return unlock_with(pools, status);
}

const Route *pool_route(const Pool *pool) {
  return &pool->route;
}

DtsxStatus dtsx_database_check(DtsxScope *scope, const DtsxConnection *connection) {
  Pool *pool;
  return database_pool(scope, connection, &pool);
}

DtsxStatus database_route(DtsxScope *scope, const DtsxConnection *connection, const Route **route) {
  Pool *pool;
  TRY(database_pool(scope, connection, &pool));
  *route = &pool->route;
  return DTSX_OK;
}

/* Each package that shares a manager has a record of it, with the tables that it implies. */
static bool is_first_use(Pool *pool, const DtsxConnection *connection) {
  bool is_first = true;
  pthread_mutex_lock(&pool->all->lock);
  FOR_EACH(used, pool->with_tables)
    is_first &= used != connection;
  if (is_first)
    LIST_ADD(&pool->all->arena, pool->with_tables, connection);
  pthread_mutex_unlock(&pool->all->lock);
  return is_first;
}

static Lease *take_idle_lease(Pool *pool) {
  Lease *lease = pool->leases;
  while (lease && lease->is_lent)
    lease = lease->next;
  if (!lease) {
    lease = ARENA_NEW(&pool->all->arena, Lease);
    *lease = (Lease){.next = pool->leases, .pool = pool};
    pool->leases = lease;
  }
  lease->is_lent = true;
  return lease;
}

/* Resets the session, and lets others have it. A warning goes to `scope`. */
static void end_lease(DtsxScope *scope, Lease *lease) {
  DtsxEnv env = run_env(scope_env(scope)->run);
  const DbEngine *engine = lease->pool->route.engine;
  if (lease->session && !(engine->reset && engine->reset(&env, lease->session)))
    close_session(lease);
  if (env.fault.code)
    scope_warning(scope, &env);
  env_free(&env);
  pthread_mutex_lock(&lease->pool->all->lock);
  *lease = (Lease){.next = lease->next, .pool = lease->pool, .session = lease->session};
  pthread_mutex_unlock(&lease->pool->all->lock);
}

/* Connecting may take long, so it is done without the lock. */
static DtsxStatus start_lease(DtsxScope *scope, Pool *pool, Lease **lease) {
  pthread_mutex_lock(&pool->all->lock);
  *lease = take_idle_lease(pool);
  pthread_mutex_unlock(&pool->all->lock);
  if ((*lease)->session)
    return DTSX_OK;
  DtsxStatus status =
      pool->route.engine->connect(scope_env(scope), &pool->route, &(*lease)->session);
  if (status != DTSX_OK)
    end_lease(scope, *lease);
  return status;
}

static DtsxStatus end_loan(DtsxEnv *env, void *data, bool succeeded) {
  (void)env, (void)succeeded;
  Lease *lease = data;
  end_lease(lease->holder, lease);
  return DTSX_OK;
}

static DtsxStatus lend_for_scope(DtsxScope *asker, DtsxScope *holder, Pool *pool, Lease **lease) {
  TRY(start_lease(asker, pool, lease));
  (*lease)->holder = holder;
  scope_defer(holder, end_loan, *lease);
  return DTSX_OK;
}

/* The session that a package retains or, without `package`, the one that is in a transaction. */
static Lease *find_held_lease(Pool *pool, const DtsxScope *package, const DtsxScope *transaction) {
  pthread_mutex_lock(&pool->all->lock);
  Lease *lease = pool->leases;
  while (lease && (package ? lease->package != package : lease->transaction_scope != transaction))
    lease = lease->next;
  pthread_mutex_unlock(&pool->all->lock);
  return lease;
}

static DtsxStatus end_package_transaction(DtsxEnv *env, void *data, bool succeeded) {
  Lease *lease = data;
  lease->transaction_scope = NULL;
  return lease->pool->route.engine->end(env, lease->session, lease->transaction, succeeded);
}

static DtsxStatus join_transaction(DtsxScope *scope, const DtsxConnection *connection, Lease *lease,
                                   DtsxScope *transaction) {
  const DbEngine *engine = lease->pool->route.engine;
  if (lease->transaction_scope == transaction || !engine->begin)
    return DTSX_OK;
  if (lease->transaction_scope) {
    env_fail(scope_env(scope), DTSX_FAILED, DIAG_OPEN_TRANSACTION,
             "connection \"%s\" is retained, and already serves another transaction",
             connection->name);
    env_hint(scope_env(scope), "give this task a connection manager of its own");
    return DTSX_FAILED;
  }
  TRY(engine->begin(scope_env(scope), lease->session, &lease->transaction));
  lease->transaction_scope = transaction;
  scope_defer(transaction, end_package_transaction, lease);
  return DTSX_OK;
}

static DtsxStatus end_task_transaction(DtsxEnv *env, void *data, bool succeeded) {
  const TaskTransaction *task = data;
  return task->engine->end(env, task->session, task->transaction, succeeded);
}

static DtsxStatus begin_task_transaction(DtsxScope *scope, const DbEngine *engine,
                                         DbSession *session) {
  DtsxEnv *env = scope_env(scope);
  TaskTransaction *task = ARENA_NEW(&env->arena, TaskTransaction);
  *task = (TaskTransaction){engine, session, 0};
  TRY(task->engine->begin(env, task->session, &task->transaction));
  scope_defer(scope, end_task_transaction, task);
  return DTSX_OK;
}

static DtsxStatus lend(DtsxScope *scope, const DtsxConnection *connection, Pool *pool,
                       DbSession **session) {
  if (run_options(scope_env(scope)->run)->create_tables && is_first_use(pool, connection))
    TRY(create_missing_tables(scope, connection));
  DtsxScope *package = connection->retained ? scope_package(scope) : NULL;
  DtsxScope *transaction = scope_transaction(scope);
  Lease *lease = package || transaction ? find_held_lease(pool, package, transaction) : NULL;
  if (!lease) {
    TRY(lend_for_scope(scope, package ? package : transaction ? transaction : scope, pool, &lease));
    lease->package = package;
  }
  if (transaction || lease->transaction_scope)
    TRY(join_transaction(scope, connection, lease, transaction));
  *session = lease->session;
  return DTSX_OK;
}

DtsxStatus database_open_pool(DtsxScope *scope, const DtsxConnection *connection, Pool *pool,
                              DbSession **session) {
  TRY(lend(scope, connection, pool, session));
  const DbEngine *engine = pool->route.engine;
  return engine->nests_transactions ? begin_task_transaction(scope, engine, *session) : DTSX_OK;
}

DtsxStatus database_open(DtsxScope *scope, const DtsxConnection *connection, DbSession **session) {
  Pool *pool;
  TRY(database_pool(scope, connection, &pool));
  return database_open_pool(scope, connection, pool, session);
}

DtsxStatus database_join(DtsxScope *scope, const DtsxConnection *connection, DbSession **session) {
  Pool *pool;
  TRY(database_pool(scope, connection, &pool));
  return lend(scope, connection, pool, session);
}

DtsxStatus database_borrow(DtsxScope *scope, const DtsxConnection *connection,
                           DbSession **session) {
  Pool *pool;
  Lease *lease;
  *session = NULL;
  TRY(database_pool(scope, connection, &pool));
  TRY(start_lease(scope, pool, &lease));
  *session = lease->session;
  return DTSX_OK;
}

void database_give_back(DtsxScope *scope, DbSession *session) {
  if (!session)
    return;
  Pools *pools = run_service(scope_env(scope)->run, &pools_service);
  Lease *found = NULL;
  pthread_mutex_lock(&pools->lock);
  for (Pool *pool = pools->first; pool; pool = pool->next)
    for (Lease *lease = pool->leases; lease; lease = lease->next)
      if (lease->is_lent && lease->session == session)
        found = lease;
  pthread_mutex_unlock(&pools->lock);
  if (found)
    end_lease(scope, found);
}
