/* What the databases hold, as far as it has been looked up.
 *
 * All that depends on definitions lives in an epoch: objects, parsed batches, bound statements and
 * the backend's prepared ones. Any change of a definition starts a new epoch, and the old one is
 * freed when the last statement that runs in it ends. */
#ifndef RUNTIME_TSQL_ENGINE_SCHEMA_H
#define RUNTIME_TSQL_ENGINE_SCHEMA_H

#include "runtime/base/map.h"
#include "runtime/tsql/bind/tree.h"
#include "runtime/tsql/syntax/parse.h"

typedef struct Frame Frame;
typedef struct Server Server;

typedef struct Cleanup {
  void (*run)(void *thing);
  void *thing;
} Cleanup;

typedef struct Epoch {
  Arena arena;
  int64_t serial, holders;
  Map objects, programs, plans;
  size_t program_bytes; /* of the largest program, which does not count towards its limit */
  LIST(Cleanup) cleanups;
} Epoch;

/* It lasts as long as its server. */
typedef struct Database {
  Server *server;
  const char *name;
  void *stored; /* the backend's */
} Database;

/* The last number of an identity or a sequence. */
typedef struct Counter {
  int64_t value;
  bool is_unused; /* `value` is itself the next number */
  bool is_pinned; /* it was set below the table's rows on purpose */
  bool is_known, is_changed;
  bool is_reset;               /* the change may have set it back */
  const struct Object *shared; /* whose numbers the backend gives, or NULL */
  size_t given;                /* how many it has given; an undone load steps back */
} Counter;

typedef struct Object {
  ObjectKind kind;
  Database *database;
  Epoch *epoch;
  const char *schema, *name;
  const char *text;   /* its CREATE statement; NULL for a table that another program made */
  const char *parent; /* the table of a trigger, as sql_object_name gives it */
  bool is_disabled;
  bool quotes_strings, nulls_are_equal; /* it was made with QUOTED_IDENTIFIER, or ANSI_NULLS, OFF */
  const Definition *definition;         /* of `text` */
  Table *table;
  Counter *counter;
  void *stored; /* the backend's */
} Object;

typedef LIST(Object *) ObjectList;

/* A foreign key, from either end. */
typedef struct Reference {
  const Table *child;
  const Rule *rule;
} Reference;

typedef struct Check {
  const Rule *rule;
  Term *condition;
} Check;

/* What a change of a table's rows must also do. Terms read the row's cells. */
typedef struct Duties {
  Term **defaults, **computed; /* by column; NULL for none */
  Term **filters;              /* by rule: the WHERE of an index */
  LIST(Check) checks;
  LIST(Reference) parents, children; /* disabled ones too */
  ObjectList triggers;
} Duties;

struct Table {
  const Object *object; /* NULL for a table variable */
  const char *name;     /* for messages */
  Layout layout;
  FieldList fields;
  int32_t identity;       /* a column, or NO_SLOT */
  IndexList locator;      /* the fields that find a row; the one after the columns is its id */
  Term **stored_defaults; /* by column: those that only the backend understands; or NULL */
  const Duties *duties;   /* see sql_duties */
  void *stored;           /* the backend's */
};

Epoch *sql_current_epoch(Server *server);
Epoch *sql_hold_epoch(Epoch *epoch);
void sql_release_epoch(Epoch *epoch);

/* Starts a new epoch. */
void sql_forget_schema(Server *server);

/* Types and schemas each have names of their own; all else shares those of OBJECT_TABLE. */
static inline ObjectKind sql_name_space(ObjectKind kind) {
  return kind >= OBJECT_TYPE ? kind : OBJECT_TABLE;
}

/* "table", "view" and so on. */
const char *sql_object_word(ObjectKind kind);

/* [schema].[name]; and the name alone. Both are as the user knows a temporary table. */
const char *sql_object_name(Arena *arena, const Object *object);
const char *sql_shown_name(Arena *arena, const Object *object);

/* A number for OBJECT_ID that follows from the name. */
int32_t sql_object_id(const char *schema, const char *name);

/* These set *found to NULL if there is none; what they find lasts until the statement ends. */
DtsxStatus sql_find_database(DtsxEnv *env, Frame *frame, const char *name, Database **found);
DtsxStatus sql_find_in(DtsxEnv *env, Frame *frame, Database *database, ObjectKind space,
                       const char *schema, const char *name, Object **found);
DtsxStatus sql_find_object(DtsxEnv *env, Frame *frame, ObjectKind space, const ObjectName *name,
                           Object **found);

/* The same, and a synonym gives what it stands for. */
DtsxStatus sql_resolve(DtsxEnv *env, Frame *frame, const ObjectName *name, Object **found);

/* Fails with error 208 if there is none, or if it is not a table. */
DtsxStatus sql_need_table(DtsxEnv *env, Frame *frame, const ObjectName *name, Table **table);
DtsxStatus sql_fail_missing(DtsxEnv *env, Frame *frame, const ObjectName *name);

/* All of a database's objects, or only those that hold `mention` in their text or parent. */
DtsxStatus sql_list_objects(DtsxEnv *env, Frame *frame, Database *database, const char *mention,
                            ObjectList *objects);

/* The name under which a temporary table is kept when it is made in this frame. */
const char *sql_temporary_name(Arena *arena, const Frame *frame, const char *name);

/* *layout is set for a table type, and may be NULL if that is an error. */
DtsxStatus sql_resolve_type(DtsxEnv *env, Frame *frame, const TypeName *name, SqlType *type,
                            const Layout **layout);

/* table.c */

/* A table of a copy of the layout, with its types resolved and its rules named. */
DtsxStatus sql_make_table(DtsxEnv *env, Frame *frame, const Object *object, const char *name,
                          const Layout *layout, Table **made);

/* Fills in `fields` and `identity` from the layout. */
void sql_index_columns(Arena *arena, Table *table);
const char *sql_table_name(Arena *arena, const Object *object);
DtsxStatus sql_table_of(DtsxEnv *env, Frame *frame, Object *object, Table **table);
DtsxStatus sql_variable_table(DtsxEnv *env, Frame *frame, int32_t slot, Table **table);
DtsxStatus sql_duties(DtsxEnv *env, Frame *frame, const Table *table, const Duties **found);
const Rule *sql_find_rule(const Layout *layout, const char *name);
const Rule *sql_default_rule(const Layout *layout, const char *column);

/* Whether it has a unique key that an index alone cannot keep: of text, or with IGNORE_DUP_KEY. */
bool sql_has_text_key(const Table *table);

/* Another program's view, which shows as a table without row ids, and may read anything. */
static inline bool sql_is_foreign_view(const Table *table) {
  return !table->locator.count;
}

static inline bool sql_is_unique(const Rule *rule) {
  return rule->kind <= RULE_UNIQUE_INDEX && !rule->is_disabled;
}

static inline bool sql_is_index(const Rule *rule) {
  return rule->kind == RULE_UNIQUE_INDEX || rule->kind == RULE_INDEX;
}

/* counter.c */

/* The counter of a table or sequence, brought up to date with the database. */
DtsxStatus sql_open_counter(DtsxEnv *env, const Object *object, Counter stored, int64_t increment,
                            Counter **counter);
DtsxStatus sql_identity_counter(DtsxEnv *env, const Table *table, Counter **counter);
DtsxStatus sql_save_counter(DtsxEnv *env, const Object *object, Counter *counter);

/* Sets it whatever it was. */
DtsxStatus sql_reset_counter(DtsxEnv *env, const Object *object, Counter value);
void sql_forget_counter(const Object *object);
DtsxStatus sql_next_identity(DtsxEnv *env, const Column *column, Counter *counter, DtsxValue *out);

/* Moves the counter on to a value that was given, if that is ahead of it. */
void sql_pass_identity(const Column *column, Counter *counter, const DtsxValue *given);

typedef struct Sequence {
  int64_t start, increment, least, greatest;
  bool cycles;
} Sequence;

Sequence sql_sequence(const Definition *definition);
DtsxStatus sql_sequence_counter(DtsxEnv *env, const Object *object, Counter **counter);
DtsxStatus sql_next_in_sequence(DtsxEnv *env, const Object *object, DtsxValue *out);

#endif
