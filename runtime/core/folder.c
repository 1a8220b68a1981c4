#include "runtime/core/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <utf8proc.h>

#include "runtime/files/journal.h"
#include "runtime/value/text.h"

enum { SHORT_STEM = 6, SHORT_EXTENSION = 3 };

/* A name in upper-case UTF-16, which is how NTFS compares. */
typedef struct Folded {
  uint16_t units[NAME_MAX + 2];
  size_t size;
} Folded;

typedef struct Name {
  const char *text;
  const uint16_t *key; /* ends with 0 */
} Name;

typedef LIST(Name) NameList;

static void fold(const char *text, Folded *folded) {
  folded->size = 0;
  while (*text && folded->size < NAME_MAX) {
    if ((unsigned char)*text < 0x80) {
      folded->units[folded->size++] = (uint16_t)character_upper(*text++);
      continue;
    }
    utf8proc_int32_t character = 0;
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &character);
    character = size > 0 ? character : (unsigned char)*text;
    text += MAX(size, 1);
    if (character > 0xFFFF) {
      folded->units[folded->size++] = (uint16_t)(0xD7C0 + (character >> 10));
      folded->units[folded->size++] = (uint16_t)(0xDC00 + (character & 0x3FF));
    } else {
      folded->units[folded->size++] = (uint16_t)utf8proc_toupper(character);
    }
  }
  folded->units[folded->size] = 0;
}

/* `rest[j]` says whether what follows in the mask matches the name from j on. A "?" may match
 * nothing before a dot or the end, and a dot may match the end if only wildcards follow it. */
static bool folded_matches(const Folded *mask, const Folded *name) {
  bool rest[COUNT_OF(name->units) + 1] = {false};
  size_t end = name->size;
  rest[end] = true;
  bool wants_no_extension =
      mask->size > 1 && mask->units[mask->size - 1] == '.' && mask->units[mask->size - 2] == '*';
  for (size_t i = mask->size; i-- > 0;) {
    uint16_t wanted = mask->units[i];
    if (wanted == '*') {
      for (size_t j = end; j-- > 0;)
        rest[j] |= rest[j + 1] && !(wants_no_extension && name->units[j] == '.');
      continue;
    }
    for (size_t j = 0; j < end; j++) {
      bool skips = wanted == '?' && name->units[j] == '.';
      rest[j] = skips ? rest[j] : rest[j + 1] && (wanted == '?' || wanted == name->units[j]);
    }
    rest[end] &= wanted == '?' || wanted == '.';
  }
  return rest[0];
}

bool mask_matches(const char *mask, const char *name) {
  Folded folded_mask, folded_name;
  fold(mask, &folded_mask);
  fold(name, &folded_name);
  return folded_matches(&folded_mask, &folded_name);
}

/* Only the cut extension is imitated: the number after the tilde depends on the disk's history. */
static bool short_name_matches(Arena *arena, const char *mask, const char *name) {
  const char *wanted = strrchr(mask, '.'), *dot = strrchr(name, '.');
  if (!wanted || !dot || dot == name || strlen(dot + 1) <= SHORT_EXTENSION ||
      strlen(wanted + 1) != SHORT_EXTENSION || !strchr(mask, '*'))
    return false;
  int stem = (int)MIN(strcspn(name, "."), SHORT_STEM);
  return mask_matches(mask,
                      arena_format(arena, "%.*s~~.%.*s", stem, name, SHORT_EXTENSION, dot + 1));
}

static int compare_names(const void *left, const void *right) {
  const Name *a = left, *b = right;
  size_t i = 0;
  while (a->key[i] && a->key[i] == b->key[i])
    i++;
  return a->key[i] != b->key[i] ? a->key[i] - b->key[i] : strcmp(a->text, b->text);
}

static void add_name(Arena *arena, NameList *list, const char *text) {
  Folded folded;
  fold(text, &folded);
  size_t size = (folded.size + 1) * sizeof *folded.units;
  LIST_ADD(arena, *list,
           (Name){arena_string(arena, text), memcpy(arena_alloc(arena, size), folded.units, size)});
}

static void sort_names(NameList *list) {
  if (list->count)
    qsort(list->items, list->count, sizeof *list->items, compare_names);
}

/* A link to a file is a file, but a link to a folder is not followed: it may lead in a circle. */
static DtsxStatus read_names(DtsxEnv *env, const Path *folder, NameList *files, NameList *folders) {
  DIR *listing = opendir(folder->local);
  if (!listing)
    return env_fail_errno(env, "list the folder", folder->shown);
  for (const struct dirent *entry; (entry = readdir(listing));) {
    if (strncmp(entry->d_name, HIDDEN_FILE_PREFIX, strlen(HIDDEN_FILE_PREFIX)) == 0)
      continue;
    bool is_file = entry->d_type == DT_REG, is_folder = entry->d_type == DT_DIR;
    struct stat status;
    if (!is_file && !is_folder && fstatat(dirfd(listing), entry->d_name, &status, 0) == 0) {
      is_file = !S_ISDIR(status.st_mode);
      is_folder = !is_file && entry->d_type != DT_LNK;
    }
    if (is_file)
      add_name(&env->arena, files, entry->d_name);
    else if (is_folder && strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
      add_name(&env->arena, folders, entry->d_name);
  }
  closedir(listing);
  sort_names(files);
  sort_names(folders);
  return DTSX_OK;
}

/* Unlike path_inside, it takes the name as it is on the disk. */
static Path entry_path(DtsxEnv *env, const Path *folder, const char *name) {
  return path_given(
      env, arena_join(&env->arena, folder->written, *path_name(folder->written) ? "\\" : "", name),
      arena_join(&env->arena, folder->local, *path_name(folder->local) ? "/" : "", name));
}

DtsxStatus folder_list(DtsxEnv *env, const Path *folder, const char *mask, bool recurses,
                       Listing *listing) {
  NameList files = {0}, folders = {0};
  TRY(read_names(env, folder, &files, &folders));
  FOR_EACH(file, files) {
    bool matches = mask_matches(mask, file.text);
    if (matches || short_name_matches(&env->arena, mask, file.text))
      LIST_ADD(&env->arena, listing->files,
               (FolderEntry){entry_path(env, folder, file.text), !matches});
    else
      listing->others++;
  }
  FOR_EACH(inner, folders)
    if (mask_matches(mask, inner.text))
      LIST_ADD(&env->arena, listing->folders,
               (FolderEntry){.path = entry_path(env, folder, inner.text)});
  for (size_t i = 0; i < folders.count && recurses; i++) {
    Path inner = entry_path(env, folder, folders.items[i].text);
    TRY(folder_list(env, &inner, mask, true, listing));
  }
  return DTSX_OK;
}
