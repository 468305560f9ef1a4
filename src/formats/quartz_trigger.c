#include "formats/quartz_trigger.h"

#include "base/duration.h"
#include "base/text.h"
#include "calendar/moment.h"
#include "formats/conversion.h"

#include <string.h>

enum {
    DEFAULT_PRIORITY = 5,
    REPEAT_FOREVER = -1
};

/* A <start-time> or <end-time>. */
typedef struct {
    const Element *element; /* NULL if the trigger has none */
    DulyTime time;
    bool has_offset;
} Bound;

typedef struct {
    Element *element;
    json_t *job;
    const Zone *zone; /* stands for the Java process's, in which bounds without an offset are */
    Bound start, end;
    bool skips_misfires; /* what its "smart policy" comes to */
} Trigger;

static bool read_bound(const Trigger *trigger, const char *name, Bound *bound)
{
    bound->element = element_take(trigger->element, name);
    if (!bound->element)
        return true;
    const char *text = bound->element->text, *time_of_day = strchrnul(text, 'T');
    bound->has_offset = strpbrk(time_of_day, "Z+-");
    g_autoptr(GError) error = NULL;
    if (!moment_parse(text, trigger->zone, MOMENT_DAY_START, &bound->time, &error))
        return element_report(bound->element, PROBLEM_ERROR, "%s", error->message);
    if (bound->time % DULY_SECOND)
        element_report(bound->element, PROBLEM_WARNING,
                       "the fraction of a second is not carried over");
    bound->time -= bound->time % DULY_SECOND;
    return true;
}

/* A time without an offset stays without one, unless the clocks show it twice. */
static TimeText bound_text(const Trigger *trigger, Bound bound)
{
    LocalTime local = zone_local_time(trigger->zone, bound.time);
    TimeText text;
    g_snprintf(text.text, sizeof text.text, "%04d-%02d-%02d %02d:%02d:%02d", local.year,
               local.month, local.day, local.hour, local.minute, local.second);
    DulyTime read_back = 0;
    moment_parse(text.text, trigger->zone, MOMENT_DAY_START, &read_back, NULL);
    return bound.has_offset || read_back != bound.time ? time_format(bound.time) : text;
}

static void set_bound(const Trigger *trigger, const char *key, Bound bound)
{
    if (!bound.element)
        return;
    conversion_set_text(trigger->job, key, bound_text(trigger, bound).text);
    if (!bound.has_offset && json_object_get(trigger->job, "timezone"))
        element_report(bound.element, PROBLEM_WARNING,
                       "this is now read in the trigger's zone, where Quartz used the Java "
                       "process's; add an offset to pin it");
}

/* Java's GMT+8 is the database's Etc/GMT-8. */
static char *zone_of_java_id(const char *id)
{
    if (!g_str_has_prefix(id, "GMT+") && !g_str_has_prefix(id, "GMT-"))
        return g_strdup(id);
    char *rest = NULL;
    int hours = (int)CLAMP(g_ascii_strtoll(id + 3, &rest, 10), -99, 99);
    return *rest && !g_str_equal(rest, ":00") ? g_strdup(id)
                                              : g_strdup_printf("Etc/GMT%+d", -hours);
}

static bool convert_zone(const Trigger *trigger)
{
    const Element *element = element_take(trigger->element, "time-zone");
    if (!element)
        return true;
    g_autofree char *name = zone_of_java_id(element->text);
    g_autoptr(GError) error = NULL;
    if (!zones_get(job_set_builder_source(element->builder)->context.zones, name, &error))
        return element_report(element, PROBLEM_ERROR, "%s", error->message);
    conversion_set_text(trigger->job, "timezone", name);
    return true;
}

static bool convert_cron(Trigger *trigger)
{
    const Element *expression = element_require(trigger->element, "cron-expression");
    if (!expression || !convert_zone(trigger))
        return false;
    g_autoptr(GError) error = NULL;
    g_autoptr(Schedule) schedule = conversion_parse_schedule(expression->builder, expression->text,
                                                             DIALECT_QUARTZ, NULL, &error);
    if (!schedule)
        return element_report(expression, PROBLEM_ERROR, "%s", error->message);
    if (schedule_traits(schedule) & SCHEDULE_IMPOSSIBLE)
        return element_report(expression, PROBLEM_ERROR, "no date matches this schedule");
    conversion_add_schedule(trigger->job, expression->text);
    set_bound(trigger, "start", trigger->start);
    set_bound(trigger, "end", trigger->end);
    return true;
}

/* Quartz does not fire at the end time itself, and Duly does. */
static void exclude_end(Trigger *trigger, const char *text)
{
    if (!trigger->end.element || !trigger->start.element)
        return;
    g_autoptr(Schedule) schedule =
        conversion_parse_schedule(trigger->element->builder, text, DIALECT_ANY, NULL, NULL);
    DulyTime before_end = trigger->end.time - DULY_SECOND;
    if (schedule && schedule_next(schedule, &(Rhythm){0}, before_end) == trigger->end.time)
        trigger->end.time = before_end;
}

/* Without a start time, Quartz fires as soon as it has read the file. */
static void set_interval(Trigger *trigger, const char *period)
{
    const Element *delay = element_take(trigger->element, "start-time-seconds-in-future");
    bool delayed = delay && !g_str_equal(delay->text, "0");
    g_autofree char *schedule =
        trigger->start.element
            ? g_strdup_printf("every %s from %s", period, bound_text(trigger, trigger->start).text)
            : g_strdup_printf("every %s%s", period, delayed ? "" : " starting now");
    if (delayed)
        element_report(delay, PROBLEM_WARNING,
                       "the delay is not carried over: the first run comes after one period");
    conversion_add_schedule(trigger->job, schedule);
    exclude_end(trigger, schedule);
}

static char *elapsed_period(const Element *interval, int64_t period_us)
{
    char *period = conversion_period(period_us);
    if (period_us % DULY_SECOND)
        element_report(interval, PROBLEM_WARNING, "periods are whole seconds, so this becomes %s",
                       period);
    return period;
}

static void set_single_run(const Trigger *trigger)
{
    if (!trigger->start.element) {
        element_report(trigger->element, PROBLEM_WARNING,
                       "this fires whenever Quartz reads the file; it becomes @reboot");
        conversion_add_schedule(trigger->job, "@reboot");
        return;
    }
    g_autofree char *schedule =
        g_strconcat("once at ", bound_text(trigger, trigger->start).text, NULL);
    conversion_add_schedule(trigger->job, schedule);
}

static void end_after_repeats(Trigger *trigger, int64_t repeats, int64_t period_us)
{
    period_us = time_whole_second(period_us + DULY_SECOND - 1);
    if (repeats == REPEAT_FOREVER || repeats > DURATION_MAX_US / period_us)
        return;
    Bound last = trigger->start;
    last.time += repeats * period_us;
    if (!trigger->end.element || last.time < trigger->end.time)
        trigger->end = last;
}

static bool convert_simple(Trigger *trigger)
{
    const Element *count = element_take(trigger->element, "repeat-count");
    const Element *interval = element_take(trigger->element, "repeat-interval");
    int64_t repeats = 0, period_ms = 0;
    if (!element_number(count, REPEAT_FOREVER, INT32_MAX, &repeats) ||
        !element_number(interval, repeats != 0, DURATION_MAX_US / DULY_MILLISECOND, &period_ms))
        return false;
    trigger->skips_misfires = repeats == REPEAT_FOREVER;

    if (repeats == 0) {
        set_single_run(trigger);
    } else if (period_ms == 0) {
        return element_report(count, PROBLEM_ERROR, "repeats need a <repeat-interval>");
    } else if (repeats != REPEAT_FOREVER && !trigger->start.element) {
        element_report(count, PROBLEM_WARNING,
                       "a count of repeats needs a <start-time> to be carried over; this trigger "
                       "is left out, lest it repeat for ever");
    } else {
        g_autofree char *period = elapsed_period(interval, period_ms * DULY_MILLISECOND);
        set_interval(trigger, period);
        end_after_repeats(trigger, repeats, period_ms * DULY_MILLISECOND);
        set_bound(trigger, "end", trigger->end);
    }
    return true;
}

typedef struct {
    const char *name;
    int64_t length_us;
    const char *calendar_unit; /* for those that keep the wall-clock time */
} IntervalUnit;

static const IntervalUnit UNITS[] = {
    {"MILLISECOND", DULY_MILLISECOND},
    {"SECOND", DULY_SECOND},
    {"MINUTE", DULY_MINUTE},
    {"HOUR", DULY_HOUR},
    {"DAY", DULY_DAY, "day"},
    {"WEEK", 7 * DULY_DAY, "week"},
    {"MONTH", 31 * DULY_DAY, "month"},
    {"YEAR", 366 * DULY_DAY, "year"},
    {NULL},
};

static bool convert_calendar_interval(Trigger *trigger)
{
    const Element *interval = element_require(trigger->element, "repeat-interval");
    const Element *unit_name = element_require(trigger->element, "repeat-interval-unit");
    if (!interval || !unit_name)
        return false;
    const IntervalUnit *unit = UNITS;
    while (unit->name && !g_str_equal(unit->name, unit_name->text))
        unit++;
    if (!unit->name)
        return element_report(unit_name, PROBLEM_ERROR,
                              "the unit is SECOND, MINUTE, HOUR, DAY, WEEK, MONTH or YEAR");
    int64_t count = 0;
    if (!element_number(interval, 1, DURATION_MAX_US / unit->length_us, &count))
        return false;
    g_autofree char *period =
        unit->calendar_unit
            ? g_strdup_printf("%d %s%s", (int)count, unit->calendar_unit, text_plural(count))
            : elapsed_period(interval, count * unit->length_us);
    set_interval(trigger, period);
    set_bound(trigger, "end", trigger->end);
    return true;
}

/* Quartz's default misfire threshold. */
#define WITHIN_THRESHOLD "1m"

typedef struct {
    const char *name, *grace, *catch_up;
    bool moves_schedule;
} Misfire;

static const Misfire MISFIRES[] = {
    {"DO_NOTHING", WITHIN_THRESHOLD},
    {"RESCHEDULE_NEXT_WITH_REMAINING_COUNT", WITHIN_THRESHOLD},
    {"RESCHEDULE_NEXT_WITH_EXISTING_COUNT", WITHIN_THRESHOLD},
    {"FIRE_ONCE_NOW", "forever"},
    {"FIRE_NOW", "forever"},
    {"RESCHEDULE_NOW_WITH_EXISTING_REPEAT_COUNT", "forever", .moves_schedule = true},
    {"RESCHEDULE_NOW_WITH_REMAINING_REPEAT_COUNT", "forever", .moves_schedule = true},
    {"IGNORE_MISFIRE_POLICY", "forever", "all"},
    {NULL},
};

static bool convert_misfire(const Trigger *trigger)
{
    static const char prefix[] = "MISFIRE_INSTRUCTION_";
    const Element *element = element_take(trigger->element, "misfire-instruction");
    const char *name =
        element && g_str_has_prefix(element->text, prefix) ? element->text + strlen(prefix) : "";
    if (!element || g_str_equal(name, "SMART_POLICY")) {
        conversion_set_text(trigger->job, "grace",
                            trigger->skips_misfires ? WITHIN_THRESHOLD : "forever");
        return true;
    }
    const Misfire *misfire = MISFIRES;
    while (misfire->name && !g_str_equal(misfire->name, name))
        misfire++;
    if (!misfire->name)
        return element_report(element, PROBLEM_ERROR, "Quartz has no such misfire instruction");
    conversion_set_text(trigger->job, "grace", misfire->grace);
    conversion_set_text(trigger->job, "catch_up", misfire->catch_up);
    if (misfire->moves_schedule)
        element_report(element, PROBLEM_WARNING,
                       "a late run starts at once, but moving the later ones is not carried over");
    return true;
}

/* Shifted so that Quartz's default becomes Duly's, and the order among all jobs stays. */
static bool convert_priority(const Trigger *trigger)
{
    int64_t priority = DEFAULT_PRIORITY;
    if (!element_number(element_take(trigger->element, "priority"), INT32_MIN, INT32_MAX,
                        &priority))
        return false;
    if (priority != DEFAULT_PRIORITY)
        json_object_set_new(trigger->job, "priority", json_integer(priority - DEFAULT_PRIORITY));
    return true;
}

static bool convert_schedule(Trigger *trigger)
{
    const char *kind = trigger->element->name;
    if (g_str_equal(kind, "cron"))
        return convert_cron(trigger);
    if (g_str_equal(kind, "simple"))
        return convert_simple(trigger);
    if (g_str_equal(kind, "calendar-interval") || g_str_equal(kind, "date-interval"))
        return convert_calendar_interval(trigger);
    return element_report(trigger->element, PROBLEM_ERROR,
                          "a trigger is <cron>, <simple> or <calendar-interval>");
}

bool quartz_trigger_convert(Element *element, json_t *job)
{
    g_autoptr(GError) error = NULL;
    Trigger trigger = {element, job, conversion_default_zone(element->builder, &error)};
    if (!trigger.zone)
        return element_report(element, PROBLEM_ERROR, "%s", error->message);
    return read_bound(&trigger, "start-time", &trigger.start) &&
           read_bound(&trigger, "end-time", &trigger.end) && convert_schedule(&trigger) &&
           convert_misfire(&trigger) && convert_priority(&trigger);
}
