/* Result sets that a client reads while other statements run. */
#include <stdlib.h>

#include "runtime/tsql/engine/engine.h"

void sql_watch(Server *server, Watch *watch) {
  watch->next = server->watches;
  server->watches = watch;
}

void sql_unwatch(Server *server, Watch *watch) {
  Watch **link = &server->watches;
  while (*link != watch)
    link = &(*link)->next;
  *link = watch->next;
}

bool sql_same_table(const Table *left, const Table *right) {
  const Object *a = left->object, *b = right->object;
  return a == b || (a->database == b->database && sql_same_name(a->name, b->name) &&
                    sql_same_name(a->schema, b->schema));
}

static bool reads(const Stream *stream, const Table *table) {
  FOR_EACH(read, stream->query->reads) {
    if (sql_is_foreign_view(read) || sql_same_table(read, table))
      return true;
  }
  return stream->query->reads_anything;
}

static void spool(Stream *stream) {
  const Select *select = stream->query->select;
  if (stream->spooled || stream->is_being_read || backend_of(stream->scan.frame)->reads_snapshots)
    return;
  stream->spooled = rowset_open(select->fields.items, select->shown);
  stream->status = sql_drain(&stream->failure, &stream->scan, stream->spooled);
}

void sql_protect_streams(Server *server, const Table *table) {
  for (Watch *watch = server->watches; watch; watch = watch->next) {
    if (watch->stream && (!table || reads(watch->stream, table)))
      spool(watch->stream);
  }
}

DtsxStatus sql_open_stream(DtsxEnv *env, Frame *frame, const BoundQuery *query) {
  Server *server = frame->session->server;
  Scan scan;
  TRY(sql_open_statement_scan(env, frame, query->select, &scan));
  Stream *stream = frame->job->stream = memory_alloc(sizeof *stream);
  *stream = (Stream){.query = query,
                     .scan = scan,
                     .epoch = sql_hold_epoch(frame->epoch),
                     .failure = sql_scratch(env),
                     .watch = {.stream = stream}};
  for (Watch *watch = server->watches; watch && frame->job->is_isolated; watch = watch->next) {
    if (watch->table && reads(stream, watch->table))
      spool(stream);
  }
  sql_watch(server, &stream->watch);
  return DTSX_OK;
}

DtsxStatus sql_read_stream(DtsxEnv *env, Stream *stream, DtsxValue *row, bool *found) {
  if (!stream->spooled) {
    stream->is_being_read = true;
    DtsxStatus status = sql_scan(env, &stream->scan, row, stream->query->select->shown, found);
    stream->is_being_read = false;
    return status;
  }
  *found = rowset_read(stream->spooled, &stream->next_spooled, &env->arena, row);
  if (*found || stream->status == DTSX_OK)
    return DTSX_OK;
  env_move_fault(env, &stream->failure);
  return stream->status;
}

/* A client that writes while it reads would have to keep all that it writes in memory. */
DtsxStatus sql_split_stream(DtsxEnv *env, Stream *stream, size_t reader_count) {
  Scan *scan = &stream->scan;
  const Backend *backend = backend_of(scan->frame);
  if (!backend->split_reader || !scan->reader || scan->count || scan->limit != SIZE_MAX ||
      scan->frame->job->is_isolated)
    return DTSX_OK;
  TRY(backend->split_reader(env, scan->reader, reader_count, &stream->parts));
  if (stream->parts)
    sql_close_scan(scan);
  return DTSX_OK;
}

void sql_close_stream(Stream *stream) {
  if (!stream)
    return;
  Frame *frame = stream->scan.frame;
  if (stream->parts) {
    stream->scan.count = stream->parts->rows_read;
    stream->parts->close(stream->parts);
  }
  sql_count_rows(frame, (int64_t)stream->scan.count, false);
  frame->session->error_number = 0;
  sql_close_scan(&stream->scan);
  sql_unwatch(frame->session->server, &stream->watch);
  frame->job->stream = NULL;
  frame->epoch = frame->home;
  rowset_close(stream->spooled);
  env_free(&stream->failure);
  sql_release_epoch(stream->epoch);
  free(stream);
}
