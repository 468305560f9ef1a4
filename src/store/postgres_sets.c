#include "store/postgres_sets.h"

#include "store/columns.h"

#include <string.h>

static const struct {
    const char *name;
    int32_t oid;
} TYPES[] = {
    [DB_TYPE_INTEGER] = {"bigint", 20},
    [DB_TYPE_TEXT] = {"text", 25},
    [DB_TYPE_BYTES] = {"bytea", 17},
};

/* In a select list, calls of unnest go in step and store nothing. */
char *postgres_sets_name_source(const RowSet *rows)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < rows->width; i++)
        if (row_set_varies(rows, i))
            g_string_append_printf(text, "%sunnest($%zu::%s[]) AS c%zu", i ? ", " : "(SELECT ",
                                   i + 1, TYPES[rows->values[i].type].name, i + 1);
    return g_string_free(g_string_append(text, ") AS given"), FALSE);
}

static void append_int32(GString *array, int32_t number)
{
    int32_t sent = GINT32_TO_BE(number);
    g_string_append_len(array, (const char *)&sent, sizeof sent);
}

static void append_sized(GString *array, const void *data, size_t size)
{
    append_int32(array, data ? (int32_t)size : -1);
    if (data)
        g_string_append_len(array, data, (gssize)size);
}

/* As link_send does, it mends text that PostgreSQL would refuse. */
static void append_text(GString *array, const char *text)
{
    g_autofree char *mended =
        text && !g_utf8_validate(text, -1, NULL) ? g_utf8_make_valid(text, -1) : NULL;
    text = mended ? mended : text;
    append_sized(array, text, text ? strlen(text) : 0);
}

/* In binary form, of `count` values that lie `stride` apart. Its data is to be freed. */
static DbValue make_array(const DbValue *first, size_t count, size_t stride)
{
    GString *array = g_string_sized_new(16 * (count + 2));
    /* Dimensions, flags, the elements' type, their number and the first one's index. */
    const int32_t header[] = {1, 0, TYPES[first->type].oid, (int32_t)count, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
        append_int32(array, header[i]);
    for (size_t i = 0; i < count; i++) {
        const DbValue *value = &first[i * stride];
        if (value->type == DB_TYPE_INTEGER)
            append_sized(array, &(int64_t){GINT64_TO_BE(value->integer)}, sizeof(int64_t));
        else if (value->type == DB_TYPE_TEXT)
            append_text(array, value->data);
        else
            append_sized(array, value->data, value->integer);
    }
    int64_t size = (int64_t)array->len;
    return DB_BYTES(g_string_free(array, FALSE), size);
}

void postgres_sets_send(Link *link, const char *sql, const RowSet *rows)
{
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
    DbValue values[COLUMNS_MAX];
    for (size_t i = 0; i < rows->width; i++) {
        values[i] = rows->values[i];
        if (row_set_varies(rows, i)) {
            values[i] = make_array(&rows->values[i], rows->count, rows->width);
            g_ptr_array_add(arrays, (void *)values[i].data);
        }
    }
    link_send(link, sql, (DbArguments){values, rows->width});
    link_flush(link);
}
