/* Applying files, whole or not at all.
 *
 * In: {"dry_run", "check", "files": [{"path", "source", "prune", "groups", "calendars",
 *                            "jobs": [[NAME, DEFINITION AS TEXT, LINE]]}]}
 * Out: {"valid", "applied", "problems", "unchanged", "changes": [{"action", "kind", "name"}]}. In a
 * dry run, each change also has "before" and "after". */
#include "engine/fire.h"
#include "engine/reschedule.h"
#include "service/saving.h"
#include "service/views.h"

typedef struct {
    const Request *request;
    Edit edit;
    bool shows_difference, is_check;
    GPtrArray *problems;
    GHashTable *paths; /* the names of the jobs applied, to the paths of their files */
    json_t *changes;
    int64_t unchanged;
} Applying;

/* Takes `before` and `after`, either of which may be NULL. */
static void note_change(Applying *applying, const char *kind, const char *name, json_t *before,
                        json_t *after)
{
    const char *action = !before ? "added" : !after ? "removed" : "changed";
    json_t *change =
        json_pack("{ss ss so}", "action", action, "kind", kind, "name", json_text(name));
    if (applying->shows_difference) {
        json_object_set(change, "before", before ? before : json_null());
        json_object_set(change, "after", after ? after : json_null());
    }
    json_decref(before);
    json_decref(after);
    json_array_append_new(applying->changes, change);
}

static bool put_groups(Applying *applying, json_t *groups)
{
    Turn *turn = applying->edit.turn;
    bool changed = false;
    const char *name;
    json_t *group;
    json_object_foreach(groups, name, group) {
        int64_t before = catalog_group_slots(turn->catalog, name, -1);
        int64_t slots = json_member_integer(group, "slots");
        if (slots == before)
            continue;
        g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, slots);
        store_settings_put(turn->db, SECTION_GROUP, name, text);
        note_change(applying, "group", name,
                    before < 0 ? NULL : json_pack("{sI}", "slots", (json_int_t)before),
                    json_incref(group));
        changed = true;
    }
    return changed;
}

static void put_declarations(Applying *applying, const json_t *file)
{
    Turn *turn = applying->edit.turn;
    bool changed = put_groups(applying, json_object_get(file, "groups"));
    bool moves_due_times = false;
    const char *name;
    json_t *entries;
    json_object_foreach(json_object_get(file, "calendars"), name, entries) {
        json_t *before = json_object_get(turn->catalog->calendars, name);
        if (json_equal(before, entries))
            continue;
        if (before && !moves_due_times)
            fire_all_due_jobs(turn);
        g_autofree char *text = json_to_text(entries);
        store_settings_put(turn->db, SECTION_CALENDAR, name, text);
        note_change(applying, "calendar", name, json_incref(before), json_incref(entries));
        changed = true;
        moves_due_times |= before != NULL;
    }
    if (changed)
        turn_reload_catalog(turn);
    if (moves_due_times)
        reschedule_all(turn);
}

static void note_job_change(Applying *applying, const char *name, json_t *before)
{
    g_autoptr(JobRecord) saved =
        applying->shows_difference ? store_jobs_find(applying->edit.turn->db, name) : NULL;
    note_change(applying, "job", name, before, saved ? view_definition(saved) : json_true());
}

static void put_job(Applying *applying, const json_t *file, const char *name, const char *text)
{
    const char *source = json_member_text(file, "source");
    const char *other_path = g_hash_table_lookup(applying->paths, name);
    if (other_path) {
        problems_add(applying->problems, PROBLEM_ERROR, "job \"%s\" is also in %s", name,
                     other_path);
        return;
    }
    g_hash_table_insert(applying->paths, (char *)name, (char *)json_member_text(file, "path"));

    g_autoptr(JobRecord) record = store_jobs_find(applying->edit.turn->db, name);
    bool has_moved = record && g_strcmp0(record->source, source) != 0;
    if (record && !has_moved && !record->error && g_strcmp0(record->definition, text) == 0) {
        applying->unchanged++;
        return;
    }
    if (has_moved && !applying->is_check)
        problems_add(applying->problems, PROBLEM_WARNING, "job \"%s\" replaces the one %s%s", name,
                     record->source ? "from " : "made by hand",
                     record->source ? record->source : "");
    g_autoptr(json_t) before = record ? view_definition(record) : NULL;
    g_autoptr(json_t) definition = json_loads(text, 0, NULL);
    JobOrigin origin = {source, applying->request->service->actor, .starts_enabled = true};
    if (saving_put(&applying->edit, name, definition, record, &origin, applying->problems) ==
        JOB_UNCHANGED)
        applying->unchanged++;
    else
        note_job_change(applying, name, g_steal_pointer(&before));
}

static void put_jobs(Applying *applying, const json_t *file)
{
    const json_t *jobs = json_object_get(file, "jobs");
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const char *name = "", *text = "";
        int line = 0;
        json_unpack(json_array_get(jobs, i), "[ssi]", &name, &text, &line);
        guint first = applying->problems->len;
        put_job(applying, file, name, text);
        for (guint j = first; j < applying->problems->len; j++) {
            Problem *problem = applying->problems->pdata[j];
            problem->file = g_strdup(json_member_text(file, "path"));
            problem->line = line;
        }
    }
}

static void prune(Applying *applying, const json_t *file)
{
    Db *db = applying->edit.turn->db;
    if (!json_member_is_true(file, "prune"))
        return;
    g_auto(GStrv) names = store_jobs_names_from(db, json_member_text(file, "source"));
    for (char **name = names; *name; name++) {
        g_autoptr(JobRecord) record =
            g_hash_table_contains(applying->paths, *name) ? NULL : store_jobs_find(db, *name);
        if (!record)
            continue;
        note_change(applying, "job", *name, view_definition(record), NULL);
        edit_remove_job(&applying->edit, record);
    }
}

json_t *jobs_apply(const Request *request, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) problems = problems_new();
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(json_t) changes = json_array();
    bool dry_run = json_member_is_true(request->input, "dry_run");
    bool is_check = json_member_is_true(request->input, "check");
    Applying applying = {request, {request->turn}, dry_run && !is_check, is_check, problems,
                         paths,   changes};

    const json_t *files = json_object_get(request->input, "files");
    void (*const passes[])(Applying *, const json_t *) = {put_declarations, put_jobs, prune};
    for (size_t pass = 0; pass < G_N_ELEMENTS(passes); pass++)
        for (size_t i = 0; i < json_array_size(files); i++)
            passes[pass](&applying, json_array_get(files, i));
    g_autoptr(GError) refusal = NULL;
    if (problems_count(problems, PROBLEM_ERROR) == 0 && !edit_finish(&applying.edit, &refusal)) {
        const json_t *only = json_array_size(files) == 1 ? json_array_get(files, 0) : NULL;
        problems_add(problems, PROBLEM_ERROR, "%s", refusal->message)->file =
            g_strdup(json_member_text(only, "path"));
    }

    bool is_valid = problems_count(problems, PROBLEM_ERROR) == 0;
    if (!is_valid)
        json_array_clear(changes);
    if ((!is_valid || dry_run) && !request->turn->db->failure)
        turn_clear(request->turn);
    return json_pack("{sb sb so sI sO}", "valid", is_valid, "applied", is_valid && !dry_run,
                     "problems", saving_view_problems(problems), "unchanged",
                     (json_int_t)applying.unchanged, "changes", changes);
}
