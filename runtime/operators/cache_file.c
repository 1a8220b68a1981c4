/* Cache files: a signature, a version, the columns, the rows, and a checksum of all that. Numbers,
 * names and rows are packed as in packed.h. */
#include <xxhash.h>

#include "runtime/control/connection.h"
#include "runtime/files/output.h"
#include "runtime/operators/cache.h"
#include "runtime/value/convert.h"

static const char signature[] = "dtsxc cache\n";

enum { SIGNATURE_SIZE = sizeof signature - 1, VERSION = 1, CHECKSUM_SIZE = 8, BATCH_ROWS = 1024 };

/* It follows each column in the file; 0 is no key. */
static int32_t index_position(const DtsxCache *manager, int32_t column) {
  return MAX(column + 1 - (manager->column_count - manager->key_count), 0);
}

DtsxStatus cache_save(DtsxScope *scope, const DtsxCache *manager, const Cache *cache,
                      const MatchKey *key) {
  Path path;
  TRY(connection_path(scope, manager->connection, &path));
  Buffer out = {0};
  buffer_add_string(&out, signature);
  buffer_add_byte(&out, VERSION);
  pack_value(&out, false, &(DtsxValue){.integer = manager->column_count});
  for (int32_t i = 0; i < manager->column_count; i++) {
    pack_column(&out, &(DtsxColumn){manager->columns[i].name, cache->types[i]});
    pack_value(&out, false, &(DtsxValue){.integer = index_position(manager, i)});
  }
  TableWalk walk = table_walk(&cache->reference.table);
  for (const char *record; (record = table_next(&walk));) {
    Record parts = record_at(record);
    buffer_add(&out, record_payload(parts), parts.payload_size);
    if (!key->loose.count)
      buffer_add(&out, parts.key, parts.key_size);
  }
  uint64_t checksum = XXH3_64bits(out.bytes, out.size);
  buffer_add(&out, &checksum, CHECKSUM_SIZE);
  DtsxStatus status =
      output_write_file(scope_env(scope), &path, OUTPUT_REPLACE, out.bytes, out.size);
  buffer_free(&out);
  return status;
}

typedef struct Reader {
  DtsxEnv *env;
  const DtsxCache *manager;
  Path path;
  const char *at, *end;
  Buffer records;
} Reader;

static DtsxStatus refuse(const Reader *reader, const char *cause) {
  env_fail(reader->env, DTSX_FAILED, DIAG_CACHE_FILE, "cache file %s %s", reader->path.shown,
           cause);
  env_hint(reader->env, "write it again: use dtsxc to run the package whose Cache Transform fills "
                        "it");
  return DTSX_FAILED;
}

static DtsxStatus read_value(Reader *reader, bool borrows, DtsxValue *value) {
  const char *next = unpack_checked(reader->at, reader->end, borrows, value);
  if (!next)
    return refuse(reader, "is damaged");
  reader->at = next;
  return DTSX_OK;
}

static DtsxStatus read_frame(Reader *reader, const Buffer *file) {
  if (file->size <= SIGNATURE_SIZE || memcmp(file->bytes, signature, SIGNATURE_SIZE) != 0)
    return refuse(reader, "was not written by dtsxc; the format of SSIS's own is not published");
  if (file->bytes[SIGNATURE_SIZE] != VERSION)
    return refuse(reader, "was written by another version of dtsxc");
  reader->at = file->bytes + SIGNATURE_SIZE + 1;
  reader->end = file->bytes + file->size - CHECKSUM_SIZE;
  if (reader->end < reader->at ||
      text_load_word(reader->end) != XXH3_64bits(file->bytes, file->size - CHECKSUM_SIZE))
    return refuse(reader, "is damaged or cut short");
  return DTSX_OK;
}

static DtsxStatus read_columns(Reader *reader, DtsxType *types) {
  const DtsxCache *manager = reader->manager;
  DtsxValue number;
  TRY(read_value(reader, false, &number));
  if (number.integer != manager->column_count)
    return refuse(reader, "has not as many columns as its connection manager");
  for (int32_t i = 0; i < manager->column_count; i++) {
    DtsxColumn column;
    if (!(reader->at = unpack_column(&reader->env->arena, reader->at, reader->end, &column)) ||
        type_defect(&column.type))
      return refuse(reader, "is damaged");
    TRY(read_value(reader, false, &number));
    types[i] = column.type;
    if (strcmp(column.name, manager->columns[i].name) != 0 ||
        number.integer != index_position(manager, i) ||
        !cells_are_alike(&types[i], &manager->columns[i].type))
      return refuse(reader, arena_format(&reader->env->arena,
                                         "does not have column %s as its connection manager does",
                                         manager->columns[i].name));
  }
  return DTSX_OK;
}

static DtsxStatus read_rows(Reader *reader, Reference *reference) {
  const DtsxCache *manager = reader->manager;
  Arena *arena = &reader->env->arena;
  DtsxValue *row = ARENA_ARRAY(arena, DtsxValue, (size_t)manager->column_count);
  int32_t *cells = ARENA_ARRAY(arena, int32_t, (size_t)manager->column_count);
  Packing columns = {0};
  for (int32_t i = 0; i < manager->column_count; i++)
    packing_add(arena, &columns, manager->columns[i].type.kind, cells[i] = i, NO_CELL);
  MatchKey key = cache_key(arena, manager, cells);
  Packing payload = {columns.items, (size_t)cache_payload_width(manager, &key)};
  while (reader->at < reader->end) {
    size_t count = 0;
    for (reader->records.size = 0; count < BATCH_ROWS && reader->at < reader->end; count++) {
      FOR_EACH(column, columns) {
        TRY(read_value(reader, column.borrows, &row[column.from]));
        if (!value_is_sound(&manager->columns[column.from].type, &row[column.from]))
          return refuse(reader, "is damaged");
      }
      reference_write(&reader->records, &key, &payload, row);
    }
    TRY(reference_add(reader->env, reference,
                      (Records){reader->records.bytes, reader->records.size, count}));
  }
  return reference_seal(reader->env, reference, &key);
}

static DtsxStatus read_cache(Reader *reader, Buffer *file, Cache *cache) {
  if (!buffer_read_file(file, reader->path.local, SIZE_MAX / 4)) {
    env_fail_errno(reader->env, "read cache file", reader->path.shown);
    env_hint(reader->env, "first run the package whose Cache Transform writes it");
    return DTSX_FAILED;
  }
  TRY(read_frame(reader, file));
  TRY(read_columns(reader, cache->types));
  return read_rows(reader, &cache->reference);
}

DtsxStatus cache_load(DtsxScope *scope, const DtsxCache *manager, Cache *cache) {
  Reader reader = {.env = scope_env(scope), .manager = manager};
  TRY(connection_path(scope, manager->connection, &reader.path));
  Buffer file = {0};
  DtsxStatus status = read_cache(&reader, &file, cache);
  buffer_free(&file);
  buffer_free(&reader.records);
  return status;
}
