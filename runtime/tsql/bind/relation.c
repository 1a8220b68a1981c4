/* FROM: tables, views, named queries, functions and joins. */
#include "runtime/tsql/bind/binder.h"

Relation *sql_new_relation(Binder *b, RelationKind kind, const Field *fields, size_t count) {
  Relation *relation = ARENA_NEW(b->arena, Relation);
  *relation = (Relation){.kind = kind, .id = ++b->ids, .shown = count, .slot = NO_SLOT};
  relation->fields = sql_first_fields(b, &(FieldList){(Field *)fields, count}, count);
  return relation;
}

static Relation *nothing(Binder *b) {
  return sql_new_relation(b, RELATION_CELLS, NULL, 0);
}

static Relation *with_row_id(Binder *b, Relation *relation, const char *name) {
  LIST_ADD(b->arena, relation->fields, (Field){.name = name, .type = sql_type(TSQL_BIGINT)});
  return relation;
}

static Relation *table_relation(Binder *b, RelationKind kind, const Table *table) {
  Relation *relation = sql_new_relation(b, kind, table->fields.items, table->fields.count);
  relation->table = table;
  return relation;
}

Relation *sql_cells_relation(Binder *b, const Table *table, const char *alias) {
  Relation *relation = table_relation(b, RELATION_CELLS, table);
  relation->alias = alias;
  return relation;
}

Relation *sql_query_relation(Binder *b, Select *select) {
  Relation *relation =
      sql_new_relation(b, RELATION_QUERY, select->fields.items, select->fields.count);
  relation->select = select;
  relation->shown = select->shown;
  for (size_t i = select->shown; i < select->fields.count; i++)
    relation->fields.items[i].name = NULL;
  return relation;
}

static Relation *name_columns(Binder *b, Relation *relation, const StringList *names,
                              const char *owner) {
  if (names->count && names->count != relation->shown)
    sql_bind_fail(b, 8158, "%s has %zu columns, and %zu names for them", owner, relation->shown,
                  names->count);
  for (size_t i = 0; i < names->count && !b->failed; i++)
    relation->fields.items[i].name = names->items[i];
  Map seen = {0};
  for (size_t i = 0; i < relation->shown && !b->failed; i++) {
    const char *name = relation->fields.items[i].name;
    const char *key = name ? sql_fold_name(&b->env->arena, name) : NULL;
    if (!name)
      sql_bind_fail(b, 8155, "column %zu of %s has no name", i + 1, owner);
    else if (map_get(&seen, key))
      sql_bind_fail(b, 8156, "%s has the column %s twice", owner, name);
    else
      map_put(&b->env->arena, &seen, key, name);
  }
  return relation;
}

Relation *sql_view_relation(Binder *b, const Object *view) {
  Binder outer = *b;
  b->scope = NULL;
  b->named = NULL;
  b->view = view;
  if (++b->view_depth > SQL_MAX_VIEW_DEPTH)
    sql_bind_fail(b, 217, "views nest more than %d deep at %s", SQL_MAX_VIEW_DEPTH, view->name);
  Select *select = sql_bind_select(b, view->definition->query);
  select->checks_changes = view->definition->checks_changes;
  b->view_depth--;
  b->scope = outer.scope;
  b->named = outer.named;
  b->view = outer.view;
  Relation *relation = sql_query_relation(b, select);
  relation->view = view;
  return name_columns(b, relation, &view->definition->columns, view->name);
}

static Relation *bind_last_step(Binder *b, NamedQuery *named) {
  if (!named->recursion || named->last_step) {
    sql_bind_fail(b, 252,
                  "%s may read itself only once in each SELECT after its anchor and UNION ALL",
                  named->written->name);
    return nothing(b);
  }
  named->last_step = sql_query_relation(b, named->recursion);
  named->last_step->kind = RELATION_RECURSION;
  return named->last_step;
}

/* It is bound once, seeing only itself and the named queries before it. */
static Relation *bind_named_query(Binder *b, NamedQuery *named) {
  if (!named->select && !named->is_being_bound) {
    Binder outer = *b;
    b->scope = NULL;
    b->named = named;
    named->is_being_bound = true;
    Select *recursive = sql_bind_recursion(b, named);
    named->select = recursive ? recursive : sql_bind_select(b, named->written->query);
    named->is_being_bound = false;
    b->scope = outer.scope;
    b->named = outer.named;
  }
  Relation *relation =
      named->select ? sql_query_relation(b, named->select) : bind_last_step(b, named);
  return name_columns(b, relation, &named->written->columns, named->written->name);
}

static DtsxStatus produce_variable(const Call *call, const Relation *relation, const RowSet **rows,
                                   RowSet **owned) {
  (void)owned;
  *rows = call->frame->slots[relation->slot].rows;
  return DTSX_OK;
}

static DtsxStatus produce_subject(const Call *call, const Relation *relation, const RowSet **rows,
                                  RowSet **owned) {
  (void)owned;
  const Subject *subject = call->frame->subject;
  *rows = sql_same_name(relation->name.name, "inserted") ? subject->inserted : subject->deleted;
  return DTSX_OK;
}

static DtsxStatus produce_fed(const Call *call, const Relation *relation, const RowSet **rows,
                              RowSet **owned) {
  (void)relation;
  (void)owned;
  *rows = call->frame->fed;
  return DTSX_OK;
}

static Relation *produced_by(Binder *b, Relation *relation, Produce *produce) {
  b->may_vary = true;
  relation->produce = produce;
  relation->shown = relation->fields.count;
  return with_row_id(b, relation, "$row");
}

static Relation *bind_object(Binder *b, const Source *source, Object *object) {
  Table *table;
  Relation *relation;
  if (object->kind == OBJECT_VIEW) {
    relation = sql_view_relation(b, object);
  } else if (sql_bind_try(b, sql_table_of(b->env, b->frame, object, &table))) {
    relation = with_row_id(b, table_relation(b, RELATION_TABLE, table), NULL);
    LIST_ADD(b->arena, b->reads, table);
  } else {
    return nothing(b);
  }
  relation->name =
      (ObjectName){source->name.database ? source->name.database : object->database->name,
                   source->name.schema ? source->name.schema : object->schema, NULL};
  return relation;
}

static Relation *bind_name(Binder *b, const Source *source) {
  const ObjectName *name = &source->name;
  const Subject *subject = b->view ? NULL : b->frame->subject;
  for (NamedQuery *named = b->named; named && !name->schema; named = named->earlier) {
    if (sql_same_name(named->written->name, name->name))
      return bind_named_query(b, named);
  }
  if (subject && !name->schema &&
      (sql_same_name(name->name, "inserted") || sql_same_name(name->name, "deleted")))
    return produced_by(b, table_relation(b, RELATION_ROWS, subject->table), produce_subject);
  Object *object = sql_bind_object(b, name);
  if (object && object->kind <= OBJECT_VIEW)
    return bind_object(b, source, object);
  Relation *relation = sql_new_relation(b, RELATION_ROWS, NULL, 0);
  relation->name = *name;
  if (b->view && !name->database)
    relation->name.database = b->view->database->name;
  if (!object && sql_describe_system_view(b->arena, name, relation))
    return produced_by(b, relation, relation->produce);
  if (!b->failed)
    sql_bind_try(b, sql_fail_missing(b->env, b->frame, name));
  return nothing(b);
}

static Relation *bind_variable(Binder *b, const Source *source) {
  Table *table;
  if (b->failed || !sql_bind_try(b, sql_variable_table(b->env, b->frame, source->slot, &table)))
    return nothing(b);
  Relation *relation = produced_by(b, table_relation(b, RELATION_ROWS, table), produce_variable);
  relation->slot = source->slot;
  return relation;
}

static DtsxStatus describe_function(DtsxEnv *env, Frame *frame, FieldList *fields) {
  const Definition *definition = frame->routine->definition;
  if (definition->query) {
    BoundQuery *bound;
    TRY(sql_bind_query(env, frame, definition->query, false, &bound));
    *fields = (FieldList){bound->select->fields.items, bound->select->shown};
  } else {
    Table *table;
    TRY(sql_variable_table(env, frame, definition->result_slot, &table));
    *fields = table->fields;
  }
  return DTSX_OK;
}

static Relation *bind_stored_function(Binder *b, const Source *source, const Object *function) {
  Frame *frame = NULL;
  FieldList fields = {0};
  if (sql_bind_try(b, sql_open_routine(b->env, b->frame, function, &frame)))
    sql_bind_try(b, describe_function(b->env, frame, &fields));
  sql_close_frame(frame);
  Relation *relation = sql_new_relation(b, RELATION_ROWS, fields.items, fields.count);
  relation->arguments = sql_bind_arguments(b, function, &source->arguments);
  relation->detail = function;
  b->reads_anything = true;
  return produced_by(b, relation, sql_produce_function_rows);
}

static Relation *bind_function(Binder *b, const Source *source) {
  const Object *function = sql_bind_object(b, &source->name);
  if (function &&
      (function->kind == OBJECT_INLINE_FUNCTION || function->kind == OBJECT_TABLE_FUNCTION))
    return bind_stored_function(b, source, function);
  Relation *relation = sql_new_relation(b, RELATION_ROWS, NULL, 0);
  const TableFunction *builtin =
      source->name.schema ? NULL : sql_find_table_function(source->name.name);
  if (!builtin) {
    if (!b->failed)
      sql_bind_try(b, sql_fail_missing(b->env, b->frame, &source->name));
    return nothing(b);
  }
  if (source->arguments.count < 2 || source->arguments.count > 3)
    sql_bind_fail(b, 313, "%s takes 2 or 3 arguments", builtin->name);
  relation->arguments = sql_bind_by_signature(b, &source->arguments, builtin->signature);
  if (!b->failed)
    builtin->describe(b->arena, relation);
  return produced_by(b, relation, builtin->produce);
}

static Relation *bind_file(Binder *b, const Source *source) {
  Relation *relation = sql_new_relation(b, RELATION_ROWS, NULL, 0);
  if (!b->failed)
    sql_bind_try(b, sql_describe_file(b->env, b->arena, source, relation));
  return produced_by(b, relation, relation->produce);
}

static Relation *bind_feeder(Binder *b, const Source *source) {
  const Change *change = source->change;
  if (b->feeder || !change->outputs.count || change->outputs.items[change->outputs.count - 1].into)
    sql_bind_fail(b, 10716,
                  "a statement in FROM needs an OUTPUT without INTO, and must be the only one");
  Scope *scope = b->scope;
  b->scope = NULL;
  BoundChange *feeder = b->failed ? NULL : sql_bind_modification(b, change, NULL);
  b->scope = scope;
  if (b->failed)
    return nothing(b);
  b->feeder = feeder;
  const FieldList *fields = &feeder->outputs.items[feeder->outputs.count - 1].fields;
  return produced_by(b, sql_new_relation(b, RELATION_ROWS, fields->items, fields->count),
                     produce_fed);
}

static Relation *bind_single(Binder *b, const Source *source) {
  switch (source->kind) {
  case SOURCE_NAMED:
    return bind_name(b, source);
  case SOURCE_VARIABLE:
    return bind_variable(b, source);
  case SOURCE_FUNCTION:
    return bind_function(b, source);
  case SOURCE_QUERY:
    return sql_query_relation(b, sql_bind_select(b, source->query));
  case SOURCE_CHANGE:
    return bind_feeder(b, source);
  case SOURCE_FILE:
    return bind_file(b, source);
  default:
    return sql_bind_pivot(b, source);
  }
}

static void allow_nulls(Relation *relation) {
  for (size_t i = 0; i < relation->fields.count; i++)
    relation->fields.items[i].refuses_null = false;
  if (relation->kind == RELATION_JOIN) {
    allow_nulls(relation->left);
    allow_nulls(relation->right);
  }
}

Relation *sql_join(Binder *b, JoinKind kind, Relation *left, Relation *right, Term *condition) {
  Relation *join = sql_new_relation(b, RELATION_JOIN, NULL, 0);
  join->join = kind;
  join->left = left;
  join->right = right;
  join->condition = condition;
  if (kind == JOIN_LEFT || kind == JOIN_FULL)
    allow_nulls(right);
  if (kind == JOIN_RIGHT || kind == JOIN_FULL)
    allow_nulls(left);
  return join;
}

static Relation *bind_part(Binder *b, const Source *source, bool is_applied);

static Relation *bind_join(Binder *b, const Source *source) {
  Scope *scope = b->scope;
  size_t first = scope->relations.count, visible = scope->first_visible;
  Relation *left = bind_part(b, source->left, false);
  Relation *right = bind_part(b, source->right, source->is_apply);
  scope->first_visible = first;
  Term *condition = source->condition ? sql_bind(b, source->condition) : NULL;
  scope->first_visible = visible;
  return sql_join(b, source->join, left, right, condition);
}

static void add_to_scope(Binder *b, Relation *relation) {
  ObjectName exposed = relation->alias ? (ObjectName){.name = relation->alias} : relation->name;
  FOR_EACH(other, b->scope->relations) {
    if (exposed.name && sql_names_relation(other, &exposed))
      sql_bind_fail(b, 1013, "FROM has the name %s twice; give one an alias", exposed.name);
  }
  LIST_ADD(b->arena, b->scope->relations, relation);
}

/* Only the right side of APPLY sees the tables before it. */
static Relation *bind_part(Binder *b, const Source *source, bool is_applied) {
  if (source->kind == SOURCE_JOIN)
    return bind_join(b, source);
  Scope *scope = b->scope;
  size_t visible = scope->first_visible;
  int64_t uses = scope->uses;
  if (!is_applied)
    scope->first_visible = scope->relations.count;
  Relation *relation = b->failed ? nothing(b) : bind_single(b, source);
  scope->first_visible = visible;
  relation->is_lateral = scope->uses != uses;
  relation->alias = source->alias;
  if (source->kind <= SOURCE_FUNCTION)
    relation->name.name = source->name.name;
  if (source->kind > SOURCE_FUNCTION || source->columns.count)
    name_columns(b, relation, &source->columns, source->alias);
  add_to_scope(b, relation);
  return relation;
}

Relation *sql_bind_source(Binder *b, const Source *source) {
  return bind_part(b, source, false);
}
