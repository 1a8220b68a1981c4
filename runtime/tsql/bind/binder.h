/* What the parts of the binder share.
 *
 * After the first error, functions still return a node, so callers check `failed` only before they
 * rely on its shape. */
#ifndef RUNTIME_TSQL_BIND_BINDER_H
#define RUNTIME_TSQL_BIND_BINDER_H

#include "runtime/tsql/bind/bind.h"
#include "runtime/tsql/engine/engine.h"
#include "runtime/tsql/functions/builtin.h"

typedef LIST(Relation *) RelationList;

/* The relations whose columns an expression may name. */
typedef struct Scope {
  struct Scope *outer;
  Select *select;
  RelationList relations;
  size_t first_visible; /* an ON sees only its own join's */
  bool allows_aggregates, allows_windows;
  int64_t uses;      /* how often a column was found here */
  TermList lent;     /* the columns that subqueries of its select list name */
  TermList all_keys; /* of every grouping set, for GROUPING() */
  Term *action;      /* $action */
} Scope;

typedef struct NamedQuery {
  const CommonTable *written;
  struct NamedQuery *earlier;
  Select *select;
  Select *recursion;   /* while its recursive part is bound */
  Relation *last_step; /* the reference to itself that was just bound */
  bool is_being_bound;
} NamedQuery;

typedef struct Binder {
  DtsxEnv *env;
  Arena *arena;
  Frame *frame;
  DtsxStatus status;
  bool failed;
  Scope *scope;
  NamedQuery *named;
  const Object *view; /* whose text is being bound: names are in its database and schema */
  int32_t depth, view_depth, ids;
  int64_t terms;
  TableList reads;
  bool reads_anything, may_vary, allows_identity;
  BoundChange *feeder;
} Binder;

/* binder.c */
Binder sql_open_binder(DtsxEnv *env, Frame *frame);
bool sql_bind_try(Binder *b, DtsxStatus status);
Term *sql_bind_fail(Binder *b, int32_t number, const char *format, ...) PRINTF_LIKE(3, 4);
Term *sql_bind_refuse(Binder *b, const char *construct);

/* Pair each with `b->depth--`. */
void sql_bind_descend(Binder *b);

/* NULL if there is none, or on failure. */
Object *sql_bind_object(Binder *b, const ObjectName *written);

/* term.c */
Term *sql_term(Binder *b, TermKind kind, SqlType type, Term *first, Term *second);
void sql_term_add(Binder *b, Term *term, Term *operand);
Term *sql_constant(Binder *b, SqlType type, DtsxValue value);
Term *sql_null(Binder *b, SqlType type);
Term *sql_integer(Binder *b, int64_t integer);
Term *sql_cell(Binder *b, SqlType type, size_t index);
Term *sql_column(Binder *b, Relation *relation, size_t index);
Term *sql_call(Binder *b, const Builtin *function, SqlType type, Term *first, Term *second);
Term *sql_test(Binder *b, TermKind kind, Term *first, Term *second);
Term *sql_comparison(Binder *b, Operator op, Term *left, Term *right);

/* Either may be NULL. */
Term *sql_both(Binder *b, Term *left, Term *right);
Term *sql_choice(Binder *b, Term *condition, Term *then, Term *otherwise);

/* The term, as a cell of that type; its own type may stay narrower. */
Term *sql_coerce(Binder *b, Term *term, SqlType type);

/* The same, with exactly that type. */
Term *sql_retype(Binder *b, Term *term, SqlType type);
Term *sql_explicit_cast(Binder *b, Term *term, SqlType type, Term *style, bool tolerant);
Term *sql_store_as(Binder *b, Term *term, const Table *table, const Column *column);

/* The term's type beside a decimal: an integer literal has only its own digits. */
SqlType sql_type_beside(const Term *term, SqlType other);

/* The common type of every `step`-th term; and the type that values of it are compared in. */
SqlType sql_common_type_of(const TermList *terms, size_t first, size_t step);
SqlType sql_comparison_type(SqlType common);

/* A call on constants becomes its value. */
Term *sql_fold(Binder *b, Term *call);
bool sql_same_term(const Term *left, const Term *right);

/* Copies the term with some parts replaced; `replace` returns NULL to go into a part. */
typedef Term *Replace(Binder *b, Term *term, void *context);
Term *sql_rewrite(Binder *b, Term *term, Replace *replace, void *context);

/* Makes a term one that the engine can work out: by running a query for what needs a database, or
 * by adding that to a query's fields, whose row will begin at `first_cell`. */
Term *sql_localize(Binder *b, Term *term);
Term *sql_lift(Binder *b, Term *term, Select *select, size_t first_cell);

/* expression.c, operator.c, call.c */
Term *sql_bind(Binder *b, const Expr *expr);
Term *sql_bind_field(Binder *b, Relation *relation, size_t index);
bool sql_names_relation(const Relation *relation, const ObjectName *name);
int32_t sql_find_field(const Relation *relation, const char *name);
Term *sql_bind_operator(Binder *b, Operator op, Term *left, Term *right);
Term *sql_bind_call(Binder *b, const Expr *call);
Term *sql_bind_argument(Binder *b, const Expr *argument, char letter);
Term *sql_aggregate(Binder *b, Aggregation aggregation, SqlType type, Term *operand);
Term *sql_bind_aggregate(Binder *b, const Expr *call, const Builtin *function, Term *filter);
TermList sql_bind_by_signature(Binder *b, const ExprList *arguments, const char *signature);
TermList sql_bind_arguments(Binder *b, const Object *function, const ExprList *arguments);
SortKeyList sql_bind_order(Binder *b, const OrderingList *order);

/* query.c, set_query.c */
Select *sql_new_select(Binder *b, QueryKind kind);
void sql_add_field(Binder *b, Select *select, const char *name, Term *term);
FieldList sql_first_fields(Binder *b, const FieldList *fields, size_t count);
Select *sql_bind_select(Binder *b, const Query *query);
void sql_bind_items(Binder *b, const ItemList *items, Select *select);
void sql_declare_named(Binder *b, const CommonTableList *with);
Term *sql_bind_limit(Binder *b, const Expr *count);

/* A SELECT of the shown fields of another query. */
Select *sql_wrap(Binder *b, Select *inner);
Select *sql_combine(Binder *b, QueryKind kind, Select **operands, size_t count);
Select *sql_bind_set(Binder *b, const Query *query);
Select *sql_bind_recursion(Binder *b, NamedQuery *named);

/* `defaults` has a term for DEFAULT in each column, or is NULL. */
Select *sql_bind_rows(Binder *b, const Query *query, Term *const *defaults);
Select *sql_bind_for_xml(Binder *b, Select *rows, const ForXml *xml);

/* relation.c, pivot.c */
Relation *sql_new_relation(Binder *b, RelationKind kind, const Field *fields, size_t count);
Relation *sql_query_relation(Binder *b, Select *select);
Relation *sql_cells_relation(Binder *b, const Table *table, const char *alias);
Relation *sql_view_relation(Binder *b, const Object *view);
Relation *sql_join(Binder *b, JoinKind kind, Relation *left, Relation *right, Term *condition);

/* Adds its tables to the scope. */
Relation *sql_bind_source(Binder *b, const Source *source);
Relation *sql_bind_pivot(Binder *b, const Source *source);

/* target.c */

/* The table that a statement changes, perhaps through a view or a named query. */
typedef struct Target {
  Relation *relation; /* as the statement names it */
  Relation *base;
  const Table *table;
  const Duties *duties;
} Target;

/* `columns` are those that the statement names, which choose among the tables of a join. */
Target sql_bind_target(Binder *b, Relation *relation, StringList columns, ActionKind kind);

/* The table's column for a field of target->relation, or NO_SLOT; by name, that is an error. */
int32_t sql_traced_column(const Target *target, int32_t field);
int32_t sql_target_column(Binder *b, const Target *target, const char *name);

/* A column of the table, or its row id, as the statement's query can read it. */
Term *sql_target_value(Binder *b, const Target *target, size_t column);

/* What WITH CHECK OPTION demands of the new row's cells, or NULL. */
Term *sql_target_check(Binder *b, const Target *target);

/* change.c, direct.c */
Select *sql_bind_direct(Binder *b, const BoundChange *change);
BoundChange *sql_bind_modification(Binder *b, const Change *change, const FieldList *given);

#endif
