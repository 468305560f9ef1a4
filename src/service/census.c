#include "service/census.h"

#include "base/json.h"

/* A job that cannot be used speaks for the others only if so many are the same. */
#define MOST_PASSED_OVER 100

static char *ask(Turn *turn, const char *mark, CensusQuestion question, void *context)
{
    g_autoptr(JobRecord) record = NULL;
    g_autoptr(Job) job = NULL;
    for (int i = 0; i < MOST_PASSED_OVER && !job; i++) {
        g_autoptr(GPtrArray) next =
            store_jobs_marked(turn->db, mark, record ? record->name : "", 1);
        if (next->len == 0)
            break;
        job_record_free(record);
        record = g_ptr_array_steal_index(next, 0);
        job = turn_parse_job(turn, record, NULL);
    }
    return record && record->enabled ? question(turn, record, job, context) : NULL;
}

static int by_name(const void *one, const void *other, void *context G_GNUC_UNUSED)
{
    return strcmp(one, other);
}

/* Returns how many jobs have the mark. */
static int64_t gather(Db *db, const char *mark, const char *answer, GTree *first, int shown)
{
    g_auto(GStrv) names = store_marks_first_jobs(db, mark, shown);
    int count = (int)g_strv_length(names);
    for (int i = 0; i < count; i++) {
        if (g_tree_nnodes(first) == shown) {
            const char *last = g_tree_node_key(g_tree_node_last(first));
            if (strcmp(names[i], last) > 0)
                break;
            g_tree_remove(first, last);
        }
        g_tree_insert(first, g_strdup(names[i]), g_strdup(answer));
    }
    return count < shown ? count : store_marks_count_jobs(db, mark);
}

Census census_take(Turn *turn, const char *likeness, CensusQuestion question, void *context,
                   int shown)
{
    Census census = {0, json_object()};
    g_autoptr(GTree) first = g_tree_new_full(by_name, NULL, g_free, g_free);
    g_auto(GStrv) marks = store_marks_list(turn->db, likeness, INT64_MAX);
    for (char **mark = marks; *mark; mark++)
        store_jobs_foresee_marked(turn->db, *mark, "", 1);
    for (char **mark = marks; *mark; mark++) {
        g_autofree char *answer = ask(turn, *mark, question, context);
        census.count += answer ? gather(turn->db, *mark, answer, first, shown) : 0;
    }
    for (GTreeNode *node = g_tree_node_first(first); node; node = g_tree_node_next(node))
        json_object_set_new(census.first, g_tree_node_key(node),
                            json_text(g_tree_node_value(node)));
    return census;
}

void census_clear(Census *census)
{
    json_decref(census->first);
}
