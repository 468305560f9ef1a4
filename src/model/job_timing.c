/* The keys that make a job's timetable. */
#include "model/job_keys.h"

#include "base/duration.h"
#include "calendar/moment.h"

#include <string.h>

/* Without a `timezone`, the timetable is made in the default zone when it is first needed. */
static Timetable *timetable_of(const Field *field)
{
    Reading *reading = field->reading;
    if (reading->job->timetable)
        return reading->job->timetable;
    const JobContext *context = reading->context;
    g_autoptr(GError) error = NULL;
    if (!reading->zone)
        reading->zone = zones_get(context->zones, context->default_zone, &error);
    if (!reading->zone) {
        field_problem(field, PROBLEM_ERROR, "%s", error->message);
        reading->zone = zones_get(context->zones, "UTC", NULL);
    }
    return reading->job->timetable = timetable_new(reading->zone);
}

static Zone *zone_of(const Field *field)
{
    timetable_of(field);
    return field->reading->zone;
}

json_t *read_timezone(const Field *field)
{
    Reading *reading = field->reading;
    json_t *name = field_to_line(field, JOB_MAX_LABEL);
    g_autoptr(GError) error = NULL;
    if (name)
        reading->zone = zones_get(reading->context->zones, json_string_value(name), &error);
    if (error)
        field_fail(field, "%s", error->message);
    return name;
}

json_t *read_dialect(const Field *field)
{
    json_t *name = field_to_line(field, JOB_MAX_LABEL);
    g_autoptr(GError) error = NULL;
    if (name && !dialect_parse(json_string_value(name), &field->reading->dialect, &error))
        field_fail(field, "%s", error->message);
    return name;
}

/* `culprit` is within `text`, which is the field's value without the space around it. */
static json_t *refuse_schedule(const Field *field, const char *text, TextSpan culprit,
                               const char *message)
{
    Problem *problem = field_problem(field, PROBLEM_ERROR, "%s", message);
    const char *value = json_string_value(field->value);
    problem->span = culprit;
    problem->span.offset += value ? strspn(value, " \t\n") : 0;
    problem->source_line = g_strdup(text);
    problem->column = 1 + g_utf8_strlen(text, culprit.offset);
    problem->width =
        g_utf8_strlen(text + culprit.offset, culprit.length ? (gssize)culprit.length : -1);
    return NULL;
}

static json_t *read_schedule(const Field *field)
{
    Reading *reading = field->reading;
    g_autoptr(json_t) canonical = field_to_line(field, SCHEDULE_MAX_LENGTH);
    if (!canonical)
        return NULL;
    const char *text = json_string_value(canonical);
    g_autoptr(GError) error = NULL;
    TextSpan culprit = {0};
    g_autoptr(Schedule) schedule = schedule_parse(text, reading->dialect, zone_of(field),
                                                  reading->context->zones, &culprit, &error);
    if (!schedule)
        return refuse_schedule(field, text, culprit, error->message);
    if (schedule_traits(schedule) & SCHEDULE_IMPOSSIBLE)
        return refuse_schedule(field, text, (TextSpan){0},
                               "the schedule matches no date, so it can never fire");
    timetable_add_schedule(timetable_of(field), g_steal_pointer(&schedule));
    return g_steal_pointer(&canonical);
}

json_t *read_schedules(const Field *field)
{
    if (!json_is_array(field->value))
        return read_schedule(field);
    g_autoptr(json_t) list = field_list(field, read_schedule, JOB_MAX_SCHEDULES);
    return json_incref(json_array_size(list) == 1 ? json_array_get(list, 0) : list);
}

static json_t *read_moment(const Field *field, MomentDefault day_part, DulyTime *time)
{
    g_autoptr(json_t) text = field_to_line(field, JOB_MAX_LABEL);
    g_autoptr(GError) error = NULL;
    if (text && !moment_parse(json_string_value(text), zone_of(field), day_part, time, &error))
        return field_fail(field, "%s", error->message);
    return g_steal_pointer(&text);
}

json_t *read_start(const Field *field)
{
    return read_moment(field, MOMENT_DAY_START, &field->reading->start);
}

json_t *read_end(const Field *field)
{
    Reading *reading = field->reading;
    json_t *text = read_moment(field, MOMENT_DAY_END, &reading->end);
    if (text && reading->end < reading->start)
        field_fail(field, "is before the start, %s",
                   zone_format_time(reading->zone, reading->start).text);
    return text;
}

static void refuse_unknown_calendar(const Field *field, const char *name)
{
    json_t *calendars = (json_t *)field->reading->context->calendars;
    g_autofree const char **names = g_new0(const char *, json_object_size(calendars) + 1);
    size_t count = 0;
    for (void *at = json_object_iter(calendars); at; at = json_object_iter_next(calendars, at))
        names[count++] = json_object_iter_key(at);
    g_autofree char *suggestion = field_suggestion(name, names);
    field_fail(field, "there is no calendar named \"%s\"%s", name, suggestion);
}

static void add_calendar(const Field *field, const char *name, const json_t *calendar)
{
    for (size_t i = 0; i < json_array_size(calendar); i++) {
        const char *entry = json_string_value(json_array_get(calendar, i));
        g_autoptr(GError) error = NULL;
        if (!timetable_add_exception(timetable_of(field), entry ? entry : "", name, &error))
            field_fail(field, "calendar \"%s\": %s", name, error->message);
    }
}

static json_t *read_exception(const Field *field)
{
    json_t *canonical = field_to_line(field, JOB_MAX_LABEL);
    if (!canonical)
        return NULL;
    const char *text = json_string_value(canonical);
    const json_t *calendar = json_object_get(field->reading->context->calendars, text);
    g_autoptr(GError) error = NULL;
    if (calendar)
        add_calendar(field, text, calendar);
    else if (timetable_add_exception(timetable_of(field), text, text, &error))
        return canonical;
    else if (g_ascii_isalpha(*text) && job_name_check(text, NULL))
        refuse_unknown_calendar(field, text);
    else
        field_fail(field, "%s", error->message);
    return canonical;
}

json_t *read_exceptions(const Field *field)
{
    return field_list(field, read_exception, JOB_MAX_ITEMS);
}

json_t *read_jitter(const Field *field)
{
    json_t *text = read_duration(field);
    const char *name = field->reading->job->name;
    int64_t most_us = 0;
    if (text && name && duration_parse(json_string_value(text), &most_us, NULL))
        timetable_set_jitter(timetable_of(field), most_us, name);
    return text;
}

void finish_timing(const Field *definition)
{
    Reading *reading = definition->reading;
    timetable_set_bounds(timetable_of(definition), reading->start, reading->end);
}
