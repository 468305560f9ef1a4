#include "store/uploads.h"

#include "store/runs.h"
#include "store/schema.h"
#include "store/sqlite.h"
#include "test_stores.h"
#include "testing.h"

#define NOW at("2027-03-01T12:00:00Z")

static void begin(Db *db)
{
    DulyTime now;
    g_assert_true(schema_migrate(db, "UTC", NULL));
    g_assert_true(db_begin(db, DB_WRITE, &now, NULL));
}

static void check_round_trip(Db *db)
{
    g_autoptr(GByteArray) sent = g_byte_array_new(), read = g_byte_array_new(),
                          piece = g_byte_array_new();
    g_byte_array_set_size(sent, 2500001);
    for (guint i = 0; i < sent->len; i++)
        sent->data[i] = (guint8)(i % 251);
    store_uploads_begin(db, 1, "ann", NOW);
    Upload draft = store_uploads_find_draft(db, 1);
    store_uploads_append(db, &draft, sent->data, 100);
    store_uploads_append(db, &draft, sent->data + 100, sent->len - 100);
    store_uploads_name(db, 1, "prices");
    g_assert_cmpint(store_uploads_find_draft(db, 1).id, ==, 0);
    g_assert_cmpint(store_uploads_find(db, "prices").size, ==, sent->len);
    do {
        store_uploads_read(db, 1, read->len, piece);
        g_assert_cmpuint(piece->len, <=, 1 << 20);
        g_byte_array_append(read, piece->data, piece->len);
    } while (piece->len > 0);
    g_assert_cmpmem(read->data, read->len, sent->data, sent->len);
}

static void add_run_with_upload(Db *db, int64_t id, DulyTime finished_at)
{
    g_autoptr(Run) run = run_new("stock", TRIGGER_MANUAL, NOW);
    run->id = run->tie = id;
    run->finished_at = finished_at;
    store_runs_insert(db, run);
    store_uploads_begin(db, id, "ann", NOW);
    store_uploads_give_to_run(db, id, id);
}

static void check_sweep(Db *db)
{
    add_run_with_upload(db, 2, 0);
    add_run_with_upload(db, 3, NOW + DULY_DAY);
    add_run_with_upload(db, 4, NOW);
    store_uploads_begin(db, 5, "ann", NOW);
    store_uploads_begin(db, 6, "ann", NOW + DULY_DAY);
    store_uploads_sweep(db, NOW + UPLOAD_KEPT_US + 1);
    g_assert_true(store_uploads_find(db, "prices").is_stored);
    g_assert_true(store_uploads_of_run(db, 2).is_stored && store_uploads_of_run(db, 3).is_stored);
    g_assert_true(store_uploads_of_run(db, 4).id && !store_uploads_of_run(db, 4).is_stored);
    g_assert_true(!store_uploads_find_draft(db, 5).id && store_uploads_find_draft(db, 6).id);
}

static void check_uploads(Db *db)
{
    begin(db);
    check_round_trip(db);
    check_sweep(db);
    g_assert_true(db_commit(db, false, NULL));
}

static void an_upload_comes_back_whole_and_stays_while_it_is_of_use(void)
{
    g_autoptr(Db) db = sqlite_open(":memory:", NULL, &SYSTEM_CLOCK, NULL);
    check_uploads(db);
}

static void the_same_holds_on_postgres(void)
{
    const char *url = test_postgres_url(POSTGRES_VARIABLE);
    g_autoptr(Db) db = url ? postgres_open(url, NULL) : NULL;
    if (url)
        check_uploads(db);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(an_upload_comes_back_whole_and_stays_while_it_is_of_use);
    ADD_TEST(the_same_holds_on_postgres);
    return g_test_run();
}
