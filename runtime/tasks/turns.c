#include "runtime/tasks/turns.h"

#include "runtime/control/execution.h"

Turns *turns_around(const DtsxScope *task) {
  const DtsxScope *scope = task->in_handler ? NULL : task;
  while (scope && scope->executable->role != DTSX_LOOP)
    scope = scope->parent;
  return scope ? scope->turns : NULL;
}

bool turns_foresee(const Turns *turns, size_t index, const DtsxSlot *variable,
                   const DtsxType **type, const DtsxValue **value) {
  const Item *item = &turns->items.list.items[index];
  for (int32_t i = 0; i < turns->loop->mapping_count; i++) {
    const DtsxMapping *mapping = &turns->loop->mappings[i];
    size_t column = (size_t)MAX(mapping->column, 0);
    if (mapping->variable == variable && column < item->column_count &&
        item->columns[column].type.kind != DT_OBJECT) {
      *type = &item->columns[column].type;
      *value = &item->cells[column];
      return true;
    }
  }
  return false;
}
