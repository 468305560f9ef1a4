/* The statements of db_defer, each gathering its rows into arrays that are sent together. */
#pragma once

#include "store/postgres_link.h"

typedef struct Batches Batches;

Batches *batches_new(Link *link);
void batches_free(Batches *batches);

void batches_add(Batches *batches, const char *sql, DbArguments arguments);

/* Each leaves no row waiting. */
void batches_send(Batches *batches);
void batches_drop(Batches *batches);
