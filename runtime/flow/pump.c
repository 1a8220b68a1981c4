/* Moves one source's pieces through a flow on all workers.
 *
 * A piece is claimed, produced and committed. Claims are made one at a time, and so are commits;
 * any worker takes whichever job is due. The one that is claiming or committing keeps at it while
 * it can, so a database at either end stays in one processor's cache and never waits for a thread
 * to wake. */
#include <pthread.h>
#include <stdlib.h>

#include "runtime/flow/execution.h"

/* An input of this many pieces is done before a thread would have started. */
enum { PIECES_BEFORE_THREADS = 2 };

typedef struct Pump Pump;

typedef struct Worker {
  Pump *pump;
  pthread_t thread;
  int32_t index, last_lane;
} Worker;

struct Pump {
  RunningNode *source;
  Execution *execution;
  int64_t most_pieces;
  Worker *helpers;
  int32_t helper_count;

  pthread_mutex_t lock; /* guards all below, and the lanes' is_busy and is_ready */
  pthread_cond_t changed;
  int64_t claimed, produced, committed; /* `produced` counts those that were started */
  int32_t idle_workers;
  bool is_claiming, is_committing, stopped, dry;
  DtsxStatus status;
};

static RunningLane **in_flight(Pump *pump, int64_t piece) {
  return &pump->execution->in_flight[piece % pump->execution->lane_count];
}

/* The calling thread needs no lock until it has helpers. */
static void lock(Pump *pump) {
  if (pump->helpers)
    pthread_mutex_lock(&pump->lock);
}

static void unlock(Pump *pump) {
  if (pump->helpers)
    pthread_mutex_unlock(&pump->lock);
}

static void announce(Pump *pump) {
  if (pump->idle_workers)
    pthread_cond_signal(&pump->changed);
}

/* The worker's last lane, whose memory is still in its cache, or else the first free one. */
static RunningLane *free_lane(Worker *worker) {
  Execution *execution = worker->pump->execution;
  int32_t index = worker->last_lane;
  for (int32_t next = 0; execution->lanes[index] && execution->lanes[index]->is_busy;)
    index = next++;
  RunningLane *lane = lane_start(execution, index);
  lane->is_busy = true;
  worker->last_lane = index;
  return lane;
}

static void claim(Worker *worker) {
  Pump *pump = worker->pump;
  Node *node = &pump->source->node;
  RunningLane *lane = free_lane(worker);
  lane->lane.piece = pump->source->next_piece;
  lane->lane.worker = worker->index;
  pump->is_claiming = true;
  unlock(pump);
  bool found = false;
  lane->status = run_check_cancelled(&lane->lane.env);
  if (lane->status == DTSX_OK)
    lane->status =
        node_result(node, &lane->lane.env, node->plan->operator->claim(node, &lane->lane, &found));
  lock(pump);
  pump->is_claiming = false;
  /* The last claim has no piece, but may have rows, warnings or a fault to hand over. */
  lane->has_piece = found && lane->status == DTSX_OK;
  pump->source->next_piece += lane->has_piece;
  *in_flight(pump, pump->claimed++) = lane;
  pump->dry = !lane->has_piece || lane->lane.is_last;
  pump->stopped |= pump->dry || pump->claimed == pump->most_pieces;
  announce(pump);
}

static void produce(Worker *worker) {
  Pump *pump = worker->pump;
  Node *node = &pump->source->node;
  RunningLane *lane = *in_flight(pump, pump->produced++);
  lane->lane.worker = worker->index;
  worker->last_lane = lane->lane.index;
  announce(pump);
  unlock(pump);
  if (lane->has_piece && node->plan->operator->produce)
    lane->status =
        node_result(node, &lane->lane.env, node->plan->operator->produce(node, &lane->lane));
  lane_push(lane);
  lock(pump);
  lane->is_ready = true;
  pump->stopped |= lane->status != DTSX_OK;
}

static void commit(Worker *worker) {
  Pump *pump = worker->pump;
  RunningLane *lane = *in_flight(pump, pump->committed);
  lane->lane.worker = worker->index;
  DtsxStatus status = pump->status;
  pump->is_committing = true;
  unlock(pump);
  if (status == DTSX_OK)
    status = lane_commit(pump->execution, lane);
  lock(pump);
  pump->is_committing = lane->is_busy = false;
  pump->committed++;
  pump->status = status;
  pump->stopped |= status != DTSX_OK;
  announce(pump);
}

static void start_helpers(Pump *pump);

static void *work(void *argument) {
  Worker *worker = argument;
  Pump *pump = worker->pump;
  lock(pump);
  while (!pump->stopped || pump->is_claiming || pump->committed < pump->claimed) {
    int64_t waiting = pump->claimed - pump->produced;
    bool can_claim = !pump->stopped && !pump->is_claiming &&
                     pump->claimed - pump->committed < pump->execution->lane_count;
    if (!pump->helpers && !pump->stopped && pump->claimed >= PIECES_BEFORE_THREADS) {
      start_helpers(pump);
    } else if (!pump->is_committing && pump->committed < pump->claimed &&
               (*in_flight(pump, pump->committed))->is_ready) {
      commit(worker);
    } else if (waiting > (can_claim ? pump->idle_workers : 0)) {
      produce(worker);
    } else if (can_claim) {
      claim(worker);
    } else {
      pump->idle_workers++;
      pthread_cond_wait(&pump->changed, &pump->lock);
      pump->idle_workers--;
    }
  }
  if (pump->helpers)
    pthread_cond_broadcast(&pump->changed);
  unlock(pump);
  return NULL;
}

/* Threads that the machine refuses only make the flow slower. */
static void start_helpers(Pump *pump) {
  int32_t wanted = pump->execution->worker_count - 1;
  pump->helpers = memory_zeroed((size_t)wanted, sizeof *pump->helpers);
  lock(pump);
  run_share(pump->execution->env->run);
  for (; pump->helper_count < wanted; pump->helper_count++) {
    Worker *helper = &pump->helpers[pump->helper_count];
    *helper = (Worker){
        .pump = pump, .index = pump->helper_count + 1, .last_lane = pump->helper_count + 1};
    if (pthread_create(&helper->thread, NULL, work, helper) != 0)
      break;
  }
}

DtsxStatus pump_pieces(RunningNode *source, int64_t most_pieces, bool *dry) {
  Execution *execution = source->execution;
  Pump pump = {.source = source,
               .execution = execution,
               .most_pieces = most_pieces,
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .changed = PTHREAD_COND_INITIALIZER};
  work(&(Worker){.pump = &pump});
  for (int32_t i = 0; i < pump.helper_count; i++)
    pthread_join(pump.helpers[i].thread, NULL);
  free(pump.helpers);
  *dry = pump.dry;
  return pump.status;
}
