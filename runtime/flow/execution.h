/* One run of a data flow, as the files of this folder share it. */
#ifndef RUNTIME_FLOW_EXECUTION_H
#define RUNTIME_FLOW_EXECUTION_H

#include "runtime/flow/operator.h"

typedef struct Execution Execution;

typedef struct RunningNode {
  Node node;
  Execution *execution;
  const void *prepared_state;
  struct RunningNode **feeders; /* by input; NULL once that input has ended */
  int32_t open_inputs;
  int64_t next_piece;
  bool opened, ended;
} RunningNode;

typedef struct Delivery {
  RunningNode *to;
  Rows rows;
} Delivery;

typedef struct Warning {
  Diagnostic diagnostic;
  int32_t number;
} Warning;

typedef struct RunningLane {
  Lane lane;
  struct RunningLane *next_spare;
  Arena arena; /* for `buffers`, which stay from piece to piece */
  LIST(Buffer *) buffers;
  size_t lent_buffers;
  LIST(Delivery) to_push, to_commit;
  LIST(Warning) warnings;
  size_t pushed; /* how many of to_push are done */
  DtsxStatus status;
  bool has_piece, is_busy, is_ready;
} RunningLane;

struct Execution {
  const DtsxFlow *flow;
  DtsxScope *scope;
  DtsxEnv *env;
  RunningNode *nodes;
  DtsxValue *variables;
  int32_t worker_count, lane_count;
  RunningLane **lanes;     /* each is NULL until it is first needed */
  RunningLane **in_flight; /* a ring of those that are busy, in piece order */
  int64_t *path_rows;      /* for each worker, a count for each path */
  Arena warning_text;
  LIST(Warning) warnings; /* in piece order, until the task's own thread reports them */
};

static inline int64_t *worker_path_rows(const Execution *execution, int32_t worker) {
  return execution->path_rows + (size_t)worker * (size_t)execution->flow->path_count;
}

/* Gives the node's site to the fault, if there is one. */
static inline DtsxStatus node_result(const Node *node, DtsxEnv *env, DtsxStatus status) {
  if (status != DTSX_OK)
    dtsx_fault_at(env, &node->plan->site);
  return status;
}

/* The lane with this index, empty. Lanes keep their memory from one flow to the next. */
RunningLane *lane_start(Execution *execution, int32_t index);
void lanes_give_back(Execution *execution);

/* Delivers what was emitted, as far as it can go out of order. */
void lane_push(RunningLane *lane);

/* Delivers the rest, when it is the lane's turn, and hands over its warnings and its fault. */
DtsxStatus lane_commit(Execution *execution, RunningLane *lane);

/* Moves up to `most_pieces` of the source's pieces through the flow, on all workers. Sets *dry if
 * the source had no more. */
DtsxStatus pump_pieces(RunningNode *source, int64_t most_pieces, bool *dry);

#endif
