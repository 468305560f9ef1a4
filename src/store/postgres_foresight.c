#include "store/postgres_foresight.h"

#include <string.h>

static Foreseen *find(Foresight *foresight, const char *sql, DbArguments arguments)
{
    for (size_t i = 0; i < foresight->count; i++) {
        Foreseen *query = &foresight->queries[i];
        bool is_same = query->sql == sql && query->count == arguments.count;
        for (size_t j = 0; is_same && j < query->count; j++)
            is_same = query->values[j].integer == arguments.values[j].integer;
        if (is_same)
            return query;
    }
    return NULL;
}

void foresight_add(Foresight *foresight, const char *sql, DbArguments arguments)
{
    if (foresight->count == FORESIGHT_MAX_QUERIES || arguments.count > FORESIGHT_MAX_ARGUMENTS ||
        find(foresight, sql, arguments))
        return;
    Foreseen *query = &foresight->queries[foresight->count++];
    for (*query = (Foreseen){sql}; query->count < arguments.count; query->count++) {
        g_assert(arguments.values[query->count].type == DB_TYPE_INTEGER);
        query->values[query->count] = arguments.values[query->count];
    }
}

static PGresult *remove_query(Foresight *foresight, Foreseen *query)
{
    PGresult *rows = query->rows;
    memmove(query, query + 1, (&foresight->queries[--foresight->count] - query) * sizeof *query);
    return rows;
}

PGresult *foresight_take(Foresight *foresight, const char *sql, DbArguments arguments)
{
    Foreseen *query = find(foresight, sql, arguments);
    return query ? remove_query(foresight, query) : NULL;
}

PGresult *foresight_ask(Foresight *foresight, const char *sql, DbArguments arguments)
{
    foresight_drop_answers(foresight);
    link_send(foresight->link, sql, arguments);
    for (size_t i = 0; i < foresight->count; i++) {
        const Foreseen *query = &foresight->queries[i];
        link_send(foresight->link, query->sql, (DbArguments){query->values, query->count});
    }
    PGresult *answers[1 + FORESIGHT_MAX_QUERIES];
    link_wait_for_rows(foresight->link, answers, 1 + foresight->count);
    for (size_t i = 0; i < foresight->count; i++)
        foresight->queries[i].rows = answers[1 + i];
    return answers[0];
}

void foresight_drop_answers(Foresight *foresight)
{
    for (size_t i = foresight->count; i-- > 0;)
        if (foresight->queries[i].rows)
            foresight->link->pq.PQclear(remove_query(foresight, &foresight->queries[i]));
}

void foresight_clear(Foresight *foresight)
{
    foresight_drop_answers(foresight);
    foresight->count = 0;
}
