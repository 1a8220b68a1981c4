/* A running Foreach loop, for work that can gain by knowing its next turns. */
#ifndef RUNTIME_TASKS_TURNS_H
#define RUNTIME_TASKS_TURNS_H

#include "runtime/tasks/enumerator.h"

typedef struct Turns {
  DtsxScope *scope; /* the loop's */
  const DtsxForeachLoop *loop;
  DtsxItems items;
  size_t index;                  /* of the item whose turn it is */
  struct ReadAhead *read_aheads; /* each ends itself with the loop */
} Turns;

/* NULL unless the innermost loop around the task is a Foreach loop of its own package. */
Turns *turns_around(const DtsxScope *task);

/* Finds the value that the loop will give a variable in one of its turns; false if it gives none.
 */
bool turns_foresee(const Turns *turns, size_t index, const DtsxSlot *variable,
                   const DtsxType **type, const DtsxValue **value);

#endif
