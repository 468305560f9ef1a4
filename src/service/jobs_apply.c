/* Applying files, whole or not at all.
 *
 * Out: {"valid", "applied", "problems", "unchanged", "changes": [{"action", "kind", "name"}]}. In a
 * dry run, each change also has "before" and "after". */
#include "base/mask.h"
#include "engine/audit.h"
#include "engine/fire.h"
#include "engine/reschedule.h"
#include "service/finder.h"
#include "service/handlers.h"
#include "service/saving.h"
#include "service/views.h"
#include "store/marks.h"

typedef struct {
    const Request *request;
    Edit edit;
    bool shows_difference, is_check;
    GPtrArray *problems;
    GHashTable *paths; /* the names of the jobs applied, to the paths of their files */
    json_t *changes;
    int64_t unchanged;
    const json_t *offered; /* in a check: see handlers_on_record */
} Applying;

/* Takes `before` and `after`, either of which may be NULL. */
static void note_change(Applying *applying, const char *kind, const char *name, json_t *before,
                        json_t *after)
{
    const char *action = !before ? "added" : !after ? "removed" : "changed";
    json_t *change =
        json_pack("{ss ss so}", "action", action, "kind", kind, "name", json_text(name));
    if (applying->shows_difference) {
        json_object_set_new(change, "before", mask_url_passwords_in_json(before));
        json_object_set_new(change, "after", mask_url_passwords_in_json(after));
    }
    json_decref(before);
    json_decref(after);
    json_array_append_new(applying->changes, change);
}

/* Blames the problems from number `first` on a file. */
static void place_problems(Applying *applying, guint first, const json_t *file, int line)
{
    for (guint i = applying->problems->len; i-- > first;) {
        Problem *problem = applying->problems->pdata[i];
        problem->file = g_strdup(json_member_text(file, "path"));
        problem->line = line;
        /* Reading the file has shown the warnings about its values, and with their places. */
        if (problem->severity != PROBLEM_ERROR && *problem->key)
            g_ptr_array_remove_index(applying->problems, i);
    }
}

/* What is owed under the old entry is fired before the first change that moves due times. */
static void put_declaration(Applying *applying, DeclarationKind kind, const char *name,
                            const json_t *value, GPtrArray *moving)
{
    Turn *turn = applying->edit.turn;
    JobContext context = catalog_job_context(turn->catalog);
    g_autoptr(json_t) after = declaration_check(kind, name, value, &context, applying->problems);
    json_t *before = declared_find(turn->catalog->declared, kind, name);
    if (!after || json_equal(before, after))
        return;
    if (before && DECLARATIONS[kind].moves_due_times) {
        if (moving->len == 0)
            fire_all_due_jobs(turn);
        g_ptr_array_add(moving, (char *)name);
    }
    g_autofree char *text = json_to_text(after);
    store_settings_put(turn->db, DECLARATIONS[kind].noun, name, text);
    audit_note(turn, "jobs.apply", NULL,
               json_pack("{so}", DECLARATIONS[kind].noun, json_text(name)));
    note_change(applying, DECLARATIONS[kind].noun, name, json_incref(before), json_incref(after));
}

static void put_declarations(Applying *applying, const json_t *file)
{
    size_t known_changes = json_array_size(applying->changes);
    guint known_problems = applying->problems->len;
    g_autoptr(GPtrArray) moving = g_ptr_array_new();
    for (DeclarationKind kind = 0; kind < DECLARED_IN_FILES; kind++) {
        const char *name;
        json_t *value;
        json_object_foreach(declared_of_kind(file, kind), name, value)
            put_declaration(applying, kind, name, value, moving);
    }
    place_problems(applying, known_problems, file, 0);
    if (json_array_size(applying->changes) > known_changes)
        turn_reload_catalog(applying->edit.turn);
    for (guint i = 0; i < moving->len; i++)
        reschedule_for_declaration(applying->edit.turn, moving->pdata[i]);
}

/* Outside a dry run, it only matters whether there was a job. */
static json_t *view_earlier(const Applying *applying, const JobRecord *record)
{
    return !record ? NULL : applying->shows_difference ? view_definition(record) : json_true();
}

static void put_job(Applying *applying, const json_t *file, const json_t *job, JobRecord *record)
{
    const char *name = json_member_text(job, "name"), *text = json_member_text(job, "definition");
    const char *source = json_member_text(file, "source");
    const char *other_path = g_hash_table_lookup(applying->paths, name);
    if (other_path) {
        problems_add(applying->problems, PROBLEM_ERROR, "job \"%s\" is also in %s", name,
                     other_path);
        return;
    }
    g_hash_table_insert(applying->paths, (char *)name, (char *)json_member_text(file, "path"));

    if (applying->offered)
        handlers_check(applying->offered, name, text, applying->problems);
    bool has_moved = record && g_strcmp0(record->source, source) != 0;
    if (record && !has_moved && !record->error && g_strcmp0(record->definition, text) == 0) {
        applying->unchanged++;
        return;
    }
    if (has_moved && !applying->is_check)
        problems_add(applying->problems, PROBLEM_WARNING, "job \"%s\" replaces the one %s%s", name,
                     record->source ? "from " : "made by hand",
                     record->source ? record->source : "");
    g_autoptr(json_t) before = view_earlier(applying, record);
    g_autoptr(json_t) definition = json_loads(text, 0, NULL);
    JobOrigin origin = {source, applying->request->identity->name, .starts_enabled = true};
    if (saving_put(&applying->edit, name, definition, record, &origin, applying->problems) ==
        JOB_UNCHANGED)
        applying->unchanged++;
    else
        note_change(applying, "job", name, g_steal_pointer(&before), json_true());
}

/* For the "name" of each of `items`, from number `first` on. */
static Finder find_named(const Applying *applying, const json_t *items, size_t first)
{
    Finder finder = finder_start(applying->edit.turn);
    for (size_t i = first; i < json_array_size(items); i++)
        g_ptr_array_add(finder.names, (char *)json_member_text(json_array_get(items, i), "name"));
    return finder;
}

static void show_saved_jobs(Applying *applying, size_t first_change)
{
    g_auto(Finder) finder = find_named(applying, applying->changes, first_change);
    for (size_t i = first_change; i < json_array_size(applying->changes); i++) {
        g_autoptr(JobRecord) saved = finder_next(&finder);
        g_autoptr(json_t) after = saved ? view_definition(saved) : NULL;
        json_object_set_new(json_array_get(applying->changes, i), "after",
                            mask_url_passwords_in_json(after));
    }
}

static void put_jobs(Applying *applying, const json_t *file)
{
    const json_t *jobs = json_object_get(file, "jobs");
    size_t known_changes = json_array_size(applying->changes);
    g_auto(Finder) finder = find_named(applying, jobs, 0);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        g_autoptr(JobRecord) record = finder_next(&finder);
        guint first = applying->problems->len;
        put_job(applying, file, job, record);
        place_problems(applying, first, file, (int)json_member_integer(job, "line"));
        progress_tell(applying->request->service->progress, "Applying", i + 1,
                      json_array_size(jobs));
    }
    if (applying->shows_difference)
        show_saved_jobs(applying, known_changes);
}

static void prune(Applying *applying, const json_t *file)
{
    Db *db = applying->edit.turn->db;
    if (!json_member_is_true(file, "prune"))
        return;
    g_auto(GStrv) names = store_marks_jobs_from(db, json_member_text(file, "source"));
    g_auto(Finder) finder = finder_start(applying->edit.turn);
    for (char **name = names; *name; name++)
        if (!g_hash_table_contains(applying->paths, *name))
            g_ptr_array_add(finder.names, *name);
    while (finder.next < finder.names->len) {
        g_autoptr(JobRecord) record = finder_next(&finder);
        progress_tell(applying->request->service->progress, "Removing", finder.next,
                      finder.names->len);
        if (!record)
            continue;
        note_change(applying, "job", record->name, view_earlier(applying, record), NULL);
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
    g_autoptr(json_t) offered = is_check ? handlers_on_record(request->turn) : NULL;
    Applying applying = {request, {request->turn}, dry_run && !is_check, is_check, problems,
                         paths,   changes,         .offered = offered};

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
