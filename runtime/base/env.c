#include "runtime/base/env.h"

#include <errno.h>

DtsxStatus env_fail(DtsxEnv *env, DtsxStatus status, DiagCode code, const char *format, ...) {
  /* The arguments may lie in the old text, so the two arenas take turns. */
  Arena text = env->spare_fault_text;
  va_list arguments;
  va_start(arguments, format);
  const char *message = arena_vformat(&text, format, arguments);
  va_end(arguments);
  env_clear_fault(env);
  env->spare_fault_text = env->fault_text;
  env->fault_text = text;
  env->fault.code = code;
  env->fault.message = message;
  return status;
}

void env_data(DtsxEnv *env, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  env->fault.data = arena_vformat(&env->fault_text, format, arguments);
  va_end(arguments);
}

void env_hint(DtsxEnv *env, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  env->fault.hint = arena_vformat(&env->fault_text, format, arguments);
  va_end(arguments);
}

DtsxStatus env_fail_errno(DtsxEnv *env, const char *action, const char *path) {
  return env_fail(env, DTSX_FAILED, DIAG_FILE_ACCESS, "cannot %s %s: %s", action, path,
                  strerror(errno));
}

void dtsx_fault_at(DtsxEnv *env, const DtsxSite *site) {
  if (!env->fault.site.file && !env->fault.site.path)
    env->fault.site = *site;
}

void env_move_fault(DtsxEnv *to, DtsxEnv *from) {
  Arena unused = to->fault_text;
  to->fault = from->fault;
  to->fault_number = from->fault_number;
  to->fault_text = from->fault_text;
  from->fault_text = unused;
  env_clear_fault(from);
}
