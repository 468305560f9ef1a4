/* The simulated jobs: random definitions, and what their work does. */
#include "simulation.h"

#define MAX_CHUNKS 3
#define CROWD_PREFIX "crowd-"

#define ONE_OF(sim, ...)                                                                           \
    ((const char *[]){                                                                             \
        __VA_ARGS__})[sim_pick(sim, sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *))]

static void add_schedule(Simulation *sim, SimJob *job, GString *text)
{
    static const int periods_s[] = {4, 5, 6, 10, 15, 20};
    static const char *const forms[][2] = {
        [TIMING_CRON] = {"*/", " * * * * *"},
        [TIMING_INTERVAL] = {"every ", "s"},
        [TIMING_AFTER_EACH_RUN] = {"", "s after each run"},
    };
    job->period_s =
        job->is_in_crowd ? SIM_CROWD_PERIOD_S : periods_s[sim_pick(sim, G_N_ELEMENTS(periods_s))];
    g_string_append_printf(text, ", 'schedule': '%s%d%s'", forms[job->timing][0], job->period_s,
                           forms[job->timing][1]);
    g_string_append(text, ONE_OF(sim, ", 'grace': '8s'", ", 'grace': '30s'"));
    g_string_append(text, ONE_OF(sim, "", ", 'catch_up': 'all'", ", 'catch_up': 'none'"));
}

static void add_rules(Simulation *sim, GString *text)
{
    g_string_append(text, ONE_OF(sim, ", 'lease': '10s'", ", 'lease': '20s'"));
    g_string_append(text, ONE_OF(sim, "", "", ", 'max_queued': 3", ", 'overlap': 'skip'",
                                 ", 'overlap': 'replace'", ", 'overlap': 'allow'"));
    g_string_append(
        text, ONE_OF(sim, "", "", "", ", 'locks': 'x'", ", 'locks': 'y'", ", 'locks': ['y', 'x']"));
    g_string_append(text, ONE_OF(sim, "", "", ", 'retry': {'attempts': 2, 'delay': '0'}",
                                 ", 'retry': {'attempts': 3, 'delay': '2s'}"));
    g_string_append(text, ONE_OF(sim, "", "", ", 'chunk': {'pause': '1s'}"));
    g_string_append(text, ONE_OF(sim, "", "", ", 'group': 'data'"));
    g_string_append(text, ONE_OF(sim, "", "", ", 'priority': 1"));
    g_string_append(text, ONE_OF(sim, "", "", "", ", 'hosts': 'big'", ", 'hosts': 'n0*'"));
}

/* Only of an earlier job, so that there is no cycle. */
static void add_leader(Simulation *sim, const SimJob *job, GString *text)
{
    int index = (int)(job - sim->jobs);
    if (index == 0 || job->is_in_crowd || (job->timing != TIMING_NONE && !sim_one_in(sim, 6)))
        return;
    const SimJob *leader = &sim->jobs[sim_pick(sim, index)];
    if (leader->exists)
        g_string_append_printf(text, ", 'after': {'job': '%s', 'on': '%s'}", leader->name,
                               ONE_OF(sim, "success", "failure", "always"));
}

static void define(Simulation *sim, SimJob *job, bool is_scheduled)
{
    book_settle_clock(sim);
    SimJob before = *job;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "{'command': 'revision %d', 'dry_run': true", ++job->revision);
    job->period_s = 0;
    if (is_scheduled && job->timing != TIMING_NONE)
        add_schedule(sim, job, text);
    if (is_scheduled)
        add_leader(sim, job, text);
    /* Jobs that are too unlike make no crowd. */
    if (!job->is_in_crowd || sim_one_in(sim, 8))
        add_rules(sim, text);
    else
        g_string_append(text, ", 'lease': '10s'");
    g_string_append(text, job->runs_on_all ? ", 'run_on': 'all'}" : "}");
    sim_trace(sim, "%s becomes %s", job->name, text->str);
    g_assert_null(operator_put(sim->rig, job->name, text->str));
    job->enabled |= !job->exists;
    job->exists = true;
    book_note_change(sim, job, &before);
}

void jobs_define(Simulation *sim, SimJob *job)
{
    define(sim, job, true);
}

void jobs_unschedule(Simulation *sim, SimJob *job)
{
    define(sim, job, false);
}

SimJob *jobs_pick(Simulation *sim)
{
    bool spares_crowd = sim->crowd_count && sim_one_in(sim, 2);
    return &sim->jobs[sim_pick(sim, sim->job_count - (spares_crowd ? sim->crowd_count : 0))];
}

static void create_crowd(Simulation *sim)
{
    for (int i = 0; i < sim->crowd_count; i++) {
        SimJob *job = &sim->jobs[sim->job_count++];
        *job = (SimJob){
            .timing = TIMING_CRON, .is_in_crowd = true, .seconds = g_malloc0(2 * SIM_REACH_S)};
        g_snprintf(job->name, sizeof job->name, CROWD_PREFIX "%d", (uint8_t)i);
        jobs_define(sim, job);
    }
}

void jobs_create(Simulation *sim)
{
    sim->job_count = 2 + sim_pick(sim, SIM_MAX_JOBS - 1);
    for (int i = 0; i < sim->job_count; i++) {
        SimJob *job = &sim->jobs[i];
        g_snprintf(job->name, sizeof job->name, "job-%c", 'a' + i);
        job->timing = i > 0 && sim_one_in(sim, 2) ? sim_pick(sim, TIMING_NONE + 1) : TIMING_CRON;
        job->runs_on_all = sim_one_in(sim, 6);
        job->seconds = g_malloc0(2 * SIM_REACH_S);
        jobs_define(sim, job);
    }
    create_crowd(sim);
}

/* A crowd's work is mostly quick, or it would be queued before much of it had started. */
static int64_t pick_duration_us(Simulation *sim, const Run *run)
{
    if (g_str_has_prefix(run->job, CROWD_PREFIX) && !sim_one_in(sim, 50))
        return sim_span_us(sim, 0, CROWD_STANDSTILL_US);
    if (sim->is_calm || sim_one_in(sim, 3))
        return sim_span_us(sim, 0, DULY_SECOND);
    return sim_span_us(sim, 0, sim_one_in(sim, 4) ? 2 * SIM_LONGEST_LEASE_US : 4 * DULY_SECOND);
}

/* Each call signs its result with its token, and its cursor is the number of the next chunk. */
void jobs_plan_work(Simulation *sim, Work *work)
{
    const Run *run = work->run;
    work->ends_us += pick_duration_us(sim, run);
    g_string_printf(work->report, "message=work %d\ncount.chunks=1\n", (int)run->token);
    if (sim_one_in(sim, 6))
        work->state = RUN_FAILED;
    else if (run->chunk < MAX_CHUNKS - 1 && sim_one_in(sim, 4))
        g_string_append_printf(work->report, "cursor=%d\n", (int)run->chunk + 1);
    else if (!run->confirmed && sim_one_in(sim, 12))
        g_string_append(work->report, "confirm=may it?\n");
}
