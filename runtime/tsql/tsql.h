/* T-SQL with SQL Server's answers, on a database that is not SQL Server.
 *
 * docs/architecture-tsql.md says how the parts fit. Everything here but tsql_check and tsql_fit
 * takes the database's lock itself. */
#ifndef RUNTIME_TSQL_TSQL_H
#define RUNTIME_TSQL_TSQL_H

#include "runtime/db/engine.h"
#include "runtime/tsql/types/type.h"

typedef struct Catalog Catalog;

/* A session on the embedded database, starting in `catalog`. Its driver is tsql_driver. */
DtsxStatus tsql_open(DtsxEnv *env, Catalog *catalog, DbSession **session);

/* It has no loader: callers build theirs on tsql_load_open. They may point a session at their own
 * copy of this table. */
extern const DbDriver tsql_driver;

/* Makes a session as new: no temporary tables, SET options or transaction, and its first catalog.
 * Translated statements are kept. */
DtsxStatus tsql_reset(DtsxEnv *env, DbSession *base);

/* As DbEngine.repeat, without regard to the version. */
void tsql_repeat(DtsxEnv *env, DbSession *session, DbRepeats *repeats);

bool tsql_in_transaction(const DbSession *session);

/* Receives the text of PRINT and of warnings. With `takes_errors` it gets SQL's own errors too, as
 * they happen; a command then goes on to its next batch, and fails only for other causes. */
typedef void TsqlListener(void *context, const Diagnostic *message);
void tsql_listen(DbSession *base, TsqlListener *listener, void *context, bool takes_errors);

/* Lets a foreign key that lists its parent's columns come before that table is made. */
void tsql_allow_later_parents(DbSession *session, bool allows);

/* Checks a text without a database; `?` markers are accepted, and with `named_parameters` so are
 * undeclared variables. The fault is DIAG_SQL_SYNTAX, DIAG_SQL_UNSUPPORTED or DIAG_LIMIT. */
DtsxStatus tsql_check(DtsxEnv *env, const char *sql, bool named_parameters);

/* Adds a cell of a cursor's current result set as `dtsxc sql` prints it. It must not be NULL. */
void tsql_print_cell(Buffer *out, const DbCursor *cursor, size_t column, const DtsxValue *value);

/* Loading a table. */

typedef struct TsqlColumn {
  DtsxColumn column;
  SqlType type;
  bool nullable;
  bool needs_fitting; /* tsql_fit may change or refuse a value of column.type */
} TsqlColumn;

typedef struct TsqlLoad {
  Catalog *catalog;                  /* NULL for a temporary table */
  const char *stored_name;           /* quoted, with its schema: c1."stg.T" */
  const char *const *stored_columns; /* on PostgreSQL: quoted; NULL where the engine must write */
  const TsqlColumn *columns;
  size_t column_count;      /* all of the table's */
  const int32_t *positions; /* where each of DbLoad.column_names is in `columns` */
  const DtsxColumn *loaded; /* those columns, for DbLoader.columns */

  /* The caller may insert rows with SQL of its own. If not, as for a view or for keys and triggers
   * that SQLite does not know, they go through tsql_load_rows. */
  bool is_direct;

  /* Each row that the caller inserts goes through tsql_load_complete first: the table has an
   * identity, defaults, computed columns or checks. */
  bool needs_completing;
} TsqlLoad;

/* Until it is closed, an isolated query does not see what is loaded. */
DtsxStatus tsql_load_open(DtsxEnv *env, DbSession *base, const DbLoad *request, TsqlLoad **opened);

/* Pads char(n), rounds datetime and checks ranges, for columns[column]. */
DtsxStatus tsql_fit(DtsxEnv *env, const TsqlLoad *base, size_t column, DtsxValue *value);

/* Makes a whole row of column_count fitted cells from the fitted ones that are loaded, cell
 * `cells[i]` of `given` being the i-th. Text goes in the env's arena. DTSX_CONSTRAINT refuses the
 * row. */
DtsxStatus tsql_load_complete(DtsxEnv *env, TsqlLoad *base, const DtsxValue *given,
                              const int32_t *cells, DtsxValue *row);

/* As DbDriver.load; it works for every table. */
DtsxStatus tsql_load_rows(DtsxEnv *env, TsqlLoad *base, DtsxValue *const *rows, size_t count,
                          const int32_t *cells, size_t *stored);

/* Words the connection's last error, after the caller's own INSERT failed, as SQL Server would. */
DtsxStatus tsql_load_fail(DtsxEnv *env, TsqlLoad *base);

/* Saves the identity counter and frees the load. A pending fault is left as it is. */
DtsxStatus tsql_load_close(DtsxEnv *env, TsqlLoad *base, bool succeeded);

#endif
