/* TLS for the server's connections, through OpenSSL, which is loaded only for this. */
#pragma once

#include "base/error.h"

#include <event2/bufferevent.h>

typedef struct Tls Tls;

/* Both files are PEM, and are read again when the certificate's changes. Borrows the paths. */
Tls *tls_new(const char *certificate_path, const char *key_path, GError **error);
void tls_free(Tls *tls);

/* For a connection that is being accepted. */
struct bufferevent *tls_new_stream(Tls *tls, struct event_base *loop);
