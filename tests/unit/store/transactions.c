/* What db.h promises, and copying, on each kind of store. */
#include "rig.h"
#include "store/copy.h"
#include "store/logs.h"
#include "store/schema.h"
#include "store/settings.h"

#include <sys/stat.h>
#include <unistd.h>

#define RACERS 10
#define TURNS_EACH 10

static void a_failure_sticks_until_the_commit_and_spoils_nothing_later(Rig *rig)
{
    static const char never_reached[] = "INSERT INTO setting VALUES ('a', 'b', 'c')";
    Db *db = rig->db;
    begin(db, DB_WRITE);
    add_job(db, "lost", 0);
    db_execute(db, "INSERT INTO setting VALUES ('a', 'b', NULL)", DB_NO_ARGS);
    db_execute(db, never_reached, DB_NO_ARGS);
    g_assert_null(store_jobs_find(db, "lost"));
    g_autoptr(GError) error = NULL;
    g_assert_false(db_commit(db, true, &error));
    g_assert_true(g_regex_match_simple("not.null", error->message, G_REGEX_CASELESS, 0));

    begin(db, DB_WRITE);
    db_execute(db, never_reached, DB_NO_ARGS);
    g_assert_null(store_jobs_find(db, "lost"));
    commit(db);
}

static void a_rollback_undoes_writes_that_were_not_waited_for(Rig *rig)
{
    begin(rig->db, DB_WRITE);
    add_run(rig->db, 1, "a", STAGE_READY);
    db_rollback(rig->db);
    begin(rig->db, DB_WRITE);
    add_run(rig->db, 2, "a", STAGE_READY);
    g_assert_cmpint(store_size(rig->db).runs, ==, 1);
    commit(rig->db);
}

static void a_reader_sees_one_moment_and_waits_for_no_writer(Rig *rig)
{
    g_autoptr(Db) reader = rig_open(rig);
    begin(rig->db, DB_WRITE);
    add_job(rig->db, "a", 0);
    begin(reader, DB_READ);
    g_assert_cmpint(store_size(reader).jobs, ==, 0);
    commit(rig->db);
    g_assert_cmpint(store_size(reader).jobs, ==, 0);
    commit(reader);
}

static void *count_up(void *rig)
{
    g_autoptr(Db) db = rig_open(rig);
    for (int i = 0; i < TURNS_EACH; i++) {
        DulyTime now = begin(db, DB_WRITE);
        StoreHead head = store_head_read(db);
        g_assert_cmpint(now, >=, head.clock_at);
        head.clock_at = now;
        head.last_ticket++;
        store_head_write(db, &head);
        commit(db);
    }
    return NULL;
}

static void racing_writers_make_the_tables_once_and_take_turns(Rig *rig)
{
    g_clear_pointer(&rig->db, db_close);
    if (postgres_is_url(rig->location))
        test_postgres_url(POSTGRES_VARIABLE);
    else
        g_assert_no_errno(unlink(rig->location));
    GThread *threads[RACERS];
    for (int i = 0; i < RACERS; i++)
        threads[i] = g_thread_new(NULL, count_up, rig);
    for (int i = 0; i < RACERS; i++)
        g_thread_join(threads[i]);
    rig->db = rig_open(rig);
    begin(rig->db, DB_READ);
    g_assert_cmpint(store_head_read(rig->db).last_ticket, ==, RACERS * TURNS_EACH);
    commit(rig->db);
}

static void a_writer_out_of_patience_names_the_holder(Rig *rig)
{
    g_autoptr(Db) waiter = rig_open(rig);
    waiter->patience_us = 20 * DULY_MILLISECOND;
    begin(rig->db, DB_WRITE);
    g_autoptr(GError) error = NULL;
    DulyTime now;
    g_assert_false(db_begin(waiter, DB_WRITE, &now, &error));
    g_assert_error(error, DULY_ERROR, DULY_ERROR_BUSY);
    g_autofree char *holder = g_strdup_printf("holding the store \\(.*(pid|duly) %d\\b", getpid());
    g_assert_true(g_regex_match_simple(holder, error->message, 0, 0));
    commit(rig->db);
    begin(waiter, DB_WRITE);
    commit(waiter);
}

static void a_watcher_is_woken_by_a_commit(Rig *rig)
{
    g_autoptr(Db) watcher = rig_open(rig);
    int descriptor = watcher->driver->watch(watcher, NULL);
    for (int i = 0; i < 2; i++) {
        begin(rig->db, DB_WRITE);
        commit(rig->db);
        g_assert_true(becomes_readable(descriptor, 10000));
        watcher->driver->drain(watcher);
        g_assert_false(becomes_readable(descriptor, 0));
    }
}

static void a_newer_store_is_refused(Rig *rig)
{
    begin(rig->db, DB_WRITE);
    db_execute(rig->db, "UPDATE duly_store SET version = version + 1", DB_NO_ARGS);
    commit(rig->db);
    g_autoptr(GError) error = NULL;
    g_assert_false(schema_migrate(rig->db, "UTC", &error));
    g_assert_error(error, DULY_ERROR, DULY_ERROR_CONFLICT);
}

static void add_request(Db *db)
{
    db_execute(db,
               "INSERT INTO inbox (action, name, asked_by, asked_at) VALUES ('run', 'a', 'me', 1)",
               DB_NO_ARGS);
}

static void fill(Db *db, int64_t count)
{
    begin(db, DB_WRITE);
    add_job(db, "a", 0);
    store_settings_put(db, SECTION_CONFIG, "timezone", "Asia/Tokyo");
    for (int64_t id = 1; id <= count; id++) {
        add_run(db, id, "a", STAGE_FILED);
        LogPiece *piece = log_piece_new(id);
        g_byte_array_append(piece->bytes, (const guint8 *)"\0\xff", 2);
        store_logs_put(db, 1, piece);
        log_piece_free(piece);
    }
    commit(db);
}

static void a_backup_copied_back_holds_everything(Rig *rig)
{
    const int64_t count = 600;
    Db *db = rig->db;
    fill(db, count);
    g_autofree char *path = g_build_filename(rig->folder, "backup.db", NULL);
    g_autoptr(GError) error = NULL;
    begin(db, DB_READ);
    store_back_up(db, path, false, &error);
    g_assert_no_error(error);
    g_assert_false(store_back_up(db, path, false, NULL));
    g_assert_true(store_back_up(db, path, true, NULL));
    commit(db);
    struct stat file;
    g_assert_no_errno(stat(path, &file));
    g_assert_cmpuint(file.st_mode & 0777, ==, 0600);

    g_autoptr(Db) backup = rig_open(&(Rig){path});
    begin(backup, DB_WRITE);
    add_request(backup);
    begin(db, DB_WRITE);
    store_copy(backup, db);
    commit(backup);
    add_request(db);
    g_assert_no_error(db->failure);
    g_assert_cmpint(store_size(db).jobs, ==, 1);
    g_assert_cmpint(db_query_integer(db, "SELECT max(id) FROM inbox", DB_NO_ARGS, 0), ==, 2);
    g_assert_cmpint(store_size(db).runs, ==, count);
    g_autoptr(GPtrArray) pieces = store_logs_read(db, 1, 0);
    g_assert_cmpuint(pieces->len, ==, count);
    const GByteArray *last = ((LogPiece *)pieces->pdata[count - 1])->bytes;
    g_assert_cmpmem(last->data, last->len, "\0\xff", 2);
    g_autoptr(json_t) settings = store_settings_list(db, SECTION_CONFIG);
    g_assert_cmpstr(json_member_text(settings, "timezone"), ==, "Asia/Tokyo");
    commit(db);
}

/* Enough of them to go as sets on PostgreSQL, and each row is written three times. */
static void deferred_writes_keep_their_order_and_their_values(Rig *rig)
{
    static const char *const messages[] = {NULL, "", "NULL", "a \"$1\", {b} \\ \xc3\xa9"};
    const int64_t count = 300;
    Db *db = rig->db;
    begin(db, DB_WRITE);
    for (int64_t i = 0; i < 3 * count; i++) {
        g_autoptr(Run) run = new_run(1 + i % count, "a", STAGE_READY);
        run->position = INT64_MIN + i;
        run_set_text(&run->message, messages[(i / count + run->id) % 4]);
        (i < count ? store_runs_insert : store_runs_save)(db, run);
        LogPiece piece = {0, &(GByteArray){(guint8[]){0, (guint8)i}, 2}};
        store_logs_put(db, run->id, &piece);
    }
    for (int64_t i = 2 * count; i < 3 * count; i++) {
        g_autoptr(Run) run = store_runs_find(db, 1 + i % count);
        g_assert_cmpint(run->position, ==, INT64_MIN + i);
        g_assert_cmpstr(run->message, ==, messages[(2 + run->id) % 4]);
        g_autoptr(GPtrArray) pieces = store_logs_read(db, run->id, 0);
        const GByteArray *bytes = ((LogPiece *)pieces->pdata[0])->bytes;
        g_assert_cmpmem(bytes->data, bytes->len, ((guint8[]){0, (guint8)i}), 2);
    }
    commit(db);
}

static off_t size_of(const char *path)
{
    struct stat file;
    g_assert_cmpint(stat(path, &file), ==, 0);
    return file.st_size;
}

static void the_log_is_not_copied_back_beside_a_writer(Rig *rig)
{
    Db *db = rig->db;
    begin(db, DB_WRITE);
    db_execute(db, "INSERT INTO log VALUES (1, 0, zeroblob(2000000))", DB_NO_ARGS);
    commit(db);
    g_autoptr(Db) writer = rig_open(rig);
    begin(writer, DB_WRITE);
    db->driver->tidy(db);
    g_assert_cmpint(size_of(rig->location), <, 2000000);
    commit(writer);
    db->driver->tidy(db);
    g_assert_cmpint(size_of(rig->location), >, 2000000);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_STORE_TEST(a_failure_sticks_until_the_commit_and_spoils_nothing_later);
    ADD_STORE_TEST(a_rollback_undoes_writes_that_were_not_waited_for);
    ADD_STORE_TEST(deferred_writes_keep_their_order_and_their_values);
    ADD_STORE_TEST(a_reader_sees_one_moment_and_waits_for_no_writer);
    ADD_STORE_TEST(racing_writers_make_the_tables_once_and_take_turns);
    ADD_STORE_TEST(a_writer_out_of_patience_names_the_holder);
    ADD_STORE_TEST(a_watcher_is_woken_by_a_commit);
    ADD_STORE_TEST(a_newer_store_is_refused);
    ADD_STORE_TEST(a_backup_copied_back_holds_everything);
    ADD_SQLITE_TEST(the_log_is_not_copied_back_beside_a_writer);
    return g_test_run();
}
