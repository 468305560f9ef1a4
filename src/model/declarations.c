#include "model/declarations.h"

#include "model/job_keys.h"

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

const Key GROUP_KEYS[] = {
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

const Declaration DECLARATIONS[] = {
    [DECLARED_GROUP] = {"groups", "group", "{slots: 2}"},
    [DECLARED_CALENDAR] = {"calendars", "calendar", "[DATE, ...]", .moves_due_times = true},
    [DECLARED_CONNECTION] = {"connections", "connection", "URL"},
    [DECLARED_FORMAT] = {"formats", "format", "{escape: xml, row: TEMPLATE}"},
    [DECLARED_SECRET] = {"secrets", "secret"},
};

static PartReader *const READERS[DECLARED_IN_FILES] = {
    [DECLARED_GROUP] = read_group,
    [DECLARED_CALENDAR] = read_calendar,
    [DECLARED_CONNECTION] = read_connection,
    [DECLARED_FORMAT] = read_format,
};

json_t *declaration_check(DeclarationKind kind, const char *name, const json_t *value,
                          const JobContext *context, GPtrArray *problems)
{
    guint first = problems->len;
    const Key key = {DECLARATIONS[kind].noun, READERS[kind]};
    Reading reading = {context, problems, .job = &(Job){0}};
    Part whole = {&reading, &key, value};
    g_autoptr(GError) error = NULL;
    if (!job_name_check(name, &error))
        part_problem(&whole, PROBLEM_ERROR, "%s", error->message)->at_name = true;
    g_autoptr(json_t) canonical = key.read(&whole);
    job_forget_uses(reading.job);
    g_slist_free_full(reading.blocks, g_free);

    for (guint i = first; i < problems->len; i++) {
        Problem *problem = problems->pdata[i];
        g_autofree char *message = problem->message;
        problem->message = g_strdup_printf("%s \"%.200s\": %s", key.name, name, message);
    }
    return reading.failed ? NULL : g_steal_pointer(&canonical);
}

json_t *declared_of_kind(const json_t *declared, DeclarationKind kind)
{
    return json_object_get(declared, DECLARATIONS[kind].key);
}

json_t *declared_find(const json_t *declared, DeclarationKind kind, const char *name)
{
    return json_object_get(declared_of_kind(declared, kind), name);
}

static json_t *make_kind(json_t *declared, DeclarationKind kind)
{
    if (!declared_of_kind(declared, kind))
        json_object_set_new(declared, DECLARATIONS[kind].key, json_object());
    return declared_of_kind(declared, kind);
}

void declared_put(json_t *declared, DeclarationKind kind, const char *name, json_t *value)
{
    json_object_set(make_kind(declared, kind), name, value);
}

void declared_add(json_t *declared, const json_t *more)
{
    for (DeclarationKind kind = 0; kind < DECLARATION_KIND_COUNT; kind++)
        if (declared_of_kind(more, kind))
            json_object_update(make_kind(declared, kind), declared_of_kind(more, kind));
}

json_t *declared_for_job(const json_t *declared, const Job *job)
{
    json_t *needed = NULL;
    for (DeclarationKind kind = 0; kind < DECLARATION_KIND_COUNT; kind++) {
        const char *name = NULL;
        json_t *unused = NULL;
        json_object_foreach(job->uses[kind], name, unused) {
            needed = needed ? needed : json_object();
            declared_put(needed, kind, name, declared_find(declared, kind, name));
        }
    }
    return needed;
}
