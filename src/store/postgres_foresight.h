/* The queries of db_foresee, and their answers. */
#pragma once

#include "store/postgres_link.h"

typedef struct {
    Link *link;
    GQueue queries; /* in the order in which they will be asked */
} Foresight;

void foresight_add(Foresight *foresight, const char *sql, DbArguments arguments);

/* The rows of a query, for the caller to clear; NULL after a failure. If they have not been fetched
 * ahead, the next foreseen queries share its round trip. */
PGresult *foresight_ask(Foresight *foresight, const char *sql, DbArguments arguments);

/* For whatever may make the answers untrue. */
void foresight_drop_answers(Foresight *foresight);

/* Drops the queries too. */
void foresight_clear(Foresight *foresight);
