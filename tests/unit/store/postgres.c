/* What only the PostgreSQL driver has to cope with. */
#include "rig.h"
#include "store/copy.h"

#include <string.h>

static void assert_ended_by_a_waiter(Rig *rig)
{
    g_autoptr(Db) waiter = rig_open(rig);
    waiter->patience_us = 10 * DULY_SECOND;
    begin(waiter, DB_WRITE);
    g_assert_cmpint(store_size(waiter).runs, ==, 0);
    commit(waiter);
    g_assert_false(db_commit(rig->db, false, NULL));

    begin(rig->db, DB_WRITE);
    g_assert_cmpint(store_size(rig->db).runs, ==, 0);
    commit(rig->db);
}

static void a_writer_frozen_between_statements_is_ended(Rig *rig)
{
    begin(rig->db, DB_WRITE);
    add_run(rig->db, 1, "a", STAGE_READY);
    assert_ended_by_a_waiter(rig);
}

/* Enough to leave libpq's buffer, and too little to be waited for. */
static void a_writer_frozen_in_a_pipeline_is_ended(Rig *rig)
{
    g_autoptr(Run) run = new_run(1, "a", STAGE_READY);
    run->message = g_strnfill(100000, 'x');
    begin(rig->db, DB_WRITE);
    store_runs_insert(rig->db, run);
    store_runs_save(rig->db, run);
    assert_ended_by_a_waiter(rig);
}

static void *write_once(void *db)
{
    begin(db, DB_WRITE);
    g_assert_cmpint(store_size(db).runs, ==, 30);
    commit(db);
    return NULL;
}

static void a_slow_writer_that_keeps_going_is_waited_for(Rig *rig)
{
    g_autoptr(Db) waiter = rig_open(rig);
    begin(rig->db, DB_WRITE);
    GThread *thread = g_thread_new(NULL, write_once, waiter);
    for (int64_t id = 1; id <= 30; id++) {
        add_run(rig->db, id, "a", STAGE_READY);
        g_usleep(100 * DULY_MILLISECOND);
    }
    commit(rig->db);
    g_thread_join(thread);
}

static const char COUNT_RUNS[] = "SELECT count(*) FROM run";
static const char ASKED_AT[] =
    "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint + $1";

static void a_foreseen_query_is_answered_with_the_one_before_it(Rig *rig)
{
    db_foresee(rig->db, ASKED_AT, DB_ARGS(DB_INT(0)));
    begin(rig->db, DB_WRITE);
    DulyTime between = g_get_real_time();
    g_assert_cmpint(db_query_integer(rig->db, ASKED_AT, DB_ARGS(DB_INT(0)), DULY_NEVER), <=,
                    between);
    g_assert_cmpint(db_query_integer(rig->db, ASKED_AT, DB_ARGS(DB_INT(0)), 0), >, between);

    db_foresee(rig->db, ASKED_AT, DB_ARGS(DB_INT(0)));
    db_query_integer(rig->db, COUNT_RUNS, DB_NO_ARGS, 0);
    g_assert_cmpint(db_query_integer(rig->db, ASKED_AT, DB_ARGS(DB_INT(-between)), 0), <, DULY_DAY);
    commit(rig->db);
}

static void many_foreseen_queries_get_their_own_answers_whichever_are_asked(Rig *rig)
{
    static const char echo[] = "SELECT $1 || $2::text";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    begin(rig->db, DB_READ);
    for (int i = 0; i < 1000; i++)
        db_foresee(rig->db, echo, DB_ARGS(DB_TEXT(i % 2 ? "odd " : "even "), DB_INT(i / 2)));
    for (int i = 0; i < 1000; i += i / 10 == 60 ? 200 : g_rand_int_range(random, -1, 4)) {
        const char *word = i % 2 ? "odd " : "even ";
        g_autofree char *expected = g_strdup_printf("%s%d", word, i / 2);
        g_autofree char *answer =
            db_query_text(rig->db, echo, DB_ARGS(DB_TEXT(word), DB_INT(i / 2)));
        g_assert_cmpstr(answer, ==, expected);
    }
    commit(rig->db);
}

static void a_foreseen_answer_does_not_outlive_a_write_or_its_transaction(Rig *rig)
{
    db_foresee(rig->db, COUNT_RUNS, DB_NO_ARGS);
    begin(rig->db, DB_WRITE);
    add_run(rig->db, 1, "a", STAGE_READY);
    g_assert_cmpint(db_query_integer(rig->db, COUNT_RUNS, DB_NO_ARGS, -1), ==, 1);
    commit(rig->db);

    db_foresee(rig->db, COUNT_RUNS, DB_NO_ARGS);
    begin(rig->db, DB_WRITE);
    db_execute(rig->db, "DELETE FROM run", DB_NO_ARGS);
    g_assert_cmpint(db_query_integer(rig->db, COUNT_RUNS, DB_NO_ARGS, -1), ==, 0);
    db_foresee(rig->db, COUNT_RUNS, DB_NO_ARGS);
    db_query_integer(rig->db, "SELECT 1", DB_NO_ARGS, 0);
    db_rollback(rig->db);

    begin(rig->db, DB_READ);
    g_assert_cmpint(db_query_integer(rig->db, COUNT_RUNS, DB_NO_ARGS, -1), ==, 1);
    commit(rig->db);
}

static void *foresee_and_count(void *db)
{
    db_foresee(db, COUNT_RUNS, DB_NO_ARGS);
    begin(db, DB_WRITE);
    int64_t count = db_query_integer(db, COUNT_RUNS, DB_NO_ARGS, -1);
    commit(db);
    return GINT_TO_POINTER(count);
}

static void a_query_foreseen_before_a_wait_sees_what_the_holder_wrote(Rig *rig)
{
    g_autoptr(Db) waiter = rig_open(rig);
    begin(rig->db, DB_WRITE);
    GThread *thread = g_thread_new(NULL, foresee_and_count, waiter);
    add_run(rig->db, 1, "a", STAGE_READY);
    /* Longer than a waiter's first try for the lock. */
    g_usleep(400 * DULY_MILLISECOND);
    commit(rig->db);
    g_assert_cmpint(GPOINTER_TO_INT(g_thread_join(thread)), ==, 1);
}

static void a_cancelled_statement_gets_longer_the_next_time(Rig *rig)
{
    static const char slow[] = "SELECT pg_sleep(2.2)";
    rig->db->patience_us = DULY_SECOND;
    for (int attempt = 1; attempt <= 2; attempt++) {
        begin(rig->db, DB_READ);
        db_execute(rig->db, slow, DB_NO_ARGS);
        g_assert_cmpint(db_commit(rig->db, false, NULL), ==, attempt == 2);
    }
}

static void an_upgrade_may_take_longer_than_any_other_statement(Rig *rig)
{
    rig->db->patience_us = DULY_SECOND;
    begin(rig->db, DB_WRITE);
    rig->db->driver->define(rig->db, "PERFORM pg_sleep(2.1);");
    commit(rig->db);
}

static void a_watcher_goes_on_after_losing_its_connection(Rig *rig)
{
    g_autoptr(Db) watcher = rig_open(rig);
    int descriptor = watcher->driver->watch(watcher, NULL);
    begin(rig->db, DB_READ);
    db_execute(rig->db,
               "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
               " WHERE datname = current_database() AND pid <> pg_backend_pid()"
               " AND backend_type = 'client backend'",
               DB_NO_ARGS);
    g_assert_true(db_commit(rig->db, false, NULL));
    g_assert_true(becomes_readable(descriptor, 10000));

    begin(watcher, DB_WRITE);
    commit(watcher);
    watcher->driver->drain(watcher);
    g_assert_false(becomes_readable(descriptor, 0));
    begin(rig->db, DB_WRITE);
    commit(rig->db);
    g_assert_true(becomes_readable(descriptor, 10000));
}

static void a_commit_is_durable_whatever_the_session_says(void)
{
    const char *url = test_postgres_url(POSTGRES_VARIABLE);
    if (!url)
        return;
    g_autofree char *lax = g_strconcat(url, "?options=-csynchronous_commit%3Doff", NULL);
    g_autoptr(Db) db = rig_open(&(Rig){lax});
    begin(db, DB_WRITE);
    g_auto(GStrv) setting = db_query_texts(db, "SHOW synchronous_commit", DB_NO_ARGS);
    g_assert_cmpstr(setting[0], ==, "on");
    commit(db);
}

/* Each names a socket in a folder that cannot exist, or is refused before any connection. */
static void no_message_shows_a_password(void)
{
    static const struct {
        const char *url;
        DulyErrorCode code;
    } cases[] = {
        {"postgresql://me:sesame@/shop?host=/dev/null", DULY_ERROR_UNAVAILABLE},
        {"postgres:///shop?host=/dev/null&password=ses@sesame", DULY_ERROR_UNAVAILABLE},
        {"postgresql://me:sesame%zz@/shop?host=/dev/null", DULY_ERROR_INVALID},
        {"postgresql://me:a@sesame@/shop?host=/dev/null", DULY_ERROR_INVALID},
        {"postgresql://me:sesame/sesame@/shop?host=/dev/null", DULY_ERROR_INVALID},
        {"postgresql://?password=sesame@/?host=/dev/null", DULY_ERROR_INVALID},
        {"postgresql://me:sesame@[::1/shop?host=/dev/null", DULY_ERROR_INVALID},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(postgres_open(cases[i].url, &error));
        g_assert_error(error, DULY_ERROR, (int)cases[i].code);
        g_assert_null(strstr(error->message, "sesame"));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_POSTGRES_TEST(a_writer_frozen_between_statements_is_ended);
    ADD_POSTGRES_TEST(a_writer_frozen_in_a_pipeline_is_ended);
    ADD_POSTGRES_TEST(a_slow_writer_that_keeps_going_is_waited_for);
    ADD_POSTGRES_TEST(a_foreseen_query_is_answered_with_the_one_before_it);
    ADD_POSTGRES_TEST(many_foreseen_queries_get_their_own_answers_whichever_are_asked);
    ADD_POSTGRES_TEST(a_foreseen_answer_does_not_outlive_a_write_or_its_transaction);
    ADD_POSTGRES_TEST(a_query_foreseen_before_a_wait_sees_what_the_holder_wrote);
    ADD_POSTGRES_TEST(a_cancelled_statement_gets_longer_the_next_time);
    ADD_POSTGRES_TEST(an_upgrade_may_take_longer_than_any_other_statement);
    ADD_POSTGRES_TEST(a_watcher_goes_on_after_losing_its_connection);
    ADD_TEST(a_commit_is_durable_whatever_the_session_says);
    ADD_TEST(no_message_shows_a_password);
    return g_test_run();
}
