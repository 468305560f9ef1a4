#include "engine/waiting.h"

#include "engine/lane.h"
#include "engine/presence.h"
#include "store/queue.h"

static char *explain_misfit(const Lane *lane, LaneFit fit)
{
    if (fit == FIT_NO_KEY)
        return g_strdup("a node that has the key to the store's secrets");
    if (fit == FIT_WRONG_GROUP)
        return g_strdup_printf("a process that serves the group \"%s\"", lane->group);
    if (fit == FIT_WRONG_EXECUTOR)
        return g_strdup("a service (executor: service), and none is running");
    if (*lane->node)
        return g_strdup_printf("the node \"%s\", which is not live", lane->node);
    return g_strdup_printf("a live node that matches its hosts (%s)", lane->hosts);
}

static char *explain_ready(Turn *turn, const Run *run)
{
    g_auto(Lane) lane = lane_parse(run->lane);
    if (*lane.handler)
        return g_strdup_printf("an application that offers the handler \"%s\"", lane.handler);
    if (lane.executor == EXECUTOR_APP)
        return g_strdup("the application (executor: app)");

    const GPtrArray *takers = turn_takers(turn);
    const Settings *settings = &turn->catalog->settings;
    LaneFit best = FIT_WRONG_EXECUTOR;
    bool fits_a_tick = false;
    for (guint i = 0; i < takers->len; i++) {
        const Process *taker = takers->pdata[i];
        LaneFit fit = lane_fit(&lane, taker, settings);
        if (fit == FIT_GOOD && taker->role == ROLE_SERVICE)
            return g_strdup_printf(
                "a free slot in the group \"%s\" (%" G_GINT64_FORMAT " on %s)", lane.group,
                catalog_group_slots(turn->catalog, lane.group, taker->slots), taker->node);
        fits_a_tick |= fit == FIT_GOOD;
        best = MAX(best, fit);
    }
    if (fits_a_tick)
        return g_strconcat("the next tick", *lane.node ? " on " : "", lane.node, NULL);
    if (takers->len > 0 || (lane.executor == EXECUTOR_SERVICE && settings->use_service))
        return explain_misfit(&lane, best);
    if (*lane.node || *lane.hosts)
        return explain_misfit(&lane, FIT_WRONG_HOST);
    return g_strdup("a scheduler: no `duly serve` or `duly tick` is running");
}

static char *explain_earlier_run(Turn *turn, const Run *run)
{
    int64_t id = store_queue_length(turn->db, run->job, run->target).first_id;
    if (id == run->id)
        return g_strdup("another run of the same job to end");
    return g_strdup_printf("run %" G_GINT64_FORMAT " of the same job to end", id);
}

static char *explain_lock(Turn *turn, const Run *run)
{
    int64_t first_id;
    g_autofree char *name = store_locks_blocker(turn->db, run->id, &first_id);
    if (!name)
        return explain_ready(turn, run);
    g_autoptr(Run) first = turn_find_run(turn, first_id, NULL);
    bool holds =
        first && first->stage != STAGE_BEHIND_LOCK && (first->attempt_started_at || first->cursor);
    return g_strdup_printf("the lock \"%s\", which run %" G_GINT64_FORMAT " of %s %s", name,
                           first_id, first ? first->job : "?",
                           holds ? "holds" : "is next in line for");
}

static const char *const SLEEPS[] = {
    [STAGE_PAUSED] = "the end of the pause",
    [STAGE_CLOSED] = "the job's hours to open",
    [STAGE_RESTING] = "its next chunk",
    [STAGE_BACKING_OFF] = "its next attempt",
};

char *waiting_explain(Turn *turn, const Run *run, const Zone *zone)
{
    switch (run->stage) {
    case STAGE_READY:
        return explain_ready(turn, run);
    case STAGE_PAUSED:
    case STAGE_CLOSED:
    case STAGE_RESTING:
    case STAGE_BACKING_OFF:
        if (run->wake_at <= turn->now)
            return explain_ready(turn, run);
        if (run->wake_at > turn->now + 100 * 365 * DULY_DAY)
            return g_strdup(SLEEPS[run->stage]);
        return g_strdup_printf("%s, at %s", SLEEPS[run->stage],
                               zone_format_time(zone, run->wake_at).text);
    case STAGE_LISTENING:
        return run->wake_at == DULY_NEVER
                   ? g_strdup("a ping")
                   : g_strdup_printf("a ping, until %s", zone_format_time(zone, run->wake_at).text);
    case STAGE_BEHIND_RUN:
        return explain_earlier_run(turn, run);
    case STAGE_BEHIND_LOCK:
        return explain_lock(turn, run);
    case STAGE_ASKING:
        return g_strdup_printf("`duly confirm %" G_GINT64_FORMAT
                               "` or `duly reject %" G_GINT64_FORMAT "`",
                               run->id, run->id);
    default:
        return NULL;
    }
}
