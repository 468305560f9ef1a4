#include "engine/crowd.h"

#include "engine/fire.h"

/* So many take a few milliseconds, for which the turn holds up other work. */
#define JOBS_READ_AT_ONCE 512

void crowd_clear(Crowd *crowd)
{
    g_clear_pointer(&crowd->jobs, g_ptr_array_unref);
    g_clear_pointer(&crowd->outsiders, g_ptr_array_unref);
    g_free(crowd->group);
    *crowd = (Crowd){0};
}

static bool share_a_queue(const Job *one, const Job *other)
{
    return one->priority == other->priority && g_str_equal(one->group, other->group);
}

/* By majority vote: if most jobs share a queue, it is one of those. */
static const Job *find_typical(const GPtrArray *jobs)
{
    const Job *typical = NULL;
    int lead = 0;
    for (guint i = 0; i < jobs->len; i++) {
        typical = lead > 0 ? typical : jobs->pdata[i];
        lead += share_a_queue(typical, jobs->pdata[i]) ? 1 : -1;
    }
    return typical;
}

static void find_queue(Crowd *crowd, const Turn *turn, const Claiming *claiming)
{
    const Job *typical = find_typical(crowd->jobs);
    g_autoptr(GPtrArray) outsiders = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < crowd->jobs->len && outsiders->len <= JOBS_FOUND_AT_ONCE; i++) {
        const Job *job = crowd->jobs->pdata[i];
        g_auto(Lane) lane = lane_of_job(job);
        if (!share_a_queue(typical, job) || !claim_takes_lane(turn, claiming, &lane))
            g_ptr_array_add(outsiders, g_strdup(job->name));
    }
    if (!typical || outsiders->len > MIN(JOBS_FOUND_AT_ONCE, crowd->jobs->len / 2))
        return;
    crowd->group = g_strdup(typical->group);
    crowd->outsiders = g_steal_pointer(&outsiders);
}

/* Every node prepares every crowd, so one that comes again and again must cost little. */
static GPtrArray *read_page(Crowd *crowd, Turn *turn)
{
    g_autoptr(GPtrArray) named =
        crowd->is_unknown
            ? NULL
            : store_jobs_named_at(turn->db, crowd->due_at, crowd->last_id, JOBS_READ_AT_ONCE);
    for (guint i = 0; named && i < named->len; i++)
        crowd->is_unknown |=
            !catalog_has_job(turn->catalog, ((JobRecord *)named->pdata[i])->definition_id);
    return crowd->is_unknown
               ? store_jobs_due_at(turn->db, crowd->due_at, crowd->last_id, JOBS_READ_AT_ONCE)
               : g_steal_pointer(&named);
}

static void read_more(Crowd *crowd, Turn *turn, const Claiming *claiming)
{
    g_autoptr(GPtrArray) records = read_page(crowd, turn);
    for (guint i = 0; i < records->len; i++) {
        const JobRecord *record = records->pdata[i];
        Job *job = turn_parse_job(turn, record, NULL);
        if (job)
            g_ptr_array_add(crowd->jobs, job);
        crowd->last_id = record->id;
    }
    bool is_whole = records->len < JOBS_READ_AT_ONCE;
    if (is_whole)
        find_queue(crowd, turn, claiming);
    if (is_whole || crowd->jobs->len + JOBS_READ_AT_ONCE > CATALOG_MAX_JOBS)
        g_clear_pointer(&crowd->jobs, g_ptr_array_unref);
}

DulyTime crowd_prepare(Crowd *crowd, Turn *turn, const Claiming *claiming, DulyTime due_at)
{
    if (turn->now < due_at - CROWD_LEAD_US)
        return due_at - CROWD_LEAD_US;
    if (crowd->due_at != due_at) {
        crowd_clear(crowd);
        crowd->due_at = crowd->moved_at = due_at;
        crowd->jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_unref);
    }
    if (crowd->jobs)
        read_more(crowd, turn, claiming);
    return crowd->jobs ? turn->now : due_at;
}

static void fire_outsiders(Crowd *crowd, Turn *turn)
{
    g_autoptr(GPtrArray) names = g_steal_pointer(&crowd->outsiders);
    if (!names || names->len == 0)
        return;
    g_autoptr(GHashTable) records =
        store_jobs_find_many(turn->db, (const char *const *)names->pdata, names->len);
    for (guint i = 0; i < names->len; i++) {
        JobRecord *record = g_hash_table_lookup(records, names->pdata[i]);
        if (record && record->next_due_at <= turn->now)
            fire_job(turn, record);
    }
}

static DulyTime patience_ends_at(const Crowd *crowd)
{
    return MIN(crowd->due_at + CROWD_PATIENCE_US, crowd->moved_at + CROWD_STANDSTILL_US);
}

GPtrArray *crowd_take_due_jobs(Crowd *crowd, Turn *turn, const Claiming *claiming, DulyTime until,
                               int64_t limit)
{
    if (turn->now < crowd->due_at)
        return store_jobs_due(turn->db, until, limit);
    int64_t free_slots = crowd->group ? claim_free_slots(turn, claiming, crowd->group) : 0;
    if (free_slots > 0)
        crowd->moved_at = turn->now;
    if (!crowd->group || turn->now >= patience_ends_at(crowd)) {
        crowd_clear(crowd);
        return store_jobs_due(turn->db, until, limit);
    }
    fire_outsiders(crowd, turn);
    return store_jobs_due_in_brief(turn->db, until, MIN(free_slots, limit));
}

DulyTime crowd_held_until(const Crowd *crowd, const Turn *turn, const Claiming *claiming)
{
    bool awaits_slot = crowd->group && turn->now >= crowd->due_at &&
                       claim_free_slots(turn, claiming, crowd->group) == 0;
    return awaits_slot ? patience_ends_at(crowd) : turn->now;
}
