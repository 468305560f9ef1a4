/* A connection to PostgreSQL in pipeline mode, which can be lost and made again. Statements are
 * sent without waiting, no wait is without a deadline, and failures go to db_fail. */
#pragma once

#include "store/db.h"
#include "store/postgres_bell.h"
#include "store/postgres_dial.h"

#define LINK_CHANNEL "duly"

typedef struct {
    Db *db;
    Libpq pq;
    char *url;
    char *name;         /* for messages */
    int64_t timeout_us; /* how long the server may be silent */

    PGconn *connection; /* or NULL */
    Dial *dial;         /* an attempt to connect that is still going */
    Bell *bell;         /* NULL while nobody watches */

    /* No pooler is between, so that the session may keep prepared statements and listen. */
    bool is_direct;
    GHashTable *prepared; /* names, by the address of the statement's text */
    uint64_t prepared_count;

    GPtrArray *awaited; /* for each unanswered command, the text that it prepares, or NULL */
    size_t awaited_bytes;
    int64_t answered_us;

    /* About the latest failure. */
    char sqlstate[6];
    bool was_silent;
} Link;

bool link_init(Link *link, Db *db, const char *url, GError **error);
void link_clear(Link *link);

bool link_connect(Link *link);

/* `sql` lives as long as the link. */
void link_send(Link *link, const char *sql, DbArguments arguments);

/* For a statement that is not worth preparing. */
void link_send_once(Link *link, const char *sql);

/* Lets the server begin on what was sent, which libpq would hold back. It does not wait. */
void link_flush(Link *link);

/* Waits for the answers to all that was sent, and keeps those of the last `count` queries, of which
 * there is at least one. After a failure they are NULL. */
void link_wait_for_rows(Link *link, PGresult **rows, size_t count);

/* The same, where only success matters. */
bool link_settle(Link *link);

/* Settles if much is on its way, or if the server has not heard from us for a while. */
void link_keep_up(Link *link);

/* Ends the transaction, if there is one, and leaves the Db's failure as it was. */
void link_roll_back(Link *link);

int link_watch(Link *link, GError **error);
void link_drain(Link *link);
