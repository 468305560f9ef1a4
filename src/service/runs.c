/* Finding runs, reading their logs and acting on them. */
#include "service/runs.h"

#include "base/text.h"
#include "engine/control.h"
#include "engine/presence.h"
#include "engine/recover.h"
#include "service/views.h"
#include "store/logs.h"

static bool read_states(const Request *request, unsigned *states, GError **error)
{
    const json_t *names = json_object_get(request->input, "status");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *typed = json_string_value(json_array_get(names, i));
        g_autofree char *name = g_strdelimit(g_ascii_strdown(typed ? typed : "", -1), "- ", '_');
        int state = text_index(name, RUN_STATE_NAMES);
        if (state < 0) {
            g_autofree char *known = text_join_words(RUN_STATE_NAMES, "or");
            return error_set(error, DULY_ERROR_INVALID, "`status`: \"%s\" is not %s", name, known);
        }
        *states |= 1U << state;
    }
    return true;
}

/* The history of a job that was removed can still be read. */
static bool check_job_is_known(const Request *request, const char *name, GError **error)
{
    g_autoptr(GPtrArray) any =
        store_runs_list(request->turn->db, &(RunFilter){name, .to = DULY_NEVER, .limit = 1});
    g_autoptr(JobRecord) record = any->len ? NULL : request_job(request, error);
    return any->len || record;
}

GPtrArray *runs_find(const Request *request, RunFilter *filter, GError **error)
{
    *filter = (RunFilter){
        .job = json_member_text(request->input, "job"),
        .node = json_member_text(request->input, "node"),
        .to = DULY_NEVER,
        .before_id = json_member_integer(request->input, "after"),
        .limit = request_page_size(request),
    };
    const Zone *zone = request_chosen_zone(request, request_zone(request), error);
    if (!zone || !read_states(request, &filter->states, error) ||
        !request_time(request, "from", zone, false, &filter->from, error) ||
        !request_time(request, "to", zone, true, &filter->to, error))
        return NULL;
    if (filter->from > filter->to) {
        error_set(error, DULY_ERROR_INVALID, "`from` is later than `to`");
        return NULL;
    }
    g_autoptr(GPtrArray) runs = store_runs_list(request->turn->db, filter);
    if (runs->len == 0 && filter->job && !check_job_is_known(request, filter->job, error))
        return NULL;
    return g_steal_pointer(&runs);
}

json_t *runs_list(const Request *request, GError **error)
{
    RunFilter filter;
    g_autoptr(GPtrArray) runs = runs_find(request, &filter, error);
    if (!runs)
        return NULL;
    const Run *last = runs->len == filter.limit ? runs->pdata[runs->len - 1] : NULL;
    return json_pack("{so so}", "items", view_runs(request, runs), "next",
                     last ? json_integer(last->id) : json_null());
}

static json_t *view_attempts(Db *db, const Run *run)
{
    static const char *const keys[] = {"attempt",     "state",     "node",   "started_at",
                                       "finished_at", "exit_code", "message"};
    json_t *views = json_array();
    g_autoptr(GPtrArray) attempts = store_attempts_list(db, run->id);
    for (guint i = 0; i < attempts->len; i++) {
        Run *attempt = attempts->pdata[i];
        attempt->target = g_strdup("");
        g_autoptr(json_t) whole = view_run(attempt);
        json_t *view = json_object();
        for (size_t key = 0; key < G_N_ELEMENTS(keys); key++)
            json_object_set(view, keys[key], json_object_get(whole, keys[key]));
        json_array_append_new(views, view);
    }
    return views;
}

json_t *runs_show(const Request *request, GError **error)
{
    g_autoptr(Run) run = request_run(request, error);
    if (!run)
        return NULL;
    json_t *view = view_run_explained(request, run);
    json_t *errors = json_array();
    g_auto(GStrv) lines = store_errors_list(request->turn->db, run->id);
    for (char **line = lines; *line; line++)
        json_array_append_new(errors, json_text(*line));
    json_object_set_new(view, "errors", errors);
    json_object_set_new(view, "has_files", json_boolean(run->has_files));
    g_autoptr(Job) job = turn_parse_job_of_run(request->turn, run, NULL);
    const Zone *zone = job ? timetable_zone(job->timetable) : request_zone(request);
    json_object_set_new(view, "kind", json_text(job ? job->kind : NULL));
    json_object_set_new(view, "timezone", json_text(zone_name(zone)));
    json_object_set_new(view, "earlier_attempts", view_attempts(request->turn->db, run));
    return view;
}

/* Whether some service will take the run, or will notice if its process dies. */
static bool is_served(Turn *turn)
{
    const GPtrArray *takers = turn_takers(turn);
    for (guint i = 0; i < takers->len; i++)
        if (((const Process *)takers->pdata[i])->role == ROLE_SERVICE)
            return true;
    return false;
}

/* The log from byte "from" on, as "pieces" of base64 with their "start", and the run as it was at
 * that moment: if it has ended, there is no more to come. */
json_t *runs_log(const Request *request, GError **error)
{
    g_autoptr(Run) run = request_run(request, error);
    if (!run)
        return NULL;
    int64_t from = json_member_integer(request->input, "from");
    int64_t tail = json_member_integer(request->input, "tail");
    g_autoptr(GPtrArray) pieces =
        tail ? store_logs_read_cut(request->turn->db, run->id, MAX(from, run->log_size - tail))
             : store_logs_read(request->turn->db, run->id, from);
    json_t *views = json_array();
    for (guint i = 0; i < pieces->len; i++) {
        const LogPiece *piece = pieces->pdata[i];
        g_autofree char *data = g_base64_encode(piece->bytes->data, piece->bytes->len);
        json_array_append_new(
            views, json_pack("{sI ss}", "start", (json_int_t)piece->start, "data", data));
    }
    return json_pack("{so so sb}", "run", view_run_explained(request, run), "pieces", views,
                     "has_service", is_served(request->turn));
}

static json_t *view_after(const Request *request, const Run *run, bool acted)
{
    return acted ? view_run_explained(request, run) : NULL;
}

json_t *runs_cancel(const Request *request, GError **error)
{
    g_autoptr(Run) run = request_run(request, error);
    g_autofree char *reason = g_strdup_printf("Cancelled by %s", request->identity->name);
    if (!run || !control_cancel(request->turn, run, reason, error))
        return NULL;
    /* If its process is dead, nobody else may be about to notice. */
    recover_all(request->turn);
    g_autoptr(Run) after = request_run(request, error);
    return view_after(request, after, after);
}

json_t *runs_retry(const Request *request, GError **error)
{
    g_autoptr(Run) run = request_run(request, error);
    return view_after(request, run, run && control_retry(request->turn, run, error));
}

/* Someone else may have confirmed it meanwhile, and it may have come back asking for more. */
static bool check_question(const Request *request, const Run *run, GError **error)
{
    const char *seen = json_member_text(request->input, "question");
    return !seen || run->state != RUN_NEEDS_CONFIRMATION || g_strcmp0(seen, run->message) == 0 ||
           error_set(error, DULY_ERROR_STALE, "the run now asks something else: %s", run->message);
}

json_t *runs_confirm(const Request *request, GError **error)
{
    g_autoptr(Run) run = request_run(request, error);
    return view_after(request, run,
                      run && check_question(request, run, error) &&
                          control_confirm(request->turn, run, error));
}

json_t *runs_reject(const Request *request, GError **error)
{
    g_autoptr(Run) run = request_run(request, error);
    g_autofree char *reason = g_strdup_printf("Rejected by %s", request->identity->name);
    return view_after(request, run, run && control_reject(request->turn, run, reason, error));
}
