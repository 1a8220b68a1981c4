#include "runtime/control/system_variable.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "runtime/control/event.h"
#include "runtime/value/date.h"

enum { NANOSECONDS_PER_TICK = 100 };

static DtsxValue time_at(const DtsxScope *scope, int64_t nanoseconds) {
  const Execution *execution = scope->instance->execution;
  int64_t ticks = execution->start_ticks;
  if (!execution->options->fixed_now)
    ticks += (nanoseconds - execution->start_nanoseconds) / NANOSECONDS_PER_TICK;
  return value_integer(ticks - ticks % TICKS_PER_SECOND); /* SSIS keeps whole seconds here */
}

static DtsxValue start_time(DtsxScope *owner, Arena *arena) {
  (void)arena;
  return time_at(owner, owner->instance->start_nanoseconds);
}

static DtsxValue own_start_time(DtsxScope *owner, Arena *arena) {
  (void)arena;
  return time_at(owner, owner->start_nanoseconds);
}

static const char *random_guid(Arena *arena) {
  uint16_t words[8] = {0};
  (void)!getrandom(words, sizeof words, 0);
  return arena_format(arena, "{%04X%04X-%04X-4%03X-%04X-%04X%04X%04X}", words[0], words[1],
                      words[2], words[3] & 0xFFFU, (words[4] & 0x3FFFU) | 0x8000U, words[5],
                      words[6], words[7]);
}

static DtsxValue execution_id(DtsxScope *owner, Arena *arena) {
  (void)arena;
  Instance *instance = owner->instance;
  execution_lock(instance->execution);
  if (!instance->id)
    instance->id = random_guid(&instance->arena);
  execution_unlock(instance->execution);
  return value_string(instance->id);
}

static DtsxValue machine_name(DtsxScope *owner, Arena *arena) {
  (void)owner;
  char name[HOST_NAME_MAX + 1] = "";
  gethostname(name, HOST_NAME_MAX);
  return value_string(arena_string(arena, name));
}

/* MACHINE\user, as packages expect. The password database is out of a static executable's reach. */
static DtsxValue user_name(DtsxScope *owner, Arena *arena) {
  const char *machine = machine_name(owner, arena).bytes, *user = getenv("USER");
  return value_string(user ? arena_format(arena, "%s\\%s", machine, user)
                           : arena_format(arena, "%s\\%u", machine, geteuid()));
}

static DtsxValue text_or_empty(Arena *arena, const char *text) {
  return value_string(arena_string(arena, text ? text : ""));
}

static DtsxValue source_name(DtsxScope *owner, Arena *arena) {
  return text_or_empty(arena, owner->event->source->executable->name);
}

static DtsxValue source_id(DtsxScope *owner, Arena *arena) {
  return text_or_empty(arena, owner->event->source->executable->id);
}

static DtsxValue source_description(DtsxScope *owner, Arena *arena) {
  return text_or_empty(arena, owner->event->source->executable->description);
}

static DtsxValue source_parent_id(DtsxScope *owner, Arena *arena) {
  const DtsxScope *parent = scope_above(owner->event->source);
  return text_or_empty(arena, parent ? parent->executable->id : NULL);
}

static DtsxValue error_code(DtsxScope *owner, Arena *arena) {
  (void)arena;
  return value_integer(owner->event->code);
}

static DtsxValue error_description(DtsxScope *owner, Arena *arena) {
  return text_or_empty(arena, owner->event->description);
}

static DtsxValue variable_name(DtsxScope *owner, Arena *arena) {
  const DtsxSlot *variable = owner->event->variable;
  return text_or_empty(arena, variable ? strstr(variable->name, "::") + 2 : NULL);
}

/* As text, since its type is not known when the handler is compiled. Rows have none. */
static DtsxValue variable_value(DtsxScope *owner, Arena *arena) {
  DtsxScope source = scope_scratch(owner->event->source, owner->workspace);
  const char *text = NULL;
  if (slot_string(&source, owner->event->variable, &text) != DTSX_OK)
    env_clear_fault(scope_env(owner));
  return text_or_empty(arena, text);
}

static const SystemVariable variables[] = {
    {"StartTime", DT_DATE, SYSTEM_OF_PACKAGE, start_time},
    {"ExecutionInstanceGUID", DT_WSTR, SYSTEM_OF_PACKAGE, execution_id},
    {"MachineName", DT_WSTR, SYSTEM_OF_PACKAGE, machine_name},
    {"UserName", DT_WSTR, SYSTEM_OF_PACKAGE, user_name},
    {"ContainerStartTime", DT_DATE, SYSTEM_OF_EXECUTABLE, own_start_time},
    {"EventHandlerStartTime", DT_DATE, SYSTEM_OF_HANDLER, own_start_time},
    {"SourceName", DT_WSTR, SYSTEM_OF_HANDLER, source_name},
    {"SourceID", DT_WSTR, SYSTEM_OF_HANDLER, source_id},
    {"SourceDescription", DT_WSTR, SYSTEM_OF_HANDLER, source_description},
    {"SourceParentGUID", DT_WSTR, SYSTEM_OF_HANDLER, source_parent_id},
    {"ErrorCode", DT_I4, SYSTEM_OF_HANDLER, error_code},
    {"ErrorDescription", DT_WSTR, SYSTEM_OF_HANDLER, error_description},
    {"VariableName", DT_WSTR, SYSTEM_OF_HANDLER, variable_name},
    {"VariableValue", DT_WSTR, SYSTEM_OF_HANDLER, variable_value},
};

const SystemVariable *system_variable_named(const char *name) {
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    if (strcmp(variables[i].name, name) == 0)
      return &variables[i];
  return NULL;
}

const char *system_text(DtsxScope *scope, const char *name) {
  return system_variable_named(name)->compute(scope, &scope_env(scope)->arena).bytes;
}

DtsxValue system_variable_read(DtsxScope *scope, const DtsxSlot *slot) {
  DtsxScope *owner = scope;
  while (owner->parent && (owner->is_scratch || owner->executable->index != slot->executable))
    owner = owner->parent;
  const SystemVariable *variable = system_variable_named(slot->name + strlen("System::"));
  return variable->compute(owner, &scope_env(scope)->arena);
}
