/* The promises about work, judged by what really ran rather than by what the store says of it. */
#include "simulation.h"

#include "engine/ending.h"
#include "engine/presence.h"
#include "store/queue.h"

#include <string.h>

/* A neighbour sees a death this soon, and so does another host after the lease. */
#define RECOVERY_US (5 * DULY_SECOND)

/* All that is known of one run. */
typedef struct {
    const Work *last_work;
    int64_t attempts_allowed; /* beyond the definition's: those before an operator's last retry */
    bool has_ended;
    RunState final_state;
} Track;

static Track *track_of(Simulation *sim, int64_t run_id)
{
    Track *track = g_hash_table_lookup(sim->tracks, GINT_TO_POINTER(run_id));
    if (!track) {
        track = g_new0(Track, 1);
        g_hash_table_insert(sim->tracks, GINT_TO_POINTER(run_id), track);
    }
    return track;
}

static bool reported(const Work *work, const char *key)
{
    return work->ending == WORK_FINISHED && work->state == RUN_SUCCEEDED &&
           strstr(work->report->str, key);
}

static void check_due_time(Simulation *sim, const Run *run)
{
    if (run->trigger > TRIGGER_BACKFILL)
        return;
    if (run->due_at > MAX(sim->latest_now, rig_now(sim->rig)))
        sim_fail(sim, "early: run %d starts before it is due", (int)run->id);
    char *key = g_strdup_printf("%s %s %s", run->job, run->target, time_format(run->due_at).text);
    int other_id = GPOINTER_TO_INT(g_hash_table_lookup(sim->due_runs, key));
    if (other_id && other_id != run->id)
        sim_fail(sim, "doubled: runs %d and %d both work for %s", other_id, (int)run->id, key);
    g_hash_table_insert(sim->due_runs, key, GINT_TO_POINTER(run->id));
}

static void check_repeat(Simulation *sim, const Work *work, const Track *track)
{
    const Run *run = work->run;
    if (run->attempt > track->attempts_allowed + work->job->retry.attempts)
        sim_fail(sim, "repeated: run %d starts attempt %d", (int)run->id, (int)run->attempt);
    if (g_ascii_strtoll(run->cursor ? run->cursor : "", NULL, 10) != run->chunk)
        sim_fail(sim, "repeated: run %d has the wrong cursor for its chunk", (int)run->id);
    const Work *last = track->last_work;
    if (!last)
        return;
    bool is_next_attempt = run->attempt > last->run->attempt && run->chunk >= last->run->chunk;
    bool is_next_chunk = reported(last, "cursor=") && run->chunk == last->run->chunk + 1;
    bool is_confirmed = reported(last, "confirm=") && run->confirmed;
    if (!is_next_attempt && !is_next_chunk && !is_confirmed)
        sim_fail(sim, "repeated: run %d starts the same work again", (int)run->id);
    if (!json_equal(work->job->definition, last->job->definition))
        sim_fail(sim, "redefined: run %d goes on with another definition", (int)run->id);
}

static void check_alone(Simulation *sim, const Work *work)
{
    const Run *run = work->run;
    for (guint i = 0; i < sim->rig->going_works->len; i++) {
        const Work *other = sim->rig->going_works->pdata[i];
        if (other == work || !g_str_equal(other->run->job, run->job) ||
            !g_str_equal(other->run->target, run->target))
            continue;
        bool is_allowed =
            work->job->overlap == OVERLAP_ALLOW || other->job->overlap == OVERLAP_ALLOW;
        if (!is_allowed || other->run->id == run->id)
            sim_fail(sim, "overlap: runs %d and %d of %s", (int)other->run->id, (int)run->id,
                     run->job);
    }
}

static void check_locks(Simulation *sim, const Work *work, const Work *last)
{
    const Run *run = work->run;
    bool was_holding = last && last->run->attempt == run->attempt && reported(last, "cursor=");
    for (const char **lock = work->job->locks; *lock && !run->dry_run; lock++) {
        const Work *holder = g_hash_table_lookup(sim->lock_holders, *lock);
        if (holder && (holder->ending == WORK_GOING || (was_holding && holder != last)))
            sim_fail(sim, "overlap: runs %d and %d under the lock %s", (int)holder->run->id,
                     (int)run->id, *lock);
        g_hash_table_insert(sim->lock_holders, (char *)*lock, (Work *)work);
    }
}

void witness_start(Simulation *sim, const Work *work)
{
    const Run *run = work->run;
    Track *track = track_of(sim, run->id);
    sim_count(sim, TALLY_CALLS);
    sim_trace(sim, "process %d starts work %d: run %d of %s, attempt %d, chunk %d",
              (int)work->node->process->id, (int)run->token, (int)run->id, run->job,
              (int)run->attempt, (int)run->chunk);
    const Process *process = work->node->process;
    if (!hosts_match(work->job->hosts, process->node, process->tags) ||
        (*run->target && !g_str_equal(run->target, process->node)))
        sim_fail(sim, "misplaced: run %d starts on %s", (int)run->id, process->node);
    check_due_time(sim, run);
    check_repeat(sim, work, track);
    check_alone(sim, work);
    check_locks(sim, work, track->last_work);
    track->last_work = work;
}

static void check_was_long_out_of_touch(Simulation *sim, const Node *node, const Run *run)
{
    if (!node->dead && cluster_trouble_us(sim, node) < run->lease_us / 2)
        sim_fail(sim, "cut short: run %d loses its lease after %d ms of trouble", (int)run->id,
                 (int)(cluster_trouble_us(sim, node) / DULY_MILLISECOND));
}

void witness_end(void *context, const Work *work)
{
    static const char *const endings[] = {NULL, "finishes", "is stopped", "expires", "is killed"};
    Simulation *sim = context;
    sim_trace(sim, "work %d %s", (int)work->run->token, endings[work->ending]);
    if (work->ending == WORK_EXPIRED) {
        sim_count(sim, TALLY_LEASES_OVER);
        check_was_long_out_of_touch(sim, work->node, work->run);
    }
}

void witness_news(void *context, const Run *run)
{
    Simulation *sim = context;
    if (sim->thawed || run->state == RUN_RUNNING)
        return;
    sim_trace(sim, "run %d of %s is %s: %s", (int)run->id, run->job, RUN_STATE_NAMES[run->state],
              run->message ? run->message : "");
    Track *track = track_of(sim, run->id);
    if (track->has_ended || (track->last_work && run->token < track->last_work->run->token))
        sim_fail(sim, "overwritten: run %d gets a late result", (int)run->id);
    track->has_ended = run_state_is_final(run->state);
    track->final_state = run->state;
    if (g_strcmp0(run->message, MESSAGE_ABANDONED) == 0) {
        sim_count(sim, TALLY_RUNS_GIVEN_UP);
        check_was_long_out_of_touch(sim, sim->rig->nodes->pdata[run->process_id - 1], run);
    }
}

void witness_operator_retry(Simulation *sim, int64_t run_id)
{
    Turn turn;
    operator_begin(sim->rig, &turn);
    g_autoptr(Run) run = turn_find_run(&turn, run_id, NULL);
    operator_commit(sim->rig, &turn);
    Track *track = track_of(sim, run_id);
    track->attempts_allowed = run->attempt;
    track->has_ended = false;
}

/* Since when a node has been free to look; its first look may wait out one back-off. */
static int64_t watching_since_us(const Simulation *sim, const Node *node)
{
    const Health *health = cluster_health(sim, node);
    if (health->is_stalled)
        return sim->rig->monotonic_us;
    return MAX(health->started_us, health->trouble_until_us + DULY_SECOND);
}

/* Each process restarts all leases when it first sees that the clock has stepped. */
static int64_t leases_restarted_us(const Simulation *sim)
{
    int64_t latest_us = sim->clock_stepped_us;
    for (guint i = 0; latest_us && i < sim->rig->nodes->len; i++)
        if (cluster_health(sim, sim->rig->nodes->pdata[i])->started_us <= sim->clock_stepped_us)
            latest_us = MAX(latest_us, watching_since_us(sim, sim->rig->nodes->pdata[i]));
    return latest_us + RECOVERY_US;
}

static void check_claim_of_the_dead(Simulation *sim, const Claim *claim, const Node *owner)
{
    for (guint i = 0; i < sim->rig->live_nodes->len; i++) {
        const Node *node = sim->rig->live_nodes->pdata[i];
        int64_t since_us = MAX(cluster_health(sim, owner)->died_us, watching_since_us(sim, node));
        if (!g_str_equal(node->process->host, owner->process->host))
            since_us = MAX(since_us, leases_restarted_us(sim)) + claim->lease_us;
        if (node->process->role == ROLE_SERVICE && sim->rig->monotonic_us > since_us + RECOVERY_US)
            sim_fail(sim, "stuck: process %d leaves run %d of dead process %d running",
                     (int)node->process->id, (int)claim->run_id, (int)claim->process_id);
    }
}

bool witness_is_overdue(const Simulation *sim, DulyTime due_at)
{
    return time_add(due_at, sim->crowd_count ? CROWD_PATIENCE_US : 0) <= rig_now(sim->rig);
}

/* Due times are served at once. A step of the store's clock alone, and a sleep that another process
 * gave a run, are seen only at a service's next look. */
static void check_nothing_overdue(Simulation *sim, const NextEvents *next)
{
    int64_t now_us = sim->rig->monotonic_us;
    bool has_overslept = time_add(next->wake_at, RECOVERY_US) <= rig_now(sim->rig);
    if (!(has_overslept || witness_is_overdue(sim, next->due_at)) ||
        now_us - sim->clock_stepped_us <= HEARTBEAT_US)
        return;
    for (guint i = 0; i < sim->rig->live_nodes->len; i++) {
        const Node *node = sim->rig->live_nodes->pdata[i];
        if (node->process->role == ROLE_SERVICE && !node->process->draining &&
            watching_since_us(sim, node) < now_us)
            sim_fail(sim, "late: process %d sleeps through what is due", (int)node->process->id);
    }
}

void witness_check_progress(Simulation *sim)
{
    Db *db = sim->rig->db;
    DulyTime now;
    g_assert_true(db_begin(db, DB_READ, &now, NULL));
    g_autoptr(GPtrArray) claims = store_queue_claims(db);
    NextEvents next = store_queue_next_events(db);
    g_assert_true(db_commit(db, false, NULL));
    check_nothing_overdue(sim, &next);
    for (guint i = 0; i < claims->len; i++) {
        const Claim *claim = claims->pdata[i];
        const Node *owner = sim->rig->nodes->pdata[claim->process_id - 1];
        if (owner->dead)
            check_claim_of_the_dead(sim, claim, owner);
    }
}

static bool is_last_word(const Run *run, const Work *work)
{
    g_autofree char *signature = g_strdup_printf("work %d", (int)run->token);
    g_autoptr(json_t) counts = run_counts(run);
    return work && work->run->token == run->token && reported(work, "message=") &&
           !reported(work, "cursor=") && json_member_integer(counts, "chunks") == run->chunk + 1 &&
           (run->dry_run || g_strcmp0(run->message, signature) == 0);
}

static void audit_run(Simulation *sim, const Run *run)
{
    const Track *track = track_of(sim, run->id);
    const Work *work = track->last_work;
    if ((track->has_ended && track->final_state != run->state) ||
        (work && work->run->token > run->token))
        sim_fail(sim, "overwritten: run %d no longer has its last result", (int)run->id);
    if (run->state == RUN_SUCCEEDED && !is_last_word(run, work))
        sim_fail(sim, "overwritten: run %d has a success that its work had not", (int)run->id);
    if (run->state == RUN_FAILED && work && work->run->token == run->token &&
        reported(work, "message=") && g_strcmp0(run->message, MESSAGE_ABANDONED) != 0)
        sim_fail(sim, "vanished: run %d has lost its success", (int)run->id);
    if (run->state != RUN_SUCCEEDED && !run->message)
        sim_fail(sim, "vanished: run %d gives no reason", (int)run->id);
}

void witness_audit(Simulation *sim)
{
    g_autoptr(GPtrArray) runs = operator_list_runs(sim->rig, NULL);
    for (guint i = 0; i < runs->len; i++) {
        sim_count(sim, TALLY_RECORDS);
        audit_run(sim, runs->pdata[i]);
    }
}
