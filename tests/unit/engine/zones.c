/* Daylight saving as a running engine meets it, and zone files that change under it. */
#include "rig/story.h"

#include <glib/gstdio.h>

#define SYSTEM_ZONES "/usr/share/zoneinfo/"

static void a_time_that_spring_skips_runs_once_after_the_gap(void)
{
    g_autoptr(Rig) rig = rig_new(at("2023-03-25T11:00:00Z"));
    put(rig, "a", "'schedule': '30 2 * * *', 'timezone': 'Europe/Amsterdam', 'command': 'ok'");
    serve(rig, "one");
    rig_pass(rig, HOURS(38));
    assert_history(rig, "a", "01:00:00 succeeded, 00:30:00 succeeded");
}

static void a_time_that_autumn_repeats_runs_once_also_across_a_restart(void)
{
    g_autoptr(Rig) rig = rig_new(at("2026-11-01T04:00:00Z") - 1);
    put(rig, "fixed", "'schedule': '30 1 * * *', 'timezone': 'America/New_York', 'command': 'ok'");
    put(rig, "often",
        "'schedule': '*/30 * * * *', 'timezone': 'America/New_York', 'command': 'ok'");
    Node *node = serve(rig, "one");
    rig_pass(rig, MINUTES(130));
    node_kill(node);
    serve(rig, "one");
    rig_pass(rig, at("2026-11-02T04:59:00Z") - rig_now(rig));
    assert_history(rig, "fixed", "05:30:00 succeeded");
    g_assert_cmpuint(rig->works->len, ==, 1 + 50);
}

/* A rig whose only zone file is "Here". */
typedef struct {
    Rig *rig;
    char *path;
} Zoned;

static void install_zone(const Zoned *zoned, const char *system_path)
{
    g_autofree char *bytes = NULL;
    size_t size;
    g_assert_true(g_file_get_contents(system_path, &bytes, &size, NULL));
    g_assert_true(g_file_set_contents(zoned->path, bytes, (gssize)size, NULL));
}

static void zoned_clear(Zoned *zoned)
{
    g_remove(zoned->path);
    g_rmdir(zoned->rig->zone_folder);
    g_free(zoned->path);
    rig_free(zoned->rig);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Zoned, zoned_clear)

/* The job "a" is due at 14:00 UTC. */
static Zoned serve_in_private_zone(void)
{
    Rig *rig = story_begin();
    rig->zone_folder = g_dir_make_tmp("duly-zones-XXXXXX", NULL);
    Zoned zoned = {rig, g_build_filename(rig->zone_folder, "Here", NULL)};
    install_zone(&zoned, SYSTEM_ZONES "Europe/Berlin");
    catalog_free(rig->desk.catalog);
    rig->desk.catalog = catalog_new(zones_new(rig->zone_folder));
    put(rig, "a", "'schedule': '0 15 * * *', 'timezone': 'Here', 'command': 'ok'");
    serve(rig, "one");
    return zoned;
}

static void a_changed_zone_file_moves_the_next_run_without_a_restart(void)
{
    g_auto(Zoned) zoned = serve_in_private_zone();
    install_zone(&zoned, SYSTEM_ZONES "Europe/Helsinki");
    rig_pass(zoned.rig, HOURS(1));
    assert_history(zoned.rig, "a", "13:00:00 succeeded");
    rig_pass(zoned.rig, HOURS(2));
    assert_starts(zoned.rig, "a");
}

static void a_missing_zone_breaks_its_job_alone_until_it_is_back(void)
{
    g_auto(Zoned) zoned = serve_in_private_zone();
    Rig *rig = zoned.rig;
    put(rig, "b", "'schedule': '0 13 * * *', 'command': 'ok'");
    g_assert_cmpint(g_remove(zoned.path), ==, 0);
    rig_pass(rig, MINUTES(125));
    g_autoptr(JobRecord) broken = operator_find_job(rig, "a");
    g_assert_nonnull(g_strrstr(broken->error, "Here"));
    assert_starts(rig, "b");

    install_zone(&zoned, SYSTEM_ZONES "Europe/Berlin");
    rig_pass(rig, MINUTES(1));
    assert_history(rig, "a", "14:00:00 succeeded");
    g_autoptr(JobRecord) mended = operator_find_job(rig, "a");
    g_assert_null(mended->error);
}

static void a_job_that_is_switched_on_while_its_zone_is_missing_is_tried_again(void)
{
    g_auto(Zoned) zoned = serve_in_private_zone();
    Rig *rig = zoned.rig;
    operator_switch(rig, "a", false);
    /* Only the operator's host lacks the zone. */
    catalog_free(rig->desk.catalog);
    rig->desk.catalog = catalog_new(zones_new(NULL));
    operator_switch(rig, "a", true);
    rig_pass(rig, HOURS(2));
    assert_history(rig, "a", "14:00:00 succeeded");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_time_that_spring_skips_runs_once_after_the_gap);
    ADD_TEST(a_time_that_autumn_repeats_runs_once_also_across_a_restart);
    ADD_TEST(a_changed_zone_file_moves_the_next_run_without_a_restart);
    ADD_TEST(a_missing_zone_breaks_its_job_alone_until_it_is_back);
    ADD_TEST(a_job_that_is_switched_on_while_its_zone_is_missing_is_tried_again);
    return g_test_run();
}
