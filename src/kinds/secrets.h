/* A call's secrets, from its launch to its end. */
#pragma once

#include "engine/call.h"
#include "kinds/keyring.h"
#include "kinds/task.h"
#include "notify/mailer.h"

/* The value of one of the `declared` secrets, to be freed. */
char *secrets_open(const json_t *declared, Keyring *keyring, const char *name, GError **error);

/* Unseals what the call's job names, and has it masked, with its connections' passwords. */
bool secrets_resolve(Call *call, Keyring *keyring, GError **error);

/* The text, or the secret's value; NULL if there is neither. */
const char *secrets_text(const Call *call, TextOrSecret value);

/* A connection that the job names, with its password. */
DeclaredConnection secrets_connection(const Call *call, const char *name);

/* Has the password in a URL masked, if there is one. */
void secrets_conceal_url(Call *call, const char *url);

/* The store's secrets as the catalog last saw them, for senders of mail and notices. */
typedef struct {
    Keyring *keyring;
    const Catalog *catalog;
} StoredSecrets;

/* Borrows `secrets`. */
SecretSource secrets_source(StoredSecrets *secrets);
