/* Reading queries, and the three things that SELECT does with its rows. */
#include "runtime/tsql/bind/bind.h"
#include "runtime/tsql/engine/engine.h"

static bool is_local(const Select *select) {
  bool local = select->kind == QUERY_VALUES ||
               (select->kind == QUERY_SELECT && !select->from && !select->where &&
                !select->is_grouped && !select->limit && !select->offset);
  FOR_EACH(field, select->fields)
    local &= !field.term || !field.term->needs_database;
  FOR_EACH(row, select->rows) {
    FOR_EACH(term, row)
      local &= !term->needs_database;
  }
  return local;
}

DtsxStatus sql_open_scan(DtsxEnv *env, Frame *frame, Select *select, Scan *scan) {
  *scan = (Scan){.frame = frame, .select = select, .limit = SIZE_MAX};
  if (!select->prepared && is_local(select))
    return DTSX_OK;
  return backend_of(frame)->open_reader(env, frame, select, &scan->reader);
}

static DtsxStatus make_local_row(DtsxEnv *env, const Scan *scan, DtsxValue *row, size_t count,
                                 bool *found) {
  const Select *select = scan->select;
  *found = scan->count < (select->kind == QUERY_VALUES ? select->rows.count : 1);
  for (size_t i = 0; *found && i < count; i++) {
    const Term *term = select->kind == QUERY_VALUES ? select->rows.items[scan->count].items[i]
                                                    : select->fields.items[i].term;
    TRY(sql_evaluate(&(Evaluation){env, scan->frame, NULL}, term, &row[i]));
    row[i] = sql_keep(&env->arena, term->type, &row[i]); /* it may be a variable's */
  }
  return DTSX_OK;
}

DtsxStatus sql_scan(DtsxEnv *env, Scan *scan, DtsxValue *row, size_t count, bool *found) {
  *found = false;
  if (scan->count == scan->limit)
    return DTSX_OK;
  TRY(scan->reader ? backend_of(scan->frame)->read_row(env, scan->reader, row, count, found)
                   : make_local_row(env, scan, row, count, found));
  if (*found)
    scan->count++;
  else
    scan->limit = scan->count;
  return DTSX_OK;
}

void sql_close_scan(Scan *scan) {
  if (scan->reader)
    backend_of(scan->frame)->close_reader(scan->reader);
  scan->reader = NULL;
  scan->limit = scan->count;
}

DtsxStatus sql_each_row(DtsxEnv *env, Scan *scan, size_t width, RowTaker *take, void *context) {
  DtsxEnv scratch = sql_scratch(env);
  DtsxValue *row = arena_alloc(&env->arena, width * sizeof *row);
  DtsxStatus status = DTSX_OK;
  for (bool found = true; found && status == DTSX_OK; arena_reset(&scratch.arena)) {
    status = sql_scan(&scratch, scan, row, width, &found);
    if (found && status == DTSX_OK && take)
      status = take(&scratch, context, row);
  }
  sql_close_scan(scan);
  return sql_end_scratch(env, &scratch, status);
}

static DtsxStatus keep_row(DtsxEnv *env, void *rows, const DtsxValue *row) {
  (void)env;
  rowset_add(rows, row);
  return DTSX_OK;
}

DtsxStatus sql_drain(DtsxEnv *env, Scan *scan, RowSet *into) {
  return sql_each_row(env, scan, into ? into->fields.count : scan->select->shown,
                      into ? keep_row : NULL, into);
}

DtsxStatus sql_collect(DtsxEnv *env, Frame *frame, Select *select, size_t width, RowSet **rows) {
  Scan scan;
  TRY(sql_open_scan(env, frame, select, &scan));
  *rows = rowset_open(select->fields.items, width);
  return sql_drain(env, &scan, *rows);
}

void sql_send_result(Results *results, RowSet *rows) {
  if (!results) {
    rowset_close(rows);
    return;
  }
  *(results->first ? &results->last->next : &results->first) = rows;
  results->last = rows;
}

DtsxStatus sql_query_for(DtsxEnv *env, Frame *frame, const Query *query, bool for_cursor,
                         BoundQuery **bound) {
  *bound = *sql_plan_entry(frame, query);
  if (*bound)
    return DTSX_OK;
  TRY(sql_bind_query(env, frame, query, for_cursor, bound));
  *sql_plan_entry(frame, query) = *bound;
  return DTSX_OK;
}

DtsxStatus sql_open_statement_scan(DtsxEnv *env, Frame *frame, Select *select, Scan *scan) {
  TRY(sql_open_scan(env, frame, select, scan));
  if (option_of(frame, OPTION_FORMAT_ONLY))
    scan->limit = 0;
  else if (option_of(frame, OPTION_ROWCOUNT) && !frame->is_quiet)
    scan->limit = (size_t)option_of(frame, OPTION_ROWCOUNT);
  return DTSX_OK;
}

DtsxStatus sql_assign_all(const Evaluation *context, const IndexList *slots,
                          const TermList *values) {
  for (size_t i = 0; i < slots->count; i++) {
    DtsxValue value;
    TRY(sql_evaluate(context, values->items[i], &value));
    Slot *slot = &context->frame->slots[slots->items[i]];
    slot->type = slot->type.kind ? slot->type : values->items[i]->type;
    sql_set_slot(slot, &value);
  }
  return DTSX_OK;
}

typedef struct Assigning {
  Frame *frame;
  const BoundQuery *query;
} Assigning;

static DtsxStatus assign_row(DtsxEnv *env, void *context, const DtsxValue *row) {
  const Assigning *assigning = context;
  return sql_assign_all(&(Evaluation){env, assigning->frame, row}, &assigning->query->slots,
                        &assigning->query->values);
}

static DtsxStatus layout_of_fields(DtsxEnv *env, const Select *select, Layout *layout) {
  size_t identities = 0;
  for (size_t i = 0; i < select->shown; i++)
    identities += select->fields.items[i].identity != NULL;
  for (size_t i = 0; i < select->shown; i++) {
    const Field *field = &select->fields.items[i];
    if (!field->name)
      return sql_raise(env, 1038, "column %zu of the SELECT INTO has no name", i + 1);
    Column column = {.name = field->name,
                     .type = field->type.kind ? field->type : sql_type(TSQL_INT),
                     .nullable = !field->refuses_null};
    column.type.collation &= ~TEXT_EXPLICIT;
    if (sql_is_rowversion(column.type))
      column.type.synonym = NULL;
    if (field->identity && identities == 1) {
      column.is_identity = true;
      column.nullable = false;
      column.seed = field->identity->seed;
      column.increment = field->identity->increment;
    }
    LIST_ADD(&env->arena, layout->columns, column);
  }
  return DTSX_OK;
}

/* The new table is known only to a new epoch, while the query stays in the old one. */
static DtsxStatus fill_new_table(DtsxEnv *env, Frame *frame, const ObjectName *name, Select *select,
                                 int64_t *count) {
  Epoch *old = frame->epoch;
  frame->epoch = sql_hold_epoch(sql_current_epoch(frame->session->server));
  FieldList fields = {select->fields.items, select->shown};
  StringList names = {0};
  ChangeOptions options = {.allows_identity = true};
  FOR_EACH(field, fields) {
    LIST_ADD(&env->arena, names, field.name);
    options.ignores_identity |= field.identity && !field.identity->name;
  }
  BoundChange *change;
  DtsxStatus status = sql_bind_load(env, frame, name, names, &fields, &change);
  if (status == DTSX_OK) {
    change->query = select;
    status = sql_apply_change(env, frame, change, options, count);
  }
  sql_release_epoch(frame->epoch);
  frame->epoch = old;
  return status;
}

static DtsxStatus select_into(DtsxEnv *env, Frame *frame, const ObjectName *name, Select *select) {
  Layout layout = {0};
  int64_t savepoint, count = 0;
  TRY(layout_of_fields(env, select, &layout));
  TRY(sql_begin_defining(env, frame, &savepoint));
  DtsxStatus status = sql_create_table(env, frame, name, &layout);
  sql_forget_schema(frame->session->server);
  if (status == DTSX_OK)
    status = fill_new_table(env, frame, name, select, &count);
  sql_count_rows(frame, count, true);
  return sql_end_defining(env, frame, savepoint, status);
}

DtsxStatus sql_run_select(DtsxEnv *env, Frame *frame, const Statement *statement) {
  BoundQuery *query;
  TRY(sql_query_for(env, frame, statement->query, false, &query));
  Select *select = query->select;
  if (statement->query->into.name)
    return select_into(env, frame, &statement->query->into, select);
  if (!query->slots.count && frame->may_stream && frame->results && statement->try_block == NO_SLOT)
    return sql_open_stream(env, frame, query);
  Scan scan;
  TRY(sql_open_statement_scan(env, frame, select, &scan));
  if (query->slots.count) {
    TRY(sql_each_row(env, &scan, select->shown, assign_row, &(Assigning){frame, query}));
  } else {
    RowSet *rows = frame->results ? rowset_open(select->fields.items, select->shown) : NULL;
    DtsxStatus status = sql_drain(env, &scan, rows);
    sql_send_result(status == DTSX_OK ? frame->results : NULL, rows);
    TRY(status);
  }
  sql_count_rows(frame, (int64_t)scan.count, false);
  return DTSX_OK;
}
