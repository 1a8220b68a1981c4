/* Each new file needs its folder listed, in case it is there under another spelling. For a loop
 * that fills a large folder that would be quadratic, so such a listing is kept for a time in
 * proportion to what it cost, with the names that the run has asked for since. */
#include "runtime/core/letter_case.h"

#include <dirent.h>
#include <pthread.h>
#include <sys/stat.h>

#include "runtime/base/map.h"
#include "runtime/core/machine.h"
#include "runtime/core/run.h"
#include "runtime/value/text.h"

enum { SMALLEST_KEPT_FOLDER = 64, LIFETIME_PER_COST = 50 };

typedef struct Folder {
  Arena arena;
  Map spellings; /* by the name in upper case */
  int64_t expiry;
} Folder;

typedef struct Folders {
  pthread_mutex_t lock;
  Arena arena;
  Map by_path;
} Folders;

static void forget_folders(void *state) {
  Folders *folders = state;
  for (size_t i = 0; i < folders->by_path.capacity; i++)
    if (folders->by_path.entries[i].value)
      arena_free(&((Folder *)folders->by_path.entries[i].value)->arena);
  arena_free(&folders->arena);
  folders->by_path = (Map){0};
}

static const Service folders_service = {
    .state_size = sizeof(Folders), .open = service_open_lock, .close = forget_folders};

static void **spelling_of(Folder *folder, const char *name) {
  DtsxValue upper = text_upper(&folder->arena, name, strlen(name));
  return map_entry(&folder->arena, &folder->spellings, upper.bytes, (size_t)upper.size);
}

static void list(Folder *folder, const char *path) {
  int64_t start = machine_nanoseconds();
  arena_reset(&folder->arena);
  folder->spellings = (Map){0};
  DIR *listing = opendir(path);
  if (!listing)
    return;
  for (const struct dirent *entry; (entry = readdir(listing));) {
    void **first = spelling_of(folder, entry->d_name);
    if (!*first || strcmp(entry->d_name, *first) < 0)
      *first = arena_string(&folder->arena, entry->d_name);
  }
  closedir(listing);
  folder->expiry = start + (machine_nanoseconds() - start) * LIFETIME_PER_COST;
}

static const char *look_up(DtsxEnv *env, Folder *folder, const char *path, const char *name) {
  void **spelling = spelling_of(folder, name);
  struct stat status;
  if (!*spelling ||
      lstat(arena_format(&env->arena, "%s/%s", path, (char *)*spelling), &status) != 0)
    *spelling = arena_string(&folder->arena, name);
  return arena_string(&env->arena, *spelling);
}

const char *name_on_disk(DtsxEnv *env, const char *folder, const char *name) {
  Folders *folders = run_service(env->run, &folders_service);
  pthread_mutex_lock(&folders->lock);
  Folder fresh = {0}, *kept = map_get(&folders->by_path, folder), *listed = kept ? kept : &fresh;
  if (machine_nanoseconds() > listed->expiry)
    list(listed, folder);
  name = look_up(env, listed, folder, name);
  if (fresh.spellings.count >= SMALLEST_KEPT_FOLDER)
    map_put(&folders->arena, &folders->by_path, folder,
            memcpy(ARENA_NEW(&folders->arena, Folder), &fresh, sizeof fresh));
  else
    arena_free(&fresh.arena);
  pthread_mutex_unlock(&folders->lock);
  return name;
}

void names_on_disk_changed(Run *run) {
  Folders *folders = run_service(run, &folders_service);
  pthread_mutex_lock(&folders->lock);
  forget_folders(folders);
  pthread_mutex_unlock(&folders->lock);
}
