/* Turns parsed statements into bound ones, in the epoch of the frame's running statement. */
#ifndef RUNTIME_TSQL_BIND_BIND_H
#define RUNTIME_TSQL_BIND_BIND_H

#include "runtime/tsql/engine/schema.h"

enum { SQL_MAX_VIEW_DEPTH = 32, SQL_MAX_TERMS = 2000000 };

typedef struct BoundQuery {
  Select *select;
  TableList reads;
  bool reads_anything; /* it calls a function that may read any table */
  bool may_vary;       /* its rows depend on more than its variables and the tables: GETDATE() */

  /* SELECT @v = ...: terms over the query's row, worked out in order for each. */
  IndexList slots;
  TermList values;

  const Table *located; /* a cursor's table, whose row id is the field after those shown */
} BoundQuery;

/* A value or condition that the engine can work out; its type is `as` unless that is untyped. */
DtsxStatus sql_bind_value(DtsxEnv *env, Frame *frame, const Expr *expr, SqlType as, Term **term);

/* An expression over the cells of a table's row, such as a check. */
DtsxStatus sql_bind_formula(DtsxEnv *env, Frame *frame, const Table *table, const Expr *expr,
                            const Column *stored_in, Term **term);
DtsxStatus sql_bind_query(DtsxEnv *env, Frame *frame, const Query *query, bool for_cursor,
                          BoundQuery **result);
DtsxStatus sql_bind_view(DtsxEnv *env, Frame *frame, const Object *view, FieldList *fields);

/* `given` is the row that INSERT EXEC gets; NULL for other statements. */
DtsxStatus sql_bind_change(DtsxEnv *env, Frame *frame, const Change *change, const FieldList *given,
                           BoundChange **bound);

/* An insert of rows that come from outside. If `given` has no fields, they are made: one of each
 * column's own type. */
DtsxStatus sql_bind_load(DtsxEnv *env, Frame *frame, const ObjectName *table, StringList columns,
                         FieldList *given, BoundChange **bound);

#endif
