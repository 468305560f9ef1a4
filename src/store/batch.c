#include "store/batch.h"

#include <string.h>

/* Few enough for a server to work on one batch while the next is gathered. */
#define BATCH_MAX_ROWS 128
#define BATCH_MAX_BYTES (256 * 1024)
#define CHUNK_BYTES 4000

/* Fewer rows cost less one by one. */
#define BATCH_MIN_ROWS 4

/* Of one statement. Past these, every parameter comes from `given`. */
#define MAX_FORMS 32

typedef struct {
    const char *sql;
    char *table;
    GHashTable *forms; /* of `sql`, by RowSet.varying */

    RowSet rows;
    GArray *values;     /* those of `rows` */
    GStringChunk *data; /* their text and bytes */
    size_t data_size;
    int64_t keys[BATCH_MAX_ROWS]; /* each row's $1, or its hash */
} Batch;

struct Batches {
    Db *db;
    const BatchDriver *driver;
    GPtrArray *all;
};

static bool is_update(const char *sql)
{
    return g_str_has_prefix(sql, "UPDATE ");
}

/* Copies the text up to `end`, with `before`, N and `after` for each $N that varies. */
static void append_renamed(GString *text, const char *at, const char *end, const RowSet *rows,
                           const char *before, const char *after)
{
    while (at < end) {
        char *rest;
        int number = *at == '$' ? (int)g_ascii_strtoll(at + 1, &rest, 10) : 0;
        if (number && row_set_varies(rows, number - 1)) {
            g_string_append_printf(text, "%s%d%s", before, number, after);
            at = rest;
        } else {
            g_string_append_c(text, *at++);
        }
    }
}

/* "VALUES ($1, $2)" becomes "SELECT given.c1, $2 FROM ...". Without a WHERE, SQLite would read
 * ON CONFLICT as part of a join. */
static char *rewrite_values(const char *sql, const RowSet *rows, const char *source)
{
    const char *values = strstr(sql, "VALUES ("), *end = strchr(values, ')');
    GString *text = g_string_append(g_string_new_len(sql, values - sql), "SELECT ");
    append_renamed(text, values + strlen("VALUES ("), end, rows, "given.c", "");
    g_string_append_printf(text, " FROM %s WHERE true%s", source, end + 1);
    return g_string_free(text, FALSE);
}

static char *rewrite_update(const char *sql, const RowSet *rows, const char *source,
                            bool has_lookup)
{
    const char *where = g_strrstr(sql, " WHERE "), *name = where + strlen(" WHERE ");
    g_autofree char *key = g_strndup(name, strcspn(name, " "));
    GString *text = g_string_new(NULL);
    if (has_lookup) {
        g_autofree char *call = g_strdup_printf("given(%s, ", key);
        append_renamed(text, sql, where, rows, call, ")");
        g_string_append_printf(text, " WHERE %s IN (SELECT c1 FROM %s)", key, source);
    } else {
        append_renamed(text, sql, where, rows, "given.c", "");
        g_string_append_printf(text, " FROM %s WHERE %s = given.c1", source, key);
    }
    return g_string_free(text, FALSE);
}

static const char *find_form(const Batches *batches, Batch *batch)
{
    uint64_t *varying = &batch->rows.varying;
    if (g_hash_table_size(batch->forms) >= MAX_FORMS &&
        !g_hash_table_contains(batch->forms, varying))
        *varying = UINT64_MAX;
    char *form = g_hash_table_lookup(batch->forms, varying);
    if (!form) {
        g_autofree char *source = batches->driver->name_source(&batch->rows);
        form = is_update(batch->sql)
                   ? rewrite_update(batch->sql, &batch->rows, source, batches->driver->has_lookup)
                   : rewrite_values(batch->sql, &batch->rows, source);
        g_hash_table_insert(batch->forms, g_memdup2(varying, sizeof *varying), form);
    }
    return form;
}

static Batch *find_batch(Batches *batches, const char *sql)
{
    for (guint i = 0; i < batches->all->len; i++)
        if (((Batch *)batches->all->pdata[i])->sql == sql)
            return batches->all->pdata[i];
    g_auto(GStrv) words = g_strsplit(sql, " ", 4);
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){sql, g_strdup(words[is_update(sql) ? 1 : 2]),
                     g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free),
                     .data = g_string_chunk_new(CHUNK_BYTES)};
    g_ptr_array_add(batches->all, batch);
    return batch;
}

static void drop_rows(Batch *batch)
{
    g_string_chunk_clear(batch->data);
    batch->rows = (RowSet){0};
    batch->data_size = 0;
}

static void batch_free(void *data)
{
    Batch *batch = data;
    g_clear_pointer(&batch->values, g_array_unref);
    g_string_chunk_free(batch->data);
    g_hash_table_unref(batch->forms);
    g_free(batch->table);
    g_free(batch);
}

Batches *batches_new(Db *db, const BatchDriver *driver)
{
    Batches batches = {db, driver, g_ptr_array_new_with_free_func(batch_free)};
    return g_memdup2(&batches, sizeof batches);
}

void batches_free(Batches *batches)
{
    g_ptr_array_unref(batches->all);
    g_free(batches);
}

static void send_rows(const Batches *batches, Batch *batch)
{
    Db *db = batches->db;
    const RowSet *rows = &batch->rows;
    if (rows->count >= BATCH_MIN_ROWS && !db->failure)
        batches->driver->send_set(db, find_form(batches, batch), rows);
    for (size_t i = 0; rows->count < BATCH_MIN_ROWS && i < rows->count && !db->failure; i++)
        batches->driver->send_row(db, batch->sql,
                                  (DbArguments){rows->values + i * rows->width, rows->width});
    drop_rows(batch);
}

/* `table` is NULL for all. */
static void send_rows_of_table(Batches *batches, const char *table)
{
    for (guint i = 0; i < batches->all->len; i++) {
        Batch *batch = batches->all->pdata[i];
        if (batch->rows.count > 0 && (!table || g_str_equal(batch->table, table)))
            send_rows(batches, batch);
    }
}

static bool has_key(const Batch *batch, int64_t key)
{
    for (size_t i = 0; i < batch->rows.count; i++)
        if (batch->keys[i] == key)
            return true;
    return false;
}

static DbValue copy_value(Batch *batch, DbValue value)
{
    if (value.data) {
        size_t size = value.type == DB_TYPE_TEXT ? strlen(value.data) : (size_t)value.integer;
        value.data = g_string_chunk_insert_len(batch->data, value.data, (gssize)size);
        batch->data_size += size;
    }
    return value;
}

static void keep_row(Batch *batch, DbArguments arguments)
{
    RowSet *rows = &batch->rows;
    if (!batch->values)
        batch->values = g_array_new(FALSE, FALSE, sizeof(DbValue));
    g_array_set_size(batch->values, (rows->count + 1) * arguments.count);
    DbValue *values = &g_array_index(batch->values, DbValue, 0);
    *rows = (RowSet){values, arguments.count, rows->count, rows->varying | 1};
    DbValue *row = values + rows->count * rows->width;
    for (size_t i = 0; i < rows->width; i++) {
        if (row != values && db_values_are_equal(&values[i], &arguments.values[i])) {
            row[i] = values[i];
        } else {
            row[i] = copy_value(batch, arguments.values[i]);
            rows->varying |= (uint64_t)(row != values) << i;
        }
    }
    rows->count++;
}

void batches_add(Batches *batches, const char *sql, DbArguments arguments)
{
    Batch *batch = find_batch(batches, sql);
    const DbValue *first = &arguments.values[0];
    int64_t key = first->data ? g_str_hash(first->data) : first->integer;
    /* What is written to one table keeps its order, and one statement cannot write a row twice. */
    if (batch->rows.count == 0 || has_key(batch, key))
        send_rows_of_table(batches, batch->table);
    batch->keys[batch->rows.count] = key;
    keep_row(batch, arguments);
    if (batch->rows.count >= BATCH_MAX_ROWS || batch->data_size >= BATCH_MAX_BYTES)
        send_rows(batches, batch);
}

void batches_send(Batches *batches)
{
    send_rows_of_table(batches, NULL);
}

void batches_drop(Batches *batches)
{
    for (guint i = 0; i < batches->all->len; i++)
        drop_rows(batches->all->pdata[i]);
}

void batches_rest(Batches *batches)
{
    for (guint i = 0; i < batches->all->len; i++)
        g_clear_pointer(&((Batch *)batches->all->pdata[i])->values, g_array_unref);
}
