/* Whether a request is well formed, meant for this server, and from whom it is. Each check that
 * fails has given the exchange its answer. */
#pragma once

#include "http/exchange.h"

#define SESSION_COOKIE "duly_session"
#define FRAMED_COOKIE "duly_framed"
#define FORGERY_HEADER "X-CSRF-Token"

/* Refuses what a proxy in front could have read in another way. */
bool admission_check_framing(Exchange *exchange);

/* A page that has pointed a name of its own at this machine must get nothing. `public_url` is NULL
 * if it is not set. */
bool admission_check_host(Exchange *exchange, GUri *public_url);
bool admission_check_origin(Exchange *exchange, GUri *public_url);

/* Finds the exchange's identity, and whether it may call the exchange's operation. */
bool admission_identify(Service *service, Exchange *exchange);

/* What a session's changes must carry in FORGERY_HEADER. It does not give the session away. */
char *admission_forgery_token(const char *session);
