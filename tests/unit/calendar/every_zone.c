/* Compares the calendar with a reference that takes its offsets from the C library and tries every
 * minute of the two days on either side of each transition. */
#include "support.h"

#include <string.h>
#include <time.h>

#define SEED 20270328
#define MINUTE 60
#define HOUR 3600
#define DAY INT64_C(86400)
#define MARGIN (2 * DAY)

typedef struct {
    int64_t time_s;
    int offset_s;
} Transition;

typedef struct {
    uint64_t minutes, hours, weekdays;
    bool wildcard;
} Rule;

static void set_host_zone(const char *name)
{
    g_setenv("TZ", name, TRUE);
    tzset();
}

static int host_offset(int64_t time_s)
{
    struct tm fields;
    localtime_r(&(time_t){time_s}, &fields);
    return (int)fields.tm_gmtoff;
}

/* The first entry is the offset at `from_s`. */
static GArray *host_transitions(int64_t from_s, int64_t until_s)
{
    GArray *transitions = g_array_new(FALSE, FALSE, sizeof(Transition));
    Transition last = {from_s, host_offset(from_s)};
    g_array_append_val(transitions, last);
    for (int64_t time_s = from_s; time_s < until_s; time_s += 3 * MARGIN) {
        int64_t before = time_s, after = time_s + 3 * MARGIN;
        if (host_offset(after) == last.offset_s)
            continue;
        while (after - before > 1) {
            int64_t middle = (before + after) / 2;
            *(host_offset(middle) == last.offset_s ? &before : &after) = middle;
        }
        last = (Transition){after, host_offset(after)};
        g_array_append_val(transitions, last);
    }
    return transitions;
}

static bool matches(const Rule *rule, int64_t reading)
{
    return (rule->minutes >> reading / MINUTE % 60 & 1) &&
           (rule->hours >> reading / HOUR % 24 & 1) &&
           (rule->weekdays >> (reading / DAY + 4) % 7 & 1);
}

static void append_list(GString *text, uint64_t set, const char *const *names)
{
    for (int value = 0, count = 0; value < 60; value++) {
        if (!(set >> value & 1))
            continue;
        g_string_append(text, count++ ? "," : "");
        if (names)
            g_string_append(text, names[value]);
        else
            g_string_append_printf(text, "%d", value);
    }
}

static char *random_schedule(GRand *random, int hour_of_change, Rule *rule)
{
    static const char *const names[] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    int style = g_rand_int_range(random, 0, 4), dialect = g_rand_int_range(random, 0, 3);
    *rule = (Rule){.weekdays = g_rand_int_range(random, 1, 128), .wildcard = style < 2};
    rule->weekdays |= g_rand_boolean(random) ? 127 : 0;
    for (int i = 0; i < 2; i++) {
        rule->minutes |= UINT64_C(1) << g_rand_int_range(random, 0, 60);
        rule->hours |= 1U << (hour_of_change + g_rand_int_range(random, 23, 26)) % 24;
    }
    rule->minutes |= g_rand_boolean(random);
    g_autoptr(GString) minutes = g_string_new(style > 0 ? "" : dialect ? "0/20" : "*/20");
    g_autoptr(GString) hours = g_string_new(style == 1 ? "*" : "");
    g_autoptr(GString) weekdays = g_string_new(NULL);
    if (style == 0)
        rule->minutes = 1 | UINT64_C(1) << 20 | UINT64_C(1) << 40;
    else
        append_list(minutes, rule->minutes, NULL);
    if (style == 1)
        rule->hours = UINT64_MAX;
    else
        append_list(hours, rule->hours, NULL);
    append_list(weekdays, rule->weekdays, names);
    if (dialect == 2)
        return g_strdup_printf("%s %s:%s", weekdays->str, hours->str, minutes->str);
    return g_strdup_printf(dialect ? "0 %s %s ? * %s" : "%s %s * * %s", minutes->str, hours->str,
                           weekdays->str);
}

static void check_around(GRand *random, const char *zone, int old_offset_s, Transition change)
{
    Rule rule;
    int hour = (int)((change.time_s + MIN(old_offset_s, change.offset_s)) / HOUR % 24);
    g_autofree char *text = random_schedule(random, hour, &rule);
    g_autoptr(Schedule) schedule = parsed(text, zone);
    int64_t last_due_s = change.time_s - MARGIN, highest = last_due_s + old_offset_s;
    for (int64_t time_s = last_due_s + MINUTE; time_s < change.time_s + MARGIN; time_s += MINUTE) {
        int64_t reading = time_s + (time_s < change.time_s ? old_offset_s : change.offset_s);
        bool due = rule.wildcard && matches(&rule, reading);
        for (; !rule.wildcard && highest < reading; highest += MINUTE)
            due |= matches(&rule, highest + MINUTE);
        if (!due)
            continue;
        int64_t between_s = last_due_s + g_rand_int_range(random, 0, (int)(time_s - last_due_s));
        if (schedule_next(schedule, NULL, last_due_s * DULY_SECOND) != time_s * DULY_SECOND ||
            schedule_next(schedule, NULL, between_s * DULY_SECOND) != time_s * DULY_SECOND)
            g_error("\"%s\" in %s misses %s", text, zone, time_format(time_s * DULY_SECOND).text);
        last_due_s = time_s;
    }
    g_assert_cmpint(schedule_next(schedule, NULL, last_due_s * DULY_SECOND), >=,
                    (change.time_s + MARGIN) * DULY_SECOND);
}

/* One name for each distinct file. */
static void list_zones(const char *area, GHashTable *by_fingerprint)
{
    const char *root = g_getenv("TZDIR");
    g_autofree char *path = g_build_filename(root ? root : "/usr/share/zoneinfo", area, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder) {
        uint64_t fingerprint = zone_fingerprint(zone_named(area));
        g_hash_table_insert(by_fingerprint, g_memdup2(&fingerprint, sizeof fingerprint),
                            g_strdup(area));
    }
    for (const char *entry; folder && (entry = g_dir_read_name(folder));) {
        g_autofree char *name = g_build_filename(area, entry, NULL);
        if (g_ascii_isupper(entry[0]) && strcmp(entry, "SECURITY") != 0)
            list_zones(name, by_fingerprint);
    }
}

static void for_each_zone(void (*check)(const char *zone))
{
    g_autoptr(GHashTable) zones =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    list_zones("", zones);
    g_assert_cmpuint(g_hash_table_size(zones), >, 300);
    g_autoptr(GList) names = g_hash_table_get_values(zones);
    for (const GList *name = names; name; name = name->next)
        check(name->data);
}

static void check_due_times(const char *zone)
{
    static const char *const hosts[] = {"UTC", "Europe/London", "Australia/Sydney"};
    set_host_zone(zone);
    g_autoptr(GArray) list = host_transitions(at("2000-01-01T00:00:00Z") / DULY_SECOND,
                                              at("2041-01-01T00:00:00Z") / DULY_SECOND);
    const Transition *transitions = (const Transition *)list->data;
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED ^ g_str_hash(zone));
    for (guint host = 0; host < G_N_ELEMENTS(hosts); host++) {
        set_host_zone(hosts[host]);
        for (guint i = 1 + host; i < list->len; i += G_N_ELEMENTS(hosts))
            check_around(random, zone, transitions[i - 1].offset_s, transitions[i]);
    }
}

static void due_times_agree_with_the_reference_whatever_the_hosts_zone(void)
{
    for_each_zone(check_due_times);
}

static void check_local_times(const char *name)
{
    set_host_zone(name);
    const Zone *zone = zone_named(name);
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED ^ g_str_hash(name));
    for (int i = 0; i < 200; i++) {
        time_t time_s = (time_t)g_rand_double_range(random, 0, 230 * 365.0 * DAY);
        struct tm fields;
        char expected[64];
        strftime(expected, sizeof expected, "%F %T %Z", localtime_r(&time_s, &fields));
        assert_text(zone_format_time(zone, time_s * DULY_SECOND), expected);
        g_assert_cmpint(zone_local_time(zone, time_s * DULY_SECOND).weekday, ==, fields.tm_wday);
    }
}

static void local_times_agree_with_the_c_library_up_to_2199(void)
{
    for_each_zone(check_local_times);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(due_times_agree_with_the_reference_whatever_the_hosts_zone);
    ADD_TEST(local_times_agree_with_the_c_library_up_to_2199);
    return g_test_run();
}
