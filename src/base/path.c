#include "base/path.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* GLib drops the name before a "..", which is wrong for a link, as the working folder may be. */
char *path_absolute(const char *path)
{
    g_autofree char *padded = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, "/", NULL);
    const char *last_step_up = g_strrstr(padded, "/../");
    const char *rest = last_step_up ? last_step_up + strlen("/../") : NULL;
    g_autofree char *start = rest ? g_strndup(padded, rest - padded) : NULL;
    g_autofree char *real = start ? realpath(start, NULL) : NULL;
    g_autofree char *resolved = real ? g_build_filename(real, rest, NULL) : NULL;
    return g_canonicalize_filename(resolved ? resolved : path, NULL);
}

static const struct {
    const char *pattern, *advice;
} MISTAKES[] = {
    {"^(jdbc:)?(sqlite3?|file):", "name a SQLite file by its path alone, without sqlite: or file:"},
    {"^(jdbc|postgres(ql)?|pgsql|mysql|mariadb):(?!//)|^(host|dbname|user|server|service)=",
     "name a server by a URL, such as postgresql://USER@HOST/DATABASE"},
    {"^~", "only a shell knows what ~ stands for; write the folder in full"},
    {"^\\s|\\s$|^[\"']", "the path has a space, a line break or quotes around it"},
};

bool path_check_database(const char *path, GError **error)
{
    /* Every command comes here, and an ordinary path should not cost it a regular expression. */
    for (size_t i = 0; strpbrk(path, ":=~\"' \t\r\n") && i < G_N_ELEMENTS(MISTAKES); i++)
        if (g_regex_match_simple(MISTAKES[i].pattern, path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return error_set(error, DULY_ERROR_INVALID, "%s", MISTAKES[i].advice);
    return true;
}
