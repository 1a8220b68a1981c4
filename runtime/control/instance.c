#include "runtime/control/instance.h"

#include "runtime/control/choice.h"

#include "runtime/control/event.h"
#include "runtime/control/report.h"
#include "runtime/control/setting.h"
#include "runtime/core/machine.h"
#include "runtime/restart/track.h"

void instance_open(Instance *instance, DtsxScope *root, Workspace *workspace) {
  const DtsxPackage *package = instance->package;
  const DtsxScope *caller = instance->caller;
  instance->root = root;
  instance->depth = caller ? caller->instance->depth + 1 : 0;
  instance->events = package->events | (caller ? caller->instance->events : 0);
  instance->cells = ARENA_ARRAY(&instance->arena, Cell, package->slot_count);
  instance->choices = ARENA_ARRAY(&instance->arena, TaskChoice, package->executable_count);
  instance->memos = ARENA_ARRAY(&instance->arena, Memo, package->executable_count);
  instance->records = report_records(instance->execution, package);
  instance->start_nanoseconds = machine_nanoseconds();
  *root = (DtsxScope){.instance = instance,
                      .executable = package->root,
                      .workspace = workspace,
                      .transaction = caller ? caller->transaction : NULL,
                      .start_nanoseconds = instance->start_nanoseconds,
                      .in_loop = caller && caller->in_loop,
                      .in_handler = caller && caller->in_handler};
}

DtsxStatus instance_apply_options(DtsxScope *root, const LoadedPackage *loaded) {
  TRY(slots_open(root));
  TRY(settings_restore_withheld(root, &loaded->withheld));
  TRY(settings_apply_options(root));
  return choices_apply(root);
}

DtsxStatus instance_check_parameters(DtsxScope *root) {
  const DtsxPackage *package = root->instance->package;
  DtsxEnv *env = scope_env(root);
  for (int32_t i = 0; i < package->slot_count; i++) {
    const DtsxSlot *slot = package->slots[i];
    if (!slot->required || slot_stamp(root, slot))
      continue;
    env_fail(env, DTSX_FAILED, DIAG_REQUIRED_PARAMETER, "%s of %s needs a value", slot->name,
             package->file);
    if (slot->sensitive)
      env_hint(env, "add --secret '%s=env:VARIABLE'", slot->name);
    else
      env_hint(env, "add --param '%s=VALUE'", slot->name);
    return DTSX_FAILED;
  }
  return DTSX_OK;
}

/* Its one session serves one task at a time. */
static bool retains_a_connection(const DtsxPackage *package) {
  for (int32_t i = 0; i < package->connection_count; i++)
    if (package->connections[i]->retained)
      return true;
  return false;
}

DtsxResult instance_execute(DtsxScope *root) {
  Instance *instance = root->instance;
  int64_t most = 0;
  DtsxStatus status = slot_integer(root, instance->package->most_concurrent, &most);
  bool keeps_session = retains_a_connection(instance->package);
  if (status == DTSX_OK)
    status = track_enter_package(root, keeps_session);
  if (status != DTSX_OK) {
    scope_report_failure(root, status);
    return DTSX_FAILURE;
  }
  if (instance->execution->uses_only_servers && !instance->execution->options->serial &&
      !keeps_session) {
    instance->spare_threads = (most > 0 ? most : machine_processors() + 2) - 1;
    run_share(instance->execution->run);
  }
  instance->has_begun = true;
  event_raise(root, &(Event){.kind = DTSX_PACKAGE_START});
  DtsxResult result = scope_execute(root);
  event_raise(root, &(Event){.kind = DTSX_PACKAGE_END, .code = result == DTSX_FAILURE});
  track_leave_package(root);
  return result;
}

void instance_close(Instance *instance) {
  scope_run_deferred(instance->root, DTSX_OK, false); /* of a package that never began */
  slots_close(instance);
  for (int32_t i = 0; i < instance->package->executable_count; i++)
    memo_free(&instance->memos[i]);
  arena_free(&instance->arena);
}
