/* What the operations on tokens, accounts and sessions share. */
#pragma once

#include "service/operation.h"
#include "store/accounts.h"
#include "store/credentials.h"

/* A session ends when it has not been used for the first, and after the second in any case. */
#define SESSION_IDLE_US (7 * DULY_DAY)
#define SESSION_LIFE_US (30 * DULY_DAY)

/* Stores `credential` with a new id, `created_at` and secret. Returns the secret, which cannot be
 * had again. */
char *credential_issue(Turn *turn, Credential credential);

/* NULL unless `secret` is that of a credential of this kind. It may have expired. */
Credential *credential_find(Db *db, CredentialKind kind, const char *secret);

/* The input's "role" as the store spells it, if it is one that accounts and tokens can have. */
const char *request_role(const Request *request, bool is_for_token, GError **error);

/* The input's "email" as the store spells it, if it is an address; and the account that has it. */
char *request_email(const Request *request, GError **error);
User *request_user(const Request *request, GError **error);

/* Ends the account's sessions and login links. */
void user_log_out(Turn *turn, const User *user);

/* Takes `hash`, and logs the account out. The caller saves `user`. */
void user_change_password(Turn *turn, User *user, char *hash);

bool user_check_is_new(Db *db, const char *email, GError **error);

/* Logs `user` in and saves it, with `new_hash` as its password's if that is not NULL. Returns what
 * access.h describes. */
json_t *session_open(const Request *request, User *user, const char *new_hash, const char *action);
