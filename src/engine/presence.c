#include "engine/presence.h"

#include "engine/pace.h"
#include "store/offers.h"
#include "store/page_ticks.h"

/* A note is not flushed, so this is how far a loss of power can set a node's last tick back. */
#define TICKS_ONLY_NOTED_US DULY_HOUR

int64_t app_presence_us(const Settings *settings)
{
    return MAX(TICK_PRESENCE_US, MIN(settings->app_interval_us, OFFER_KEPT_US) / 2 * 5);
}

bool process_is_neighbour(const Turn *turn, const Process *process)
{
    return g_str_equal(process->place, turn->neighbours->place);
}

bool process_is_live(const Turn *turn, const Process *process)
{
    if (turn->now - process->seen_at > SILENCE_OF_THE_ABSENT_US)
        return false;
    return !process_is_neighbour(turn, process) ||
           turn->neighbours->is_alive(turn->neighbours, process->id);
}

GPtrArray *turn_nodes(Turn *turn)
{
    Neighbours *neighbours = turn->neighbours;
    GPtrArray *nodes = store_nodes_list(turn->db);
    for (guint i = 0; i < nodes->len && neighbours->noted_tick; i++) {
        NodeRecord *node = nodes->pdata[i];
        DulyTime noted_at = node->ticked_at ? neighbours->noted_tick(neighbours, node->name) : 0;
        if (noted_at > node->ticked_at && noted_at - node->ticked_at < TICKS_ONLY_NOTED_US) {
            node->ticked_at = MIN(noted_at, turn->now);
            node->seen_at = MAX(node->seen_at, node->ticked_at);
        }
    }
    return nodes;
}

bool presence_may_note_tick(Turn *turn, const Process *tick)
{
    g_autoptr(GPtrArray) nodes = turn->neighbours->note_tick ? store_nodes_list(turn->db) : NULL;
    for (guint i = 0; nodes && i < nodes->len; i++) {
        const NodeRecord *node = nodes->pdata[i];
        if (g_str_equal(node->name, tick->node))
            return node->ticked_at <= turn->now &&
                   turn->now - node->ticked_at < TICKS_ONLY_NOTED_US &&
                   g_str_equal(node->tags, tick->tags) && node->tick_lacks_key == tick->lacks_key;
    }
    return false;
}

static void add_applications(Turn *turn)
{
    g_autoptr(GPtrArray) offers =
        store_offers_since(turn->db, turn->now - app_presence_us(&turn->catalog->settings));
    for (guint i = 0; i < offers->len; i++) {
        const Process *maker = offers->pdata[i];
        if (maker->role == ROLE_APP)
            g_ptr_array_add(turn->takers, process_copy(maker));
    }
}

static bool takes_work(const Turn *turn, const Process *process)
{
    bool is_off = process->role == ROLE_SERVICE &&
                  turn->catalog->settings.service_interval_us == INTERVAL_OFF;
    return !process->draining && !is_off && process->role != ROLE_WAIT &&
           process_is_live(turn, process);
}

GPtrArray *turn_takers(Turn *turn)
{
    if (turn->takers)
        return turn->takers;
    turn->takers = store_processes_list(turn->db);
    for (guint i = turn->takers->len; i-- > 0;) {
        Process *process = turn->takers->pdata[i];
        if (!takes_work(turn, process))
            g_ptr_array_remove_index(turn->takers, i);
        else
            store_offers_fill(turn->db, process);
    }
    g_autoptr(GPtrArray) nodes = turn_nodes(turn);
    for (guint i = 0; i < nodes->len; i++) {
        const NodeRecord *node = nodes->pdata[i];
        Process tick = {.node = node->name,
                        .role = ROLE_TICK,
                        .tags = node->tags,
                        .groups = "",
                        .lacks_key = node->tick_lacks_key};
        if (turn->now - node->ticked_at <= TICK_PRESENCE_US)
            g_ptr_array_add(turn->takers, process_copy(&tick));
    }
    add_applications(turn);
    return turn->takers;
}

bool turn_has_scheduler(Turn *turn)
{
    const GPtrArray *takers = turn_takers(turn);
    for (guint i = 0; i < takers->len; i++)
        if (((const Process *)takers->pdata[i])->role != ROLE_WORKER)
            return true;
    return false;
}

static bool has_role(const GPtrArray *processes, ProcessRole role)
{
    for (guint i = 0; i < processes->len; i++)
        if (((const Process *)processes->pdata[i])->role == role)
            return true;
    return false;
}

bool turn_is_driven_by_pages(Turn *turn)
{
    const Settings *settings = &turn->catalog->settings;
    if (settings->app_interval_us == INTERVAL_OFF || has_role(turn_takers(turn), ROLE_SERVICE))
        return false;
    if (turn->now - store_page_ticks_read(turn->db).ticked_at <= OFFER_KEPT_US)
        return true;
    g_autoptr(GPtrArray) offers = store_offers_list(turn->db, turn->now);
    return settings->app_mode == APP_MODE_REQUEST && has_role(offers, ROLE_APP);
}

static int64_t allowance_us(const Process *taker, const Settings *settings)
{
    int64_t interval_us = pace_interval_us(taker->role, settings);
    if (interval_us != INTERVAL_OFF)
        return time_add(OVERDUE_US, MAX(interval_us, 0));
    return taker->role == ROLE_APP ? app_presence_us(settings) : TICK_PRESENCE_US;
}

int64_t turn_overdue_after_us(Turn *turn)
{
    const GPtrArray *takers = turn_takers(turn);
    int64_t least_us = turn_has_scheduler(turn) ? turn->now : OVERDUE_US;
    for (guint i = 0; i < takers->len; i++) {
        const Process *taker = takers->pdata[i];
        if (taker->role != ROLE_WORKER)
            least_us = MIN(least_us, allowance_us(taker, &turn->catalog->settings));
    }
    return least_us;
}

const char *turn_explain_no_scheduler(const Turn *turn)
{
    return turn->catalog->settings.service_interval_us == INTERVAL_OFF
               ? "service.interval is 0, and no tick or application is at work"
               : "no `duly serve` or `duly tick` is running";
}

bool presence_join(Turn *turn, const Process *self, const GPtrArray *processes, GError **error)
{
    for (guint i = 0; i < processes->len; i++) {
        const Process *other = processes->pdata[i];
        if (g_str_equal(other->node, self->node) && !g_str_equal(other->host, self->host) &&
            process_is_live(turn, other))
            return error_set(error, DULY_ERROR_CONFLICT,
                             "the node name \"%s\" is in use on another host (%s); choose another "
                             "with --node or DULY_NODE",
                             self->node, other->host);
    }
    if (self->offer_id)
        store_offers_put(turn->db, self);
    store_processes_put(turn->db, self);
    g_clear_pointer(&turn->takers, g_ptr_array_unref);
    turn->notify = true;
    return true;
}
