#include "store/marks.h"

/* Follows every mark that begins with the same text, since no character is higher. */
#define HIGHEST_TEXT "\xf4\x8f\xbf\xbf"

static bool has_mark(const GPtrArray *marks, const char *mark)
{
    return marks && g_ptr_array_find_with_equal_func((GPtrArray *)marks, mark, g_str_equal, NULL);
}

/* $1 only tells the rows apart, for db_defer. */
static void write_others(Db *db, const char *sql, const char *job, const GPtrArray *marks,
                         const GPtrArray *left_out)
{
    for (guint i = 0; marks && i < marks->len; i++) {
        const char *mark = marks->pdata[i];
        int64_t row = (int64_t)g_str_hash(mark) << 16 ^ g_str_hash(job);
        if (!has_mark(left_out, mark))
            db_defer(db, sql, DB_ARGS(DB_INT(row), DB_TEXT(mark), DB_TEXT(job)));
    }
}

void store_marks_replace(Db *db, const char *job, const GPtrArray *before, const GPtrArray *after)
{
    write_others(db, "DELETE FROM job_mark WHERE (mark, job) IN (VALUES ($2, $3))", job, before,
                 after);
    write_others(db, "INSERT INTO job_mark VALUES ($2, $3) ON CONFLICT DO NOTHING", job, after,
                 before);
}

char **store_marks_list(Db *db, const char *kind, int64_t limit)
{
    g_autofree char *end = g_strconcat(kind, HIGHEST_TEXT, NULL);
    return db_query_texts(
        db,
        "WITH RECURSIVE seen (found) AS ("
        " SELECT (SELECT min(mark) FROM job_mark WHERE mark >= $1) UNION ALL"
        " SELECT (SELECT min(mark) FROM job_mark WHERE mark > found) FROM seen WHERE found < $2)"
        " SELECT found FROM seen WHERE found < $2 LIMIT $3",
        DB_ARGS(DB_TEXT(kind), DB_TEXT(end), DB_INT(limit)));
}

int64_t store_marks_count_jobs(Db *db, const char *mark)
{
    return db_query_integer(db, "SELECT count(*) FROM job_mark WHERE mark = $1",
                            DB_ARGS(DB_TEXT(mark)), 0);
}

char **store_marks_first_jobs(Db *db, const char *mark, int64_t limit)
{
    return db_query_texts(db, "SELECT job FROM job_mark WHERE mark = $1 ORDER BY job LIMIT $2",
                          DB_ARGS(DB_TEXT(mark), DB_INT(limit)));
}

char **store_marks_jobs_from(Db *db, const char *source)
{
    g_autofree char *first = marks_of_source(source);
    g_autofree char *end = g_strconcat(first, HIGHEST_TEXT, NULL);
    return db_query_texts(db,
                          "SELECT job FROM job_mark WHERE mark >= $1 AND mark < $2"
                          " AND (SELECT source FROM job WHERE name = job_mark.job) = $3"
                          " ORDER BY (SELECT id FROM job WHERE name = job_mark.job)",
                          DB_ARGS(DB_TEXT(first), DB_TEXT(end), DB_TEXT(source)));
}
