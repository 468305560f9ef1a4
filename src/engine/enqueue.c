#include "engine/enqueue.h"

#include "engine/ending.h"
#include "engine/lane.h"
#include "engine/notices.h"
#include "engine/pings.h"
#include "engine/presence.h"
#include "engine/shortcut.h"
#include "store/queue.h"
#include "store/runs.h"

Run *enqueue_new_run(Turn *turn, const char *job, RunTrigger trigger, DulyTime due_at,
                     bool uses_due_time)
{
    Run *run = run_new(job, trigger, due_at);
    run->id = ++turn->head.last_run_id;
    run->tie = uses_due_time ? 0 : run->id;
    run->created_at = turn->now;
    return run;
}

void enqueue_record(Turn *turn, Run *run, RunState state, const char *message)
{
    run_set_text(&run->message, message);
    ending_mark(turn, run, state, turn->now);
    store_runs_insert(turn->db, run);
}

void enqueue_again(Turn *turn, Run *run, const Job *job, RunStage stage, DulyTime wake_at)
{
    if (job->is_ping)
        run_move(run, STAGE_LISTENING, pings_deadline(turn, job, run));
    else
        run_move(run, stage, wake_at);
    g_free(run->lane);
    run->lane = lane_of_run(run, job);
    run->priority = job->priority;
    run->position = turn_take_ticket(turn);
}

/* Why `overlap` lets no further run wait, or NULL. */
static char *overlap_refusal(const Job *job, const Run *run, const QueueLength *length)
{
    if (length->unstarted >= JOB_MAX_WAITING)
        return g_strdup_printf("%d runs of this job were waiting already", JOB_MAX_WAITING);
    bool always_waits = run->trigger != TRIGGER_SCHEDULE && run->trigger != TRIGGER_AFTER;
    if (always_waits || length->live == 0)
        return NULL;
    if (job->overlap == OVERLAP_SKIP)
        return g_strdup_printf("Run %" G_GINT64_FORMAT " was still going (overlap: skip)",
                               length->first_id);
    if (job->overlap == OVERLAP_QUEUE && length->unstarted_on_time >= job->max_queued)
        return g_strdup_printf("Run %" G_GINT64_FORMAT
                               " was still going, and the queue was full (max_queued: %d)",
                               length->first_id, job->max_queued);
    return NULL;
}

static void replace_older_runs(Turn *turn, const Run *newer)
{
    g_autoptr(GPtrArray) live = store_queue_of_job(turn->db, newer->job);
    const Run *last = live->len ? live->pdata[live->len - 1] : NULL;
    if (!last || last->id != newer->id)
        return; /* its due time was on record already */
    g_autofree char *reason = g_strdup_printf("Replaced by run %" G_GINT64_FORMAT, newer->id);
    for (guint i = 0; i + 1 < live->len; i++) {
        Run *older = live->pdata[i];
        bool is_owed = older->attempt == 0 &&
                       (older->trigger == TRIGGER_CATCH_UP || older->trigger == TRIGGER_BACKFILL);
        if (g_str_equal(older->target, newer->target) && !is_owed)
            ending_cancel(turn, older, reason);
    }
}

void enqueue_foresee(Turn *turn, const GPtrArray *records)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < records->len; i++) {
        const JobRecord *record = records->pdata[i];
        if (record->has_live_runs)
            g_ptr_array_add(names, record->name);
    }
    if (names->len > 1)
        turn->queue_lengths =
            store_queue_lengths(turn->db, (const char *const *)names->pdata, names->len);
}

void enqueue_forget(Turn *turn)
{
    g_clear_pointer(&turn->queue_lengths, g_hash_table_unref);
}

/* What was foreseen holds only until the job gets a run. */
static QueueLength queue_length(Turn *turn, const char *job, const char *target)
{
    const QueueLength *foreseen =
        turn->queue_lengths ? g_hash_table_lookup(turn->queue_lengths, job) : NULL;
    QueueLength length =
        foreseen && !*target ? *foreseen : store_queue_length(turn->db, job, target);
    if (foreseen)
        g_hash_table_remove(turn->queue_lengths, job);
    return length;
}

static bool enqueue_for_target(Turn *turn, const Job *job, const JobRecord *record,
                               const RunRequest *request, const char *target)
{
    bool is_due_time = request->trigger <= TRIGGER_BACKFILL;
    g_autoptr(Run) run =
        enqueue_new_run(turn, job->name, request->trigger, request->due_at, is_due_time);
    run_set_text(&run->target, target);
    run->dry_run = request->dry_run;

    QueueLength length = {0};
    if (record->has_live_runs)
        length = queue_length(turn, job->name, target);
    g_autofree char *refusal = overlap_refusal(job, run, &length);
    if (refusal) {
        enqueue_record(turn, run, RUN_SKIPPED, refusal);
        if (run_is_automatic(run))
            notices_of_skip(turn, job, length.first_id);
    } else {
        run_set_text(&run->message, request->message);
        enqueue_again(turn, run, job, STAGE_READY, 0);
        if (turn->shortcut && run->stage == STAGE_READY && shortcut_take(turn, job, record, &run))
            return true;
        store_runs_insert(turn->db, run);
        bool replaces = job->overlap == OVERLAP_REPLACE && !run->dry_run &&
                        run->trigger != TRIGGER_CATCH_UP && run->trigger != TRIGGER_BACKFILL;
        if (replaces && length.live > 0)
            replace_older_runs(turn, run);
    }
    if (request->made)
        g_ptr_array_add(request->made, g_steal_pointer(&run));
    return !refusal;
}

/* An application is no node for the jobs that it would never take, nor a service for a handler. */
static bool is_node_for(const Turn *turn, const Process *taker, const Job *job)
{
    g_auto(Lane) lane = lane_of_job(job);
    if (taker->offer_id || lane_needs_app(&lane))
        return lane_fit(&lane, taker, &turn->catalog->settings) > FIT_WRONG_HOST;
    return hosts_match(job->hosts, taker->node, taker->tags);
}

/* With no live node that matches, one run waits for whichever comes first. */
static GPtrArray *targets_of(Turn *turn, const Job *job)
{
    GPtrArray *names = g_ptr_array_new();
    const GPtrArray *takers = turn_takers(turn);
    for (guint i = 0; i < takers->len; i++) {
        const Process *taker = takers->pdata[i];
        if (is_node_for(turn, taker, job) &&
            !g_ptr_array_find_with_equal_func(names, taker->node, g_str_equal, NULL))
            g_ptr_array_add(names, taker->node);
    }
    if (names->len == 0)
        g_ptr_array_add(names, "");
    return names;
}

bool enqueue(Turn *turn, const Job *job, JobRecord *record, const RunRequest *request)
{
    bool queued = false;
    if (request->target || !job->run_on_all) {
        queued =
            enqueue_for_target(turn, job, record, request, request->target ? request->target : "");
    } else {
        g_autoptr(GPtrArray) targets = targets_of(turn, job);
        for (guint i = 0; i < targets->len; i++)
            queued |= enqueue_for_target(turn, job, record, request, targets->pdata[i]);
    }
    record->has_live_runs = true;
    return queued;
}
