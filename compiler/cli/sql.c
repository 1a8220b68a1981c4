/* dtsxc sql: runs T-SQL scripts on the embedded database or PostgreSQL and prints their result
 * sets, or only checks them. Like sqlcmd, it goes on after an error, and then fails at the end. */
#include <stdio.h>
#include <unistd.h>

#include "compiler/cli/command.h"
#include "compiler/cli/sql_scripts.h"
#include "runtime/core/run.h"
#include "runtime/db/postgresql/engine.h"
#include "runtime/db/sqlite/catalog.h"
#include "runtime/tsql/tsql.h"

enum { ROWS_AT_ONCE = 256, OUTPUT_BYTES = 64 << 10 };

typedef struct SqlOptions {
  const char *format, *catalog, *server;
  bool check;
} SqlOptions;

static const Option sql_options[] = {
    {"--format", "tsv|json", option_text, offsetof(SqlOptions, format),
     "Says how result sets are printed; tsv by default."},
    {"--server", "URL", option_text, offsetof(SqlOptions, server),
     "Runs on PostgreSQL, at a postgresql:// URL."},
    {"--catalog", "NAME", option_text, offsetof(SqlOptions, catalog),
     "Starts in this database of a --db folder or a server, and makes it if need be."},
    {"--check", NULL, option_flag, offsetof(SqlOptions, check),
     "Only parses; needs no database, and accepts ? markers."},
    {0}};

typedef struct Client {
  const SqlScript *script;
  bool is_json, has_failed;
  size_t result_count;
  Buffer out, cell;
} Client;

static void flush(Client *client) {
  if (client->out.size)
    fwrite(client->out.bytes, 1, client->out.size, stdout);
  client->out.size = 0;
}

static void show_message(void *context, const Diagnostic *message) {
  Client *client = context;
  Diagnostic placed = *message;
  flush(client);
  fflush(stdout);
  client->has_failed |= message->severity == SEVERITY_ERROR;
  sql_script_place(client->script, &placed);
  if (message->code == DIAG_SQL_MESSAGE)
    fprintf(stderr, "%s\n", message->message);
  else
    diagnostic_print(&placed);
}

/* In TSV, a backslash escapes what would break a row, as in PostgreSQL's text format. */
static void add_cell(Client *client, size_t column, const char *text, size_t size) {
  static const char special[] = "\t\n\r\\";
  buffer_add_string(&client->out, !column ? "" : client->is_json ? ", " : "\t");
  if (!text) {
    buffer_add_string(&client->out, client->is_json ? "null" : "NULL");
  } else if (client->is_json) {
    buffer_add_json(&client->out, text, size);
  } else {
    for (size_t i = 0; i < size; i++) {
      const char *escaped = memchr(special, text[i], sizeof special - 1);
      if (escaped)
        buffer_add_byte(&client->out, '\\');
      buffer_add_byte(&client->out, escaped ? "tnr\\"[escaped - special] : text[i]);
    }
  }
}

static void add_row(Client *client, const DbCursor *cursor, const DtsxValue *row, bool is_first) {
  buffer_add_string(&client->out, !client->is_json ? "" : is_first ? "[" : ",\n  [");
  for (size_t i = 0; i < cursor->column_count; i++) {
    client->cell.size = 0;
    if (!value_is_null(&row[i]))
      tsql_print_cell(&client->cell, cursor, i, &row[i]);
    add_cell(client, i, value_is_null(&row[i]) ? NULL : buffer_string(&client->cell),
             client->cell.size);
  }
  buffer_add_byte(&client->out, client->is_json ? ']' : '\n');
  if (client->out.size > OUTPUT_BYTES)
    flush(client);
}

static DtsxStatus print_result(DtsxEnv *env, Client *client, DbCursor *cursor) {
  buffer_add_string(&client->out, !client->result_count++ ? "" : client->is_json ? ",\n " : "\n");
  buffer_add_string(&client->out, client->is_json ? "{\"columns\": [" : "");
  for (size_t i = 0; i < cursor->column_count; i++)
    add_cell(client, i, cursor->columns[i].name, strlen(cursor->columns[i].name));
  buffer_add_string(&client->out, client->is_json ? "], \"rows\": [" : "\n");
  DtsxStatus status = DTSX_OK;
  for (size_t count = 1, printed = 0; count && status == DTSX_OK; arena_reset(&env->arena)) {
    DtsxValue *rows[ROWS_AT_ONCE];
    for (size_t i = 0; i < ROWS_AT_ONCE; i++)
      rows[i] = arena_alloc(&env->arena, cursor->column_count * sizeof(DtsxValue));
    status = cursor->session->driver->fetch(env, cursor, rows, ROWS_AT_ONCE, &count);
    for (size_t i = 0; i < count; i++)
      add_row(client, cursor, rows[i], !printed++);
  }
  buffer_add_string(&client->out, client->is_json ? "]}" : "");
  return status;
}

static DtsxStatus run_script(DtsxEnv *env, Client *client, DbSession *session) {
  const DbDriver *driver = session->driver;
  DbCursor *cursor;
  TRY(driver->execute(env, session, &(DbCommand){.sql = client->script->text}, &cursor, NULL));
  DtsxStatus status = DTSX_OK;
  for (bool found = cursor != NULL; found && status == DTSX_OK;) {
    status = print_result(env, client, cursor);
    if (status == DTSX_OK)
      status = driver->next_result(env, cursor, &found);
  }
  if (cursor)
    driver->close_cursor(env, cursor, false);
  return status;
}

static DtsxStatus open_session(DtsxEnv *env, const CommandLine *line, DbSession **session) {
  const SqlOptions *options = line->values;
  Catalog *catalog;
  if (options->server)
    return postgresql_open(env, options->server, options->catalog ? options->catalog : "",
                           options->catalog != NULL, session);
  TRY(catalog_open(env, line->run->database, options->catalog, CATALOG_CREATE | CATALOG_EXCLUSIVE,
                   &catalog));
  TRY(store_begin(env, catalog->store));
  return tsql_open(env, catalog, session);
}

static DtsxStatus run_scripts(DtsxEnv *env, Client *client, const CommandLine *line,
                              SqlScriptList scripts) {
  DbSession *session;
  TRY(open_session(env, line, &session));
  DtsxStatus status = DTSX_OK;
  for (size_t i = 0; i < scripts.count && status == DTSX_OK; i++) {
    client->script = &scripts.items[i];
    tsql_listen(session, show_message, client, !client->script->stops_at_error);
    tsql_allow_later_parents(session, client->script->refers_ahead);
    status = run_script(env, client, session);
  }
  if (status != DTSX_OK && status != DTSX_CANCELLED)
    show_message(client, &env->fault);
  client->script = NULL;
  if (tsql_in_transaction(session) && status == DTSX_OK)
    show_message(
        client,
        &(Diagnostic){.code = DIAG_OPEN_TRANSACTION,
                      .message = "a transaction was still open at the end, so it was rolled back",
                      .hint = "end it with COMMIT"});
  session->driver->close(session);
  return run_commit(env);
}

static ExitCode run_on_database(Run *run, const CommandLine *line, SqlScriptList scripts,
                                bool is_json) {
  Client client = {.is_json = is_json};
  DtsxEnv env = run_env(run);
  run_catch_signals();
  buffer_add_string(&client.out, is_json ? "[" : "");
  DtsxStatus status = run_scripts(&env, &client, line, scripts);
  buffer_add_string(&client.out, is_json ? "]\n" : "");
  flush(&client);
  ExitCode code =
      status == DTSX_OK
          ? (client.has_failed ? EXIT_PACKAGE_FAILED : EXIT_OK)
          : command_failed(&env, status == DTSX_CANCELLED ? EXIT_CANCELLED : EXIT_PACKAGE_FAILED);
  env_free(&env);
  buffer_free(&client.out);
  buffer_free(&client.cell);
  return code;
}

static ExitCode check_scripts(DtsxEnv *env, SqlScriptList scripts) {
  Client client = {0};
  for (size_t i = 0; i < scripts.count; i++) {
    client.script = &scripts.items[i];
    if (tsql_check(env, client.script->text, false) != DTSX_OK)
      show_message(&client, &env->fault);
  }
  return client.has_failed ? EXIT_CANNOT_COMPILE : EXIT_OK;
}

static ExitCode run_sql(DtsxEnv *env, const CommandLine *line) {
  const SqlOptions *options = line->values;
  bool is_json = options->format && !strcmp(options->format, "json");
  const char *problem = options->format && !is_json && strcmp(options->format, "tsv") != 0
                            ? "--format takes tsv or json"
                        : !options->check && !line->run->database && !options->server
                            ? "sql needs --db PATH, --server URL, or --check"
                        : options->server && line->run->sandbox ? "--sandbox refuses --server"
                        : options->server && line->run->logins.count
                            ? "--login is for a package's servers: give this one's user in its "
                              "URL, and set PGPASSWORD"
                            : NULL;
  SqlScriptList scripts = {0};
  if (problem) {
    env_fail(env, DTSX_FAILED, DIAG_BAD_COMMAND_LINE, "%s", problem);
    return command_failed(env, EXIT_BAD_COMMAND_LINE);
  }
  env->run = run_open(line->run);
  ExitCode code = EXIT_NOT_FOUND;
  if (sql_scripts_read(env, &line->operands, &line->run->sets, &scripts) != DTSX_OK)
    command_failed(env, code);
  else
    code = options->check ? check_scripts(env, scripts)
                          : run_on_database(env->run, line, scripts, is_json);
  run_close(env->run);
  env->run = NULL;
  return code;
}

const Command sql_command = {
    .name = "sql",
    .operands = "[FILE|FOLDER...]",
    .summary = "Runs T-SQL from files, folders or standard input, embedded or on PostgreSQL.",
    .example = "dtsxc sql --db sales.db schema.sql",
    .options = sql_options,
    .values_size = sizeof(SqlOptions),
    .takes_run_options = true,
    .most_operands = SIZE_MAX,
    .run = run_sql,
};
