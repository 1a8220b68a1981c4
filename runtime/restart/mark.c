#include "runtime/restart/mark.h"

#include <stdlib.h>

void mark_release_objects(Buffer *objects) {
  for (size_t at = 0; at < objects->size; at += sizeof(MarkObject))
    shared_release(((MarkObject *)(void *)(objects->bytes + at))->shared);
  objects->size = 0;
}

static void free_children(Mark *mark) {
  for (size_t i = 0; i < mark->child_count; i++)
    mark_free(&mark->children[i]);
  free(mark->children);
}

void mark_free(Mark *mark) {
  free_children(mark);
  mark_release_objects(&mark->objects);
  Buffer *buffers[] = {&mark->held, &mark->items, &mark->hash, &mark->values, &mark->objects};
  for (size_t i = 0; i < COUNT_OF(buffers); i++)
    buffer_free(buffers[i]);
}

void mark_make_children(Mark *mark, size_t count) {
  if (mark->child_count == count)
    return;
  free_children(mark);
  mark->children = count ? memory_zeroed(count, sizeof *mark->children) : NULL;
  mark->child_count = count;
}

Mark *marks_inside(DtsxScope *scope, size_t count) {
  Mark *mark = scope->mark;
  if (!mark || scope->transaction || mark->facts.keeps_session)
    return NULL;
  if (mark->child_count != count) {
    execution_lock(scope->instance->execution);
    mark_make_children(mark, count);
    execution_unlock(scope->instance->execution);
  }
  return mark->children;
}

bool mark_fits_package(const Mark *mark, const DtsxPackage *package) {
  return !mark->hash.size || (mark->hash.size == strlen(package->hash) &&
                              memcmp(mark->hash.bytes, package->hash, mark->hash.size) == 0);
}

bool mark_has_work_inside(const Mark *mark) {
  for (size_t i = 0; i < mark->child_count; i++) {
    const Mark *child = &mark->children[i];
    if (child->facts.did_work || child->facts.is_moving || mark_has_work_inside(child))
      return true;
  }
  return false;
}

/* Its memory is kept, for the next turn of a loop. */
static void forget_contents(Mark *mark) {
  mark_release_objects(&mark->objects);
  mark->items.size = mark->items_saved = mark->hash.size = mark->values.size = 0;
  mark->items_part = 0;
}

void mark_fold(Mark *mark) {
  for (size_t i = 0; i < mark->child_count; i++) {
    Mark *child = &mark->children[i];
    mark_fold(child);
    mark->facts.did_work |= child->facts.did_work;
    mark->facts.passed_errors |= child->facts.passed_errors;
    forget_contents(child);
    child->facts = (MarkFacts){0};
    child->held.size = 0;
  }
}

void mark_finish(Mark *mark, DtsxResult result) {
  mark_fold(mark);
  forget_contents(mark);
  mark->facts.finished = true;
  mark->facts.result = result;
}
