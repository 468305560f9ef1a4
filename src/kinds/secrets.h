/* A call's secrets, from its launch to its end. */
#pragma once

#include "engine/call.h"
#include "kinds/keyring.h"
#include "kinds/task.h"

/* Unseals what the call's job names, and has it masked, with its connections' passwords. */
bool secrets_resolve(Call *call, Keyring *keyring, GError **error);

/* The text, or the secret's value; NULL if there is neither. */
const char *secrets_text(const Call *call, TextOrSecret value);

/* A connection that the job names, with its password. */
DeclaredConnection secrets_connection(const Call *call, const char *name);

/* Has the password in a URL masked, if there is one. */
void secrets_conceal_url(Call *call, const char *url);
