/* What the parts of the engine share: a server, its sessions, and the frames that run in them. */
#ifndef RUNTIME_TSQL_ENGINE_ENGINE_H
#define RUNTIME_TSQL_ENGINE_ENGINE_H

#include "runtime/tsql/bind/bind.h"
#include "runtime/tsql/engine/backend.h"
#include "runtime/tsql/engine/rowset.h"
#include "runtime/tsql/tsql.h"

enum { SQL_MAX_CALL_DEPTH = 32 };

typedef struct Stream Stream;
typedef struct SqlCursor SqlCursor;

/* Something that is open on a table while other statements run. */
typedef struct Watch {
  struct Watch *next;
  Stream *stream;     /* a query that is being read, or */
  const Table *table; /* a table that is being loaded */
} Watch;

/* Each backend's own begins with this. */
struct Server {
  const Backend *backend;
  Arena arena;
  Epoch *epoch;
  DtsxEnv env; /* a pattern for sql_scratch, where no caller gives one */
  uint64_t schema_version;
  int64_t serials, row_version;
  Database *temporary;
  Map counters;
  Watch *watches;
  Frame *spare_frames;
};

typedef struct SqlError {
  int32_t number, severity, state, line;
  char *message, *routine;
  bool ends_batch, undoes_transaction; /* unless it is caught */
  bool is_gentle;                      /* RAISERROR ends nothing */
} SqlError;

typedef struct NamedSavepoint {
  const char *name;
  int64_t savepoint;
} NamedSavepoint;

typedef struct Transaction {
  int32_t count;
  bool is_doomed;
  LIST(NamedSavepoint) savepoints; /* the first is its start */
  Arena arena;
} Transaction;

/* What a procedure or dynamic batch changes only until it ends. */
typedef struct Settings {
  int32_t options[OPTION_COUNT];
  Database *database;
} Settings;

typedef struct Session {
  DbSession base;
  Server *server;
  Database *home;
  int64_t serial;
  Settings settings;
  Transaction transaction;
  int64_t row_count;
  int32_t error_number, fetch_status, cursor_rows;
  DtsxValue identity, scope_identity; /* @@IDENTITY, and SCOPE_IDENTITY() of the batches */
  char *identity_insert;              /* the table for which it is ON, as sql_table_key has it */
  uint64_t random;
  Arena arena;
  StringList temporary_tables;
  SqlCursor *cursors;
  TsqlListener *listener;
  void *listener_context;
  bool reports_errors, allows_later_parents;
  struct Command *spare_command;
} Session;

/* The result sets that wait for a client, or for INSERT EXEC. */
typedef struct Results {
  RowSet *first, *last;
} Results;

/* One command of a client, however many batches and procedures it runs. */
typedef struct Job {
  DtsxEnv failure; /* holds the error that it will end with */
  DtsxStatus status;
  int64_t changed_rows;
  int32_t first_line; /* of the running batch */
  Stream *stream;     /* a result set that the client reads while its batch waits */
  bool is_isolated;
} Job;

typedef struct Slot {
  SqlType type;
  DtsxValue value;
  char *owned; /* what the value borrows */
  const Layout *layout;
  RowSet *rows; /* of a table variable; NULL until it has some */
  bool borrows_rows;
  Map *keys; /* of each unique rule, in the arena of `rows` */
  size_t garbage;
  Counter counter;
  SqlCursor *cursor;
} Slot;

/* The rows of `inserted` and `deleted`. For an update, their rows pair up in order. */
typedef struct Subject {
  const Table *table;
  const RowSet *inserted, *deleted;
  const bool *assigned;
} Subject;

/* A running batch, procedure, function or trigger. */
struct Frame {
  Session *session;
  Job *job;
  Frame *caller;
  int32_t depth;
  int64_t serial;
  const Program *program;
  Epoch *home;           /* holds the program */
  Epoch *epoch;          /* of the running statement */
  const Object *routine; /* NULL for a batch */
  const Subject *subject;
  Results *results;          /* NULL drops them */
  bool may_stream, is_quiet; /* a quiet one is the engine's own, and leaves no row counts */
  Slot *slots;
  SqlError *caught; /* by TRY block */
  size_t next;      /* statement */
  const Statement *statement;
  int64_t now; /* the statement's local time, once it has asked; else 0 */
  Settings outer_settings;
  DtsxValue scope_identity;
  Slot returned;
  const RowSet *fed; /* the OUTPUT of a statement in FROM */
  SqlError raised;   /* what is known of the pending fault beyond its number and text */
  bool is_function;
  bool is_binding_error; /* it ends the frame, and only a caller can catch it */
  StringList temporary_tables;
  SqlCursor *cursors;
  Arena arena; /* lasts as long as the frame */
  DtsxEnv env; /* its arena is reset after each statement */
};

static inline const Backend *backend_of(const Frame *frame) {
  return frame->session->server->backend;
}

static inline int32_t option_of(const Frame *frame, SessionOption option) {
  return frame->session->settings.options[option];
}

/* session.c */
void sql_server_close(Server *server);
DbSession *sql_session_open(Database *home);
void sql_session_close(DbSession *base);

/* Takes the lock, and drops what a rollback or another program may have made untrue. */
void sql_enter(Server *server);
DtsxStatus sql_leave(Server *server, DtsxStatus status);
void sql_notify(Frame *frame, Severity severity, const char *message);

/* An env for work that must not add to the arena of `env`; free it with sql_end_scratch. */
DtsxEnv sql_scratch(const DtsxEnv *env);
DtsxStatus sql_end_scratch(DtsxEnv *env, DtsxEnv *scratch, DtsxStatus status);

/* driver.c */
void sql_free_command(struct Command *command);
SqlType sql_parameter_type(const DbParameter *parameter);

/* Of a repeatable cursor. */
Stream *sql_cursor_stream(const DbCursor *cursor);

/* frame.c */

/* A frame for a program in `home`. A caller passes on its job and results. */
DtsxStatus sql_open_frame(DtsxEnv *env, Session *session, Frame *caller, Epoch *home,
                          const Program *program, Frame **frame);
DtsxStatus sql_open_routine(DtsxEnv *env, Frame *caller, const Object *routine, Frame **frame);

/* Drops its temporary tables and cursors. It may be NULL. */
void sql_close_frame(Frame *frame);

/* The value has the slot's type. */
void sql_set_slot(Slot *slot, const DtsxValue *value);
DtsxStatus sql_assign(DtsxEnv *env, Frame *frame, Slot *slot, SqlType type, DtsxValue value);

/* The program of a text, parsed once in each epoch. */
DtsxStatus sql_program_for(DtsxEnv *env, Epoch *epoch, const ParseRequest *request,
                           const Program **program);

/* Where the current epoch keeps what was bound for a node of the frame's program. */
void **sql_plan_entry(Frame *frame, const void *node);

/* evaluate.c */

typedef struct Evaluation {
  DtsxEnv *env;
  Frame *frame;
  const DtsxValue *cells;
} Evaluation;

/* The result borrows from the term, the cells, a variable or the env's arena. */
DtsxStatus sql_evaluate(const Evaluation *context, const Term *term, DtsxValue *out);
DtsxStatus sql_holds(const Evaluation *context, const Term *condition, bool *holds);

/* Binds, once, and works out an expression of the running statement. Its type is `as`, unless that
 * is TSQL_UNTYPED, when it is set. */
DtsxStatus sql_compute(DtsxEnv *env, Frame *frame, const Expr *expr, SqlType *as, DtsxValue *out);
DtsxStatus sql_compute_text(DtsxEnv *env, Frame *frame, const Expr *expr, const char **text);
DtsxStatus sql_compute_integer(DtsxEnv *env, Frame *frame, const Expr *expr, int64_t *integer);
DtsxStatus sql_convert(DtsxEnv *env, const Frame *frame, SqlType from, SqlType to,
                       DtsxValue *value);

/* run.c */

/* Runs statements until the last, or until job->stream is set. An error that ends less than the
 * frame, or that it catches, does not come back. */
DtsxStatus sql_run(DtsxEnv *env, Frame *frame);

/* Runs a called frame to its end, and tells the caller if an error aborts it too. */
DtsxStatus sql_run_called(DtsxEnv *env, Frame *frame);

void sql_count_rows(Frame *frame, int64_t count, bool are_changed);

/* raise.c */

/* Fills in the %s and %d of RAISERROR and FORMATMESSAGE. */
DtsxStatus sql_format_message(DtsxEnv *env, const char *form, const SqlType *types,
                              const DtsxValue *values, size_t count, const char **message);

/* Deals with the pending fault of the frame's statement; not DTSX_OK if that ends the frame. */
DtsxStatus sql_handle_error(DtsxEnv *env, Frame *frame, DtsxStatus status);

/* Hands the pending fault to the client. */
void sql_report(DtsxEnv *env, Session *session, Job *job, DtsxStatus status);

/* The error that the innermost CATCH is dealing with, or NULL. */
const SqlError *sql_caught_error(const Frame *frame);
void sql_clear_error(SqlError *error);

/* Each runs the frame's current statement. */
typedef DtsxStatus Runner(DtsxEnv *env, Frame *frame, const Statement *statement);
Runner sql_run_select, sql_run_change, sql_run_truncate, sql_run_bulk_insert, sql_run_define,
    sql_run_alter, sql_run_drop, sql_run_transfer, sql_run_identity_insert, sql_run_reseed,
    sql_run_execute, sql_run_raiserror, sql_run_throw, sql_run_transaction, sql_run_declare_cursor,
    sql_run_open, sql_run_fetch, sql_run_close;

/* query.c */

/* The rows of a query. Those that need no table are worked out without the backend. */
typedef struct Scan {
  Frame *frame;
  const Select *select;
  Reader *reader;
  size_t count, limit; /* of rows read */
} Scan;

DtsxStatus sql_open_scan(DtsxEnv *env, Frame *frame, Select *select, Scan *scan);
DtsxStatus sql_scan(DtsxEnv *env, Scan *scan, DtsxValue *row, size_t count, bool *found);
void sql_close_scan(Scan *scan);

/* The same under SET ROWCOUNT and SET FMTONLY. */
DtsxStatus sql_open_statement_scan(DtsxEnv *env, Frame *frame, Select *select, Scan *scan);

/* Passes on each remaining row, which lasts only for that call, and closes the scan. */
typedef DtsxStatus RowTaker(DtsxEnv *env, void *context, const DtsxValue *row);
DtsxStatus sql_each_row(DtsxEnv *env, Scan *scan, size_t width, RowTaker *take, void *context);
DtsxStatus sql_assign_all(const Evaluation *context, const IndexList *slots,
                          const TermList *values);

/* A query of the frame's program, bound once. */
DtsxStatus sql_query_for(DtsxEnv *env, Frame *frame, const Query *query, bool for_cursor,
                         BoundQuery **bound);

/* Adds the remaining rows, as wide as the set is; NULL drops them. */
DtsxStatus sql_drain(DtsxEnv *env, Scan *scan, RowSet *into);
DtsxStatus sql_collect(DtsxEnv *env, Frame *frame, Select *select, size_t width, RowSet **rows);

/* Takes the set over. */
void sql_send_result(Results *results, RowSet *rows);

/* stream.c */

/* A result set that is read while other statements run. If one of those would change what it sees,
 * its remaining rows are first read into memory. */
struct Stream {
  const BoundQuery *query;
  Scan scan;
  Epoch *epoch;
  bool is_being_read;
  RowSet *spooled;
  size_t next_spooled;
  DbParts *parts;  /* the client reads these instead, if it is set */
  DtsxEnv failure; /* what stopped the spooling */
  DtsxStatus status;
  Watch watch;
};

DtsxStatus sql_open_stream(DtsxEnv *env, Frame *frame, const BoundQuery *query);
DtsxStatus sql_read_stream(DtsxEnv *env, Stream *stream, DtsxValue *row, bool *found);
DtsxStatus sql_split_stream(DtsxEnv *env, Stream *stream, size_t reader_count);
void sql_close_stream(Stream *stream);
void sql_watch(Server *server, Watch *watch);
void sql_unwatch(Server *server, Watch *watch);

/* Call it before writing a table; and with NULL before changing definitions or rolling back. */
void sql_protect_streams(Server *server, const Table *table);
bool sql_same_table(const Table *left, const Table *right);

/* change.c */

typedef struct Changer Changer;

typedef struct ChangeOptions {
  bool skips_checks, skips_triggers; /* as a bulk load may */
  bool allows_identity, ignores_identity, defaults_nulls;
  Results *outputs; /* where an OUTPUT without INTO goes, if not to the client */
} ChangeOptions;

DtsxStatus sql_open_changer(DtsxEnv *env, Frame *frame, const BoundChange *change,
                            ChangeOptions options, Changer **opened);

/* Takes the query's next row; its context is the changer. */
RowTaker sql_change_row;

/* Makes the row that an insert would store, and stores nothing. */
DtsxStatus sql_preview_row(DtsxEnv *env, Changer *changer, const DtsxValue *given, DtsxValue *row);

/* Finishes the statement if `status` is DTSX_OK, and otherwise undoes it. `count` may be NULL. */
DtsxStatus sql_close_changer(DtsxEnv *env, Changer *changer, DtsxStatus status, int64_t *count);
DtsxStatus sql_apply_change(DtsxEnv *env, Frame *frame, const BoundChange *change,
                            ChangeOptions options, int64_t *count);
DtsxStatus sql_insert_rows(DtsxEnv *env, Frame *frame, const BoundChange *change,
                           ChangeOptions options, const RowSet *rows, int64_t *count);

/* change_statement.c. Fails with that error if another table's foreign key refers to this one. */
DtsxStatus sql_check_unreferenced(DtsxEnv *env, Frame *frame, const Table *table, int32_t number);

/* row.c */

/* Works out the computed columns, and refuses a NULL or a failed check. */
DtsxStatus sql_complete_row(DtsxEnv *env, Frame *frame, const Table *table, const Duties *duties,
                            bool skips_checks, DtsxValue *row);
DtsxStatus sql_fail_null(DtsxEnv *env, const Table *table, size_t column);

/* `row` is whole, or NULL. */
DtsxStatus sql_fail_duplicate(DtsxEnv *env, const Table *table, const Rule *key,
                              const DtsxValue *row);

/* Makes the changes in a table variable, all or none. */
DtsxStatus sql_write_variable(DtsxEnv *env, Slot *slot, RowChange *changes, size_t count);
const char *sql_table_key(Arena *arena, const Object *object);

/* integrity.c */

/* Cascades, then checks foreign keys, for one kind of action. */
DtsxStatus sql_enforce_references(DtsxEnv *env, Frame *frame, const Subject *subject,
                                  ActionKind kind);
DtsxStatus sql_verify_rule(DtsxEnv *env, Frame *frame, const Table *table, const Rule *rule);

/* Runs T-SQL that the engine wrote, in a database. It may RETURN a bigint, or NULL. */
DtsxStatus sql_run_text(DtsxEnv *env, Frame *caller, Database *database, const char *text,
                        const Subject *subject, DtsxValue *returned);
bool sql_has_trigger(const Frame *frame, const Duties *duties, ActionKind kind, bool is_instead);
DtsxStatus sql_fire_triggers(DtsxEnv *env, Frame *frame, const Subject *subject, ActionKind kind,
                             bool is_instead);

/* transaction.c */
DtsxStatus sql_begin_transaction(DtsxEnv *env, Session *session, const char *name);
DtsxStatus sql_commit(DtsxEnv *env, Session *session);
DtsxStatus sql_roll_back(DtsxEnv *env, Session *session);
DtsxStatus sql_check_writable(DtsxEnv *env, const Frame *frame);

/* Around a change of definitions, which they make atomic. */
DtsxStatus sql_begin_defining(DtsxEnv *env, Frame *frame, int64_t *savepoint);
DtsxStatus sql_end_defining(DtsxEnv *env, Frame *frame, int64_t savepoint, DtsxStatus status);

/* define.c, alter.c */
DtsxStatus sql_create_table(DtsxEnv *env, Frame *frame, const ObjectName *name,
                            const Layout *layout);

/* Stores a table's definition, after checking that its formulas can be bound. */
DtsxStatus sql_store_table(DtsxEnv *env, Frame *frame, const Table *table);

/* Checks a new rule against the rest of the database, and completes a foreign key. */
DtsxStatus sql_settle_rule(DtsxEnv *env, Frame *frame, Table *table, Rule *rule);
DtsxStatus sql_check_name_free(DtsxEnv *env, Frame *frame, Database *database, const char *schema,
                               const char *name);
DtsxStatus sql_find_constraint(DtsxEnv *env, Frame *frame, Database *database, const char *schema,
                               const char *name, Table **table, const Rule **rule);
DtsxStatus sql_need_schema(DtsxEnv *env, Frame *frame, Database *database, const char *name,
                           const char **spelled);
void sql_drop_temporary_tables(Session *session, StringList *names);
DtsxStatus sql_rename(DtsxEnv *env, Frame *frame, const char *written, const char *name,
                      const char *kind);

/* call.c */

/* An argument of EXECUTE. */
typedef struct Given {
  const char *name;
  SqlType type;
  DtsxValue value;
  Slot *slot; /* if it is a variable */
  bool is_default, is_output, may_be_output;
} Given;

typedef LIST(Given) GivenList;

DtsxStatus sql_compute_arguments(DtsxEnv *env, Frame *frame, const Execute *execute,
                                 GivenList *list);

/* Sets the callee's parameters, and gives for each the argument that it took, or NULL. */
DtsxStatus sql_pass_arguments(DtsxEnv *env, Frame *callee, const char *routine, GivenList arguments,
                              const Given ***placed);
DtsxStatus sql_execute(DtsxEnv *env, Frame *frame, const Execute *execute, Results *results);
DtsxStatus sql_execute_text(DtsxEnv *env, Frame *frame, const char *text, const char *declarations,
                            GivenList arguments);
Produce sql_produce_function_rows;

/* cursor.c */
void sql_release_cursor(SqlCursor *cursor);
void sql_release_cursors(SqlCursor **list);
int32_t sql_cursor_status(Frame *frame, const char *scope, const char *name);

/* system_procedures.c; *found is false if there is none of that name. */
DtsxStatus sql_call_system_procedure(DtsxEnv *env, Frame *frame, const ObjectName *name,
                                     GivenList arguments, bool *found);

/* system_views.c. Some system views are rows that the engine makes, and the rest are views of
 * those. Each function is false if the name is not of its kind. */
bool sql_describe_system_object(Object *object);
bool sql_is_system_schema(const char *schema);
const char *sql_type_code(ObjectKind kind);
const char *sql_rule_code(RuleKind kind);
int32_t sql_schema_id(const char *schema);
DtsxStatus sql_list_schemas(DtsxEnv *env, Frame *frame, Database *database, StringList *names);
DtsxStatus sql_list_databases(DtsxEnv *env, Frame *frame, StringList *names);
bool sql_describe_system_view(Arena *arena, const ObjectName *name, Relation *relation);

/* bulk/statements.c */
DtsxStatus sql_describe_file(DtsxEnv *env, Arena *arena, const Source *source, Relation *relation);

#endif
