#include "rig.h"

#include "database.h"

/* More in one instant means that an engine never comes to rest. */
#define MAX_STEPS_AT_ONCE 100000

static DulyTime read_wall(const Clock *clock)
{
    const RigClock *self = (const RigClock *)clock;
    return self->rig->monotonic_us + self->offset_us;
}

static int64_t read_monotonic_us(const Clock *clock)
{
    return ((const RigClock *)clock)->rig->monotonic_us;
}

RigClock rig_clock(const Rig *rig, int64_t offset_us)
{
    return (RigClock){{read_wall, read_monotonic_us}, rig, offset_us};
}

Rig *rig_new(DulyTime now)
{
    Rig *rig = g_new0(Rig, 1);
    rig->monotonic_us = DULY_HOUR;
    rig->store_clock = rig_clock(rig, now - rig->monotonic_us);
    rig->db = database_open(&rig->store_clock.clock);
    rig->no_neighbours.place = "the operator's desk";
    rig->desk = (Scheduler){rig->db, catalog_new(zones_new(NULL)), &rig->no_neighbours};
    rig->nodes = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    rig->live_nodes = g_ptr_array_new();
    rig->works = g_ptr_array_new_with_free_func((GDestroyNotify)work_free);
    rig->going_works = g_ptr_array_new();
    return rig;
}

void rig_free(Rig *rig)
{
    g_ptr_array_unref(rig->going_works);
    g_ptr_array_unref(rig->works);
    g_ptr_array_unref(rig->live_nodes);
    g_ptr_array_unref(rig->nodes);
    catalog_free(rig->desk.catalog);
    db_close(rig->db);
    g_free(rig->zone_folder);
    g_free(rig);
}

DulyTime rig_now(const Rig *rig)
{
    return read_wall(&rig->store_clock.clock);
}

void rig_notify(Rig *rig)
{
    for (guint i = 0; i < rig->live_nodes->len; i++) {
        Node *node = rig->live_nodes->pdata[i];
        node->notified |= node->process->role == ROLE_SERVICE;
    }
}

void rig_step_clocks(Rig *rig, int64_t step_us)
{
    rig->store_clock.offset_us += step_us;
    for (guint i = 0; i < rig->live_nodes->len; i++) {
        Node *node = rig->live_nodes->pdata[i];
        node->clock.offset_us += step_us;
        node->notified = true;
    }
}

/* The end of a work or the step of a node. */
typedef struct {
    int64_t at_us;
    Work *work;
    Node *node;
} Event;

/* Of those at one time, ends come first, and the oldest first. */
static Event next_event(const Rig *rig)
{
    Event next = {DULY_NEVER};
    for (guint i = 0; i < rig->going_works->len; i++) {
        Work *work = rig->going_works->pdata[i];
        if (work_deadline_us(work) < next.at_us)
            next = (Event){work_deadline_us(work), .work = work};
    }
    for (guint i = 0; i < rig->live_nodes->len; i++) {
        Node *node = rig->live_nodes->pdata[i];
        int64_t wake_us = node_wake_us(node);
        if (wake_us < next.at_us)
            next = (Event){wake_us, .node = node};
    }
    return next;
}

void rig_pass(Rig *rig, int64_t duration_us)
{
    int64_t until_us = rig->monotonic_us + duration_us;
    int steps_at_once = 0;
    for (Event event; (event = next_event(rig)).at_us <= until_us;) {
        steps_at_once = event.at_us > rig->monotonic_us ? 0 : steps_at_once + 1;
        g_assert_cmpint(steps_at_once, <, MAX_STEPS_AT_ONCE);
        rig->monotonic_us = MAX(rig->monotonic_us, event.at_us);
        if (event.work)
            work_end(event.work,
                     event.work->ends_us <= rig->monotonic_us ? WORK_FINISHED : WORK_EXPIRED);
        else if (event.node)
            node_step(event.node);
        /* A hook may have let time pass in the middle of the step. */
        until_us = MAX(until_us, rig->monotonic_us);
    }
    rig->monotonic_us = until_us;
}
