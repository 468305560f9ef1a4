/* What backups need of the SQLite driver beyond kinds/connection.h. */
#pragma once

#include "kinds/connection.h"

/* Copies one snapshot of the database, however busy it is, into the empty file at `path`. The copy
 * needs no other file beside it. */
bool sqlite_back_up(Connection *connection, const char *path, GError **error);

/* Lets statements open indexes whose collations only the database's own program knows. What they
 * find by searching such an index means nothing. */
void sqlite_feign_collations(Connection *connection);
