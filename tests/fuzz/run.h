/* For the fuzz targets whose input is a file that a package reads. */
#ifndef TESTS_FUZZ_RUN_H
#define TESTS_FUZZ_RUN_H

#include <errno.h>
#include <libgen.h>

#include "compiler/link/link.h"
#include "compiler/lower/compile.h"
#include "runtime/control/launch.h"
#include "tests/fuzz/fuzz.h"

/* One of those that readers.py writes among the seeds, beside the target. It is compiled on first
 * use. */
typedef struct ReaderPackage {
  const char *name;
  Arena arena;
  Jit *jit;
} ReaderPackage;

/* In place of standard error. */
static void check_diagnostic(const void *console, const Diagnostic *diagnostic,
                             const char *source) {
  (void)console, (void)source;
  REQUIRE(!diagnostic || *diagnostic->message);
}

/* Requires that the run succeeds, or fails as a package does. */
static inline void run_on_input(ReaderPackage *package, const uint8_t *data, size_t size) {
  static Assignment map = {"C:\\Data", "."};
  static const RunOptions options = {.maps = {&map, 1}, .threads = 1, .memory = 64 << 20};
  if (!package->jit) {
    Diagnostics diags = {.arena = &package->arena};
    Compilation compilation = {.arena = &package->arena, .diags = &diags, .options = &options};
    const char *path = arena_format(&package->arena, "%s/seeds/%s.dtsx",
                                    dirname(arena_string(&package->arena, program_invocation_name)),
                                    package->name);
    REQUIRE(compile_file(&compilation, path, NULL) == EXIT_OK);
    GeneratedC code = emit_c(compilation.ir);
    REQUIRE((package->jit = jit_open(&code, &diags)));
  }
  write_input("input", data, size);
  ExitCode code = launch_program(&(Launch){.program = jit_export(package->jit, "dtsx_program"),
                                           .options = &options,
                                           .show = check_diagnostic});
  REQUIRE(code == EXIT_OK || code == EXIT_PACKAGE_FAILED);
}

#endif
