#include "model/declarations.h"

#include "model/part.h"

static json_t *read_calendar_entry(const Part *part)
{
    json_t *entry = part_to_line(part, JOB_MAX_LABEL);
    const char *text = json_string_value(entry);
    g_autoptr(GError) error = NULL;
    if (text && !timetable_add_exception(part->reading->job->timetable, text, text, &error))
        part_fail(part, "%s", error->message);
    return entry;
}

static json_t *read_calendar(const Part *part)
{
    g_autoptr(Timetable) trial =
        timetable_new(zones_get(part->reading->context->zones, "UTC", NULL));
    part->reading->job->timetable = trial;
    json_t *entries = json_is_null(part->value)
                          ? NULL
                          : part_list(part, read_calendar_entry, CALENDAR_MAX_ENTRIES);
    return entries ? entries : json_array();
}

static const Key GROUP_KEYS[] = {
    {"slots", read_integer, "How many of its runs a node executes at a time", .least = 1,
     .most = GROUP_MAX_SLOTS, .required = true},
    {NULL},
};

static json_t *read_group(const Part *part)
{
    if (json_is_null(part->value))
        return part_fail(part, "\"slots\" is missing");
    return part_mapping(part, GROUP_KEYS);
}

static json_t *check(const Key *key, const char *name, const json_t *value,
                     const JobContext *context, GPtrArray *problems)
{
    guint first = problems->len;
    Reading reading = {context, problems, .job = &(Job){0}};
    Part whole = {&reading, key, value};
    g_autoptr(GError) error = NULL;
    if (!job_name_check(name, &error))
        part_problem(&whole, PROBLEM_ERROR, "%s", error->message)->at_name = true;
    g_autoptr(json_t) canonical = key->read(&whole);

    for (guint i = first; i < problems->len; i++) {
        Problem *problem = problems->pdata[i];
        g_autofree char *message = problem->message;
        problem->message = g_strdup_printf("%s \"%.200s\": %s", key->name, name, message);
    }
    return reading.failed ? NULL : g_steal_pointer(&canonical);
}

json_t *calendar_check(const char *name, const json_t *entries, const JobContext *context,
                       GPtrArray *problems)
{
    return check(&(Key){"calendar", read_calendar}, name, entries, context, problems);
}

json_t *group_check(const char *name, const json_t *settings, const JobContext *context,
                    GPtrArray *problems)
{
    return check(&(Key){"group", read_group}, name, settings, context, problems);
}

const Declaration DECLARATIONS[] = {
    [DECLARED_GROUP] = {"groups", "group"},
    [DECLARED_CALENDAR] = {"calendars", "calendar"},
    [DECLARED_CONNECTION] = {"connections", "connection"},
    [DECLARED_FORMAT] = {"formats", "format"},
    [DECLARED_SECRET] = {"secrets", "secret"},
};

json_t *declared_of_kind(const json_t *declared, DeclarationKind kind)
{
    return json_object_get(declared, DECLARATIONS[kind].key);
}
