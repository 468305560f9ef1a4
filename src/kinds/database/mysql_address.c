#include "kinds/database/mysql_address.h"

static char *copy_unless_empty(const char *text)
{
    return text && *text ? g_strdup(text) : NULL;
}

static char *take_option(GHashTable *options, const char *name)
{
    char *value = copy_unless_empty(g_hash_table_lookup(options, name));
    g_hash_table_remove(options, name);
    return value;
}

static bool read_options(MysqlAddress *address, const char *query)
{
    g_autoptr(GHashTable) options = g_uri_parse_params(query ? query : "", -1, "&", 0, NULL);
    if (!options)
        return false;
    address->socket = take_option(options, "socket");
    address->ssl_ca = take_option(options, "ssl-ca");
    address->ssl_cert = take_option(options, "ssl-cert");
    address->ssl_key = take_option(options, "ssl-key");
    g_autofree char *ssl = take_option(options, "ssl");
    address->uses_tls = ssl || address->ssl_ca || address->ssl_cert || address->ssl_key;
    return g_hash_table_size(options) == 0 && (!ssl || g_str_equal(ssl, "true"));
}

MysqlAddress *mysql_address_parse(const DeclaredConnection *declared, GError **error)
{
    g_autoptr(MysqlAddress) address = g_new0(MysqlAddress, 1);
    g_autoptr(GUri) uri =
        g_uri_parse(declared->url, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED_QUERY, NULL);
    /* An @ in the host or path means that part of a password has ended up there. */
    if (!uri || !g_uri_get_host(uri) || strchr(g_uri_get_host(uri), '@') ||
        strchr(g_uri_get_path(uri), '@') || g_uri_get_fragment(uri) ||
        !read_options(address, g_uri_get_query(uri))) {
        error_set(error, DULY_ERROR_INVALID,
                  "the URL is not mysql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE with the "
                  "options socket, ssl=true, ssl-ca, ssl-cert and ssl-key; in a password, write "
                  "%%40 for @, %%2F for /, %%23 for #, %%3F for ? and %%25 for %%");
        return NULL;
    }
    const char *path = g_uri_get_path(uri);
    address->host = copy_unless_empty(g_uri_get_host(uri));
    address->port = MAX(g_uri_get_port(uri), 0);
    address->user = copy_unless_empty(g_uri_get_user(uri));
    address->password = g_strdup(declared->password ? declared->password : g_uri_get_password(uri));
    address->database = copy_unless_empty(path + (*path == '/'));
    return g_steal_pointer(&address);
}

void mysql_address_free(MysqlAddress *address)
{
    if (!address)
        return;
    char *texts[] = {address->host,   address->user,   address->password, address->database,
                     address->socket, address->ssl_ca, address->ssl_cert, address->ssl_key};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_free(address);
}
