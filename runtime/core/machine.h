/* What this process may use of the machine, given its affinity and its cgroup. */
#ifndef RUNTIME_CORE_MACHINE_H
#define RUNTIME_CORE_MACHINE_H

#include <stdint.h>

int64_t machine_processors(void);
int64_t machine_memory(void);

/* Never goes back; for measuring how long things take. */
int64_t machine_nanoseconds(void);

/* The same, but cheaper and up to a few milliseconds behind. */
int64_t machine_rough_nanoseconds(void);

#endif
