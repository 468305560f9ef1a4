/* What every way of sending shares. Sending blocks, so it never belongs on the loop's thread. */
#pragma once

#include "base/clock.h"
#include "base/curl.h"

typedef enum {
    FATE_SENT,
    FATE_REFUSED,  /* for good, because of its recipient */
    FATE_REJECTED, /* for good, because of what it holds */
    FATE_DEFERRED, /* this one, for now */
    FATE_DOWN,     /* nothing can be sent this way now */
    FATE_UNKNOWN,  /* it was handed over, and no answer came */
} Fate;

typedef struct {
    int64_t timeout_us; /* for each message */

    /* Asked at least once a second; or NULL. */
    bool (*is_stopped)(const void *context);
    const void *context;
} Patience;

bool patience_is_stopped(const Patience *patience);

/* Trusts the certificates in $SSL_CERT_FILE, in the place of the system's file. */
CURL *sending_new_handle(const Libcurl *curl, const char *protocols);

/* Holds the handle's transfers to it. It must outlive them. */
void patience_apply(const Patience *patience, const Libcurl *curl, CURL *handle);

/* Adds what the other side said to an error, as a line of bounded length. */
void sending_quote(GError **error, const char *text, size_t size);
