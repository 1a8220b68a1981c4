/* Any raw file or cache file is refused, or its rows are read and printed without a fault of
 * memory. Checksums would stop nearly every mutation, so they are put right first. */
#include <xxhash.h>

#include "runtime/files/raw_file.h"
#include "tests/fuzz/run.h"

static const char raw_start[] = "dtsxc raw\n\1", cache_start[] = "dtsxc cache\n\1";

static void seal_raw_file(char *bytes, size_t size) {
  RawBlock block;
  for (size_t at = strlen(raw_start); at + sizeof block <= size; at += block.size) {
    memcpy(&block, bytes + at, sizeof block);
    at += sizeof block;
    block.size = MIN(block.size, size - at);
    block.checksum = XXH3_64bits_withSeed(bytes + at, block.size, block.row_count);
    memcpy(bytes + at - sizeof block, &block, sizeof block);
  }
}

static void seal_cache_file(char *bytes, size_t size) {
  uint64_t checksum = XXH3_64bits(bytes, size - sizeof checksum);
  memcpy(bytes + size - sizeof checksum, &checksum, sizeof checksum);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static ReaderPackage raw = {.name = "raw"}, cache = {.name = "cache"};
  char *bytes = memcpy(memory_alloc(size), data, size);
  bool is_cache = size > strlen(cache_start) && !memcmp(bytes, cache_start, strlen(cache_start));
  (is_cache ? seal_cache_file : seal_raw_file)(bytes, size);
  run_on_input(is_cache ? &cache : &raw, (const uint8_t *)bytes, size);
  free(bytes);
  return 0;
}
