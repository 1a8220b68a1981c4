#include "runtime/files/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/files/output.h"

enum { COPY_SIZE = 1 << 20 };

bool path_is_folder(const Path *path) {
  struct stat status;
  return stat(path->local, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_exists(const Path *path) {
  struct stat status;
  return lstat(path->local, &status) == 0;
}

static bool is_same_file(const Path *a, const Path *b) {
  struct stat x, y;
  return stat(a->local, &x) == 0 && stat(b->local, &y) == 0 && x.st_dev == y.st_dev &&
         x.st_ino == y.st_ino;
}

static DtsxStatus check_transfer(DtsxEnv *env, const char *action, const Path *from, const Path *to,
                                 bool overwrite) {
  if (access(from->local, F_OK) != 0)
    return env_fail_errno(env, action, from->shown);
  if (path_is_folder(from))
    return env_fail(env, DTSX_FAILED, DIAG_FILE_ACCESS, "cannot %s %s: it is a folder", action,
                    from->shown);
  if (overwrite || !path_exists(to))
    return DTSX_OK;
  env_fail(env, DTSX_FAILED, DIAG_FILE_EXISTS, "cannot %s %s: %s is there already", action,
           from->shown, to->shown);
  env_hint(env, "remove it, or let the task overwrite its destination");
  return DTSX_FAILED;
}

static DtsxStatus copy_contents(DtsxEnv *env, int input, const Path *from, Output *output) {
  char *bytes = memory_alloc(COPY_SIZE);
  DtsxStatus status = DTSX_OK;
  for (ssize_t got; status == DTSX_OK && (got = read(input, bytes, COPY_SIZE)) != 0;) {
    status = got < 0 ? env_fail_errno(env, "read", from->shown)
                     : output_write(env, output, bytes, (size_t)got);
    if (status == DTSX_OK)
      status = run_check_cancelled(env);
  }
  free(bytes);
  return status == DTSX_OK ? output_keep(env, output) : status;
}

DtsxStatus file_copy(DtsxEnv *env, const Path *from, const Path *to, bool overwrite) {
  TRY(check_transfer(env, "copy", from, to, overwrite));
  if (is_same_file(from, to))
    return env_fail(env, DTSX_FAILED, DIAG_FILE_EXISTS, "cannot copy %s onto itself", from->shown);
  int input = open(from->local, O_RDONLY | O_CLOEXEC);
  if (input < 0)
    return env_fail_errno(env, "read", from->shown);
  bool is_new = !path_exists(to);
  Output *output = NULL;
  DtsxStatus status = output_open(env, to, OUTPUT_REPLACE, &output);
  if (status == DTSX_OK)
    status = copy_contents(env, input, from, output);
  output_close(output);
  struct stat original;
  if (status == DTSX_OK && fstat(input, &original) == 0) {
    /* Some shares refuse these two, and the contents are what matters. */
    utimensat(AT_FDCWD, to->local, (struct timespec[]){original.st_atim, original.st_mtim}, 0);
    if (is_new)
      chmod(to->local, original.st_mode & ACCESSPERMS);
  }
  close(input);
  return status;
}

DtsxStatus file_move(DtsxEnv *env, const Path *from, const Path *to, bool overwrite) {
  const char *target = to->local;
  if (is_same_file(from, to)) {
    /* Only the name's letter case can change. */
    target = arena_format(&env->arena, "%.*s%s", (int)(path_name(target) - target), target,
                          path_name(to->written));
    overwrite = true;
  }
  TRY(check_transfer(env, "move", from, to, overwrite));
  TRY(run_commit(env));
  if (rename(from->local, target) == 0)
    return DTSX_OK;
  if (errno != EXDEV)
    return env_fail(env, DTSX_FAILED, DIAG_FILE_ACCESS, "cannot move %s to %s: %s", from->shown,
                    to->shown, strerror(errno));
  TRY(file_copy(env, from, to, overwrite));
  return file_delete(env, from);
}

DtsxStatus file_delete(DtsxEnv *env, const Path *path) {
  if (!path_exists(path))
    return DTSX_OK;
  TRY(run_commit(env));
  return unlink(path->local) == 0 ? DTSX_OK : env_fail_errno(env, "delete", path->shown);
}

DtsxStatus file_set_read_only(DtsxEnv *env, const Path *path, bool read_only) {
  struct stat status;
  if (stat(path->local, &status) != 0 ||
      chmod(path->local, read_only ? status.st_mode & ~(mode_t)(S_IWUSR | S_IWGRP | S_IWOTH)
                                   : status.st_mode | S_IWUSR) != 0)
    return env_fail_errno(env, "set the attributes of", path->shown);
  return DTSX_OK;
}

DtsxStatus folder_create(DtsxEnv *env, const Path *path) {
  char *local = arena_format(&env->arena, "%s/", path->local);
  for (char *slash = local; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    if (access(local, F_OK) != 0 && mkdir(local, ACCESSPERMS) != 0 && errno != EEXIST)
      return env_fail_errno(env, "create the folder", path->shown);
  }
  errno = ENOTDIR;
  return path_is_folder(path) ? DTSX_OK : env_fail_errno(env, "create the folder", path->shown);
}

static int is_not_dots(const struct dirent *entry) {
  return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static DtsxStatus list_entries(DtsxEnv *env, const Path *folder, StringList *names) {
  struct dirent **entries = NULL;
  int count = scandir(folder->local, &entries, is_not_dots, alphasort);
  if (count < 0)
    return env_fail_errno(env, "read the folder", folder->shown);
  for (int i = 0; i < count; i++) {
    LIST_ADD(&env->arena, *names, arena_string(&env->arena, entries[i]->d_name));
    free(entries[i]);
  }
  free(entries);
  return DTSX_OK;
}

static mode_t own_type(const Path *path) {
  struct stat status;
  return lstat(path->local, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

static DtsxStatus copy_link(DtsxEnv *env, const Path *from, const Path *to, bool overwrite) {
  char target[PATH_MAX] = "";
  if (overwrite)
    TRY(file_delete(env, to));
  if (readlink(from->local, target, sizeof target - 1) < 0 || symlink(target, to->local) != 0)
    return env_fail_errno(env, "copy the link", from->shown);
  return DTSX_OK;
}

/* Recursion is bounded by PATH_MAX. */
static DtsxStatus copy_entries(DtsxEnv *env, const Path *from, const Path *to, bool overwrite) {
  StringList names = {0};
  TRY(list_entries(env, from, &names));
  TRY(folder_create(env, to));
  FOR_EACH(name, names) {
    Path source = path_inside(env, from, name), target = path_inside(env, to, name);
    mode_t type = own_type(&source);
    if (type != S_IFLNK && own_type(&target) == S_IFLNK)
      TRY(path_resolve(env, target.written, &target)); /* it may lead out of the sandbox */
    TRY((type == S_IFDIR   ? copy_entries
         : type == S_IFLNK ? copy_link
                           : file_copy)(env, &source, &target, overwrite));
  }
  return DTSX_OK;
}

/* Whether `inner`, which need not exist, is `outer` or lies in it. */
static bool lies_within(DtsxEnv *env, const Path *inner, const Path *outer) {
  char *local = arena_string(&env->arena, inner->local);
  for (char *slash; !is_same_file(&(Path){.local = local}, outer); *slash = '\0')
    if (!(slash = strrchr(local, '/')))
      return false;
  return true;
}

DtsxStatus folder_copy(DtsxEnv *env, const Path *from, const Path *to, bool overwrite) {
  if (lies_within(env, to, from))
    return env_fail(env, DTSX_FAILED, DIAG_FILE_ACCESS, "cannot put %s inside itself, at %s",
                    from->shown, to->shown);
  return copy_entries(env, from, to, overwrite);
}

DtsxStatus folder_move(DtsxEnv *env, const Path *from, const Path *to, bool overwrite) {
  TRY(run_commit(env));
  if (path_is_folder(from) && !path_exists(to) && rename(from->local, to->local) == 0)
    return DTSX_OK;
  if (lies_within(env, from, to))
    return env_fail(env, DTSX_FAILED, DIAG_FILE_ACCESS, "cannot move %s into %s, which holds it",
                    from->shown, to->shown);
  TRY(folder_copy(env, from, to, overwrite));
  TRY(folder_empty(env, from));
  return folder_delete(env, from);
}

DtsxStatus folder_empty(DtsxEnv *env, const Path *path) {
  TRY(run_commit(env));
  StringList names = {0};
  TRY(list_entries(env, path, &names));
  FOR_EACH(name, names) {
    Path entry = path_inside(env, path, name);
    if (own_type(&entry) == S_IFDIR)
      TRY(folder_empty(env, &entry));
    if (remove(entry.local) != 0)
      return env_fail_errno(env, "delete", entry.shown);
  }
  return DTSX_OK;
}

DtsxStatus folder_delete(DtsxEnv *env, const Path *path) {
  return rmdir(path->local) == 0 ? DTSX_OK : env_fail_errno(env, "delete the folder", path->shown);
}
