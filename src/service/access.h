/* Who is asking, and what they may do.
 *
 * Logging in is done by operations, which the HTTP server treats as their rows' `session` says:
 *
 *   sessions.login   {"name", "password"}   the name may be the account's e-mail address
 *   sessions.redeem  {"code", "password"}   spends a one-time link; "password", if given, is set
 *   sessions.logout  {}                     ends the session in Identity.session_id
 *
 * The first two return {"session": SECRET, "expires_at", "name", "role"}. The server moves
 * "session" into a cookie, where scripts cannot read it. They refuse with
 * DULY_ERROR_UNAUTHENTICATED, or with DULY_ERROR_THROTTLED after too many attempts.
 *
 * A one-time link is PUBLIC_URL/login#CODE: what follows "#" reaches no proxy's log. */
#pragma once

#include "service/service.h"

/* Each role may do all that those before it may, but for the two that only tokens have: those may
 * call only their own operations, which nobody else below an admin may. */
typedef enum {
    ROLE_UNDECLARED,   /* nobody may call an operation that declares no role */
    ROLE_PUBLIC,       /* anyone, with no credentials */
    ROLE_TICK_TOKEN,   /* makes due work happen */
    ROLE_WORKER_TOKEN, /* offers handlers, and carries out their runs */
    ROLE_VIEWER,       /* reads, but not the parts of definitions that can hold passwords */
    ROLE_OPERATOR,     /* runs, cancels, confirms, pauses, switches on and off */
    ROLE_ADMIN,        /* defines jobs, which is running code; settings, secrets, accounts */
    ROLE_LOCAL,        /* a process that has opened the store itself */
} Role;

/* By Role, ending with NULL. */
extern const char *const ROLE_NAMES[];

#define IDENTITY_MAX_NAME 255
#define IDENTITY_MAX_ADDRESS 63

typedef struct {
    char name[IDENTITY_MAX_NAME + 1]; /* for messages, owners and the audit log */
    Role role;
    int64_t session_id;                     /* 0 unless a session was shown */
    int64_t token_id;                       /* 0 unless a token was shown */
    char address[IDENTITY_MAX_ADDRESS + 1]; /* the client's; empty for a local process */
} Identity;

/* Each fills all of `identity` but its address, or fails with DULY_ERROR_UNAUTHENTICATED or a
 * failure of the store. They are called for every request, so they are quick and do not wait for
 * the store's write lock. */
bool access_check_token(Service *service, const char *secret, Identity *identity, GError **error);
bool access_check_session(Service *service, const char *secret, Identity *identity, GError **error);

/* As service_call, which asks as the process's own account with ROLE_LOCAL. */
json_t *service_call_as(Service *service, const Identity *identity, const char *name,
                        const json_t *input, GError **error);
