#include "runtime/base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_BLOCK = 4 << 10, LARGEST_BLOCK = 1 << 20, FIRST_LIST_ROOM = 4 };

typedef struct ArenaBlock {
  struct ArenaBlock *next;
  size_t size;
  _Alignas(ARENA_ALIGNMENT) char bytes[];
} ArenaBlock;

void arena_unpoison(void *memory, size_t size) {
  ASAN_UNPOISON_MEMORY_REGION(memory, size + MEMORY_PADDING);
}

/* Spare blocks that are too small are dropped, so a reused arena settles on a few that fit. */
static ArenaBlock *take_spare(Arena *arena, size_t size) {
  while (arena->spare) {
    ArenaBlock *block = arena->spare;
    arena->spare = block->next;
    if (block->size >= size)
      return block;
    free(block);
  }
  return NULL;
}

char *arena_grow(Arena *arena, size_t size) {
  if (size > SIZE_MAX / 2)
    memory_exhausted();
  ArenaBlock *block = take_spare(arena, size);
  if (!block) {
    size_t room = MAX(size, MIN(MAX(arena->footprint, SMALLEST_BLOCK), LARGEST_BLOCK));
    room = (room + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    block = memory_alloc(sizeof *block + room + MEMORY_PADDING);
    block->size = room;
    ASAN_POISON_MEMORY_REGION(block->bytes, room);
  }
  block->next = arena->used;
  arena->used = block;
  arena->footprint += block->size;
  arena->next = block->bytes + size;
  arena->end = block->bytes + block->size;
  arena_unpoison(block->bytes, size);
  return block->bytes;
}

char *arena_copy(Arena *arena, const char *bytes, size_t size) {
  char *copy = arena_bytes(arena, size + 1);
  if (size)
    memcpy(copy, bytes, size);
  copy[size] = '\0';
  return copy;
}

char *arena_string(Arena *arena, const char *text) {
  return arena_copy(arena, text, strlen(text));
}

char *arena_join(Arena *arena, const char *first, const char *second, const char *third) {
  char *text = arena_bytes(arena, strlen(first) + strlen(second) + strlen(third) + 1);
  stpcpy(stpcpy(stpcpy(text, first), second), third);
  return text;
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
  char small[256];
  va_list again;
  va_copy(again, arguments);
  int size = vsnprintf(small, sizeof small, format, arguments);
  if (size < 0)
    memory_exhausted();
  char *text = arena_bytes(arena, (size_t)size + 1);
  if ((size_t)size < sizeof small)
    memcpy(text, small, (size_t)size + 1);
  else
    vsnprintf(text, (size_t)size + 1, format, again);
  va_end(again);
  return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = arena_vformat(arena, format, arguments);
  va_end(arguments);
  return text;
}

void arena_retire_blocks(Arena *arena) {
  while (arena->used) {
    ArenaBlock *block = arena->used;
    arena->used = block->next;
    ASAN_POISON_MEMORY_REGION(block->bytes, block->size);
    block->next = arena->spare;
    arena->spare = block;
  }
  *arena = (Arena){.spare = arena->spare};
}

void arena_free_blocks(Arena *arena) {
  arena_reset(arena);
  take_spare(arena, SIZE_MAX);
}

/* A list's room is implied by its count: it doubles at each power of two. */
void *arena_list_room(Arena *arena, void *items, size_t count, size_t item_size) {
  if (items && (count < FIRST_LIST_ROOM || (count & (count - 1))))
    return items;
  void *larger = arena_zeroed(arena, MAX(2 * count, FIRST_LIST_ROOM), item_size);
  return items ? memcpy(larger, items, count * item_size) : larger;
}
