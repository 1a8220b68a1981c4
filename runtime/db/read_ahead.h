/* Runs a loop's query for the turns to come, on another thread.
 *
 * An answer is used only if its turn then asks just the same of a database that has not changed, so
 * a wrong guess costs time and nothing else. */
#ifndef RUNTIME_DB_READ_AHEAD_H
#define RUNTIME_DB_READ_AHEAD_H

#include "runtime/db/database.h"

/* What a source asks in this turn. */
typedef struct Question {
  const DtsxDatabaseSource *source;
  const Pool *pool;
  const DbCommand *command;
} Question;

/* The answer if it is ready, or NULL. Its rows and their text last until the task ends. */
DbCursor *read_ahead_take(DtsxScope *scope, const Question *question);

/* Call it when the question had to be run, and gave this cursor. */
DtsxStatus read_ahead_note(DtsxScope *scope, const Question *question, const DbCursor *cursor);

#endif
