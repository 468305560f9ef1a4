/* The keys that make a job's timetable. */
#include "model/declarations.h"
#include "model/job_keys.h"

#include "base/duration.h"
#include "calendar/moment.h"

#include <string.h>

/* Without a `timezone`, the timetable is made in the default zone when it is first needed. */
static Timetable *timetable_of(const Part *part)
{
    Reading *reading = part->reading;
    if (reading->job->timetable)
        return reading->job->timetable;
    const JobContext *context = reading->context;
    g_autoptr(GError) error = NULL;
    if (!reading->zone)
        reading->zone = zones_get(context->zones, context->default_zone, &error);
    if (!reading->zone) {
        part_problem(part, PROBLEM_ERROR, "%s", error->message);
        reading->zone = zones_get(context->zones, "UTC", NULL);
    }
    return reading->job->timetable = timetable_new(reading->zone);
}

static Zone *zone_of(const Part *part)
{
    timetable_of(part);
    return part->reading->zone;
}

json_t *read_timezone(const Part *part)
{
    Reading *reading = part->reading;
    json_t *name = part_to_line(part, JOB_MAX_LABEL);
    g_autoptr(GError) error = NULL;
    if (name)
        reading->zone = zones_get(reading->context->zones, json_string_value(name), &error);
    if (error)
        part_fail(part, "%s", error->message);
    return name;
}

json_t *read_dialect(const Part *part)
{
    json_t *name = part_to_line(part, JOB_MAX_LABEL);
    g_autoptr(GError) error = NULL;
    if (name && !dialect_parse(json_string_value(name), &part->reading->dialect, &error))
        part_fail(part, "%s", error->message);
    return name;
}

/* `culprit` is within `text`, which is the part's value without the space around it. */
static json_t *refuse_schedule(const Part *part, const char *text, TextSpan culprit,
                               const char *message)
{
    Problem *problem = part_problem(part, PROBLEM_ERROR, "%s", message);
    const char *value = json_string_value(part->value);
    problem->span = culprit;
    problem->span.offset += value ? strspn(value, " \t\n") : 0;
    problem->source_line = g_strdup(text);
    problem->column = 1 + g_utf8_strlen(text, culprit.offset);
    problem->width =
        g_utf8_strlen(text + culprit.offset, culprit.length ? (gssize)culprit.length : -1);
    return NULL;
}

static json_t *read_schedule(const Part *part)
{
    Reading *reading = part->reading;
    g_autoptr(json_t) canonical = part_to_line(part, SCHEDULE_MAX_LENGTH);
    if (!canonical)
        return NULL;
    const char *text = json_string_value(canonical);
    g_autoptr(GError) error = NULL;
    TextSpan culprit = {0};
    g_autoptr(Schedule) schedule = schedule_parse(text, reading->dialect, zone_of(part),
                                                  reading->context->zones, &culprit, &error);
    if (!schedule)
        return refuse_schedule(part, text, culprit, error->message);
    if (schedule_traits(schedule) & SCHEDULE_IMPOSSIBLE)
        return refuse_schedule(part, text, (TextSpan){0},
                               "the schedule matches no date, so it can never fire");
    timetable_add_schedule(timetable_of(part), g_steal_pointer(&schedule));
    return g_steal_pointer(&canonical);
}

json_t *read_schedules(const Part *part)
{
    if (!json_is_array(part->value))
        return read_schedule(part);
    g_autoptr(json_t) list = part_list(part, read_schedule, JOB_MAX_SCHEDULES);
    return json_incref(json_array_size(list) == 1 ? json_array_get(list, 0) : list);
}

static json_t *read_moment(const Part *part, MomentDefault day_part, DulyTime *time)
{
    g_autoptr(json_t) text = part_to_line(part, JOB_MAX_LABEL);
    g_autoptr(GError) error = NULL;
    if (text && !moment_parse(json_string_value(text), zone_of(part), day_part, time, &error))
        return part_fail(part, "%s", error->message);
    return g_steal_pointer(&text);
}

json_t *read_start(const Part *part)
{
    return read_moment(part, MOMENT_DAY_START, &part->reading->start);
}

json_t *read_end(const Part *part)
{
    Reading *reading = part->reading;
    json_t *text = read_moment(part, MOMENT_DAY_END, &reading->end);
    if (text && reading->end < reading->start)
        part_fail(part, "is before the start, %s",
                  zone_format_time(reading->zone, reading->start).text);
    return text;
}

static void refuse_unknown_calendar(const Part *part, const char *name)
{
    g_autofree char *suggestion = part_suggest_declared(part, DECLARED_CALENDAR, name);
    part_fail(part, "there is no calendar named \"%s\"%s", name, suggestion);
}

static void add_calendar(const Part *part, const char *name, const json_t *calendar)
{
    g_autoptr(GError) error = NULL;
    for (size_t i = 0; i < json_array_size(calendar) && !error; i++) {
        const char *entry = json_string_value(json_array_get(calendar, i));
        timetable_add_exception(timetable_of(part), entry ? entry : "", name, &error);
    }
    if (error)
        part_fail(part, "calendar \"%s\": %s", name, error->message);
}

static json_t *read_exception(const Part *part)
{
    json_t *canonical = part_to_line(part, JOB_MAX_LABEL);
    if (!canonical)
        return NULL;
    const char *text = json_string_value(canonical);
    const json_t *calendar =
        declared_find(part->reading->context->declared, DECLARED_CALENDAR, text);
    g_autoptr(GError) error = NULL;
    if (calendar)
        add_calendar(part, text, calendar);
    else if (timetable_add_exception(timetable_of(part), text, text, &error))
        return canonical;
    else if (g_ascii_isalpha(*text) && job_name_check(text, NULL))
        refuse_unknown_calendar(part, text);
    else
        part_fail(part, "%s", error->message);
    return canonical;
}

json_t *read_exceptions(const Part *part)
{
    return part_list(part, read_exception, JOB_MAX_ITEMS);
}

json_t *read_jitter(const Part *part)
{
    json_t *text = read_duration(part);
    const char *name = part->reading->job->name;
    int64_t most_us = 0;
    if (text && name && duration_parse(json_string_value(text), &most_us, NULL))
        timetable_set_jitter(timetable_of(part), most_us, name);
    return text;
}

void finish_timing(const Part *definition)
{
    Reading *reading = definition->reading;
    timetable_set_bounds(timetable_of(definition), reading->start, reading->end);
}
