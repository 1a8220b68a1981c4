/* Sends a file's new bytes to the disk while more are written, so that its sync has little left to
 * wait for. It only hurries what the kernel would do anyway. */
#ifndef RUNTIME_DB_SQLITE_WRITEBACK_H
#define RUNTIME_DB_SQLITE_WRITEBACK_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The caller sets `descriptor`, which may be -1, and zeroes the rest. */
typedef struct Writeback {
  int descriptor;
  int64_t unsent;      /* bytes that were written past `end` */
  _Atomic int64_t end; /* of what is to be sent */
  atomic_bool is_stopping;
  bool has_thread;
  pthread_t thread;
  sem_t wake;
} Writeback;

/* Call it after each write. A thread starts once there is enough to send. */
void writeback_note(Writeback *writeback, int64_t offset, int64_t size);

/* The file has been synced, and may next be written from its start. */
void writeback_rewind(Writeback *writeback);

void writeback_stop(Writeback *writeback);

#endif
