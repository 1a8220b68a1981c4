/* The binder's errors and limits, and its entry points for values and queries. */
#include "runtime/tsql/bind/binder.h"

enum { MAX_BINDING_DEPTH = 2 * SQL_MAX_EXPRESSION_HEIGHT };

Binder sql_open_binder(DtsxEnv *env, Frame *frame) {
  return (Binder){.env = env, .arena = &frame->epoch->arena, .frame = frame};
}

bool sql_bind_try(Binder *b, DtsxStatus status) {
  if (status != DTSX_OK && !b->failed) {
    b->failed = true;
    b->status = DTSX_FAILED;
    b->frame->is_binding_error = true;
  }
  return !b->failed;
}

Term *sql_bind_fail(Binder *b, int32_t number, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!b->failed)
    sql_bind_try(b, sql_vraise(b->env, number, format, arguments));
  va_end(arguments);
  return sql_null(b, sql_type(TSQL_UNTYPED));
}

Term *sql_bind_refuse(Binder *b, const char *construct) {
  if (!b->failed)
    sql_bind_try(b, sql_refuse(b->env, "%s", construct));
  return sql_null(b, sql_type(TSQL_UNTYPED));
}

void sql_bind_descend(Binder *b) {
  if ((++b->depth <= MAX_BINDING_DEPTH && ++b->terms <= SQL_MAX_TERMS) || b->failed)
    return;
  sql_bind_try(b, env_fail(b->env, DTSX_FAILED, DIAG_LIMIT,
                           "with its views written out, the statement has more than %d parts or "
                           "%d levels",
                           SQL_MAX_TERMS, MAX_BINDING_DEPTH));
  env_hint(b->env, "split the statement");
}

Object *sql_bind_object(Binder *b, const ObjectName *written) {
  ObjectName name = *written;
  Object *object = NULL;
  if (b->view && !name.database)
    name.database = b->view->database->name;
  if (b->view && !name.schema && !b->failed) {
    ObjectName beside = {name.database, b->view->schema, name.name};
    sql_bind_try(b, sql_resolve(b->env, b->frame, &beside, &object));
  }
  if (!object && !b->failed)
    sql_bind_try(b, sql_resolve(b->env, b->frame, &name, &object));
  return b->failed ? NULL : object;
}

DtsxStatus sql_bind_value(DtsxEnv *env, Frame *frame, const Expr *expr, SqlType as, Term **term) {
  Binder b = sql_open_binder(env, frame);
  Term *bound = sql_bind(&b, expr);
  bound = sql_localize(&b, as.kind == TSQL_UNTYPED ? bound : sql_retype(&b, bound, as));
  *term = b.failed ? NULL : bound;
  return b.status;
}

DtsxStatus sql_bind_formula(DtsxEnv *env, Frame *frame, const Table *table, const Expr *expr,
                            const Column *stored_in, Term **term) {
  Binder b = sql_open_binder(env, frame);
  Scope scope = {0};
  b.scope = &scope;
  b.view = table->object && table->object->database != frame->session->server->temporary
               ? table->object
               : NULL;
  if (!stored_in || stored_in->computed.expr)
    LIST_ADD(b.arena, scope.relations, sql_cells_relation(&b, table, NULL));
  *term = sql_bind(&b, expr);
  if ((*term)->needs_database)
    sql_bind_fail(&b, 1046, "a default, check or computed column cannot hold a subquery");
  if (stored_in)
    *term = sql_store_as(&b, *term, table, stored_in);
  return b.status;
}

static void add_row_id(Binder *b, BoundQuery *bound) {
  Select *select = bound->select;
  Relation *from = select->from;
  if (select->kind != QUERY_SELECT || select->distinct || select->is_grouped || !from ||
      from->kind != RELATION_TABLE || from->table->locator.count != 1 ||
      select->fields.count != select->shown)
    return;
  bound->located = from->table;
  sql_add_field(b, select, NULL, sql_column(b, from, (size_t)from->table->locator.items[0]));
}

/* Each value is worked out when its row arrives, so that it sees what earlier rows assigned. */
static void bind_assignments(Binder *b, const Query *query, BoundQuery *bound) {
  Select *select = bound->select;
  if (select->distinct || select->kind != QUERY_SELECT)
    select = bound->select = sql_wrap(b, select);
  FieldList written = select->fields;
  select->fields = (FieldList){0};
  for (size_t i = 0; i < query->items.count; i++) {
    int32_t slot = query->items.items[i].slot;
    Term *value = sql_coerce(b, written.items[i].term, b->frame->slots[slot].type);
    LIST_ADD(b->arena, bound->slots, slot);
    LIST_ADD(b->arena, bound->values, sql_lift(b, value, select, 0));
  }
  if (!select->fields.count)
    sql_add_field(b, select, NULL, sql_integer(b, 1));
  select->shown = select->fields.count;
}

DtsxStatus sql_bind_query(DtsxEnv *env, Frame *frame, const Query *query, bool for_cursor,
                          BoundQuery **result) {
  Binder b = sql_open_binder(env, frame);
  BoundQuery *bound = ARENA_NEW(b.arena, BoundQuery);
  b.allows_identity = query->into.name != NULL;
  bound->select = sql_bind_select(&b, query);
  if (b.feeder)
    sql_bind_fail(&b, 10729, "only an INSERT can read the OUTPUT of another statement");
  if (!b.failed && query->items.count && query->items.items[0].slot != NO_SLOT)
    bind_assignments(&b, query, bound);
  if (!b.failed && for_cursor)
    add_row_id(&b, bound);
  bound->reads = b.reads;
  bound->reads_anything = b.reads_anything;
  bound->may_vary = b.may_vary || b.reads_anything;
  FOR_EACH(table, b.reads)
    bound->may_vary |= sql_is_foreign_view(table);
  *result = b.failed ? NULL : bound;
  return b.status;
}

DtsxStatus sql_bind_view(DtsxEnv *env, Frame *frame, const Object *view, FieldList *fields) {
  Binder b = sql_open_binder(env, frame);
  Relation *relation = sql_view_relation(&b, view);
  *fields = (FieldList){relation->fields.items, relation->shown};
  return b.status;
}
