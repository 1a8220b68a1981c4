/* Compiles generated C in memory with libtcc, which is given no header and no library: every
 * symbol that the code needs is handed over from this process. */
#include <dlfcn.h>
#include <libtcc.h>
#include <pthread.h>

#include "compiler/link/link.h"

/* libtcc has global state. */
static pthread_mutex_t tcc_lock = PTHREAD_MUTEX_INITIALIZER;

static void report(void *diags, const char *message) {
  if (strstr(message, "error: memory full"))
    memory_exhausted();
  diag_error(diags, DIAG_C_COMPILER, NULL, "libtcc: %s", message);
  diag_hint(diags, "this is a fault in dtsxc; `dtsxc emit` prints the C");
}

static void add_symbol(TCCState *state, const char *name) {
  void *address = dlsym(RTLD_DEFAULT, name);
  if (address)
    tcc_add_symbol(state, name, address);
}

static bool compile(TCCState *state, const GeneratedC *code, Diagnostics *diags) {
  size_t errors = diags->error_count;
  tcc_set_error_func(state, diags, report);
  tcc_set_options(state, "-nostdinc -nostdlib");
  tcc_set_output_type(state, TCC_OUTPUT_MEMORY);
  if (tcc_compile_string(state, code->text) != 0)
    return false;
  add_symbol(state, "memset");
  add_symbol(state, "memcpy");
  add_symbol(state, "memmove");
  FOR_EACH(symbol, code->symbols)
    add_symbol(state, symbol);
  /* A warning, such as for a call with the wrong types, is as bad as an error. */
  return tcc_relocate(state, TCC_RELOCATE_AUTO) >= 0 && diags->error_count == errors;
}

Jit *jit_open(const GeneratedC *code, Diagnostics *diags) {
  pthread_mutex_lock(&tcc_lock);
  TCCState *state = tcc_new();
  if (!state)
    memory_exhausted();
  if (!compile(state, code, diags)) {
    tcc_delete(state);
    state = NULL;
  }
  pthread_mutex_unlock(&tcc_lock);
  return (Jit *)state;
}

const void *jit_export(Jit *jit, const char *name) {
  return tcc_get_symbol((TCCState *)jit, name);
}

void jit_close(Jit *jit) {
  if (!jit)
    return;
  pthread_mutex_lock(&tcc_lock);
  tcc_delete((TCCState *)jit);
  pthread_mutex_unlock(&tcc_lock);
}
