/* An open store, and everything that can be asked of it. An operation takes JSON and returns JSON,
 * and is one transaction; operations.c lists them. */
#pragma once

#include "base/progress.h"
#include "service/home.h"
#include "service/remote.h"

typedef struct {
    Scheduler scheduler;
    Home *home;          /* NULL for a scratch store */
    char *location;      /* an absolute path or a URL, which may have a password in it */
    char *label;         /* where the store is, fit to be shown */
    char *actor;         /* who is asking */
    RemoteStore *remote; /* if set, there is no store here, and all calls go to a server */

    /* Those of the node that serves it, if one does; see RunAsPolicy. Borrowed. */
    const char *const *allow_run_as, *const *deny_run_as;

    const char *followed_file; /* while a change of it is being applied */
    Onlooker *progress;        /* of applying files, or NULL */
    bool is_embedded;          /* an application is asking, through the library */
    ino_t inode;               /* of a SQLite file; otherwise 0 */
} Service;

/* `store` is a path or a URL; NULL is $DULY_STORE or the default file. Made on first use. */
Service *service_open(const char *store, GError **error);

/* For commands that only consult the store: an empty one in memory if it does not exist yet. */
Service *service_open_or_scratch(const char *store, GError **error);

/* False once the file that is open is no longer the one that others find at its path. */
bool service_is_in_place(const Service *service);

/* See remote_new. Only service_call and the catalog's zones are of use. */
Service *service_open_remote(const char *url, const char *token, const char *authority_path,
                             GError **error);

#define MESSAGE_NEEDS_STORE "this needs the store itself, not a server; give --store"

void service_free(Service *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Service, service_free)

/* Calls the operation `name`. Borrows `input`, which may be NULL. */
json_t *service_call(Service *service, const char *name, const json_t *input, GError **error);
