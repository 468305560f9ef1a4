#include "store/sqlite_sets.h"

#include "store/columns.h"

/* Low, so that the planner goes through `given` and looks each row up. */
#define ESTIMATED_ROWS 10

typedef struct {
    sqlite3_vtab base;
    const Given *given;
} Table;

typedef struct {
    sqlite3_vtab_cursor base;
    const RowSet *rows;
    size_t row;
} Cursor;

static int connect_table(sqlite3 *connection, void *given, int count G_GNUC_UNUSED,
                         const char *const *arguments G_GNUC_UNUSED, sqlite3_vtab **made,
                         char **error G_GNUC_UNUSED)
{
    g_autoptr(GString) declaration = g_string_new("CREATE TABLE given (c1");
    for (int number = 2; number <= COLUMNS_MAX; number++)
        g_string_append_printf(declaration, ", c%d", number);
    int result = sqlite3_declare_vtab(connection, g_string_append(declaration, ")")->str);
    if (result == SQLITE_OK)
        result = sqlite3_vtab_config(connection, SQLITE_VTAB_DIRECTONLY);
    if (result == SQLITE_OK)
        *made = g_memdup2(&(Table){.given = given}, sizeof(Table));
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
    *made = g_memdup2(&(Cursor){.rows = ((Table *)table)->given->rows}, sizeof(Cursor));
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

static void answer(sqlite3_context *result, const DbValue *value)
{
    if (value->type == DB_TYPE_INTEGER)
        sqlite3_result_int64(result, value->integer);
    else if (value->type == DB_TYPE_TEXT)
        sqlite3_result_text(result, value->data, -1, SQLITE_STATIC);
    else
        sqlite3_result_blob64(result, value->data, value->integer, SQLITE_STATIC);
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    const Cursor *cursor = (Cursor *)base;
    answer(result, &cursor->rows->values[cursor->row * cursor->rows->width + column]);
    return SQLITE_OK;
}

static bool is_key(const DbValue *value, sqlite3_value *key)
{
    return value->type == DB_TYPE_INTEGER
               ? value->integer == sqlite3_value_int64(key)
               : g_strcmp0(value->data, (const char *)sqlite3_value_text(key)) == 0;
}

/* Rows are mostly asked for in their order, so the search goes on from the last one. */
static void look_up(sqlite3_context *result, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    Given *given = sqlite3_user_data(result);
    const RowSet *rows = given->rows;
    for (size_t tries = 0; rows && tries < rows->count; tries++, given->last_found++) {
        if (given->last_found >= rows->count)
            given->last_found = 0;
        const DbValue *row = &rows->values[given->last_found * rows->width];
        if (is_key(row, arguments[0])) {
            answer(result, &row[sqlite3_value_int(arguments[1]) - 1]);
            return;
        }
    }
    sqlite3_result_error(result, "no such row was given", -1);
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

int sqlite_sets_install(sqlite3 *connection, Given *given)
{
    int result = sqlite3_create_module(connection, "given", &MODULE, given);
    return result != SQLITE_OK
               ? result
               : sqlite3_create_function(connection, "given", 2, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                         given, look_up, NULL, NULL);
}

char *sqlite_sets_name_source(const RowSet *rows G_GNUC_UNUSED)
{
    return g_strdup("given");
}
