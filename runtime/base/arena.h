/* Memory that is freed all at once, and lists that grow inside it. A zeroed Arena is empty. */
#ifndef RUNTIME_BASE_ARENA_H
#define RUNTIME_BASE_ARENA_H

#include <string.h>

#include "runtime/base/memory.h"

enum { ARENA_ALIGNMENT = 16 };

typedef struct Arena {
  char *next, *end;
  struct ArenaBlock *used, *spare;
  size_t footprint; /* bytes in the blocks in use */
} Arena;

/* Takes a new block; the slow half of arena_bytes. */
char *arena_grow(Arena *arena, size_t size);
void arena_unpoison(void *memory, size_t size);

/* Unaligned and uninitialised: for text. */
static inline char *arena_bytes(Arena *arena, size_t size) {
  if (size >= (size_t)(arena->end - arena->next))
    return arena_grow(arena, size);
  char *bytes = arena->next;
  arena->next += size;
#ifdef __SANITIZE_ADDRESS__
  arena_unpoison(bytes, size);
#endif
  return bytes;
}

/* Frees the last `size` bytes of the latest allocation. */
static inline void arena_give_back(Arena *arena, size_t size) {
  arena->next -= size;
}

/* Aligned to 16 and uninitialised. */
static inline void *arena_alloc(Arena *arena, size_t size) {
  /* Blocks start and end aligned, so this never passes the end. */
  if (arena->next)
    arena->next += -(uintptr_t)arena->next % ARENA_ALIGNMENT;
  return arena_bytes(arena, size);
}

static inline void *arena_zeroed(Arena *arena, size_t count, size_t size) {
  size_t total = 0;
  if (__builtin_mul_overflow(count, size, &total))
    memory_exhausted();
  return memset(arena_alloc(arena, total), 0, total);
}

#define ARENA_NEW(arena, Type) ((Type *)arena_zeroed(arena, 1, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_zeroed(arena, count, sizeof(Type)))

/* These end the text with a NUL. */
char *arena_copy(Arena *arena, const char *bytes, size_t size);
char *arena_string(Arena *arena, const char *text);
char *arena_join(Arena *arena, const char *first, const char *second, const char *third);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vformat(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* The slow halves of the next two. */
void arena_retire_blocks(Arena *arena);
void arena_free_blocks(Arena *arena);

/* Forgets everything, keeping the blocks for reuse. */
static inline void arena_reset(Arena *arena) {
  if (arena->used)
    arena_retire_blocks(arena);
}

static inline void arena_free(Arena *arena) {
  if (arena->used || arena->spare)
    arena_free_blocks(arena);
}

/* A list moves as it grows, so keep pointers in it, or indexes into it. */
#define LIST(Type) \
  struct {         \
    Type *items;   \
    size_t count;  \
  }

#define LIST_ADD(arena, list, ...)                                                           \
  ((list).items = arena_list_room(arena, (list).items, (list).count, sizeof(*(list).items)), \
   (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

/* Declares `item` as each element in turn. */
#define FOR_EACH(item, list)                                                                \
  for (__typeof__((list).items[0]) *item##_at = (list).items, (item);                       \
       item##_at && item##_at < (list).items + (list).count && ((item) = *item##_at, true); \
       item##_at++)

void *arena_list_room(Arena *arena, void *items, size_t count, size_t item_size);

typedef LIST(const char *) StringList;

#endif
