#include "engine/control.h"

#include "base/duration.h"
#include "engine/ending.h"
#include "engine/enqueue.h"
#include "engine/fire.h"
#include "engine/reschedule.h"
#include "store/logs.h"
#include "store/queue.h"
#include "store/runs.h"

/* The job's definition, with all that it owes up to now put on record. */
static Job *settled_job(Turn *turn, JobRecord *record, GError **error)
{
    fire_job(turn, record);
    Job *job = turn_parse_job(turn, record, error);
    if (!job)
        g_prefix_error(error, "job \"%s\": ", record->name);
    return job;
}

static bool check_room(Turn *turn, const Job *job, int64_t wanted, GError **error)
{
    int64_t waiting = store_queue_length(turn->db, job->name, "").unstarted;
    return waiting + wanted <= JOB_MAX_WAITING ||
           error_set(error, DULY_ERROR_CONFLICT,
                     "that would make %" G_GINT64_FORMAT " runs of \"%s\" wait; the most is %d",
                     waiting + wanted, job->name, JOB_MAX_WAITING);
}

static bool reset_interval(Turn *turn, JobRecord *record, const Job *job, GError **error)
{
    if (!(timetable_traits(job->timetable) & SCHEDULE_INTERVAL))
        return error_set(error, DULY_ERROR_INVALID, "job \"%s\" has no interval to reset",
                         job->name);
    reschedule_from_now(turn, record, job);
    return true;
}

bool control_run(Turn *turn, JobRecord *record, const ManualRun *options, GPtrArray *made,
                 GError **error)
{
    g_autoptr(Job) job = turn_parse_job(turn, record, error);
    if (!job) {
        g_prefix_error(error, "job \"%s\": ", record->name);
        return false;
    }
    if (options->dry_run && job->dry_run_obstacle)
        return error_set(error, DULY_ERROR_INVALID, "job \"%s\" has no dry run: %s", job->name,
                         job->dry_run_obstacle);
    if (options->dry_run && !job->can_dry_run)
        return error_set(error, DULY_ERROR_INVALID,
                         "job \"%s\" has no dry run. Give it `dry_run: true` if it honours "
                         "DULY_DRY_RUN, or `dry_run: COMMAND`",
                         job->name);
    if (options->dry_run && options->reset_interval)
        return error_set(error, DULY_ERROR_INVALID, "a dry run cannot reset the interval");
    if (options->reset_interval) {
        fire_job(turn, record);
        if (!reset_interval(turn, record, job, error))
            return false;
    }
    if (!check_room(turn, job, 1, error))
        return false;
    RunRequest request = {TRIGGER_MANUAL, time_whole_second(turn->now), options->dry_run,
                          .made = made};
    enqueue(turn, job, record, &request);
    return true;
}

bool control_backfill(Turn *turn, JobRecord *record, DulyTime from, DulyTime to, GPtrArray *made,
                      GError **error)
{
    g_autoptr(Job) job = settled_job(turn, record, error);
    if (!job)
        return false;
    if (job->is_ping)
        return error_set(error, DULY_ERROR_INVALID,
                         "job \"%s\" only listens for pings, so it has no work to make up for",
                         job->name);
    if (from > to)
        return error_set(error, DULY_ERROR_INVALID, "`from` is later than `to`");
    if (from > turn->now)
        return error_set(error, DULY_ERROR_INVALID, "`from` is in the future");
    to = MIN(to, turn->now);
    Rhythm rhythm = job_record_rhythm(record);
    DueSpan span = timetable_span(job->timetable, &rhythm, from - 1, to);
    if (span.count > JOB_MAX_WAITING)
        return error_set(error, DULY_ERROR_INVALID,
                         "that is %" G_GINT64_FORMAT " due times; backfill at most %d at once",
                         span.count, JOB_MAX_WAITING);

    record->stretch_id = 0;
    store_jobs_save_schedule(turn->db, record);
    g_autoptr(GArray) unused = g_array_new(FALSE, FALSE, sizeof(DulyTime));
    for (DulyTime due = span.first; span.count > 0 && due <= to;
         due = timetable_next(job->timetable, &rhythm, due)) {
        store_runs_release_skipped(turn->db, job->name, due);
        if (!store_runs_is_used(turn->db, job->name, due))
            g_array_append_val(unused, due);
    }
    if (!check_room(turn, job, unused->len, error))
        return false;
    for (guint i = 0; i < unused->len; i++)
        enqueue(turn, job, record,
                &(RunRequest){TRIGGER_BACKFILL, g_array_index(unused, DulyTime, i), .made = made});
    return true;
}

static void pass_over_next_due_time(Turn *turn, JobRecord *record)
{
    record->settled_at = record->last_end_at = record->next_due_at;
    record->stretch_id = 0;
    fire_job(turn, record);
}

bool control_skip(Turn *turn, JobRecord *record, const char *reason, GPtrArray *made,
                  GError **error)
{
    g_autoptr(Job) job = settled_job(turn, record, error);
    if (!job)
        return false;
    /* After a step back of the clock or an edit, some of the coming times may be on record. */
    while (store_runs_is_used(turn->db, job->name, record->next_due_at))
        pass_over_next_due_time(turn, record);
    DulyTime due = record->next_due_at;
    if (due == DULY_NEVER)
        return error_set(error, DULY_ERROR_CONFLICT, "job \"%s\" has no next due time", job->name);
    Run *run = enqueue_new_run(turn, job->name, TRIGGER_SCHEDULE, due, true);
    enqueue_record(turn, run, RUN_SKIPPED, reason);
    g_ptr_array_add(made, run);
    pass_over_next_due_time(turn, record);
    return true;
}

void control_pause(Turn *turn, JobRecord *record, DulyTime until)
{
    if (record) {
        fire_job(turn, record);
        record->paused_until = until > turn->now ? until : 0;
        store_jobs_save_schedule(turn->db, record);
    } else {
        fire_all_due_jobs(turn);
        turn->head.paused_until = until > turn->now ? until : 0;
    }
    store_queue_reopen(turn->db, STAGE_PAUSED, record ? record->name : NULL);
}

static bool refuse_in_state(const Run *run, const char *action, GError **error)
{
    return error_set(error, DULY_ERROR_CONFLICT,
                     "run %" G_GINT64_FORMAT " cannot be %s: its state is %s", run->id, action,
                     RUN_STATE_NAMES[run->state]);
}

bool control_cancel(Turn *turn, Run *run, const char *reason, GError **error)
{
    if (run_state_is_final(run->state))
        return refuse_in_state(run, "cancelled", error);
    ending_cancel(turn, run, reason);
    return true;
}

bool control_reject(Turn *turn, Run *run, const char *reason, GError **error)
{
    if (run->state != RUN_NEEDS_CONFIRMATION)
        return refuse_in_state(run, "rejected", error);
    g_autofree char *message = g_strdup_printf("%s: %s", reason, run->message);
    ending_cancel(turn, run, message);
    return true;
}

static bool queue_again(Turn *turn, Run *run, GError **error)
{
    g_autoptr(Job) job = turn_parse_job_of_run(turn, run, error);
    if (!job)
        return false;
    run_set_text(&run->message, NULL);
    enqueue_again(turn, run, job, STAGE_READY, 0);
    store_runs_save(turn->db, run);
    return true;
}

bool control_confirm(Turn *turn, Run *run, GError **error)
{
    if (run->state != RUN_NEEDS_CONFIRMATION)
        return refuse_in_state(run, "confirmed", error);
    if (run->wake_at <= turn->now)
        return error_set(error, DULY_ERROR_CONFLICT,
                         "run %" G_GINT64_FORMAT " has waited for more than %s; run the job again",
                         run->id, duration_format(CONFIRMATION_PATIENCE_US).text);
    run->confirmed = true;
    return queue_again(turn, run, error);
}

/* A run that got to its end has no chunk left to resume. */
static void start_over(Turn *turn, Run *run)
{
    g_clear_pointer(&run->cursor, g_free);
    g_clear_pointer(&run->kept_counts, g_free);
    store_errors_truncate(turn->db, run->id, 0);
    run->chunk = run->kept_error_count = run->error_count = 0;
    run->progress_done = run->progress_total = 0;
    run->has_warned = false;
}

bool control_retry(Turn *turn, Run *run, GError **error)
{
    if (!run_state_is_final(run->state) || !run_state_may_become(run->state, RUN_QUEUED))
        return refuse_in_state(run, "retried", error);
    g_autoptr(JobRecord) record = store_jobs_find(turn->db, run->job);
    if (!record || record->refusal == REFUSED_REMOVAL)
        return error_set(error, DULY_ERROR_CONFLICT,
                         "run %" G_GINT64_FORMAT " cannot be retried: job \"%s\" has been removed",
                         run->id, run->job);
    if (run->attempt_started_at)
        store_attempts_add(turn->db, run, run->state, run->finished_at);
    if (run->state == RUN_FINISHED_WITH_ERRORS)
        start_over(turn, run);
    run->attempt_started_at = 0;
    run->failures = 0;
    run->confirmed = false;
    return queue_again(turn, run, error);
}
