/* People who may use the API, and the count of their failed logins. */
#pragma once

#include "store/db.h"

typedef struct {
    char *email; /* as email_canonical gives it */
    char *role;
    char *password_hash; /* NULL until a password is set */
    DulyTime created_at, last_login_at;
} User;

void user_free(User *user);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(User, user_free)

/* The one spelling of an address that the store knows: trimmed, composed and in lower case. */
char *email_canonical(const char *typed);

/* NULL if there is no such account. `email` may be in any case. */
User *store_users_find(Db *db, const char *email);

/* All of them by address, in an array that owns them. */
GPtrArray *store_users_list(Db *db);

/* Those with one role or, for NULL, all. */
int64_t store_users_count(Db *db, const char *role);
void store_users_put(Db *db, const User *user);
void store_users_remove(Db *db, const char *email);

/* The address of a job's `owner` or creator, to be freed; NULL if no account goes by that name. */
char *store_owner_email(Db *db, const char *owner);

/* How often something has happened in a period that began with its first time. */
typedef struct {
    int64_t count;
    DulyTime expires_at;
} Tally;

/* All zero if there is none, or if it has expired. */
Tally store_tallies_find(Db *db, const char *name, DulyTime now);
void store_tallies_put(Db *db, const char *name, Tally tally);

/* Deletes up to `limit` each of expired sessions and links, of expired tallies, and of audit
 * entries from before `audit_before`. Returns how many rows went; call it again until that is 0. */
int64_t store_accounts_sweep(Db *db, DulyTime now, DulyTime audit_before, int64_t limit);
