/* One thread's working state, passed to whatever can fail or needs memory for a result.
 *
 * A function fails by leaving a fault here and returning a status. Callers add what they know (the
 * site, the place in the data), and whoever decides that it is an error reports it, once. */
#ifndef RUNTIME_BASE_ENV_H
#define RUNTIME_BASE_ENV_H

#include "runtime/base/diagnostic.h"

typedef struct Run Run;

typedef enum DateOrder { DATE_ORDER_OF_LOCALE, DATE_ORDER_DMY, DATE_ORDER_MDY } DateOrder;

/* A zeroed one is ready for work on values; see run_env for one that belongs to a run. */
struct DtsxEnv {
  Run *run;
  Arena arena; /* results; its owner resets it after each task or batch */
  DateOrder date_order;
  int64_t fixed_now;      /* --now as local ticks, or 0 */
  bool has_read_clock;    /* an expression has, since this was cleared */
  bool wants_status_only; /* a failed conversion need not be put into words */
  Diagnostic fault;       /* pending while its code is not DIAG_NONE */
  int32_t fault_number;   /* SSIS's or SQL Server's number for it, or 0 */
  Arena fault_text, spare_fault_text;
};

/* Replaces the pending fault, and returns `status`. Arguments may point into the old fault. */
DtsxStatus env_fail(DtsxEnv *env, DtsxStatus status, DiagCode code, const char *format, ...)
    PRINTF_LIKE(4, 5);
void env_data(DtsxEnv *env, const char *format, ...) PRINTF_LIKE(2, 3);
void env_hint(DtsxEnv *env, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fails with "cannot <action> <path>: <errno's text>". */
DtsxStatus env_fail_errno(DtsxEnv *env, const char *action, const char *path);

static inline void env_clear_fault(DtsxEnv *env) {
  env->fault = (Diagnostic){0};
  env->fault_number = 0;
  arena_reset(&env->fault_text);
}

void env_move_fault(DtsxEnv *to, DtsxEnv *from);

static inline void env_free(DtsxEnv *env) {
  arena_free(&env->arena);
  arena_free(&env->fault_text);
  arena_free(&env->spare_fault_text);
}

/* Returns from the calling function unless the call succeeds. */
#define TRY(call)                 \
  do {                            \
    DtsxStatus try_status = call; \
    if (try_status != DTSX_OK)    \
      return try_status;          \
  } while (0)

#endif
