#include "http/listener.h"

#include "base/clock.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>

#define ACCEPT_REST_US (50 * DULY_MILLISECOND)

bool listen_address_parse(const char *text, ListenAddress *address, GError **error)
{
    g_autofree char *url = g_strconcat("http://", text, NULL);
    g_autofree char *host = NULL;
    int port = -1;
    if (strpbrk(text, "/@?#") || !g_uri_split_network(url, 0, NULL, &host, &port, NULL) ||
        port < 0 || !*host || strlen(host) >= sizeof address->host)
        return error_set(error, DULY_ERROR_INVALID,
                         "cannot listen on \"%.80s\": write ADDRESS:PORT, such as 127.0.0.1:7447, "
                         "0.0.0.0:7447 or [::1]:7447, or off",
                         text);
    g_strlcpy(address->host, host, sizeof address->host);
    address->port = (uint16_t)port;
    return true;
}

/* With no descriptor to be had, the socket stays readable and the loop would spin. */
static void on_accept_failure(struct evconnlistener *listener G_GNUC_UNUSED,
                              void *context G_GNUC_UNUSED)
{
    g_usleep(ACCEPT_REST_US);
}

static void prepare(struct evconnlistener *listener, ListenAddress *address)
{
    int fd = evconnlistener_get_fd(listener);
    /* Connections inherit it. */
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    evconnlistener_set_error_cb(listener, on_accept_failure);
    /* Both families have the port in the same place. */
    struct sockaddr_in6 bound = {0};
    getsockname(fd, (struct sockaddr *)&bound, &(socklen_t){sizeof bound});
    address->port = ntohs(bound.sin6_port);
}

struct evconnlistener *listener_open(struct event_base *loop, ListenAddress *address,
                                     GError **error)
{
    g_autofree char *port = g_strdup_printf("%u", address->port);
    struct addrinfo *found;
    int code =
        getaddrinfo(address->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (code != 0) {
        error_set(error, DULY_ERROR_INVALID, "cannot listen on %s: %s", address->host,
                  gai_strerror(code));
        return NULL;
    }
    struct evconnlistener *listener = evconnlistener_new_bind(
        loop, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
        SOMAXCONN, found->ai_addr, (int)found->ai_addrlen);
    if (listener)
        prepare(listener, address);
    else
        error_set(error, errno == EADDRINUSE ? DULY_ERROR_BUSY : DULY_ERROR_UNAVAILABLE,
                  "cannot listen on port %s of %s: %s", port, address->host, g_strerror(errno));
    freeaddrinfo(found);
    return listener;
}

char *listen_address_url(const ListenAddress *address, bool is_tls, bool for_links)
{
    bool is_wildcard = g_str_equal(address->host, "0.0.0.0") || g_str_equal(address->host, "::");
    return g_uri_join(G_URI_FLAGS_NONE, is_tls ? "https" : "http", NULL,
                      is_wildcard && for_links ? g_get_host_name() : address->host, address->port,
                      "", NULL, NULL);
}
