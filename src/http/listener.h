/* The listening socket. */
#pragma once

#include "base/error.h"

#include <event2/listener.h>

typedef struct {
    char host[256]; /* a name or an address; IPv6 without its brackets */
    uint16_t port;
} ListenAddress;

bool listen_address_parse(const char *text, ListenAddress *address, GError **error);

/* Gives `address` the port that it got. DULY_ERROR_BUSY means that the port is taken. */
struct evconnlistener *listener_open(struct event_base *loop, ListenAddress *address,
                                     GError **error);

/* The address as a URL. In one `for_links`, the host's name stands for a wildcard. */
char *listen_address_url(const ListenAddress *address, bool is_tls, bool for_links);
