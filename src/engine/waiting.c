#include "engine/waiting.h"

#include "base/duration.h"
#include "engine/pace.h"
#include "engine/presence.h"
#include "store/offers.h"
#include "store/queue.h"

static char *explain_misfit(const Turn *turn, const Lane *lane, LaneFit fit)
{
    if (fit == FIT_NO_KEY)
        return g_strdup("a node that has the key to the store's secrets");
    if (fit == FIT_WRONG_GROUP)
        return g_strdup_printf("a process that serves the group \"%s\"", lane->group);
    if (fit == FIT_WRONG_EXECUTOR)
        return g_strconcat("a service (executor: service), and ",
                           turn->catalog->settings.service_interval_us == INTERVAL_OFF
                               ? "service.interval is 0"
                               : "none is running",
                           NULL);
    if (*lane->node)
        return g_strdup_printf("the node \"%s\", which is not live", lane->node);
    return g_strdup_printf("a live node that matches its hosts (%s)", lane->hosts);
}

static char *describe_application(const Lane *lane)
{
    GString *text = g_string_new(
        *lane->handler || *lane->values ? "an application" : "the application (executor: app)");
    if (*lane->handler)
        g_string_append_printf(text, " that offers the handler \"%s\"", lane->handler);
    g_auto(GStrv) values = g_strsplit(lane->values, " ", -1);
    for (char **value = values; *value; value++)
        g_string_append_printf(text, "%s ${app.%s}",
                               value > values   ? ","
                               : *lane->handler ? " and supplies"
                                                : " that supplies",
                               *value);
    if (lane->is_checked)
        g_string_append(text, " (not a worker, which cannot check a precondition)");
    return g_string_free(text, FALSE);
}

static char *explain_absent_application(Turn *turn, const Lane *lane)
{
    g_autofree char *wanted = describe_application(lane);
    g_autoptr(GPtrArray) offers = store_offers_list(turn->db, turn->now);
    for (guint i = 0; i < offers->len; i++) {
        const Process *maker = offers->pdata[i];
        if (lane_fit(lane, maker, &turn->catalog->settings) == FIT_GOOD)
            return g_strdup_printf(
                "%s; %s was last seen %s ago", wanted, maker->node,
                duration_format(time_whole_second(MAX(turn->now - maker->seen_at, DULY_SECOND)))
                    .text);
    }
    return g_steal_pointer(&wanted);
}

/* Whether a taker starts runs as soon as it has a slot, and not at its next check. */
static bool is_attentive(const Turn *turn, const Process *taker)
{
    return taker->id && (taker->role == ROLE_WORKER ||
                         pace_interval_us(taker->role, &turn->catalog->settings) != INTERVAL_OFF);
}

/* The taker that fits best, an attentive one before others; NULL if there is none. */
static const Process *best_taker(Turn *turn, const Lane *lane, LaneFit *best)
{
    const GPtrArray *takers = turn_takers(turn);
    const Process *found = NULL;
    *best = FIT_WRONG_EXECUTOR;
    for (guint i = 0; i < takers->len; i++) {
        const Process *taker = takers->pdata[i];
        LaneFit fit = lane_fit(lane, taker, &turn->catalog->settings);
        if (!found || fit > *best ||
            (fit == *best && is_attentive(turn, taker) > is_attentive(turn, found))) {
            found = taker;
            *best = fit;
        }
    }
    return found;
}

char *waiting_find_lack(Turn *turn, const Lane *lane)
{
    LaneFit best;
    best_taker(turn, lane, &best);
    if (best == FIT_GOOD)
        return NULL;
    if (lane_needs_app(lane))
        return best <= FIT_NOT_OFFERED ? explain_absent_application(turn, lane)
                                       : explain_misfit(turn, lane, best);
    if (turn_has_scheduler(turn) ||
        (lane->executor == EXECUTOR_SERVICE && turn->catalog->settings.use_service))
        return explain_misfit(turn, lane, best);
    return *lane->node || *lane->hosts ? explain_misfit(turn, lane, FIT_WRONG_HOST) : NULL;
}

static char *explain_ready(Turn *turn, const Run *run)
{
    g_auto(Lane) lane = lane_parse(run->lane);
    LaneFit fit;
    const Process *taker = best_taker(turn, &lane, &fit);
    if (fit != FIT_GOOD) {
        char *lack = waiting_find_lack(turn, &lane);
        return lack ? lack : g_strconcat("a scheduler: ", turn_explain_no_scheduler(turn), NULL);
    }
    /* In the turn that queues a run, nobody has yet looked for a slot. */
    if (is_attentive(turn, taker) && turn->db->wrote)
        return g_strdup_printf("its turn in the group \"%s\"", lane.group);
    if (is_attentive(turn, taker))
        return g_strdup_printf(
            "a free slot in the group \"%s\" (%" G_GINT64_FORMAT " on %s)", lane.group,
            catalog_group_slots(turn->catalog, lane.group, taker->slots), taker->node);
    if (taker->role == ROLE_APP)
        return g_strconcat("the next check of the application on ", taker->node,
                           turn->catalog->settings.app_interval_us == INTERVAL_OFF
                               ? ", but app.interval is 0"
                               : "",
                           NULL);
    return g_strconcat("the next tick", *lane.node ? " on " : "", lane.node, NULL);
}

static char *explain_earlier_run(Turn *turn, const Run *run)
{
    int64_t id = store_queue_length(turn->db, run->job, run->target).first_id;
    if (id == run->id)
        return g_strdup("another run of the same job to end");
    return g_strdup_printf("run %" G_GINT64_FORMAT " of the same job to end", id);
}

bool waiting_holds_locks(const Run *first)
{
    return first->stage != STAGE_BEHIND_LOCK && (first->attempt_started_at || first->cursor);
}

static char *explain_lock(Turn *turn, const Run *run)
{
    int64_t first_id;
    g_autofree char *name = store_locks_blocker(turn->db, run->id, &first_id);
    if (!name)
        return explain_ready(turn, run);
    g_autoptr(Run) first = turn_find_run(turn, first_id, NULL);
    bool holds = first && waiting_holds_locks(first);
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
