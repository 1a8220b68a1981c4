/* The one binder for both languages: from syntax to the bound tree, a method at a time.
 *
 * After an error an expression has the error type, which fits everything, so each fault is reported
 * once. Overloads and late binding try things out silently. */
#ifndef COMPILER_SCRIPT_BIND_BINDER_H
#define COMPILER_SCRIPT_BIND_BINDER_H

#include "compiler/script/bind/bound.h"
#include "compiler/script/library.h"
#include "runtime/value/value.h"

typedef struct Scope {
  struct Scope *outer;
  Bound *block;
  Map names;
} Scope;

/* A statement that `break` or `continue` can name. */
typedef struct JumpTarget {
  struct JumpTarget *outer;
  const char *name;
  Label *exit, *next; /* `next` is NULL unless it loops */
  Local *subject;     /* these three are a switch's */
  Label *tests, *rest;
} JumpTarget;

/* The method or lambda that is being bound. */
typedef struct Frame {
  Function *function;
  Scope *top;
  JumpTarget *targets;
  Map labels;
  Label *exit;
  int32_t finally_depth;
  Local *caught;
  bool infers_result;
  Type *inferred;
  struct ErrorHandling *on_error;
} Frame;

struct Binder {
  Arena *arena;
  Diagnostics *diags;
  DtsxSite site;    /* of the script, for faults in the library's generic code */
  const char *hint; /* for what is not supported */
  Map definitions, library_names, namespaces, extensions, imports, made_types, reported;
  LIST(Definition *) script_definitions, modules;
  TypeList used_types;
  Type *codes[DTSX_NET_STRING + 1];
  Type *error, *null, *nothing, *object, *string, *boolean, *int32; /* `nothing` is void */
  int32_t static_count;

  Context context;
  const Syntax *place; /* what is being bound */
  Frame *frame;
  Scope *scope;
  Local *self, *receiver, *subject;
  bool checks_overflow;

  int silence, depth;
  size_t error_count; /* silent ones too */
  size_t work;
  bool gave_up;
};

Binder *binder_new(Arena *arena, Diagnostics *diags, SourceList library, const char *hint);

static inline bool in_basic(const Binder *binder) {
  return binder->context.source->is_basic;
}

/* Both report at the binder's place and return an error node. */
Bound *bind_error(Binder *binder, const char *format, ...) PRINTF_LIKE(2, 3);
Bound *bind_unsupported(Binder *binder, const char *format, ...) PRINTF_LIKE(2, 3);

/* Counts a level of nesting and a unit of work; false, with a diagnostic, past either limit. After
 * true, the caller takes one from `depth`. */
bool binder_enter(Binder *binder);

const char *lower_case(Binder *binder, const char *name);
bool names_match(const Binder *binder, const char *left, const char *right);

/* Nodes (bound.c) */

#define BOUND_LIST(...)                                            \
  (BoundList) {                                                    \
    (Bound *[]){__VA_ARGS__}, COUNT_OF(((Bound *[]){__VA_ARGS__})) \
  }

Bound *bound_node(Binder *binder, BoundKind kind, Type *type, Bound *left);
Bound *bound_error(Binder *binder);
Bound *bound_constant(Binder *binder, Type *type, DtsxValue value);
Bound *bound_int(Binder *binder, int64_t integer);
Bound *bound_bool(Binder *binder, bool truth);
Bound *bound_string(Binder *binder, const char *text);
Bound *bound_default(Binder *binder, Type *type);
Bound *bound_class(Binder *binder, Type *type);
Bound *bound_type(Binder *binder, Type *type);
Bound *bound_local(Binder *binder, Local *local);
Bound *bound_extern(Binder *binder, const char *name, Type *type, BoundList arguments);
Bound *bound_retype(Binder *binder, Bound *value, Type *type);
Bound *bound_is_null(Binder *binder, Bound *value);
Bound *bound_not(Binder *binder, Bound *condition);
Bound *bound_store(Binder *binder, Bound *place, Bound *value);
Bound *bound_if(Binder *binder, Bound *condition, Bound *body, Bound *otherwise);
Bound *bound_choice(Binder *binder, Bound *condition, Bound *body, Bound *otherwise);
Bound *bound_sequence(Binder *binder);
void sequence_add(Binder *binder, Bound *sequence, Bound *item);
Bound *sequence_give(Bound *sequence, Bound *result);
Label *new_label(Binder *binder, const char *name);
Bound *bound_goto(Binder *binder, Label *label);
Bound *bound_label(Binder *binder, Label *label);
bool is_error(const Bound *bound);

/* Evaluates the value once, in the sequence, and returns what stands for it afterwards. */
Bound *keep(Binder *binder, Bound *sequence, Bound *value);

Local *new_local(Binder *binder, const char *name, Type *type);
Local *declare_local(Binder *binder, Scope *scope, const char *name, Type *type);
void name_local(Binder *binder, Scope *scope, Local *local);
Local *find_local(Binder *binder, const char *name);
Bound *open_scope(Binder *binder); /* returns its block */
Bound *close_scope(Binder *binder);

/* Expressions */

/* May give a type, a group or any other of the binder's own nodes. */
Bound *bind_any(Binder *binder, const Syntax *syntax);

/* These give a value; the first leaves a deferred one as it is. */
Bound *bind_operand(Binder *binder, const Syntax *syntax);
Bound *bind_value(Binder *binder, const Syntax *syntax);
Bound *bind_as(Binder *binder, const Syntax *syntax, Type *type);
Bound *bind_condition(Binder *binder, const Syntax *syntax);
Bound *as_value(Binder *binder, Bound *bound);

Bound *bind_name(Binder *binder, const Syntax *syntax);
Bound *bind_this(Binder *binder);
Bound *bind_member(Binder *binder, Bound *left, const char *name, TypeList generics);
Bound *bind_field(Binder *binder, Bound *receiver, Member *field);
Bound *bind_constant(Binder *binder, Member *constant);

typedef struct Argument {
  Bound *value; /* NULL if it is left out; a property is not yet read */
  const char *label;
  uint32_t flags;
} Argument;

typedef LIST(Argument) ArgumentList;

ArgumentList bind_arguments(Binder *binder, SyntaxList syntaxes);
ArgumentList as_arguments(Binder *binder, BoundList values);

/* Calls or indexes whatever `target` is. */
Bound *bind_apply(Binder *binder, Bound *target, ArgumentList arguments);
Bound *bind_index(Binder *binder, Bound *target, ArgumentList arguments);
Bound *call_named(Binder *binder, Bound *left, const char *name, BoundList arguments);

/* Calls a method of the library's class Support; `generic` may be NULL. */
Bound *call_support(Binder *binder, const char *name, Type *generic, BoundList arguments);

/* The arguments, receiver first, have the parameters' types already. */
Bound *bound_call(Binder *binder, Member *method, BoundList arguments, bool is_direct);

/* A member that fits some arguments. */
typedef struct Candidate {
  Member *member;
  int32_t *positions; /* of each argument's parameter */
  TypeList types;     /* that each argument becomes */
  bool is_expanded, uses_defaults, narrows;
} Candidate;

/* The best of the members; its `member` is NULL if none fits. */
Candidate choose_overload(Binder *binder, MemberList members, TypeList generics,
                          ArgumentList arguments);
Bound *call_candidate(Binder *binder, const Candidate *candidate, Bound *receiver,
                      ArgumentList arguments, bool is_direct);

Bound *bind_new(Binder *binder, const Syntax *syntax);
Bound *bind_new_array(Binder *binder, const Syntax *syntax);
Bound *bind_list(Binder *binder, const Syntax *list, Type *array); /* `array` may be NULL */
Bound *bind_redim(Binder *binder, const Syntax *syntax);
Bound *construct(Binder *binder, Type *type, ArgumentList arguments);
Bound *bound_array(Binder *binder, Type *array, BoundList elements);

Bound *bind_unary(Binder *binder, Operator op, Bound *operand);
Bound *bind_binary(Binder *binder, Bound *left, Operator op, Bound *right);
Bound *as_text(Binder *binder, Bound *value);

Bound *bind_assignment(Binder *binder, const Syntax *syntax, bool is_statement);
Bound *as_place(Binder *binder, Bound *target);
Bound *assign(Binder *binder, Bound *place, Bound *value);

/* The same place, with whatever leads to it evaluated once, in the sequence. */
Bound *pin_place(Binder *binder, Bound *sequence, Bound *place);

/* Reads a late-bound member or, given a value, sets it. */
Bound *bind_late(Binder *binder, Bound *late, Bound *value);

/* Conversions */

typedef enum Reach { WIDENING, NARROWING, DIRECT_CAST } Reach;

Bound *try_convert(Binder *binder, Bound *value, Type *to, Reach reach); /* or NULL */
Bound *convert(Binder *binder, Bound *value, Type *to);                  /* as assignment does */
Bound *cast(Binder *binder, Bound *value, Type *to, Reach reach);
bool widens(Binder *binder, Type *from, Type *to);
Type *dominant_type(Binder *binder, BoundList values); /* or NULL */
Bound *bound_type_test(Binder *binder, Bound *object, Type *type);

/* Lambdas and methods */

Member *delegate_signature(Binder *binder, Type *type);          /* NULL unless it is a delegate */
Bound *bind_deferred(Binder *binder, Bound *deferred, Type *to); /* `to` may be NULL */
bool deferred_fits(Binder *binder, Bound *deferred, Type *to);

/* What it gives for parameters of these types; NULL if it cannot take them. */
Type *deferred_result(Binder *binder, Bound *deferred, TypeList parameters);
Type *function_type(Binder *binder, const Syntax *function, Type *result);
Bound *bind_lambda(Binder *binder, const Syntax *syntax, Type *delegate);

typedef struct SavedFrame {
  Frame frame, *outer;
  Scope *scope;
} SavedFrame;

void open_function(Binder *binder, SavedFrame *saved, const char *name, Type *result);
Local *add_parameter(Binder *binder, const char *name, Type *type, uint32_t flags);
void bind_body(Binder *binder, const Syntax *body);
Function *close_function(Binder *binder, SavedFrame *saved);
Function *bind_method(Binder *binder, Member *method);

/* Refuses constants that a member of the library does not support. */
void check_constant_arguments(Binder *binder, const Member *method, BoundList arguments);

/* A call of an extern method that walks a type's members; NULL for any other. */
Bound *bind_reflection(Binder *binder, Member *method, BoundList arguments);

/* Statements */

Bound *bind_statement(Binder *binder, const Syntax *syntax);
Bound *bind_scoped(Binder *binder, const Syntax *syntax);
Bound *bind_return(Binder *binder, const Syntax *value);
Bound *bind_throw(Binder *binder, const Syntax *syntax);
Bound *bind_try(Binder *binder, const Syntax *syntax);
Bound *bind_using(Binder *binder, const Syntax *syntax);
Bound *bind_loop(Binder *binder, const Syntax *syntax);
Bound *bind_for_range(Binder *binder, const Syntax *syntax);
Bound *bind_for_each(Binder *binder, const Syntax *syntax);
Bound *bind_switch(Binder *binder, const Syntax *syntax);
Bound *bind_jump(Binder *binder, const Syntax *syntax);
Bound *bind_goto_case(Binder *binder, const Syntax *syntax);
Label *user_label(Binder *binder, const char *name);

/* VB's On Error and Resume. Once a method has one, each statement is guarded. */
Bound *bind_on_error(Binder *binder, const Syntax *syntax);
Bound *guard_statement(Binder *binder, Bound *statement);
void finish_error_handling(Binder *binder);

#endif
