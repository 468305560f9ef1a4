#include "engine/engine.h"

#include "engine/claim.h"
#include "engine/ending.h"
#include "engine/expectations.h"
#include "engine/fire.h"
#include "engine/presence.h"
#include "engine/recover.h"
#include "engine/reschedule.h"
#include "store/queue.h"
#include "store/runs.h"

#define FIRE_BATCH 2048
#define FILE_BATCH 2048
#define FILE_DELAY_US DULY_SECOND

/* Output and progress wait this long for a commit. */
#define NEWS_DELAY_US (200 * DULY_MILLISECOND)

/* A step costs more the more calls are going, so a result then waits a little for company. */
#define RESULT_DELAY_PER_CALL_US 40
#define LONGEST_RESULT_DELAY_US (10 * DULY_MILLISECOND)

/* Half a lease of outage, after one wait for a renewal and before one for a retry, stays under
 * LEASE_SHARE_UNDISTURBED. */
#define RENEWALS_PER_LEASE 20
#define RETRIES_PER_RENEWAL 2
#define SHORTEST_RENEWAL_US (500 * DULY_MILLISECOND)

#define FIRST_BACK_OFF_US (50 * DULY_MILLISECOND)
#define LONGEST_BACK_OFF_US DULY_SECOND

#define CLOCK_STEP_US (2 * DULY_SECOND)

/* The store's clock, read at some moment between two readings of the monotonic one. */
typedef struct {
    DulyTime now;
    int64_t before_us, after_us;
} Reading;

struct Engine {
    Scheduler scheduler;
    const Clock *clock;
    Executor *executor;
    EngineOptions options;
    Process *process;

    GHashTable *calls;       /* by token */
    GHashTable *calls_given; /* see Claiming */
    char *abort_reason;

    /* As of the last step that was committed. Times are the store's. */
    Reading reading;
    int64_t skew_us; /* how far the store's clock is ahead of ours */
    DulyTime started_at, wake_at, file_at, rest_ends_at;
    bool has_notices_due;
    int64_t renewed_us, zones_checked_us;
    json_t *zone_prints;
    bool has_more, awaits_leftovers, announced_drain, announced_lack_of_key;

    int64_t back_off_us;
    DulyTime retry_at; /* by our clock; 0 while the store answers */
};

/* One step's findings, which the engine takes over only if its commit succeeds. */
typedef struct {
    Turn turn;
    Reading reading;
    int64_t skew_us;
    GPtrArray *processes, *claims, *news;
    json_t *zone_prints;
    DulyTime wake_at;
    bool renewed, filed, has_more;
} Step;

static void step_clear(Step *step)
{
    turn_clear(&step->turn);
    g_clear_pointer(&step->processes, g_ptr_array_unref);
    g_clear_pointer(&step->claims, g_ptr_array_unref);
    g_clear_pointer(&step->news, g_ptr_array_unref);
    json_decref(step->zone_prints);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Step, step_clear)

Engine *engine_new(const Scheduler *scheduler, const Clock *clock, Executor *executor,
                   const EngineOptions *options)
{
    Engine *engine = g_new0(Engine, 1);
    engine->scheduler = *scheduler;
    engine->clock = clock;
    engine->executor = executor;
    engine->process = process_copy(&options->process);
    engine->options = *options;
    engine->options.process = *engine->process;
    engine->options.boot = g_strdup(options->boot);
    engine->options.only_job = g_strdup(options->only_job);
    engine->calls =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)call_free);
    if (options->max_runs || options->max_chunks)
        engine->calls_given = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    engine->zone_prints = json_object();
    engine->has_more = true;
    return engine;
}

void engine_free(Engine *engine)
{
    g_hash_table_unref(engine->calls);
    g_clear_pointer(&engine->calls_given, g_hash_table_unref);
    process_free(engine->process);
    g_free((char *)engine->options.boot);
    g_free((char *)engine->options.only_job);
    g_free(engine->abort_reason);
    json_decref(engine->zone_prints);
    g_free(engine);
}

static int by_token(const void *a, const void *b)
{
    return ((const Call *)a)->run->token < ((const Call *)b)->run->token ? -1 : 1;
}

/* In the order of their claims. */
static GList *list_calls(const Engine *engine)
{
    return g_list_sort(g_hash_table_get_values(engine->calls), by_token);
}

static bool lacks_key(Executor *executor, const Catalog *catalog)
{
    const char *fingerprint = catalog_key_fingerprint(catalog);
    return fingerprint && !(executor->has_key && executor->has_key(executor, fingerprint));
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
    step->skew_us = step->turn.now - clock->wall(clock);
    step->turn.news = step->news = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    if (!engine->started_at || engine->started_at > step->turn.now)
        engine->started_at = step->turn.now;
    if (engine->process->role == ROLE_SERVICE)
        step->turn.watched_since = engine->started_at;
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

static bool is_listed(const GPtrArray *processes, int64_t id)
{
    for (guint i = 0; i < processes->len; i++)
        if (((const Process *)processes->pdata[i])->id == id)
            return true;
    return false;
}

static bool join(Engine *engine, Step *step, GError **error)
{
    const Process *process = stamped_process(engine, step);
    if (is_listed(step->processes, process->id))
        return true;
    if (!presence_join(&step->turn, process, step->processes, error))
        return false;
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
    for (void *call; g_hash_table_iter_next(&iterator, NULL, &call);)
        ((Call *)call)->fenced = true;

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

static void fire(Engine *engine, Step *step)
{
    Turn *turn = &step->turn;
    if (!engine->zones_checked_us ||
        step->reading.after_us - engine->zones_checked_us >= HEARTBEAT_US - DULY_SECOND) {
        step->zone_prints = json_copy(engine->zone_prints);
        reschedule_for_zone_files(turn, step->zone_prints);
        claim_clear_lock_lines(turn);
        turn->left_unfiled |= store_runs_count_unfiled(turn->db, 1) > 0;
    }
    /* A tick serves what was due when it came, or frequent jobs would keep it going. */
    DulyTime until = engine->process->role == ROLE_TICK ? engine->started_at : turn->now;
    if (fires(engine))
        step->has_more |= fire_due_jobs(turn, until, FIRE_BATCH) == FIRE_BATCH;
}

static void claim(Engine *engine, Step *step, GHashTable *slots_used)
{
    Turn *turn = &step->turn;
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    Claiming claiming = {&engine->options, engine->executor, slots_used, engine->calls_given,
                         calls};
    step->has_more |= !claim_wake_runs(turn);
    claim_runs(turn, &claiming);
    step->has_more |= claiming.unfinished || turn->asked_to_stop;
    turn->notify |= claiming.left_ready && step->processes->len > 1;
    for (guint i = 0; i < calls->len; i++) {
        Call *call = calls->pdata[i];
        g_hash_table_insert(engine->calls, &call->run->token, call);
    }
}

static void file_runs(const Engine *engine, Step *step)
{
    Turn *turn = &step->turn;
    /* Only a step back of the clock puts the time further off than the delay. */
    bool is_soon = engine->file_at > turn->now && engine->file_at <= turn->now + FILE_DELAY_US;
    if (!engine->file_at || (is_soon && engine->process->role == ROLE_SERVICE))
        return;
    store_runs_file(turn->db, FILE_BATCH);
    step->filed = store_runs_count_unfiled(turn->db, 1) == 0;
    step->has_more |= !step->filed;
}

static int64_t renewal_period_us(const Engine *engine)
{
    int64_t period_us = HEARTBEAT_US;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->calls);
    for (void *call; g_hash_table_iter_next(&iterator, NULL, &call);)
        period_us = MIN(period_us, ((Call *)call)->run->lease_us / RENEWALS_PER_LEASE);
    return period_us;
}

/* A turn that commits anyway renews for free. */
static void renew(Engine *engine, Step *step)
{
    int64_t period_us = renewal_period_us(engine);
    int64_t age_us = step->reading.after_us - engine->renewed_us;
    bool is_due = age_us >= period_us / 10 * 9 ||
                  (step->turn.db->wrote && age_us >= SHORTEST_RENEWAL_US) ||
                  engine->announced_drain != engine->options.process.draining ||
                  engine->announced_lack_of_key != engine->options.process.lacks_key;
    if (is_due && !step->renewed)
        store_processes_put(step->turn.db, stamped_process(engine, step));
    step->renewed |= is_due;
    if (step->renewed)
        age_us = step->reading.after_us - step->reading.before_us;
    step->wake_at = MIN(step->wake_at, step->turn.now + period_us - age_us);
}

/* Expectations are looked at only when this shows one to be due, which spares most turns a query.
 */
static void plan_wake(const Engine *engine, Step *step)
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
    if (fires(engine) && engine->process->role == ROLE_SERVICE)
        step->wake_at = MIN(step->wake_at, next.due_at);
}

static bool transact(Engine *engine, Step *step, GError **error)
{
    if (!begin(engine, step, error))
        return false;
    Turn *turn = &step->turn;
    if (clock_has_stepped(&engine->reading, &step->reading))
        store_processes_renew_all(turn->db, turn->now);
    step->processes = store_processes_list(turn->db);
    step->claims = store_queue_claims(turn->db);
    /* A failed query gives no rows, which must not pass for claims that are gone. */
    if (turn->db->failure)
        return turn_commit(turn, error);

    step->wake_at = recover_runs(turn, engine->process->id, step->processes, step->claims);
    if (!join(engine, step, error))
        return false;
    g_autoptr(GHashTable) slots_used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    store_calls(engine, step, slots_used);
    g_hash_table_foreach_remove(engine->calls, take_back_if_unclaimed, engine->calls_given);
    fire(engine, step);
    claim(engine, step, slots_used);
    file_runs(engine, step);
    renew(engine, step);
    plan_wake(engine, step);
    return turn_commit(turn, error);
}

static void observe(const Engine *engine, const Run *run)
{
    if (engine->options.observe)
        engine->options.observe(engine->options.context, run);
}

static void take_over(Engine *engine, Step *step)
{
    engine->reading = step->reading;
    engine->skew_us = step->skew_us;
    engine->wake_at = step->wake_at;
    engine->has_more = step->has_more;
    engine->has_notices_due = step->turn.head.notices_at <= step->turn.now;
    engine->awaits_leftovers = step->turn.awaits_leftovers;
    engine->announced_drain = engine->options.process.draining;
    engine->announced_lack_of_key = engine->options.process.lacks_key;
    if (step->filed)
        engine->file_at = 0;
    else if (step->turn.left_unfiled && !engine->file_at)
        engine->file_at = step->turn.now + FILE_DELAY_US;
    if (step->zone_prints) {
        json_object_update(engine->zone_prints, step->zone_prints);
        engine->zones_checked_us = step->reading.after_us;
    }
    if (step->renewed) {
        engine->renewed_us = step->reading.before_us;
        engine->executor->renew(engine->executor, engine->renewed_us);
    }
    for (guint i = 0; i < step->news->len; i++) {
        const Run *run = step->news->pdata[i];
        if (run->stage == STAGE_RESTING &&
            claim_is_within_limits(&engine->options, engine->calls_given, run))
            engine->rest_ends_at = MAX(engine->rest_ends_at, run->wake_at);
        observe(engine, run);
    }
}

static void stop_if_asked(Engine *engine, Call *call)
{
    if (call->started && !call->ended && !call->stopping && (call->must_stop || call->fenced)) {
        call->stopping = true;
        engine->executor->stop(engine->executor, call);
    }
}

/* After a long wait for the store, a lease needs renewing before work can start on it. */
static bool has_fresh_lease(const Engine *engine, const Call *call)
{
    int64_t age_us = engine->clock->monotonic_us(engine->clock) - engine->renewed_us;
    return age_us < LEASE_SHARE_UNDISTURBED(call->run->lease_us) / 2;
}

static void act_on_calls(Engine *engine)
{
    g_autoptr(GList) calls = list_calls(engine);
    for (GList *link = calls; link; link = link->next) {
        Call *call = link->data;
        call_forget_news(call);
        if (call->ended) {
            g_hash_table_remove(engine->calls, &call->run->token);
        } else if (call->started) {
            stop_if_asked(engine, call);
        } else if (call->must_stop) {
            call->started = true;
            call_end(call, &(Outcome){RUN_CANCELLED, .exit_code = -1});
        } else if (!has_fresh_lease(engine, call)) {
            engine->has_more = true;
        } else {
            call->started = true;
            engine->executor->start(engine->executor, call);
            observe(engine, call->run);
        }
    }
}

bool engine_step(Engine *engine, GError **error)
{
    g_auto(Step) step = {0};
    if (!transact(engine, &step, error)) {
        int64_t longest_us =
            MIN(LONGEST_BACK_OFF_US, renewal_period_us(engine) / RETRIES_PER_RENEWAL);
        engine->back_off_us = CLAMP(engine->back_off_us * 2, FIRST_BACK_OFF_US, longest_us);
        engine->retry_at = engine->clock->wall(engine->clock) + engine->back_off_us;
        return false;
    }
    engine->back_off_us = engine->retry_at = 0;
    take_over(engine, &step);
    act_on_calls(engine);
    return true;
}

/* How long after the last step the calls' news is to be stored. */
static int64_t news_delay_us(const Engine *engine)
{
    int64_t going = 0, ended = 0;
    bool has_news = false;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->calls);
    for (void *data; g_hash_table_iter_next(&iterator, NULL, &data);) {
        const Call *call = data;
        has_news |= call->has_news;
        ended += call->ended;
        going += !call->ended;
    }
    if (ended > 0)
        return going > ended ? MIN(going * RESULT_DELAY_PER_CALL_US, LONGEST_RESULT_DELAY_US) : 0;
    return has_news ? NEWS_DELAY_US : DULY_FOREVER;
}

DulyTime engine_wake_at(const Engine *engine)
{
    if (engine->retry_at)
        return engine->retry_at;
    DulyTime wake_at = engine->has_more ? engine->reading.now : engine->wake_at;
    if (engine->file_at)
        wake_at = MIN(wake_at, engine->process->role == ROLE_SERVICE ? engine->file_at
                                                                     : engine->reading.now);
    return MIN(wake_at, time_add(engine->reading.now, news_delay_us(engine))) - engine->skew_us;
}

void engine_drain(Engine *engine)
{
    engine->options.process.draining = true;
    engine->has_more = true;
}

void engine_abort(Engine *engine, const char *reason)
{
    engine_drain(engine);
    run_set_text(&engine->abort_reason, reason);
    g_autoptr(GList) calls = list_calls(engine);
    for (GList *link = calls; link; link = link->next) {
        ((Call *)link->data)->must_stop = true;
        stop_if_asked(engine, link->data);
    }
}

void engine_reload(Engine *engine)
{
    engine->zones_checked_us = 0;
    engine->has_more = true;
}

size_t engine_call_count(const Engine *engine)
{
    return g_hash_table_size(engine->calls);
}

bool engine_is_idle(const Engine *engine)
{
    return engine_call_count(engine) == 0 && !engine->has_more && !engine->retry_at &&
           (!engine->awaits_leftovers || engine->options.process.draining) &&
           (!engine->file_at || engine->process->role == ROLE_SERVICE);
}

bool engine_has_notices_due(const Engine *engine)
{
    return engine->has_notices_due;
}

DulyTime engine_rest_ends_at(const Engine *engine)
{
    return engine->rest_ends_at > engine->reading.now ? engine->rest_ends_at - engine->skew_us : 0;
}

bool engine_leave(Engine *engine, GError **error)
{
    g_auto(Turn) turn = {0};
    if (!turn_begin(&turn, &engine->scheduler, DB_WRITE, error))
        return false;
    store_processes_remove(turn.db, engine->process->id);
    turn.notify = true;
    return turn_commit(&turn, error);
}
