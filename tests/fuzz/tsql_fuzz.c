/* Any text is refused, or runs on an empty embedded database without a fault of memory. */
#include <ftw.h>

#include "runtime/db/sqlite/catalog.h"
#include "runtime/tsql/syntax/lexer.h"
#include "runtime/tsql/tsql.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_ROWS = 50, MOST_REPEATS = 3, MOST_OPEN_FOLDERS = 8 };

static const char folder[] = "databases";

/* These may rightly never end, so they are only parsed. */
static bool may_never_end(const char *sql) {
  Lexer script = {sql, sql + strlen(sql), 1};
  for (Batch batch; sql_next_batch(&script, &batch);)
    if (batch.repeats > MOST_REPEATS)
      return true;
  return strcasestr(sql, "while") || strcasestr(sql, "goto") || strcasestr(sql, "waitfor") ||
         strcasestr(sql, "maxrecursion");
}

static DtsxStatus read_result(DtsxEnv *env, DbCursor *cursor, Buffer *text) {
  DtsxValue *row = ARENA_ARRAY(&env->arena, DtsxValue, cursor->column_count);
  for (size_t rows = 0, count = 1; count > 0; rows++) {
    if (rows == MOST_ROWS)
      return DTSX_CANCELLED;
    TRY(tsql_driver.fetch(env, cursor, &row, 1, &count));
    for (size_t i = 0; i < cursor->column_count && count > 0; i++)
      if (!value_is_null(&row[i]))
        tsql_print_cell(text, cursor, i, &row[i]);
  }
  return DTSX_OK;
}

static void execute(DtsxEnv *env, const char *sql) {
  Catalog *catalog;
  DbSession *session;
  DbCursor *cursor = NULL;
  REQUIRE(catalog_open(env, folder, "Main", CATALOG_CREATE, &catalog) == DTSX_OK);
  REQUIRE(store_begin(env, catalog->store) == DTSX_OK &&
          tsql_open(env, catalog, &session) == DTSX_OK);
  if (tsql_driver.execute(env, session, &(DbCommand){.sql = sql}, &cursor, NULL) == DTSX_OK &&
      cursor) {
    Buffer text = {0};
    for (bool found = true; found;)
      if (read_result(env, cursor, &text) != DTSX_OK ||
          tsql_driver.next_result(env, cursor, &found) != DTSX_OK)
        break;
    tsql_driver.close_cursor(env, cursor, false);
    buffer_free(&text);
  }
  tsql_driver.close(session);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  DtsxEnv env = open_sandbox();
  const char *sql = arena_copy(&env.arena, (const char *)data, size);
  bool runs = tsql_check(&env, sql, false) == DTSX_OK && !may_never_end(sql);
  if (runs) {
    REQUIRE(mkdir(folder, 0700) == 0);
    execute(&env, sql);
  }
  close_sandbox(&env);
  REQUIRE(!runs || nftw(folder, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0);
  return 0;
}
