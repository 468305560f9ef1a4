#include "engine/followers.h"

static bool check_leaders_exist(Turn *turn, GError **error)
{
    g_autoptr(GPtrArray) orphans = store_followers_without_leader(turn->db);
    const Follower *first = orphans->len ? orphans->pdata[0] : NULL;
    return !first || error_set(error, DULY_ERROR_INVALID,
                               "job \"%s\" runs after \"%s\", and there would be no such job",
                               first->job, first->leader);
}

static void count_leader(GHashTable *counts, const char *job, int change)
{
    int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, job)) + change;
    if (count > 0)
        g_hash_table_insert(counts, (char *)job, GINT_TO_POINTER(count));
    else
        g_hash_table_remove(counts, job);
}

/* Strikes out each job whose leaders are all struck out. What stays is in a cycle or behind one. */
static bool check_no_cycle(const Catalog *catalog, GError **error)
{
    g_autoptr(GHashTable) leaders_left = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < catalog->followers->len; i++) {
        const Follower *follower = catalog->followers->pdata[i];
        if (follower->outcome != FOLLOWS_ITSELF)
            count_leader(leaders_left, follower->job, 1);
    }
    g_autoptr(GPtrArray) struck = g_ptr_array_new();
    g_autofree char **leaders =
        (char **)g_hash_table_get_keys_as_array(catalog->followers_by_leader, NULL);
    for (char **leader = leaders; *leader; leader++)
        if (!g_hash_table_contains(leaders_left, *leader))
            g_ptr_array_add(struck, *leader);
    for (guint next = 0; next < struck->len; next++) {
        const GPtrArray *list =
            g_hash_table_lookup(catalog->followers_by_leader, struck->pdata[next]);
        for (guint i = 0; list && i < list->len; i++) {
            const Follower *follower = list->pdata[i];
            if (follower->outcome == FOLLOWS_ITSELF)
                continue;
            count_leader(leaders_left, follower->job, -1);
            if (!g_hash_table_contains(leaders_left, follower->job))
                g_ptr_array_add(struck, follower->job);
        }
    }
    g_autoptr(GString) links = g_string_new(NULL);
    for (guint i = 0; i < catalog->followers->len && links->len < 400; i++) {
        const Follower *follower = catalog->followers->pdata[i];
        if (follower->outcome != FOLLOWS_ITSELF &&
            g_hash_table_contains(leaders_left, follower->leader))
            g_string_append_printf(links, "%s\"%s\" after \"%s\"", links->len ? ", " : "",
                                   follower->job, follower->leader);
    }
    return links->len == 0 ||
           error_set(error, DULY_ERROR_INVALID, "`after` would make a cycle: %s", links->str);
}

bool followers_check(Turn *turn, GError **error)
{
    catalog_load_followers(turn->catalog, turn->db);
    return check_leaders_exist(turn, error) && check_no_cycle(turn->catalog, error);
}
