/* Switching, pausing and triggering jobs. */
#include "base/duration.h"
#include "engine/audit.h"
#include "engine/control.h"
#include "engine/edit.h"
#include "service/views.h"

static json_t *switch_jobs(const Request *request, bool enabled, GError **error)
{
    g_autoptr(GPtrArray) records = request_jobs(request, error);
    if (!records)
        return NULL;
    json_t *views = json_array();
    for (guint i = 0; i < records->len; i++) {
        edit_set_enabled(request->turn, records->pdata[i], enabled);
        json_array_append_new(views, view_job(request, records->pdata[i]));
    }
    return views;
}

json_t *jobs_enable(const Request *request, GError **error)
{
    return switch_jobs(request, true, error);
}

json_t *jobs_disable(const Request *request, GError **error)
{
    return switch_jobs(request, false, error);
}

static void pause_one(Turn *turn, JobRecord *record, DulyTime until)
{
    control_pause(turn, record, until);
    audit_note(turn, until ? "jobs.pause" : "jobs.resume", record ? record->name : NULL,
               until && until != DULY_NEVER ? json_pack("{so}", "until", json_time(until)) : NULL);
}

/* With no job or tag, the store as a whole. */
static json_t *pause_until(const Request *request, DulyTime until, GError **error)
{
    Turn *turn = request->turn;
    g_autoptr(GPtrArray) records = request_jobs(request, error);
    if (!records)
        return NULL;
    if (records->len == 0)
        pause_one(turn, NULL, until);
    json_t *views = json_array();
    for (guint i = 0; i < records->len; i++) {
        pause_one(turn, records->pdata[i], until);
        json_array_append_new(views, view_job(request, records->pdata[i]));
    }
    return json_pack("{so so sb sI}", "jobs", views, "until", json_time(until), "everything_paused",
                     turn->head.paused_until > turn->now, "paused_jobs",
                     (json_int_t)store_jobs_count_paused(turn->db, turn->now));
}

json_t *jobs_pause(const Request *request, GError **error)
{
    DulyTime now = request->turn->now, until = DULY_NEVER;
    const char *text = json_member_text(request->input, "until");
    int64_t duration_us;
    if (text && duration_parse(text, &duration_us, NULL))
        until = now + duration_us;
    else if (!request_time(request, "until", request_zone(request), false, &until, error))
        return NULL;
    if (until > now)
        return pause_until(request, until, error);
    error_set(error, DULY_ERROR_INVALID, "`until`: %s is in the past",
              zone_format_time(request_zone(request), until).text);
    return NULL;
}

json_t *jobs_resume(const Request *request, GError **error)
{
    return pause_until(request, 0, error);
}

static GPtrArray *runs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
}

json_t *jobs_skip(const Request *request, GError **error)
{
    g_autoptr(JobRecord) record = request_job(request, error);
    g_autoptr(GPtrArray) made = runs_new();
    g_autofree char *reason = g_strdup_printf("Skipped by %s", request->identity->name);
    if (!record || !control_skip(request->turn, record, reason, made, error))
        return NULL;
    json_t *view = view_run_explained(request, made->pdata[0]);
    json_object_set_new(view, "next_due_at", json_time(record->next_due_at));
    return view;
}

json_t *jobs_backfill(const Request *request, GError **error)
{
    g_autoptr(JobRecord) record = request_job(request, error);
    g_autoptr(GPtrArray) made = runs_new();
    const Zone *zone = request_job_zone(request, record);
    DulyTime from = request->turn->now, to = request->turn->now;
    if (!record || !request_time(request, "from", zone, false, &from, error) ||
        !request_time(request, "to", zone, true, &to, error) ||
        !control_backfill(request->turn, record, from, to, made, error))
        return NULL;
    return view_runs(request, made);
}

/* A list, since `run_on: all` makes a run for each node. */
json_t *jobs_run(const Request *request, GError **error)
{
    g_autoptr(JobRecord) record = request_job(request, error);
    g_autoptr(GPtrArray) made = runs_new();
    ManualRun options = {json_member_is_true(request->input, "dry_run"),
                         json_member_is_true(request->input, "reset_interval")};
    if (!record || !control_run(request->turn, record, &options, made, error) ||
        !uploads_give_to_runs(request, record, made, error))
        return NULL;
    return view_runs(request, made);
}
