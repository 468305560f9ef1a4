#include "service/finder.h"

Finder finder_start(Turn *turn)
{
    return (Finder){turn, g_ptr_array_new()};
}

Finder finder_of_page(Turn *turn, const json_t *page)
{
    Finder finder = finder_start(turn);
    const json_t *names = json_object_get(page, "items");
    for (size_t i = 0; i < json_array_size(names); i++)
        g_ptr_array_add(finder.names, (char *)json_string_value(json_array_get(names, i)));
    return finder;
}

void finder_clear(Finder *finder)
{
    g_ptr_array_unref(finder->names);
    g_clear_pointer(&finder->ahead, g_hash_table_unref);
}

/* Editing one job changes another only by making or ending a run, as through `after`. */
static int64_t count_run_events(const Turn *turn)
{
    return turn->head.last_run_id + turn->ended_count;
}

JobRecord *finder_next(Finder *finder)
{
    Turn *turn = finder->turn;
    guint index = finder->next++;
    const char *const *name = (const char *const *)finder->names->pdata + index;
    if (index % JOBS_FOUND_AT_ONCE == 0) {
        g_clear_pointer(&finder->ahead, g_hash_table_unref);
        finder->ahead = store_jobs_find_many(turn->db, name, finder->names->len - index);
        finder->run_events = count_run_events(turn);
    }
    if (finder->run_events != count_run_events(turn))
        return store_jobs_find(turn->db, *name);
    void *record = NULL;
    g_hash_table_steal_extended(finder->ahead, *name, NULL, &record);
    return record;
}
