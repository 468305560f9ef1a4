/* One process's way to a store that several share: a Db that can break at any point. */
#pragma once

#include "store/db.h"

#define LINK_BROKEN "the link to the store is broken"

typedef enum {
    LINK_BEGIN,
    LINK_STATEMENT,
    LINK_COMMIT, /* on its way to the store */
    LINK_ANSWER, /* on its way back: the commit has taken effect */
} LinkPoint;

typedef struct {
    /* False breaks the link. At LINK_BEGIN and LINK_ANSWER the store is free for others to use. */
    bool (*holds)(void *context, LinkPoint point);
    void (*notify)(void *context);

    /* The query to send in the place of `sql`. */
    const char *(*rewrite)(void *context, const char *sql);
    void *context;
} LinkHooks;

/* Borrows `store`. Makes no tables and watches nothing. */
Db *link_open(Db *store, const LinkHooks *hooks);
