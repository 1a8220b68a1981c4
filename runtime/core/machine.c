#include "runtime/core/machine.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "runtime/base/buffer.h"

enum { LARGEST_CONTROL_FILE = 64 << 10 };

/* The smallest limit in this cgroup (version 2) file, from the process's group up to the root.
 * cpu.max holds a quota and a period, which give the limit as their quotient. */
static int64_t cgroup_limit(const char *name, int64_t limit) {
  Buffer groups = {0}, text = {0};
  buffer_read_file(&groups, "/proc/self/cgroup", LARGEST_CONTROL_FILE);
  char *group = strstr(buffer_string(&groups), "0::/");
  if (group) {
    group += strlen("0::");
    group[strcspn(group, "\n")] = '\0';
  }
  while (group) {
    char *path = memory_format("/sys/fs/cgroup%s/%s", group, name), *end = NULL;
    text.size = 0;
    buffer_read_file(&text, path, LARGEST_CONTROL_FILE);
    free(path);
    int64_t quota = strtoll(buffer_string(&text), &end, 10), period = strtoll(end, NULL, 10);
    if (quota > 0)
      limit = MIN(limit, period > 0 ? (quota + period - 1) / period : quota);
    char *slash = strrchr(group, '/');
    if (slash && slash[1])
      *slash = '\0';
    else
      group = NULL;
  }
  buffer_free(&groups);
  buffer_free(&text);
  return limit;
}

int64_t machine_processors(void) {
  static _Atomic int64_t count;
  if (!count) {
    cpu_set_t allowed;
    bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    count = cgroup_limit("cpu.max", known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN));
  }
  return count;
}

int64_t machine_memory(void) {
  return cgroup_limit("memory.max", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

static int64_t read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t machine_nanoseconds(void) {
  return read_clock(CLOCK_MONOTONIC);
}

int64_t machine_rough_nanoseconds(void) {
  return read_clock(CLOCK_MONOTONIC_COARSE);
}
