/* What a task in a loop works out from its properties, kept from turn to turn.
 *
 * The slots that are read meanwhile are noted, and the result serves until one of them is written.
 * One that depends on the clock, an object or a system variable never serves twice. */
#ifndef RUNTIME_CONTROL_MEMO_H
#define RUNTIME_CONTROL_MEMO_H

#include "runtime/control/scope.h"

struct Cell;

/* A zeroed one is empty. */
typedef struct Memo {
  Arena arena;
  Buffer readings;
  bool is_volatile;
  void *result;
} Memo;

/* Makes a result in the arena of the scope's env, from `input` and from slots alone. */
typedef DtsxStatus MemoMaker(DtsxScope *scope, const void *input, void **result);

/* The result lasts until the task ends. A task has one memo, so it always passes the same input. */
DtsxStatus memo_get(DtsxScope *scope, MemoMaker *make, const void *input, void **result);

/* For whatever reads a slot. NULL is a value that can change without a new stamp. */
void memo_note(Memo *memo, const struct Cell *cell);

void memo_free(Memo *memo);

#endif
