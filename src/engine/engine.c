#include "engine/engine.h"

#include "engine/claim.h"
#include "engine/step.h"
#include "store/offers.h"

/* Output and progress wait this long for a commit. */
#define NEWS_DELAY_US (200 * DULY_MILLISECOND)

/* A step costs more the more calls are going, so a result then waits a little for company. */
#define RESULT_DELAY_PER_CALL_US 40
#define LONGEST_RESULT_DELAY_US (10 * DULY_MILLISECOND)

/* While this many of the calls that a step started are going, it is worth as long a wait as the
 * step took: on a slow disk, quick calls then share a commit. */
#define FULL_COMPANY 8

#define FIRST_BACK_OFF_US (50 * DULY_MILLISECOND)
#define LONGEST_BACK_OFF_US DULY_SECOND

Engine *engine_new(const Scheduler *scheduler, const Clock *clock, Executor *executor,
                   const EngineOptions *options)
{
    Engine *engine = g_new0(Engine, 1);
    engine->scheduler = *scheduler;
    engine->clock = clock;
    engine->executor = executor;
    engine->process = process_copy(&options->process);
    if (engine->process->role == ROLE_APP)
        engine->process->offer_id = offer_id_of(engine->process);
    engine->options = *options;
    engine->options.process = *engine->process;
    engine->options.boot = g_strdup(options->boot);
    engine->options.only_job = g_strdup(options->only_job);
    engine->calls =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)call_free);
    step_set_limits(engine, options->max_runs, options->max_chunks);
    engine->pace.watched_since = DULY_NEVER;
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
    crowd_clear(&engine->crowd);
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

static void observe(const Engine *engine, const Run *run)
{
    if (engine->options.observe)
        engine->options.observe(engine->options.context, run);
}

static bool outlasts_tick(const Step *step, DulyTime moment)
{
    return step->pace.ticked_at &&
           moment - step->reading.now >= step->pace.tick_ends_us - step->reading.after_us;
}

static void take_over(Engine *engine, Step *step)
{
    engine->reading = step->reading;
    engine->pace = step->pace;
    engine->wants_tick = false;
    engine->skew_us = step->skew_us;
    engine->wake_at = step->wake_at;
    engine->has_more = step->has_more;
    engine->has_left = step->has_left;
    engine->has_company = step->processes->len > 1;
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
    if (step->unusable)
        engine->options.observe_unusable(engine->options.context, step->unusable);
    if (step->recovered)
        engine->recovered_us = step->reading.after_us;
    if (step->renewed) {
        engine->renewed_us = step->reading.before_us;
        engine->executor->renew(engine->executor, engine->renewed_us);
    }
    for (guint i = 0; i < step->news->len; i++) {
        const Run *run = step->news->pdata[i];
        if (run->stage == STAGE_RESTING && !outlasts_tick(step, run->wake_at) &&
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
    if (!step_transact(engine, &step, error)) {
        crowd_clear(&engine->crowd);
        int64_t longest_us =
            MIN(LONGEST_BACK_OFF_US, step_renewal_period_us(engine) / RETRIES_PER_RENEWAL);
        engine->back_off_us = CLAMP(engine->back_off_us * 2, FIRST_BACK_OFF_US, longest_us);
        engine->retry_at = engine->clock->wall(engine->clock) + engine->back_off_us;
        return false;
    }
    engine->back_off_us = engine->retry_at = 0;
    take_over(engine, &step);
    act_on_calls(engine);
    engine->last_old_token = step.last_old_token;
    engine->step_us = engine->clock->monotonic_us(engine->clock) - step.reading.after_us;
    return true;
}

static int64_t result_delay_us(const Engine *engine, int64_t ended, int64_t going,
                               int64_t new_going)
{
    int64_t for_many_us =
        going > ended ? MIN(going * RESULT_DELAY_PER_CALL_US, LONGEST_RESULT_DELAY_US) : 0;
    int64_t company_us =
        MIN(engine->step_us, LONGEST_RESULT_DELAY_US) * MIN(new_going, FULL_COMPANY) / FULL_COMPANY;
    return MAX(for_many_us, engine->step_us + company_us);
}

/* How long after the last step the calls' news is to be stored. */
static int64_t news_delay_us(const Engine *engine)
{
    int64_t going = 0, new_going = 0, ended = 0;
    bool has_news = false;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->calls);
    for (void *data; g_hash_table_iter_next(&iterator, NULL, &data);) {
        const Call *call = data;
        has_news |= call->has_news;
        ended += call->ended;
        going += !call->ended;
        new_going += !call->ended && call->run->token > engine->last_old_token;
    }
    if (ended > 0)
        return going ? result_delay_us(engine, ended, going, new_going) : 0;
    return has_news ? NEWS_DELAY_US : DULY_FOREVER;
}

DulyTime engine_wake_at(const Engine *engine)
{
    if (engine->retry_at)
        return engine->retry_at;
    DulyTime wake_at = engine->has_more ? engine->reading.now : engine->wake_at;
    if (engine->file_at)
        wake_at = MIN(wake_at, engine_keeps_time(engine) ? engine->file_at : engine->reading.now);
    return MIN(wake_at, time_add(engine->reading.now, news_delay_us(engine))) - engine->skew_us;
}

void engine_begin_tick(Engine *engine)
{
    engine->wants_tick = engine->has_more = true;
}

bool engine_keeps_time(const Engine *engine)
{
    return engine->pace.interval_us != INTERVAL_OFF;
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
           (!engine->file_at || engine_keeps_time(engine));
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
    if (engine->has_left)
        return true;
    g_auto(Turn) turn = {0};
    if (!turn_begin(&turn, &engine->scheduler, DB_WRITE, error))
        return false;
    store_processes_remove(turn.db, engine->process->id);
    turn.notify = true;
    return turn_commit(&turn, error);
}
