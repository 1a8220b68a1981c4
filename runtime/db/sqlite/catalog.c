#include "runtime/db/sqlite/catalog.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/core/path.h"
#include "runtime/core/run.h"
#include "runtime/db/sqlite/vfs.h"
#include "runtime/value/text.h"

#define EXTENSION ".db"

enum {
  CACHE_KIBIBYTES = 8192,
  NEW_PAGE_SIZE = 16384,
  TURN_PAUSE_MICROSECONDS = 10000,
  ROOM_FOR_A_TASK = 4 /* files that a task can attach when none can be detached */
};

typedef struct Location Location;

typedef struct CatalogFile {
  Catalog catalog;
  Location *location;
  dev_t device;
  ino_t inode;
  bool attached, dropped;
  int64_t last_use;
} CatalogFile;

typedef struct Catalogs {
  Arena arena;
  LIST(Location *) locations;
  LIST(CatalogFile *) files;
  int attached_count;
  int64_t uses;
} Catalogs;

struct Location {
  Catalogs *catalogs;
  Store *store;
  const char *path, *folder;
  bool is_folder, exclusive;
  CatalogFile *own_file; /* what `path` names, if it is no folder */
  StringList own_names;  /* the catalogs that it serves */
  LIST(CatalogFile *) known;
};

static bool same_name(Arena *arena, const char *left, const char *right) {
  if (text_is_ascii(left, strlen(left)))
    return strcasecmp(left, right) == 0;
  DtsxValue first = text_upper(arena, left, strlen(left));
  DtsxValue second = text_upper(arena, right, strlen(right));
  return first.size == second.size && memcmp(first.bytes, second.bytes, (size_t)first.size) == 0;
}

bool catalog_is_system(const char *name) {
  return !strcasecmp(name, "master") || !strcasecmp(name, "tempdb") || !strcasecmp(name, "msdb");
}

static DtsxStatus detach(DtsxEnv *env, CatalogFile *file) {
  TRY(store_execute(env, file->catalog.store, "DETACH %s", file->catalog.schema));
  file->attached = false;
  file->location->catalogs->attached_count--;
  return DTSX_OK;
}

static DtsxStatus make_room(DtsxEnv *env, const Catalogs *catalogs, Store *store, int wanted) {
  int limit = sqlite3_limit(store_handle(store), SQLITE_LIMIT_ATTACHED, -1);
  while (catalogs->attached_count + wanted > limit && !store_has_savepoints(store)) {
    CatalogFile *idlest = NULL;
    FOR_EACH(file, catalogs->files)
      if (file->attached && (!idlest || file->last_use < idlest->last_use))
        idlest = file;
    TRY(run_commit(env));
    if (idlest && idlest->attached)
      TRY(detach(env, idlest));
  }
  if (catalogs->attached_count < limit)
    return DTSX_OK;
  env_fail(env, DTSX_FAILED, DIAG_LIMIT, "a task or transaction uses more than %d catalogs", limit);
  env_hint(env, "serve some of them from one file, with --route 'SERVER/CATALOG=sqlite:FILE'");
  return DTSX_FAILED;
}

static DtsxStatus attach_file(DtsxEnv *env, CatalogFile *file) {
  Store *store = file->catalog.store;
  const char *schema = file->catalog.schema;
  TRY(make_room(env, file->location->catalogs, store, ROOM_FOR_A_TASK));
  TRY(store_execute(env, store, "ATTACH %Q AS %s", file->catalog.path, schema));
  sqlite3_file_control(store_handle(store), schema, VFS_LEND_DESCRIPTOR, &file->catalog.descriptor);
  file->attached = true;
  file->location->catalogs->attached_count++;
  TRY(store_execute(env, store,
                    "PRAGMA %s.page_size = %d; PRAGMA %s.cache_size = -%d;"
                    "PRAGMA %s.secure_delete = FAST",
                    schema, NEW_PAGE_SIZE, schema, CACHE_KIBIBYTES, schema));
  /* Inside a transaction SQLite keeps its default, FULL, which does not sync the folder. */
  if (sqlite3_get_autocommit(store_handle(store)))
    TRY(store_execute(env, store, "PRAGMA %s.synchronous = EXTRA", schema));
  return DTSX_OK;
}

DtsxStatus catalog_attach(DtsxEnv *env, Catalog *catalog) {
  CatalogFile *file = (CatalogFile *)catalog;
  store_lock(catalog->store);
  file->last_use = ++file->location->catalogs->uses;
  DtsxStatus status = file->attached ? DTSX_OK : attach_file(env, file);
  if (status != DTSX_OK)
    env_data(env, "%s", catalog->path);
  return store_unlock_with(catalog->store, status);
}

/* SQLite's own locks end with each commit group, and another run could then load a file that this
 * one has just found missing. flock is apart from them, so other programs are not kept out. */
static DtsxStatus wait_for_other_runs(DtsxEnv *env, int descriptor, const char *path) {
  enum { PAUSES_PER_SECOND = 1000000 / TURN_PAUSE_MICROSECONDS };
  const RunOptions *options = run_options(env->run);
  for (int pauses = 0; flock(descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK; pauses++) {
    TRY(run_check_cancelled(env));
    if (pauses == PAUSES_PER_SECOND && !options->quiet)
      diagnostic_print(&(Diagnostic){.code = DIAG_DATABASE_BUSY,
                                     .severity = SEVERITY_NOTE,
                                     .message = "waiting for another run to end",
                                     .data = path});
    if (pauses == STORE_PATIENCE_SECONDS * PAUSES_PER_SECOND && !options->shard_count) {
      env_fail(env, DTSX_FAILED, DIAG_DATABASE_BUSY, "another run still uses %s after %d seconds",
               path, STORE_PATIENCE_SECONDS);
      env_hint(env, "run again when it has ended");
      return DTSX_FAILED;
    }
    usleep(TURN_PAUSE_MICROSECONDS);
  }
  return DTSX_OK;
}

static CatalogFile *file_with_identity(const Catalogs *catalogs, const struct stat *identity) {
  FOR_EACH(file, catalogs->files)
    if (file->device == identity->st_dev && file->inode == identity->st_ino)
      return file;
  return NULL;
}

static DtsxStatus open_file(DtsxEnv *env, Location *location, const char *path, const char *name,
                            bool create, CatalogFile **file) {
  Catalogs *catalogs = location->catalogs;
  struct stat identity;
  if (stat(path, &identity) == 0 && (*file = file_with_identity(catalogs, &identity)))
    return DTSX_OK;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | (create ? O_CREAT : 0), 0666);
  if (descriptor < 0)
    return env_fail_errno(env, "open the database", path);
  store_adopt_descriptor(location->store, descriptor);
  if (fstat(descriptor, &identity))
    return env_fail_errno(env, "open the database", path);
  if (location->exclusive)
    TRY(wait_for_other_runs(env, descriptor, path));

  Arena *arena = &catalogs->arena;
  Catalog catalog = {.store = location->store,
                     .name = arena_string(arena, name),
                     .path = arena_string(arena, path),
                     .schema = arena_format(arena, "c%zu", catalogs->files.count + 1),
                     .descriptor = descriptor};
  *file = ARENA_NEW(arena, CatalogFile);
  **file = (CatalogFile){catalog, location, identity.st_dev, identity.st_ino, false, false, 0};
  LIST_ADD(arena, catalogs->files, *file);
  return DTSX_OK;
}

static const char *without_extension(Arena *arena, const char *file_name) {
  const char *dot = strrchr(file_name, '.');
  return dot ? arena_copy(arena, file_name, (size_t)(dot - file_name)) : file_name;
}

static int is_catalog_file(const struct dirent *entry) {
  const char *dot = strrchr(entry->d_name, '.');
  return dot && strcasecmp(dot, EXTENSION) == 0;
}

static DtsxStatus list_files(DtsxEnv *env, const Location *location, StringList *file_names) {
  struct dirent **entries;
  int count = scandir(location->folder, &entries, is_catalog_file, alphasort);
  if (count < 0)
    return env_fail_errno(env, "list", location->folder);
  for (int i = 0; i < count; i++) {
    LIST_ADD(&env->arena, *file_names, arena_string(&env->arena, entries[i]->d_name));
    free(entries[i]);
  }
  free(entries);
  return DTSX_OK;
}

static DtsxStatus open_in_folder(DtsxEnv *env, Location *location, const char *file_name,
                                 bool create, CatalogFile **file) {
  const char *path = arena_format(&env->arena, "%s/%s", location->folder, file_name);
  TRY(open_file(env, location, path, without_extension(&env->arena, file_name), create, file));
  LIST_ADD(&location->catalogs->arena, location->known, *file);
  return DTSX_OK;
}

static DtsxStatus create_file(DtsxEnv *env, Location *location, const char *name,
                              CatalogFile **file) {
  if (strchr(name, '/'))
    return env_fail(env, DTSX_FAILED, DIAG_NO_DATABASE, "\"%s\" cannot be the name of a file",
                    name);
  return open_in_folder(env, location, arena_format(&env->arena, "%s" EXTENSION, name), true, file);
}

static bool is_own_name(DtsxEnv *env, const Location *location, const char *name) {
  FOR_EACH(own_name, location->own_names)
    if (same_name(&env->arena, own_name, name))
      return true;
  return same_name(&env->arena, location->own_file->catalog.name, name);
}

/* Finds dropped ones too. */
static DtsxStatus find_file(DtsxEnv *env, Location *location, const char *name,
                            CatalogFile **file) {
  *file = location->own_file;
  if (*file && (catalog_is_system(name) || is_own_name(env, location, name)))
    return DTSX_OK;
  FOR_EACH(known, location->known)
    if (known->inode && same_name(&env->arena, known->catalog.name, name)) {
      *file = known;
      return DTSX_OK;
    }
  *file = NULL;
  StringList file_names = {0};
  TRY(list_files(env, location, &file_names));
  const char *match = NULL;
  FOR_EACH(file_name, file_names) {
    if (!same_name(&env->arena, without_extension(&env->arena, file_name), name))
      continue;
    if (match) {
      env_fail(env, DTSX_FAILED, DIAG_AMBIGUOUS_CATALOG, "both %s and %s in %s are catalog \"%s\"",
               match, file_name, location->folder, name);
      env_hint(env, "rename or remove one of them");
      return DTSX_FAILED;
    }
    match = file_name;
  }
  if (match)
    return open_in_folder(env, location, match, false, file);
  return catalog_is_system(name) ? create_file(env, location, name, file) : DTSX_OK;
}

static DtsxStatus find_catalog(DtsxEnv *env, Location *location, const char *name,
                               Catalog **found) {
  CatalogFile *file;
  *found = NULL;
  TRY(find_file(env, location, name, &file));
  if (!file || file->dropped)
    return DTSX_OK;
  *found = &file->catalog;
  return catalog_attach(env, *found);
}

static DtsxStatus create_catalog(DtsxEnv *env, Location *location, const char *name,
                                 Catalog **created) {
  CatalogFile *file;
  TRY(find_file(env, location, name, &file));
  if (!file)
    TRY(create_file(env, location, name, &file));
  file->dropped = false;
  *created = &file->catalog;
  return catalog_attach(env, *created);
}

static DtsxStatus fail_missing_file(DtsxEnv *env, const char *path) {
  env_fail(env, DTSX_FAILED, DIAG_NO_DATABASE, "the database %s does not exist", path);
  env_hint(env, "make it with `dtsxc sql --db %s SCRIPT`, or add --create-tables", path);
  return DTSX_FAILED;
}

static DtsxStatus fail_missing_catalog(DtsxEnv *env, const Location *location, const char *name) {
  fail_missing_file(env, arena_format(&env->arena, "%s/%s" EXTENSION, location->folder, name));
  if (location->own_file)
    env_data(env, "catalog \"%s\"; %s already serves \"%s\"", name, location->path,
             location->own_file->catalog.name);
  return DTSX_FAILED;
}

static DtsxStatus open_catalog(DtsxEnv *env, Location *location, const char *name, unsigned flags,
                               Catalog **catalog) {
  bool create = flags & CATALOG_CREATE;
  if (!location->own_file && access(location->path, F_OK) && errno == ENOENT) {
    if (!create)
      return fail_missing_file(env, location->path);
    if (location->is_folder && mkdir(location->path, 0777) && errno != EEXIST)
      return env_fail_errno(env, "create", location->path);
  }
  if (!location->is_folder && !location->own_file) {
    const char *stem = without_extension(&env->arena, path_name(location->path));
    TRY(open_file(env, location, location->path, stem, create, &location->own_file));
  }
  if (location->own_file && !catalog_is_system(name) &&
      (!location->own_names.count ||
       (flags & CATALOG_THIS_FILE && !is_own_name(env, location, name)))) {
    Arena *arena = &location->catalogs->arena;
    LIST_ADD(arena, location->own_names, arena_string(arena, name));
    location->own_file->catalog.name = location->own_names.items[0];
  }
  if (create)
    return create_catalog(env, location, name, catalog);
  TRY(find_catalog(env, location, name, catalog));
  return *catalog ? DTSX_OK : fail_missing_catalog(env, location, name);
}

/* One for each of the catalog's tables and views. */
static DtsxStatus list_drop_statements(DtsxEnv *env, const Catalog *catalog, StringList *drops) {
  const char *sql = arena_format(
      &env->arena,
      "SELECT format('DROP %%s IF EXISTS %s.\"%%w\"', type, name) FROM %s.sqlite_schema"
      " WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite!_%%' ESCAPE '!'",
      catalog->schema, catalog->schema);
  sqlite3_stmt *query;
  if (sqlite3_prepare_v2(store_handle(catalog->store), sql, -1, &query, NULL) != SQLITE_OK)
    return store_fail(env, catalog->store);
  while (sqlite3_step(query) == SQLITE_ROW)
    LIST_ADD(&env->arena, *drops,
             arena_string(&env->arena, (const char *)sqlite3_column_text(query, 0)));
  return sqlite3_finalize(query) == SQLITE_OK ? DTSX_OK : store_fail(env, catalog->store);
}

/* A rollback may have brought its tables back. */
static DtsxStatus remove_if_empty(DtsxEnv *env, CatalogFile *file) {
  StringList remaining = {0};
  file->dropped = false;
  TRY(list_drop_statements(env, &file->catalog, &remaining));
  if (remaining.count || file == file->location->own_file)
    return DTSX_OK;
  TRY(detach(env, file));
  file->inode = 0;
  return unlink(file->catalog.path) ? env_fail_errno(env, "remove", file->catalog.path) : DTSX_OK;
}

static DtsxStatus remove_dropped_files(DtsxEnv *env, void *state) {
  const Catalogs *catalogs = state;
  FOR_EACH(file, catalogs->files) {
    Store *store = file->catalog.store;
    store_lock(store);
    bool is_due = file->dropped && !store_has_savepoints(store);
    TRY(store_unlock_with(store, is_due ? remove_if_empty(env, file) : DTSX_OK));
  }
  return DTSX_OK;
}

static void close_catalogs(void *state) {
  arena_free(&((Catalogs *)state)->arena);
}

static const Service catalog_service = {.state_size = sizeof(Catalogs),
                                        .commit = remove_dropped_files,
                                        .commit_rank = RANK_AFTER_DATABASE,
                                        .close = close_catalogs};

static Location *location_at(Run *run, const char *path) {
  Catalogs *catalogs = run_service(run, &catalog_service);
  FOR_EACH(location, catalogs->locations)
    if (strcmp(location->path, path) == 0)
      return location;
  Arena *arena = &catalogs->arena;
  Location *location = ARENA_NEW(arena, Location);
  struct stat status;
  location->catalogs = catalogs;
  location->store = store_of_run(run);
  location->folder = location->path = arena_string(arena, path);
  location->is_folder =
      stat(path, &status) == 0 ? S_ISDIR(status.st_mode) : !strchr(basename(path), '.');
  if (!location->is_folder) {
    const char *slash = strrchr(path, '/');
    location->folder = slash ? arena_copy(arena, path, MAX((size_t)(slash - path), 1)) : ".";
  }
  LIST_ADD(arena, catalogs->locations, location);
  return location;
}

DtsxStatus catalog_open(DtsxEnv *env, const char *location, const char *name, unsigned flags,
                        Catalog **catalog) {
  Store *store = store_of_run(env->run);
  store_lock(store);
  Location *place = location_at(env->run, location);
  place->exclusive |= (flags & CATALOG_EXCLUSIVE) != 0;
  return store_unlock_with(
      store, open_catalog(env, place, name && *name ? name : "master", flags, catalog));
}

static Location *location_of(const Catalog *catalog) {
  return ((const CatalogFile *)catalog)->location;
}

DtsxStatus catalog_find(DtsxEnv *env, Catalog *from, const char *name, Catalog **found) {
  store_lock(from->store);
  return store_unlock_with(from->store, find_catalog(env, location_of(from), name, found));
}

DtsxStatus catalog_create(DtsxEnv *env, Catalog *from, const char *name, Catalog **created) {
  store_lock(from->store);
  return store_unlock_with(from->store, create_catalog(env, location_of(from), name, created));
}

static DtsxStatus empty_catalog(DtsxEnv *env, Catalog *catalog) {
  StringList drops = {0};
  TRY(catalog_attach(env, catalog));
  TRY(list_drop_statements(env, catalog, &drops));
  FOR_EACH(drop, drops)
    TRY(store_execute(env, catalog->store, "%s", drop));
  ((CatalogFile *)catalog)->dropped = true;
  return DTSX_OK;
}

DtsxStatus catalog_drop(DtsxEnv *env, Catalog *catalog) {
  store_lock(catalog->store);
  return store_unlock_with(catalog->store, empty_catalog(env, catalog));
}

static bool is_listed_by_file_name(DtsxEnv *env, const Location *location, const char *file_name) {
  if (location->own_file && strcmp(file_name, path_name(location->path)) == 0)
    return false;
  FOR_EACH(known, location->known)
    if (known->dropped &&
        same_name(&env->arena, known->catalog.name, without_extension(&env->arena, file_name)))
      return false;
  return true;
}

DtsxStatus catalog_list(DtsxEnv *env, Catalog *from, StringList *names) {
  const Location *location = location_of(from);
  StringList file_names = {0};
  TRY(list_files(env, location, &file_names));
  store_lock(from->store);
  if (location->own_file && !location->own_file->dropped)
    LIST_ADD(&env->arena, *names, location->own_file->catalog.name);
  FOR_EACH(file_name, file_names)
    if (is_listed_by_file_name(env, location, file_name))
      LIST_ADD(&env->arena, *names, without_extension(&env->arena, file_name));
  return store_unlock_with(from->store, DTSX_OK);
}
