/* A piece's way along the paths. Emitted rows are queued, not passed on in a nested call, so no
 * operator is ever re-entered and a long flow needs no deep stack. */
#include <stdlib.h>

#include "runtime/core/progress.h"
#include "runtime/flow/execution.h"

typedef struct LanePool {
  pthread_mutex_t lock;
  RunningLane *spare;
} LanePool;

static void close_pool(void *state) {
  LanePool *pool = state;
  for (RunningLane *lane; (lane = pool->spare); free(lane)) {
    pool->spare = lane->next_spare;
    env_free(&lane->lane.env);
    FOR_EACH(buffer, lane->buffers)
      buffer_free(buffer);
    arena_free(&lane->arena);
  }
}

static const Service lane_pool = {
    .state_size = sizeof(LanePool), .open = service_open_lock, .close = close_pool};

static RunningLane *take_lane(Run *run) {
  LanePool *pool = run_service(run, &lane_pool);
  run_lock(run, &pool->lock);
  RunningLane *lane = pool->spare;
  if (lane)
    pool->spare = lane->next_spare;
  run_unlock(run, &pool->lock);
  if (!lane) {
    lane = memory_zeroed(1, sizeof *lane);
    lane->lane.env = run_env(run);
  }
  return lane;
}

RunningLane *lane_start(Execution *execution, int32_t index) {
  if (!execution->lanes[index])
    execution->lanes[index] = take_lane(execution->env->run);
  RunningLane *lane = execution->lanes[index];
  env_clear_fault(&lane->lane.env);
  arena_reset(&lane->lane.env.arena);
  lane->lane.index = index;
  lane->lane.piece = lane->lane.worker = 0;
  lane->to_push.items = lane->to_commit.items = NULL;
  lane->warnings.items = NULL;
  lane->to_push.count = lane->to_commit.count = lane->warnings.count = 0;
  lane->pushed = lane->lent_buffers = 0;
  lane->status = DTSX_OK;
  lane->lane.is_last = lane->has_piece = lane->is_busy = lane->is_ready = false;
  return lane;
}

void lanes_give_back(Execution *execution) {
  LanePool *pool = run_service(execution->env->run, &lane_pool);
  run_lock(execution->env->run, &pool->lock);
  for (int32_t i = execution->lane_count - 1; i >= 0; i--) {
    if (execution->lanes[i]) {
      execution->lanes[i]->next_spare = pool->spare;
      pool->spare = execution->lanes[i];
    }
  }
  run_unlock(execution->env->run, &pool->lock);
}

DtsxValue **flow_new_rows(Node *node, Lane *lane, int32_t output, size_t count) {
  size_t stride = (size_t)node->plan->outputs[output].width + 1;
  DtsxValue **rows = flow_row_list(lane, count);
  DtsxValue *cells = arena_alloc(&lane->env.arena, count * stride * sizeof *cells);
  for (size_t i = 0; i < count; i++, cells += stride) {
    rows[i] = cells + 1;
    row_set_origin(rows[i], NULL, 0);
  }
  return rows;
}

Buffer *flow_buffer(Lane *lane) {
  RunningLane *running = (RunningLane *)lane;
  if (running->lent_buffers == running->buffers.count)
    LIST_ADD(&running->arena, running->buffers, ARENA_NEW(&running->arena, Buffer));
  Buffer *buffer = running->buffers.items[running->lent_buffers++];
  buffer->size = 0;
  return buffer;
}

void flow_emit(Node *node, Lane *lane, int32_t output, DtsxValue **rows, size_t count) {
  const DtsxPort *port = &node->plan->outputs[output];
  if (!port->connected || !count)
    return;
  Execution *execution = ((RunningNode *)node)->execution;
  worker_path_rows(execution, lane->worker)[port->path] += (int64_t)count;
  if (!node->plan->input_count)
    progress_add_rows(lane->env.run, count);
  Delivery delivery = {&execution->nodes[port->to_node], {rows, count, port->to_input, NULL}};
  LIST_ADD(&lane->env.arena, ((RunningLane *)lane)->to_push, delivery);
}

int32_t flow_error_output(const Node *node) {
  for (int32_t i = 0; i < node->plan->output_count; i++)
    if (node->plan->outputs[i].is_error)
      return i;
  return -1;
}

static Warning keep_warning(Arena *arena, Warning warning) {
  const char **texts[] = {&warning.diagnostic.message, &warning.diagnostic.data,
                          &warning.diagnostic.hint};
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    if (*texts[i])
      *texts[i] = arena_string(arena, *texts[i]);
  return warning;
}

void flow_warn(Node *node, Lane *lane) {
  DtsxEnv *env = &lane->env;
  dtsx_fault_at(env, &node->plan->site);
  Warning warning = keep_warning(&env->arena, (Warning){env->fault, env->fault_number});
  LIST_ADD(&env->arena, ((RunningLane *)lane)->warnings, warning);
  env_clear_fault(env);
}

typedef DtsxStatus Receiver(Node *node, Lane *lane, Rows *rows);

static void deliver(RunningLane *lane, Delivery *delivery, Receiver *receive) {
  Node *node = &delivery->to->node;
  if (receive && lane->status == DTSX_OK)
    lane->status = node_result(node, &lane->lane.env, receive(node, &lane->lane, &delivery->rows));
}

void lane_push(RunningLane *lane) {
  while (lane->pushed < lane->to_push.count) {
    Delivery delivery = lane->to_push.items[lane->pushed++];
    const Node *node = &delivery.to->node;
    if (!node->ordered)
      deliver(lane, &delivery, node->plan->operator->push);
    if (node->ordered || node->plan->operator->commit)
      LIST_ADD(&lane->lane.env.arena, lane->to_commit, delivery);
  }
}

DtsxStatus lane_commit(Execution *execution, RunningLane *lane) {
  for (size_t i = 0; i < lane->to_commit.count; i++) {
    Delivery delivery = lane->to_commit.items[i];
    const Node *node = &delivery.to->node;
    if (node->ordered)
      deliver(lane, &delivery, node->plan->operator->push);
    deliver(lane, &delivery, node->plan->operator->commit);
    lane_push(lane);
  }
  FOR_EACH(warning, lane->warnings)
    LIST_ADD(&execution->warning_text, execution->warnings,
             keep_warning(&execution->warning_text, warning));
  if (lane->status != DTSX_OK)
    env_move_fault(execution->env, &lane->lane.env);
  return lane->status;
}
