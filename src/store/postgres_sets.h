/* A batch's rows as arrays, one for each parameter that varies. See BatchDriver. */
#pragma once

#include "store/batch.h"
#include "store/postgres_link.h"

char *postgres_sets_name_source(const RowSet *rows);
void postgres_sets_send(Link *link, const char *sql, const RowSet *rows);
