/* What the server takes from its clients. docs/limits.md and docs/api.md state each. */
#pragma once

#include "base/clock.h"

#define HTTP_MAX_HEAD_BYTES 16384
#define HTTP_MAX_PUBLIC_BODY_BYTES 16384
#define HTTP_MAX_NESTING 64

/* Of all the requests that are arriving or being answered. */
#define HTTP_MAX_HELD_BYTES ((size_t)128 << 20)

/* Or half of the descriptors that the process may open, if that is fewer. */
#define HTTP_MAX_CONNECTIONS 2048

/* To take an answer and send the next request whole, however the bytes trickle. */
#define HTTP_CLIENT_PATIENCE_S 60

/* Or half of the connections, if that is fewer. */
#define HTTP_MAX_STREAMS 256

/* Likewise. */
#define HTTP_MAX_POLLS 1000

/* How long a request waits for another process that is writing the store. */
#define HTTP_STORE_PATIENCE_US (10 * DULY_SECOND)
