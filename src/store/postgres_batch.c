#include "store/postgres_batch.h"

#include "store/columns.h"

#include <string.h>

#define BATCH_MAX_ROWS 250
#define BATCH_MAX_BYTES (256 * 1024)

typedef struct {
    const char *sql;
    char *unnesting_sql;
    size_t column_count, row_count;
    GString *arrays[COLUMNS_MAX]; /* literals without their closing brace */
    int64_t keys[BATCH_MAX_ROWS]; /* each row's $1, or its hash */
} Batch;

struct Batches {
    Link *link;
    GPtrArray *all;
};

/* "VALUES ($1, $2)" becomes "SELECT * FROM unnest($1::bigint[], $2::text[])". */
static char *unnest_values(const char *sql, DbArguments arguments)
{
    const char *values = strstr(sql, "VALUES (");
    GString *text = g_string_new_len(sql, values - sql);
    for (size_t i = 0; i < arguments.count; i++)
        g_string_append_printf(text, "%s$%zu::%s[]", i ? ", " : "SELECT * FROM unnest(", i + 1,
                               arguments.values[i].type == DB_TYPE_INTEGER ? "bigint" : "text");
    return g_string_free(g_string_append(text, strchr(values, ')')), FALSE);
}

static Batch *find_batch(Batches *batches, const char *sql, DbArguments arguments)
{
    for (guint i = 0; i < batches->all->len; i++)
        if (((Batch *)batches->all->pdata[i])->sql == sql)
            return batches->all->pdata[i];
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){sql, unnest_values(sql, arguments), arguments.count};
    g_ptr_array_add(batches->all, batch);
    return batch;
}

static void drop_rows(Batch *batch)
{
    for (size_t i = 0; batch->row_count > 0 && i < batch->column_count; i++)
        g_string_free(batch->arrays[i], TRUE);
    batch->row_count = 0;
}

static void batch_free(void *data)
{
    Batch *batch = data;
    drop_rows(batch);
    g_free(batch->unnesting_sql);
    g_free(batch);
}

Batches *batches_new(Link *link)
{
    Batches batches = {link, g_ptr_array_new_with_free_func(batch_free)};
    return g_memdup2(&batches, sizeof batches);
}

void batches_free(Batches *batches)
{
    g_ptr_array_unref(batches->all);
    g_free(batches);
}

static void append_element(GString *array, const DbValue *value)
{
    if (value->type == DB_TYPE_INTEGER) {
        char digits[24];
        g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, value->integer);
        g_string_append(array, digits);
    } else if (!value->data) {
        g_string_append(array, "NULL");
    } else {
        g_string_append_c(array, '"');
        for (const char *at = value->data; *at; at++) {
            if (*at == '"' || *at == '\\')
                g_string_append_c(array, '\\');
            g_string_append_c(array, *at);
        }
        g_string_append_c(array, '"');
    }
}

static void send_rows(Link *link, Batch *batch)
{
    if (batch->row_count == 0)
        return;
    DbValue values[COLUMNS_MAX];
    for (size_t i = 0; i < batch->column_count; i++)
        values[i] = DB_TEXT(g_string_append(batch->arrays[i], "}")->str);
    link_send(link, batch->unnesting_sql, (DbArguments){values, batch->column_count});
    drop_rows(batch);
}

/* One statement cannot write a row twice. */
static void take_key(Link *link, Batch *batch, const DbValue *first)
{
    int64_t key = first->data ? g_str_hash(first->data) : first->integer;
    for (size_t i = 0; i < batch->row_count; i++)
        if (batch->keys[i] == key)
            send_rows(link, batch);
    batch->keys[batch->row_count] = key;
}

void batches_add(Batches *batches, const char *sql, DbArguments arguments)
{
    Batch *batch = find_batch(batches, sql, arguments);
    take_key(batches->link, batch, &arguments.values[0]);
    size_t size = 0;
    for (size_t i = 0; i < batch->column_count; i++) {
        if (batch->row_count == 0)
            batch->arrays[i] = g_string_new("{");
        else
            g_string_append_c(batch->arrays[i], ',');
        append_element(batch->arrays[i], &arguments.values[i]);
        size += batch->arrays[i]->len;
    }
    if (++batch->row_count >= BATCH_MAX_ROWS || size >= BATCH_MAX_BYTES)
        send_rows(batches->link, batch);
}

void batches_send(Batches *batches)
{
    for (guint i = 0; i < batches->all->len; i++)
        send_rows(batches->link, batches->all->pdata[i]);
}

void batches_drop(Batches *batches)
{
    for (guint i = 0; i < batches->all->len; i++)
        drop_rows(batches->all->pdata[i]);
}
