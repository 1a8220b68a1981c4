/* Rows take one of three ways into a table. For a plain one, worker threads leave them in SQLite's
 * own forms. Where it has an identity, defaults or checks, the T-SQL engine completes each row as
 * SQLite asks for it. A view, or a table with triggers or foreign keys, is left to that engine. */
#include "runtime/db/sqlite/loader.h"

#include <stdlib.h>

#include "runtime/db/sqlite/catalog.h"
#include "runtime/db/sqlite/inserter.h"
#include "runtime/tsql/tsql.h"

_Static_assert(sizeof(StoredCell) == sizeof(DtsxValue), "rows are prepared in place");

enum { SQL_SERVER_NULL_ERROR = 515 };

typedef struct EmbeddedLoader {
  DbLoader loader;
  Arena arena;
  Store *store;
  TsqlLoad *table;
  const char *table_name;
  size_t width;   /* of the rows that arrive */
  int32_t *cells; /* 0, 1, 2... */
  Inserter *inserter;
  bool inserts_singly;
  DtsxValue *whole_row;

  /* The batch that is being inserted. */
  DtsxEnv *env;
  const DtsxValue *next, *end;
  DtsxStatus status;
} EmbeddedLoader;

static DtsxStatus refuse_null(DtsxEnv *env, const EmbeddedLoader *loader,
                              const TsqlColumn *column) {
  env_fail(env, DTSX_CONSTRAINT, DIAG_ROW_REFUSED, "column \"%s\" of table %s does not allow NULL",
           column->column.name, loader->table_name);
  env->fault_number = SQL_SERVER_NULL_ERROR;
  return DTSX_CONSTRAINT;
}

/* SQLite would number a row whose integer key is NULL. */
static inline DtsxStatus store_cell(DtsxEnv *env, const EmbeddedLoader *loader,
                                    const TsqlColumn *column, DtsxValue *cell) {
  if (value_is_null(cell) && !column->nullable)
    return refuse_null(env, loader, column);
  StoredCell stored = cell_store(&env->arena, &column->column.type, cell);
  memcpy(cell, &stored, sizeof stored);
  return DTSX_OK;
}

static bool is_plain(const TsqlLoad *table) {
  return table->is_direct && !table->needs_completing;
}

DtsxStatus embedded_prepare_row(DtsxEnv *env, const DbLoader *base, DtsxValue *row,
                                size_t *refused_column) {
  const EmbeddedLoader *loader = (const EmbeddedLoader *)base;
  const TsqlLoad *table = loader->table;
  const TsqlColumn *columns = table->columns;
  const int32_t *positions = table->positions;
  bool stores = is_plain(table);
  for (size_t i = 0, width = loader->width; i < width; i++) {
    const TsqlColumn *column = &columns[positions[i]];
    *refused_column = i;
    if (column->needs_fitting && !value_is_null(&row[i]))
      TRY(tsql_fit(env, table, (size_t)positions[i], &row[i]));
    if (stores)
      TRY(store_cell(env, loader, column, &row[i]));
  }
  return DTSX_OK;
}

static const StoredCell *next_prepared_row(void *context) {
  EmbeddedLoader *loader = context;
  if (loader->next == loader->end)
    return NULL;
  loader->next += loader->width;
  return (const StoredCell *)(loader->next - loader->width);
}

static DtsxStatus complete_row(EmbeddedLoader *loader) {
  TsqlLoad *table = loader->table;
  TRY(tsql_load_complete(loader->env, table, loader->next, loader->cells, loader->whole_row));
  for (size_t i = 0; i < table->column_count; i++)
    TRY(store_cell(loader->env, loader, &table->columns[i], &loader->whole_row[i]));
  return DTSX_OK;
}

static const StoredCell *next_completed_row(void *context) {
  EmbeddedLoader *loader = context;
  if (loader->next == loader->end || (loader->status = complete_row(loader)) != DTSX_OK)
    return NULL;
  loader->next += loader->width;
  return (const StoredCell *)loader->whole_row;
}

static DtsxStatus take_inserter(DtsxEnv *env, EmbeddedLoader *loader) {
  const TsqlLoad *table = loader->table;
  StringList columns = {0};
  for (size_t i = 0; i < (is_plain(table) ? loader->width : table->column_count); i++)
    LIST_ADD(&env->arena, columns,
             is_plain(table) ? table->loaded[i].name : table->columns[i].column.name);
  return inserter_take(env, table->stored_name, &columns, &loader->inserter);
}

DtsxStatus embedded_open_loader(DtsxEnv *env, DbSession *session, const DbLoad *load,
                                DbLoader **opened) {
  TsqlLoad *table;
  TRY(tsql_load_open(env, session, load, &table));
  EmbeddedLoader *loader = memory_alloc(sizeof *loader);
  *loader = (EmbeddedLoader){.loader = {.session = session, .columns = table->loaded},
                             .store = store_of_run(env->run),
                             .table = table,
                             .width = load->column_count};
  loader->table_name = arena_string(&loader->arena, load->table);
  loader->whole_row = ARENA_ARRAY(&loader->arena, DtsxValue, table->column_count);
  loader->cells = ARENA_ARRAY(&loader->arena, int32_t, loader->width);
  for (size_t i = 0; i < loader->width; i++)
    loader->cells[i] = (int32_t)i;
  store_lock(loader->store);
  DtsxStatus status =
      store_unlock_with(loader->store, table->is_direct ? take_inserter(env, loader) : DTSX_OK);
  if (status == DTSX_OK)
    *opened = &loader->loader;
  else
    embedded_close_loader(env, &loader->loader, false);
  return status;
}

static DtsxStatus insert_batch(EmbeddedLoader *loader, const DtsxValue *rows, size_t count,
                               size_t *stored) {
  loader->next = rows;
  loader->end = rows + count * loader->width;
  loader->status = DTSX_OK;
  if (inserter_run(loader->inserter,
                   is_plain(loader->table) ? next_prepared_row : next_completed_row, loader)) {
    *stored = (size_t)(loader->next - rows) / loader->width;
    return loader->status;
  }
  *stored = (size_t)sqlite3_changes64(store_handle(loader->store));
  return tsql_load_fail(loader->env, loader->table);
}

static DtsxStatus insert_rows(EmbeddedLoader *loader, const DtsxValue *rows, size_t count,
                              size_t *stored) {
  for (*stored = 0; *stored < count;) {
    const DtsxValue *first = rows + *stored * loader->width;
    size_t inserted = 0;
    DtsxStatus status =
        insert_batch(loader, first, loader->inserts_singly ? 1 : count - *stored, &inserted);
    *stored += inserted;
    /* Another program's trigger can undo the whole statement, which hides the row that it refused.
     */
    if (status == DTSX_CONSTRAINT && !inserted && loader->next > first + loader->width) {
      env_clear_fault(loader->env);
      loader->inserts_singly = true;
    } else {
      TRY(status);
    }
  }
  return DTSX_OK;
}

DtsxStatus embedded_load(DtsxEnv *env, DbLoader *base, const DtsxValue *rows, size_t count,
                         size_t *stored) {
  EmbeddedLoader *loader = (EmbeddedLoader *)base;
  if (loader->inserter) {
    loader->env = env;
    store_lock(loader->store);
    return store_unlock_with(loader->store, insert_rows(loader, rows, count, stored));
  }
  DtsxValue **each = memory_resize(NULL, count, sizeof *each);
  for (size_t i = 0; i < count; i++)
    each[i] = (DtsxValue *)rows + i * loader->width;
  DtsxStatus status = tsql_load_rows(env, loader->table, each, count, loader->cells, stored);
  free(each);
  return status;
}

DtsxStatus embedded_close_loader(DtsxEnv *env, DbLoader *base, bool succeeded) {
  EmbeddedLoader *loader = (EmbeddedLoader *)base;
  store_lock(loader->store);
  inserter_give_back(loader->inserter);
  store_unlock(loader->store);
  DtsxStatus status = tsql_load_close(env, loader->table, succeeded);
  arena_free(&loader->arena);
  free(loader);
  return status;
}
