/* A process of the rig: what a service or a tick puts around its engine. */
#include "rig.h"

#define DEFAULT_SLOTS 256

static bool can_run(Executor *executor G_GNUC_UNUSED, const Lane *lane)
{
    return g_str_equal(lane->kind, "command") || g_str_equal(lane->kind, "export");
}

static void start(Executor *executor, Call *call)
{
    Node *node = (Node *)executor;
    if (!node->dead)
        work_start(node, call);
}

static void stop(Executor *executor, Call *call)
{
    const Node *node = (Node *)executor;
    for (guint i = 0; i < node->works->len && !node->dead; i++) {
        Work *work = node->works->pdata[i];
        if (work->call == call && work->ending == WORK_GOING)
            work_end(work, WORK_STOPPED);
    }
}

/* Comes too late for work that the launcher has told to stop. */
static void renew(Executor *executor, int64_t monotonic_us)
{
    Node *node = (Node *)executor;
    for (guint i = 0; i < node->works->len && !node->dead; i++) {
        Work *work = node->works->pdata[i];
        int64_t age_us = node->rig->monotonic_us - node->renewed_us;
        if (work->ending == WORK_GOING && age_us >= LEASE_SHARE_UNDISTURBED(work->run->lease_us))
            work_end(work, WORK_EXPIRED);
    }
    node->renewed_us = monotonic_us;
}

static Node *neighbour(Neighbours *neighbours, int64_t process_id)
{
    const Node *self = (Node *)((char *)neighbours - offsetof(Node, neighbours));
    return self->rig->nodes->pdata[process_id - 1];
}

static bool is_alive(Neighbours *neighbours, int64_t process_id)
{
    return !neighbour(neighbours, process_id)->dead;
}

/* Says whether there was none. */
static bool kill_works(const Node *node)
{
    bool found = false;
    for (guint i = 0; i < node->works->len; i++) {
        Work *work = node->works->pdata[i];
        if (work->ending == WORK_GOING) {
            work_end(work, WORK_KILLED);
            found = true;
        }
    }
    return !found;
}

static bool end_leftovers(Neighbours *neighbours, int64_t process_id)
{
    return kill_works(neighbour(neighbours, process_id));
}

static bool link_holds(void *context, LinkPoint point)
{
    Node *node = context;
    const RigHooks *hooks = &node->rig->hooks;
    if (!node->dead && hooks->holds && !hooks->holds(hooks->context, node, point))
        return false;
    return !node->dead && node->cut_until_us <= node->rig->monotonic_us;
}

static void link_notify(void *context)
{
    rig_notify(((Node *)context)->rig);
}

static const char *link_rewrite(void *context, const char *sql)
{
    Node *node = context;
    const RigHooks *hooks = &node->rig->hooks;
    return hooks->rewrite ? hooks->rewrite(hooks->context, node, sql) : sql;
}

static Process *complete_process(const Rig *rig, Process process)
{
    process.id = process.pid = rig->nodes->len + 1;
    process.place = process.host = process.host ? process.host : process.node;
    process.tags = process.tags ? process.tags : "";
    process.groups = process.groups ? process.groups : "";
    process.slots = process.slots ? process.slots : DEFAULT_SLOTS;
    return process_copy(&process);
}

Node *node_start(Rig *rig, const EngineOptions *options)
{
    Node *node = g_new0(Node, 1);
    node->rig = rig;
    node->process = complete_process(rig, options->process);
    node->executor = (Executor){can_run, start, stop, renew};
    node->neighbours = (Neighbours){node->process->place, is_alive, end_leftovers};
    node->clock = rig_clock(rig, rig->store_clock.offset_us);
    node->works = g_ptr_array_new();
    node->notified = true;
    node->scheduler =
        (Scheduler){link_open(rig->db, &(LinkHooks){link_holds, link_notify, link_rewrite, node}),
                    catalog_new(zones_new(rig->zone_folder)), &node->neighbours};
    EngineOptions complete = *options;
    complete.process = *node->process;
    complete.observe = rig->hooks.observe;
    complete.context = rig->hooks.context;
    node->engine = engine_new(&node->scheduler, &node->clock.clock, &node->executor, &complete);
    g_ptr_array_add(rig->nodes, node);
    g_ptr_array_add(rig->live_nodes, node);
    return node;
}

static void free_engine(Node *node)
{
    g_clear_pointer(&node->engine, engine_free);
    g_clear_pointer(&node->scheduler.catalog, catalog_free);
    g_clear_pointer(&node->scheduler.db, db_close);
}

void node_kill(Node *node)
{
    node->dead = true;
    g_ptr_array_remove(node->rig->live_nodes, node);
    if (!node->launcher_dies_too)
        kill_works(node);
    if (!node->stepping)
        free_engine(node);
}

int64_t node_wake_us(const Node *node)
{
    if (node->stepping)
        return DULY_NEVER;
    int64_t wake_us = node->notified ? 0 : engine_wake_at(node->engine) - node->clock.offset_us;
    return MAX(MAX(wake_us, node->frozen_until_us), node->rig->monotonic_us);
}

static void tell_of_ended_works(Node *node)
{
    for (guint i = node->works->len; i-- > 0;) {
        Work *work = node->works->pdata[i];
        if (work->ending != WORK_GOING) {
            work_tell_engine(work);
            g_ptr_array_remove_index(node->works, i);
        }
    }
}

static bool is_done(const Node *node)
{
    bool stays = node->process->role == ROLE_SERVICE && !node->process->draining;
    return !stays && engine_is_idle(node->engine) && !engine_rest_ends_at(node->engine);
}

void node_step(Node *node)
{
    const RigHooks *hooks = &node->rig->hooks;
    tell_of_ended_works(node);
    node->notified = false;
    node->stepping = true;
    g_clear_error(&node->error);
    bool leaves = engine_step(node->engine, &node->error)
                      ? is_done(node)
                      : node->error->code == DULY_ERROR_CONFLICT;
    if (node->error && !leaves && !node->rig->store_may_fail)
        g_assert_cmpstr(node->error->message, ==, LINK_BROKEN);
    if (hooks->stepped)
        hooks->stepped(hooks->context, node);
    if (leaves && !node->error)
        engine_leave(node->engine, NULL);
    node->stepping = false;
    if (leaves || node->dead)
        node_kill(node);
}

void node_free(Node *node)
{
    free_engine(node);
    g_ptr_array_unref(node->works);
    process_free(node->process);
    g_clear_error(&node->error);
    g_free(node);
}
