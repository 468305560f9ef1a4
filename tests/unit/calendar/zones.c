#include "support.h"

#include <glib/gstdio.h>
#include <string.h>

#define SYSTEM_FOLDER "/usr/share/zoneinfo/"

/* A private folder with one zone, "Office". */
typedef struct {
    char *folder, *path;
    Zones *zones;
} Private;

static Private private_new(void)
{
    char *folder = g_dir_make_tmp("duly-zones-XXXXXX", NULL);
    return (Private){folder, g_build_filename(folder, "Office", NULL), zones_new(folder)};
}

static void private_clear(Private *private)
{
    g_remove(private->path);
    g_rmdir(private->folder);
    g_free(private->path);
    g_free(private->folder);
    zones_free(private->zones);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Private, private_clear)

static GString *system_file(const char *name)
{
    g_autofree char *path = g_strconcat(SYSTEM_FOLDER, name, NULL);
    g_autofree char *bytes = NULL;
    gsize size;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_string_new_len(bytes, (gssize)size);
}

static void save(const Private *private, const char *bytes, size_t size)
{
    g_remove(private->path);
    g_assert_true(g_file_set_contents(private->path, bytes, (gssize)size, NULL));
}

static void install(const Private *private, const char *name)
{
    g_autoptr(GString) file = system_file(name);
    save(private, file->str, file->len);
}

static TimeText next_noon(Zones *zones)
{
    g_autoptr(Schedule) schedule =
        schedule_parse("12:00 Office", DIALECT_ANY, zone_named("UTC"), zones, NULL, NULL);
    return time_format(schedule_next(schedule, NULL, at("2027-01-01T00:00:00Z")));
}

static void changed_zone_rules_are_picked_up_and_missing_ones_reported(void)
{
    g_auto(Private) private = private_new();
    install(&private, "Europe/Berlin");
    g_autoptr(Zone) old = zone_ref(zones_get(private.zones, "Office", NULL));
    assert_text(next_noon(private.zones), "2027-01-01T11:00:00Z");
    install(&private, "Europe/Berlin");
    g_assert_false(zones_refresh(private.zones));

    install(&private, "Europe/Helsinki");
    g_assert_true(zones_refresh(private.zones));
    assert_text(next_noon(private.zones), "2027-01-01T10:00:00Z");
    g_assert_cmpuint(zone_fingerprint(zones_get(private.zones, "Office", NULL)), !=,
                     zone_fingerprint(old));
    assert_text(zone_format_time(old, at("2027-03-01T01:30:00Z")), "2027-03-01 02:30:00 CET");

    g_remove(private.path);
    g_assert_true(zones_refresh(private.zones));
    g_autoptr(GError) error = NULL;
    g_assert_null(zones_get(private.zones, "Office", &error));
    g_assert_error(error, DULY_ERROR, DULY_ERROR_INVALID);
    g_assert_nonnull(zones_get(private.zones, "UTC", NULL));
}

static void a_wrong_name_gets_a_suggestion(void)
{
    static const char *const cases[][2] = {
        {"europe/berlin", "did you mean \"Europe/Berlin\"?"},
        {"Europe/Berln", "did you mean \"Europe/Berlin\"?"},
        {"New York", "did you mean \"America/New_York\"?"},
        {"CEST", "use an IANA name"},
        {"Europe", "use an IANA name"},
        {"", "use an IANA name"},
        {"../zoneinfo/Asia/Tokyo", "unknown time zone"},
        {SYSTEM_FOLDER "Asia/Tokyo", "unknown time zone"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(zones_get(system_zones(), cases[i][0], &error));
        g_assert_error(error, DULY_ERROR, DULY_ERROR_INVALID);
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

static void a_cut_file_is_refused_and_a_damaged_one_does_no_harm(void)
{
    g_auto(Private) private = private_new();
    g_autoptr(GString) file = system_file("Asia/Jerusalem");
    for (size_t size = 0; size < file->len; size += size + 40 < file->len ? 13 : 1) {
        save(&private, file->str, size);
        g_assert_null(zones_get(private.zones, "Office", NULL));
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (size_t place = 0; place < file->len; place++) {
        char kept = file->str[place];
        file->str[place] = (char)g_rand_int(random);
        save(&private, file->str, file->len);
        file->str[place] = kept;
        zones_refresh(private.zones);
        const Zone *zone = zones_get(private.zones, "Office", NULL);
        if (zone)
            g_assert_cmpint(zone_local_time(zone, at("2100-07-01T00:00:00Z")).year, ==, 2100);
    }
}

static void every_form_of_rule_for_later_years_is_read(void)
{
    static const char *const cases[][3] = {
        {"AAA3BBB,J60,J300", "2096-03-01T04:59:59Z", "2096-03-01 01:59:59 AAA"},
        {"AAA3BBB,J60,J300", "2096-03-01T05:00:00Z", "2096-03-01 03:00:00 BBB"},
        {"AAA3BBB,59,300", "2096-02-29T05:00:00Z", "2096-02-29 03:00:00 BBB"},
        {"<-02>2<-01>,M3.5.0/-1,M10.5.0/0", "2027-03-28T01:00:00Z", "2027-03-28 00:00:00 -01"},
        {"EST5EDT,0/0,J365/25", "2030-01-01T05:00:00Z", "2030-01-01 01:00:00 EDT"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Private) private = private_new();
        g_autoptr(GString) file = system_file("Etc/UTC");
        g_string_truncate(file, file->len - strlen("UTC0\n"));
        g_string_append_printf(file, "%s\n", cases[i][0]);
        save(&private, file->str, file->len);
        assert_text(zone_format_time(zones_get(private.zones, "Office", NULL), at(cases[i][1])),
                    cases[i][2]);
    }
}

static void the_hosts_zone_is_found_by_name_path_or_contents(void)
{
    g_auto(Private) private = private_new();
    install(&private, "America/Sao_Paulo");
    const char *const cases[][2] = {
        {"Asia/Tokyo", "Asia/Tokyo"},
        {":" SYSTEM_FOLDER "Asia/Tokyo", "Asia/Tokyo"},
        {"", "UTC"},
        {"Nowhere/City", "UTC"},
        {private.path, "America/Sao_Paulo"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_setenv("TZ", cases[i][0], TRUE);
        g_autofree char *name = zones_host_name(system_zones());
        g_assert_cmpstr(name, ==, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(changed_zone_rules_are_picked_up_and_missing_ones_reported);
    ADD_TEST(a_wrong_name_gets_a_suggestion);
    ADD_TEST(a_cut_file_is_refused_and_a_damaged_one_does_no_harm);
    ADD_TEST(every_form_of_rule_for_later_years_is_read);
    ADD_TEST(the_hosts_zone_is_found_by_name_path_or_contents);
    return g_test_run();
}
