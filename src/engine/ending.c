#include "engine/ending.h"

#include "engine/enqueue.h"
#include "engine/fire.h"
#include "engine/notices.h"
#include "store/queue.h"
#include "store/runs.h"

/* Past this many, a turn does not keep track of which jobs have runs behind others. */
#define MAX_JOBS_BEHIND 64

static void tell(Turn *turn, const Run *run)
{
    if (turn->news)
        g_ptr_array_add(turn->news, run_copy(run));
}

void ending_mark(Turn *turn, Run *run, RunState state, DulyTime ended_at)
{
    run_end(run, state, ended_at);
    if (turn->ended_count++ < MAX_FILED_AT_ONCE && !turn->files_later)
        run->stage = STAGE_FILED;
    else
        turn->left_unfiled = true;
    tell(turn, run);
}

void ending_release_locks(Turn *turn, Run *run)
{
    if (run->lock_ticket)
        store_locks_leave(turn->db, run->id);
    run->lock_ticket = 0;
}

void ending_put_behind(Turn *turn, Run *run)
{
    run_move(run, STAGE_BEHIND_RUN, 0);
    turn->head.has_runs_behind = true;
    g_clear_pointer(&turn->jobs_behind, g_strfreev);
}

/* Few jobs have such a run, so one query for the turn spares one for each ending. */
static bool may_have_run_behind(Turn *turn, const char *job)
{
    if (!turn->head.has_runs_behind)
        return false;
    if (!turn->jobs_behind)
        turn->jobs_behind = store_queue_jobs_behind(turn->db, MAX_JOBS_BEHIND);
    return g_strv_length(turn->jobs_behind) == MAX_JOBS_BEHIND ||
           g_strv_contains((const char *const *)turn->jobs_behind, job);
}

void ending_make_way(Turn *turn, Run *run)
{
    ending_release_locks(turn, run);
    run->has_turn = false;
    store_runs_save(turn->db, run);
    if (may_have_run_behind(turn, run->job))
        store_queue_pass_turn(turn->db, run);
}

static bool sets_off(const Run *run, AfterOutcome outcome)
{
    if (run->attempt == 0 || run->state == RUN_SKIPPED)
        return false;
    return outcome == AFTER_ALWAYS || (outcome == AFTER_SUCCESS && run->state == RUN_SUCCEEDED) ||
           (outcome == AFTER_FAILURE && run_state_is_failure(run->state));
}

static void set_off_followers(Turn *turn, const Run *run)
{
    const GPtrArray *followers = catalog_followers_of(turn->catalog, turn->db, run->job);
    const char *last_fired = "";
    for (guint i = 0; followers && i < followers->len; i++) {
        const Follower *follower = followers->pdata[i];
        if (follower->outcome == FOLLOWS_ITSELF) {
            fire_count_from_end(turn, run);
        } else if (sets_off(run, follower->outcome) && !g_str_equal(follower->job, last_fired)) {
            fire_after(turn, follower->job, run);
            last_fired = follower->job;
        }
    }
}

static void finish(Turn *turn, Run *run, const Job *job, RunState state, const char *message,
                   DulyTime ended_at)
{
    run_set_text(&run->message, message);
    g_clear_pointer(&run->stop_reason, g_free);
    ending_mark(turn, run, state, ended_at);
    ending_make_way(turn, run);
    if (run->dry_run)
        return;
    if (run->attempt > 0 || state == RUN_FAILED)
        store_jobs_note_run(turn->db, run->job, run->id,
                            state == RUN_SUCCEEDED ? run->started_at : 0,
                            state == RUN_SUCCEEDED ? ended_at : 0);
    notices_of_run(turn, job, run);
    set_off_followers(turn, run);
}

void ending_finish(Turn *turn, Run *run, RunState state, const char *message, DulyTime ended_at)
{
    bool is_news = run->attempt > 0 || run_state_is_failure(state);
    g_autoptr(Job) job = is_news ? turn_parse_job_of_run(turn, run, NULL) : NULL;
    finish(turn, run, job, state, message, ended_at);
}

void ending_cancel(Turn *turn, Run *run, const char *reason)
{
    turn->notify = true;
    if (run->stage != STAGE_RUNNING) {
        ending_finish(turn, run, RUN_CANCELLED, reason, turn->now);
    } else if (!run->stop_reason) {
        run->stop_reason = g_strdup(reason);
        turn->asked_to_stop = true;
        store_runs_save(turn->db, run);
    }
}

static void keep_chunk(Run *run, const char *cursor)
{
    g_autoptr(json_t) counts = run_counts(run);
    g_free(run->kept_counts);
    run->kept_counts = json_to_text(counts);
    g_clear_pointer(&run->chunk_counts, g_free);
    run->kept_error_count = run->error_count;
    run_set_text(&run->cursor, cursor);
    run->chunk++;
}

static void ask(Turn *turn, Run *run, const Job *job, const char *question)
{
    run_set_text(&run->message, question);
    run_move(run, STAGE_ASKING, turn->now + CONFIRMATION_PATIENCE_US);
    ending_make_way(turn, run);
    notices_of_run(turn, job, run);
    tell(turn, run);
}

static void call_again(Turn *turn, Run *run, const Job *job, RunStage stage, DulyTime wake_at)
{
    bool waits = wake_at > turn->now;
    enqueue_again(turn, run, job, waits ? stage : STAGE_READY, waits ? wake_at : 0);
    store_runs_save(turn->db, run);
    tell(turn, run);
}

static void try_again(Turn *turn, Run *run, const Job *job, const Verdict *verdict,
                      int64_t delay_us)
{
    store_attempts_add(turn->db, run, verdict->state, verdict->ended_at);
    run->attempt_started_at = 0;
    /* Work that is half done stays guarded; otherwise others need not wait out the delay. */
    if (!run->cursor)
        ending_release_locks(turn, run);
    call_again(turn, run, job, STAGE_BACKING_OFF, time_add(verdict->ended_at, delay_us));
}

static void conclude_work(Turn *turn, Run *run, const Job *job, const Verdict *verdict)
{
    if (verdict->cursor)
        keep_chunk(run, verdict->cursor);
    if (verdict->state == RUN_FINISHED_WITH_ERRORS)
        run->has_warned = true;

    if (verdict->question && run->dry_run) {
        g_autofree char *message = g_strdup_printf("Would ask to confirm: %s", verdict->question);
        finish(turn, run, job, RUN_SUCCEEDED, message, verdict->ended_at);
    } else if ((verdict->question || verdict->cursor) && run->stop_reason) {
        finish(turn, run, job, RUN_CANCELLED, run->stop_reason, verdict->ended_at);
    } else if (verdict->question) {
        ask(turn, run, job, verdict->question);
    } else if (verdict->cursor) {
        call_again(turn, run, job, STAGE_RESTING, time_add(verdict->ended_at, job->chunk.pause_us));
    } else {
        bool is_clean = run->error_count == 0 && !run->has_warned;
        finish(turn, run, job, is_clean ? RUN_SUCCEEDED : RUN_FINISHED_WITH_ERRORS, run->message,
               verdict->ended_at);
    }
}

/* Such an attempt is not one of those that `retry` counts. */
static bool resumes(const Run *run, const Job *job, const Verdict *verdict)
{
    return verdict->was_interrupted && job->always_resumes &&
           run->attempt - run->failures <= MAX_RESUMPTIONS;
}

void ending_conclude(Turn *turn, Run *run, const Job *job, const Verdict *verdict)
{
    RunState state = verdict->state;
    bool failed = state == RUN_FAILED || state == RUN_TIMED_OUT;
    bool may_try_again =
        failed && job && !run->stop_reason && !run->dry_run && !verdict->was_refused;
    if (state == RUN_SUCCEEDED || state == RUN_FINISHED_WITH_ERRORS)
        conclude_work(turn, run, job, verdict);
    else if (state == RUN_CANCELLED && run->stop_reason)
        finish(turn, run, job, state, run->stop_reason, verdict->ended_at);
    else if (may_try_again && resumes(run, job, verdict))
        try_again(turn, run, job, verdict, 0);
    else if (may_try_again && ++run->failures < job->retry.attempts)
        try_again(turn, run, job, verdict, job_retry_delay_us(job, (int)run->failures));
    else
        finish(turn, run, job, state, run->message, verdict->ended_at);
}
