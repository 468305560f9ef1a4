/* One entry under `connections`. */
#include "base/path.h"
#include "base/text.h"
#include "model/job_keys.h"

#include <limits.h>
#include <string.h>

static const char *const SCHEMES[] = {"postgresql", "postgres", "mysql", "mariadb", NULL};

/* No message quotes the URL, which may have a password in it. */
static json_t *read_url(const Part *part)
{
    json_t *canonical = part_to_line(part, PATH_MAX);
    const char *url = json_string_value(canonical);
    if (!url || *url == '/')
        return canonical;
    const char *scheme_end = strstr(url, "://");
    g_autofree char *scheme = scheme_end ? g_strndup(url, scheme_end - url) : NULL;
    g_autoptr(GError) mistake = NULL;
    if (!path_check_database(url, &mistake))
        part_fail(part, "%s", mistake->message);
    else if (!scheme)
        part_fail(part, "a SQLite file's path must be absolute, or relative to a job file");
    else if (text_index(scheme, SCHEMES) < 0)
        part_fail(part,
                  "expected a SQLite file's path, postgresql://... or mysql://..., not %.20s://...",
                  scheme);
    return canonical;
}

static const char *password_misfit(const json_t *connection, const json_t *value G_GNUC_UNUSED)
{
    const char *url = json_member_text(connection, "url");
    return url && *url == '/' ? "a SQLite file has no password" : NULL;
}

const Key CONNECTION_KEYS[] = {
    {"url", read_url, "A SQLite file's path, or a postgresql:// or mysql:// URL", .required = true},
    {"password", read_text_or_secret, "Best given as {secret: NAME}", .misfit = password_misfit},
    {NULL},
};

json_t *read_connection(const Part *part)
{
    if (json_is_null(part->value))
        return part_fail(part, "\"url\" is missing");
    return part_mapping(part, CONNECTION_KEYS);
}
