/* A file on a server: where an import comes from, or an export goes to. */
#include "model/job_keys.h"

#include "base/text.h"

#include <limits.h>
#include <string.h>

#define MAX_URL 8192
#define FINGERPRINT_PATTERN "^SHA256:[A-Za-z0-9+/]{43}=?$"

static const char *const SCHEMES[] = {"ftp", "ftpes", "ftps", "sftp", "http", "https", NULL};

bool text_is_url(const char *text)
{
    const char *scheme = text ? g_uri_peek_scheme(text) : NULL;
    return scheme && g_str_has_prefix(text + strlen(scheme), "://");
}

/* No message repeats the URL, which may hold a password. */
static json_t *read_url(const Part *part)
{
    g_autoptr(json_t) line = part_to_line(part, part->key->most);
    const char *url = json_string_value(line);
    if (!url)
        return NULL;
    if (!text_is_url(url) || text_index(g_uri_peek_scheme(url), SCHEMES) < 0) {
        g_autofree char *schemes = text_join_words(SCHEMES, "or");
        return part_fail(part, "a URL starts with %s, and then ://", schemes);
    }
    const char *authority = strstr(url, "://") + strlen("://");
    size_t length = strcspn(authority, "/");
    const char *at = memrchr(authority, '@', length);
    if (length == 0)
        return part_fail(part, "the URL names no host");
    if (at && memchr(authority, ':', (size_t)(at - authority)))
        return part_fail(part, "a password in a URL would show wherever the job does; write "
                               "{url: ..., password: {secret: NAME}}");
    if (strstr(g_uri_peek_scheme(url), "ftp") && (!authority[length] || g_str_has_suffix(url, "/")))
        return part_fail(part, "the URL names a folder; add the file's name");
    part_store_pointer(part, url);
    return g_steal_pointer(&line);
}

static bool has_scheme(const Part *part, const char *const *schemes)
{
    const char *url = part->reading->job->remote.url;
    if (!text_is_url(url) || text_index(g_uri_peek_scheme(url), schemes) >= 0)
        return true;
    g_autofree char *names = text_join_words(schemes, "and");
    part_fail(part, "applies only to %s", names);
    return false;
}

static json_t *read_ssh_path(const Part *part)
{
    return has_scheme(part, (const char *const[]){"sftp", NULL}) ? read_path(part) : NULL;
}

static json_t *read_tls_path(const Part *part)
{
    return has_scheme(part, (const char *const[]){"https", "ftps", "ftpes", NULL}) ? read_path(part)
                                                                                   : NULL;
}

static json_t *read_host_key(const Part *part)
{
    json_t *line = has_scheme(part, (const char *const[]){"sftp", NULL}) ? read_line(part) : NULL;
    if (line && !g_regex_match_simple(FINGERPRINT_PATTERN, json_string_value(line), 0, 0))
        part_expected(part, "a fingerprint as `ssh-keygen -l` prints it, starting with SHA256:");
    return line;
}

const Key REMOTE_KEYS[] = {
    {"url", read_url, "The file's address", STORED_IN(remote.url), .most = MAX_URL,
     .required = true},
    {"user", read_line, "The account on the server", STORED_IN(remote.user), .most = JOB_MAX_LABEL},
    {"password", read_text_or_secret, "The account's password, or the key file's passphrase",
     STORED_IN(remote.password), .most = JOB_MAX_TEXT},
    {"key_file", read_ssh_path, "A private SSH key to log in with", STORED_IN(remote.key_file),
     .most = PATH_MAX},
    {"host_key", read_host_key, "The fingerprint of the server's SSH key",
     STORED_IN(remote.host_key), .most = JOB_MAX_LABEL},
    {"known_hosts", read_ssh_path, "The file that lists the server's SSH key",
     STORED_IN(remote.known_hosts), .most = PATH_MAX},
    {"ca_file", read_tls_path, "The certificates to trust instead of the system's",
     STORED_IN(remote.ca_file), .most = PATH_MAX},
    {NULL},
};

json_t *read_remote(const Part *part)
{
    return part_mapping(part, REMOTE_KEYS);
}
