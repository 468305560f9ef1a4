/* The next page is "all rows whose key is greater", which would silently lose a row whose key is
 * NULL, or equal to the last one of a page. So each page reads one row more and compares
 * neighbours. Equal integers have equal bytes; for other types only the database knows what is
 * equal, as "a" and "A" may be, so it is asked once to look for repeats. */
#include "kinds/export/pages.h"

#include "kinds/export/layout.h"

#include <string.h>

#define MAX_SHOWN_BYTES 100

typedef struct {
    int column;
    char *sql;       /* duly_rows."sku" */
    char *parameter; /* duly_key_0 */
    SqlType type;    /* of the last row that was handed out; SQL_NULL before the first */
    GString *value;
} KeyColumn;

struct Pages {
    Task *task;
    Connection *connection;
    char *source; /* the user's query, bracketed and named if there is a key */
    GStrv columns;
    KeyColumn key[EXPORT_MAX_KEY_COLUMNS];
    int key_count;

    /* Of the current page. */
    int64_t room;
    bool is_first, has_more;
    bool needs_census, had_census;
    GError *failure;
};

void pages_close(Pages *pages)
{
    g_clear_pointer(&pages->connection, connection_close);
    for (int i = 0; i < pages->key_count; i++) {
        g_free(pages->key[i].sql);
        g_free(pages->key[i].parameter);
        g_string_free(pages->key[i].value, true);
    }
    g_free(pages->source);
    g_strfreev(pages->columns);
    g_clear_error(&pages->failure);
    g_free(pages);
}

static const ExportSettings *settings_of(const Pages *pages)
{
    return &task_facts(pages->task)->job->exporting;
}

const char *const *pages_columns(const Pages *pages)
{
    return (const char *const *)pages->columns;
}

/* Starts a statement that gives the query's own columns, and finds the key among them. */
static bool query_rows(Pages *pages, const char *sql, const SqlParameter *parameters,
                       GError **error)
{
    if (!connection_query(pages->connection, sql, parameters, error))
        return false;
    int count = connection_column_count(pages->connection);
    g_strfreev(pages->columns);
    pages->columns = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        pages->columns[i] = g_strdup(connection_column_name(pages->connection, i));
    const char **names = settings_of(pages)->key;
    for (int i = 0; names && names[i]; i++) {
        pages->key[i].column = columns_find(pages_columns(pages), names[i], "`key`", error);
        if (pages->key[i].column < 0)
            return false;
    }
    return true;
}

static bool name_key(Pages *pages, GError **error)
{
    g_autofree char *query = pages->source;
    pages->source = g_strdup_printf("(%s\n) AS duly_rows", query);
    g_autofree char *sql = g_strdup_printf("SELECT * FROM %s LIMIT 0", pages->source);
    if (!connection_begin(pages->connection, SQL_READ, error) ||
        !query_rows(pages, sql, NULL, error) || !connection_finish(pages->connection, error))
        return false;
    connection_rollback(pages->connection);
    for (int i = 0; settings_of(pages)->key[i]; i++) {
        KeyColumn *key = &pages->key[pages->key_count++];
        g_autofree char *quoted = connection_quote(pages->connection, pages->columns[key->column]);
        key->sql = g_strconcat("duly_rows.", quoted, NULL);
        key->parameter = g_strdup_printf("duly_key_%d", i);
        key->value = g_string_new(NULL);
    }
    return true;
}

Pages *pages_open(Task *task, GError **error)
{
    const ExportSettings *settings = &task_facts(task)->job->exporting;
    g_autoptr(Pages) pages = task_take_kept(task);
    if (pages) {
        connection_attach(pages->connection, task);
    } else {
        pages = g_new0(Pages, 1);
        pages->connection = connection_open(task, settings->connection, error);
    }
    if (!pages->connection)
        return NULL;
    pages->task = task;
    connection_set_params(pages->connection, settings->params);
    if (!pages->source) {
        pages->source = connection_single_statement(pages->connection, settings->query, error);
        if (!pages->source || (settings->key && !name_key(pages, error)))
            return NULL;
    }
    return g_steal_pointer(&pages);
}

void pages_keep(Pages *pages)
{
    connection_attach(pages->connection, NULL);
    task_keep(pages->task, pages, (GDestroyNotify)pages_close);
}

/* The key's columns, or its parameters, with `between` between each two. */
static char *list_key(const Pages *pages, bool as_parameters, const char *between)
{
    GString *list = g_string_new(NULL);
    for (int i = 0; i < pages->key_count; i++)
        g_string_append_printf(list, "%s%s%s", i ? between : "", as_parameters ? ":" : "",
                               as_parameters ? pages->key[i].parameter : pages->key[i].sql);
    return g_string_free(list, false);
}

/* MySQL uses no index to compare rows, and the others need that form to use all of one. */
static char *after_key(const Pages *pages)
{
    if (connection_dialect(pages->connection) != SQL_MYSQL) {
        g_autofree char *columns = list_key(pages, false, ", ");
        g_autofree char *values = list_key(pages, true, ", ");
        return g_strdup_printf("WHERE (%s) > (%s)", columns, values);
    }
    GString *sql = g_string_new("WHERE ");
    for (int i = 0; i < pages->key_count; i++) {
        g_string_append(sql, i ? " OR " : "");
        for (int j = 0; j < i; j++)
            g_string_append_printf(sql, "%s = :%s AND ", pages->key[j].sql,
                                   pages->key[j].parameter);
        g_string_append_printf(sql, "%s > :%s", pages->key[i].sql, pages->key[i].parameter);
    }
    return g_string_free(sql, false);
}

static void remember(KeyColumn *key, const SqlValue *value)
{
    key->type = value->type;
    memcpy(g_string_set_size(key->value, value->size)->str, value->data, value->size);
}

static void take_position(Pages *pages, const json_t *position, SqlParameter *parameters)
{
    pages->had_census = json_member_is_true(position, "census");
    for (int i = 0; i < pages->key_count; i++) {
        const json_t *saved = json_array_get(json_object_get(position, "key"), i);
        const char *encoded = json_member_text(saved, "base64");
        SqlValue value = {(SqlType)json_member_integer(saved, "type")};
        g_autofree guchar *bytes = g_base64_decode(encoded ? encoded : "", &value.size);
        value.data = bytes ? (const char *)bytes : "";
        KeyColumn *key = &pages->key[i];
        remember(key, &value);
        parameters[i] = (SqlParameter){key->parameter, {key->type, key->value->str, value.size}};
    }
}

bool pages_begin(Pages *pages, const json_t *position, GError **error)
{
    pages->is_first = !position;
    pages->has_more = pages->needs_census = false;
    pages->room = task_facts(pages->task)->chunk_size;
    if (!connection_begin(pages->connection, SQL_READ, error))
        return false;
    if (pages->key_count == 0)
        return query_rows(pages, pages->source, NULL, error);

    SqlParameter parameters[EXPORT_MAX_KEY_COLUMNS + 1] = {0};
    take_position(pages, position, parameters);
    g_autofree char *where = position ? after_key(pages) : g_strdup("");
    g_autofree char *order = list_key(pages, false, ", ");
    g_autofree char *sql =
        g_strdup_printf("SELECT * FROM %s %s ORDER BY %s LIMIT %" G_GINT64_FORMAT, pages->source,
                        where, order, pages->room + 1);
    return query_rows(pages, sql, position ? parameters : NULL, error);
}

static bool refuse_null(const Pages *pages, GError **error)
{
    g_autofree char *names = g_strjoinv(", ", (char **)settings_of(pages)->key);
    return error_set(error, DULY_ERROR_INVALID,
                     "The key (%s) is NULL in a row; it needs a value in every row", names);
}

static bool refuse_repeat(const Pages *pages, GError **error)
{
    g_autofree char *names = g_strjoinv(", ", (char **)settings_of(pages)->key);
    g_autoptr(GString) values = g_string_new(NULL);
    for (int i = 0; i < pages->key_count; i++)
        g_string_append_printf(values, "%s%.*s", i ? ", " : "", MAX_SHOWN_BYTES,
                               pages->key[i].value->str);
    return error_set(error, DULY_ERROR_INVALID,
                     "The key (%s) is the same in several rows: %s. Add a column to `key` that "
                     "tells them apart",
                     names, values->str);
}

static bool check_key(Pages *pages, const SqlValue *row, GError **error)
{
    bool differs = false;
    for (int i = 0; i < pages->key_count; i++) {
        const KeyColumn *key = &pages->key[i];
        const SqlValue *value = &row[key->column];
        if (value->type == SQL_NULL)
            return refuse_null(pages, error);
        pages->needs_census |= value->type != SQL_INTEGER;
        differs = differs || value->type != key->type || value->size != key->value->len ||
                  memcmp(value->data, key->value->str, value->size) != 0;
    }
    return differs || refuse_repeat(pages, error);
}

const SqlValue *pages_next_row(Pages *pages)
{
    const SqlValue *row = connection_next_row(pages->connection);
    if (!row || pages->key_count == 0)
        return row;
    if (!check_key(pages, row, &pages->failure))
        return NULL;
    if (pages->room-- == 0) {
        pages->has_more = true;
        return NULL;
    }
    for (int i = 0; i < pages->key_count; i++)
        remember(&pages->key[i], &row[pages->key[i].column]);
    return row;
}

static bool look_for_null(Pages *pages, GError **error)
{
    g_autofree char *condition = list_key(pages, false, " IS NULL OR ");
    g_autofree char *sql =
        g_strdup_printf("SELECT 1 FROM %s WHERE %s IS NULL LIMIT 1", pages->source, condition);
    int64_t found = 0;
    return connection_query_integer(pages->connection, sql, NULL, &found, error) &&
           (!found || refuse_null(pages, error));
}

static bool look_for_repeat(Pages *pages, GError **error)
{
    g_autofree char *key = list_key(pages, false, ", ");
    g_autofree char *sql = g_strdup_printf(
        "SELECT %s FROM %s GROUP BY %s HAVING count(*) > 1 LIMIT 1", key, pages->source, key);
    pages->had_census = true;
    if (!connection_query(pages->connection, sql, NULL, error))
        return false;
    const SqlValue *row = connection_next_row(pages->connection);
    for (int i = 0; row && i < pages->key_count; i++)
        remember(&pages->key[i], &row[i]);
    return row ? refuse_repeat(pages, error) : connection_finish(pages->connection, error);
}

/* MySQL sorts an ENUM or a SET by its number but compares it by its text, so pages would skip rows.
 * Only with those two does the value as a number differ from its text as a number. Types that
 * cannot be added to make the statement fail, which does no harm to a transaction there. */
static bool refuse_enums(Pages *pages, GError **error)
{
    for (int i = 0; i < pages->key_count; i++) {
        const KeyColumn *key = &pages->key[i];
        const char *name = settings_of(pages)->key[i];
        g_autofree char *sql = g_strdup_printf("SELECT %s + 0 <> CONCAT(%s) + 0 FROM %s LIMIT 1",
                                               key->sql, key->sql, pages->source);
        int64_t differs = 0;
        if (key->type == SQL_TEXT &&
            connection_query_integer(pages->connection, sql, NULL, &differs, NULL) && differs)
            return error_set(error, DULY_ERROR_INVALID,
                             "An ENUM or a SET cannot be a key; select CAST(%s AS char) instead",
                             name);
    }
    return true;
}

/* What would make later pages miss rows without any of them showing it. */
static bool check_ahead(Pages *pages, GError **error)
{
    return look_for_null(pages, error) &&
           (connection_dialect(pages->connection) != SQL_MYSQL || refuse_enums(pages, error));
}

static bool save_position(const Pages *pages, json_t **position, GError **error)
{
    g_autoptr(json_t) saved = json_array();
    for (int i = 0; i < pages->key_count; i++) {
        const GString *value = pages->key[i].value;
        if (value->len > PAGES_MAX_KEY_BYTES)
            return error_set(error, DULY_ERROR_INVALID,
                             "A value of the key \"%s\" is longer than the limit of %d bytes",
                             settings_of(pages)->key[i], PAGES_MAX_KEY_BYTES);
        g_autofree char *encoded = g_base64_encode((const guchar *)value->str, value->len);
        json_array_append_new(saved,
                              json_pack("{si ss}", "type", pages->key[i].type, "base64", encoded));
    }
    *position = json_pack("{sO sb}", "key", saved, "census", pages->had_census);
    return true;
}

bool pages_end(Pages *pages, json_t **position, GError **error)
{
    if (pages->failure) {
        g_propagate_error(error, g_steal_pointer(&pages->failure));
        return false;
    }
    if (!connection_finish(pages->connection, error) ||
        (pages->is_first && pages->has_more && !check_ahead(pages, error)) ||
        (pages->needs_census && !pages->had_census && !look_for_repeat(pages, error)))
        return false;
    connection_rollback(pages->connection);
    return !pages->has_more || save_position(pages, position, error);
}
