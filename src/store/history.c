/* Listing runs. Filed runs are found through the index that suits the filter, and the few others
 * are searched one by one.
 *
 * Lists are in the order of ids, which due times follow only roughly. So a period becomes the
 * ranges of ids in which run_block says that it may have runs. */
#include "store/run_columns.h"
#include "store/runs.h"

/* $7 is the key of the index, and ids lie in [$8, $1). */
#define MATCHING                                                                                   \
    " AND last_due_at >= $2 AND coalesce(due_at, 0) <= $3 AND ($4 = '' OR $4 = coalesce(node, "    \
    "''))"                                                                                         \
    " AND ($5 = '' OR $5 LIKE '%,' || state || ',%') "
#define BETWEEN_IDS " AND id + 0 < $1 AND id + 0 >= $8"
#define NEWEST "ORDER BY id + 0 DESC LIMIT $6"

/* Each is worded so that no other index can serve it, even where one job has nearly all the runs.
 */
static const char LIVE[] =
    SELECT_RUNS "WHERE finished_at = 0 AND $7 = ''" BETWEEN_IDS MATCHING NEWEST;
static const char LIVE_OF_JOB[] =
    SELECT_RUNS "WHERE finished_at = 0 AND job = $7" BETWEEN_IDS MATCHING NEWEST;
static const char UNFILED[] =
    SELECT_RUNS "WHERE stage = 'ended' AND $7 IN ('', job)" BETWEEN_IDS MATCHING NEWEST;
static const char FILED_OF_JOB[] =
    SELECT_RUNS "WHERE stage = 'filed' AND (job, id) < ($7, $1) AND job BETWEEN $7 AND $7"
                " AND id + 1 > $8" MATCHING "ORDER BY job DESC, id DESC LIMIT $6";
static const char FILED_IN_STATE[] =
    SELECT_RUNS "WHERE stage = 'filed' AND state = $7" BETWEEN_IDS MATCHING NEWEST;
static const char FILED_ON_NODE[] =
    SELECT_RUNS "WHERE stage = 'filed' AND node = $7" BETWEEN_IDS MATCHING NEWEST;
static const char ANY[] =
    SELECT_RUNS "WHERE id < $1 AND id >= $8 AND $7 = ''" MATCHING "ORDER BY id DESC LIMIT $6";

typedef struct {
    int64_t first, end;
} IdRange;

typedef struct {
    Db *db;
    const RunFilter *filter;
    const char *states; /* ",failed,,missed," */
    GPtrArray *found;   /* newest first, and no more than the limit */
} Search;

static int newest_first(const void *one, const void *other)
{
    int64_t a = (*(Run *const *)one)->id, b = (*(Run *const *)other)->id;
    return (a < b) - (a > b);
}

static void search_in(Search *search, const char *sql, const char *key, IdRange range)
{
    const RunFilter *filter = search->filter;
    GPtrArray *found = search->found;
    if (found->len > 0 && found->len == filter->limit)
        range.first = MAX(range.first, ((Run *)found->pdata[found->len - 1])->id + 1);
    if (range.first >= range.end)
        return;
    DbArguments arguments =
        DB_ARGS(DB_INT(range.end), DB_INT(filter->from), DB_INT(filter->to),
                DB_TEXT(filter->node ? filter->node : ""), DB_TEXT(search->states),
                DB_INT(filter->limit), DB_TEXT(key ? key : ""), DB_INT(range.first));
    g_ptr_array_extend_and_steal(found, store_runs_select(search->db, sql, arguments));
    g_ptr_array_sort(found, newest_first);
    for (guint i = found->len; i-- > 1;)
        if (newest_first(&found->pdata[i], &found->pdata[i - 1]) == 0)
            g_ptr_array_remove_index(found, i);
    g_ptr_array_set_size(found, (int)MIN(found->len, filter->limit));
}

static bool has_period(const RunFilter *filter)
{
    return filter->from > 0 || filter->to != DULY_NEVER;
}

/* Newest first. */
static GArray *ranges_of_period(Db *db, const RunFilter *filter, IdRange all)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(IdRange));
    if (!has_period(filter))
        return g_array_append_val(ranges, all);
    db_query(db,
             "SELECT id FROM run_block WHERE id <= $1 AND last_due_at >= $2 AND first_due_at <= $3"
             " ORDER BY id DESC",
             DB_ARGS(DB_INT(all.end / RUN_BLOCK_IDS), DB_INT(filter->from), DB_INT(filter->to)));
    while (db_next_row(db)) {
        int64_t first = db_integer(db, 0) * RUN_BLOCK_IDS;
        IdRange block = {first, MIN(first + RUN_BLOCK_IDS, all.end)};
        IdRange *last = ranges->len ? &g_array_index(ranges, IdRange, ranges->len - 1) : NULL;
        if (last && last->first == block.end)
            last->first = block.first;
        else
            g_array_append_val(ranges, block);
    }
    return ranges;
}

/* Most runs succeed, so that state narrows less than a node does. */
static void search_filed_range(Search *search, IdRange range)
{
    const RunFilter *filter = search->filter;
    if (filter->node && (!filter->states || filter->states & 1U << RUN_SUCCEEDED)) {
        search_in(search, FILED_ON_NODE, filter->node, range);
        return;
    }
    if (!filter->states)
        search_in(search, ANY, NULL, range);
    for (int state = 0; RUN_STATE_NAMES[state]; state++)
        if (filter->states & 1U << state && run_state_is_final(state))
            search_in(search, FILED_IN_STATE, RUN_STATE_NAMES[state], range);
}

static void search_filed(Search *search, IdRange all)
{
    g_autoptr(GArray) ranges = ranges_of_period(search->db, search->filter, all);
    if (search->filter->job && ranges->len > 0)
        search_in(search, FILED_OF_JOB, search->filter->job,
                  (IdRange){0, g_array_index(ranges, IdRange, 0).end});
    for (guint i = 0; i < ranges->len && !search->filter->job; i++)
        search_filed_range(search, g_array_index(ranges, IdRange, i));
}

GPtrArray *store_runs_list(Db *db, const RunFilter *filter)
{
    g_autoptr(GString) states = g_string_new(NULL);
    bool wants_ended = !filter->states, wants_live = !filter->states;
    for (int state = 0; RUN_STATE_NAMES[state]; state++) {
        if (filter->states & 1U << state) {
            g_string_append_printf(states, ",%s,", RUN_STATE_NAMES[state]);
            *(run_state_is_final(state) ? &wants_ended : &wants_live) = true;
        }
    }
    Search search = {db, filter, states->str,
                     g_ptr_array_new_with_free_func((GDestroyNotify)run_free)};
    IdRange all = {0, filter->before_id ? filter->before_id : INT64_MAX};
    if (!filter->job && !filter->node && !filter->states && !has_period(filter)) {
        search_in(&search, ANY, NULL, all);
        return search.found;
    }
    if (wants_ended) {
        search_filed(&search, all);
        search_in(&search, UNFILED, filter->job, all);
    }
    if (wants_live)
        search_in(&search, filter->job ? LIVE_OF_JOB : LIVE, filter->job, all);
    return search.found;
}
