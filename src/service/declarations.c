/* Connections, formats, groups and calendars, one at a time. */
#include "base/mask.h"
#include "engine/audit.h"
#include "engine/fire.h"
#include "engine/reschedule.h"
#include "service/saving.h"
#include "service/trials.h"
#include "store/marks.h"

#define SHOWN_USERS 20
#define CANDIDATES_AT_ONCE 100

typedef struct {
    DeclarationKind kind;
    const char *name;
    json_t *value; /* as it is stored, or NULL */
} Entry;

static bool read_entry(const Request *request, Entry *entry, GError **error)
{
    const char *key = json_member_text(request->input, "kind");
    DeclarationKind kind = 0;
    while (kind < DECLARED_IN_FILES && !g_str_equal(DECLARATIONS[kind].key, key))
        kind++;
    if (kind == DECLARED_IN_FILES) {
        error_set(error, DULY_ERROR_NOT_FOUND,
                  "there are connections, formats, groups and calendars, but no \"%.40s\"", key);
        return false;
    }
    const char *name = json_member_text(request->input, "name");
    *entry = (Entry){kind, name,
                     name ? declared_find(request->turn->catalog->declared, kind, name) : NULL};
    return true;
}

static bool read_existing_entry(const Request *request, Entry *entry, GError **error)
{
    return read_entry(request, entry, error) &&
           (entry->value || error_set(error, DULY_ERROR_NOT_FOUND, "there is no %s \"%.200s\"",
                                      DECLARATIONS[entry->kind].noun, entry->name));
}

/* A parameter has one type, so a calendar's list travels as {"entries": [...]}. */
static const json_t *given_value(const Request *request, DeclarationKind kind)
{
    const json_t *value = json_object_get(request->input, "value");
    const json_t *entries = kind == DECLARED_CALENDAR ? json_object_get(value, "entries") : NULL;
    return entries ? entries : value;
}

static json_t *view_entry(const Entry *entry)
{
    json_t *value = entry->kind == DECLARED_CALENDAR ? json_pack("{sO}", "entries", entry->value)
                                                     : json_incref(entry->value);
    json_t *view = json_pack("{so so}", "name", json_text(entry->name), "value", value);
    if (entry->kind == DECLARED_CONNECTION)
        json_object_set_new(view, "masked_url",
                            mask_url_passwords_in_json(json_object_get(entry->value, "url")));
    return view;
}

static bool job_uses(const Job *job, const Entry *entry)
{
    if (entry->kind == DECLARED_GROUP)
        return g_str_equal(job->group, entry->name);
    const json_t *exceptions =
        entry->kind == DECLARED_CALENDAR ? json_object_get(job->definition, "except") : NULL;
    for (size_t i = 0; i < json_array_size(exceptions); i++)
        if (g_strcmp0(json_string_value(json_array_get(exceptions, i)), entry->name) == 0)
            return true;
    return json_object_get(job->uses[entry->kind], entry->name);
}

/* The names of the first `most` jobs that name it. */
static json_t *find_users(Turn *turn, const Entry *entry, size_t most)
{
    json_t *names = json_array();
    g_autofree char *mark = g_strconcat(MARK_NAMES, entry->name, NULL);
    g_autofree char *after = g_strdup("");
    for (guint count = CANDIDATES_AT_ONCE;
         count == CANDIDATES_AT_ONCE && json_array_size(names) < most;) {
        g_autoptr(GPtrArray) records = store_jobs_marked(turn->db, mark, after, CANDIDATES_AT_ONCE);
        count = records->len;
        for (guint i = 0; i < count && json_array_size(names) < most; i++) {
            const JobRecord *record = records->pdata[i];
            g_autoptr(Job) job = turn_parse_job(turn, record, NULL);
            if (job && job_uses(job, entry))
                json_array_append_new(names, json_text(record->name));
            run_set_text(&after, record->name);
        }
    }
    return names;
}

json_t *declarations_list(const Request *request, GError **error)
{
    Entry entry;
    if (!read_entry(request, &entry, error))
        return NULL;
    json_t *views = json_array();
    json_object_foreach(declared_of_kind(request->turn->catalog->declared, entry.kind), entry.name,
                        entry.value)
        json_array_append_new(views, view_entry(&entry));
    return views;
}

json_t *declarations_show(const Request *request, GError **error)
{
    Entry entry;
    if (!read_existing_entry(request, &entry, error))
        return NULL;
    json_t *view = view_entry(&entry), *users = find_users(request->turn, &entry, SHOWN_USERS + 1);
    json_object_set_new(view, "more_jobs",
                        json_boolean(json_array_remove(users, SHOWN_USERS) == 0));
    json_object_set_new(view, "jobs", users);
    return view;
}

static json_t *check(const Request *request, const Entry *entry, GPtrArray *problems)
{
    JobContext context = catalog_job_context(request->turn->catalog);
    return declaration_check(entry->kind, entry->name, given_value(request, entry->kind), &context,
                             problems);
}

json_t *declarations_check(const Request *request, GError **error)
{
    Entry entry;
    if (!read_entry(request, &entry, error))
        return NULL;
    g_autoptr(GPtrArray) problems = problems_new();
    g_autoptr(json_t) value = check(request, &entry, problems);
    g_autofree char *sample =
        value && entry.kind == DECLARED_FORMAT ? trial_of_format(request, value) : NULL;
    json_t *views = saving_view_problems(problems);
    for (guint i = 0; i < problems->len; i++) {
        const Problem *problem = problems->pdata[i];
        if (problem->at_name && !*problem->key)
            json_object_set_new(json_array_get(views, i), "key", json_string("/name"));
    }
    return json_pack("{sb so so}", "valid", value != NULL, "problems", views, "sample",
                     json_text(sample));
}

/* `value` is NULL to remove it. What is owed under the old entry is fired before it changes. */
static void put(Turn *turn, const Entry *entry, const json_t *value, const char *action)
{
    const Declaration *declaration = &DECLARATIONS[entry->kind];
    g_autoptr(json_t) users =
        value && entry->value && declaration->moves_due_times ? find_users(turn, entry, 1) : NULL;
    bool moves_due_times = json_array_size(users) > 0;
    if (moves_due_times)
        fire_all_due_jobs(turn);
    g_autofree char *text = value ? json_to_text(value) : NULL;
    store_settings_put(turn->db, declaration->noun, entry->name, text);
    audit_note(turn, action, NULL, json_pack("{so}", declaration->noun, json_text(entry->name)));
    turn_reload_catalog(turn);
    if (moves_due_times)
        reschedule_for_declaration(turn, entry->name);
}

static json_t *save(const Request *request, Entry *entry, const char *action, GError **error)
{
    g_autoptr(GPtrArray) problems = problems_new();
    g_autoptr(json_t) value = check(request, entry, problems);
    if (!saving_refuse_errors(problems, error))
        return NULL;
    if (!json_equal(value, entry->value))
        put(request->turn, entry, value, action);
    return view_entry(&(Entry){entry->kind, entry->name, value});
}

json_t *declarations_create(const Request *request, GError **error)
{
    Entry entry;
    if (!read_entry(request, &entry, error))
        return NULL;
    if (!entry.value)
        return save(request, &entry, "declarations.create", error);
    error_set(error, DULY_ERROR_EXISTS, "there is a %s \"%s\" already",
              DECLARATIONS[entry.kind].noun, entry.name);
    return NULL;
}

json_t *declarations_update(const Request *request, GError **error)
{
    Entry entry;
    return read_existing_entry(request, &entry, error)
               ? save(request, &entry, "declarations.update", error)
               : NULL;
}

/* A group that is not declared has the node's own number of slots, so its jobs stay whole. */
json_t *declarations_remove(const Request *request, GError **error)
{
    Entry entry;
    if (!read_existing_entry(request, &entry, error))
        return NULL;
    g_autoptr(json_t) users =
        entry.kind == DECLARED_GROUP ? NULL : find_users(request->turn, &entry, 2);
    if (json_array_size(users) > 0) {
        error_set(error, DULY_ERROR_CONFLICT, "the %s \"%s\" is still used by the job %s%s",
                  DECLARATIONS[entry.kind].noun, entry.name,
                  json_string_value(json_array_get(users, 0)),
                  json_array_size(users) > 1 ? " and others" : "");
        return NULL;
    }
    put(request->turn, &entry, NULL, "declarations.remove");
    return json_pack("{so}", "name", json_text(entry.name));
}

/* Of the given "value" or, without one, of the stored. */
json_t *connections_test(const Request *request, GError **error)
{
    const char *name = json_member_text(request->input, "name");
    Entry entry = {DECLARED_CONNECTION, name,
                   declared_find(request->turn->catalog->declared, DECLARED_CONNECTION, name)};
    bool is_given = given_value(request, entry.kind);
    g_autoptr(GPtrArray) problems = problems_new();
    g_autoptr(json_t) value =
        is_given ? check(request, &entry, problems) : json_incref(entry.value);
    if (!saving_refuse_errors(problems, error))
        return NULL;
    if (!value) {
        error_set(error, DULY_ERROR_NOT_FOUND, "there is no connection \"%.200s\"", name);
        return NULL;
    }
    audit_note(request->turn, "connections.test", NULL,
               json_pack("{so so}", "connection", json_text(name), "url",
                         audit_view_text(json_member_text(value, "url"))));
    return turn_commit(request->turn, error) ? trial_of_connection(request, name, value) : NULL;
}
