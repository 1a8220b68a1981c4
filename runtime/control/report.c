#include "runtime/control/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "runtime/base/terminal.h"
#include "runtime/control/secret.h"
#include "runtime/control/summary.h"
#include "runtime/core/machine.h"
#include "runtime/core/progress.h"

enum { MOST_WARNINGS_SHOWN = 20 }; /* for each task; a loop may repeat one without end */

typedef struct Report {
  pthread_mutex_t lock;
  Secrets secrets;
  Summary summary;
  bool shows_table; /* at the end, in place of a line for each task */
  FILE *log, *summary_file;
  Buffer line;
  Arena scratch;
} Report;

static Report *lock_report(const DtsxScope *scope) {
  Report *report = scope->instance->execution->report;
  pthread_mutex_lock(&report->lock);
  return report;
}

static void unlock_report(Report *report) {
  arena_reset(&report->scratch);
  pthread_mutex_unlock(&report->lock);
}

static TaskRecord *record_of(const DtsxScope *scope) {
  return &scope->instance->records[scope->executable->index];
}

static DtsxStatus open_output(DtsxEnv *env, const char *path, const char *mode, FILE **file) {
  *file = path ? fopen(path, mode) : NULL;
  return path && !*file ? env_fail_errno(env, "write", path) : DTSX_OK;
}

DtsxStatus report_open(Execution *execution, DtsxEnv *env) {
  Report *report = execution->report = memory_alloc(sizeof *report);
  *report = (Report){.lock = PTHREAD_MUTEX_INITIALIZER};
  if (execution->launch->only_checks_options)
    return DTSX_OK;
  report->shows_table = progress_is_shown(execution->run) && !execution->launch->is_dry_run;
  TRY(open_output(env, execution->options->log, "ae", &report->log));
  return open_output(env, execution->options->summary, "we", &report->summary_file);
}

TaskRecord *report_records(Execution *execution, const DtsxPackage *package) {
  Report *report = execution->report;
  pthread_mutex_lock(&report->lock);
  TaskRecord *records = summary_records(&report->summary, package);
  pthread_mutex_unlock(&report->lock);
  return records;
}

void scope_add_secret(DtsxScope *scope, const char *secret) {
  Report *report = lock_report(scope);
  secrets_add(&report->secrets, secret);
  unlock_report(report);
}

const char *scope_mask(DtsxScope *scope, Arena *arena, const char *text) {
  Report *report = lock_report(scope);
  text = secrets_mask(&report->secrets, arena, text);
  unlock_report(report);
  return text;
}

static void log_text(Report *report, const char *key, const char *text) {
  if (!text)
    return;
  buffer_format(&report->line, ",\"%s\":", key);
  buffer_add_json(&report->line, text, strlen(text));
}

static void begin_log_line(Report *report, const char *event, const DtsxScope *scope) {
  struct timespec now;
  struct tm parts;
  char time[sizeof "2000-01-01T00:00:00"];
  clock_gettime(CLOCK_REALTIME, &now);
  strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &parts));
  report->line.size = 0;
  buffer_format(&report->line, "{\"time\":\"%s.%03ldZ\"", time, now.tv_nsec / 1000000);
  log_text(report, "event", event);
  log_text(report, "package", scope->instance->package->file);
  log_text(report, "task", scope_site(scope)->path);
}

static void end_log_line(Report *report) {
  buffer_add_string(&report->line, "}\n");
  fwrite(report->line.bytes, 1, report->line.size, report->log);
  fflush(report->log);
}

static void show(const DtsxScope *scope, const Diagnostic *diagnostic) {
  const Launch *launch = scope->instance->execution->launch;
  if (launch->show)
    launch->show(launch->console, diagnostic, scope->executable->name);
  else if (diagnostic)
    diagnostic_print(diagnostic);
}

static void print_progress(Report *report, const DtsxScope *scope, const char *text) {
  if (scope->instance->execution->options->quiet || scope->instance->execution->launch->show)
    return;
  const char *child = scope->instance->caller ? scope->instance->package->file : NULL;
  report->line.size = 0;
  diagnostic_add_printable(&report->line,
                           arena_format(&report->scratch, "%s%s%s: %s", child ? child : "",
                                        child ? ": " : "", scope_site(scope)->path, text));
  buffer_add_byte(&report->line, '\n');
  terminal_clear_status();
  fwrite(report->line.bytes, 1, report->line.size, stderr);
}

void report_start(DtsxScope *scope) {
  if (!scope->instance->execution->report->log)
    return;
  Report *report = lock_report(scope);
  begin_log_line(report, "start", scope);
  end_log_line(report);
  unlock_report(report);
}

/* A task in a loop gets no progress line. */
static bool is_unobserved(const DtsxScope *scope) {
  const Report *report = scope->instance->execution->report;
  return scope->in_loop && !report->log && !report->summary_file && !report->shows_table;
}

int64_t report_clock(const DtsxScope *scope) {
  if (!is_unobserved(scope))
    return machine_nanoseconds();
  const DtsxScope *above = scope_above(scope);
  return MAX(machine_rough_nanoseconds(), above->start_nanoseconds);
}

void report_end(DtsxScope *scope, DtsxResult result) {
  if (is_unobserved(scope))
    return;
  int64_t nanoseconds = machine_nanoseconds() - scope->start_nanoseconds;
  double seconds = (double)nanoseconds / 1e9;
  Report *report = lock_report(scope);
  summary_add_run(record_of(scope), result, nanoseconds);
  if (!scope->in_loop && result == DTSX_SUCCESS && scope->executable->role == DTSX_TASK)
    show(scope, NULL);
  if (!scope->in_loop && !report->shows_table)
    print_progress(report, scope,
                   arena_format(&report->scratch, "%s in %.3f s", result_name(result), seconds));
  if (report->log) {
    begin_log_line(report, "end", scope);
    log_text(report, "result", result_name(result));
    buffer_format(&report->line, ",\"seconds\":%.6f", seconds);
    end_log_line(report);
  }
  unlock_report(report);
}

void report_disabled(DtsxScope *scope) {
  if (is_unobserved(scope))
    return;
  Report *report = lock_report(scope);
  record_of(scope)->was_disabled = true;
  if (!scope->in_loop && !scope->instance->choices[scope->executable->index].excluded)
    print_progress(report, scope, "disabled");
  unlock_report(report);
}

void report_note(DtsxScope *scope, const char *text) {
  Report *report = lock_report(scope);
  text = secrets_mask(&report->secrets, &report->scratch, text);
  print_progress(report, scope, text);
  if (scope->instance->execution->launch->show)
    show(scope, &(Diagnostic){.severity = SEVERITY_NOTE, .message = text});
  if (report->log) {
    begin_log_line(report, "note", scope);
    log_text(report, "message", text);
    end_log_line(report);
  }
  unlock_report(report);
}

static void log_diagnostic(Report *report, const DtsxScope *scope, const Diagnostic *diagnostic) {
  begin_log_line(report, severity_name(diagnostic->severity), scope);
  buffer_format(&report->line, ",\"code\":\"DTSX%d\",\"line\":%d", diagnostic->code,
                diagnostic->site.line);
  log_text(report, "in", diagnostic->site.path);
  log_text(report, "message", diagnostic->message);
  log_text(report, "data", diagnostic->data);
  log_text(report, "hint", diagnostic->hint);
  end_log_line(report);
}

void report_diagnostic(DtsxScope *scope, const Diagnostic *diagnostic) {
  Report *report = lock_report(scope);
  Diagnostic masked = *diagnostic;
  masked.message = secrets_mask(&report->secrets, &report->scratch, masked.message);
  masked.data = secrets_mask(&report->secrets, &report->scratch, masked.data);
  masked.hint = secrets_mask(&report->secrets, &report->scratch, masked.hint);
  TaskRecord *record = record_of(scope);
  bool is_warning = masked.severity == SEVERITY_WARNING;
  record->errors += masked.severity == SEVERITY_ERROR;
  record->warnings += is_warning;
  if (!is_warning || record->warnings <= MOST_WARNINGS_SHOWN)
    show(scope, &masked);
  else if (record->warnings == MOST_WARNINGS_SHOWN + 1)
    show(scope, &(Diagnostic){.severity = SEVERITY_NOTE,
                              .site = *scope_site(scope),
                              .message = "only --log shows this task's further warnings"});
  if (report->log)
    log_diagnostic(report, scope, &masked);
  unlock_report(report);
}

void scope_count_rows(DtsxScope *scope, const char *path_name, int64_t rows) {
  if (!scope->instance->execution->report->summary_file &&
      !scope->instance->execution->report->shows_table)
    return;
  Report *report = lock_report(scope);
  summary_add_rows(&report->summary, record_of(scope), path_name, rows);
  unlock_report(report);
}

static ExitCode close_output(FILE *file, const char *path, ExitCode code) {
  if (!file)
    return code;
  bool failed = ferror(file);
  if (fclose(file) == 0 && !failed)
    return code;
  DtsxEnv env = {0};
  env_fail_errno(&env, "write", path);
  diagnostic_print(&env.fault);
  env_free(&env);
  return code == EXIT_OK ? EXIT_PACKAGE_FAILED : code;
}

ExitCode report_close(Execution *execution, ExitCode code) {
  Report *report = execution->report;
  code = close_output(report->log, execution->options->log, code);
  if (report->shows_table) {
    report->line.size = 0;
    summary_format_table(&report->summary, &report->line);
    fputs(buffer_string(&report->line), stderr);
  }
  if (report->summary_file) {
    report->line.size = 0;
    summary_format(&report->summary, execution->launch->program->package, code,
                   machine_nanoseconds() - execution->start_nanoseconds, &report->line);
    fwrite(report->line.bytes, 1, report->line.size, report->summary_file);
  }
  code = close_output(report->summary_file, execution->options->summary, code);
  arena_free(&report->secrets.arena);
  arena_free(&report->summary.arena);
  arena_free(&report->scratch);
  buffer_free(&report->line);
  free(report);
  return code;
}
