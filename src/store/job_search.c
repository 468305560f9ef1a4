#include "store/job_search.h"

#include "store/job_texts.h"
#include "store/marks.h"

const char *const JOB_STANDING_NAMES[] = {"on", "off", "paused", "failing", NULL};

/* `last_fell_short` spares looking up the last run of every job. */
#define IS_FAILING                                                                                 \
    "last_fell_short = 1 AND enabled = 1 AND (SELECT state FROM run WHERE run.id = last_run_id)"   \
    " IN ('failed', 'timed_out', 'finished_with_errors')"

#define HAS_STANDING                                                                               \
    " AND " OF_USERS " AND ($2 = '' OR ($2 = 'on' AND enabled = 1 AND paused_until <= $3)"         \
    " OR ($2 = 'off' AND enabled = 0) OR ($2 = 'paused' AND paused_until > $3)"                    \
    " OR ($2 = 'failing' AND " IS_FAILING "))"
#define HAS_TEXT "(SELECT folded FROM job_text WHERE job_text.job = name) LIKE $4" JOB_TEXT_ESCAPE
#define MATCHING HAS_STANDING " AND ($4 = '' OR " HAS_TEXT ")"
#define AMONG(condition)                                                                           \
    "SELECT name FROM job WHERE " condition " AND name > $1" MATCHING " ORDER BY name LIMIT $6"

/* Each names the index that holds such jobs. */
static const char *const BY_STANDING[] = {
    [STANDING_ON] = AMONG("$5 = ''"),
    [STANDING_OFF] = AMONG("$5 = '' AND enabled = 0"),
    [STANDING_PAUSED] = AMONG("$5 = '' AND paused_until > 0"),
    [STANDING_FAILING] = AMONG("$5 = '' AND last_fell_short = 1"),
    [STANDING_ANY] = AMONG("$5 = ''"),
};

static const char BY_MARK[] =
    "SELECT job FROM job_mark WHERE mark = $5 AND job > $1"
    " AND (SELECT 1 FROM job WHERE name = job_mark.job" MATCHING ") = 1 ORDER BY job LIMIT $6";

static const char BY_TEXT[] =
    "SELECT job FROM job_text WHERE $5 = '' AND job > $1 AND folded LIKE $4" JOB_TEXT_ESCAPE
    " AND (SELECT 1 FROM job WHERE name = job_text.job" HAS_STANDING ") = 1 ORDER BY job LIMIT $6";

/* That which goes through the fewest jobs. */
static const char *choose_query(const JobSearch *search, const char *tag)
{
    bool is_common = search->standing == STANDING_ANY || search->standing == STANDING_ON;
    return tag ? BY_MARK : search->text && is_common ? BY_TEXT : BY_STANDING[search->standing];
}

static char **search_among(Db *db, const JobSearch *search, const char *tag, const char *after_name,
                           int64_t limit)
{
    g_autofree char *text = search->text ? job_texts_pattern(search->text) : NULL;
    g_autofree char *mark = tag ? g_strconcat(MARK_TAG, tag, NULL) : NULL;
    const char *standing = JOB_STANDING_NAMES[search->standing];
    return db_query_texts(db, choose_query(search, tag),
                          DB_ARGS(DB_TEXT(after_name), DB_TEXT(standing ? standing : ""),
                                  DB_INT(search->now), DB_TEXT(text ? text : ""),
                                  DB_TEXT(mark ? mark : ""), DB_INT(limit)));
}

static int by_name(const void *one, const void *other, void *context G_GNUC_UNUSED)
{
    return strcmp(one, other);
}

char **store_job_search(Db *db, const JobSearch *search, const char *after_name, int64_t limit)
{
    if (json_array_size(search->tags) == 0)
        return search_among(db, search, NULL, after_name, limit);
    g_autoptr(GTree) found = g_tree_new_full(by_name, NULL, g_free, NULL);
    for (size_t i = 0; i < json_array_size(search->tags); i++) {
        const char *tag = json_string_value(json_array_get(search->tags, i));
        g_autofree char **names = search_among(db, search, tag ? tag : "", after_name, limit);
        for (char **name = names; *name; name++)
            g_tree_insert(found, *name, NULL);
    }
    g_autoptr(GStrvBuilder) first = g_strv_builder_new();
    for (GTreeNode *node = g_tree_node_first(found); node && limit-- > 0;
         node = g_tree_node_next(node))
        g_strv_builder_add(first, g_tree_node_key(node));
    return g_strv_builder_end(first);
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

char **store_job_search_tags(Db *db, size_t limit)
{
    char **tags = store_marks_list(db, MARK_TAG, (int64_t)limit);
    for (char **tag = tags; *tag; tag++)
        memmove(*tag, *tag + strlen(MARK_TAG), strlen(*tag) - strlen(MARK_TAG) + 1);
    return tags;
}
