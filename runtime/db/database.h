/* A package's database connections: which engine serves each, and what a task's failure undoes. */
#ifndef RUNTIME_DB_DATABASE_H
#define RUNTIME_DB_DATABASE_H

#include "dtsx/database.h"
#include "runtime/db/engine.h"

/* Where a connection manager leads now; the route lasts as long as the run. */
DtsxStatus database_route(DtsxScope *scope, const DtsxConnection *connection, const Route **route);

/* The session for a connection manager as it is now, after expressions and routing. It is lent
 * until the task ends, and takes part in the task's savepoint and the package's transaction. */
DtsxStatus database_open(DtsxScope *scope, const DtsxConnection *connection, DbSession **session);

/* The same in two steps. The pool lasts as long as the run, and follows from slots alone. */
typedef struct Pool Pool;
DtsxStatus database_pool(DtsxScope *scope, const DtsxConnection *connection, Pool **pool);
const Route *pool_route(const Pool *pool);
DtsxStatus database_open_pool(DtsxScope *scope, const DtsxConnection *connection, Pool *pool,
                              DbSession **session);

/* As database_open, without a savepoint: what a script has written stays, even if it then fails. */
DtsxStatus database_join(DtsxScope *scope, const DtsxConnection *connection, DbSession **session);

/* The same for work that is no task's, such as reading a configuration or writing a log: the
 * scope's failure undoes nothing. Give the session back as soon as the work is done. */
DtsxStatus database_borrow(DtsxScope *scope, const DtsxConnection *connection, DbSession **session);
void database_give_back(DtsxScope *scope, DbSession *session);

#endif
