/* Pages wait only where an operating system could keep them waiting too: until the next sync. Those
 * that cannot be written stay, so that sync fails and SQLite rolls back. Rollback journals are
 * never held up. Nor is a database in WAL mode, whose checkpoints may publish pages without a sync,
 * but for the whole checkpoint that its last connection makes. Its log is: each commit syncs that
 * before it tells other programs of the new frames. */
#include "runtime/db/sqlite/vfs.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/memory.h"
#include "runtime/db/sqlite/writeback.h"

enum { JOINED_BYTES = 1 << 16, WAL_WRITE_LOCK = 0 };

/* It lies after the real layer's own part of the file. */
typedef struct Joiner {
  const sqlite3_io_methods *real;
  sqlite3_io_methods methods;
  bool is_in_wal_mode, is_log, is_exclusive;
  Writeback writeback;
  sqlite3_file *partner; /* a database's log, or a log's database, while both are open */
  sqlite3_int64 offset;
  int size;
  char *bytes; /* JOINED_BYTES of them */
} Joiner;

static sqlite3_vfs *real_vfs;

static Joiner *joiner_of(sqlite3_file *file) {
  return (Joiner *)((char *)file + real_vfs->szOsFile);
}

static int write_now(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
  Joiner *joiner = joiner_of(file);
  int result = joiner->real->xWrite(file, bytes, size, offset);
  writeback_note(&joiner->writeback, offset, size);
  return result;
}

static int flush(sqlite3_file *file) {
  Joiner *joiner = joiner_of(file);
  int result =
      joiner->size ? write_now(file, joiner->bytes, joiner->size, joiner->offset) : SQLITE_OK;
  if (result == SQLITE_OK)
    joiner->size = 0;
  return result;
}

static int write_joined(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
  Joiner *joiner = joiner_of(file);
  /* The kernel is fastest with writes that are aligned to their size. */
  bool joins = offset == joiner->offset + joiner->size && offset % JOINED_BYTES != 0 &&
               joiner->size + size <= JOINED_BYTES;
  int result = joins ? SQLITE_OK : flush(file);
  if (result != SQLITE_OK)
    return result;
  if ((joiner->is_in_wal_mode && !joiner->is_exclusive) || size >= JOINED_BYTES)
    return write_now(file, bytes, size, offset);
  if (!joiner->size)
    joiner->offset = offset;
  memcpy(joiner->bytes + joiner->size, bytes, (size_t)size);
  joiner->size += size;
  return SQLITE_OK;
}

static int read_after_writes(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset) {
  const Joiner *joiner = joiner_of(file);
  int result = offset + size > joiner->offset ? flush(file) : SQLITE_OK;
  return result == SQLITE_OK ? joiner->real->xRead(file, bytes, size, offset) : result;
}

/* A rollback after a full disk starts here, and must not need room. */
static int truncate_file(sqlite3_file *file, sqlite3_int64 size) {
  Joiner *joiner = joiner_of(file);
  joiner->size = (int)MAX(MIN(joiner->size, size - joiner->offset), 0);
  return joiner->real->xTruncate(file, size);
}

static int measure_file(sqlite3_file *file, sqlite3_int64 *size) {
  const Joiner *joiner = joiner_of(file);
  int result = joiner->real->xFileSize(file, size);
  if (joiner->size)
    *size = MAX(*size, joiner->offset + joiner->size);
  return result;
}

static int sync_file(sqlite3_file *file, int flags) {
  int result = flush(file);
  writeback_rewind(&joiner_of(file)->writeback);
  return result == SQLITE_OK ? joiner_of(file)->real->xSync(file, flags) : result;
}

/* SQLite sends this before each commit, even where it does not sync. */
static int control_file(sqlite3_file *file, int operation, void *argument) {
  if (operation == VFS_LEND_DESCRIPTOR) {
    joiner_of(file)->writeback.descriptor = *(const int *)argument;
    return SQLITE_OK;
  }
  int result = operation == SQLITE_FCNTL_SYNC ? flush(file) : SQLITE_OK;
  return result == SQLITE_OK ? joiner_of(file)->real->xFileControl(file, operation, argument)
                             : result;
}

/* Pages that still wait belong to a transaction that failed, and must not be written later. */
static void end_writing(sqlite3_file *file) {
  flush(file);
  joiner_of(file)->size = 0;
}

static int lock_file(sqlite3_file *file, int level) {
  Joiner *joiner = joiner_of(file);
  int result = joiner->real->xLock(file, level);
  joiner->is_exclusive |= result == SQLITE_OK && level == SQLITE_LOCK_EXCLUSIVE;
  return result;
}

static int unlock_file(sqlite3_file *file, int level) {
  joiner_of(file)->is_exclusive = false;
  end_writing(file);
  return joiner_of(file)->real->xUnlock(file, level);
}

static int lock_wal_index(sqlite3_file *file, int offset, int count, int flags) {
  const Joiner *joiner = joiner_of(file);
  if (joiner->partner && flags == (SQLITE_SHM_UNLOCK | SQLITE_SHM_EXCLUSIVE) &&
      offset == WAL_WRITE_LOCK)
    end_writing(joiner->partner);
  return joiner->real->xShmLock(file, offset, count, flags);
}

/* It comes before new frames are published, even where SQLite is built not to sync its log. */
static void order_wal_index(sqlite3_file *file) {
  const Joiner *joiner = joiner_of(file);
  if (joiner->partner)
    flush(joiner->partner);
  joiner->real->xShmBarrier(file);
}

static int map_wal_index(sqlite3_file *file, int region, int size, int extends,
                         void volatile **memory) {
  Joiner *joiner = joiner_of(file);
  joiner->is_in_wal_mode = true;
  return joiner->real->xShmMap(file, region, size, extends, memory);
}

static int close_file(sqlite3_file *file) {
  Joiner *joiner = joiner_of(file);
  if (joiner->partner)
    joiner_of(joiner->partner)->partner = NULL;
  writeback_stop(&joiner->writeback);
  if (joiner->is_log && joiner->writeback.descriptor >= 0)
    close(joiner->writeback.descriptor);
  free(joiner->bytes);
  return joiner->real->xClose(file);
}

/* On other devices, SQLite pads a commit with frames that it writes after the sync. */
static bool is_joinable_log(const char *name, int flags) {
  sqlite3_file *database = flags & SQLITE_OPEN_WAL ? sqlite3_database_file_object(name) : NULL;
  return database &&
         database->pMethods->xDeviceCharacteristics(database) & SQLITE_IOCAP_POWERSAFE_OVERWRITE;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *given_flags) {
  (void)vfs;
  int result = real_vfs->xOpen(real_vfs, name, file, flags, given_flags);
  if (result != SQLITE_OK || !(flags & SQLITE_OPEN_MAIN_DB || is_joinable_log(name, flags)))
    return result;
  Joiner *joiner = joiner_of(file);
  *joiner = (Joiner){.real = file->pMethods,
                     .methods = *file->pMethods,
                     .writeback.descriptor = -1,
                     .bytes = memory_alloc(JOINED_BYTES)};
  joiner->methods.iVersion = MIN(joiner->methods.iVersion, 2); /* no mapped reads */
  joiner->methods.xClose = close_file;
  joiner->methods.xWrite = write_joined;
  joiner->methods.xRead = read_after_writes;
  joiner->methods.xTruncate = truncate_file;
  joiner->methods.xFileSize = measure_file;
  joiner->methods.xSync = sync_file;
  joiner->methods.xFileControl = control_file;
  joiner->methods.xLock = lock_file;
  joiner->methods.xUnlock = unlock_file;
  joiner->methods.xShmMap = joiner->methods.xShmMap ? map_wal_index : NULL;
  joiner->methods.xShmLock = lock_wal_index;
  joiner->methods.xShmBarrier = order_wal_index;
  if (flags & SQLITE_OPEN_WAL) {
    joiner->is_log = true;
    joiner->writeback.descriptor = open(name, O_RDONLY | O_CLOEXEC);
    joiner->partner = sqlite3_database_file_object(name);
    joiner_of(joiner->partner)->partner = file;
  }
  file->pMethods = &joiner->methods;
  return SQLITE_OK;
}

void register_joining_vfs(void) {
  static sqlite3_vfs vfs;
  real_vfs = sqlite3_vfs_find(NULL);
  vfs = *real_vfs;
  vfs.zName = JOINING_VFS;
  vfs.szOsFile += (int)sizeof(Joiner);
  vfs.xOpen = open_file;
  sqlite3_vfs_register(&vfs, false);
}
