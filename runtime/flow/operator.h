/* How a source, destination or transform that works on whole batches plugs into a data flow.
 *
 * A source cuts its rows into pieces, whose bounds never depend on the number of threads. Each
 * piece travels in a lane: first through every `push` that it reaches, on any thread; then, one
 * lane at a time and in the order of the pieces, through every `commit`. So results do not depend
 * on threads as long as whatever has an effect, or depends on order, is done in `commit`. */
#ifndef RUNTIME_FLOW_OPERATOR_H
#define RUNTIME_FLOW_OPERATOR_H

#include "dtsx/flow.h"
#include "runtime/control/scope.h"

/* A good size for a piece: its rows stay in the processor's cache. */
enum { PIECE_ROWS = 1024, LARGE_PIECE_FACTOR = 8, NO_INPUT = -1 };

typedef struct Lane {
  DtsxEnv env;    /* its arena holds the piece's rows and text until the piece is committed */
  int64_t piece;  /* counts from 0 for each source */
  int32_t index;  /* below Node.lane_count: for state that goes with the piece */
  int32_t worker; /* below Node.worker_count: for state that goes with the thread */
  bool is_last;   /* `claim` may set it with a piece, to be spared the call that finds none */
} Lane;

typedef struct Rows {
  DtsxValue **rows; /* shared with other branches: never reorder or change the array */
  size_t count;
  int32_t input;
  void *prepared; /* what `push` leaves for `commit` */
} Rows;

typedef struct Node {
  const DtsxNode *plan;
  const void *spec;
  void *state;      /* state_size zeroed bytes */
  DtsxScope *scope; /* these two only in prepare, open, finish and close */
  DtsxEnv *env;
  int32_t lane_count, worker_count;
  int64_t memory; /* bytes it may hold before it spills */
  bool ordered;   /* `open` sets it to have `push` run in order too */

  /* A node that pays for each batch sets it in `open`; the sources then get it too. */
  bool wants_large_pieces;
} Node;

/* Any callback may be NULL. Faults get the node's site. */
struct DtsxOperator {
  size_t state_size;
  bool spills; /* it takes a share of --memory */

  /* Fills in what follows from the plan and from slots alone, with no effect outside the state and
   * the env's arena. In a loop it may serve many turns: each gets a copy of the state's own bytes,
   * and shares what they point to. */
  DtsxStatus (*prepare)(Node *node);

  /* Before any row flows; sources come first. */
  DtsxStatus (*open)(Node *node);

  /* Making rows: for a source at once, for a transform when its inputs have ended. `claim` takes
   * the next piece, one call at a time, and leaves *found false at the end. `produce` then does
   * whatever can be done on any thread; it is called for every piece that was claimed. Either may
   * emit. */
  DtsxStatus (*claim)(Node *node, Lane *lane, bool *found);
  DtsxStatus (*produce)(Node *node, Lane *lane);

  /* For a transform that makes rows before its inputs end: the input that it cannot go on without,
   * or NO_INPUT if `claim` has rows to give. Then *found false is only a pause. */
  int32_t (*wanted_input)(Node *node);

  /* Taking rows; never an empty batch. Either may emit. */
  DtsxStatus (*push)(Node *node, Lane *lane, Rows *rows);
  DtsxStatus (*commit)(Node *node, Lane *lane, Rows *rows);

  /* No more rows will come through this input. No other thread is at work; it may emit. */
  DtsxStatus (*end_input)(Node *node, Lane *lane, int32_t input);

  /* Every row of the flow has been handled without failure. */
  DtsxStatus (*finish)(Node *node);

  /* Always called if `open` was, even if that failed. */
  void (*close)(Node *node);
};

/* New rows for an output that makes them, with origins unknown and all other cells unset. */
DtsxValue **flow_new_rows(Node *node, Lane *lane, int32_t output, size_t count);

/* Room for pointers to rows that exist. */
static inline DtsxValue **flow_row_list(Lane *lane, size_t count) {
  return arena_alloc(&lane->env.arena, count * sizeof(DtsxValue *));
}

/* An empty buffer, lent until the lane's piece is committed. It keeps its room for later pieces. */
Buffer *flow_buffer(Lane *lane);

/* Sends rows on, once the callback has returned. They, the array and their text must stay as they
 * are until the lane's piece is committed. An output with no path drops them. */
void flow_emit(Node *node, Lane *lane, int32_t output, DtsxValue **rows, size_t count);

/* Turns the lane's pending fault into a warning, which is reported in piece order. */
void flow_warn(Node *node, Lane *lane);

/* The index of the node's error output, or -1. */
int32_t flow_error_output(const Node *node);

/* `place` is such as "C:\Data\a.txt (data/a.txt) line", and must last as long as the flow. */
static inline void row_set_origin(DtsxValue *row, const char *place, int64_t number) {
  row[-1] = (DtsxValue){.bytes = place, .size = number};
}

static inline void row_set_error(DtsxValue *row, const DtsxPort *error_output, int64_t code,
                                 int32_t column_id) {
  row[error_output->error_code_cell] = value_integer(code);
  row[error_output->error_column_cell] = value_integer(column_id);
}

#endif
