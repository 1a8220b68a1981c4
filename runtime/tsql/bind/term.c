/* Making, converting, comparing and rewriting terms. */
#include "runtime/tsql/bind/binder.h"

void sql_term_add(Binder *b, Term *term, Term *operand) {
  LIST_ADD(b->arena, term->operands, operand);
  term->needs_database |= operand->needs_database;
  term->is_volatile |= operand->is_volatile;
  term->has_cell |= operand->has_cell;
}

Term *sql_term(Binder *b, TermKind kind, SqlType type, Term *first, Term *second) {
  Term *term = ARENA_NEW(b->arena, Term);
  term->kind = kind;
  term->type = type;
  term->needs_database = kind >= TERM_COLUMN;
  term->has_cell = kind == TERM_CELL;
  if (first)
    sql_term_add(b, term, first);
  if (second)
    sql_term_add(b, term, second);
  return term;
}

Term *sql_constant(Binder *b, SqlType type, DtsxValue value) {
  Term *term = sql_term(b, TERM_CONSTANT, type, NULL, NULL);
  term->value = value;
  return term;
}

Term *sql_null(Binder *b, SqlType type) {
  return sql_constant(b, type, value_null());
}

Term *sql_integer(Binder *b, int64_t integer) {
  return sql_constant(b, sql_type(TSQL_INT), value_integer(integer));
}

Term *sql_cell(Binder *b, SqlType type, size_t index) {
  Term *term = sql_term(b, TERM_CELL, type, NULL, NULL);
  term->index = (int32_t)index;
  return term;
}

Term *sql_column(Binder *b, Relation *relation, size_t index) {
  SqlType type = relation->fields.items[index].type;
  if (relation->kind == RELATION_CELLS)
    return relation->fields.items[index].term ? relation->fields.items[index].term
                                              : sql_cell(b, type, index);
  Term *term = sql_term(b, TERM_COLUMN, type, NULL, NULL);
  term->relation = relation;
  term->index = (int32_t)index;
  return term;
}

/* What needs no argument takes its result from the clock, from chance or from the session. */
static bool may_vary(const Builtin *function) {
  return function->flags & IS_VOLATILE ||
         (function->signature && strcspn(function->signature, "[") == 0);
}

Term *sql_call(Binder *b, const Builtin *function, SqlType type, Term *first, Term *second) {
  Term *term = sql_term(b, TERM_CALL, type, first, second);
  term->function = function;
  term->is_volatile |= (function->flags & IS_VOLATILE) != 0;
  b->reads_anything |= (function->flags & READS_TABLES) != 0;
  b->may_vary |= may_vary(function);
  return term;
}

Term *sql_test(Binder *b, TermKind kind, Term *first, Term *second) {
  return sql_term(b, kind, sql_type(TSQL_BIT), first, second);
}

Term *sql_both(Binder *b, Term *left, Term *right) {
  return left && right ? sql_test(b, TERM_AND, left, right) : left ? left : right;
}

Term *sql_choice(Binder *b, Term *condition, Term *then, Term *otherwise) {
  Term *choice = sql_term(b, TERM_CASE, then->type, condition, then);
  sql_term_add(b, choice, otherwise ? otherwise : sql_null(b, then->type));
  return choice;
}

/* A conversion that fails is left for the run, which may never reach it. */
Term *sql_fold(Binder *b, Term *call) {
  FOR_EACH(operand, call->operands) {
    if (operand->kind != TERM_CONSTANT)
      return call;
  }
  DtsxValue value;
  if (b->failed)
    return call;
  if (sql_evaluate(&(Evaluation){b->env, b->frame, NULL}, call, &value) == DTSX_OK)
    return sql_constant(b, call->type, sql_keep(b->arena, call->type, &value));
  env_clear_fault(b->env);
  return call;
}

static Term *new_cast(Binder *b, Term *term, SqlType type, Term *style, CastDetail detail) {
  Term *cast = sql_call(b, &sql_cast_function, type, term, style);
  CastDetail *kept = ARENA_NEW(b->arena, CastDetail);
  *kept = detail;
  cast->detail = kept;
  return sql_fold(b, cast);
}

static Term *convert(Binder *b, Term *term, SqlType type, const char *column) {
  if (b->failed || sql_cast_keeps_cell(term->type, type))
    return term;
  sql_bind_try(b, sql_check_cast(b->env, term->type, type, false));
  return new_cast(b, term, type, NULL, (CastDetail){.column = column});
}

Term *sql_coerce(Binder *b, Term *term, SqlType type) {
  return convert(b, term, type, NULL);
}

Term *sql_retype(Binder *b, Term *term, SqlType type) {
  Term *copy = ARENA_NEW(b->arena, Term), *converted = sql_coerce(b, term, type);
  if (converted->kind == TERM_CALL && !sql_same_type(converted->type, type))
    return new_cast(b, converted, type, NULL, (CastDetail){0}); /* its type sets its range */
  *copy = *converted;
  copy->type = type;
  return copy;
}

Term *sql_explicit_cast(Binder *b, Term *term, SqlType type, Term *style, bool tolerant) {
  if (sql_is_text(type))
    type.collation = term->type.collation;
  if (b->failed || !sql_bind_try(b, sql_check_cast(b->env, term->type, type, true)))
    return term;
  return new_cast(b, term, type, style, (CastDetail){.tolerant = tolerant});
}

Term *sql_store_as(Binder *b, Term *term, const Table *table, const Column *column) {
  if (sql_cast_keeps_cell(term->type, column->type))
    return term;
  return convert(b, term, column->type, arena_format(b->arena, "%s.%s", table->name, column->name));
}

SqlType sql_type_beside(const Term *term, SqlType other) {
  if (other.kind == TSQL_DECIMAL && term->kind == TERM_CONSTANT && term->is_literal)
    return sql_decimal_type(decimal_digits(term->value.integer), 0);
  return term->type;
}

SqlType sql_common_type_of(const TermList *terms, size_t first, size_t step) {
  SqlType type = sql_type(TSQL_UNTYPED), highest = type;
  for (size_t i = first; i < terms->count; i += step)
    highest = terms->items[i]->type.kind > highest.kind ? terms->items[i]->type : highest;
  for (size_t i = first; i < terms->count; i += step)
    type = sql_common_type(type, sql_type_beside(terms->items[i], highest));
  return type;
}

/* Text needs no conversion to be compared with text, and should not be cut for it. */
SqlType sql_comparison_type(SqlType common) {
  if (!sql_has_length(common))
    return common;
  SqlType type = sql_type(common.kind + sql_is_padded(common));
  type.collation = common.collation;
  return type;
}

Term *sql_comparison(Binder *b, Operator op, Term *left, Term *right) {
  SqlType type = sql_comparison_type(sql_common_type(left->type, right->type));
  if (sql_has_fraction(type))
    type.scale = sql_type(type.kind).scale;
  Term *term = sql_test(b, TERM_COMPARE, sql_coerce(b, left, type), sql_coerce(b, right, type));
  term->op = op;
  term->compared = type;
  return term;
}

static bool same_call(const Term *left, const Term *right) {
  if (left->function != &sql_cast_function || right->function != &sql_cast_function)
    return left->function == right->function && left->detail == right->detail;
  const CastDetail *a = left->detail, *b = right->detail;
  return a->tolerant == b->tolerant && a->column == b->column;
}

static bool same_node(const Term *left, const Term *right) {
  const DtsxValue *a = &left->value, *b = &right->value;
  switch (left->kind) {
  case TERM_CONSTANT:
    if (a->high != b->high || !sql_borrows(left->type) || value_is_null(a))
      return a->high == b->high && a->low == b->low;
    return !a->size || !memcmp(a->bytes, b->bytes, (size_t)a->size);
  case TERM_VARIABLE:
  case TERM_CELL:
  case TERM_COLUMN:
    return left->relation == right->relation && left->index == right->index;
  case TERM_CALL:
    return same_call(left, right);
  case TERM_AGGREGATE:
    return left->aggregation->kind == right->aggregation->kind &&
           left->aggregation->distinct == right->aggregation->distinct &&
           left->aggregation->window == right->aggregation->window;
  default:
    return left->select == right->select;
  }
}

bool sql_same_term(const Term *left, const Term *right) {
  if (left == right)
    return true;
  if (left->kind != right->kind || left->op != right->op ||
      left->operands.count != right->operands.count || !same_node(left, right) ||
      (left->kind != TERM_COLUMN && !sql_same_type(left->type, right->type)))
    return false;
  for (size_t i = 0; i < left->operands.count; i++) {
    if (!sql_same_term(left->operands.items[i], right->operands.items[i]))
      return false;
  }
  return true;
}

Term *sql_rewrite(Binder *b, Term *term, Replace *replace, void *context) {
  Term *copy = replace(b, term, context);
  if (copy || !term->operands.count)
    return copy ? copy : term;
  copy = ARENA_NEW(b->arena, Term);
  *copy = *term;
  copy->operands = (TermList){0};
  copy->needs_database = copy->kind >= TERM_COLUMN;
  copy->has_cell = false;
  FOR_EACH(operand, term->operands)
    sql_term_add(b, copy, sql_rewrite(b, operand, replace, context));
  return copy;
}

static Term *fetch_part(Binder *b, Term *term, void *context) {
  (void)context;
  if (term->kind < TERM_COLUMN)
    return term->needs_database ? NULL : term;
  Term *fetch = sql_term(b, TERM_FETCH, term->type, NULL, NULL);
  if (term->kind == TERM_SUBQUERY) {
    fetch->select = term->select;
  } else {
    fetch->select = sql_new_select(b, QUERY_SELECT);
    sql_add_field(b, fetch->select, NULL, term);
  }
  return fetch;
}

Term *sql_localize(Binder *b, Term *term) {
  return sql_rewrite(b, term, fetch_part, NULL);
}

static bool holds_query(const Term *term) {
  bool holds = term->select != NULL;
  for (size_t i = 0; !holds && term->needs_database && i < term->operands.count; i++)
    holds = holds_query(term->operands.items[i]);
  return holds;
}

bool sql_guards_query(const Term *term) {
  return (term->kind == TERM_CASE || term->kind == TERM_COALESCE) && holds_query(term);
}

typedef struct Lifting {
  Select *select;
  size_t first_cell;
} Lifting;

static Term *lift_part(Binder *b, Term *term, void *context) {
  const Lifting *lifting = context;
  if (term->kind < TERM_COLUMN && (!sql_guards_query(term) || term->has_cell))
    return term->needs_database ? NULL : term;
  if (term->has_cell)
    return sql_bind_refuse(b, "a subquery on the inserted row");
  const FieldList *fields = &lifting->select->fields;
  size_t index = 0;
  while (index < fields->count && !sql_same_term(fields->items[index].term, term))
    index++;
  if (index == fields->count)
    sql_add_field(b, lifting->select, NULL, term);
  return sql_cell(b, term->type, lifting->first_cell + index);
}

Term *sql_lift(Binder *b, Term *term, Select *select, size_t first_cell) {
  return sql_rewrite(b, term, lift_part, &(Lifting){select, first_cell});
}
