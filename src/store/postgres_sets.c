#include "store/postgres_sets.h"

#include <string.h>

static const struct {
    const char *name;
    int32_t oid;
} TYPES[] = {
    [DB_TYPE_INTEGER] = {"bigint", 20},
    [DB_TYPE_TEXT] = {"text", 25},
    [DB_TYPE_BYTES] = {"bytea", 17},
};

static bool is_update(const char *sql)
{
    return g_str_has_prefix(sql, "UPDATE ");
}

char *sets_table(const char *sql)
{
    g_auto(GStrv) words = g_strsplit(sql, " ", 4);
    return g_strdup(words[is_update(sql) ? 1 : 2]);
}

/* Copies the text up to `end`, with given.cN for each $N that varies. */
static void append_renamed(GString *text, const char *at, const char *end, uint64_t varying)
{
    for (; at < end; at++) {
        if (*at == '$' && varying >> (g_ascii_strtoll(at + 1, NULL, 10) - 1) & 1)
            g_string_append(text, "given.c");
        else
            g_string_append_c(text, *at);
    }
}

/* In a select list, calls of unnest go in step and store nothing. */
static void append_source(GString *text, DbArguments row, uint64_t varying)
{
    for (size_t i = 0; i < row.count; i++)
        if (varying >> i & 1)
            g_string_append_printf(text, "%sunnest($%zu::%s[]) AS c%zu",
                                   i ? ", " : " FROM (SELECT ", i + 1,
                                   TYPES[row.values[i].type].name, i + 1);
    g_string_append(text, ") AS given");
}

/* "VALUES ($1, $2)" becomes "SELECT given.c1, $2 FROM ...", and an update gets the same FROM. */
char *sets_rewrite(const char *sql, DbArguments row, uint64_t varying)
{
    GString *text = g_string_new(NULL);
    const char *start = sql, *end = g_strrstr(sql, " WHERE ");
    if (!is_update(sql)) {
        const char *values = strstr(sql, "VALUES (");
        g_string_append_printf(text, "%.*sSELECT ", (int)(values - sql), sql);
        start = values + strlen("VALUES (");
        end = strchr(values, ')');
    }
    append_renamed(text, start, end, varying);
    append_source(text, row, varying);
    append_renamed(text, end + !is_update(sql), sql + strlen(sql), varying);
    return g_string_free(text, FALSE);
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

DbValue sets_array(const DbValue *first, size_t count, size_t stride)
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
