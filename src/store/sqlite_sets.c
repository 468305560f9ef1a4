#include "store/sqlite_sets.h"

#include "store/columns.h"

/* Low, so that the planner goes through `given` and looks each row up. */
#define ESTIMATED_ROWS 10

typedef struct {
    sqlite3_vtab base;
    const RowSet **rows;
} Table;

typedef struct {
    sqlite3_vtab_cursor base;
    const RowSet *rows;
    size_t row;
} Cursor;

static int connect_table(sqlite3 *connection, void *rows, int count G_GNUC_UNUSED,
                         const char *const *arguments G_GNUC_UNUSED, sqlite3_vtab **made,
                         char **error G_GNUC_UNUSED)
{
    g_autoptr(GString) declaration = g_string_new("CREATE TABLE given (c1");
    for (int number = 2; number <= COLUMNS_MAX; number++)
        g_string_append_printf(declaration, ", c%d", number);
    int result = sqlite3_declare_vtab(connection, g_string_append(declaration, ")")->str);
    if (result == SQLITE_OK)
        *made = g_memdup2(&(Table){.rows = rows}, sizeof(Table));
    return result;
}

static int disconnect_table(sqlite3_vtab *table)
{
    g_free(table);
    return SQLITE_OK;
}

static int plan(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_index_info *plan)
{
    plan->estimatedCost = plan->estimatedRows = ESTIMATED_ROWS;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **made)
{
    *made = g_memdup2(&(Cursor){.rows = *((Table *)table)->rows}, sizeof(Cursor));
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    g_free(cursor);
    return SQLITE_OK;
}

static int rewind_cursor(sqlite3_vtab_cursor *cursor, int plan G_GNUC_UNUSED,
                         const char *plan_text G_GNUC_UNUSED, int count G_GNUC_UNUSED,
                         sqlite3_value **values G_GNUC_UNUSED)
{
    ((Cursor *)cursor)->row = 0;
    return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *cursor)
{
    ((Cursor *)cursor)->row++;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    const Cursor *cursor = (Cursor *)base;
    return !cursor->rows || cursor->row >= cursor->rows->count;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    const Cursor *cursor = (Cursor *)base;
    const DbValue *value = &cursor->rows->values[cursor->row * cursor->rows->width + column];
    if (value->type == DB_TYPE_INTEGER)
        sqlite3_result_int64(result, value->integer);
    else if (value->type == DB_TYPE_TEXT)
        sqlite3_result_text(result, value->data, -1, SQLITE_STATIC);
    else
        sqlite3_result_blob64(result, value->data, value->integer, SQLITE_STATIC);
    return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
    *id = (sqlite3_int64)((Cursor *)cursor)->row;
    return SQLITE_OK;
}

/* Without xCreate it is a table of the connection, and leaves no trace in the file. */
static const sqlite3_module MODULE = {
    .xConnect = connect_table,
    .xDisconnect = disconnect_table,
    .xBestIndex = plan,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = rewind_cursor,
    .xNext = advance,
    .xEof = is_at_end,
    .xColumn = read_column,
    .xRowid = read_row_id,
};

int sqlite_sets_install(sqlite3 *connection, const RowSet **rows)
{
    return sqlite3_create_module(connection, "given", &MODULE, (void *)rows);
}

char *sqlite_sets_name_source(const RowSet *rows G_GNUC_UNUSED)
{
    return g_strdup("given");
}
