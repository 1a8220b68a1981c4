/* The Script component at run time.
 *
 * A new row is built apart and only joins the flow when the next is added, since a script may go on
 * filling it over several batches. A source makes all its rows in one call, so that call gets a
 * thread of its own, which runs only while `claim` waits for it. */
#include <pthread.h>
#include <stdlib.h>

#include "runtime/dotnet/buffer.h"
#include "runtime/dotnet/running.h"
#include "runtime/dotnet/variable.h"
#include "runtime/flow/operator.h"

/* A source's piece costs two switches of thread, so it is larger than other pieces. */
enum { SOURCE_PIECE_BYTES = 1 << 20 };

typedef struct Output {
  ScriptBuffer buffer;
  Arena arena;
  DtsxValue *cells;
  LIST(DtsxValue *) rows; /* in the current lane */
  DtsxValue **spare_rows;
  size_t spare_count;
  int32_t index;
  bool has_ended;
} Output;

/* A script and its input, for one thread; apart from the next thread's cache lines. */
typedef struct Runner {
  RunningScript *running;
  ScriptBuffer input;
  const DtsxScriptComponent *spec;
  char padding[64];
} Runner;

typedef struct ScriptComponent {
  Node *node;
  const DtsxScriptComponent *spec;
  pthread_mutex_t *scope_lock;
  Runner main, *workers;
  DtsxScriptSpec worker_spec;
  Output *outputs;
  Lane *lane;
  Rows *batch;
  size_t next_row;
  bool has_begun, has_input_ended;

  /* A source's thread. */
  pthread_t thread;
  pthread_cond_t turn_changed;
  bool is_scripts_turn, has_returned, is_abandoned;
  DtsxStatus status;
} ScriptComponent;

/* The components of a flow run on its threads but share its scope, so they take turns. */
typedef struct ScopeLock {
  const DtsxScope *scope;
  pthread_mutex_t mutex;
  struct ScopeLock *next;
} ScopeLock;

typedef struct ScopeLocks {
  pthread_mutex_t mutex;
  ScopeLock *first;
  Arena arena;
} ScopeLocks;

static void close_locks(void *state) {
  arena_free(&((ScopeLocks *)state)->arena);
}

static pthread_mutex_t *lock_of_scope(const Node *node) {
  static const Service service = {
      .state_size = sizeof(ScopeLocks), .open = service_open_lock, .close = close_locks};
  ScopeLocks *locks = run_service(node->env->run, &service);
  pthread_mutex_lock(&locks->mutex);
  ScopeLock *lock = locks->first;
  while (lock && lock->scope != node->scope)
    lock = lock->next;
  if (!lock) {
    lock = ARENA_NEW(&locks->arena, ScopeLock);
    *lock = (ScopeLock){node->scope, PTHREAD_MUTEX_INITIALIZER, locks->first};
    locks->first = lock;
  }
  pthread_mutex_unlock(&locks->mutex);
  return &lock->mutex;
}

static DtsxStatus open_part(Node *node) {
  ScriptComponent *component = node->state;
  const DtsxScriptComponent *spec = node->spec;
  *component = (ScriptComponent){.node = node,
                                 .spec = spec,
                                 .scope_lock = lock_of_scope(node),
                                 .worker_spec = *spec->script,
                                 .turn_changed = PTHREAD_COND_INITIALIZER};
  TRY(net_check_variables(node->scope, spec->script));
  RunningScript *running = running_open(node->scope, spec->script);
  component->main = (Runner){.running = running, .spec = spec};
  running->component = component;
  TRY(running_create(running, node->env));
  TRY(running_call(running, node->env, spec->acquire_connections));
  TRY(running_call(running, node->env, spec->pre_execute));
  /* The threads share the ScriptMain, which none of them changes. */
  component->worker_spec.shares_objects = false;
  component->workers =
      spec->is_stateless ? memory_zeroed((size_t)node->worker_count, sizeof(Runner)) : NULL;
  for (int32_t i = 0; component->workers && i < node->worker_count; i++) {
    component->workers[i] =
        (Runner){.running = running_open(node->scope, &component->worker_spec), .spec = spec};
    component->workers[i].running->main = running->main;
    component->workers[i].running->locale = running->locale;
    component->workers[i].running->script.borrows_text = true;
  }
  return DTSX_OK;
}

static DtsxStatus finish(Node *node) {
  ScriptComponent *component = node->state;
  TRY(running_call(component->main.running, node->env, component->spec->post_execute));
  return running_call(component->main.running, node->env, component->spec->release_connections);
}

static void close_part(Node *node) {
  ScriptComponent *component = node->state;
  for (int32_t i = 0; component->workers && i < node->worker_count; i++)
    running_close(component->workers[i].running);
  free(component->workers);
  running_close(component->main.running);
}

static void take_row(Runner *runner, DtsxValue *row) {
  const DtsxScriptComponent *spec = runner->spec;
  for (const DtsxScriptCell *cell = spec->cells; cell && cell < spec->cells + spec->cell_count;
       cell++)
    row[cell->to] = cell->from < 0 ? value_null() : row[cell->from];
  runner->input.current = (DtsxScriptBuffer){row, spec->undirected};
}

static DtsxStatus call_process(DtsxScript *script, void *data) {
  Runner *runner = data;
  DtsxValue result;
  return runner->spec->process(
      script,
      (DtsxValue[]){runner->running->main, net_object(&runner->input, runner->spec->input_class)},
      &result);
}

DtsxStatus dtsx_script_row(DtsxBatch *batch, int32_t part, DtsxValue *row, int64_t *directions) {
  ScriptComponent *component = batch->parts[part].state;
  Runner *runner = component->workers ? &component->workers[batch->lane->worker] : &component->main;
  take_row(runner, row);
  runner->input.text = &batch->lane->env.arena;
  if (!component->workers)
    pthread_mutex_lock(component->scope_lock);
  DtsxStatus status = runner->spec->process
                          ? running_enter(runner->running, &batch->lane->env, call_process, runner)
                          : DTSX_OK;
  if (!component->workers)
    pthread_mutex_unlock(component->scope_lock);
  *directions = runner->input.current.directions;
  runner->input.current.row = NULL;
  return status;
}

const DtsxOperator dtsx_script_part = {.state_size = sizeof(ScriptComponent),
                                       .open = open_part,
                                       .finish = finish,
                                       .close = close_part};

/* As an operator */

static DtsxStatus open_operator(Node *node) {
  ScriptComponent *component = node->state;
  node->ordered = true;
  TRY(open_part(node));
  component->outputs = memory_zeroed((size_t)node->plan->output_count + 1, sizeof(Output));
  for (int32_t i = 0; i < node->plan->output_count; i++) {
    Output *output = &component->outputs[i];
    output->index = i;
    output->buffer.text = &output->arena;
    output->cells =
        memory_zeroed((size_t)node->plan->outputs[i].column_count + 1, sizeof(DtsxValue));
  }
  return DTSX_OK;
}

/* Rows made one at a time would each wait for memory that another thread has read last. */
static DtsxValue *new_row(ScriptComponent *component, Output *output) {
  if (!output->spare_count) {
    output->spare_count = MIN(output->rows.count + 1, PIECE_ROWS / 4);
    output->spare_rows =
        flow_new_rows(component->node, component->lane, output->index, output->spare_count);
  }
  output->spare_count--;
  return *output->spare_rows++;
}

static void hand_over_row(ScriptComponent *component, Output *output) {
  const DtsxPort *port = &component->node->plan->outputs[output->index];
  Arena *arena = &component->lane->env.arena;
  if (output->buffer.current.row && port->connected) {
    DtsxValue *row = new_row(component, output);
    for (int32_t i = 0; i < port->column_count; i++)
      row[i] = value_keep(arena, port->columns[i].type.kind, &output->cells[i]);
    LIST_ADD(arena, output->rows, row);
  }
  output->buffer.current.row = NULL;
  arena_reset(&output->arena);
}

static void emit_rows(ScriptComponent *component, bool is_last) {
  for (int32_t i = 0; i < component->node->plan->output_count; i++) {
    Output *output = &component->outputs[i];
    output->has_ended |= is_last;
    if (is_last)
      hand_over_row(component, output);
    if (output->rows.count)
      flow_emit(component->node, component->lane, i, output->rows.items, output->rows.count);
    output->rows.items = NULL;
    output->rows.count = output->spare_count = 0;
  }
}

/* Sends the input's current row to its synchronous outputs, and goes to the next. */
static bool next_row(ScriptComponent *component) {
  DtsxScriptBuffer *current = &component->main.input.current;
  for (int32_t i = 0; current->row && i < component->node->plan->output_count; i++)
    if ((current->directions & component->spec->synchronous) >> i & 1)
      LIST_ADD(&component->lane->env.arena, component->outputs[i].rows, current->row);
  current->row = NULL;
  if (component->batch && component->next_row < component->batch->count)
    take_row(&component->main, component->batch->rows[component->next_row++]);
  return current->row != NULL;
}

/* With no batch, the input has ended. */
static DtsxStatus process(ScriptComponent *component, Lane *lane, Rows *batch) {
  RunningScript *running = component->main.running;
  component->lane = lane;
  component->main.input.text = &lane->env.arena;
  if (!component->has_begun)
    TRY(running_call(running, &lane->env, component->spec->create_rows));
  component->has_begun = true;
  component->has_input_ended = !batch;
  component->batch = batch;
  component->next_row = 0;
  DtsxStatus status = running_enter(running, &lane->env, call_process, &component->main);
  const DtsxValue *row = component->main.input.current.row;
  if (status != DTSX_OK)
    return row ? dtsx_row_failed(&lane->env, status, &component->node->plan->site, row, NULL)
               : status;
  while (next_row(component))
    continue;
  if (!batch)
    TRY(running_call(running, &lane->env, component->spec->finish_outputs));
  emit_rows(component, !batch);
  return DTSX_OK;
}

static DtsxStatus push(Node *node, Lane *lane, Rows *rows) {
  ScriptComponent *component = node->state;
  pthread_mutex_lock(component->scope_lock);
  DtsxStatus status = process(component, lane, rows);
  pthread_mutex_unlock(component->scope_lock);
  return status;
}

static DtsxStatus end_input(Node *node, Lane *lane, int32_t input __attribute__((unused))) {
  return push(node, lane, NULL);
}

/* Lets the other side run until it hands the turn back. The scope's lock is held. */
static void pass_turn(ScriptComponent *component, bool to_script) {
  component->is_scripts_turn = to_script;
  pthread_cond_signal(&component->turn_changed);
  while (component->is_scripts_turn == to_script && !component->has_returned)
    pthread_cond_wait(&component->turn_changed, component->scope_lock);
}

static void wait_for_next_piece(void *component) {
  pass_turn(component, false);
}

static void *run_source(void *data) {
  ScriptComponent *component = data;
  DtsxEnv env = run_env(component->node->env->run);
  pthread_mutex_lock(component->scope_lock);
  component->status = running_call(component->main.running, &env, component->spec->create_rows);
  if (component->status == DTSX_OK)
    component->status =
        running_call(component->main.running, &env, component->spec->finish_outputs);
  if (component->status != DTSX_OK && !component->is_abandoned)
    env_move_fault(&component->lane->env, &env);
  env_free(&env);
  component->has_returned = true;
  pass_turn(component, false);
  pthread_mutex_unlock(component->scope_lock);
  return NULL;
}

static DtsxStatus claim(Node *node, Lane *lane, bool *found) {
  ScriptComponent *component = node->state;
  if (component->has_returned)
    return DTSX_OK;
  pthread_mutex_lock(component->scope_lock);
  component->lane = lane;
  if (!component->has_begun && pthread_create(&component->thread, NULL, run_source, component) != 0)
    memory_exhausted();
  component->has_begun = *found = true;
  pass_turn(component, true);
  pthread_mutex_unlock(component->scope_lock);
  TRY(component->status);
  emit_rows(component, component->has_returned);
  return DTSX_OK;
}

static void close_operator(Node *node) {
  ScriptComponent *component = node->state;
  if (component->has_begun && !node->plan->input_count) {
    pthread_mutex_lock(component->scope_lock);
    component->is_abandoned = true;
    pass_turn(component, true);
    pthread_mutex_unlock(component->scope_lock);
    pthread_join(component->thread, NULL);
  }
  for (int32_t i = 0; component->outputs && i < node->plan->output_count; i++) {
    arena_free(&component->outputs[i].arena);
    free(component->outputs[i].cells);
  }
  free(component->outputs);
  close_part(node);
}

const DtsxOperator dtsx_script_transform = {.state_size = sizeof(ScriptComponent),
                                            .open = open_operator,
                                            .push = push,
                                            .end_input = end_input,
                                            .finish = finish,
                                            .close = close_operator};

const DtsxOperator dtsx_script_source = {.state_size = sizeof(ScriptComponent),
                                         .open = open_operator,
                                         .claim = claim,
                                         .finish = finish,
                                         .close = close_operator};

NATIVE(buffer_next_row) {
  return give(out, value_integer(next_row(running_of(script)->component)));
}

NATIVE(buffer_has_ended) {
  return give(out, value_integer(running_of(script)->component->has_input_ended));
}

/* Outputs exist only while rows flow. */
NATIVE(output_buffer) {
  ScriptComponent *component = running_of(script)->component;
  return give(out,
              net_object(component->outputs ? &component->outputs[in[1].integer] : NULL, NULL));
}

NATIVE(buffer_add_row) {
  ScriptComponent *component = running_of(script)->component;
  Output *output = in[0].object;
  bool is_source = !component->node->plan->input_count;
  if (output->has_ended)
    return net_throw(script, NET_InvalidOperationException,
                     "A row cannot be added after the output has ended.");
  hand_over_row(component, output);
  if (is_source && component->lane->env.arena.footprint >= SOURCE_PIECE_BYTES)
    net_without_heap(script, wait_for_next_piece, component);
  if (component->is_abandoned)
    return env_fail(script->env, DTSX_CANCELLED, DIAG_CANCELLED, "the data flow has stopped");
  for (int32_t i = 0; i < component->node->plan->outputs[output->index].column_count; i++)
    output->cells[i] = value_null();
  output->buffer.current.row = output->cells;
  return DTSX_OK;
}

NATIVE(buffer_end) {
  ((Output *)in[0].object)->has_ended = true;
  return DTSX_OK;
}
