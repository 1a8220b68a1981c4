/* "." and ".." are resolved in the text first, as Windows does, so a path cannot climb out of the
 * folder that its prefix maps to. */
#include "runtime/core/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <utf8proc.h>

#include "runtime/core/letter_case.h"
#include "runtime/core/run.h"

static const char separators[] = "\\/";

const char *path_name(const char *path) {
  const char *name = path + strlen(path);
  while (name > path && name[-1] != '/' && name[-1] != '\\')
    name--;
  return name;
}

static bool same_name(const char *a, const char *b) {
  if (strcmp(a, b) == 0)
    return true;
  while (*a && *b) {
    utf8proc_int32_t x = 0, y = 0;
    utf8proc_ssize_t a_size = utf8proc_iterate((const utf8proc_uint8_t *)a, -1, &x);
    utf8proc_ssize_t b_size = utf8proc_iterate((const utf8proc_uint8_t *)b, -1, &y);
    if (a_size < 0 || b_size < 0)
      return false;
    if (x != y && utf8proc_toupper(x) != utf8proc_toupper(y))
      return false;
    a += a_size;
    b += b_size;
  }
  return *a == *b;
}

/* The first part is the root: "C:", "\\" for a share, "/" for Linux, or "." if it is relative. */
static StringList split(Arena *arena, const char *path) {
  const char *root = ".";
  if (strncmp(path, "\\\\?\\", 4) == 0 && path[4] && path[5] == ':')
    path += 4;
  if (isalpha((unsigned char)path[0]) && path[1] == ':') {
    root = arena_copy(arena, path, 2);
    path += 2;
  } else if (strspn(path, separators) >= 2) {
    root = "\\\\";
  } else if (strspn(path, separators) == 1) {
    root = path[0] == '/' ? "/" : "\\";
  }
  StringList parts = {0};
  LIST_ADD(arena, parts, root);
  for (char *rest = arena_string(arena, path), *part; (part = strsep(&rest, separators));) {
    bool climbs = strcmp(part, "..") == 0;
    if (climbs && parts.count > 1 && strcmp(parts.items[parts.count - 1], "..") != 0)
      parts.count--;
    else if (climbs ? *root == '.' : *part && strcmp(part, ".") != 0)
      LIST_ADD(arena, parts, part);
  }
  return parts;
}

static bool starts_with(const StringList *parts, const StringList *prefix) {
  if (prefix->count > parts->count)
    return false;
  for (size_t i = 0; i < prefix->count; i++)
    if (!same_name(parts->items[i], prefix->items[i]))
      return false;
  return prefix->count == parts->count || strcmp(parts->items[prefix->count], "..") != 0;
}

static const char *join(Arena *arena, const char *folder, const char *name) {
  return arena_join(arena, folder, *path_name(folder) ? "/" : "", name);
}

static const char *locate(DtsxEnv *env, const char *folder, const StringList *parts, size_t first) {
  Arena *arena = &env->arena;
  struct stat status;
  const char *path = folder;
  for (size_t i = first; i < parts->count; i++)
    path = join(arena, path, parts->items[i]);
  if (lstat(path, &status) == 0)
    return path;
  for (size_t i = first; i < parts->count; i++, folder = path) {
    path = join(arena, folder, parts->items[i]);
    if (lstat(path, &status) != 0)
      path = join(arena, folder, name_on_disk(env, folder, parts->items[i]));
  }
  return path;
}

/* Whether the path, or the nearest folder of it that exists, really lies in a mapped folder. */
static bool is_in_mapped_folder(DtsxEnv *env, const char *local) {
  char *existing = arena_string(&env->arena, local), *slash = NULL;
  struct stat status;
  while (lstat(existing, &status) != 0 && (slash = strrchr(existing, '/')) && slash != existing)
    *slash = '\0';
  char *real = realpath(existing, NULL);
  bool inside = false;
  FOR_EACH(map, run_options(env->run)->maps) {
    char *folder = realpath(map.value, NULL);
    size_t size = folder ? strlen(folder) : 0;
    inside |= real && folder && strncmp(real, folder, size) == 0 &&
              (size == 1 || real[size] == '/' || !real[size]);
    /* A mapped folder that is missing is reported by whatever opens it. */
    inside |= !folder && strncmp(local, map.value, strlen(map.value)) == 0 &&
              !strstr(local + strlen(map.value), "/..");
    free(folder);
  }
  free(real);
  return inside;
}

Path path_given(DtsxEnv *env, const char *written, const char *local) {
  bool same = strcmp(written, local) == 0 || !*written;
  return (Path){
      written, local,
      same ? local
           : arena_join(&env->arena, arena_join(&env->arena, written, " (", local), ")", "")};
}

Path path_inside(DtsxEnv *env, const Path *folder, const char *name) {
  const char *separator = !*path_name(folder->written)                                    ? ""
                          : strchr(folder->written, '\\') || strchr(folder->written, ':') ? "\\"
                                                                                          : "/";
  return path_given(env, arena_join(&env->arena, folder->written, separator, name),
                    locate(env, folder->local, &(StringList){&name, 1}, 0));
}

static DtsxStatus unmapped(DtsxEnv *env, const char *written) {
  env_fail(env, DTSX_FAILED, DIAG_UNMAPPED_PATH, "no --map covers %s", written);
  int folder = (int)(path_name(written) - written);
  env_hint(env, "add --map '%.*s=FOLDER'", folder > 3 ? folder - 1 : (int)strlen(written), written);
  return DTSX_FAILED;
}

DtsxStatus path_resolve(DtsxEnv *env, const char *written, Path *path) {
  const RunOptions *options = run_options(env->run);
  if (!*written)
    return env_fail(env, DTSX_FAILED, DIAG_FILE_ACCESS, "the file name is empty");
  TRY(run_flush(env));
  StringList parts = split(&env->arena, written);
  const char *folder = NULL;
  size_t matched = 1;
  FOR_EACH(map, options->maps) {
    StringList prefix = split(&env->arena, map.name);
    if (prefix.count >= matched && starts_with(&parts, &prefix)) {
      folder = *map.value ? map.value : ".";
      matched = prefix.count;
    }
  }
  if (!folder && !strchr("/.", *parts.items[0]))
    return unmapped(env, written);
  *path = path_given(env, written, locate(env, folder ? folder : parts.items[0], &parts, matched));
  if (!options->sandbox || is_in_mapped_folder(env, path->local))
    return DTSX_OK;
  env_fail(env, DTSX_FAILED, DIAG_SANDBOX, "%s is outside the mapped folders", path->shown);
  env_hint(env, "under --sandbox, every file needs a --map");
  return DTSX_FAILED;
}

bool is_windows_path(const char *path) {
  return (isalpha((unsigned char)path[0]) && path[1] == ':' && strspn(path + 2, separators)) ||
         strncmp(path, "\\\\", 2) == 0;
}
