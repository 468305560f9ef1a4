/* The simulated processes, and what goes wrong with them, their links and their clocks. */
#include "simulation.h"

#include "engine/step.h"

#define MAX_LIVE_PROCESSES 5
#define MANY_SLOTS 24 /* enough for results to be stored as sets, and filed later */
#define LONGEST_TROUBLE_US (SIM_LONGEST_LEASE_US + 10 * DULY_SECOND)

/* The first host has two node names. */
static const struct {
    const char *node, *host, *tags;
} PLACES[SIM_MAX_HOSTS + 1] = {
    {"n0", "h0", "big"}, {"n0b", "h0", ""}, {"n1", "h1", "big"}, {"n2", "h2", ""}};

Health *cluster_health(const Simulation *sim, const Node *node)
{
    return sim->healths->pdata[node->process->id - 1];
}

/* How long the node has been kept from the store, since its last step that went well. */
int64_t cluster_trouble_us(const Simulation *sim, const Node *node)
{
    const Health *health = cluster_health(sim, node);
    int64_t now_us = sim->rig->monotonic_us;
    if (!health->trouble_since_us)
        return 0;
    return (health->is_stalled ? now_us : MIN(now_us, health->trouble_until_us)) -
           health->trouble_since_us;
}

static int64_t note_trouble(Simulation *sim, const Node *node, int64_t duration_us)
{
    Health *health = cluster_health(sim, node);
    int64_t until_us = sim->rig->monotonic_us + duration_us;
    if (!health->trouble_since_us)
        health->trouble_since_us = sim->rig->monotonic_us;
    health->trouble_until_us = MAX(health->trouble_until_us, until_us);
    return until_us;
}

static int64_t pick_trouble_us(Simulation *sim)
{
    return sim_span_us(sim, 0, sim_one_in(sim, 2) ? 5 * DULY_SECOND : LONGEST_TROUBLE_US);
}

static void start(Simulation *sim, int place, EngineOptions options)
{
    Process *process = &options.process;
    process->node = (char *)PLACES[place].node;
    process->host = (char *)PLACES[place].host;
    process->tags = (char *)PLACES[place].tags;
    process->slots = sim->crowd_count && sim_one_in(sim, 3) ? MANY_SLOTS : 1 + sim_pick(sim, 4);
    Node *node = node_start(sim->rig, &options);
    if (sim_one_in(sim, 3))
        node->clock.offset_us += sim_span_us(sim, 0, 2 * DULY_HOUR) - DULY_HOUR;
    /* Only a neighbour can end what outlives its launcher. */
    node->launcher_dies_too = sim->host_count == 1 && sim_one_in(sim, 2);
    Health health = {.started_us = sim->rig->monotonic_us};
    g_ptr_array_add(sim->healths, g_memdup2(&health, sizeof health));
    sim_trace(sim, "process %d starts: a %s on %s", (int)node->process->id,
              PROCESS_ROLE_NAMES[process->role], process->node);
}

static bool has_service(const Simulation *sim, int place)
{
    for (guint i = 0; i < sim->rig->live_nodes->len; i++) {
        const Process *process = ((Node *)sim->rig->live_nodes->pdata[i])->process;
        if (process->role == ROLE_SERVICE && !process->draining && !*process->groups &&
            g_str_equal(process->node, PLACES[place].node))
            return true;
    }
    return false;
}

/* At first one on each host; in the calm, one for each node name that may have runs waiting. */
void cluster_start_services(Simulation *sim)
{
    for (int place = 0; place <= sim->host_count; place++)
        if ((sim->is_calm || place != 1) && !has_service(sim, place))
            start(sim, place, (EngineOptions){0});
    if (sim->is_calm)
        start(sim, 0, (EngineOptions){.process.role = ROLE_TICK});
}

static void start_anywhere(Simulation *sim, EngineOptions options)
{
    if (sim_one_in(sim, 8))
        options.process.groups = "data";
    if (sim->rig->live_nodes->len < MAX_LIVE_PROCESSES)
        start(sim, sim_pick(sim, sim->host_count + 1), options);
}

void event_start_service(Simulation *sim)
{
    if (sim->rig->live_nodes->len <= (guint)sim->host_count)
        start_anywhere(sim, (EngineOptions){0});
}

void event_tick(Simulation *sim)
{
    EngineOptions options = {.process.role = ROLE_TICK};
    options.max_runs = sim_pick(sim, 3);
    options.max_chunks = sim_pick(sim, 3);
    start_anywhere(sim, options);
}

void cluster_kill(Simulation *sim, Node *node)
{
    sim_trace(sim, "process %d is killed", (int)node->process->id);
    sim_count(sim, TALLY_CRASHES);
    cluster_health(sim, node)->died_us = sim->rig->monotonic_us;
    node_kill(node);
}

/* NULL if none is up. Trouble tells most where there is work. */
static Node *pick_node(Simulation *sim)
{
    const GPtrArray *works = sim->rig->going_works;
    const Work *work = works->len ? works->pdata[sim_pick(sim, (int)works->len)] : NULL;
    if (work && !work->node->dead && sim_one_in(sim, 2))
        return work->node;
    const GPtrArray *nodes = sim->rig->live_nodes;
    return nodes->len ? nodes->pdata[sim_pick(sim, (int)nodes->len)] : NULL;
}

void event_crash(Simulation *sim)
{
    Node *node = pick_node(sim);
    if (node)
        cluster_kill(sim, node);
}

void event_shutdown(Simulation *sim)
{
    Node *node = pick_node(sim);
    if (!node || node->stepping)
        return;
    bool aborts = sim_one_in(sim, 3);
    sim_trace(sim, "process %d %s", (int)node->process->id, aborts ? "aborts" : "drains");
    node->process->draining = true;
    if (aborts)
        engine_abort(node->engine, "The service was stopped");
    else
        engine_drain(node->engine);
}

static int64_t begin_freeze(Simulation *sim, const Node *node, const char *where)
{
    int64_t duration_us = pick_trouble_us(sim);
    sim_trace(sim, "process %d freezes %s for %d ms", (int)node->process->id, where,
              (int)(duration_us / DULY_MILLISECOND));
    sim_count(sim, TALLY_FREEZES);
    return note_trouble(sim, node, duration_us);
}

void event_freeze(Simulation *sim)
{
    Node *node = pick_node(sim);
    if (node && !node->stepping)
        node->frozen_until_us = begin_freeze(sim, node, "between steps");
}

static void cut(Simulation *sim, Node *node, int64_t duration_us)
{
    sim_trace(sim, "process %d is cut off for %d ms", (int)node->process->id,
              (int)(duration_us / DULY_MILLISECOND));
    sim_count(sim, TALLY_PARTITIONS);
    node->cut_until_us = note_trouble(sim, node, duration_us);
}

void event_partition(Simulation *sim)
{
    Node *node = pick_node(sim);
    if (node)
        cut(sim, node, pick_trouble_us(sim));
}

void event_outage(Simulation *sim)
{
    int64_t duration_us = pick_trouble_us(sim);
    for (guint i = 0; i < sim->rig->live_nodes->len; i++)
        cut(sim, sim->rig->live_nodes->pdata[i], duration_us);
}

void event_step_node_clock(Simulation *sim)
{
    Node *node = pick_node(sim);
    if (!node || node->stepping)
        return;
    sim_trace(sim, "the clock of process %d steps", (int)node->process->id);
    node->clock.offset_us += sim_span_us(sim, 0, 2 * DULY_HOUR) - DULY_HOUR;
    node->notified = true;
}

/* Steps ahead are under a fifth of the shortest lease or over the longest. One in between can
 * deceive a process that has just started, about an owner that is cut off. */
static int64_t pick_step_us(Simulation *sim)
{
    static const int64_t ranges_s[][2] = {{0, 1}, {25, 90}, {3700, 7200}};
    int size = sim_pick(sim, G_N_ELEMENTS(ranges_s));
    int64_t step_us =
        sim_span_us(sim, ranges_s[size][0] * DULY_SECOND, ranges_s[size][1] * DULY_SECOND);
    /* Back to shortly before the latest time, so that times on record come round again. */
    int64_t behind_us = sim->latest_now - rig_now(sim->rig);
    if (behind_us > DULY_HOUR && !sim_one_in(sim, 4))
        return behind_us - sim_span_us(sim, 0, DULY_MINUTE);
    if (sim_one_in(sim, 2))
        return step_us;
    return sim_one_in(sim, 3) ? -sim_span_us(sim, 0, step_us) : -step_us;
}

void event_step_store_clock(Simulation *sim)
{
    Rig *rig = sim->rig;
    sim->latest_now = MAX(sim->latest_now, rig_now(rig));
    int64_t step_us = pick_step_us(sim);
    int64_t reach_us = ABS(rig_now(rig) + step_us - sim->began_at);
    bool is_too_soon = rig->monotonic_us - sim->clock_stepped_us <= SIM_LONGEST_LEASE_US;
    if (is_too_soon || reach_us > SIM_REACH_S * DULY_SECOND - DULY_HOUR)
        return;
    sim_trace(sim, "the store's clock steps by %d ms", (int)(step_us / DULY_MILLISECOND));
    sim_count(sim, TALLY_CLOCK_STEPS);
    sim->clock_stepped_us = rig->monotonic_us;
    sim->rewinds_from = book_last_write(sim);
    if (sim_one_in(sim, 2))
        rig_step_clocks(rig, step_us);
    else
        rig->store_clock.offset_us += step_us;
}

/* The rest of the world goes on while the node stands in the middle of its step. */
static void stall(Simulation *sim, Node *node, const char *where)
{
    Health *health = cluster_health(sim, node);
    int64_t until_us = begin_freeze(sim, node, where);
    health->is_stalled = health->was_stalled = true;
    sim_pass(sim, until_us - sim->rig->monotonic_us);
    health->is_stalled = false;
    note_trouble(sim, node, 0);
    sim->thawed = node;
}

/* Whether the node is firing a crowd's jobs only as slots come free. */
static bool is_in_crowd(const Simulation *sim, const Node *node)
{
    const Crowd *crowd = &node->engine->crowd;
    int64_t since_due_us = rig_now(sim->rig) - crowd->due_at;
    return crowd->group && since_due_us >= 0 && since_due_us < CROWD_PATIENCE_US;
}

bool cluster_link_holds(void *context, Node *node, LinkPoint point)
{
    static const char *const points[] = {"before a transaction", "at a statement",
                                         "before a commit", "after a commit"};
    Simulation *sim = context;
    if (point == LINK_ANSWER)
        book_follow_clock(sim);
    bool is_cut = node->cut_until_us > sim->rig->monotonic_us;
    double rate =
        sim->mishap_rate / (point == LINK_STATEMENT || !node->scheduler.db->wrote ? 8 : 1);
    if (sim->is_calm || is_cut || g_rand_double(sim->random) >= rate)
        return true;
    if (is_in_crowd(sim, node))
        sim_count(sim, TALLY_CROWD_MISHAPS);
    int kind = sim_pick(sim, 6);
    if (kind == 0 && (point == LINK_BEGIN || point == LINK_ANSWER)) {
        stall(sim, node, points[point]);
        return true;
    }
    sim_trace(sim, "the link of process %d breaks %s", (int)node->process->id, points[point]);
    sim_count(sim, point == LINK_ANSWER ? TALLY_LOST_ANSWERS : TALLY_BROKEN_TRANSACTIONS);
    note_trouble(sim, node, 0);
    if (kind == 1)
        cluster_kill(sim, node);
    else if (kind == 2)
        cut(sim, node, pick_trouble_us(sim));
    return false;
}

void cluster_note_step(void *context, Node *node)
{
    Simulation *sim = context;
    Health *health = cluster_health(sim, node);
    sim_count(sim, TALLY_STEPS);
    if (is_in_crowd(sim, node))
        sim_count(sim, TALLY_CROWD_STEPS);
    if (!node->error && !health->was_stalled)
        health->trouble_since_us = 0;
    health->was_stalled = false;
    sim->thawed = NULL;
}
