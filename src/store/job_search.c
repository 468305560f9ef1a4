#include "store/job_search.h"

#include "base/json.h"
#include "model/job.h"

const char *const JOB_STANDING_NAMES[] = {"on", "off", "paused", "failing", NULL};

#define OF_USERS "name <> '" HOUSEKEEPING_JOB "'"
#define BODY "(SELECT body FROM definition WHERE definition.id = job.definition_id)"
#define TAGS_KEY "\"tags\":["

/* `last_fell_short` spares looking up the last run of every job. */
#define IS_FAILING                                                                                 \
    "last_fell_short = 1 AND enabled = 1 AND (SELECT state FROM run WHERE run.id = last_run_id)"   \
    " IN ('failed', 'timed_out', 'finished_with_errors')"

/* A pattern for LIKE that finds the text within JSON. The databases lower only ASCII, and JSON
 * escapes some of that, so all but the plainest characters become wildcards. */
static char *pattern_near(const char *text)
{
    GString *pattern = g_string_new("%");
    for (; text && *text; text++)
        if (g_ascii_isalnum(*text) || strchr("-_. ", *text))
            g_string_append_c(pattern, g_ascii_tolower(*text));
        else if (pattern->str[pattern->len - 1] != '%')
            g_string_append_c(pattern, '%');
    return g_string_free(g_string_append_c(pattern, '%'), FALSE);
}

char **store_job_search(Db *db, const JobSearch *search, const char *after_name, int64_t limit)
{
    g_autofree char *text = pattern_near(search->text), *tag = pattern_near(search->tag);
    g_autofree char *tags = search->needs_tags ? g_strconcat("%" TAGS_KEY, tag, NULL) : NULL;
    const char *standing = JOB_STANDING_NAMES[search->standing];
    return db_query_texts(
        db,
        "SELECT name FROM job WHERE name > $1 AND " OF_USERS
        " AND ($2 = '' OR ($2 = 'on' AND enabled = 1 AND paused_until <= $3)"
        " OR ($2 = 'off' AND enabled = 0) OR ($2 = 'paused' AND paused_until > $3)"
        " OR ($2 = 'failing' AND " IS_FAILING "))"
        " AND ($4 = '' OR lower(name) LIKE $4 OR lower(" BODY ") LIKE $4)"
        " AND ($5 = '' OR lower(" BODY ") LIKE $5) ORDER BY name LIMIT $6",
        DB_ARGS(DB_TEXT(after_name), DB_TEXT(standing ? standing : ""), DB_INT(search->now),
                DB_TEXT(search->text ? text : ""), DB_TEXT(tags ? tags : ""), DB_INT(limit)));
}

int64_t store_job_search_count_failing(Db *db)
{
    return db_query_integer(db, "SELECT count(*) FROM job WHERE " OF_USERS " AND " IS_FAILING,
                            DB_NO_ARGS, 0);
}

char **store_job_search_failing(Db *db, int64_t limit)
{
    return db_query_texts(db,
                          "SELECT name FROM job WHERE " OF_USERS " AND " IS_FAILING
                          " ORDER BY last_run_id DESC LIMIT $1",
                          DB_ARGS(DB_INT(limit)));
}

char **store_job_search_upcoming(Db *db, DulyTime now, int64_t limit)
{
    return db_query_texts(db,
                          "SELECT name FROM job WHERE next_due_at < $1 AND enabled = 1"
                          " AND paused_until <= $2 AND error IS NULL AND " OF_USERS
                          " ORDER BY next_due_at, id LIMIT $3",
                          DB_ARGS(DB_INT(DULY_NEVER), DB_INT(now), DB_INT(limit)));
}

/* The text of the only list of tags in a definition, or NULL if that is in doubt: arguments can
 * have such a key too. */
static char *only_tag_list(const char *body)
{
    const char *start = strstr(body, TAGS_KEY), *end = start ? strstr(start, "\"]") : NULL;
    return end && !strstr(start + 1, TAGS_KEY) ? g_strndup(start, end - start) : NULL;
}

/* Many jobs have the same list, so only a definition with a new one is parsed. */
static void gather_tags(const char *body, GHashTable *known_lists, GTree *tags, size_t limit)
{
    g_autofree char *list = only_tag_list(body);
    if ((size_t)g_tree_nnodes(tags) >= limit || (list && g_hash_table_contains(known_lists, list)))
        return;
    g_autoptr(json_t) definition = json_loads(body, 0, NULL);
    const json_t *own = json_object_get(definition, "tags");
    for (size_t i = 0; i < json_array_size(own) && (size_t)g_tree_nnodes(tags) < limit; i++)
        if (json_is_string(json_array_get(own, i)))
            g_tree_insert(tags, g_strdup(json_string_value(json_array_get(own, i))), NULL);
    if (own && list)
        g_hash_table_add(known_lists, g_steal_pointer(&list));
}

static int compare_tags(const void *one, const void *other, void *context G_GNUC_UNUSED)
{
    return strcmp(one, other);
}

char **store_job_search_tags(Db *db, size_t limit)
{
    g_autoptr(GHashTable) lists = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GTree) tags = g_tree_new_full(compare_tags, NULL, g_free, NULL);
    db_query(db,
             "SELECT body FROM job JOIN definition ON definition.id = definition_id"
             " WHERE body LIKE '%" TAGS_KEY "%' AND " OF_USERS,
             DB_NO_ARGS);
    while (db_next_row(db))
        gather_tags(db_text(db, 0), lists, tags, limit);
    g_autoptr(GStrvBuilder) sorted = g_strv_builder_new();
    for (GTreeNode *node = g_tree_node_first(tags); node; node = g_tree_node_next(node))
        g_strv_builder_add(sorted, g_tree_node_key(node));
    return g_strv_builder_end(sorted);
}
