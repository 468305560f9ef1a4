/* The course of one seed: set up, storm, calm, audit. */
#include "simulation.h"

#include "../rig/story.h"
#include "base/text.h"

#include <string.h>

#define STORM_US (100 * DULY_SECOND)
#define LONGEST_LULL_US (3 * DULY_SECOND)
#define DRAIN_LOOK_US (5 * DULY_SECOND)
#define MAX_DRAIN_LOOKS 1000

const char *const TALLY_NAMES[TALLY_COUNT] = {
    "engine steps",
    "records",
    "calls",
    "due times checked",
    "crashes",
    "freezes",
    "partitions",
    "broken transactions",
    "lost commit answers",
    "clock steps",
    "operators' acts",
    "runs given up",
    "leases run out",
    "steps through a crowd",
    "mishaps in a crowd",
};

static const struct {
    void (*happen)(Simulation *sim);
    int weight;
} EVENTS[] = {
    {event_start_service, 5}, /* in every weather */
    {event_tick, 5},
    {event_crash, 2},
    {event_shutdown, 1},
    {event_freeze, 2},
    {event_partition, 3},
    {event_outage, 1},
    {event_step_node_clock, 1},
    {event_step_store_clock, 4},
    {event_edit, 4},
    {event_remove, 1},
    {event_switch, 1},
    {event_pause, 2},
    {event_run, 3},
    {event_skip, 2},
    {event_backfill, 1},
    {event_act_on_run, 5},
};

int sim_pick(Simulation *sim, int count)
{
    return g_rand_int_range(sim->random, 0, count);
}

bool sim_one_in(Simulation *sim, int count)
{
    return sim_pick(sim, count) == 0;
}

/* Often whole seconds, so that things coincide. */
int64_t sim_span_us(Simulation *sim, int64_t least_us, int64_t most_us)
{
    int64_t span_us = least_us + (int64_t)(g_rand_double(sim->random) * (most_us - least_us));
    return sim_one_in(sim, 2) ? MAX(least_us, time_whole_second(span_us)) : span_us;
}

void sim_count(Simulation *sim, Tally tally)
{
    sim->campaign->tallies[tally]++;
}

void sim_trace(Simulation *sim, const char *format, ...)
{
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    Campaign *campaign = sim->campaign;
    campaign->digest =
        campaign->digest * 31 + text_stable_hash(line, strlen(line)) + sim->rig->monotonic_us;
    if (campaign->traces && !sim->violation)
        g_print("%s %s\n", time_format_precise(rig_now(sim->rig)).text, line);
}

void sim_fail(Simulation *sim, const char *format, ...)
{
    if (sim->violation)
        return;
    va_list arguments;
    va_start(arguments, format);
    sim->violation = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static void cause_event(Simulation *sim)
{
    int total = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(EVENTS); i++)
        total += EVENTS[i].weight;
    size_t kind = 0;
    for (int draw = sim_pick(sim, total); draw >= EVENTS[kind].weight; kind++)
        draw -= EVENTS[kind].weight;
    if (sim->event_kinds & (1U << kind))
        EVENTS[kind].happen(sim);
}

/* A crowd is over in a moment, so the next event is often drawn to it. */
static int64_t pick_lull_us(Simulation *sim)
{
    int64_t lull_us = sim_span_us(sim, 0, LONGEST_LULL_US);
    int64_t period_us = SIM_CROWD_PERIOD_S * DULY_SECOND;
    int64_t to_crowd_us = period_us - rig_now(sim->rig) % period_us;
    if (sim->crowd_count == 0 || lull_us < to_crowd_us)
        return lull_us;
    return to_crowd_us + sim_span_us(sim, 0, CROWD_PATIENCE_US);
}

void sim_pass(Simulation *sim, int64_t duration_us)
{
    Rig *rig = sim->rig;
    int64_t until_us = rig->monotonic_us + duration_us;
    while (rig->monotonic_us < until_us && !sim->violation) {
        rig_pass(rig, MAX(0, MIN(until_us, sim->next_event_us) - rig->monotonic_us));
        if (rig->monotonic_us < sim->next_event_us)
            continue;
        witness_check_progress(sim);
        sim->is_calm |= rig->monotonic_us >= sim->calm_from_us;
        if (!sim->is_calm)
            cause_event(sim);
        sim->next_event_us = rig->monotonic_us + pick_lull_us(sim);
    }
}

static void start_work(void *context, Work *work)
{
    Simulation *sim = context;
    jobs_plan_work(sim, work);
    witness_start(sim, work);
    if (!sim->is_calm && g_rand_double(sim->random) < sim->mishap_rate)
        cluster_kill(sim, work->node);
}

static void set_up(Simulation *sim)
{
    static const double mishap_rates[] = {0, 0.003, 0.01, 0.04};
    sim->rig = rig_new(sim->began_at);
    sim->rig->hooks = (RigHooks){.holds = cluster_link_holds,
                                 .plan = start_work,
                                 .ended = witness_end,
                                 .observe = witness_news,
                                 .stepped = cluster_note_step,
                                 .context = sim};
    sim->healths = g_ptr_array_new_with_free_func(g_free);
    sim->tracks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    sim->due_runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sim->lock_holders = g_hash_table_new(g_str_hash, g_str_equal);
    sim->calm_from_us = sim->rig->monotonic_us + STORM_US;
    sim->event_kinds = g_rand_int(sim->random) | 1;
    sim->event_kinds |= g_rand_int(sim->random);
    sim->mishap_rate = mishap_rates[sim_pick(sim, G_N_ELEMENTS(mishap_rates))];
    sim->host_count = 1 + sim_pick(sim, SIM_MAX_HOSTS);
    sabotage_store(sim);
    if (sim_one_in(sim, 2))
        operator_set(sim->rig, DECLARATIONS[DECLARED_GROUP].noun, "data", "{\"slots\": 1}");
    jobs_create(sim);
    if (!sim_one_in(sim, 4))
        cluster_start_services(sim);
}

static void tear_down(Simulation *sim)
{
    g_hash_table_unref(sim->lock_holders);
    g_hash_table_unref(sim->due_runs);
    g_hash_table_unref(sim->tracks);
    g_ptr_array_unref(sim->healths);
    for (int i = 0; i < sim->job_count; i++)
        g_free(sim->jobs[i].seconds);
    rig_free(sim->rig);
    g_rand_free(sim->random);
}

static void check_still_scheduled(Simulation *sim, const SimJob *job)
{
    if (!job->enabled || job->timing == TIMING_NONE)
        return;
    g_autoptr(JobRecord) record = operator_find_job(sim->rig, job->name);
    bool waits_for_run = job->timing == TIMING_AFTER_EACH_RUN && record->has_live_runs;
    if (witness_is_overdue(sim, record->next_due_at) ||
        (record->next_due_at == DULY_NEVER && !waits_for_run))
        sim_fail(sim, "stuck: the schedule of %s has stopped", job->name);
}

/* Brings every node back, ends the pauses and takes the schedules away. */
static void calm_down(Simulation *sim)
{
    sim->is_calm = true;
    cluster_start_services(sim);
    sim_pass(sim, DRAIN_LOOK_US);
    book_settle_clock(sim);
    operator_pause(sim->rig, NULL, 0);
    for (int i = 0; i < sim->job_count; i++) {
        SimJob *job = &sim->jobs[i];
        if (!job->exists)
            continue;
        check_still_scheduled(sim, job);
        operator_pause(sim->rig, job->name, 0);
        jobs_unschedule(sim, job);
    }
}

/* Sleeps that began before a step back last until the clock has caught up, so it is helped to. */
static void hasten_clock(Simulation *sim)
{
    int64_t behind_us = book_last_write(sim) - rig_now(sim->rig);
    if (behind_us > DULY_MINUTE && sim->rig->going_works->len == 0) {
        sim->clock_stepped_us = sim->rig->monotonic_us;
        rig_step_clocks(sim->rig, behind_us);
    }
}

static void let_runs_end(Simulation *sim)
{
    static const char live[] = "SELECT coalesce(min(id), 0) FROM run WHERE finished_at = 0";
    static const char asking[] =
        "SELECT coalesce(min(id), 0) FROM run WHERE finished_at = 0 AND stage = 'asking'";
    Rig *rig = sim->rig;
    for (int i = 0; i < MAX_DRAIN_LOOKS && !sim->violation && operator_query(rig, live); i++) {
        for (int64_t id; (id = operator_query(rig, asking));)
            g_assert_null(operator_act(rig, sim_one_in(sim, 2) ? ACT_CONFIRM : ACT_REJECT, id));
        hasten_clock(sim);
        sim_pass(sim, DRAIN_LOOK_US);
    }
    int64_t id = operator_query(rig, live);
    if (id)
        sim_fail(sim, "stuck: run %d waits for %s", (int)id, waiting_for(rig, id));
    if (operator_query(rig, "SELECT count(*) FROM lock_line"))
        sim_fail(sim, "stuck: a lock is held by a run that has ended");
    if (rig->going_works->len > 0)
        sim_fail(sim, "stuck: work goes on after its run has ended");
}

char *simulate(Campaign *campaign, uint32_t seed)
{
    Simulation sim = {campaign, g_rand_new_with_seed(seed), .began_at = today_at("12:00:00")};
    sim.crowd_count = seed % SIM_CROWDED_SEEDS == 0 ? SIM_CROWD_JOBS : 0;
    set_up(&sim);
    sim_pass(&sim, STORM_US);
    if (!sim.violation)
        calm_down(&sim);
    let_runs_end(&sim);
    witness_audit(&sim);
    for (int i = 0; i < sim.job_count; i++)
        book_audit(&sim, &sim.jobs[i]);
    tear_down(&sim);
    g_autofree char *violation = sim.violation;
    return violation ? g_strdup_printf("seed %u: %s", seed, violation) : NULL;
}
