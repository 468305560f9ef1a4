#include "http/admission.h"

#include "base/text.h"
#include "http/reply.h"

#include <event2/http_struct.h>

#define PLAIN_HTTP_PORT 80
#define HEADER_NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'*+-.^_`|~"

static const char *const SINGLE_HEADERS[] = {"host",   "content-length", "transfer-encoding",
                                             "origin", "authorization",  NULL};

static bool consists_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

static const char *framing_fault(const Exchange *exchange)
{
    unsigned seen = 0;
    const struct evkeyvalq *headers = evhttp_request_get_input_headers(exchange->request);
    for (const struct evkeyval *header = headers->tqh_first; header;
         header = header->next.tqe_next) {
        g_autofree char *name = g_ascii_strdown(header->key, -1);
        int single = text_index(name, SINGLE_HEADERS);
        if (!consists_of(name, HEADER_NAME_CHARACTERS))
            return "a header's name has a character that it may not have";
        if (single >= 0 && seen & 1U << single)
            return "Host, Content-Length, Transfer-Encoding, Origin and Authorization may each "
                   "come once";
        seen |= single >= 0 ? 1U << single : 0;
    }
    const char *length = exchange_header(exchange, "Content-Length");
    const char *coding = exchange_header(exchange, "Transfer-Encoding");
    if (length ? coding || !consists_of(length, G_CSET_DIGITS)
               : coding && g_ascii_strcasecmp(coding, "chunked") != 0)
        return "a body has either a Content-Length in digits or Transfer-Encoding: chunked";
    if (g_str_equal(exchange->method, "HEAD") && (coding || (length && !consists_of(length, "0"))))
        return "a HEAD has no body";
    /* Load balancers check health in HTTP/1.0, which needs no Host. A browser always sends one. */
    bool needs_host = exchange->request->minor > 0;
    return !needs_host || exchange_header(exchange, "Host") ? NULL : "Host is missing";
}

bool admission_check_framing(Exchange *exchange)
{
    const char *fault = framing_fault(exchange);
    exchange->ends_connection = fault;
    return !fault || reply_refuse(exchange, STATUS_BAD_REQUEST, "%s", fault);
}

static GUri *requested_site(const Exchange *exchange)
{
    const char *given = exchange_header(exchange, "Host"), *host = given ? given : "localhost";
    g_autofree char *url = g_strconcat(exchange->is_tls ? "https://" : "http://", host, NULL);
    return strpbrk(host, "/@?#%") ? NULL : g_uri_parse(url, G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
}

static bool is_named(GUri *site, const char *name)
{
    const char *host = site ? g_uri_get_host(site) : NULL;
    return host && name && g_ascii_strcasecmp(host, name) == 0;
}

bool admission_check_host(Exchange *exchange, GUri *public_url)
{
    g_autoptr(GUri) site = requested_site(exchange);
    if ((public_url && is_named(site, g_uri_get_host(public_url))) || is_named(site, "localhost") ||
        is_named(site, exchange->own_host) || is_named(site, g_get_host_name()) ||
        (site && g_hostname_is_ip_address(g_uri_get_host(site))))
        return true;
    return reply_refuse(exchange, STATUS_FORBIDDEN,
                        "this service does not go by the name in Host; to give it one, run "
                        "`duly config set public_url URL`");
}

static bool is_same_origin(GUri *origin, GUri *site)
{
    return origin && site && is_named(origin, g_uri_get_host(site)) &&
           g_str_equal(g_uri_get_scheme(origin), g_uri_get_scheme(site)) &&
           g_uri_get_port(origin) == g_uri_get_port(site);
}

bool admission_check_origin(Exchange *exchange, GUri *public_url)
{
    const char *text = exchange_header(exchange, "Origin");
    if (!text)
        return true;
    g_autoptr(GUri) origin = g_uri_parse(text, G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    g_autoptr(GUri) site = requested_site(exchange);
    /* Behind a proxy that ends TLS, the public name over plain HTTP is somebody else. */
    bool is_public_name = public_url && is_named(origin, g_uri_get_host(public_url)) &&
                          g_uri_get_port(origin) == PLAIN_HTTP_PORT;
    exchange->is_direct = !is_same_origin(origin, public_url);
    if (exchange->is_direct && (is_public_name || !is_same_origin(origin, site)))
        return reply_refuse(exchange, STATUS_FORBIDDEN,
                            "pages of another origin may not use this service");
    exchange->is_secure = g_str_equal(g_uri_get_scheme(origin), "https");
    return true;
}

char *admission_forgery_token(const char *session)
{
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)session, strlen(session),
                                     FORGERY_HEADER, -1);
}

static char *cookie_after(const Exchange *exchange, const char *start)
{
    const char *header = exchange_header(exchange, "Cookie");
    g_auto(GStrv) cookies = g_strsplit(header ? header : "", ";", -1);
    for (char **cookie = cookies; *cookie; cookie++)
        if (g_str_has_prefix(g_strstrip(*cookie), start))
            return g_strdup(*cookie + strlen(start));
    return NULL;
}

/* Their hashes are compared, so that the time taken says nothing of `secret`. */
static bool is_secret(const char *shown, const char *secret)
{
    g_autofree char *one = g_compute_checksum_for_string(G_CHECKSUM_SHA256, shown, -1);
    g_autofree char *other = g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
    return g_str_equal(one, other);
}

static bool identify_session(Service *service, Exchange *exchange, GError **error)
{
    g_autofree char *session = cookie_after(exchange, SESSION_COOKIE "=");
    if (!session && exchange->frame_origin)
        session = cookie_after(exchange, FRAMED_COOKIE "=");
    if (!session)
        return true;
    if (!access_check_session(service, session, &exchange->identity, error))
        return false;
    g_autofree char *token = admission_forgery_token(session);
    const char *shown = exchange_header(exchange, FORGERY_HEADER);
    if (!exchange->is_streaming)
        exchange_set_header(exchange, FORGERY_HEADER, token);
    return exchange_only_reads(exchange) || (shown && is_secret(shown, token)) ||
           error_set(error, DULY_ERROR_FORBIDDEN,
                     "a change needs the " FORGERY_HEADER " header of the session's last answer");
}

static bool identify(Service *service, Exchange *exchange, GError **error)
{
    static const char bearer[] = "Bearer ";
    const char *credentials = exchange_header(exchange, "Authorization");
    if (exchange->operation->role == ROLE_PUBLIC)
        return true;
    /* Any other scheme is meant for a proxy in front. */
    if (!credentials || g_ascii_strncasecmp(credentials, bearer, strlen(bearer)) != 0)
        return identify_session(service, exchange, error);
    return access_check_token(service, credentials + strlen(bearer), &exchange->identity, error);
}

bool admission_identify(Service *service, Exchange *exchange)
{
    g_autoptr(GError) error = NULL;
    return (identify(service, exchange, &error) &&
            operation_admits(exchange->operation, &exchange->identity, &error)) ||
           reply_error(exchange, error);
}
