/* Argon2id. A hash takes 64 MiB and about a tenth of a second, so it is never computed in a turn,
 * and the processes of one host compute one at a time for each store. */
#pragma once

#include "service/operation.h"

#define PASSWORD_MIN_CHARACTERS 10
#define PASSWORD_MAX_BYTES 1024

/* The first is for any password that is to be hashed; the second asks for its least length too. */
bool password_check(const char *password, GError **error);
bool password_check_new(const char *password, GError **error);

/* Each ends the request's turn, and on success leaves it in a new one that may write. What was read
 * before must be read again. */

char *password_hash(const Request *request, const char *password, GError **error);

/* Against a `hash` that is NULL nothing matches, and finding that out takes just as long. */
bool password_verify(const Request *request, const char *password, const char *hash, bool *matches,
                     GError **error);
