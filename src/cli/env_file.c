#include "cli/env_file.h"

#include "formats/file_text.h"

#include <string.h>
#include <unistd.h>

/* A line's text is never shown, since it may hold a password. */
static bool load_line(char *line, GHashTable *variables)
{
    if (!*g_strstrip(line) || *line == '#')
        return true;
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, NULL) || words[1] ||
        !g_regex_match_simple("^[A-Za-z_]\\w*=", words[0], G_REGEX_RAW, 0))
        return false;
    size_t length = strcspn(words[0], "=");
    g_hash_table_insert(variables, g_strndup(words[0], length), g_strdup(words[0] + length + 1));
    return true;
}

static void set_unless_set(void *name, void *value, void *context G_GNUC_UNUSED)
{
    const char *present = g_getenv(name);
    if (!present || !*present)
        g_setenv(name, value, TRUE);
}

bool env_file_load(GError **error)
{
    const char *path = g_getenv("DULY_ENV_FILE");
    if (!path && geteuid() == 0 && access(ENV_FILE_OF_ROOT, F_OK) == 0)
        path = ENV_FILE_OF_ROOT;
    if (!path || !*path)
        return true;
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &bytes, &size, error))
        return false;
    g_autofree char *text = file_text_decode(bytes, size, &(int){0}, error);
    if (!text) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GHashTable) variables =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; lines[i]; i++)
        if (!load_line(lines[i], variables))
            return error_set(
                error, DULY_ERROR_INVALID,
                "%s:%zu: expected NAME=VALUE, with quotes around a value that has spaces", path,
                i + 1);
    g_hash_table_foreach(variables, set_unless_set, NULL);
    return true;
}
