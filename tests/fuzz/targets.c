#include "fuzz.h"

#include <errno.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#define ZONEINFO "/usr/share/zoneinfo"

const FuzzTarget FUZZ_TARGETS[] = {
    {"schedule", fuzz_schedule},
    {"zone", fuzz_zone, ZONEINFO "/{UTC,Asia/Tokyo,Australia/Lord_Howe,Pacific/Apia}"},
    {"crontab", fuzz_crontab},
    {"timer", fuzz_timer},
    {"job_file", fuzz_job_file, "examples/{*,*/*}.yaml"},
    {"report", fuzz_report},
    {"template", fuzz_template},
    {"quartz", fuzz_quartz},
    {"import", fuzz_import, "examples/{*,*/*}/*.csv"},
    {NULL},
};

static void add_file(GPtrArray *seeds, const char *path)
{
    g_autofree char *content = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(path, &content, &size, NULL));
    if (!g_str_has_suffix(path, ".lines")) {
        g_ptr_array_add(seeds, g_bytes_new(content, size));
        return;
    }
    g_auto(GStrv) lines = g_strsplit(content, "\n", -1);
    for (char **line = lines; *line; line++)
        g_ptr_array_add(seeds, g_bytes_new(*line, strlen(*line)));
}

static void add_files(GPtrArray *seeds, const char *pattern)
{
    glob_t found;
    g_assert_cmpint(glob(pattern, GLOB_BRACE, NULL, &found), ==, 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_file(seeds, found.gl_pathv[i]);
    globfree(&found);
}

GPtrArray *fuzz_seeds(const FuzzTarget *target)
{
    GPtrArray *seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autofree char *own = g_strdup_printf("tests/fuzz/{seeds,findings}/%s/*", target->name);
    g_autofree char *all = g_strdup_printf("{%s,%s}", own, target->samples ? target->samples : own);
    add_files(seeds, target->samples ? all : own);
    return seeds;
}

Zones *fuzz_zones(const char *folder)
{
    static const char *const names[] = {"Europe/Berlin", "Australia/Lord_Howe", "America/Havana",
                                        "Pacific/Apia", "Asia/Tokyo"};
    g_autofree char *root = g_build_filename(folder, "zones", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *link = g_build_filename(root, names[i], NULL);
        g_autofree char *area = g_path_get_dirname(link);
        g_autofree char *file = g_build_filename(ZONEINFO, names[i], NULL);
        g_mkdir_with_parents(area, 0700);
        g_assert_true(symlink(file, link) == 0 || errno == EEXIST);
    }
    return zones_new(root);
}

void fuzz_run(const FuzzTarget *target, Zones *zones, const char *folder, const void *bytes,
              size_t size)
{
    g_autofree char *text = g_strndup(size ? bytes : "", size ? strnlen(bytes, size) : 0);
    target->run(&(FuzzInput){size ? bytes : "", size, text, zones, folder});
}

char *fuzz_write(const FuzzInput *input, const char *name, const char *bytes, size_t size)
{
    char *path = g_build_filename(input->folder, name, NULL);
    /* ext4 sends a file that was truncated and written again straight to the disk. */
    unlink(path);
    g_assert_true(
        g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}
