#include "engine/pings.h"

#include "engine/ending.h"
#include "engine/enqueue.h"
#include "engine/fire.h"
#include "engine/reschedule.h"
#include "store/queue.h"
#include "store/runs.h"

/* The other machine's clock may be ahead of ours. */
#define EARLINESS_US (30 * DULY_SECOND)

/* A run that is made late, after a time in which nobody could have heard, still listens this long.
 */
#define LEAST_LISTENING_US DULY_MINUTE

/* Work that has said it started, and has no `timeout`, is not waited for without end. */
#define LONGEST_WORK_US DULY_DAY

DulyTime pings_deadline(const Turn *turn, const Job *job, const Run *run)
{
    DulyTime deadline = time_add(run->due_at, job->grace_us);
    return deadline > turn->now ? deadline : turn->now + MIN(job->grace_us, LEAST_LISTENING_US);
}

void pings_give_up(Turn *turn, Run *run)
{
    bool had_started = run->stage == STAGE_ELSEWHERE;
    run->attempt = MAX(run->attempt, 1);
    ending_finish(turn, run, had_started ? RUN_TIMED_OUT : RUN_FAILED,
                  had_started ? "It reported its start, but no end in time"
                              : "No ping came within its grace",
                  turn->now);
}

/* An end belongs to the oldest start. Otherwise a ping is for the latest due time, and shows that
 * the silence of earlier ones is over. */
static Run *take_waiting_run(Turn *turn, const char *job, PingSignal signal)
{
    g_autoptr(GPtrArray) live = store_queue_of_job(turn->db, job);
    Run **found = NULL;
    for (guint i = 0; i < live->len; i++) {
        Run **run = (Run **)&live->pdata[i];
        if ((*run)->stage == STAGE_ELSEWHERE && signal != PING_START)
            return g_steal_pointer(run);
        if ((*run)->stage != STAGE_LISTENING)
            continue;
        if (found)
            ending_finish(turn, *found, RUN_SKIPPED, "A later ping came within its grace",
                          turn->now);
        found = run;
    }
    return found ? g_steal_pointer(found) : NULL;
}

static Run *make_run(Turn *turn, JobRecord *record, const Job *job)
{
    bool is_early = record->settled_at <= turn->now &&
                    record->next_due_at - turn->now <= EARLINESS_US &&
                    !(timetable_traits(job->timetable) & SCHEDULE_INTERVAL) &&
                    !store_runs_is_used(turn->db, job->name, record->next_due_at);
    DulyTime due = is_early ? record->next_due_at : time_whole_second(turn->now);
    Run *run = enqueue_new_run(turn, job->name, is_early ? TRIGGER_SCHEDULE : TRIGGER_MANUAL, due,
                               is_early);
    enqueue_again(turn, run, job, STAGE_READY, 0);
    store_runs_insert(turn->db, run);
    if (is_early) {
        record->settled_at = due;
        record->stretch_id = 0;
        fire_job(turn, record);
    }
    return run;
}

/* Nothing ties the other machine to our rhythm, so an interval counts from the last ping. */
static void count_from_now(Turn *turn, JobRecord *record, const Job *job)
{
    if (timetable_traits(job->timetable) & SCHEDULE_INTERVAL)
        reschedule_from_now(turn, record, job);
}

Run *pings_hear(Turn *turn, JobRecord *record, PingSignal signal, const char *message,
                GError **error)
{
    fire_job(turn, record);
    g_autoptr(Job) job = turn_parse_job(turn, record, error);
    if (!job)
        return NULL;
    if (signal == PING_START &&
        store_queue_length(turn->db, job->name, "").live >= JOB_MAX_WAITING) {
        error_set(error, DULY_ERROR_CONFLICT, "%d starts have no end yet", JOB_MAX_WAITING);
        return NULL;
    }
    Run *run = take_waiting_run(turn, job->name, signal);
    run = run ? run : make_run(turn, record, job);
    if (run->stage != STAGE_ELSEWHERE) {
        count_from_now(turn, record, job);
        run->attempt++;
        run->started_at = run->attempt_started_at = turn->now;
        int64_t patience_us =
            job->timeout_us == DULY_FOREVER ? MAX(job->grace_us, LONGEST_WORK_US) : job->timeout_us;
        run_move(run, STAGE_ELSEWHERE, time_add(turn->now, patience_us));
    }
    if (signal == PING_START)
        store_runs_save(turn->db, run);
    else if (signal == PING_SUCCESS)
        ending_finish(turn, run, RUN_SUCCEEDED, message, turn->now);
    else
        ending_finish(turn, run, RUN_FAILED, message ? message : "It reported a failure",
                      turn->now);
    return run;
}
