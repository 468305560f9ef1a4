#include "kinds/import/deletions.h"

#define PRINTED_KEYS 20

static json_t *view_value(const SqlValue *value)
{
    if (value->type == SQL_NULL)
        return json_null();
    if (value->type == SQL_BYTES)
        return json_sprintf("(%zu bytes)", value->size);
    g_autofree char *text =
        g_utf8_make_valid(value->data, (gssize)MIN(value->size, 4 * DELETIONS_MAX_CHARACTERS + 1));
    if (g_utf8_strlen(text, -1) <= DELETIONS_MAX_CHARACTERS)
        return json_string(text);
    *g_utf8_offset_to_pointer(text, DELETIONS_MAX_CHARACTERS) = '\0';
    return json_sprintf("%s...", text);
}

static json_t *select_rows(Staging *staging, const char *condition, int width, GError **error)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT $COLUMNS FROM $TABLE AS t WHERE %s ORDER BY 1 LIMIT %d", condition,
                        DELETIONS_MAX_ROWS);
    if (!staging_query(staging, sql, error))
        return NULL;
    g_autoptr(json_t) rows = json_array();
    for (const SqlValue *row; (row = connection_next_row(staging->connection));) {
        json_t *values = json_array();
        for (int i = 0; i < width; i++)
            json_array_append_new(values, view_value(&row[i]));
        json_array_append_new(rows, values);
    }
    return connection_finish(staging->connection, error) ? g_steal_pointer(&rows) : NULL;
}

static void print_keys(const Import *import, const json_t *rows)
{
    size_t count = MIN(json_array_size(rows), PRINTED_KEYS);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GString) key = g_string_new(NULL);
        for (int at = 0; at < MIN(import->plan->key_count, DELETIONS_MAX_COLUMNS); at++) {
            const char *text = json_string_value(json_array_get(json_array_get(rows, i), at));
            g_autofree char *value = text ? work_quote(text) : g_strdup("NULL");
            g_string_append_printf(key, "%s%s", at ? ", " : "", value);
        }
        task_print(import->task, "Would delete the key %s", key->str);
    }
    if (import->progress.deleted > (int64_t)count)
        task_print(import->task, "Would delete %" G_GINT64_FORMAT " more",
                   import->progress.deleted - (int64_t)count);
}

static json_t *view_counts(const Progress *counted)
{
    return json_pack("{sI sI sI sI sI}", "deleted", (json_int_t)counted->deleted, "created",
                     (json_int_t)counted->created, "updated", (json_int_t)counted->updated,
                     "unchanged", (json_int_t)counted->unchanged, "rejected",
                     (json_int_t)counted->rejected);
}

bool deletions_list(Staging *staging, const char *condition, GError **error)
{
    const Import *import = staging->import;
    const Plan *plan = import->plan;
    int width = MIN(plan->column_count, DELETIONS_MAX_COLUMNS);
    json_t *rows = select_rows(staging, condition, width, error);
    if (!rows)
        return false;
    print_keys(import, rows);
    json_t *columns = json_array();
    for (int i = 0; i < width; i++)
        json_array_append_new(columns, json_text(plan->columns[i].column->name));
    g_autoptr(json_t) list =
        json_pack("{so sI so so so}", "table", json_text(plan->spec.table), "table_rows",
                  (json_int_t)import->progress.table_rows, "counts", view_counts(&import->progress),
                  "columns", columns, "rows", rows);
    g_autofree char *text = json_to_text(list);
    return work_put(import->folder, DELETIONS_FILE, text, error);
}
