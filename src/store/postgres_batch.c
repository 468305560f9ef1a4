#include "store/postgres_batch.h"

#include "store/columns.h"
#include "store/postgres_sets.h"

#include <string.h>

/* Few enough for the server to work on one batch while the next is gathered. */
#define BATCH_MAX_ROWS 128
#define BATCH_MAX_BYTES (256 * 1024)

/* Fewer rows cost less one by one. */
#define BATCH_MIN_ROWS 4

/* Of one statement. Past these, every parameter goes as an array. */
#define MAX_FORMS 32

typedef struct {
    const char *sql;
    char *table;
    GHashTable *forms; /* of sets_rewrite, by the parameters that vary */

    size_t width, row_count, size;
    GArray *values;               /* DbValue, row after row, with their own copies of data */
    int64_t keys[BATCH_MAX_ROWS]; /* each row's $1, or its hash */
} Batch;

struct Batches {
    Link *link;
    GPtrArray *all;
};

static void clear_value(void *value)
{
    g_free((void *)((DbValue *)value)->data);
}

static Batch *find_batch(Batches *batches, const char *sql, size_t width)
{
    for (guint i = 0; i < batches->all->len; i++)
        if (((Batch *)batches->all->pdata[i])->sql == sql)
            return batches->all->pdata[i];
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){sql, sets_table(sql),
                     g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free), width};
    g_ptr_array_add(batches->all, batch);
    return batch;
}

static void drop_rows(Batch *batch)
{
    g_clear_pointer(&batch->values, g_array_unref);
    batch->row_count = batch->size = 0;
}

static void batch_free(void *data)
{
    Batch *batch = data;
    drop_rows(batch);
    g_hash_table_unref(batch->forms);
    g_free(batch->table);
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

static DbArguments row_of(const Batch *batch, size_t index)
{
    return (DbArguments){&g_array_index(batch->values, DbValue, index * batch->width),
                         batch->width};
}

static bool are_equal(const DbValue *one, const DbValue *other)
{
    if (one->type == DB_TYPE_TEXT)
        return g_strcmp0(one->data, other->data) == 0;
    return one->type == DB_TYPE_INTEGER && one->integer == other->integer;
}

/* A bit for each parameter that is not the same in all rows. */
static uint64_t find_varying(const Batch *batch)
{
    uint64_t varying = 1;
    const DbValue *first = row_of(batch, 0).values;
    for (size_t row = 1; row < batch->row_count; row++) {
        const DbValue *values = row_of(batch, row).values;
        for (size_t i = 0; i < batch->width; i++)
            if (!(varying >> i & 1) && !are_equal(&first[i], &values[i]))
                varying |= UINT64_C(1) << i;
    }
    return varying;
}

static const char *find_form(Batch *batch, uint64_t *varying)
{
    if (g_hash_table_size(batch->forms) >= MAX_FORMS &&
        !g_hash_table_contains(batch->forms, varying))
        *varying = UINT64_MAX;
    char *form = g_hash_table_lookup(batch->forms, varying);
    if (!form) {
        form = sets_rewrite(batch->sql, row_of(batch, 0), *varying);
        g_hash_table_insert(batch->forms, g_memdup2(varying, sizeof *varying), form);
    }
    return form;
}

static void send_as_set(Link *link, Batch *batch)
{
    uint64_t varying = find_varying(batch);
    const char *form = find_form(batch, &varying);
    const DbValue *first = row_of(batch, 0).values;
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
    DbValue values[COLUMNS_MAX];
    for (size_t i = 0; i < batch->width; i++) {
        values[i] = first[i];
        if (varying >> i & 1) {
            values[i] = sets_array(&first[i], batch->row_count, batch->width);
            g_ptr_array_add(arrays, (void *)values[i].data);
        }
    }
    link_send(link, form, (DbArguments){values, batch->width});
    link_flush(link);
}

static void send_rows(Link *link, Batch *batch)
{
    if (batch->row_count >= BATCH_MIN_ROWS)
        send_as_set(link, batch);
    else
        for (size_t i = 0; i < batch->row_count; i++)
            link_send(link, batch->sql, row_of(batch, i));
    drop_rows(batch);
}

/* What is written to one table keeps its order. */
static void send_rows_of_table(Batches *batches, const Batch *batch)
{
    for (guint i = 0; i < batches->all->len; i++) {
        Batch *other = batches->all->pdata[i];
        if (other->row_count > 0 && g_str_equal(other->table, batch->table))
            send_rows(batches->link, other);
    }
}

static bool has_key(const Batch *batch, int64_t key)
{
    for (size_t i = 0; i < batch->row_count; i++)
        if (batch->keys[i] == key)
            return true;
    return false;
}

static void keep_row(Batch *batch, DbArguments arguments)
{
    if (!batch->values) {
        batch->values = g_array_new(FALSE, FALSE, sizeof(DbValue));
        g_array_set_clear_func(batch->values, clear_value);
    }
    g_array_append_vals(batch->values, arguments.values, batch->width);
    DbValue *row = (DbValue *)row_of(batch, batch->row_count++).values;
    for (DbValue *value = row; value < row + batch->width; value++) {
        if (!value->data)
            continue;
        size_t size = value->type == DB_TYPE_TEXT ? strlen(value->data) : (size_t)value->integer;
        char *copy = memcpy(g_malloc(size + 1), value->data, size);
        copy[size] = '\0';
        value->data = copy;
        batch->size += size;
    }
}

void batches_add(Batches *batches, const char *sql, DbArguments arguments)
{
    Batch *batch = find_batch(batches, sql, arguments.count);
    const DbValue *first = &arguments.values[0];
    int64_t key = first->data ? g_str_hash(first->data) : first->integer;
    /* One statement cannot write a row twice. */
    if (batch->row_count == 0 || has_key(batch, key))
        send_rows_of_table(batches, batch);
    batch->keys[batch->row_count] = key;
    keep_row(batch, arguments);
    if (batch->row_count >= BATCH_MAX_ROWS || batch->size >= BATCH_MAX_BYTES)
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
