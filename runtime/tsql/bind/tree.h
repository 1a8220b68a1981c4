/* A statement with its names resolved, its types known and every conversion written out.
 *
 * Nothing here is particular to a database. A backend spells a Select in its own SQL; a Term that
 * needs no table is worked out by engine/evaluate.c. */
#ifndef RUNTIME_TSQL_BIND_TREE_H
#define RUNTIME_TSQL_BIND_TREE_H

#include "runtime/base/buffer.h"
#include "runtime/tsql/syntax/ast.h"

typedef struct Builtin Builtin;
typedef struct Call Call;
typedef struct Relation Relation;
typedef struct RowSet RowSet;
typedef struct Select Select;
typedef struct Table Table;
typedef struct Term Term;
typedef LIST(Term *) TermList;
typedef LIST(int32_t) IndexList;

typedef enum TermKind {
  TERM_CONSTANT,
  TERM_VARIABLE,
  TERM_CELL,  /* of a row that the engine holds */
  TERM_CALL,  /* operators and casts too */
  TERM_FETCH, /* the one value of a query, which the engine runs */
  TERM_CASE,  /* a condition and a value for each WHEN, then the ELSE */
  TERM_COALESCE,
  TERM_COMPARE, /* conditions are bits, with NULL for unknown */
  TERM_IN,
  TERM_IS_NULL,
  TERM_NOT,
  TERM_AND,
  TERM_OR,
  /* Only a database works out the rest. */
  TERM_COLUMN,
  TERM_AGGREGATE, /* window functions too */
  TERM_SUBQUERY,
  TERM_EXISTS,
  TERM_IN_QUERY
} TermKind;

typedef enum AggregateKind {
  AGGREGATE_NONE,
  AGGREGATE_COUNT, /* of rows, if it has no operand */
  AGGREGATE_SUM,
  AGGREGATE_MIN,
  AGGREGATE_MAX,
  AGGREGATE_AVERAGE, /* the binder makes it a sum and a count */
  AGGREGATE_VARIANCE,
  AGGREGATE_POPULATION_VARIANCE,
  AGGREGATE_DEVIATION,
  AGGREGATE_POPULATION_DEVIATION,
  AGGREGATE_CHECKSUM,
  AGGREGATE_JOIN_TEXT, /* text, separator, then the keys of `order` */
  AGGREGATE_SINGLE,    /* fails on a second row */
  /* The rest need a window. */
  AGGREGATE_PERCENTILE, /* fraction, then the key of `order` */
  AGGREGATE_DISCRETE_PERCENTILE,
  AGGREGATE_ROW_NUMBER,
  AGGREGATE_RANK,
  AGGREGATE_DENSE_RANK,
  AGGREGATE_PERCENT_RANK,
  AGGREGATE_CUME_DIST,
  AGGREGATE_NTILE,
  AGGREGATE_LAG,
  AGGREGATE_LEAD,
  AGGREGATE_FIRST_VALUE,
  AGGREGATE_LAST_VALUE
} AggregateKind;

typedef struct SortKey {
  Term *term;
  bool descending;
} SortKey;

typedef LIST(SortKey) SortKeyList;

typedef struct Window {
  TermList partition;
  SortKeyList order;
  WindowFrame frame;
} Window;

typedef struct Aggregation {
  AggregateKind kind;
  bool distinct;
  SortKeyList order; /* WITHIN GROUP */
  const Window *window;
} Aggregation;

struct Term {
  TermKind kind;
  Operator op;
  SqlType type;
  TermList operands; /* they have the cell layout that the term needs, if not its very type */
  union {
    DtsxValue value;
    SqlType compared; /* the type that TERM_COMPARE, TERM_IN and TERM_IN_QUERY compare in */
    struct {
      const Builtin *function;
      const void *detail; /* the function's own: a CastDetail, or an Object */
    };
    struct {
      Relation *relation;
      int32_t index; /* of a column, a cell or a variable */
    };
    const Aggregation *aggregation;
  };
  Select *select;
  bool needs_database; /* it is, or holds, a kind from TERM_COLUMN on */
  bool is_volatile;    /* it may differ each time: NEWID() */
  bool has_cell;
  bool is_literal; /* an int that was written as digits */
};

typedef struct Field {
  const char *name; /* NULL if it has none */
  SqlType type;
  Term *term; /* in a QUERY_SELECT */
  bool refuses_null;
  const Column *identity; /* the identity column that it is, for SELECT INTO */
} Field;

typedef LIST(Field) FieldList;

/* Makes the rows of a relation from its arguments. If it sets *owned, the caller frees that. */
typedef DtsxStatus Produce(const Call *call, const Relation *relation, const RowSet **rows,
                           RowSet **owned);

typedef enum RelationKind {
  RELATION_TABLE,     /* a field for each column, then the row's id */
  RELATION_QUERY,     /* a field for each of the query's */
  RELATION_RECURSION, /* the last step of the recursive query around it */
  RELATION_ROWS,      /* made by the engine: a field for each column, then the row's number */
  RELATION_CELLS,     /* one row that the engine holds; never in a Select */
  RELATION_JOIN
} RelationKind;

struct Relation {
  RelationKind kind;
  int32_t id; /* unique in its statement */
  const char *alias;
  ObjectName name;
  FieldList fields;
  size_t shown; /* how many of them a star stands for */
  const Table *table;
  Select *select;
  bool is_lateral; /* it names columns of what is on its left */

  Produce *produce;
  TermList arguments;
  const void *detail;
  int32_t slot; /* of a table variable */
  const struct Object *view;

  JoinKind join;
  Relation *left, *right;
  Term *condition; /* NULL joins every pair */
};

typedef LIST(const Table *) TableList;

struct Select {
  QueryKind kind;
  int32_t id;
  FieldList fields;
  size_t shown; /* those after it are for the engine, or for sorting */
  bool distinct, is_grouped;
  bool is_correlated;                /* it names a column of a query around it */
  bool is_recursive, checks_changes; /* WITH CHECK OPTION */
  Relation *from;
  Term *where, *having;
  TermList groups;
  SortKeyList order; /* only a QUERY_SELECT has these three */
  Term *limit, *offset;
  LIST(TermList) rows;
  LIST(Select *) operands;
  struct Epoch *epoch;
  void *prepared;                        /* the backend's, for a query that the engine runs */
  const struct Description *description; /* for a client that reads it */
};

/* A change is a query, and actions on its rows that the engine carries out. Their terms read one
 * array of cells: the target's new row, then $action, then the query's row. */

typedef struct BoundAction {
  ActionKind kind;
  Term *condition;   /* NULL for always */
  IndexList written; /* the columns to store */
  Term **values;     /* by column. NULL is an identity to number, or a value that stays */
  bool *assigned;    /* by column, for UPDATE(column) */
  struct {
    IndexList slots;
    TermList values;
  } variables;
} BoundAction;

typedef struct BoundOutput {
  FieldList fields;
  struct BoundChange *into; /* it takes the fields as its query's row; NULL for the client */
} BoundOutput;

typedef struct BoundChange {
  const Table *table;
  int32_t slot;  /* of a table variable, or NO_SLOT */
  Select *query; /* NULL if the rows come from elsewhere */
  size_t input_width;
  LIST(BoundAction) actions;
  TermList locator; /* finds the row to update or delete */
  TermList old_row; /* empty unless something needs whole rows */
  Term *limit;
  const CursorName *current_of;
  Term *must_hold; /* a view's WITH CHECK OPTION */
  LIST(BoundOutput) outputs;
  bool is_merge, may_repeat_rows, gives_identity;
  bool may_stream; /* the query cannot see the changes, so they need not wait for its end */
  /* Set if the engine has nothing to do for each row, so that the database can make the whole
   * change itself: the rows to insert; or the table and filter, with the new values as fields. */
  Select *direct;
  struct BoundChange *feeder; /* the statement whose OUTPUT the query reads */
} BoundChange;

/* Whether it is a CASE that holds a query, which may fail where the CASE would not have run it. The
 * database must then work out the whole. */
bool sql_guards_query(const Term *term);

static inline size_t query_cell(size_t table_columns, size_t field) {
  return table_columns + 1 + field;
}

#endif
