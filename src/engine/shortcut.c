#include "engine/shortcut.h"

#include "engine/enqueue.h"
#include "engine/fire.h"
#include "store/queue.h"
#include "store/runs.h"

struct Shortcut {
    Claiming *claiming;
    int64_t top_priority;      /* of the jobs that are being fired */
    GHashTable *queued_groups; /* those with a ready run that this process could take */

    /* The lane last asked about, since runs come in streaks. */
    char *lane;
    bool takes_lane;
};

static bool takes_lane(const Turn *turn, Shortcut *shortcut, const char *name)
{
    if (g_strcmp0(shortcut->lane, name) != 0) {
        g_auto(Lane) lane = lane_parse(name);
        shortcut->takes_lane = claim_takes_lane(turn, shortcut->claiming, &lane);
        run_set_text(&shortcut->lane, name);
    }
    return shortcut->takes_lane;
}

static bool is_next_in_line(const Shortcut *shortcut, const Job *job, const JobRecord *record,
                            const Run *run)
{
    bool is_alone = run->trigger == TRIGGER_SCHEDULE && !job->run_on_all && !record->has_live_runs;
    return is_alone && !job->locks[0] && run->priority == shortcut->top_priority &&
           !g_hash_table_contains(shortcut->queued_groups, job->group);
}

bool shortcut_take(Turn *turn, const Job *job, const JobRecord *record, Run **run)
{
    Shortcut *shortcut = turn->shortcut;
    if (!takes_lane(turn, shortcut, (*run)->lane))
        return false;
    if (is_next_in_line(shortcut, job, record, *run) &&
        claim_new_run(turn, shortcut->claiming, job, record, run))
        return true;
    g_hash_table_add(shortcut->queued_groups, g_strdup(job->group));
    return false;
}

static int64_t top_priority(Turn *turn, const GPtrArray *records)
{
    int64_t top = INT64_MIN;
    for (guint i = 0; i < records->len; i++) {
        g_autoptr(Job) job = turn_parse_job(turn, records->pdata[i], NULL);
        top = job ? MAX(top, job->priority) : top;
    }
    return top;
}

static GHashTable *find_queued_groups(Turn *turn, const Claiming *claiming)
{
    GHashTable *groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) names = store_queue_lanes(turn->db);
    for (char **name = names; *name; name++) {
        g_auto(Lane) lane = lane_parse(*name);
        if (claim_takes_lane(turn, claiming, &lane))
            g_hash_table_add(groups, g_strdup(lane.group));
    }
    return groups;
}

/* The store's unique key passes over, in silence, a run whose due time is on record already. */
static void drop_refused_runs(Turn *turn, Claiming *claiming, guint first)
{
    GPtrArray *calls = claiming->calls;
    if (first == calls->len)
        return;
    /* These end a step that has nothing else to do. */
    store_queue_foresee_lanes(turn->db);
    store_queue_foresee_next_events(turn->db);
    if (store_queue_count_claims(turn->db, ((Call *)calls->pdata[first])->run->id) ==
        calls->len - first)
        return;
    for (guint i = calls->len; i-- > first;) {
        const Run *run = ((Call *)calls->pdata[i])->run;
        g_autoptr(Run) stored = store_runs_find(turn->db, run->id);
        if (!stored || stored->token != run->token)
            claim_take_back(claiming, i);
    }
}

void shortcut_fire(Turn *turn, Claiming *claiming, const GPtrArray *records)
{
    if (records->len == 0)
        return;
    g_autoptr(GHashTable) queued_groups = find_queued_groups(turn, claiming);
    Shortcut shortcut = {claiming, top_priority(turn, records), queued_groups};
    guint first = claiming->calls->len;
    turn->shortcut = &shortcut;
    enqueue_foresee(turn, records);
    for (guint i = 0; i < records->len; i++)
        fire_job(turn, records->pdata[i]);
    enqueue_forget(turn);
    turn->shortcut = NULL;
    g_free(shortcut.lane);
    drop_refused_runs(turn, claiming, first);
}
