#include "service/machine.h"

#include "base/text.h"

#include <string.h>

/* Of /proc/PID/stat, counted from the field after the program's name. */
#define START_TIME_FIELD 19

static char *read_or_empty(const char *path)
{
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

char *machine_identity(void)
{
    const char *chosen = g_getenv("DULY_HOST");
    if (chosen && *chosen)
        return g_utf8_make_valid(chosen, -1);
    g_autofree char *id = read_or_empty("/etc/machine-id");
    return g_strdup_printf("%s-%06x", g_get_host_name(),
                           (unsigned)(text_stable_hash(id, strlen(id)) & 0xffffff));
}

/* A container shares its host's boot id, but has a first process of its own. */
char *machine_boot_identity(void)
{
    g_autofree char *boot = read_or_empty("/proc/sys/kernel/random/boot_id");
    g_autofree char *status = read_or_empty("/proc/1/stat");
    const char *name_end = strrchr(status, ')');
    g_auto(GStrv) fields = g_strsplit(name_end ? name_end + 2 : "", " ", -1);
    return g_strconcat(
        boot, " ", g_strv_length(fields) > START_TIME_FIELD ? fields[START_TIME_FIELD] : "", NULL);
}
