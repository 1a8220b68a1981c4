/* It moves through the file once between two syncs: what is written behind it, such as the pages of
 * an index, is likely to be written again. */
#include "runtime/db/sqlite/writeback.h"

#include <fcntl.h>

enum { STEP_BYTES = 1 << 20 };

static void *follow_file(void *argument) {
  Writeback *writeback = argument;
  for (int64_t sent = 0; !writeback->is_stopping; sem_wait(&writeback->wake)) {
    int64_t end = writeback->end, start = end < sent ? 0 : sent;
    if (end > start)
      sync_file_range(writeback->descriptor, start, end - start, SYNC_FILE_RANGE_WRITE);
    sent = end;
  }
  return NULL;
}

void writeback_note(Writeback *writeback, int64_t offset, int64_t size) {
  writeback->unsent += offset >= writeback->end ? size : 0;
  if (writeback->unsent < STEP_BYTES || writeback->descriptor < 0)
    return;
  writeback->unsent = 0;
  writeback->end = offset + size;
  if (writeback->has_thread) {
    sem_post(&writeback->wake);
  } else {
    sem_init(&writeback->wake, 0, 0);
    writeback->has_thread = pthread_create(&writeback->thread, NULL, follow_file, writeback) == 0;
  }
}

void writeback_rewind(Writeback *writeback) {
  writeback->end = writeback->unsent = 0;
}

void writeback_stop(Writeback *writeback) {
  if (!writeback->has_thread)
    return;
  writeback->is_stopping = true;
  sem_post(&writeback->wake);
  pthread_join(writeback->thread, NULL);
  sem_destroy(&writeback->wake);
}
