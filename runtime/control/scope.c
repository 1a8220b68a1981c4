/* The life of one executable: whether it runs, its transaction, its work, and its result. */
#include <stdlib.h>

#include "runtime/control/event.h"
#include "runtime/control/report.h"
#include "runtime/tasks/replacement.h"

enum { TRANSACTION_NOT_SUPPORTED, TRANSACTION_SUPPORTED, TRANSACTION_REQUIRED };
enum { RESULT_NOT_FORCED = -1 };

typedef struct Deferred {
  ScopeAction *action;
  void *data;
} Deferred;

/* The properties that say what a result leads to. */
typedef struct Consequences {
  int64_t forced_result, fail_parent, fail_package;
} Consequences;

Workspace *workspace_below(Workspace *workspace) {
  if (!workspace->deeper) {
    workspace->deeper = memory_zeroed(1, sizeof *workspace);
    workspace->deeper->env = run_env(workspace->env.run);
  }
  return workspace->deeper;
}

void workspace_free(Workspace *workspace) {
  if (workspace->deeper)
    workspace_free(workspace->deeper);
  free(workspace->deeper);
  env_free(&workspace->env);
  buffer_free(&workspace->deferred);
  buffer_free(&workspace->schedule);
}

DtsxEnv *scope_env(DtsxScope *scope) {
  return &scope->workspace->env;
}

DtsxScope *scope_transaction(DtsxScope *scope) {
  return scope->transaction;
}

DtsxScope *scope_package(DtsxScope *scope) {
  return scope->instance->root;
}

const DtsxSite *scope_site(const DtsxScope *scope) {
  return &scope->executable->site;
}

DtsxScope scope_inside(DtsxScope *parent, const DtsxExecutable *executable, Workspace *workspace) {
  return (DtsxScope){.instance = parent->instance,
                     .executable = executable,
                     .parent = parent,
                     .workspace = workspace,
                     .transaction = parent->transaction,
                     .in_loop = parent->in_loop || parent->executable->role == DTSX_LOOP,
                     .in_handler = parent->in_handler};
}

bool scope_has_deferred(DtsxScope *scope, ScopeAction *action, const void *data) {
  enum { RECENT = 32 };
  Execution *execution = scope->instance->execution;
  execution_lock(execution);
  const Buffer *list = &scope->workspace->deferred;
  const Deferred *actions = (const Deferred *)(const void *)list->bytes;
  size_t count = list->size / sizeof *actions;
  bool has = false;
  for (size_t i = count - MIN(count, (size_t)RECENT); i < count; i++)
    has |= actions[i].action == action && actions[i].data == data;
  execution_unlock(execution);
  return has;
}

void scope_defer(DtsxScope *scope, ScopeAction *action, void *data) {
  Execution *execution = scope->instance->execution;
  execution_lock(execution);
  buffer_add(&scope->workspace->deferred, &(Deferred){action, data}, sizeof(Deferred));
  execution_unlock(execution);
}

/* The first fault is the one that is kept; actions work in an env of their own so as to spare it.
 */
DtsxStatus scope_run_deferred(DtsxScope *scope, DtsxStatus status, bool succeeded) {
  Buffer *list = &scope->workspace->deferred;
  while (list->size) {
    DtsxEnv *env = &workspace_below(scope->workspace)->env;
    Deferred deferred;
    list->size -= sizeof deferred;
    memcpy(&deferred, list->bytes + list->size, sizeof deferred);
    DtsxStatus own = deferred.action(env, deferred.data, succeeded && status == DTSX_OK);
    if (own != DTSX_OK && status == DTSX_OK) {
      env_move_fault(scope_env(scope), env);
      status = own;
    }
    env_clear_fault(env);
    arena_reset(&env->arena);
  }
  return status;
}

void scope_report_failure(DtsxScope *scope, DtsxStatus status) {
  DtsxEnv *env = scope_env(scope);
  if (status == DTSX_CANCELLED) {
    if (!atomic_exchange(&scope->instance->execution->cancelled, true) && env->fault.code) {
      dtsx_fault_at(env, scope_site(scope));
      report_diagnostic(scope, &env->fault);
    }
    env_clear_fault(env);
    return;
  }
  if (!env->fault.code && !scope->errors)
    env_fail(env, status, DIAG_TASK_FAILED, "%s failed", scope->executable->name);
  if (env->fault.code)
    scope_error(scope, env);
}

DtsxScope scope_scratch(DtsxScope *container, Workspace *workspace) {
  DtsxScope scratch = scope_inside(container, container->executable, workspace);
  scratch.start_nanoseconds = container->start_nanoseconds;
  scratch.in_loop = container->in_loop;
  scratch.is_scratch = true;
  return scratch;
}

bool scope_end_scratch(DtsxScope *scratch, DtsxStatus status) {
  status = scope_run_deferred(scratch, status, true);
  if (status != DTSX_OK)
    scope_report_failure(scratch, status);
  arena_reset(&scope_env(scratch)->arena);
  return status == DTSX_OK;
}

bool scope_has_failed(const DtsxScope *scope) {
  return scope->stopped || (scope->maximum_errors > 0 && scope->errors >= scope->maximum_errors);
}

bool scope_is_stopped(const DtsxScope *scope) {
  /* Handlers still run: they are how a package reports the failure that stopped it. */
  for (const DtsxScope *at = scope; at; at = at->event ? NULL : at->parent)
    if (at->stopped)
      return true;
  return scope->instance->execution->cancelled;
}

static DtsxStatus read_property(DtsxScope *scope, const DtsxSlot *slot, int64_t *value) {
  return slot ? slot_integer(scope, slot, value) : DTSX_OK;
}

static DtsxStatus read_properties(DtsxScope *scope, Consequences *consequences) {
  const DtsxExecutable *executable = scope->executable;
  int64_t transaction = TRANSACTION_SUPPORTED;
  TRY(read_property(scope, executable->maximum_errors, &scope->maximum_errors));
  TRY(read_property(scope, executable->forced_result, &consequences->forced_result));
  TRY(read_property(scope, executable->fail_parent, &consequences->fail_parent));
  TRY(read_property(scope, executable->fail_package, &consequences->fail_package));
  TRY(read_property(scope, executable->transaction_option, &transaction));
  if (transaction == TRANSACTION_NOT_SUPPORTED) {
    scope->transaction = NULL;
  } else if (transaction == TRANSACTION_REQUIRED && !scope->transaction) {
    scope->transaction = scope;
    scope->instance->execution->transactions++;
  }
  return DTSX_OK;
}

static DtsxStatus do_work(DtsxScope *scope) {
  const DtsxExecutable *executable = scope->executable;
  const char *replacement = scope->instance->choices[executable->index].replacement;
  DtsxEnv *env = scope_env(scope);
  event_raise(scope, &(Event){.kind = DTSX_ON_PRE_EXECUTE});
  event_raise(scope, &(Event){.kind = DTSX_ON_PRE_VALIDATE});
  event_raise(scope, &(Event){.kind = DTSX_ON_POST_VALIDATE});
  TRY(run_check_cancelled(env));
  scope->did_work = executable->role == DTSX_TASK || replacement || scope->transaction;
  if (replacement)
    return replacement_run(scope, replacement);
  if (!executable->work)
    return scope_fail_not_compiled(env, executable);
  TRY(executable->work(scope, env));
  while (run_take_warning(env))
    scope_warning(scope, env);
  return scope->instance->execution->cancelled ? DTSX_CANCELLED : DTSX_OK;
}

DtsxStatus scope_fail_not_compiled(DtsxEnv *env, const DtsxExecutable *executable) {
  env_fail(env, DTSX_FAILED, DIAG_NOT_COMPILED,
           "%s is to run, but it was disabled or left out when the package was compiled",
           executable->name);
  env_hint(env, "compile with --set '%s=False', and without options that leave it out",
           executable->disable->path);
  dtsx_fault_at(env, &executable->site);
  return DTSX_FAILED;
}

static DtsxResult force_result(DtsxScope *scope, DtsxResult result, int64_t forced) {
  if (forced < DTSX_SUCCESS || forced > DTSX_COMPLETION)
    return result;
  if (forced == DTSX_FAILURE && result != DTSX_FAILURE) {
    report_diagnostic(scope, &(Diagnostic){.code = DIAG_TASK_FAILED,
                                           .site = *scope_site(scope),
                                           .message = "ForceExecutionResult makes it fail"});
    for (DtsxScope *above = scope_above(scope); above; above = scope_above(above))
      above->errors++;
  }
  return (DtsxResult)forced;
}

static void spread_failure(DtsxScope *scope, const Consequences *consequences) {
  if (scope->executable->role == DTSX_TASK)
    event_raise(scope, &(Event){.kind = DTSX_ON_TASK_FAILED});
  if (consequences->fail_parent && scope_above(scope))
    scope_above(scope)->stopped = true;
  for (DtsxScope *above = scope->parent; above && consequences->fail_package; above = above->parent)
    above->stopped = true;
}

/* A task that is forced to fail keeps its work, but a transaction that ends in failure does not. */
static DtsxResult run_to_result(DtsxScope *scope, DtsxStatus status, Consequences *consequences) {
  if (status == DTSX_OK)
    status = read_properties(scope, consequences);
  if (status == DTSX_OK)
    status = do_work(scope);
  bool owns_transaction = scope->transaction == scope;
  bool keeps_work = !scope_has_failed(scope) &&
                    !(owns_transaction && consequences->forced_result == DTSX_FAILURE);
  status = scope_run_deferred(scope, status, keeps_work);
  if (owns_transaction) {
    scope->transaction = NULL;
    scope->instance->execution->transactions--;
  }
  if (status != DTSX_OK)
    scope_report_failure(scope, status);
  if (status == DTSX_CANCELLED)
    return DTSX_CANCELED;
  bool failed = status != DTSX_OK || scope_has_failed(scope);
  return force_result(scope, failed ? DTSX_FAILURE : DTSX_SUCCESS, consequences->forced_result);
}

DtsxStatus scope_is_disabled(DtsxScope *scope, bool *is_disabled) {
  const TaskChoice *choice = &scope->instance->choices[scope->executable->index];
  int64_t disabled = choice->disabled || choice->excluded;
  DtsxStatus status =
      disabled ? DTSX_OK : slot_integer(scope, scope->executable->disable, &disabled);
  *is_disabled = status == DTSX_OK && disabled;
  return status;
}

DtsxResult scope_execute(DtsxScope *scope) {
  Consequences consequences = {.forced_result = RESULT_NOT_FORCED};
  DtsxResult result = DTSX_SUCCESS;
  bool is_disabled = false;
  scope->start_nanoseconds = report_clock(scope);
  scope->maximum_errors = 1;
  DtsxStatus status = scope_is_disabled(scope, &is_disabled);
  if (is_disabled) {
    report_disabled(scope);
  } else {
    report_start(scope);
    result = run_to_result(scope, status, &consequences);
    if (result == DTSX_FAILURE)
      spread_failure(scope, &consequences);
    event_raise(scope, &(Event){.kind = DTSX_ON_POST_EXECUTE});
    report_end(scope, result);
  }
  env_clear_fault(scope_env(scope));
  arena_reset(&scope_env(scope)->arena);
  return result;
}

static const DtsxSlot *declared_in(const DtsxExecutable *executable, const char *name) {
  for (int32_t i = 0; i < executable->variable_count; i++)
    if (slot_is_named(executable->variables[i], name))
      return executable->variables[i];
  return NULL;
}

const DtsxSlot *scope_find_variable(DtsxScope *scope, const char *name, DtsxScope *view) {
  for (DtsxScope *at = scope; at; at = scope_above(at)) {
    const DtsxSlot *slot = declared_in(at->executable, name);
    if (slot) {
      *view = scope_scratch(at, scope->workspace);
      return slot;
    }
  }
  return NULL;
}

DtsxStatus scope_access_variable(DtsxScope *scope, const char *name, VariableAccess *access,
                                 void *data) {
  DtsxScope view;
  const DtsxSlot *slot = scope_find_variable(scope, name, &view);
  if (!slot)
    return env_fail(scope_env(scope), DTSX_FAILED, DIAG_UNKNOWN_VARIABLE,
                    "variable \"%s\" is not in scope, here or in a calling package", name);
  return access(&view, slot, data);
}
