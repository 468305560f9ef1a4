/* Whether scheduling is alive, and who is doing it. */
#include "service/status.h"

#include "base/text.h"
#include "engine/expectations.h"
#include "engine/presence.h"
#include "service/handlers.h"
#include "service/notices.h"
#include "service/views.h"
#include "store/queue.h"
#include "store/runs.h"
#include "store/watches.h"

#define SHOWN_RUNS 10
#define SHOWN_PROBLEMS 10

#define WRITER_PATIENCE_US (3 * DULY_SECOND)

static json_t *view_words(const char *words)
{
    json_t *list = json_array();
    g_auto(GStrv) parts = g_strsplit(words, " ", -1);
    for (char **part = parts; *part; part++)
        json_array_append_new(list, json_text(*part));
    return list;
}

static json_t *view_process(const Process *process)
{
    return json_pack("{ss sI so so sI sb so so}", "role", PROCESS_ROLE_NAMES[process->role], "pid",
                     (json_int_t)process->pid, "host", json_text(process->host), "groups",
                     view_words(process->groups), "slots", (json_int_t)process->slots, "draining",
                     process->draining, "started_at", json_time(process->started_at), "seen_at",
                     json_time(process->seen_at));
}

/* When a live application last checked on the node, or 0. */
static DulyTime app_checked_at(Turn *turn, const char *node)
{
    const GPtrArray *takers = turn_takers(turn);
    DulyTime checked_at = 0;
    for (guint i = 0; i < takers->len; i++) {
        const Process *taker = takers->pdata[i];
        if (taker->role == ROLE_APP && g_str_equal(taker->node, node))
            checked_at = MAX(checked_at, taker->seen_at);
    }
    return checked_at;
}

static json_t *view_node(Turn *turn, const NodeRecord *node, const GPtrArray *processes,
                         const GPtrArray *claims)
{
    json_t *live = json_array();
    const char *tags = node->tags;
    for (guint i = 0; i < processes->len; i++) {
        const Process *process = processes->pdata[i];
        if (g_str_equal(process->node, node->name) && process_is_live(turn, process)) {
            json_array_append_new(live, view_process(process));
            tags = process->tags;
        }
    }
    int running = 0;
    for (guint i = 0; i < claims->len; i++)
        running += g_str_equal(((const Claim *)claims->pdata[i])->node, node->name);
    DulyTime checked_at = json_array_size(live) ? 0 : app_checked_at(turn, node->name);
    bool is_live =
        json_array_size(live) > 0 || checked_at || turn->now - node->ticked_at <= TICK_PRESENCE_US;
    return json_pack("{so sb so si so so so}", "name", json_text(node->name), "live", is_live,
                     "tags", view_words(tags), "running", running, "last_seen_at",
                     json_time(node->seen_at), "last_tick_at",
                     json_time(MAX(node->ticked_at, checked_at)), "processes", live);
}

json_t *nodes_list(const Request *request, GError **error G_GNUC_UNUSED)
{
    Db *db = request->turn->db;
    g_autoptr(GPtrArray) nodes = turn_nodes(request->turn);
    g_autoptr(GPtrArray) processes = store_processes_list(db);
    g_autoptr(GPtrArray) claims = store_queue_claims(db);
    json_t *views = json_array();
    for (guint i = 0; i < nodes->len; i++)
        json_array_append_new(views, view_node(request->turn, nodes->pdata[i], processes, claims));
    return views;
}

static const char *scheduling_of(Turn *turn)
{
    const GPtrArray *takers = turn_takers(turn);
    unsigned roles = 0;
    for (guint i = 0; i < takers->len; i++)
        roles |= 1U << ((const Process *)takers->pdata[i])->role;
    if (roles & 1U << ROLE_SERVICE)
        return "service";
    if (roles & 1U << ROLE_APP)
        return "application";
    return roles & 1U << ROLE_TICK ? "ticks" : "none";
}

static const char *explain_overdue(Turn *turn)
{
    if (turn_has_scheduler(turn))
        return "scheduling is not advancing";
    return turn->catalog->settings.service_interval_us == INTERVAL_OFF
               ? turn_explain_no_scheduler(turn)
               : "nothing is scheduling";
}

static void find_broken_jobs(const Request *request, json_t *problems)
{
    g_autoptr(GPtrArray) broken = store_jobs_broken(request->turn->db);
    for (guint i = 0; i < MIN(broken->len, SHOWN_PROBLEMS); i++) {
        const JobRecord *record = broken->pdata[i];
        json_array_append_new(problems, json_sprintf("Job %s cannot be used: %s", record->name,
                                                     view_fault(request, record->error)));
    }
    if (broken->len > SHOWN_PROBLEMS)
        json_array_append_new(problems,
                              json_sprintf("Nor can %u more", broken->len - SHOWN_PROBLEMS));
}

static char *complaint_about(Turn *turn, const JobRecord *record)
{
    g_autoptr(Job) job = record ? turn_parse_job(turn, record, NULL) : NULL;
    return job ? expectations_complaint(turn, record, job) : NULL;
}

GPtrArray *status_overdue_jobs(Turn *turn, guint limit)
{
    GPtrArray *records = g_ptr_array_new_with_free_func((GDestroyNotify)job_record_free);
    g_auto(GStrv) names = store_expectations_in_doubt(turn->db, turn->now);
    for (char **name = names; *name && records->len < limit; name++) {
        g_autoptr(JobRecord) record = store_jobs_find(turn->db, *name);
        g_autofree char *complaint = complaint_about(turn, record);
        if (complaint)
            g_ptr_array_add(records, g_steal_pointer(&record));
    }
    return records;
}

static void find_unmet_expectations(Turn *turn, json_t *problems)
{
    g_autoptr(GPtrArray) records = status_overdue_jobs(turn, SHOWN_PROBLEMS);
    for (guint i = 0; i < records->len; i++) {
        const JobRecord *record = records->pdata[i];
        g_autofree char *complaint = complaint_about(turn, record);
        json_array_append_new(problems,
                              json_sprintf("Job %s is overdue: %s", record->name, complaint));
    }
}

static void find_abandoned_runs(Turn *turn, json_t *problems)
{
    g_autoptr(GPtrArray) processes = store_processes_list(turn->db);
    g_autoptr(GPtrArray) claims = store_queue_claims(turn->db);
    for (guint i = 0; i < processes->len; i++) {
        const Process *process = processes->pdata[i];
        int count = 0;
        for (guint j = 0; j < claims->len; j++)
            count += ((const Claim *)claims->pdata[j])->process_id == process->id;
        if (count > 0 && !process_is_live(turn, process))
            json_array_append_new(
                problems, json_sprintf("Process %" G_GINT64_FORMAT
                                       " on %s is dead or silent, with %d run%s not yet given up",
                                       process->pid, process->node, count, text_plural(count)));
    }
}

/* A process that is stopped inside a transaction holds up all the others. */
static void try_writing(Db *db, json_t *problems)
{
    int64_t patience_us = db->patience_us;
    db->patience_us = WRITER_PATIENCE_US;
    g_autoptr(GError) error = NULL;
    DulyTime now;
    if (db_begin(db, DB_WRITE, &now, &error))
        db_rollback(db);
    else
        json_array_append_new(problems, json_text(error->message));
    db->patience_us = patience_us;
}

static json_t *view_waiting_runs(const Request *request)
{
    RunFilter filter = {.states = 1U << RUN_QUEUED | 1U << RUN_NEEDS_CONFIRMATION,
                        .to = DULY_NEVER,
                        .limit = SHOWN_RUNS};
    g_autoptr(GPtrArray) runs = store_runs_list(request->turn->db, &filter);
    return view_runs(request, runs);
}

json_t *status_summarize(const Request *request, json_t *job_problems)
{
    Turn *turn = request->turn;
    const char *scheduling = scheduling_of(turn);
    JobCounts jobs = store_jobs_count(turn->db, turn->now, turn->now - turn_overdue_after_us(turn));
    QueueCounts runs = store_queue_count(turn->db);
    bool is_paused = turn->head.paused_until > turn->now;

    g_autoptr(json_t) problems = json_array();
    if (jobs.overdue > 0 && !is_paused)
        json_array_append_new(
            problems, json_sprintf("%" G_GINT64_FORMAT " job%s overdue: %s", jobs.overdue,
                                   jobs.overdue == 1 ? " is" : "s are", explain_overdue(turn)));
    json_array_extend(problems, job_problems);
    find_abandoned_runs(turn, problems);
    handlers_find_problems(turn, problems);
    g_autoptr(json_t) outbox = notices_view_outbox(turn);
    notices_find_problems(outbox, problems);
    json_t *status = json_pack(
        "{so ss sb so so s{sI sI sI sI} s{sI sI sI} so so sO}", "store",
        json_text(request->service->label), "scheduling", scheduling, "paused", is_paused,
        "paused_until", json_time(is_paused ? turn->head.paused_until : 0), "next_due_at",
        json_time(jobs.next_due_at), "jobs", "total", (json_int_t)jobs.total, "enabled",
        (json_int_t)jobs.enabled, "paused", (json_int_t)jobs.paused, "overdue",
        (json_int_t)jobs.overdue, "runs", "running", (json_int_t)runs.running, "queued",
        (json_int_t)runs.queued, "needs_confirmation", (json_int_t)runs.asking, "waiting",
        view_waiting_runs(request), "nodes", nodes_list(request, NULL), "problems", problems);
    json_object_set(status, "notices", outbox);
    return status;
}

json_t *status_show(const Request *request, GError **error)
{
    g_autoptr(json_t) job_problems = json_array();
    find_broken_jobs(request, job_problems);
    find_unmet_expectations(request->turn, job_problems);
    g_autoptr(json_t) status = status_summarize(request, job_problems);
    json_object_set_new(status, "stranded", handlers_view_stranded(request->turn));
    json_t *problems = json_object_get(status, "problems");
    if (!turn_commit(request->turn, error))
        return NULL;
    try_writing(request->service->scheduler.db, problems);
    json_object_set_new(status, "healthy", json_boolean(json_array_size(problems) == 0));
    return g_steal_pointer(&status);
}
