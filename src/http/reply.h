/* Giving an exchange its answer, and sending it. */
#pragma once

#include "http/exchange.h"

void reply_text(Exchange *exchange, HttpStatus status, const char *media_type, const char *text);
void reply_json(Exchange *exchange, HttpStatus status, const json_t *value);

/* Both answer with problem+json, and return false. */
bool reply_refuse(Exchange *exchange, HttpStatus status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
bool reply_error(Exchange *exchange, const GError *error);

/* A whole refusal as text, for a client that is dropped before its request is read. */
char *reply_last_words(int status, const char *reason);

/* These are for the connections' thread. The last frees the exchange. */
void reply_set_common_headers(Exchange *exchange);
struct evbuffer *reply_take_body(Exchange *exchange);
void reply_send(Exchange *exchange);
