#include "engine/step.h"

#include "engine/claim.h"
#include "engine/ending.h"
#include "engine/expectations.h"
#include "engine/fire.h"
#include "engine/pace.h"
#include "engine/presence.h"
#include "engine/recover.h"
#include "engine/reschedule.h"
#include "engine/rounds.h"
#include "engine/shortcut.h"
#include "store/queue.h"
#include "store/runs.h"

#define FIRE_BATCH 2048
#define FILE_BATCH 2048
#define SHORTEST_RENEWAL_US (500 * DULY_MILLISECOND)
#define CLOCK_STEP_US (2 * DULY_SECOND)

/* A process with this many calls reads other nodes' claims only so often. In every turn, that would
 * make each run cost more with each node. */
#define BUSY_CALLS 16
#define BUSY_RECOVERY_GAP_US (100 * DULY_MILLISECOND)

void step_clear(Step *step)
{
    turn_clear(&step->turn);
    g_clear_pointer(&step->processes, g_ptr_array_unref);
    g_clear_pointer(&step->claims, g_ptr_array_unref);
    g_clear_pointer(&step->news, g_ptr_array_unref);
    g_clear_pointer(&step->unusable, g_ptr_array_unref);
    json_decref(step->zone_prints);
}

static bool lacks_key(Executor *executor, const Catalog *catalog)
{
    const char *fingerprint = catalog_key_fingerprint(catalog);
    return fingerprint && !(executor->has_key && executor->has_key(executor, fingerprint));
}

static bool follows_settings(const Engine *engine)
{
    return engine->process->role == ROLE_SERVICE || engine->process->role == ROLE_APP;
}

void step_set_limits(Engine *engine, int64_t max_runs, int64_t max_chunks)
{
    engine->options.max_runs = max_runs;
    engine->options.max_chunks = max_chunks;
    g_clear_pointer(&engine->calls_given, g_hash_table_unref);
    if (max_runs || max_chunks)
        engine->calls_given = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static void set_pace(Engine *engine, Step *step)
{
    const Settings *settings = &step->turn.catalog->settings;
    Pace *pace = &step->pace;
    *pace = engine->pace;
    if (!follows_settings(engine))
        return;
    if (!engine->options.only_ticks)
        pace->interval_us = pace_interval_us(engine->process->role, settings);
    pace->ticked_at = engine->wants_tick ? step->turn.now : MIN(pace->ticked_at, step->turn.now);
    if (engine->wants_tick)
        pace->tick_ends_us = time_add(step->reading.after_us, settings->tick_budget_us);
    if (pace->interval_us != INTERVAL_OFF)
        step_set_limits(engine, 0, 0);
    else if (engine->wants_tick)
        step_set_limits(engine, settings->tick_max_jobs, settings->tick_chunks);

    /* It has not been watching for as long as it was only checking now and then. */
    if (pace->interval_us != INTERVAL_EXACT)
        pace->watched_since = DULY_NEVER;
    else
        pace->watched_since = MIN(pace->watched_since, step->turn.now);
    step->turn.watched_since = pace->watched_since;
}

static bool begin(Engine *engine, Step *step, GError **error)
{
    const Clock *clock = engine->clock;
    step->reading.before_us = clock->monotonic_us(clock);
    if (!turn_begin(&step->turn, &engine->scheduler, DB_WRITE, error))
        return false;
    step->reading.after_us = clock->monotonic_us(clock);
    step->reading.now = step->turn.now;
    step->has_more = step->turn.head.has_requests;
    step->last_old_token = step->turn.head.last_ticket;
    step->skew_us = step->turn.now - clock->wall(clock);
    step->turn.news = step->news = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    if (!engine->started_at || engine->started_at > step->turn.now)
        engine->started_at = step->turn.now;
    set_pace(engine, step);
    step->turn.is_page_request = engine->options.is_page_request ||
                                 (engine->process->role == ROLE_APP &&
                                  step->turn.catalog->settings.app_mode == APP_MODE_REQUEST);
    /* Checks this rare would miss due times by design, so they are as lenient as a page request. */
    step->turn.is_page_request |= step->pace.interval_us >= JOB_DEFAULT_GRACE_US;
    engine->options.process.lacks_key = lacks_key(engine->executor, step->turn.catalog);
    return true;
}

static bool clock_has_stepped(const Reading *last, const Reading *next)
{
    int64_t passed_us = next->now - last->now;
    return last->now && (passed_us < next->before_us - last->after_us - CLOCK_STEP_US ||
                         passed_us > next->after_us - last->before_us + CLOCK_STEP_US);
}

static Process *stamped_process(Engine *engine, const Step *step)
{
    Process *process = &engine->options.process;
    process->started_at = engine->started_at;
    process->seen_at = step->turn.now;
    return process;
}

static bool is_listed(const GPtrArray *processes, const Process *self)
{
    for (guint i = 0; i < processes->len; i++) {
        const Process *listed = processes->pdata[i];
        if (listed->id == self->id)
            return listed->offer_id == self->offer_id;
    }
    return false;
}

static bool join(Engine *engine, Step *step, GError **error)
{
    const Process *process = stamped_process(engine, step);
    if (is_listed(step->processes, process))
        return true;
    Db *db = step->turn.db;
    step->is_new_tick = process->role == ROLE_TICK && !db->wrote;
    step->may_note_tick = step->is_new_tick && presence_may_note_tick(&step->turn, process);
    if (!presence_join(&step->turn, process, step->processes, error))
        return false;
    /* So that the end of the step can tell whether joining was all. */
    db->wrote &= !step->is_new_tick;
    step->renewed = true;
    if (engine->options.boot)
        fire_boot_jobs(&step->turn, process->node, process->tags, engine->options.boot);
    return true;
}

static void store_call(const Engine *engine, Step *step, Call *call, const Claim *claim)
{
    Turn *turn = &step->turn;
    /* An earlier result of this turn may have had the run replaced since its claim was read. */
    g_autoptr(Run) fresh =
        turn->asked_to_stop && call->ended ? store_runs_find(turn->db, claim->run_id) : NULL;
    const char *asked = fresh ? fresh->stop_reason : claim->stop_reason;
    const char *stop_reason = asked ? asked : engine->abort_reason;
    call->fenced = false;
    call->must_stop = stop_reason;
    if (call->has_news)
        call_store(call, turn, stop_reason, step->reading.after_us);
}

/* The fence: a call writes only under a claim that the store still shows as its own. This also
 * settles a commit whose answer was lost, since its claims and results are either there or not. */
static void store_calls(Engine *engine, Step *step, GHashTable *slots_used)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->calls);
    int ended_count = 0;
    for (void *call; g_hash_table_iter_next(&iterator, NULL, &call);) {
        ((Call *)call)->fenced = true;
        ended_count += ((Call *)call)->ended;
    }
    step->turn.files_later = ended_count > MAX_FILED_AT_ONCE;

    for (guint i = 0; i < step->claims->len; i++) {
        const Claim *claim = step->claims->pdata[i];
        Call *call = claim->process_id == engine->process->id
                         ? g_hash_table_lookup(engine->calls, &claim->token)
                         : NULL;
        if (call)
            store_call(engine, step, call, claim);
        if (g_str_equal(claim->node, engine->process->node) && !(call && call->ended))
            claim_count_slot(slots_used, claim->group, 1);
    }
}

static gboolean take_back_if_unclaimed(void *token G_GNUC_UNUSED, void *data, void *calls_given)
{
    const Call *call = data;
    if (!call->fenced || call->started)
        return false;
    claim_count_call(calls_given, call->run->id, -1);
    return true;
}

static bool fires(const Engine *engine)
{
    return engine->process->role != ROLE_WAIT && !engine->options.process.draining;
}

/* A tick serves what was due when it came, or frequent jobs would keep it going. */
static DulyTime fires_until(const Engine *engine, const Step *step)
{
    const Pace *pace = &step->pace;
    if (!follows_settings(engine))
        return engine->started_at;
    if (pace->interval_us == INTERVAL_OFF)
        return pace->ticked_at;
    return MAX(MAX(engine->started_at, pace->ticked_at),
               pace_last_check(pace->interval_us, step->turn.now));
}

static bool takes_work(const Engine *engine, const Step *step)
{
    return !engine->options.process.draining &&
           (!follows_settings(engine) || step->pace.interval_us != INTERVAL_OFF ||
            step->reading.after_us < step->pace.tick_ends_us);
}

static void tidy_up(const Engine *engine, Step *step)
{
    Turn *turn = &step->turn;
    if (!engine->zones_checked_us ||
        step->reading.after_us - engine->zones_checked_us >= HEARTBEAT_US - DULY_SECOND) {
        step->zone_prints = json_copy(engine->zone_prints);
        reschedule_for_zone_files(turn, step->zone_prints);
        claim_clear_lock_lines(turn);
        turn->left_unfiled |= store_runs_count_unfiled(turn->db, 1) > 0;
        if (fires(engine))
            rounds_hasten(turn, engine->process->node);
    }
}

static void fire(Engine *engine, Step *step, Claiming *claiming)
{
    Turn *turn = &step->turn;
    DulyTime until = MIN(fires_until(engine, step), turn->now);
    store_queue_foresee_lanes(turn->db);
    g_autoptr(GPtrArray) due =
        crowd_take_due_jobs(&engine->crowd, turn, claiming, until, FIRE_BATCH);
    shortcut_fire(turn, claiming, due);
    step->has_more |= due->len == FIRE_BATCH;
}

static void fire_and_claim(Engine *engine, Step *step, Claiming *claiming)
{
    Turn *turn = &step->turn;
    step->has_more |= !claim_wake_runs(turn);
    if (fires(engine) && !claiming->takes_none)
        fire(engine, step, claiming);
    claim_runs(turn, claiming);
    step->has_more |= claiming->unfinished || turn->asked_to_stop;
    turn->notify |= claiming->left_ready && step->processes->len > 1;
    for (guint i = 0; i < claiming->calls->len; i++) {
        Call *call = claiming->calls->pdata[i];
        g_hash_table_insert(engine->calls, &call->run->token, call);
    }
}

static void file_runs(const Engine *engine, Step *step)
{
    Turn *turn = &step->turn;
    /* Only a step back of the clock puts the time further off than the delay. */
    bool is_soon = engine->file_at > turn->now && engine->file_at <= turn->now + FILE_DELAY_US;
    if (!engine->file_at || (is_soon && step->pace.interval_us != INTERVAL_OFF))
        return;
    store_runs_file(turn->db, FILE_BATCH);
    step->filed = store_runs_count_unfiled(turn->db, 1) == 0;
    step->has_more |= !step->filed;
}

int64_t step_renewal_period_us(const Engine *engine)
{
    int64_t period_us = HEARTBEAT_US;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->calls);
    for (void *call; g_hash_table_iter_next(&iterator, NULL, &call);)
        period_us = MIN(period_us, ((Call *)call)->run->lease_us / RENEWALS_PER_LEASE);
    return period_us;
}

/* A turn that commits anyway renews for free. One that prepares a crowd renews too: a commit shows
 * what other processes have left for the store to tidy, which would else happen amid the burst. */
static void renew(Engine *engine, Step *step)
{
    int64_t period_us = step_renewal_period_us(engine);
    int64_t age_us = step->reading.after_us - engine->renewed_us;
    Db *db = step->turn.db;
    bool has_news = engine->announced_drain != engine->options.process.draining ||
                    engine->announced_lack_of_key != engine->options.process.lacks_key;
    bool is_due = has_news || age_us >= period_us / 10 * 9 ||
                  ((db->wrote || engine->crowd.jobs) && age_us >= SHORTEST_RENEWAL_US);
    bool is_idle = !has_news && !db->wrote && g_hash_table_size(engine->calls) == 0;
    if (is_due && !step->renewed && is_idle && db->driver->can_skip_flush)
        step->renews_afterwards = true;
    else if (is_due && !step->renewed)
        store_processes_put(db, stamped_process(engine, step));
    step->renewed |= is_due;
    if (step->renewed)
        age_us = step->reading.after_us - step->reading.before_us;
    step->wake_at = MIN(step->wake_at, step->turn.now + period_us - age_us);
}

/* That an idle process is alive is not worth waking the disk for. */
static bool renew_without_flush(Engine *engine, const Step *step, GError **error)
{
    g_auto(Turn) turn = {0};
    Db *db = engine->scheduler.db;
    db->skips_flush = true;
    bool has_begun = turn_begin(&turn, &engine->scheduler, DB_WRITE, error);
    db->skips_flush = false;
    if (has_begun)
        store_processes_put(db, stamped_process(engine, step));
    return has_begun && turn_commit(&turn, error);
}

/* When to look at the jobs that are next due. A few are not worth waking early for. */
static DulyTime plan_firing(Engine *engine, Step *step, const Claiming *claiming, DulyTime due_at)
{
    Turn *turn = &step->turn;
    Crowd *crowd = &engine->crowd;
    if (step->pace.interval_us != INTERVAL_EXACT)
        return pace_check_for(step->pace.interval_us, due_at);
    if (due_at <= turn->now)
        return crowd_held_until(crowd, turn, claiming);
    bool is_crowd_near = due_at - CROWD_LEAD_US < step->wake_at &&
                         store_jobs_count_due(turn->db, due_at, CROWD_MIN_JOBS) == CROWD_MIN_JOBS;
    return is_crowd_near ? crowd_prepare(crowd, turn, claiming, due_at) : due_at;
}

/* Expectations are looked at only when this shows one to be due, which spares most turns a query.
 */
static void plan_wake(Engine *engine, Step *step, const Claiming *claiming)
{
    NextEvents next = store_queue_next_events(step->turn.db);
    step->wake_at = MIN(step->wake_at, next.wake_at);
    if (step->turn.head.notices_at > step->turn.now)
        step->wake_at = MIN(step->wake_at, step->turn.head.notices_at);
    if (fires(engine) && next.look_at <= step->turn.now) {
        expectations_look(&step->turn);
        step->has_more = true;
    } else if (fires(engine)) {
        step->wake_at = MIN(step->wake_at, next.look_at);
    }
    if (fires(engine) && step->pace.interval_us != INTERVAL_OFF) {
        DulyTime fire_at = plan_firing(engine, step, claiming, next.due_at);
        step->wake_at = MIN(step->wake_at, fire_at);
    }
}

/* A tick that has nothing to do only leaves word that it came: beside the store if that will do,
 * and else by joining and leaving in one commit. */
static bool commit(const Engine *engine, Step *step, GError **error)
{
    Turn *turn = &step->turn;
    step->has_left = step->is_new_tick && !turn->db->wrote && !turn->db->failure &&
                     !step->has_more && !turn->left_unfiled && !turn->awaits_leftovers &&
                     turn->head.notices_at > turn->now && g_hash_table_size(engine->calls) == 0;
    turn->db->wrote |= step->is_new_tick;
    if (step->has_left && step->may_note_tick &&
        turn->neighbours->note_tick(turn->neighbours, engine->process->node, turn->now)) {
        turn_clear(turn);
        return true;
    }
    if (step->has_left)
        store_processes_remove(turn->db, engine->process->id);
    return turn_commit(turn, error);
}

static bool may_put_off_recovery(const Engine *engine)
{
    return engine->has_company && g_hash_table_size(engine->calls) >= BUSY_CALLS &&
           engine->clock->monotonic_us(engine->clock) - engine->recovered_us < BUSY_RECOVERY_GAP_US;
}

bool step_transact(Engine *engine, Step *step, GError **error)
{
    bool puts_off_recovery = may_put_off_recovery(engine);
    store_processes_foresee_list(engine->scheduler.db);
    if (!puts_off_recovery)
        store_queue_foresee_claims(engine->scheduler.db);
    if (!begin(engine, step, error))
        return false;
    Turn *turn = &step->turn;
    if (clock_has_stepped(&engine->reading, &step->reading))
        store_processes_renew_all(turn->db, turn->now);
    step->processes = store_processes_list(turn->db);
    step->recovered = !puts_off_recovery || !is_listed(step->processes, engine->process);
    step->claims = step->recovered ? store_queue_claims(turn->db)
                                   : store_queue_claims_of_node(turn->db, engine->process->node);
    /* A failed query gives no rows, which must not pass for claims that are gone. */
    if (turn->db->failure)
        return turn_commit(turn, error);

    step->wake_at = step->recovered
                        ? recover_runs(turn, engine->process->id, step->processes, step->claims)
                        : turn->now + BUSY_RECOVERY_GAP_US;
    if (!join(engine, step, error))
        return false;
    g_autoptr(GHashTable) slots_used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    store_calls(engine, step, slots_used);
    g_hash_table_foreach_remove(engine->calls, take_back_if_unclaimed, engine->calls_given);
    tidy_up(engine, step);
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    Claiming claiming = {&engine->options,
                         engine->executor,
                         slots_used,
                         engine->calls_given,
                         calls,
                         .takes_none = !takes_work(engine, step)};
    fire_and_claim(engine, step, &claiming);
    if (step->zone_prints && engine->options.observe_unusable)
        step->unusable = store_jobs_broken(turn->db);
    file_runs(engine, step);
    renew(engine, step);
    plan_wake(engine, step, &claiming);
    return commit(engine, step, error) &&
           (!step->renews_afterwards || renew_without_flush(engine, step, error));
}
