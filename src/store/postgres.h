/* The PostgreSQL driver. It relies on no state of its session, so it works through a pooler. A lost
 * connection fails the transaction, and the next db_begin connects again. */
#pragma once

#include "store/db.h"

/* Whether a store's location is a postgresql:// or postgres:// URL. */
bool postgres_is_url(const char *location);

/* No message of the Db ever holds the URL's password. */
Db *postgres_open(const char *url, GError **error);

/* The Db's URL without its password and options. */
const char *postgres_name(const Db *db);
