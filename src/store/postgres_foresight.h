/* The queries of db_foresee, and their answers. */
#pragma once

#include "store/postgres_link.h"

/* More of either are left to be asked in their turn. */
#define FORESIGHT_MAX_QUERIES 4
#define FORESIGHT_MAX_ARGUMENTS 2

typedef struct {
    const char *sql;
    DbValue values[FORESIGHT_MAX_ARGUMENTS];
    size_t count;
    PGresult *rows; /* NULL until it is answered */
} Foreseen;

typedef struct {
    Link *link;
    Foreseen queries[FORESIGHT_MAX_QUERIES];
    size_t count;
} Foresight;

void foresight_add(Foresight *foresight, const char *sql, DbArguments arguments);

/* The caller's to clear, or NULL if the query has not been answered ahead. */
PGresult *foresight_take(Foresight *foresight, const char *sql, DbArguments arguments);

/* Asks a query, and in the same round trip those that are foreseen. NULL after a failure. */
PGresult *foresight_ask(Foresight *foresight, const char *sql, DbArguments arguments);

/* For whatever may make the answers untrue. */
void foresight_drop_answers(Foresight *foresight);

/* Drops the queries too. */
void foresight_clear(Foresight *foresight);
