#include "model/mail_settings.h"

#include "base/address.h"
#include "base/text.h"
#include "model/template.h"

#include <arpa/inet.h>
#include <string.h>

const char *const NOTICE_FIELDS[] = {"headline", "details",   "event",  "job",    "result",
                                     "message",  "run",       "node",   "due",    "started",
                                     "duration", "exit_code", "counts", "errors", "failures",
                                     "since",    "output",    "link",   NULL};

static bool is_loopback(const char *host)
{
    struct in_addr four;
    struct in6_addr six;
    if (inet_pton(AF_INET, host, &four) == 1)
        return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, host, &six) == 1)
        return IN6_IS_ADDR_LOOPBACK(&six);
    return g_ascii_strcasecmp(host, "localhost") == 0;
}

static bool choose_tls(MailServer *server, GUri *uri, GError **error)
{
    const char *query = g_uri_get_query(uri);
    bool is_off = g_strcmp0(query, "starttls=off") == 0;
    bool is_local = is_loopback(g_uri_get_host(uri));
    if (query && !is_off && !g_str_equal(query, "starttls=required"))
        return error_set(error, DULY_ERROR_INVALID,
                         "only ?starttls=required or ?starttls=off may follow the server");
    if (g_str_equal(g_uri_get_scheme(uri), "smtps") || (query && !is_off))
        server->tls = TLS_REQUIRED;
    else if (is_local)
        server->tls = is_off ? TLS_OFF : TLS_UNCHECKED;
    else if (server->user && is_off)
        return error_set(error, DULY_ERROR_INVALID,
                         "a password is never sent to another host without TLS");
    else
        server->tls = server->user ? TLS_REQUIRED : is_off ? TLS_OFF : TLS_IF_OFFERED;
    return true;
}

static bool check_url(GUri *uri, GError **error)
{
    const char *scheme = uri ? g_uri_get_scheme(uri) : "", *host = uri ? g_uri_get_host(uri) : NULL;
    if ((!g_str_equal(scheme, "smtp") && !g_str_equal(scheme, "smtps")) || !host || !*host ||
        !g_regex_match_simple("^(/([a-zA-Z0-9-]+(\\.[a-zA-Z0-9-]+)+)?)?\\z", g_uri_get_path(uri), 0,
                              0))
        return error_set(
            error, DULY_ERROR_INVALID,
            "expected smtp://[USER@]HOST[:PORT][/OWN.NAME] or smtps://..., with %%40 for an @ "
            "in the user's name");
    return !g_uri_get_password(uri) ||
           error_set(error, DULY_ERROR_INVALID,
                     "leave the password out of the URL, and give it to `duly secret set %s`",
                     MAIL_PASSWORD_SECRET);
}

MailServer *mail_server_parse(const char *text, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_HAS_PASSWORD, NULL);
    if (!check_url(uri, error))
        return NULL;
    if (strchr(g_uri_get_host(uri), '@')) {
        check_url(NULL, error);
        return NULL;
    }
    g_autoptr(MailServer) server = g_new0(MailServer, 1);
    server->url = g_uri_join(G_URI_FLAGS_NONE, g_uri_get_scheme(uri), NULL, g_uri_get_host(uri),
                             g_uri_get_port(uri), "", NULL, NULL);
    server->user = g_strdup(g_uri_get_user(uri));
    const char *path = g_uri_get_path(uri);
    server->own_name = strlen(path) > 1 ? g_strdup(path + 1) : NULL;
    return choose_tls(server, uri, error) ? g_steal_pointer(&server) : NULL;
}

void mail_server_free(MailServer *server)
{
    g_free(server->url);
    g_free(server->user);
    g_free(server->own_name);
    g_free(server);
}

static bool keep(const char *text, void *member, size_t room, GError **error)
{
    if (strlen(text) >= room)
        return error_set(error, DULY_ERROR_INVALID, "it may be at most %zu bytes long", room - 1);
    g_strlcpy(member, text, room);
    return true;
}

bool read_mail_url(const char *text, void *member, GError **error)
{
    g_autoptr(MailServer) server = *text ? mail_server_parse(text, error) : NULL;
    return (server || !*text) && keep(text, member, MAIL_MAX_LINE, error);
}

bool read_mail_from(const char *text, void *member, GError **error)
{
    g_autoptr(Address) address = *text ? address_parse(text, error) : NULL;
    return (address || !*text) && keep(text, member, MAIL_MAX_LINE, error);
}

bool read_mail_to(const char *text, void *member, GError **error)
{
    g_autoptr(GPtrArray) list = address_parse_list(text, error);
    return list && keep(text, member, MAIL_MAX_LINE, error);
}

static GArray *parse_template(const char *template, GError **error)
{
    g_autoptr(GString) text = g_string_new(template);
    g_string_replace(text, "\\n", "\n", 0);
    return template_parse(text->str, ESCAPE_NONE, 0, error);
}

static bool check_template(const char *template, GError **error)
{
    g_autoptr(GArray) pieces = parse_template(template, error);
    for (guint i = 0; pieces && i + 1 < pieces->len; i++) {
        const char *name = g_array_index(pieces, TemplatePiece, i).name;
        if (text_index(name, NOTICE_FIELDS) >= 0)
            continue;
        g_autofree char *known = text_join_words(NOTICE_FIELDS, "and");
        return error_set(error, DULY_ERROR_INVALID, "there is no {%.60s}, only %s", name, known);
    }
    return pieces;
}

char *notice_template_fill(const char *template, const json_t *fields)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GArray) pieces = parse_template(template, NULL);
    for (guint i = 0; pieces && i < pieces->len; i++) {
        const TemplatePiece *piece = &g_array_index(pieces, TemplatePiece, i);
        const char *value = piece->name ? json_member_text(fields, piece->name) : "";
        g_string_append(text, piece->text);
        if (piece->slot == SLOT_URL)
            g_string_append_uri_escaped(text, value, NULL, FALSE);
        else
            g_string_append(text, value);
    }
    return g_string_free(text, FALSE);
}

bool read_mail_subject(const char *text, void *member, GError **error)
{
    return check_template(text, error) && keep(text, member, MAIL_MAX_LINE, error);
}

bool read_mail_body(const char *text, void *member, GError **error)
{
    return check_template(text, error) && keep(text, member, MAIL_MAX_BODY, error);
}
