#include "runtime/workbook/edit.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "runtime/workbook/xlsx_change.h"
#include "runtime/workbook/xlsx_save.h"

typedef struct Edit {
  DtsxEnv *env;
  const Path *path;
  const char *table_name;
  const StringList *new_columns; /* if the table is to be made where it is missing; else NULL */
  Append *append;                /* or NULL */

  Workbook book;
  SheetTable table;
  bool creates;
  SheetChange change;
  NewRows header;

  /* What the sheet holds. */
  int32_t last_row;     /* of the table; the one above its area if it is empty */
  int32_t blocking_row; /* the first below that which holds anything, or 0 */
  bool shares_rows;     /* other cells lie beside the table */
  Row ready;            /* the blank cells of the row below the table, for their styles */
} Edit;

static DtsxStatus fail_old_format(Edit *edit) {
  env_fail(edit->env, DTSX_FAILED, DIAG_WORKBOOK_CHANGE,
           "%s cannot be written: the .xls format is only read", edit->path->shown);
  env_hint(edit->env, "send the rows to an .xlsx with --conn 'CONNECTION=FILE.xlsx', and add "
                      "--create-tables if that does not exist");
  return DTSX_FAILED;
}

static DtsxStatus open_book(Edit *edit) {
  const Path *path = edit->path;
  if (access(path->local, F_OK) == 0 || errno != ENOENT) {
    TRY(workbook_open(edit->env, path, &edit->book));
    return edit->book.xlsx ? DTSX_OK : fail_old_format(edit);
  }
  const char *extension = strrchr(path_name(path->local), '.');
  if (extension && strcasecmp(extension, ".xls") == 0)
    return fail_old_format(edit);
  if (edit->new_columns)
    return xlsx_new(edit->env, path, &edit->book);
  env_fail(edit->env, DTSX_FAILED, DIAG_FILE_ACCESS, "workbook %s does not exist", path->shown);
  if (edit->append)
    env_hint(edit->env, "add --create-tables to have it made");
  return DTSX_FAILED;
}

static DtsxStatus find_table(Edit *edit) {
  Workbook *book = &edit->book;
  TRY(open_book(edit));
  if (sheet_table_find(book, edit->table_name, &edit->table))
    return DTSX_OK;
  if (!edit->new_columns) {
    sheet_table_fail_missing(edit->env, book, edit->table_name);
    if (edit->append)
      env_hint(edit->env, "add the sheet, or add --create-tables to have it made");
    return DTSX_FAILED;
  }
  const Sheet *sheet;
  edit->change.is_new = true;
  TRY(xlsx_add_sheet(edit->env, book, new_sheet_name(&book->arena, edit->table_name), &sheet));
  return sheet_table_find(book, edit->table_name, &edit->table)
             ? DTSX_OK
             : sheet_table_fail_missing(edit->env, book, edit->table_name);
}

static void widen(Area *area, Area more) {
  *area = !area->top ? more
                     : (Area){MIN(area->top, more.top), MIN(area->left, more.left),
                              MAX(area->bottom, more.bottom), MAX(area->right, more.right)};
}

/* A formula that shows nothing must not be written over. */
static size_t count_occupied(const Row *row, Area area) {
  size_t count = 0;
  for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++)
    count += cell->column >= area.left && cell->column <= area.right &&
             (cell->has_formula || !cell_is_empty(cell));
  return count;
}

/* A table goes on past the bottom of its area for as long as its rows do, since earlier runs have
 * added them there. */
static void survey_row(Edit *edit, const Row *row) {
  Area area = edit->table.area;
  size_t own = count_occupied(row, area), all = count_occupied(row, WHOLE_SHEET);
  bool follows = row->number == edit->last_row + 1;
  widen(&edit->change.used,
        (Area){row->number, row->cells[0].column, row->number, row->cells[row->count - 1].column});
  if (own && row->number >= area.top && (row->number <= area.bottom || follows)) {
    edit->shares_rows |= own != all || edit->blocking_row;
    edit->last_row = row->number;
    edit->blocking_row = 0;
  } else if (all && row->number > edit->last_row && !edit->blocking_row) {
    edit->blocking_row = row->number;
  } else if (follows) {
    edit->ready = (Row){row->number, row->count, ARENA_ARRAY(&edit->book.arena, Cell, row->count)};
    memcpy(edit->ready.cells, row->cells, row->count * sizeof(Cell));
  }
}

static DtsxStatus survey_sheet(Edit *edit) {
  SheetTable *table = &edit->table;
  edit->change.sheet = table->sheet;
  edit->last_row = table->area.top - 1;
  if (edit->change.is_new)
    return DTSX_OK;
  TRY(edit->book.open_rows(edit->env, &edit->book, table->sheet, &table->reader));
  for (;;) {
    const Row *row;
    TRY(table->reader->next(edit->env, table->reader, &row));
    if (!row)
      break;
    survey_row(edit, row);
  }
  sheet_table_close(table);
  return DTSX_OK;
}

static bool is_empty(const Edit *edit) {
  return edit->last_row < edit->table.area.top;
}

DtsxStatus workbook_fail_full(DtsxEnv *env, const Path *path, const char *table) {
  env_fail(env, DTSX_FAILED, DIAG_LIMIT,
           "%s of %s would pass the %d rows or %d columns that a sheet holds", table, path->shown,
           SHEET_ROWS, SHEET_COLUMNS);
  env_hint(env, "split the rows between sheets, or write a flat file; the workbook is unchanged");
  return DTSX_FAILED;
}

static int compare_places(const void *left, const void *right) {
  return ((const ColumnPlace *)left)->column - ((const ColumnPlace *)right)->column;
}

static void take_ready_style(const Edit *edit, ColumnPlace *place) {
  const Workbook *book = &edit->book;
  for (size_t i = 0; i < edit->ready.count && edit->ready.number == edit->last_row + 1; i++) {
    const Cell *cell = &edit->ready.cells[i];
    if (cell->column == place->column && cell->type == CELL_BLANK &&
        (size_t)cell->style < book->formats.count) {
      place->style = cell->style;
      place->has_date_style = book->formats.items[cell->style].is_date;
    }
  }
}

static DtsxStatus add_date_styles(Edit *edit, const NewRows *rows, RowsPlace *place) {
  static const char *const formats[] = {
      [STYLE_DAY] = "14", [STYLE_MOMENT] = "22", [STYLE_TIME] = "21"};
  bool has_dates = false;
  FOR_EACH(type, rows->types)
    has_dates |= kind_family(type.kind) == FAMILY_TIME;
  for (int i = 0; i < DATE_STYLES && has_dates; i++)
    TRY(xlsx_plain_style(edit->env, &edit->book, formats[i], &place->date_styles[i]));
  return DTSX_OK;
}

/* Puts the rows below the table; `places` has a column for each of theirs. */
static DtsxStatus insert(Edit *edit, const NewRows *rows, ColumnPlace *places) {
  SheetChange *change = &edit->change;
  size_t count = rows->types.count;
  qsort(places, count, sizeof *places, compare_places);
  Area area = {edit->last_row + 1, places[0].column, edit->last_row + rows->count,
               places[count - 1].column};
  if (area.bottom > SHEET_ROWS || area.right > SHEET_COLUMNS)
    return workbook_fail_full(edit->env, edit->path, edit->table_name);
  if (edit->blocking_row && edit->blocking_row <= area.bottom) {
    env_fail(edit->env, DTSX_FAILED, DIAG_WORKBOOK_CHANGE,
             "%s cannot grow, since row %d of %s holds other cells", edit->table_name,
             edit->blocking_row, edit->table.shown);
    env_hint(edit->env, "leave the rows below the range empty; the workbook is unchanged");
    return DTSX_FAILED;
  }
  for (size_t i = 0; i < count; i++) {
    if (i && places[i].column == places[i - 1].column)
      return env_fail(
          edit->env, DTSX_FAILED, DIAG_WORKBOOK_CHANGE, "two columns would go to cell %s of %s",
          place_name(&edit->book.arena, area.top, places[i].column, ""), edit->table.shown);
    take_ready_style(edit, &places[i]);
  }
  Insertion insertion = {rows,
                         {.first_row = area.top, .columns = places, .is_1904 = edit->book.is_1904}};
  TRY(add_date_styles(edit, rows, &insertion.place));
  LIST_ADD(&edit->book.arena, change->insertions, insertion);
  change->first_row = change->first_row ? change->first_row : area.top;
  change->last_row = edit->last_row = area.bottom;
  if (rows->count)
    widen(&change->used, area);
  return DTSX_OK;
}

static DtsxStatus insert_header(Edit *edit) {
  size_t count = edit->new_columns->count;
  ColumnPlace *places = ARENA_ARRAY(&edit->book.arena, ColumnPlace, count);
  DtsxValue *names = ARENA_ARRAY(&edit->book.arena, DtsxValue, count);
  for (size_t i = 0; i < count; i++) {
    new_rows_add_column(&edit->header, &(DtsxType){.kind = DT_WSTR});
    places[i] = (ColumnPlace){.index = i, .column = edit->table.area.left + (int32_t)i};
    names[i] = value_string(edit->new_columns->items[i]);
  }
  TRY(new_rows_add(edit->env, &edit->header, names));
  return insert(edit, &edit->header, places);
}

static void name_new_table(Edit *edit) {
  const SheetTable *table = &edit->table;
  Area area = table->area;
  area.bottom = MAX(edit->last_row, area.top);
  area.right = area.left + (int32_t)edit->new_columns->count - 1;
  if (table->range)
    xlsx_move_range(&edit->book, table->range, area);
  else if (!strchr(edit->table_name, '$'))
    xlsx_add_range(&edit->book, new_sheet_name(&edit->book.arena, edit->table_name), table->sheet,
                   area);
}

/* The range that the rows were sent to or, for a sheet, the one that CREATE TABLE made with it. */
static const NamedRange *own_range(const Edit *edit) {
  const SheetTable *table = &edit->table;
  FOR_EACH(range, edit->book.ranges)
    if (!table->range && range->sheet == table->sheet && table->area.right == SHEET_COLUMNS &&
        strcasecmp(range->name, table->sheet->name) == 0)
      return range;
  return table->range;
}

static DtsxStatus plan_create(Edit *edit) {
  TRY(survey_sheet(edit));
  if (!is_empty(edit)) {
    env_fail(edit->env, DTSX_FAILED, DIAG_WORKBOOK_CHANGE, "table %s already exists in %s",
             edit->table_name, edit->path->shown);
    env_hint(edit->env, "drop the table or delete the workbook first");
    return DTSX_FAILED;
  }
  TRY(insert_header(edit));
  name_new_table(edit);
  return DTSX_OK;
}

static DtsxStatus plan_drop(Edit *edit) {
  TRY(survey_sheet(edit));
  Area area = edit->table.area;
  if (edit->shares_rows) {
    env_fail(edit->env, DTSX_FAILED, DIAG_WORKBOOK_CHANGE,
             "%s cannot be dropped, since its rows in %s hold other cells too", edit->table_name,
             edit->table.shown);
    env_hint(edit->env, "give the table a sheet of its own");
    return DTSX_FAILED;
  }
  SheetChange *change = &edit->change;
  change->first_row = area.top;
  change->last_row = MIN(edit->last_row, area.bottom);
  if (change->used.top >= change->first_row && change->used.bottom <= change->last_row)
    change->used = (Area){0};
  const NamedRange *range = own_range(edit);
  if (range) {
    Element *names = range->element->parent;
    element_remove(range->element);
    if (!names->children.count)
      element_remove(names);
  }
  return DTSX_OK;
}

/* Reads the header, unless the table is empty and is to be made. */
static DtsxStatus match_columns(Edit *edit) {
  Append *append = edit->append;
  SheetTable *table = &edit->table;
  edit->creates = edit->change.is_new;
  if (edit->creates)
    return DTSX_OK;
  DtsxStatus status = sheet_table_open(edit->env, table, append->has_header, &append->columns);
  edit->creates =
      status != DTSX_OK && edit->new_columns && table->has_ended && !table->first_rows.count;
  sheet_table_close(table);
  if (table->warning)
    append->warning = arena_string(&append->rows.arena, table->warning);
  if (!edit->creates)
    return status;
  env_clear_fault(edit->env);
  return DTSX_OK;
}

static DtsxStatus plan_append(Edit *edit) {
  Append *append = edit->append;
  TRY(match_columns(edit));
  TRY(survey_sheet(edit));
  if (edit->creates && append->has_header)
    TRY(insert_header(edit));
  ColumnPlace *places = ARENA_ARRAY(&edit->book.arena, ColumnPlace, append->columns.count);
  for (size_t i = 0; i < append->columns.count; i++) {
    WantedColumn column = append->columns.items[i];
    places[i] =
        (ColumnPlace){.index = i,
                      .column = edit->creates ? edit->table.area.left + column.position
                                              : sheet_table_column(&edit->table, column.name)};
  }
  TRY(insert(edit, &append->rows, places));
  const NamedRange *range = own_range(edit);
  append->has_created = edit->creates;
  if (edit->creates)
    name_new_table(edit);
  else if (range && range->area.bottom < edit->last_row)
    xlsx_move_range(&edit->book, range,
                    (Area){range->area.top, range->area.left, edit->last_row, range->area.right});
  return DTSX_OK;
}

static DtsxStatus close_edit(Edit *edit, DtsxStatus status) {
  sheet_table_close(&edit->table);
  new_rows_free(&edit->header);
  workbook_close(&edit->book);
  return status;
}

static DtsxStatus change_file(Edit *edit, DtsxStatus (*plan)(Edit *edit), Output *output) {
  TRY(find_table(edit));
  TRY(plan(edit));
  if (edit->append && !edit->append->rows.count && !edit->creates)
    return DTSX_OK;
  if (!edit->change.used.top)
    edit->change.used = (Area){1, 1, 1, 1};
  TRY(xlsx_recalculate(edit->env, &edit->book));
  return xlsx_save(edit->env, &edit->book, &edit->change, output);
}

/* Tasks that run at once take turns, and the output's lock keeps other runs out. So the workbook
 * cannot change between being read and being replaced. */
static DtsxStatus run_edit(Edit *edit, DtsxStatus (*plan)(Edit *edit)) {
  static const Service turn = {.state_size = sizeof(pthread_mutex_t), .open = service_open_lock};
  pthread_mutex_t *lock = run_service(edit->env->run, &turn);
  Output *output;
  pthread_mutex_lock(lock);
  DtsxStatus status = output_open(edit->env, edit->path, OUTPUT_REPLACE, &output);
  if (status == DTSX_OK)
    status = change_file(edit, plan, output);
  output_close(output);
  pthread_mutex_unlock(lock);
  return close_edit(edit, status);
}

DtsxStatus workbook_create_table(DtsxEnv *env, const Path *path, const char *table,
                                 const StringList *columns) {
  return run_edit(&(Edit){.env = env, .path = path, .table_name = table, .new_columns = columns},
                  plan_create);
}

DtsxStatus workbook_drop_table(DtsxEnv *env, const Path *path, const char *table) {
  return run_edit(&(Edit){.env = env, .path = path, .table_name = table}, plan_drop);
}

static Edit edit_for(DtsxEnv *env, Append *append) {
  return (Edit){.env = env,
                .path = append->path,
                .table_name = append->table,
                .new_columns = append->new_columns.count ? &append->new_columns : NULL,
                .append = append};
}

DtsxStatus workbook_check_append(DtsxEnv *env, Append *append) {
  Edit edit = edit_for(env, append);
  DtsxStatus status = find_table(&edit);
  return close_edit(&edit, status == DTSX_OK ? match_columns(&edit) : status);
}

DtsxStatus workbook_append(DtsxEnv *env, Append *append) {
  Edit edit = edit_for(env, append);
  return run_edit(&edit, plan_append);
}
