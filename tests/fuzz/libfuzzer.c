/* The program that scripts/fuzz runs. FUZZ_TARGET names the target, and FUZZ_FOLDER a folder with
 * corpus/, which gets the seeds, and scratch/. */
#include "fuzz.h"

/* libFuzzer passes no context. */
static const FuzzTarget *target;
static Zones *zones;
static char *scratch;

/* NOLINTBEGIN(readability-identifier-naming) */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
/* NOLINTEND(readability-identifier-naming) */

static void plant_seeds(const char *folder)
{
    g_autoptr(GPtrArray) seeds = fuzz_seeds(target);
    for (guint i = 0; i < seeds->len; i++) {
        g_autofree char *name = g_strdup_printf("corpus/seed-%u", i);
        size_t size = 0;
        const char *bytes = g_bytes_get_data(seeds->pdata[i], &size);
        g_free(fuzz_write(&(FuzzInput){.folder = folder}, name, size ? bytes : "", size));
    }
}

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    const char *folder = g_getenv("FUZZ_FOLDER");
    target = FUZZ_TARGETS;
    while (target->name && g_strcmp0(target->name, g_getenv("FUZZ_TARGET")) != 0)
        target++;
    if (!target->name || !folder)
        g_error("run this through scripts/fuzz, with the name of a target");
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    scratch = g_build_filename(folder, "scratch", NULL);
    zones = fuzz_zones(scratch);
    plant_seeds(folder);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_run(target, zones, scratch, bytes, size);
    return 0;
}
