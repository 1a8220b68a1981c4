/* What the control flow tells its marks, and asks of them. A scope without a mark records nothing.
 */
#ifndef RUNTIME_RESTART_TRACK_H
#define RUNTIME_RESTART_TRACK_H

#include "runtime/restart/mark.h"

/* Gives a package the variables of the run that is resumed, if it had begun. */
DtsxStatus track_enter_package(DtsxScope *root, bool keeps_session);
void track_leave_package(DtsxScope *root);

/* Runs a container's child, unless it has finished already. */
DtsxResult track_execute(DtsxScope *scope);

/* A For loop's; a phase before the test also ends the turn. */
LoopPhase track_phase(const DtsxScope *loop);
void track_set_phase(DtsxScope *loop, LoopPhase phase);

/* A Foreach loop's. An item that is gone needs no record, and a new one of its name must have none.
 */
void track_begin_item(DtsxScope *loop, uint64_t item);
void track_end_item(DtsxScope *loop, bool is_gone);

/* Grows each time that progress is saved. */
long track_commits(const DtsxScope *scope);

#endif
