/* Runs each target on its seeds and on the inputs that once broke it. */
#include "base/folder.h"
#include "fuzz.h"

static void replay(const void *target)
{
    g_autofree char *folder = g_dir_make_tmp("duly-fuzz-XXXXXX", NULL);
    g_autoptr(Zones) zones = fuzz_zones(folder);
    g_autoptr(GPtrArray) seeds = fuzz_seeds(target);
    for (guint i = 0; i < seeds->len; i++) {
        size_t size = 0;
        const void *bytes = g_bytes_get_data(seeds->pdata[i], &size);
        fuzz_run(target, zones, folder, bytes, size);
    }
    g_autofree char *name = g_path_get_basename(folder);
    g_assert_true(folder_remove(g_get_tmp_dir(), name, NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (const FuzzTarget *target = FUZZ_TARGETS; target->name; target++) {
        g_autofree char *name = g_strdup_printf("/%s_seeds_and_findings", target->name);
        g_test_add_data_func(name, target, replay);
    }
    return g_test_run();
}
