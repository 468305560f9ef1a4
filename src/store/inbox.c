#include "store/inbox.h"

#include "store/columns.h"

static const char *const ACTION_NAMES[] = {"put", "remove", "run", NULL};

static const Column COLUMNS[] = {
    {offsetof(InboxRequest, id), AS_INTEGER},
    {offsetof(InboxRequest, action), AS_NAME(ACTION_NAMES)},
    {offsetof(InboxRequest, name), AS_TEXT},
    {offsetof(InboxRequest, definition), AS_TEXT},
    {offsetof(InboxRequest, asked_by), AS_TEXT},
    {offsetof(InboxRequest, asked_at), AS_INTEGER},
};

static void request_free(InboxRequest *request);

static const RecordType REQUESTS = RECORD_TYPE(InboxRequest, COLUMNS, request_free);

static void request_free(InboxRequest *request)
{
    columns_free(&REQUESTS, request);
}

GPtrArray *store_inbox_take(Db *db, int64_t limit)
{
    GPtrArray *requests =
        columns_select(db, &REQUESTS,
                       "SELECT id, action, name, body, asked_by, asked_at FROM inbox"
                       " ORDER BY id LIMIT $1",
                       DB_ARGS(DB_INT(limit)));
    /* Not as a range: a caller may commit a lower id at any moment. */
    for (guint i = 0; i < requests->len; i++)
        db_execute(db, "DELETE FROM inbox WHERE id = $1",
                   DB_ARGS(DB_INT(((InboxRequest *)requests->pdata[i])->id)));
    return requests;
}
