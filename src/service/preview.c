/* A schedule in words, with its next times. */
#include "base/text.h"
#include "service/operation.h"

#define MAX_TIMES 100000

static const char *const SHIFT_NAMES[] = {
    [SHIFT_MOVED] = "moved",
    [SHIFT_FIRST_PASS] = "first_pass",
    [SHIFT_SECOND_PASS] = "second_pass",
};

/* Adds the schedule under the message, with the culprit marked. */
static void point_at(const char *text, const TextSpan *culprit, GError **error)
{
    g_autoptr(GPtrArray) problems = problems_new();
    Problem *problem = problems_add(problems, PROBLEM_ERROR, "%s", (*error)->message);
    if (strlen(text) <= SCHEDULE_MAX_LENGTH && *text) {
        problem->source_line = g_strconcat("    ", text, NULL);
        problem->column = 5 + (int)g_utf8_strlen(text, (gssize)culprit->offset);
        problem->width = (int)g_utf8_strlen(text + culprit->offset, (gssize)culprit->length);
    }
    g_free((*error)->message);
    (*error)->message = problem_format(problem);
}

static Schedule *parse(const Request *request, Zone *zone, GError **error)
{
    const char *text = json_member_text(request->input, "schedule");
    const char *dialect_name = json_member_text(request->input, "dialect");
    Dialect dialect = DIALECT_ANY;
    if (dialect_name && !dialect_parse(dialect_name, &dialect, error))
        return NULL;
    TextSpan culprit = {0};
    text = text ? text : "";
    Schedule *schedule =
        schedule_parse(text, dialect, zone, request->turn->catalog->zones, &culprit, error);
    if (!schedule)
        point_at(text, &culprit, error);
    return schedule;
}

/* Takes the description. */
static json_t *preview_new(char *description, const Zone *zone)
{
    json_t *preview = json_pack("{so s[] ss s{}}", "description", json_text(description), "times",
                                "timezone", zone_name(zone), "daylight_saving");
    g_free(description);
    return preview;
}

static void preview_add(json_t *preview, DulyTime due, ScheduleShift shift)
{
    json_array_append_new(json_object_get(preview, "times"), json_string(time_format(due).text));
    if (shift != SHIFT_NONE)
        json_object_set_new(json_object_get(preview, "daylight_saving"), time_format(due).text,
                            json_string(SHIFT_NAMES[shift]));
}

json_t *schedules_preview(const Request *request, GError **error)
{
    Catalog *catalog = request->turn->catalog;
    const char *name = json_member_text(request->input, "zone");
    Zone *zone = zones_get(catalog->zones, name ? name : catalog->settings.timezone, error);
    g_autoptr(Schedule) schedule = zone ? parse(request, zone, error) : NULL;
    DulyTime after = request->turn->now;
    if (!schedule || !request_time(request, "after", zone, false, &after, error))
        return NULL;
    int64_t count = json_member_integer(request->input, "count");
    if (count > MAX_TIMES) {
        error_set(error, DULY_ERROR_INVALID, "`count`: the most is %d", MAX_TIMES);
        return NULL;
    }

    json_t *preview = preview_new(schedule_describe(schedule), schedule_zone(schedule));
    Rhythm rhythm = {.anchor = time_whole_second(after)};
    if (schedule_traits(schedule) & SCHEDULE_STARTS_NOW)
        after = rhythm.anchor - 1;
    for (; count > 0 && (after = schedule_next(schedule, &rhythm, after)) != DULY_NEVER; count--)
        preview_add(preview, after, schedule_shift(schedule, &rhythm, after));
    return preview;
}

/* A time that jitter has moved is no schedule's own, and has no shift. */
static ScheduleShift shift_in(const Timetable *timetable, const Rhythm *rhythm, DulyTime due)
{
    for (size_t i = 0; i < timetable_schedule_count(timetable); i++)
        if (schedule_next(timetable_schedule(timetable, i), rhythm, due - 1) == due)
            return schedule_shift(timetable_schedule(timetable, i), rhythm, due);
    return SHIFT_NONE;
}

json_t *preview_timetable(const Timetable *timetable, const JobRecord *record, DulyTime now,
                          int count)
{
    Rhythm rhythm = record ? job_record_rhythm(record) : (Rhythm){.anchor = time_whole_second(now)};
    bool starts_now = !record && timetable_traits(timetable) & SCHEDULE_STARTS_NOW;
    DulyTime due = starts_now ? rhythm.anchor - 1 : now;
    json_t *preview = preview_new(timetable_describe(timetable), timetable_zone(timetable));
    for (; count > 0 && (due = timetable_next(timetable, &rhythm, due)) != DULY_NEVER; count--)
        preview_add(preview, due, shift_in(timetable, &rhythm, due));
    return preview;
}
