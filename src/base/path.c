#include "base/path.h"

#include <glib.h>
#include <stdlib.h>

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
