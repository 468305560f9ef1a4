/* What monitors ask: whether scheduling advances, and the numbers for Prometheus. */
#include "engine/presence.h"
#include "service/operation.h"
#include "store/queue.h"
#include "store/runs.h"

/* Each job makes several series. */
#define METRICS_MAX_JOBS 10000

/* NULL if scheduling advances. A service writes at each heartbeat, even with nothing to do. */
static const char *standstill(Turn *turn)
{
    g_autoptr(GPtrArray) processes = store_processes_list(turn->db);
    bool is_served = false;
    for (guint i = 0; i < processes->len; i++) {
        const Process *process = processes->pdata[i];
        is_served |= process->role == ROLE_SERVICE && process_is_live(turn, process);
    }
    if (turn->head.paused_until <= turn->now &&
        store_jobs_any_overdue(turn->db, turn->now, turn->now - turn_overdue_after_us(turn)))
        return "scheduling is not advancing";
    return is_served ? NULL : "no service is scheduling";
}

json_t *health_show(const Request *request, GError **error)
{
    const char *fault = standstill(request->turn);
    if (!fault)
        return json_pack("{sb}", "healthy", true);
    error_set(error, DULY_ERROR_STALLED, "%s", fault);
    return NULL;
}

static void declare(GString *text, const char *name, const char *help)
{
    g_string_append_printf(text, "# HELP duly_%s %s\n# TYPE duly_%s %s\n", name, help, name,
                           g_str_has_suffix(name, "_total") ? "counter" : "gauge");
}

static void add_number(GString *text, const char *name, const char *help, int64_t value)
{
    declare(text, name, help);
    g_string_append_printf(text, "duly_%s %" G_GINT64_FORMAT "\n", name, value);
}

static void add_totals(GString *text, Turn *turn)
{
    JobCounts jobs = store_jobs_count(turn->db, turn->now, turn->now - turn_overdue_after_us(turn));
    QueueCounts runs = store_queue_count(turn->db);
    add_number(text, "scheduling", "Whether scheduling advances.", !standstill(turn));
    add_number(text, "paused", "Whether everything is paused.",
               turn->head.paused_until > turn->now);
    add_number(text, "jobs", "Jobs.", jobs.total);
    add_number(text, "jobs_enabled", "Jobs that are switched on.", jobs.enabled);
    add_number(text, "jobs_paused", "Jobs that are paused by name.", jobs.paused);
    add_number(text, "jobs_overdue", "Jobs whose due time has passed unseen.", jobs.overdue);
    add_number(text, "jobs_unreported", "Jobs that have no series of their own.",
               MAX(jobs.total - METRICS_MAX_JOBS, 0));
    add_number(text, "runs_queued", "Runs that wait.", runs.queued);
    add_number(text, "runs_running", "Runs that are going.", runs.running);
    add_number(text, "runs_needing_confirmation", "Runs that wait for a person.", runs.asking);
    add_number(text, "runs_total", "Runs ever put on record.", turn->head.last_run_id);
}

enum {
    LAST_SUCCESS,
    NEXT_DUE,
    LAST_FAILED,
    LAST_DURATION,
    LAST_LATENESS,
    BROKEN,
    SERIES_COUNT
};

static const struct {
    const char *name, *help;
} JOB_SERIES[SERIES_COUNT] = {
    {"job_last_success_timestamp_seconds", "When the last successful run started, or 0."},
    {"job_next_due_timestamp_seconds", "When the job is next due."},
    {"job_last_run_failed", "Whether the last run failed."},
    {"job_last_run_duration_seconds", "How long the last run took."},
    {"job_last_run_lateness_seconds", "How long after its due time the last run started."},
    {"job_broken", "Whether the definition cannot be used."},
};

/* The label is not "job", which Prometheus gives to what it scrapes. */
static void add_sample(GString **series, int which, const JobRecord *record, int64_t millionths)
{
    g_autoptr(GString) label = g_string_new(record->name);
    g_string_replace(label, "\\", "\\\\", 0);
    g_string_replace(label, "\"", "\\\"", 0);
    g_string_replace(label, "\n", "\\n", 0);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(number, sizeof number, "%.15g", (double)millionths / DULY_SECOND);
    g_string_append_printf(series[which], "duly_%s{name=\"%s\"} %s\n", JOB_SERIES[which].name,
                           label->str, number);
}

static void add_job(GString **series, Db *db, const JobRecord *record)
{
    add_sample(series, LAST_SUCCESS, record, record->last_success_at);
    add_sample(series, BROKEN, record, record->error ? DULY_SECOND : 0);
    if (record->next_due_at != DULY_NEVER)
        add_sample(series, NEXT_DUE, record, record->next_due_at);
    g_autoptr(Run) run = record->last_run_id ? store_runs_find(db, record->last_run_id) : NULL;
    if (run)
        add_sample(series, LAST_FAILED, record, run_state_is_failure(run->state) * DULY_SECOND);
    if (!run || !run->started_at || !run->finished_at)
        return;
    add_sample(series, LAST_DURATION, record, run->finished_at - run->started_at);
    add_sample(series, LAST_LATENESS, record, run->started_at - run->due_at);
}

json_t *metrics_show(const Request *request, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GString) text = g_string_new(NULL);
    add_totals(text, request->turn);
    GString *series[SERIES_COUNT];
    for (int i = 0; i < SERIES_COUNT; i++)
        series[i] = g_string_new(NULL);
    g_autoptr(GPtrArray) records = store_jobs_page(request->turn->db, "", METRICS_MAX_JOBS);
    for (guint i = 0; i < records->len; i++)
        add_job(series, request->turn->db, records->pdata[i]);
    for (int i = 0; i < SERIES_COUNT; i++) {
        declare(text, JOB_SERIES[i].name, JOB_SERIES[i].help);
        g_string_append(text, series[i]->str);
        g_string_free(series[i], TRUE);
    }
    return json_text(text->str);
}
