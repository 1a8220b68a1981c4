/* Any file reads the same in one piece on the exact path as in small pieces with SIMD, and what is
 * read can be written. The last four bytes of the input choose the layout and the types. */
#include "runtime/flat/fields.h"
#include "runtime/flat/writer.h"
#include "runtime/value/format.h"
#include "runtime/value/text.h"
#include "tests/fuzz/fuzz.h"

enum { COLUMNS = 3, CHOICE_BYTES = 4, WIDTH = 5 };

typedef struct Setup {
  uint32_t choices;
  DtsxFlatColumn declared[COLUMNS];
  DtsxFlatField fields[COLUMNS];
  DtsxFlowColumn outputs[COLUMNS];
  FlatColumn columns[COLUMNS];
  FlatLayout layout;
  FlatWriter writer;
} Setup;

static size_t choose(Setup *setup, size_t count) {
  size_t choice = setup->choices % count;
  setup->choices /= count;
  return choice;
}

#define CHOOSE(setup, array) (array)[choose(setup, COUNT_OF(array))]

static void choose_layout(Setup *setup) {
  static const FlatStyle styles[] = {FLAT_DELIMITED, FLAT_DELIMITED, FLAT_RAGGED_RIGHT,
                                     FLAT_FIXED_WIDTH};
  static const char *const names[] = {"id", "name", "qty"}, *const separators[] = {",", "~|"};
  static const char *const qualifiers[] = {"\"", "", "''"}, *const row_ends[] = {"\r\n", "\r",
                                                                                 "#;"};
  static const int32_t pages[] = {1252, CODE_PAGE_UTF8, CODE_PAGE_UTF16, 932},
                       locales[] = {1033, 1031, 1036};
  FlatLayout *layout = &setup->layout;
  *layout =
      (FlatLayout){CHOOSE(setup, styles), setup->declared, COLUMNS, .header_row_delimiter = "\n"};
  layout->qualifier = layout->style == FLAT_DELIMITED ? CHOOSE(setup, qualifiers) : "";
  layout->row_delimiter = layout->style == FLAT_FIXED_WIDTH ? "" : CHOOSE(setup, row_ends);
  layout->page = code_page_find(CHOOSE(setup, pages));
  layout->locale = locale_find(CHOOSE(setup, locales));
  layout->has_names = !choose(setup, 2);
  layout->checks_row_delimiters = choose(setup, 4) < 3;
  layout->header_rows_to_skip = choose(setup, 4) == 3;
  const char *separator = CHOOSE(setup, separators);
  for (size_t i = 0; i < COLUMNS; i++)
    setup->declared[i] = (DtsxFlatColumn){names[i], separator, WIDTH, true};
}

static void choose_columns(Setup *setup, Arena *arena) {
  static const DtsxType types[] = {{.kind = DT_I4},
                                   {DT_STR, 10, .code_page = 1252},
                                   {DT_WSTR, .length = 6},
                                   {.kind = DT_NTEXT},
                                   {.kind = DT_UI8},
                                   {.kind = DT_I1},
                                   {DT_NUMERIC, .precision = 9, .scale = 2},
                                   {DT_NUMERIC, .precision = 38, .scale = 20},
                                   {.kind = DT_CY},
                                   {.kind = DT_R4},
                                   {.kind = DT_R8},
                                   {.kind = DT_BOOL},
                                   {.kind = DT_DBDATE},
                                   {.kind = DT_DATE},
                                   {.kind = DT_DBTIMESTAMP},
                                   {DT_DBTIME2, .scale = 3},
                                   {DT_DBTIMESTAMPOFFSET, .scale = 7},
                                   {.kind = DT_GUID},
                                   {DT_BYTES, .length = 4}};
  const DtsxFlowColumn *sources[COLUMNS];
  bool fast_parse = choose(setup, 2);
  for (int32_t i = 0; i < COLUMNS; i++) {
    setup->fields[i] = (DtsxFlatField){i, .fast_parse = fast_parse};
    setup->outputs[i] = (DtsxFlowColumn){setup->declared[i].name, CHOOSE(setup, types), .cell = i};
    setup->columns[i] = (FlatColumn){.output = &setup->outputs[i], .field = &setup->fields[i]};
    flat_column_prepare(&setup->columns[i], setup->layout.locale, i % 2);
    sources[i] = &setup->outputs[i];
  }
  flat_writer_prepare(&setup->writer, arena, &setup->layout, sources);
  setup->writer.cuts_wide_values = true;
}

static void describe_piece(DtsxEnv *env, const Setup *setup, const FlatPiece *piece, Buffer *out) {
  DtsxValue **rows = ARENA_ARRAY(&env->arena, DtsxValue *, piece->row_count);
  for (size_t i = 0; i < piece->row_count; i++)
    rows[i] = ARENA_ARRAY(&env->arena, DtsxValue, COLUMNS + 1) + 1;
  const RowFailure *failures =
      flat_convert(env, piece, (FlatColumns){setup->columns, COLUMNS}, rows);
  size_t good = 0;
  for (size_t i = 0; i < piece->row_count; i++) {
    buffer_format(out, "\n%d:", (int)flat_row_line(piece, i));
    if (failures && failures[i].status != DTSX_OK) {
      flat_explain(env, piece, i, failures[i]);
      buffer_add_string(out, env->fault.message);
      continue;
    }
    for (size_t j = 0; j < COLUMNS; j++)
      format_display(out, &setup->outputs[j].type, &rows[i][j]);
    rows[good++] = rows[i];
  }
  Buffer bytes = {0}, spare = {0};
  flat_write_rows(env, &setup->writer, rows, good, &(FlatText){.bytes = &bytes, .spare = &spare});
  buffer_free(&bytes);
  buffer_free(&spare);
}

/* If it fails, which rows came first depends on the pieces, so only the fault is described. */
static void describe_file(DtsxEnv *env, const Setup *setup, SimdLevel simd, size_t piece_bytes,
                          Buffer *out) {
  FlatReader reader = {
      &setup->layout, {"input", "input", "input"}, piece_bytes, .dialect.most_simd = simd};
  FlatPiece piece = {0};
  DtsxStatus status = flat_reader_open(env, &reader);
  while (status == DTSX_OK && !reader.all_claimed) {
    status = flat_reader_claim(env, &reader, &piece);
    if (status == DTSX_OK && (status = flat_piece_load(env, &piece)) == DTSX_OK)
      describe_piece(env, setup, &piece, out);
  }
  if (status != DTSX_OK) {
    out->size = 0;
    diagnostic_format(&env->fault, out);
  }
  flat_piece_free(&piece);
  flat_reader_close(&reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < CHOICE_BYTES)
    return 0;
  size -= CHOICE_BYTES;
  write_input("input", data, size);
  DtsxEnv env = open_sandbox();
  env.fixed_now = 1;
  Setup setup = {0};
  memcpy(&setup.choices, data + size, CHOICE_BYTES);
  choose_layout(&setup);
  choose_columns(&setup, &env.arena);
  Buffer exact = {0}, fast = {0};
  describe_file(&env, &setup, SIMD_NONE, PIECE_BYTES, &exact);
  describe_file(&env, &setup, SIMD_SSE2 + size % 3, size / 3 + 1, &fast);
  REQUIRE(marks_equal((Mark){exact.bytes, exact.size}, (Mark){fast.bytes, fast.size}));
  REQUIRE(text_valid_size(exact.bytes, exact.size) == exact.size);
  buffer_free(&exact);
  buffer_free(&fast);
  close_sandbox(&env);
  return 0;
}
