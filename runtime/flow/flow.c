/* Runs a data flow: opens its nodes, decides which source goes next, and ends them.
 *
 * One source is active at a time, with every worker on it. It is found by walking up from a sink
 * along the input that each node needs, which keeps both sides of a merge level. */
#include "runtime/control/memo.h"
#include "runtime/flow/execution.h"

/* How far one side of a merge may run ahead of the other. */
enum { PIECES_PER_TURN = 32, LANES_PER_WORKER = 2 };

static DtsxStatus read_variables(Execution *execution) {
  const DtsxFlow *flow = execution->flow;
  execution->variables =
      ARENA_ARRAY(&execution->env->arena, DtsxValue, (size_t)flow->variable_count);
  for (int32_t i = 0; i < flow->variable_count; i++)
    TRY(dtsx_slot_read(execution->scope, flow->variables[i], &execution->variables[i]));
  return DTSX_OK;
}

static int32_t lanes_for(int32_t workers) {
  return workers == 1 ? 1 : workers * LANES_PER_WORKER;
}

static DtsxStatus prepare_nodes(DtsxScope *scope, const void *input, void **result) {
  const DtsxFlow *flow = input;
  DtsxEnv *env = scope_env(scope);
  const RunOptions *options = run_options(env->run);
  int32_t spillers = 0;
  for (int32_t i = 0; i < flow->node_count; i++)
    spillers += flow->nodes[i].operator->spills;
  RunningNode *nodes = *result = ARENA_ARRAY(&env->arena, RunningNode, (size_t)flow->node_count);
  for (int32_t i = 0; i < flow->node_count; i++) {
    const DtsxNode *plan = &flow->nodes[i];
    Node *node = &nodes[i].node;
    *node = (Node){.plan = plan,
                   .spec = plan->spec,
                   .state = arena_zeroed(&env->arena, 1, plan->operator->state_size),
                   .scope = scope,
                   .env = env,
                   .lane_count = lanes_for((int32_t)options->threads),
                   .worker_count = (int32_t)options->threads,
                   .memory = options->memory / MAX(spillers, 1)};
    nodes[i].prepared_state = node->state;
    nodes[i].feeders = ARENA_ARRAY(&env->arena, RunningNode *, (size_t)plan->input_count);
    if (plan->operator->prepare)
      TRY(node_result(node, env, plan->operator->prepare(node)));
  }
  return DTSX_OK;
}

/* Clears whatever an earlier turn of a loop left in them. */
static void start_nodes(Execution *execution) {
  for (int32_t i = 0; i < execution->flow->node_count; i++) {
    RunningNode *running = &execution->nodes[i];
    Node *node = &running->node;
    size_t size = node->plan->operator->state_size;
    node->state = memcpy(arena_alloc(&execution->env->arena, size), running->prepared_state, size);
    node->scope = execution->scope;
    node->env = execution->env;
    node->ordered = node->wants_large_pieces = running->opened = running->ended = false;
    running->execution = execution;
    running->open_inputs = node->plan->input_count;
    running->next_piece = 0;
    for (int32_t output = 0; output < node->plan->output_count; output++) {
      const DtsxPort *port = &node->plan->outputs[output];
      if (port->connected)
        execution->nodes[port->to_node].feeders[port->to_input] = running;
    }
  }
}

static DtsxStatus open_nodes(Execution *execution, bool sources) {
  for (int32_t i = 0; i < execution->flow->node_count; i++) {
    Node *node = &execution->nodes[i].node;
    if ((node->plan->input_count == 0) != sources)
      continue;
    execution->nodes[i].opened = true;
    if (node->plan->operator->open)
      TRY(node_result(node, node->env, node->plan->operator->open(node)));
    for (int32_t other = 0; node->wants_large_pieces && other < execution->flow->node_count;
         other++)
      execution->nodes[other].node.wants_large_pieces |=
          !execution->nodes[other].node.plan->input_count;
  }
  return DTSX_OK;
}

static DtsxStatus end_input(RunningNode *running, int32_t input) {
  Node *node = &running->node;
  running->feeders[input] = NULL;
  running->open_inputs--;
  if (!node->plan->operator->end_input)
    return DTSX_OK;
  RunningLane *lane = lane_start(running->execution, 0);
  lane->status =
      node_result(node, &lane->lane.env, node->plan->operator->end_input(node, &lane->lane, input));
  lane_push(lane);
  return lane_commit(running->execution, lane);
}

/* Tells everything downstream that the node has given all its rows. */
static DtsxStatus end_node(RunningNode *running) {
  const DtsxNode *plan = running->node.plan;
  running->ended = true;
  for (int32_t i = 0; i < plan->output_count; i++) {
    if (!plan->outputs[i].connected)
      continue;
    RunningNode *next = &running->execution->nodes[plan->outputs[i].to_node];
    TRY(end_input(next, plan->outputs[i].to_input));
    if (!next->open_inputs && !next->node.plan->operator->claim)
      TRY(end_node(next));
  }
  return DTSX_OK;
}

/* The node that must make rows next for `running` to get on, and how many pieces it may make. */
static RunningNode *find_source(RunningNode *running, int64_t *most_pieces) {
  *most_pieces = INT64_MAX;
  while (running->open_inputs) {
    const DtsxOperator *operator= running->node.plan->operator;
    int32_t input = operator->wanted_input ? operator->wanted_input(&running->node) : 0;
    if (input == NO_INPUT)
      break;
    if (operator->claim)
      *most_pieces = operator->wanted_input ? PIECES_PER_TURN : INT64_MAX;
    while (!running->feeders[input])
      input = (input + 1) % running->node.plan->input_count;
    running = running->feeders[input];
  }
  return running;
}

static void report_warnings(Execution *execution) {
  DtsxEnv carrier = {.run = execution->env->run};
  /* A handler may use the task's env, which may be holding the fault that ends the flow. */
  DtsxEnv pending = {0};
  env_move_fault(&pending, execution->env);
  FOR_EACH(warning, execution->warnings) {
    carrier.fault = warning.diagnostic;
    carrier.fault_number = warning.number;
    scope_warning(execution->scope, &carrier);
  }
  env_move_fault(execution->env, &pending);
  env_free(&pending);
  env_free(&carrier);
  execution->warnings.items = NULL;
  execution->warnings.count = 0;
  arena_free(&execution->warning_text);
}

static DtsxStatus feed(RunningNode *sink) {
  while (!sink->ended) {
    int64_t most_pieces = 0;
    RunningNode *source = find_source(sink, &most_pieces);
    bool dry = false;
    DtsxStatus status = pump_pieces(source, most_pieces, &dry);
    if (status == DTSX_OK && dry && !source->open_inputs)
      status = end_node(source);
    if (sink->execution->warnings.count)
      report_warnings(sink->execution);
    TRY(status);
  }
  return DTSX_OK;
}

static bool is_sink(const DtsxNode *plan) {
  for (int32_t i = 0; i < plan->output_count; i++)
    if (plan->outputs[i].connected)
      return false;
  return true;
}

static DtsxStatus move_rows(Execution *execution) {
  const DtsxFlow *flow = execution->flow;
  TRY(open_nodes(execution, true));
  TRY(open_nodes(execution, false));
  for (int32_t i = 0; i < flow->node_count; i++)
    if (is_sink(&flow->nodes[i]))
      TRY(feed(&execution->nodes[i]));
  for (int32_t i = 0; i < flow->node_count; i++) {
    Node *node = &execution->nodes[i].node;
    if (node->plan->operator->finish)
      TRY(node_result(node, node->env, node->plan->operator->finish(node)));
  }
  return DTSX_OK;
}

static DtsxStatus publish_counts(Execution *execution) {
  static const DtsxType count_type = {.kind = DT_I8};
  const DtsxFlow *flow = execution->flow;
  int64_t *totals = execution->path_rows;
  for (int32_t path = 0; path < flow->path_count; path++) {
    for (int32_t worker = 1; worker < execution->worker_count; worker++)
      totals[path] += worker_path_rows(execution, worker)[path];
    scope_count_rows(execution->scope, flow->paths[path].name, totals[path]);
  }
  for (int32_t i = 0; i < flow->counter_count; i++) {
    DtsxValue count = value_integer(totals[flow->counters[i].path]);
    TRY(dtsx_slot_write(execution->scope, flow->counters[i].variable, &count_type, &count));
  }
  return DTSX_OK;
}

DtsxStatus dtsx_flow_run(DtsxScope *scope, const DtsxFlow *flow) {
  DtsxEnv *env = scope_env(scope);
  int32_t workers = (int32_t)run_options(env->run)->threads, lanes = lanes_for(workers);
  Execution execution = {
      .flow = flow,
      .scope = scope,
      .env = env,
      .worker_count = workers,
      .lane_count = lanes,
      .lanes = ARENA_ARRAY(&env->arena, RunningLane *, (size_t)lanes),
      .in_flight = ARENA_ARRAY(&env->arena, RunningLane *, (size_t)lanes),
      .path_rows = ARENA_ARRAY(&env->arena, int64_t, (size_t)workers * (size_t)flow->path_count)};
  TRY(read_variables(&execution));
  void *nodes;
  TRY(memo_get(scope, prepare_nodes, flow, &nodes));
  execution.nodes = nodes;
  start_nodes(&execution);
  DtsxStatus status = move_rows(&execution);
  for (int32_t i = 0; i < flow->node_count; i++)
    if (execution.nodes[i].opened && flow->nodes[i].operator->close)
      flow->nodes[i].operator->close(&execution.nodes[i].node);
  lanes_give_back(&execution);
  return status == DTSX_OK ? publish_counts(&execution) : status;
}
