/* OAuth2 access tokens. Calls with the same credentials share one request for a token, and the
 * token until it expires. */
#pragma once

#include "kinds/http/client.h"

typedef struct Tokens Tokens;
typedef struct Token Token;

/* With a user it is the password grant, and otherwise that of client credentials. */
typedef struct {
    const char *url, *client_id;
    const char *client_secret, *user, *password, *scope; /* or NULL */
    bool client_in_body;
    HttpRoute route;
} TokenGrant;

/* The caller's, and not to be moved while it waits. */
typedef struct {
    /* Gets either a token or the reason why there is none. */
    void (*done)(void *context, const char *token, const char *failure);
    void *context;
    Token *awaited;
} TokenWaiter;

Tokens *tokens_new(HttpClient *client);

/* Nobody may be waiting. */
void tokens_free(Tokens *tokens);

/* The token, if a good one other than `refused` is at hand. Otherwise NULL, and `waiter` is told
 * from the loop. `refused` may be NULL. */
const char *tokens_get(Tokens *tokens, const TokenGrant *grant, const char *refused,
                       TokenWaiter *waiter);

/* Does nothing if it is not waiting. */
void token_waiter_leave(TokenWaiter *waiter);

/* What goes after "Basic " to name the client, or NULL if it is named in the body. */
char *token_grant_credentials(const TokenGrant *grant);
