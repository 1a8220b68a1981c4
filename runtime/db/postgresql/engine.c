/* PostgreSQL as the engine of a package's SQL Server connections. */
#include "runtime/db/postgresql/engine.h"

#include <ctype.h>

#include "runtime/db/postgresql/loader.h"
#include "runtime/db/sqlite/catalog.h"
#include "runtime/tsql/postgresql/remote.h"

/* The T-SQL driver, with a loader and timeouts. */
static DbDriver driver;

static DtsxStatus execute(DtsxEnv *env, DbSession *session, const DbCommand *command,
                          DbCursor **cursor, int64_t *changed_rows) {
  Remote *remote = remote_of_session(session);
  sql_enter(&remote->server);
  remote->connection.timeout_seconds = command->timeout_seconds;
  return sql_leave(&remote->server,
                   tsql_driver.execute(env, session, command, cursor, changed_rows));
}

static void make_driver(void) {
  driver = tsql_driver;
  driver.execute = execute;
  driver.open_loader = postgresql_open_loader;
  driver.prepare_row = postgresql_prepare_row;
  driver.load = postgresql_load;
  driver.close_loader = postgresql_close_loader;
  driver.close = remote_close;
}

DtsxStatus postgresql_open(DtsxEnv *env, const char *url, const char *catalog, bool makes_catalog,
                           DbSession **session) {
  static pthread_once_t made = PTHREAD_ONCE_INIT;
  pthread_once(&made, make_driver);
  TRY(remote_open(env, url, catalog, makes_catalog, session));
  (*session)->driver = &driver;
  return DTSX_OK;
}

static void add_parameter(Buffer *url, const char *name, const char *value) {
  buffer_format(url, "%c%s=", strchr(buffer_string(url), '?') ? '&' : '?', name);
  for (const unsigned char *at = (const unsigned char *)value; *at; at++)
    buffer_format(url, isalnum(*at) ? "%c" : "%%%02X", *at);
}

const char *postgresql_with_login(Arena *arena, const char *url, const char *user,
                                  const char *password) {
  Buffer whole = {0};
  buffer_add_string(&whole, url);
  add_parameter(&whole, "user", user);
  if (password)
    add_parameter(&whole, "password", password);
  return buffer_finish(&whole, arena);
}

/* The catalog that each URL's database has stood for in this run. */
typedef struct Claims {
  pthread_mutex_t lock;
  Arena arena;
  Map catalogs;
} Claims;

static void close_claims(void *state) {
  pthread_mutex_destroy(&((Claims *)state)->lock);
  arena_free(&((Claims *)state)->arena);
}

static const Service claims_service = {
    .state_size = sizeof(Claims), .open = service_open_lock, .close = close_claims};

/* Two catalogs in one database would share their tables without a word. */
static DtsxStatus claim_database(DtsxEnv *env, const Route *route) {
  Claims *claims = run_service(env->run, &claims_service);
  pthread_mutex_lock(&claims->lock);
  void **entry = map_entry(&claims->arena, &claims->catalogs, route->target, strlen(route->target));
  const char *owner = *entry = *entry ? *entry : arena_string(&claims->arena, route->catalog);
  pthread_mutex_unlock(&claims->lock);
  if (sql_same_name(owner, route->catalog))
    return DTSX_OK;
  env_fail(env, DTSX_FAILED, DIAG_AMBIGUOUS_CATALOG,
           "catalogs \"%s\" and \"%s\" would both be the PostgreSQL database itself", owner,
           route->catalog);
  env_hint(env,
           "make each with CREATE DATABASE in `dtsxc sql --server URL`; or add --route "
           "'%s/%s=URL', which may join them",
           route->server, route->catalog);
  return DTSX_FAILED;
}

static DtsxStatus check_route(DtsxEnv *env, const Route *route) {
  return pg_check_url(env, route->target);
}

static DtsxStatus connect_session(DtsxEnv *env, const Route *route, DbSession **session) {
  DbSession *opened;
  TRY(postgresql_open(env, route->target, route->catalog, false, &opened));
  bool claims = remote_is_itself(((Session *)opened)->home) && !route->is_exact &&
                *route->catalog && !catalog_is_system(route->catalog);
  DtsxStatus status = claims ? claim_database(env, route) : DTSX_OK;
  if (status == DTSX_OK)
    *session = opened;
  else
    remote_close(opened);
  return status;
}

/* Each task reads the definitions anew, since other programs may change them. */
static bool reset_session(DtsxEnv *env, DbSession *session) {
  Remote *remote = remote_of_session(session);
  bool had_transaction = tsql_in_transaction(session);
  if (!pg_is_connected(&remote->connection) || tsql_reset(env, session) != DTSX_OK)
    return false;
  sql_forget_schema(&remote->server);
  if (had_transaction)
    fail_open_transaction(env);
  return true;
}

static DtsxStatus begin(DtsxEnv *env, DbSession *session, int64_t *transaction) {
  Server *server = &remote_of_session(session)->server;
  sql_enter(server);
  return sql_leave(server, server->backend->save(env, server, transaction));
}

static DtsxStatus end(DtsxEnv *env, DbSession *session, int64_t transaction, bool keep) {
  Server *server = &remote_of_session(session)->server;
  sql_enter(server);
  sql_forget_schema(server);
  return sql_leave(server, server->backend->release(env, server, transaction, keep));
}

const DbEngine postgresql_engine = {.check = check_route,
                                    .connect = connect_session,
                                    .reset = reset_session,
                                    .begin = begin,
                                    .end = end};
