/* The files that a run has finished and the disk may not hold yet; run_sync sends them there.
 *
 * A sync takes longer than a small package, so it waits until something depends on it. */
#ifndef RUNTIME_FILES_UNSYNCED_H
#define RUNTIME_FILES_UNSYNCED_H

#include "runtime/core/run.h"

/* On any thread. The file's entry in its folder is synced too. */
void unsynced_add(Run *run, const char *local_path);

#endif
