#include "engine/fire.h"

#include "engine/enqueue.h"
#include "engine/lane.h"
#include "engine/notices.h"
#include "engine/presence.h"
#include "model/owed.h"
#include "store/runs.h"

#define MESSAGE_PAUSED "The job was paused"

/* A job that cannot be read is tried again: its zone may come back, or another node may have it. */
#define BROKEN_JOB_RETRY_US DULY_MINUTE

#define FIRE_ALL_BATCH 1000

/* JobRecord.stretch_cause for a pause, beside those of MissedCause. */
#define CAUSE_PAUSED (-1)

DulyTime fire_paused_until(const Turn *turn, DulyTime job_paused_until)
{
    return MAX(job_paused_until, turn->head.paused_until);
}

static void record_stretch(Turn *turn, const Job *job, JobRecord *record, const DueSpan *span,
                           int cause)
{
    if (span->count == 0)
        return;
    /* No run will end, so a job that counts from its last run counts from now. */
    record->last_end_at = MAX(record->last_end_at, turn->now);
    if (record->stretch_id && record->stretch_cause == cause) {
        store_runs_extend_stretch(turn->db, record->stretch_id, span->count, span->last);
        return;
    }
    g_autoptr(Run) run = enqueue_new_run(turn, job->name, TRIGGER_SCHEDULE, span->first, false);
    run->definition_id = record->definition_id;
    run->due_count = span->count;
    run->last_due_at = span->last;
    g_autofree char *why =
        cause == CAUSE_PAUSED ? g_strdup(MESSAGE_PAUSED) : owed_explain(job, cause);
    enqueue_record(turn, run, cause == CAUSE_PAUSED ? RUN_SKIPPED : RUN_MISSED, why);
    record->stretch_id = run->id;
    record->stretch_cause = cause;
}

/* The store's unique key passes over a due time that is on record, but only for the same node, and
 * in silence: a job that counts from its last run would wait for one that was never made. */
static bool is_on_record(Turn *turn, const Job *job, DulyTime due_at)
{
    return (job->run_on_all || timetable_traits(job->timetable) & SCHEDULE_FOLLOWS_RUNS) &&
           store_runs_is_used(turn->db, job->name, due_at);
}

static void enqueue_span(Turn *turn, const Job *job, JobRecord *record, const Rhythm *rhythm,
                         const DueSpan *span)
{
    RunRequest request = {span->count > 1 ? TRIGGER_CATCH_UP : TRIGGER_SCHEDULE, span->first};
    for (int64_t left = span->count; left > 0; left--) {
        if (is_on_record(turn, job, request.due_at) || !enqueue(turn, job, record, &request))
            record->last_end_at = MAX(record->last_end_at, turn->now);
        record->stretch_id = 0;
        if (left > 1)
            request.due_at = timetable_next(job->timetable, rhythm, request.due_at);
    }
}

/* A time that `catch_up: latest` passes over within the grace is made up for by the later one. */
static void tell_of_missed(Turn *turn, const Job *job, const JobRecord *record, const Owed *owed)
{
    if (owed->missed.count == 0 ||
        (owed->cause == MISSED_SUPERSEDED &&
         turn->now - owed->missed.first <= job_grace_us(job, turn->is_page_request)))
        return;
    g_autofree char *why = owed_explain(job, owed->cause);
    notices_of_missed(turn, job, record->stretch_id, why);
}

static void settle(Turn *turn, const Job *job, JobRecord *record)
{
    Rhythm rhythm = job_record_rhythm(record);
    DulyTime last_paused = MIN(fire_paused_until(turn, record->paused_until) - 1, turn->now);
    if (last_paused > record->settled_at) {
        DueSpan paused = timetable_span(job->timetable, &rhythm, record->settled_at, last_paused);
        record_stretch(turn, job, record, &paused, CAUSE_PAUSED);
        record->settled_at = last_paused;
    }
    if (turn->now > record->settled_at) {
        /* A change that comes before the day's first visit must not cost the night's runs. */
        if (turn->actor && !turn->is_page_request &&
            record->next_due_at < turn->now - job->grace_us)
            turn->is_page_request = turn_is_driven_by_pages(turn);
        OwedPeriod period = {record->settled_at, turn->now, turn->watched_since,
                             turn->is_page_request};
        Owed owed = job_owed(job, &rhythm, &period);
        record_stretch(turn, job, record, &owed.missed, owed.cause);
        tell_of_missed(turn, job, record, &owed);
        enqueue_span(turn, job, record, &rhythm, &owed.fire);
        record->settled_at = turn->now;
    }
    rhythm = job_record_rhythm(record);
    record->next_due_at = timetable_next(job->timetable, &rhythm, record->settled_at);
}

void fire_job(Turn *turn, JobRecord *record)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Job) job = turn_parse_job(turn, record, &error);
    run_set_text(&record->error, error ? error->message : NULL);
    if (!job && record->enabled)
        notices_of_unusable(turn, record->name, record->error);
    if (!job)
        record->next_due_at = turn->now + BROKEN_JOB_RETRY_US;
    else if (record->enabled)
        settle(turn, job, record);
    else
        record->next_due_at = DULY_NEVER;
    store_jobs_save_schedule(turn->db, record);
}

static int64_t fire_due_jobs(Turn *turn, int64_t limit)
{
    g_autoptr(GPtrArray) due = store_jobs_due(turn->db, turn->now, limit);
    for (guint i = 0; i < due->len; i++)
        fire_job(turn, due->pdata[i]);
    return due->len;
}

void fire_all_due_jobs(Turn *turn)
{
    while (fire_due_jobs(turn, FIRE_ALL_BATCH) == FIRE_ALL_BATCH)
        continue;
}

/* For runs that no due time makes. */
static void fire_event(Turn *turn, JobRecord *record, const Job *job, RunRequest *request)
{
    request->due_at = time_whole_second(turn->now);
    if (fire_paused_until(turn, record->paused_until) <= turn->now) {
        enqueue(turn, job, record, request);
        return;
    }
    g_autoptr(Run) run = enqueue_new_run(turn, job->name, request->trigger, request->due_at, false);
    enqueue_record(turn, run, RUN_SKIPPED, MESSAGE_PAUSED);
}

static bool is_new_boot(Turn *turn, const char *name, const char *boot)
{
    g_autoptr(GPtrArray) nodes = store_nodes_list(turn->db);
    for (guint i = 0; i < nodes->len; i++) {
        const NodeRecord *node = nodes->pdata[i];
        if (g_str_equal(node->name, name))
            return g_strcmp0(node->boot, boot) != 0;
    }
    return true;
}

void fire_boot_jobs(Turn *turn, const char *node, const char *tags, const char *boot)
{
    if (!is_new_boot(turn, node, boot))
        return;
    store_nodes_set_boot(turn->db, node, boot);
    g_autoptr(GPtrArray) records = store_jobs_at_boot(turn->db);
    for (guint i = 0; i < records->len; i++) {
        JobRecord *record = records->pdata[i];
        g_autoptr(Job) job = turn_parse_job(turn, record, NULL);
        if (job && record->enabled && hosts_match(job->hosts, node, tags))
            fire_event(turn, record, job, &(RunRequest){TRIGGER_BOOT, .target = node});
    }
}

void fire_after(Turn *turn, const char *name, const Run *leader)
{
    g_autoptr(JobRecord) record = store_jobs_find(turn->db, name);
    g_autoptr(Job) job = record ? turn_parse_job(turn, record, NULL) : NULL;
    if (!job || !record->enabled)
        return;
    g_autofree char *message =
        g_strdup_printf("After run %" G_GINT64_FORMAT " of %s", leader->id, leader->job);
    fire_event(turn, record, job, &(RunRequest){TRIGGER_AFTER, .message = message});
}

void fire_count_from_end(Turn *turn, const Run *ended)
{
    g_autoptr(JobRecord) record = store_jobs_find(turn->db, ended->job);
    g_autoptr(Job) job = record ? turn_parse_job(turn, record, NULL) : NULL;
    if (!job || !record->enabled)
        return;
    /* Counting from before `settled_at` could give a due time that is never looked at. */
    record->last_end_at = MAX(MAX(record->last_end_at, record->settled_at), ended->finished_at);
    Rhythm rhythm = job_record_rhythm(record);
    record->next_due_at = timetable_next(job->timetable, &rhythm, record->settled_at);
    store_jobs_save_schedule(turn->db, record);
    turn->notify = true;
}
