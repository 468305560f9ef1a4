/* Tokens, sessions and login links: random secrets, of which the store has only the hashes. */
#pragma once

#include "store/db.h"

typedef enum {
    CREDENTIAL_TOKEN,
    CREDENTIAL_SESSION,
    CREDENTIAL_LINK
} CredentialKind;

typedef struct {
    int64_t id;
    CredentialKind kind;
    char *hash;
    char *name;     /* a token's own; otherwise the account's address, or "" for the first link */
    char *role;     /* of a token or a session */
    char *creator;  /* who made it; for a session, the client's address */
    char *handlers; /* globs of all that a worker's token may offer, one a line; NULL for any */
    DulyTime created_at, used_at, expires_at;
} Credential;

void credential_free(Credential *credential);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Credential, credential_free)

/* NULL if there is none. It may have expired. */
Credential *store_credentials_find(Db *db, const char *hash);
Credential *store_credentials_find_by_id(Db *db, int64_t id);

/* Those with one name or, for NULL, all; by name and then newest first, in an array that owns them.
 */
GPtrArray *store_credentials_list(Db *db, CredentialKind kind, const char *name);

void store_credentials_add(Db *db, const Credential *credential);

/* Writes `used_at` and `expires_at`, unless the credential has been removed meanwhile. */
void store_credentials_save_use(Db *db, const Credential *credential);

void store_credentials_remove(Db *db, int64_t id);
void store_credentials_remove_named(Db *db, CredentialKind kind, const char *name);
