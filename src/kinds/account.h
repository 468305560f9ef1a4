/* Which account a job runs as. Whoever can write the store can run code, so what a node that runs
 * as root allows is the node's own setting, never the store's. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

typedef struct {
    char *name, *home;
    uid_t uid;
    gid_t gid;
    gid_t *groups; /* only for an account that is switched to */
    size_t group_count;
    bool needs_switch;
} Account;

void account_unref(Account *account);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Account, account_unref)

/* The process's own. One that has no entry in the user database is named by its number. */
Account *account_of_process(void);

/* By name or number; NULL if there is none. */
Account *account_find(const char *user);

#define NO_STORE_OWNER ((uid_t)-1)

typedef struct {
    const char *const *allowed; /* accounts, or NULL for no list */
    const char *const *denied;  /* accounts and groups, or NULL */
    uid_t store_owner;          /* of a SQLite file */
} RunAsPolicy;

/* The account for a job whose `user` is a name, a number or NULL; or why it may not have it. */
Account *account_for_job(const char *user, const RunAsPolicy *policy, GError **error);
