/* What a run tells its user: progress and diagnostics on standard error, --log and --summary.
 * Everything passes through here, so that secrets are masked in one place. */
#ifndef RUNTIME_CONTROL_REPORT_H
#define RUNTIME_CONTROL_REPORT_H

#include "runtime/control/execution.h"

DtsxStatus report_open(Execution *execution, DtsxEnv *env);

/* Returns `code`, or a failure if the log or the summary could not be written. */
ExitCode report_close(Execution *execution, ExitCode code);

/* A record for each of a package's executables, which all its calls share. */
struct TaskRecord *report_records(Execution *execution, const DtsxPackage *package);

/* When the scope starts, as exactly as anything will show it. */
int64_t report_clock(const DtsxScope *scope);

void report_start(DtsxScope *scope);
void report_end(DtsxScope *scope, DtsxResult result);
void report_disabled(DtsxScope *scope);
void report_diagnostic(DtsxScope *scope, const Diagnostic *diagnostic);
void report_note(DtsxScope *scope, const char *text);

#endif
