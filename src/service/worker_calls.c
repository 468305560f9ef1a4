/* One call in a worker's hands: what it is told, what it reports, and its end. */
#include "store/worker_calls.h"
#include "base/duration.h"
#include "base/text.h"
#include "kinds/facts.h"
#include "kinds/secrets.h"
#include "model/app_values.h"
#include "service/workers.h"
#include "store/runs.h"

/* In one request. */
#define MAX_LINES 10000
#define MAX_REPORT_LINE_BYTES 65536

typedef enum {
    RESULT_SUCCEEDED,
    RESULT_FAILED,
    RESULT_REFUSED
} Result;

static const char *const RESULT_NAMES[] = {"succeeded", "failed", "refused", NULL};

CallName worker_call_name(int64_t run_id, int64_t token)
{
    CallName name;
    g_snprintf(name.text, sizeof name.text, "%" G_GINT64_FORMAT ".%" G_GINT64_FORMAT, run_id,
               token);
    return name;
}

static void store_end(Turn *turn, Call *call, const Outcome *outcome)
{
    call_end(call, outcome);
    call_store(call, turn, call->run->stop_reason, 0);
    store_worker_calls_remove(turn->db, call->run->id);
}

bool worker_call_begin(Turn *turn, Call *call, Keyring *keyring)
{
    const Job *job = call->job;
    g_autoptr(GError) error = NULL;
    /* Only a run that was queued in a store of format 1 has a lane that does not say so. */
    if (job_has_precondition(job))
        error_set(
            &error, DULY_ERROR_INVALID,
            "A worker cannot check a precondition; have the handler check it, or use `after`");
    else if (secrets_resolve(call, keyring, &error))
        store_worker_calls_put(turn->db, &(WorkerCall){call->run->id, turn->now});
    if (error)
        store_end(turn, call, &(Outcome){RUN_FAILED, error->message, true, .exit_code = -1});
    return !error;
}

Call *worker_call_load(Turn *turn, int64_t run_id, GError **error)
{
    g_autoptr(Run) run = turn_find_run(turn, run_id, error);
    g_autoptr(Job) job = run ? turn_parse_job_of_run(turn, run, error) : NULL;
    if (!job)
        return NULL;
    /* A worker supplies no values, so this only reads their escaped text. */
    JobContext context = catalog_job_context(turn->catalog);
    g_autoptr(Job) filled = job->needs_filling ? app_values_fill(job, NULL, &context, NULL) : NULL;
    g_autoptr(JobRecord) record = store_jobs_find(turn->db, run->job);
    Call *call = call_new(g_steal_pointer(&run), filled ? filled : job);
    call->last_success_at = record ? record->last_success_at : 0;
    call->chunk_size = job->chunk.size ? job->chunk.size : turn->catalog->settings.chunk_size;
    call->declared = declared_for_job(turn->catalog->declared, job);
    g_autofree char *counts = g_steal_pointer(&call->run->chunk_counts);
    call->counts = counts ? json_loads(counts, 0, NULL) : NULL;
    return call;
}

static json_t *view_user(const Call *call)
{
    if (!call->job->as.user)
        return json_null();
    return json_pack("{ss so}", "user", call->job->as.user, "password",
                     json_text(secrets_text(call, call->job->as.password)));
}

static void take_key(void *view, const Fact *fact)
{
    if (g_str_equal(fact->variable, "DULY_IDEMPOTENCY_KEY"))
        json_object_set_new(view, "idempotency_key", json_string(fact->value));
}

json_t *worker_call_view(const Call *call)
{
    const Run *run = call->run;
    const Job *job = call->job;
    json_t *args = job->handler_args ? json_deep_copy(job->handler_args) : json_object();
    json_t *view = json_pack("{ss ss so so}", "call", worker_call_name(run->id, run->token).text,
                             "handler", job->handler, "args", args, "as", view_user(call));
    json_object_update_new(view, json_pack("{so sI sI so so}", "job", json_text(run->job), "run",
                                           (json_int_t)run->id, "attempt", (json_int_t)run->attempt,
                                           "due_at", json_time(run->due_at), "last_success_at",
                                           json_time(call->last_success_at)));
    json_object_update_new(view, json_pack("{so sI sb sb sf}", "cursor", json_text(run->cursor),
                                           "limit", (json_int_t)call->chunk_size, "dry_run",
                                           run->dry_run, "confirmed", run->confirmed, "lease_s",
                                           (double)run->lease_us / DULY_SECOND));
    facts_each(call, take_key, view);
    return view;
}

DulyTime worker_call_deadline(Turn *turn, const Call *call)
{
    if (call->job->timeout_us == DULY_FOREVER)
        return DULY_NEVER;
    return time_add(store_worker_calls_find(turn->db, call->run->id).started_at,
                    call->job->timeout_us);
}

const char *worker_call_stop_cause(Turn *turn, const Call *call)
{
    if (call->run->stop_reason)
        return RUN_STATE_NAMES[RUN_CANCELLED];
    return worker_call_deadline(turn, call) <= turn->now ? RUN_STATE_NAMES[RUN_TIMED_OUT] : NULL;
}

/* The fence: a worker writes only under a claim that the store still shows as its own. */
static bool is_claimed_as(const Run *run, const Process *worker, const char *name)
{
    return run && run->stage == STAGE_RUNNING && run->process_id == worker->id &&
           g_str_equal(worker_call_name(run->id, run->token).text, name);
}

/* A secret that has been removed since cannot be masked, and must not cost the result. */
static bool conceal_secrets(const Request *request, Call *call, GError **error)
{
    g_autoptr(Keyring) keyring = worker_keyring_new(request);
    g_autoptr(GError) failure = NULL;
    if (secrets_resolve(call, keyring, &failure) || failure->code == DULY_ERROR_NOT_FOUND)
        return true;
    return error_set(error, DULY_ERROR_UNAVAILABLE, "%s", failure->message);
}

static Call *find_call(const Request *request, GError **error)
{
    Turn *turn = request->turn;
    g_autoptr(Process) worker = worker_find(request, error);
    if (!worker)
        return NULL;
    const char *name = json_member_text(request->input, "call");
    g_autoptr(Run) run = store_runs_find(turn->db, g_ascii_strtoll(name, NULL, 10));
    if (!is_claimed_as(run, worker, name)) {
        error_set(
            error, DULY_ERROR_CONFLICT,
            "this worker has no such call: it is finished, or was given up when its lease ended");
        return NULL;
    }
    worker_renew(turn, worker);
    g_autoptr(Call) call = worker_call_load(turn, run->id, error);
    return call && conceal_secrets(request, call, error) ? g_steal_pointer(&call) : NULL;
}

static bool take_lines(Call *call, const json_t *input, GError **error)
{
    const json_t *log = json_object_get(input, "log"), *report = json_object_get(input, "report");
    if (json_array_size(log) + json_array_size(report) > MAX_LINES)
        return error_set(error, DULY_ERROR_INVALID, "a request may have %d lines", MAX_LINES);
    for (size_t i = 0; i < json_array_size(report); i++) {
        const json_t *line = json_array_get(report, i);
        if (json_string_length(line) > MAX_REPORT_LINE_BYTES)
            return error_set(error, DULY_ERROR_INVALID, "report[%zu]: a line may have %d bytes", i,
                             MAX_REPORT_LINE_BYTES);
        call_report(call, json_string_value(line));
    }
    for (size_t i = 0; i < json_array_size(log); i++) {
        const json_t *line = json_array_get(log, i);
        call_print(call, 0, json_string_value(line), json_string_length(line));
        if (!g_str_has_suffix(json_string_value(line), "\n"))
            call_print(call, 0, "\n", 1);
    }
    return true;
}

/* Whether the input's lines have been stored already, by a request whose answer was lost. */
static bool is_repeated(const Request *request, const Call *call)
{
    int64_t sequence = json_member_integer(request->input, "sequence");
    WorkerCall kept = store_worker_calls_find(request->turn->db, call->run->id);
    if (sequence && sequence <= kept.sequence)
        return true;
    kept.sequence = MAX(kept.sequence, sequence);
    kept.is_received = true;
    store_worker_calls_put(request->turn->db, &kept);
    return false;
}

json_t *workers_report(const Request *request, GError **error)
{
    Turn *turn = request->turn;
    g_autoptr(Call) call = find_call(request, error);
    if (!call || (!is_repeated(request, call) && !take_lines(call, request->input, error)))
        return NULL;
    if (call->cursor || call->question) {
        error_set(error, DULY_ERROR_INVALID,
                  "`cursor=` and `confirm=` end a call, so they go with finish");
        return NULL;
    }
    turn->notify = false;
    call_flush(call);
    call_store(call, turn, call->run->stop_reason, 0);
    return json_pack("{ss?}", "stop", worker_call_stop_cause(turn, call));
}

/* As for a task: work that was told to stop and succeeded all the same has succeeded. */
static void finish(Turn *turn, Call *call, Result result, const char *reason)
{
    Outcome outcome = {RUN_FAILED, .overrules_report = true, .exit_code = -1};
    g_autofree char *message = NULL;
    if (result == RESULT_SUCCEEDED) {
        outcome.state = RUN_SUCCEEDED;
    } else if (call->run->stop_reason) {
        outcome.state = RUN_CANCELLED;
    } else if (result == RESULT_REFUSED) {
        outcome.was_refused = true;
        message = g_strconcat("Refused", reason ? ": " : NULL, reason, NULL);
    } else if (worker_call_deadline(turn, call) <= turn->now) {
        outcome.state = RUN_TIMED_OUT;
        message =
            g_strconcat("Timed out after ", duration_format(call->job->timeout_us).text, NULL);
    } else {
        message = g_strdup(reason ? reason : "Failed");
    }
    outcome.message = message;
    store_end(turn, call, &outcome);
}

json_t *workers_finish(const Request *request, GError **error)
{
    int result = text_index(json_member_text(request->input, "result"), RESULT_NAMES);
    if (result < 0) {
        error_set(error, DULY_ERROR_INVALID, "`result` is succeeded, failed or refused");
        return NULL;
    }
    g_autoptr(Call) call = find_call(request, error);
    if (!call || !take_lines(call, request->input, error))
        return NULL;
    /* As a line of the report it is masked, and then cut. */
    const char *message = json_member_text(request->input, "message");
    g_autofree char *line = message && *message ? g_strconcat("message=", message, NULL) : NULL;
    if (line)
        call_report(call, line);
    finish(request->turn, call, result, call->reported_message);
    g_autoptr(Run) run = turn_find_run(request->turn, call->run->id, error);
    return run ? json_pack("{ss}", "state", RUN_STATE_NAMES[run->state]) : NULL;
}
