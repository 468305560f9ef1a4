#include "link.h"

typedef struct {
    Db db;
    Db *store;
    LinkHooks hooks;
    bool in_transaction;
} Link;

/* Makes a failure of the store the link's own. */
static void pass_on(Link *link, const GError *failure)
{
    if (failure)
        db_fail(&link->db, failure->code, "%s", failure->message);
}

static bool holds(Link *link, LinkPoint point)
{
    if (link->hooks.holds(link->hooks.context, point))
        return true;
    db_fail(&link->db, DULY_ERROR_UNAVAILABLE, LINK_BROKEN);
    return false;
}

static DulyTime begin(Db *db, DbAccess access)
{
    Link *link = (Link *)db;
    DulyTime now = 0;
    if (!holds(link, LINK_BEGIN))
        return now;
    g_autoptr(GError) error = NULL;
    link->store->skips_flush = db->skips_flush;
    link->in_transaction = db_begin(link->store, access, &now, &error);
    link->store->skips_flush = false;
    pass_on(link, error);
    return now;
}

static void commit(Db *db, bool notify)
{
    Link *link = (Link *)db;
    if (!holds(link, LINK_COMMIT))
        return;
    g_autoptr(GError) error = NULL;
    db_commit(link->store, false, &error);
    link->in_transaction = false;
    pass_on(link, error);
    if (error)
        return;
    if (notify)
        link->hooks.notify(link->hooks.context);
    holds(link, LINK_ANSWER);
}

static void rollback(Db *db)
{
    Link *link = (Link *)db;
    if (link->in_transaction)
        db_rollback(link->store);
    link->in_transaction = false;
}

static void execute(Db *db, const char *sql, DbArguments arguments)
{
    Link *link = (Link *)db;
    if (holds(link, LINK_STATEMENT))
        db_execute(link->store, sql, arguments);
    pass_on(link, link->store->failure);
}

static void defer(Db *db, const char *sql, DbArguments arguments)
{
    Link *link = (Link *)db;
    if (holds(link, LINK_STATEMENT))
        db_defer(link->store, sql, arguments);
    pass_on(link, link->store->failure);
}

static void query(Db *db, const char *sql, DbArguments arguments)
{
    Link *link = (Link *)db;
    if (holds(link, LINK_STATEMENT))
        db_query(link->store, link->hooks.rewrite(link->hooks.context, sql), arguments);
    pass_on(link, link->store->failure);
}

static bool next_row(Db *db)
{
    Link *link = (Link *)db;
    bool has_row = db_next_row(link->store);
    pass_on(link, link->store->failure);
    return has_row;
}

static int64_t integer(Db *db, int column)
{
    return db_integer(((Link *)db)->store, column);
}

static const char *text(Db *db, int column)
{
    return db_text(((Link *)db)->store, column);
}

static const void *bytes(Db *db, int column, size_t *size)
{
    return db_bytes(((Link *)db)->store, column, size);
}

static void close_link(Db *db)
{
    g_free(db);
}

static const DbDriver DRIVER = {
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .execute = execute,
    .defer = defer,
    .query = query,
    .next_row = next_row,
    .integer = integer,
    .text = text,
    .bytes = bytes,
    .close = close_link,
    .can_skip_flush = true,
};

Db *link_open(Db *store, const LinkHooks *hooks)
{
    Link *link = g_new(Link, 1);
    *link = (Link){.db = {.driver = &DRIVER}, .store = store, .hooks = *hooks};
    return &link->db;
}
