/* Turns rows into the bytes of a flat file. It keeps no state, so any thread may use it. */
#ifndef RUNTIME_FLAT_WRITER_H
#define RUNTIME_FLAT_WRITER_H

#include "runtime/flat/layout.h"

typedef struct FlatWriter {
  const FlatLayout *layout;
  struct WrittenColumn *columns;
  size_t row_room; /* enough for a row, but for its text */
  size_t batched_columns;
  bool uses_batches;
  bool cuts_wide_values; /* as SSIS does; else they fail */
} FlatWriter;

/* `sources` has an entry for each column of the layout, NULL for one that is left empty. */
void flat_writer_prepare(FlatWriter *writer, Arena *arena, const FlatLayout *layout,
                         const DtsxFlowColumn *const *sources);

/* A value that holds a delimiter and has no qualifier around it, so that it will not read back. */
typedef struct BareDelimiter {
  const DtsxValue *row; /* the first such, or NULL */
  const char *column;
} BareDelimiter;

/* The caller gives two empty buffers, which may change places, and zeroes the rest. */
typedef struct FlatText {
  Buffer *bytes; /* the result, in the file's code page */
  Buffer *spare;
  BareDelimiter bare;
} FlatText;

DtsxStatus flat_write_rows(DtsxEnv *env, const FlatWriter *writer, DtsxValue *const *rows,
                           size_t count, FlatText *text);

/* What comes before the rows: the byte-order mark of a new file, `header`, and the names. */
DtsxStatus flat_write_preamble(DtsxEnv *env, const FlatLayout *layout, bool is_new_file,
                               const char *header, FlatText *text);

#endif
