/* Requests that SQL callers have left for the engine. Callers append without the write lock. */
#pragma once

#include "store/db.h"

typedef enum {
    REQUEST_PUT,
    REQUEST_REMOVE,
    REQUEST_RUN
} RequestAction;

typedef struct {
    int64_t id;
    RequestAction action;
    char *name;
    char *definition; /* JSON that nobody has checked; only for REQUEST_PUT */
    char *asked_by;
    DulyTime asked_at;
} InboxRequest;

/* Removes the oldest requests and returns them, in an array that owns them. */
GPtrArray *store_inbox_take(Db *db, int64_t limit);
