#include "service/views.h"

#include "base/mask.h"
#include "base/text.h"
#include "engine/expectations.h"
#include "engine/fire.h"
#include "engine/waiting.h"
#include "model/job_keys.h"
#include "store/queue.h"
#include "store/runs.h"

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, value);
}

static json_t *view_progress(const Run *run)
{
    if (!run->progress_done && !run->progress_total)
        return json_null();
    return json_pack("{sI so}", "done", (json_int_t)run->progress_done, "total",
                     run->progress_total ? json_integer(run->progress_total) : json_null());
}

json_t *view_run(const Run *run)
{
    json_t *view = json_object();
    set(view, "id", json_integer(run->id));
    set(view, "job", json_text(run->job));
    set(view, "state", json_string(RUN_STATE_NAMES[run->state]));
    set(view, "trigger", json_string(RUN_TRIGGER_NAMES[run->trigger]));
    set(view, "dry_run", json_boolean(run->dry_run));
    set(view, "due_at", json_time(run->due_at));
    set(view, "count", json_integer(run->due_count));
    set(view, "last_due_at", json_time(run->last_due_at));
    set(view, "started_at", json_time_precise(run->started_at));
    set(view, "finished_at", json_time_precise(run->finished_at));
    set(view, "node", json_text(run->node ? run->node : *run->target ? run->target : NULL));
    set(view, "attempt", json_integer(run->attempt));
    set(view, "exit_code", run->exit_code < 0 ? json_null() : json_integer(run->exit_code));
    set(view, "message", json_text(run->message));
    set(view, "counts", run_counts(run));
    set(view, "progress", view_progress(run));
    set(view, "error_count", json_integer(run->error_count));
    set(view, "chunks_done", json_integer(run->chunk));
    set(view, "cursor", json_text(run->cursor));
    set(view, "cpu_seconds", json_real((double)run->cpu_us / DULY_SECOND));
    set(view, "peak_memory_bytes", json_integer(run->peak_memory_bytes));
    set(view, "output_bytes", json_integer(run->log_size));
    return view;
}

json_t *view_run_explained(const Request *request, const Run *run)
{
    json_t *view = view_run(run);
    g_autofree char *wait = waiting_explain(request->turn, run, request_zone(request));
    set(view, "waiting_for", json_text(wait));
    if (run->state == RUN_QUEUED) {
        g_autofree char *message = g_strdup_printf(
            "Waiting for %s%s%s", wait, run->message ? ". " : "", run->message ? run->message : "");
        set(view, "message", json_text(message));
    }
    return view;
}

json_t *view_runs(const Request *request, const GPtrArray *runs)
{
    json_t *views = json_array();
    for (guint i = 0; i < runs->len; i++)
        json_array_append_new(views, view_run_explained(request, runs->pdata[i]));
    return views;
}

json_t *view_definition(const JobRecord *record)
{
    json_t *definition = record->definition ? json_loads(record->definition, 0, NULL) : NULL;
    if (!json_is_object(definition)) {
        json_decref(definition);
        definition = json_object();
    }
    set(definition, "enabled", json_boolean(record->enabled));
    return definition;
}

/* The one that is going or, failing that, the last that ended. */
static json_t *view_last_run(const Request *request, const JobRecord *record)
{
    Db *db = request->turn->db;
    int64_t id = record->has_live_runs ? store_queue_started_id(db, record->name) : 0;
    id = id ? id : record->last_run_id;
    g_autoptr(Run) run = id ? store_runs_find(db, id) : NULL;
    return run ? view_run_explained(request, run) : json_null();
}

static void set_default(json_t *view, const char *key, json_t *value)
{
    if (json_object_get(view, key))
        json_decref(value);
    else
        set(view, key, value);
}

/* Only an admin sees what a job does and whom it tells, since passwords get written there. */
static json_t *view_permitted_definition(const Request *request, const JobRecord *record,
                                         const Job *job)
{
    static const char *const harmless_keys[] = {
        "description", "tags",       "owner",   "enabled",  "timezone", "dialect",
        "schedule",    "start",      "end",     "except",   "jitter",   "grace",
        "catch_up",    "after",      "timeout", "retry",    "chunk",    "overlap",
        "locks",       "max_queued", "group",   "priority", "hosts",    "run_on",
        "lease",       "executor",   "expect",  "keep",     NULL};
    bool has_url = record->definition && strstr(record->definition, "://");
    /* The job's own values are shared, so they will do only where nothing is masked. */
    json_t *definition = job && !has_url ? json_copy(job->definition) : view_definition(record);
    set(definition, "enabled", json_boolean(record->enabled));
    if (has_url)
        mask_url_passwords_in_place(definition);
    set(definition, "kind", json_text(definition_kind(definition)));
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(definition, next, key, value)
        if (request->identity->role < ROLE_ADMIN && text_index(key, harmless_keys) < 0 &&
            !g_str_equal(key, "kind"))
            json_object_del(definition, key);
    return definition;
}

const char *view_fault(const Request *request, const char *fault)
{
    return fault && request->identity->role < ROLE_ADMIN ? "an admin can see why" : fault;
}

void view_foresee_job(const Request *request, const JobRecord *record)
{
    if (record->last_run_id)
        store_runs_foresee_find(request->turn->db, record->last_run_id);
}

json_t *view_job(const Request *request, const JobRecord *record)
{
    Turn *turn = request->turn;
    g_autoptr(GError) error = NULL;
    g_autoptr(Job) job = turn_parse_job(turn, record, &error);
    g_autofree char *words = job ? timetable_describe(job->timetable) : NULL;
    DulyTime paused_until = fire_paused_until(turn, record->paused_until);
    const char *problem = record->error ? record->error : error ? error->message : NULL;

    json_t *view = json_pack("{so}", "name", json_text(record->name));
    json_object_update_new(view, view_permitted_definition(request, record, job));
    set_default(view, "schedule", json_null());
    set_default(view, "timezone", json_string(turn->catalog->settings.timezone));
    set_default(view, "owner", json_text(record->creator));
    set(view, "schedule_description", json_text(words));
    set(view, "next_due_at", json_time(problem ? 0 : record->next_due_at));
    set(view, "paused", json_boolean(paused_until > turn->now));
    set(view, "paused_until", json_time(paused_until > turn->now ? paused_until : 0));
    set(view, "last_run", view_last_run(request, record));
    set(view, "last_success_at", json_time_precise(record->last_success_at));
    g_autofree char *complaint = job ? expectations_complaint(turn, record, job) : NULL;
    set(view, "overdue", json_text(complaint));
    set(view, "error", json_text(view_fault(request, problem)));
    set(view, "source", json_text(record->source));
    set(view, "id", json_integer(job_public_id(record->name)));
    set(view, "version", json_integer(record->version));
    return view;
}
