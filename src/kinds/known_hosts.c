#include "kinds/known_hosts.h"

#include <string.h>

#define SSH_PORT 22
#define HASH_MARK "|1|"

/* libcurl asks the server for the first line's kind of key and no other. RSA comes late, since
 * libssh2 before 1.11 can use it only with SHA-1, which servers have given up. */
static const char *const KEY_TYPES[] = {
    "ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521", "ssh-rsa",
    "ssh-dss"};

/* SALT|HASH, both in base64. */
static bool matches_hash(const char *hashed, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(hashed, "|", 2);
    if (g_strv_length(parts) != 2)
        return false;
    gsize salt_size = 0;
    g_autofree guchar *salt = g_base64_decode(parts[0], &salt_size);
    g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA1, salt, salt_size);
    g_hmac_update(hmac, (const guchar *)name, -1);
    guint8 digest[20];
    g_hmac_get_digest(hmac, digest, &(gsize){sizeof digest});
    g_autofree char *encoded = g_base64_encode(digest, sizeof digest);
    return g_str_equal(encoded, parts[1]);
}

static bool matches(const char *hosts, const char *name)
{
    if (g_str_has_prefix(hosts, HASH_MARK))
        return matches_hash(hosts + strlen(HASH_MARK), name);
    g_autofree char *lower = g_ascii_strdown(hosts, -1);
    g_auto(GStrv) patterns = g_strsplit(lower, ",", -1);
    bool is_listed = false;
    for (char **pattern = patterns; *pattern; pattern++) {
        if (**pattern == '!' && g_pattern_match_simple(*pattern + 1, name))
            return false;
        is_listed |= g_pattern_match_simple(*pattern, name);
    }
    return is_listed;
}

/* Sorts the keys of the lines that apply into the two lists, each as "TYPE KEY". */
static void collect(const char *text, const char *name, GPtrArray *keys, GPtrArray *revoked)
{
    g_autoptr(GRegex) line =
        g_regex_new("^\\h*(@revoked\\h+)?([^#@\\s]\\S*)\\h+(\\S+)\\h+([A-Za-z0-9+/=]+)",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(line, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) fields = g_match_info_fetch_all(match);
        if (matches(fields[2], name))
            g_ptr_array_add(*fields[1] ? revoked : keys,
                            g_strconcat(fields[3], " ", fields[4], NULL));
    }
}

char *known_hosts_select(const char *text, const char *host, int port)
{
    bool is_usual = port < 0 || port == SSH_PORT;
    g_autofree char *name = is_usual ? g_strdup(host) : g_strdup_printf("[%s]:%d", host, port);
    g_autofree char *lower = g_ascii_strdown(name, -1), *bare = g_ascii_strdown(host, -1);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) revoked = g_ptr_array_new_with_free_func(g_free);
    collect(text, lower, keys, revoked);
    /* As in ssh, a line without a port serves where none has it. */
    if (keys->len == 0 && !is_usual)
        collect(text, bare, keys, revoked);

    GString *lines = g_string_new(NULL);
    for (size_t type = 0; type < G_N_ELEMENTS(KEY_TYPES); type++)
        for (guint i = 0; i < keys->len; i++) {
            const char *key = keys->pdata[i];
            if (g_str_has_prefix(key, KEY_TYPES[type]) && key[strlen(KEY_TYPES[type])] == ' ' &&
                !g_ptr_array_find_with_equal_func(revoked, key, g_str_equal, NULL))
                g_string_append_printf(lines, "%s %s\n", name, key);
        }
    return g_string_free(lines, FALSE);
}
