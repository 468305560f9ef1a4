/* What needs a person, what is going on and what comes next, each as a short list. */
#include "engine/audit.h"
#include "service/status.h"
#include "service/views.h"
#include "store/job_search.h"
#include "store/runs.h"

#define SHOWN 8

#define ENDED_AFTER_WORK                                                                           \
    (1U << RUN_SUCCEEDED | 1U << RUN_FINISHED_WITH_ERRORS | 1U << RUN_FAILED | 1U << RUN_TIMED_OUT)

static json_t *view_named_jobs(const Request *request, char **names_to_free)
{
    g_auto(GStrv) names = names_to_free;
    json_t *views = json_array();
    for (char **name = names; *name; name++) {
        g_autoptr(JobRecord) record = store_jobs_find(request->turn->db, *name);
        if (record)
            json_array_append_new(views, view_job(request, record));
    }
    return views;
}

static json_t *view_first_jobs(const Request *request, GPtrArray *records_to_free)
{
    g_autoptr(GPtrArray) records = records_to_free;
    json_t *views = json_array();
    for (guint i = 0; i < MIN(records->len, SHOWN); i++)
        json_array_append_new(views, view_job(request, records->pdata[i]));
    return views;
}

static json_t *view_newest_runs(const Request *request, unsigned states)
{
    RunFilter filter = {.states = states, .to = DULY_NEVER, .limit = SHOWN};
    g_autoptr(GPtrArray) runs = store_runs_list(request->turn->db, &filter);
    return view_runs(request, runs);
}

json_t *overview_show(const Request *request, GError **error G_GNUC_UNUSED)
{
    Turn *turn = request->turn;
    Db *db = turn->db;
    json_t *view = status_summarize(request, NULL);
    json_object_set_new(json_object_get(view, "jobs"), "failing",
                        json_integer(store_job_search_count_failing(db)));
    json_object_del(view, "waiting");
    json_object_update_new(
        view, json_pack("{so so so so so so so so}", "failing",
                        view_named_jobs(request, store_job_search_failing(db, SHOWN)), "overdue",
                        view_first_jobs(request, status_overdue_jobs(turn, SHOWN)), "broken",
                        view_first_jobs(request, store_jobs_broken(db)), "upcoming",
                        view_named_jobs(request, store_job_search_upcoming(db, turn->now, SHOWN)),
                        "asking", view_newest_runs(request, 1U << RUN_NEEDS_CONFIRMATION),
                        "running", view_newest_runs(request, 1U << RUN_RUNNING), "queued",
                        view_newest_runs(request, 1U << RUN_QUEUED), "finished",
                        view_newest_runs(request, ENDED_AFTER_WORK)));
    return view;
}

/* The service that answers does the work; see `begins_tick`. */
json_t *scheduler_check(const Request *request, GError **error G_GNUC_UNUSED)
{
    audit_note(request->turn, "scheduler.check", NULL, NULL);
    return json_object();
}
