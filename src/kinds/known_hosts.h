/* OpenSSH's list of hosts' keys, cut down to what libcurl reads rightly. By itself it takes the
 * first hashed line for the host's, whoever's it is, and knows no patterns and no @revoked. */
#pragma once

#include "base/error.h"

/* The plain lines of `text` for this server, the best key first; to be freed. */
char *known_hosts_select(const char *text, const char *host, int port);
