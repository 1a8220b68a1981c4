/* One session with a database, whatever serves it: embedded SQLite, PostgreSQL or ODBC.
 *
 * SQL arrives as the package wrote it, and values cross as cells. Sessions of one database may be
 * used from several threads; each call is atomic. */
#ifndef RUNTIME_DB_DRIVER_H
#define RUNTIME_DB_DRIVER_H

#include "dtsx/database.h"
#include "runtime/value/value.h"

typedef struct DbDriver DbDriver;

/* Each driver's own session, cursor and loader begin with these. */
typedef struct DbSession {
  const DbDriver *driver;
  char name_quote; /* what its SQL puts around a name; 0 is square brackets */
} DbSession;

typedef struct DbCursor {
  DbSession *session;
  const DtsxColumn *columns; /* as the database types them */
  size_t column_count;
  uint64_t shape;     /* a hash of the columns, for a driver that knows it cheaply; else 0 */
  bool is_repeatable; /* the command is one query, which follows from its parameters and the tables
                       */

  /* Set for a result whose cells have no common type; see DbCommand.expected. Its rows then hold
   * what only this can read, as `how->to` and on any thread, and their origin in cell -1. */
  DtsxStatus (*read_cell)(DtsxEnv *env, const struct DbCursor *cursor, const DtsxConversion *how,
                          const DtsxValue *row, size_t column, DtsxValue *out);
} DbCursor;

typedef struct DbLoader {
  DbSession *session;
  const DtsxColumn *columns; /* the table's own types, in the order of DbLoad.column_names */
  bool pays_for_each_batch;
} DbLoader;

/* A result set in parts, which several numbered readers may read at once. */
typedef struct DbParts DbParts;
struct DbParts {
  /* Gives a reader the next `row_count` rows, or the last ones. One call at a time. */
  DtsxStatus (*claim)(DtsxEnv *env, DbParts *parts, size_t reader, size_t row_count, bool *found);

  /* As DbDriver.fetch, for all that the reader claimed. On any thread. */
  DtsxStatus (*read)(DtsxEnv *env, DbParts *parts, size_t reader, DtsxValue *const *rows,
                     size_t *count);

  /* These are for the cursor, which owns the parts. */
  void (*close)(DbParts *parts);
  _Atomic size_t rows_read;
};

typedef enum DbDirection { DB_INPUT, DB_OUTPUT, DB_RETURN_VALUE } DbDirection;

typedef struct DbParameter {
  const char *name; /* "@name", or NULL for the next `?` */
  DbDirection direction;
  DtsxType type;
  DtsxValue value; /* an output is written here, in `type` and the env's arena */
} DbParameter;

typedef struct DbCommand {
  const char *sql; /* may hold GO lines */
  DbParameter *parameters;
  size_t parameter_count;
  int32_t timeout_seconds; /* 0 is none */
  bool isolated; /* the caller writes to the database while it reads: it must not see that */

  /* A source's columns and locale, for a store that declares neither. */
  const DtsxExternalColumn *expected;
  size_t expected_count;
  int32_t locale;
} DbCommand;

/* Where a destination's rows go. */
typedef struct DbLoad {
  const char *table; /* as in the package: [dbo].[Orders] */
  const char *const *column_names;
  size_t column_count;
  bool keep_identity, keep_nulls, check_constraints, fire_triggers;
  int64_t commit_rows; /* on a server, outside a transaction; 0 commits once, at the end */
  int32_t timeout_seconds;
  const DtsxColumn *declared; /* the table as the package knows it, for a store without types */
  size_t declared_count;
} DbLoad;

struct DbDriver {
  /* Runs a command. Without `cursor`, results are dropped. With it, the command runs as far as its
   * first result set, and *cursor is NULL if there is none. `changed_rows` may be NULL. */
  DtsxStatus (*execute)(DtsxEnv *env, DbSession *session, const DbCommand *command,
                        DbCursor **cursor, int64_t *changed_rows);

  /* Fills the first column_count cells of up to `room` rows, their text in the env's arena.
   * A *count of 0 is the end of the result set. */
  DtsxStatus (*fetch)(DtsxEnv *env, DbCursor *cursor, DtsxValue *const *rows, size_t room,
                      size_t *count);

  /* Before any fetch, offers the result set in parts instead; or leaves *parts NULL. The env's
   * arena must last as long as the cursor. May be NULL. */
  DtsxStatus (*split)(DtsxEnv *env, DbCursor *cursor, size_t reader_count, DbParts **parts);

  /* Runs on to the command's next result set, if there is one. */
  DtsxStatus (*next_result)(DtsxEnv *env, DbCursor *cursor, bool *found);

  /* With `finish`, first runs the rest of the command, which sets its output parameters. */
  DtsxStatus (*close_cursor)(DtsxEnv *env, DbCursor *cursor, bool finish);

  DtsxStatus (*open_loader)(DtsxEnv *env, DbSession *session, const DbLoad *load,
                            DbLoader **loader);

  /* A row is column_count cells of the loader's types. This may turn them, in place, into whatever
   * `load` reads fastest, or refuse one of them. It runs on any thread, and may be NULL. */
  DtsxStatus (*prepare_row)(DtsxEnv *env, const DbLoader *loader, DtsxValue *row,
                            size_t *refused_column);

  /* Inserts prepared rows that lie end to end. On DTSX_CONSTRAINT the first *stored rows are in,
   * the next was refused, and loading may go on. */
  DtsxStatus (*load)(DtsxEnv *env, DbLoader *loader, const DtsxValue *rows, size_t count,
                     size_t *stored);
  DtsxStatus (*close_loader)(DtsxEnv *env, DbLoader *loader, bool succeeded);

  void (*close)(DbSession *session);
};

#endif
