/* The state of the control flow while it runs. Tasks use scope.h; this is for the control flow's
 * own files.
 *
 * An Execution is one launch. It has an Instance for each call of a package, which has a DtsxScope
 * for each executable that is running. */
#ifndef RUNTIME_CONTROL_EXECUTION_H
#define RUNTIME_CONTROL_EXECUTION_H

#include <pthread.h>
#include <stdatomic.h>

#include "runtime/base/map.h"
#include "runtime/control/configuration_file.h"
#include "runtime/control/launch.h"
#include "runtime/control/memo.h"

typedef struct Execution {
  const Launch *launch;
  const RunOptions *options;
  Run *run;
  struct Report *report;
  struct Restart *restart;
  /* What --secret and --config give. Each file is read once, for it may be a pipe. */
  AssignmentList secrets;
  ConfigurationEntries given_entries;
  pthread_mutex_t lock; /* guards cells, schedules and deferred actions; never held for long */
  pthread_cond_t branch_ended;
  pthread_mutex_t alone; /* for dtsx_run_alone; a handler may take it again */
  bool uses_only_servers;
  atomic_int transactions; /* the packages' own that are open */
  atomic_bool cancelled;
  int64_t start_ticks, start_nanoseconds;
} Execution;

/* A slot's current value. */
typedef struct Cell {
  DtsxValue value;
  Buffer text;   /* what the value borrows */
  int64_t stamp; /* orders the writes; 0 while it has its saved value */
} Cell;

/* What the options say about one executable. */
typedef struct TaskChoice {
  bool disabled;
  bool excluded; /* by --only */
  const char *replacement;
} TaskChoice;

typedef struct Instance {
  Execution *execution;
  const DtsxPackage *package;
  DtsxScope *root;
  DtsxScope *caller; /* the Execute Package task, or NULL */
  int32_t depth;
  Arena arena;
  Cell *cells;
  TaskChoice *choices; /* by the executable's index */
  Memo *memos;         /* likewise */
  struct TaskRecord *records;
  Map targets; /* slots and objects by their paths; filled on first use */
  int64_t last_stamp;
  int64_t given_stamp;      /* under dtexec, the last before its configurations */
  int64_t configured_stamp; /* the last before any task ran */
  int32_t events;           /* those that this package or a caller handles or logs */
  bool has_begun; /* before that, it is not configured, so its handlers and logs hear nothing */
  int64_t spare_threads;
  int64_t start_nanoseconds;
  const char *id; /* System::ExecutionInstanceGUID; made on first use */
} Instance;

/* The memory that a scope works in. Scopes at one depth on one thread take turns with the same
 * workspace, so a loop's turns allocate nothing. */
typedef struct Workspace {
  DtsxEnv env;
  Buffer deferred, schedule;
  Memo *memo; /* that is being made, or NULL */
  struct Workspace *deeper;
} Workspace;

struct DtsxScope {
  Instance *instance;
  const DtsxExecutable *executable;
  DtsxScope *parent; /* a handler's is its owner; NULL for a package */
  Workspace *workspace;
  DtsxScope *transaction;
  struct Mark *mark;         /* where its progress is recorded, or NULL */
  const struct Event *event; /* a handler's */
  const Path *file;          /* a Foreach File loop's current one */
  struct Turns *turns;       /* a Foreach loop's */
  int64_t start_nanoseconds;
  int64_t maximum_errors; /* 0 is no limit */
  atomic_int errors;
  atomic_bool stopped; /* a child has failed it outright */
  bool in_loop, in_handler;
  bool is_scratch;
  bool did_work; /* a task has run that may have changed more than variables */
};

static inline void execution_lock(Execution *execution) {
  run_lock(execution->run, &execution->lock);
}

static inline void execution_unlock(Execution *execution) {
  run_unlock(execution->run, &execution->lock);
}

void workspace_free(Workspace *workspace);
Workspace *workspace_below(Workspace *workspace);

DtsxScope scope_inside(DtsxScope *parent, const DtsxExecutable *executable, Workspace *workspace);

/* Runs an executable from its first event to its last. */
DtsxResult scope_execute(DtsxScope *scope);

/* Returns `status`, or else the failure of an action. */
DtsxStatus scope_run_deferred(DtsxScope *scope, DtsxStatus status, bool succeeded);

DtsxStatus scope_test(DtsxScope *scope, DtsxExpression *condition, bool *is_true);
DtsxStatus scope_is_disabled(DtsxScope *scope, bool *is_disabled);
DtsxStatus scope_fail_not_compiled(DtsxEnv *env, const DtsxExecutable *executable);

/* Finds a variable by name, here or in a calling package; NULL if there is none. It is read and
 * written through `view`, which shares the env of `scope`. */
const DtsxSlot *scope_find_variable(DtsxScope *scope, const char *name, DtsxScope *view);

/* Whether its errors or a child have failed it, and whether it may start nothing more at all. */
bool scope_has_failed(const DtsxScope *scope);
bool scope_is_stopped(const DtsxScope *scope);

/* A stand-in for a container, for the short work between its children. Ending it frees its memory,
 * and reports its fault if `status` is a failure; the result is whether `status` is DTSX_OK. */
DtsxScope scope_scratch(DtsxScope *container, Workspace *workspace);
bool scope_end_scratch(DtsxScope *scratch, DtsxStatus status);

/* Reports the pending fault as an error, or notes that the run is cancelled. */
void scope_report_failure(DtsxScope *scope, DtsxStatus status);

/* The next scope that an event reaches: the parent, or the task that called the package. */
static inline DtsxScope *scope_above(const DtsxScope *scope) {
  return scope->parent ? scope->parent : scope->instance->caller;
}

/* Gives a slot a value from outside, even if the package may only read it. */
DtsxStatus slot_assign(DtsxScope *scope, const DtsxSlot *slot, const DtsxType *type,
                       const DtsxValue *value);
DtsxStatus slot_assign_text(DtsxScope *scope, const DtsxSlot *slot, const char *text);

/* Whether `name` is the variable's, with or without its namespace. */
bool slot_is_named(const DtsxSlot *slot, const char *name);

/* When it was last written, or 0. */
int64_t slot_stamp(DtsxScope *scope, const DtsxSlot *slot);

DtsxStatus slots_open(DtsxScope *root);
void slots_close(Instance *instance);

#endif
