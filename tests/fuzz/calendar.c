/* Schedules, with the moments and durations that stand beside them, and zone files. */
#include "base/duration.h"
#include "calendar/moment.h"
#include "calendar/tzif.h"
#include "fuzz.h"

#include <string.h>

enum {
    DUE_TIMES_WALKED = 4
};

/* Shifts of an hour, of half an hour and at midnight, and a whole day skipped. */
static const char *const ZONE_NAMES[] = {"UTC", "Europe/Berlin", "Australia/Lord_Howe",
                                         "America/Havana", "Pacific/Apia"};

/* 1970, Apia's lost day, the eves of Berlin's changes in 2027, and the end of 2199. */
static const int64_t STARTS_S[] = {1, 1325239000, 1806195000, 1824937000, HORIZON_S - 4000};

static void check_step(const Schedule *schedule, const Rhythm *rhythm, DulyTime after, DulyTime due)
{
    g_assert_cmpint(due, >, after);
    g_assert_cmpint(due % DULY_SECOND, ==, 0);
    g_assert_false(schedule_traits(schedule) & (SCHEDULE_IMPOSSIBLE | SCHEDULE_AT_BOOT));
    /* The answer does not depend on where in the gap the question is asked. */
    g_assert_cmpint(schedule_next(schedule, rhythm, due - 1), ==, due);
    g_assert_cmpint(schedule_next(schedule, rhythm, after + (due - after) / 2), ==, due);
    g_assert_cmpint(schedule_shift(schedule, rhythm, due), <=, SHIFT_SECOND_PASS);
}

static void walk(const Schedule *schedule, int64_t start_s)
{
    Rhythm rhythm = {.anchor = start_s * DULY_SECOND};
    DulyTime after = rhythm.anchor;
    for (int i = 0; i < DUE_TIMES_WALKED; i++) {
        DulyTime due = schedule_next(schedule, &rhythm, after);
        if (due == DULY_NEVER) {
            g_assert_cmpint(schedule_next(schedule, &rhythm, after + DULY_DAY), ==, DULY_NEVER);
            return;
        }
        check_step(schedule, &rhythm, after, due);
        after = due;
    }
}

static void check_schedule(const char *text, Dialect dialect, Zone *zone, Zones *zones)
{
    g_autoptr(GError) error = NULL;
    TextSpan culprit = {0};
    g_autoptr(Schedule) schedule = schedule_parse(text, dialect, zone, zones, &culprit, &error);
    g_assert_true(!schedule != !error);
    if (!schedule) {
        g_assert_cmpuint(culprit.offset + culprit.length, <=, strlen(text));
        return;
    }
    g_autofree char *description = schedule_describe(schedule);
    g_assert_true(*description && g_utf8_validate(description, -1, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(STARTS_S); i++)
        walk(schedule, STARTS_S[i]);
}

static void check_duration(const char *text)
{
    int64_t duration_us = 0, again_us = 0;
    if (!duration_parse(text, &duration_us, NULL))
        return;
    g_assert_true(duration_parse(duration_format(duration_us).text, &again_us, NULL));
    g_assert_cmpint(again_us, ==, duration_us);
}

static void check_moment(const char *text, const Zone *zone)
{
    g_autoptr(GError) error = NULL;
    DulyTime time = 0;
    bool is_read =
        moment_parse_relative(text, zone, MOMENT_DAY_END, STARTS_S[2] * DULY_SECOND, &time, &error);
    g_assert_true(is_read == !error);
}

void fuzz_schedule(const FuzzInput *input)
{
    Zone *zone = zones_get(input->zones, ZONE_NAMES[input->size % G_N_ELEMENTS(ZONE_NAMES)], NULL);
    for (Dialect dialect = DIALECT_ANY; dialect <= DIALECT_SYSTEMD; dialect++)
        check_schedule(input->text, dialect, zone, input->zones);
    check_duration(input->text);
    check_moment(input->text, zone);
}

static void check_instant(const Zone *zone, int64_t time_s)
{
    const Era *era = zone_era(zone, time_s);
    g_assert_true(era->start_s <= time_s && time_s < era->end_s);
    g_assert_cmpint(ABS(era->offset_s), <=, ZONE_MAX_OFFSET_S);
    g_assert_cmpint(zone_instant(zone, zone_reading(zone, time_s)), <=, time_s);
    TimeText shown = zone_format_time(zone, time_s * DULY_SECOND);
    g_assert_true(g_str_is_ascii(shown.text));
}

void fuzz_zone(const FuzzInput *input)
{
    static const char *const schedules[] = {"30 2 * * *", "*/20 * * * *", "every 1d",
                                            "every 7h between 22:00 and 06:00"};
    GArray *eras = tzif_read((const uint8_t *)input->bytes, input->size);
    if (!eras)
        return;
    int64_t change_s = g_array_index(eras, Era, eras->len / 2).start_s;
    change_s = CLAMP(change_s, DAY_S, HORIZON_S - 1);
    g_autoptr(Zone) zone = zone_new("Fuzzed", eras, 1);
    check_instant(zone, change_s - 1);
    check_instant(zone, change_s);
    for (size_t i = 0; i < G_N_ELEMENTS(schedules); i++) {
        g_autoptr(Schedule) schedule =
            schedule_parse(schedules[i], DIALECT_ANY, zone, input->zones, NULL, NULL);
        walk(schedule, change_s - HOUR_S);
        walk(schedule, STARTS_S[i + 1]);
    }
}
