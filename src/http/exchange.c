#include "http/exchange.h"

static const char *method_of(const struct evhttp_request *request)
{
    static const char *const by_bit[] = {"GET",     "POST",  "HEAD",    "PUT",  "DELETE",
                                         "OPTIONS", "TRACE", "CONNECT", "PATCH"};
    int bit = g_bit_nth_lsf(evhttp_request_get_command(request), -1);
    return bit >= 0 && bit < (int)G_N_ELEMENTS(by_bit) ? by_bit[bit] : "";
}

Exchange *exchange_new(struct evhttp_request *request, Client *client)
{
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){request, client, method_of(request), .identity.role = ROLE_PUBLIC,
                           .body = g_string_new(NULL)};
    char *address = NULL;
    uint16_t port;
    evhttp_connection_get_peer(evhttp_request_get_connection(request), &address, &port);
    g_strlcpy(exchange->identity.address, address ? address : "", IDENTITY_MAX_ADDRESS + 1);
    return exchange;
}

void exchange_free(Exchange *exchange)
{
    g_free(exchange->prefix);
    g_free(exchange->frame_origin);
    json_decref(exchange->input);
    json_decref(exchange->sent);
    g_string_free(exchange->body, TRUE);
    g_free(exchange);
}

const char *exchange_header(const Exchange *exchange, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(exchange->request), name);
}

void exchange_set_header(Exchange *exchange, const char *name, const char *value)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(exchange->request);
    evhttp_remove_header(headers, name);
    evhttp_add_header(headers, name, value);
}

bool exchange_only_reads(const Exchange *exchange)
{
    return g_str_equal(exchange->method, "GET") || g_str_equal(exchange->method, "HEAD");
}
