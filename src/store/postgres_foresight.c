#include "store/postgres_foresight.h"

/* Only the first so many queries are sent or searched, which bounds the time and the answers. */
#define WINDOW 128

typedef struct {
    const char *sql;
    PGresult *rows; /* NULL until it is answered */
    size_t count;
    DbValue values[]; /* which own their text */
} Foreseen;

void foresight_add(Foresight *foresight, const char *sql, DbArguments arguments)
{
    Foreseen *query = g_malloc(sizeof *query + arguments.count * sizeof(DbValue));
    *query = (Foreseen){sql, NULL, arguments.count};
    for (size_t i = 0; i < arguments.count; i++) {
        g_assert(arguments.values[i].type != DB_TYPE_BYTES);
        query->values[i] = arguments.values[i];
        query->values[i].data = g_strdup(arguments.values[i].data);
    }
    g_queue_push_tail(&foresight->queries, query);
}

/* Returns the next item. */
static GList *drop(Foresight *foresight, GList *item)
{
    GList *next = item->next;
    Foreseen *query = item->data;
    foresight->link->pq.PQclear(query->rows);
    for (size_t i = 0; i < query->count; i++)
        g_free((void *)query->values[i].data);
    g_free(query);
    g_queue_delete_link(&foresight->queries, item);
    return next;
}

static bool matches(const Foreseen *query, const char *sql, DbArguments arguments)
{
    bool is_same = query->sql == sql;
    for (size_t i = 0; is_same && i < query->count; i++)
        is_same = db_values_are_equal(&query->values[i], &arguments.values[i]);
    return is_same;
}

/* Earlier ones of its kind go with it, since they were passed over. */
static PGresult *take(Foresight *foresight, const char *sql, DbArguments arguments)
{
    GList *found = foresight->queries.head;
    for (int seen = 1; found && !matches(found->data, sql, arguments); seen++)
        found = seen < WINDOW ? found->next : NULL;
    if (!found)
        return NULL;
    for (GList *item = foresight->queries.head; item != found;)
        item = ((Foreseen *)item->data)->sql == sql ? drop(foresight, item) : item->next;
    PGresult *rows = g_steal_pointer(&((Foreseen *)found->data)->rows);
    drop(foresight, found);
    return rows;
}

static PGresult *ask_with_the_next(Foresight *foresight, const char *sql, DbArguments arguments)
{
    link_send(foresight->link, sql, arguments);
    Foreseen *sent[WINDOW];
    size_t count = 0;
    GList *item = foresight->queries.head;
    for (int seen = 0; item && seen < WINDOW; item = item->next, seen++) {
        Foreseen *query = item->data;
        if (query->rows)
            continue;
        link_send(foresight->link, query->sql, (DbArguments){query->values, query->count});
        sent[count++] = query;
    }
    PGresult *answers[1 + WINDOW];
    link_wait_for_rows(foresight->link, answers, 1 + count);
    for (size_t i = 0; i < count; i++)
        sent[i]->rows = answers[1 + i];
    return answers[0];
}

PGresult *foresight_ask(Foresight *foresight, const char *sql, DbArguments arguments)
{
    PGresult *rows = take(foresight, sql, arguments);
    return rows ? rows : ask_with_the_next(foresight, sql, arguments);
}

/* Those that are answered come first. */
void foresight_drop_answers(Foresight *foresight)
{
    for (GList *item = foresight->queries.head; item && ((Foreseen *)item->data)->rows;)
        item = drop(foresight, item);
}

void foresight_clear(Foresight *foresight)
{
    for (GList *item = foresight->queries.head; item;)
        item = drop(foresight, item);
}
