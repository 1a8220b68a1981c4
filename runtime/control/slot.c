/* The values of variables, parameters and properties. */
#include "runtime/control/connection.h"
#include "runtime/control/event.h"
#include "runtime/control/system_variable.h"
#include "runtime/core/object.h"
#include "runtime/value/convert.h"
#include "runtime/value/locale.h"

static const DtsxType text_type = {.kind = DT_WSTR};

bool slot_is_named(const DtsxSlot *slot, const char *name) {
  const char *bare = strstr(slot->name, "::");
  return strcmp(slot->name, name) == 0 || (bare && strcmp(bare + 2, name) == 0);
}

static DtsxStatus release_loan(DtsxEnv *env, void *shared, bool succeeded) {
  (void)env, (void)succeeded;
  shared_release(shared);
  return DTSX_OK;
}

void scope_release_later(DtsxScope *scope, Shared *shared) {
  /* A script may read the same object for every row. */
  if (scope_has_deferred(scope, release_loan, shared))
    shared_release(shared);
  else
    scope_defer(scope, release_loan, shared);
}

static void note_reading(const DtsxScope *scope, const Cell *cell) {
  if (scope->workspace->memo)
    memo_note(scope->workspace->memo, cell);
}

DtsxStatus dtsx_slot_read(DtsxScope *scope, const DtsxSlot *slot, DtsxValue *out) {
  DtsxEnv *env = scope_env(scope);
  if (slot->expression) {
    DtsxStatus status = slot->expression(scope, env, out);
    if (status == DTSX_OK && value_is_null(out))
      status = env_fail(env, DTSX_FAILED, DIAG_VARIABLE_VALUE, "the expression of %s gives NULL",
                        slot->name);
    if (status != DTSX_OK)
      dtsx_fault_at(env, &slot->site);
    return status;
  }
  if (slot->role == DTSX_SYSTEM && !slot->saved) {
    *out = system_variable_read(scope, slot);
    note_reading(scope, NULL);
    return DTSX_OK;
  }
  Instance *instance = scope->instance;
  const Cell *cell = &instance->cells[slot->index];
  execution_lock(instance->execution);
  *out = value_keep(&env->arena, slot->type.kind, &cell->value);
  note_reading(scope, slot->type.kind == DT_OBJECT ? NULL : cell);
  Shared *loan = slot->type.kind == DT_OBJECT ? shared_retain(out->object) : NULL;
  execution_unlock(instance->execution);
  if (loan)
    scope_release_later(scope, loan);
  return DTSX_OK;
}

DtsxStatus dtsx_broken_expression(DtsxScope *scope, DtsxEnv *env, DtsxValue *out) {
  (void)scope, (void)out;
  return env_fail(env, DTSX_FAILED, DIAG_VARIABLE_VALUE, "the variable's expression is not valid");
}

static DtsxStatus convert(DtsxScope *scope, const DtsxType *from, const DtsxType *to,
                          DtsxValue *value) {
  DtsxEnv *env = scope_env(scope);
  if (from->kind == DT_OBJECT) {
    const Scalar *scalar = value->object;
    if (!scalar || scalar->shared.kind != SHARED_SCALAR)
      return env_fail(env, DTSX_FAILED, DIAG_VARIABLE_VALUE, "%s is not a %s",
                      scalar ? "the object" : "an empty Object", kind_name(to->kind));
    from = &scalar->type;
    *value = scalar->value;
  }
  if (from->kind == to->kind && from->scale == to->scale)
    return DTSX_OK;
  DtsxConversion how = {.from = *from, .to = *to, .locale = scope->executable->locale};
  return dtsx_convert(env, &how, value, value);
}

/* Takes over a reference to an object. Returns whether the value is a new one. */
static bool store(Instance *instance, const DtsxSlot *slot, DtsxValue value) {
  Cell *cell = &instance->cells[slot->index];
  Shared *old = NULL;
  execution_lock(instance->execution);
  bool changed = value.high != cell->value.high;
  if (kind_borrows(slot->type.kind)) {
    size_t size = (size_t)value.size;
    changed = changed || (size && memcmp(cell->text.bytes, value.bytes, size) != 0);
    cell->text.size = 0;
    buffer_add(&cell->text, value.bytes, size);
    value.bytes = cell->text.bytes;
  } else {
    changed = changed || value.low != cell->value.low;
    old = slot->type.kind == DT_OBJECT ? cell->value.object : NULL;
  }
  cell->value = value;
  cell->stamp = ++instance->last_stamp;
  execution_unlock(instance->execution);
  shared_release(old);
  return changed;
}

static void note_secrets(DtsxScope *scope, const DtsxSlot *slot, const DtsxValue *value) {
  if (kind_family(slot->type.kind) != FAMILY_TEXT || !value->size ||
      !(slot->sensitive || memchr(value->bytes, '=', (size_t)value->size)))
    return;
  Arena *arena = &scope_env(scope)->arena;
  const char *text = value_to_string(arena, value);
  scope_add_secret(scope, slot->sensitive ? text : connection_string_password(arena, text));
}

static DtsxStatus does_not_fit(DtsxEnv *env, const DtsxSlot *slot) {
  const char *cause = slot->sensitive ? "it is not of that type" : env->fault.message;
  return env_fail(env, DTSX_FAILED, DIAG_VARIABLE_VALUE, "%s (%s) cannot take the value: %s",
                  slot->name, kind_name(slot->type.kind), cause);
}

static DtsxStatus write_cell(DtsxScope *scope, const DtsxSlot *slot, const DtsxType *type,
                             DtsxValue value, bool *changed) {
  DtsxEnv *env = scope_env(scope);
  if (slot->type.kind != DT_OBJECT) {
    if (!value_is_null(&value) && convert(scope, type, &slot->type, &value) != DTSX_OK)
      return does_not_fit(env, slot);
    if (value_is_null(&value))
      return env_fail(env, DTSX_FAILED, DIAG_VARIABLE_VALUE, "%s (%s) cannot hold NULL", slot->name,
                      kind_name(slot->type.kind));
    note_secrets(scope, slot, &value);
  } else if (type->kind == DT_OBJECT) {
    shared_retain(value.object);
  } else if (!value_is_null(&value)) {
    value = (DtsxValue){.object = scalar_new(type, &value)};
  }
  *changed = store(scope->instance, slot, value);
  return DTSX_OK;
}

DtsxStatus dtsx_slot_write(DtsxScope *scope, const DtsxSlot *slot, const DtsxType *type,
                           const DtsxValue *value) {
  if (slot->read_only)
    return env_fail(scope_env(scope), DTSX_FAILED, DIAG_VARIABLE_VALUE, "%s is read-only",
                    slot->name);
  bool changed = false;
  TRY(write_cell(scope, slot, type, *value, &changed));
  if (changed && slot->raises_event)
    event_raise(scope, &(Event){.kind = DTSX_ON_VARIABLE_VALUE_CHANGED, .variable = slot});
  return DTSX_OK;
}

DtsxStatus slot_assign(DtsxScope *scope, const DtsxSlot *slot, const DtsxType *type,
                       const DtsxValue *value) {
  bool changed = false;
  return write_cell(scope, slot, type, *value, &changed);
}

DtsxStatus slot_parse(DtsxEnv *env, const DtsxType *type, const char *text, DtsxValue *value) {
  return value_parse(env, type, LOCALE_EN_US, text, strlen(text), value);
}

DtsxStatus slot_assign_text(DtsxScope *scope, const DtsxSlot *slot, const char *text) {
  DtsxEnv *env = scope_env(scope);
  const DtsxType *type = slot->type.kind == DT_OBJECT ? &text_type : &slot->type;
  DtsxValue value;
  if (slot_parse(env, type, text, &value) != DTSX_OK)
    return does_not_fit(env, slot);
  return slot_assign(scope, slot, type, &value);
}

int64_t slot_stamp(DtsxScope *scope, const DtsxSlot *slot) {
  Instance *instance = scope->instance;
  execution_lock(instance->execution);
  int64_t stamp = instance->cells[slot->index].stamp;
  note_reading(scope, &instance->cells[slot->index]);
  execution_unlock(instance->execution);
  return stamp;
}

DtsxStatus slot_string(DtsxScope *scope, const DtsxSlot *slot, const char **text) {
  DtsxValue value = value_null();
  if (slot)
    TRY(dtsx_slot_read(scope, slot, &value));
  if (!value_is_null(&value))
    TRY(convert(scope, &slot->type, &text_type, &value));
  *text = value_to_string(&scope_env(scope)->arena, &value);
  return DTSX_OK;
}

DtsxStatus slot_integer(DtsxScope *scope, const DtsxSlot *slot, int64_t *integer) {
  DtsxValue value = {0};
  if (slot) {
    TRY(dtsx_slot_read(scope, slot, &value));
    Family family = kind_family(slot->type.kind);
    if (family != FAMILY_BOOL && family != FAMILY_INTEGER)
      TRY(convert(scope, &slot->type, &(DtsxType){.kind = DT_I8}, &value));
  }
  *integer = value.integer;
  return DTSX_OK;
}

/* --date-order speaks of the user's data, not of the dates that the designer saved. */
DtsxStatus slots_open(DtsxScope *root) {
  Instance *instance = root->instance;
  DtsxEnv *env = scope_env(root);
  DateOrder order = env->date_order;
  DtsxStatus status = DTSX_OK;
  env->date_order = DATE_ORDER_OF_LOCALE;
  for (int32_t i = 0; i < instance->package->slot_count && status == DTSX_OK; i++) {
    const DtsxSlot *slot = instance->package->slots[i];
    if (slot->saved && *slot->saved)
      status = slot_assign_text(root, slot, slot->saved);
    instance->cells[i].stamp = 0;
  }
  env->date_order = order;
  return status;
}

void slots_close(Instance *instance) {
  for (int32_t i = 0; i < instance->package->slot_count; i++) {
    if (instance->package->slots[i]->type.kind == DT_OBJECT)
      shared_release(instance->cells[i].value.object);
    buffer_free(&instance->cells[i].text);
  }
}
