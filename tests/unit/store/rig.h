/* An empty store of one kind, and rows to put in it. */
#pragma once

#include "store/jobs.h"
#include "store/runs.h"
#include "test_stores.h"
#include "testing.h"

typedef struct {
    char *location;
    char *folder; /* for files; removed afterwards */
    Db *db;       /* migrated, and outside a transaction */
} Rig;

typedef void RigTest(Rig *rig);

/* Registers the test on SQLite, on PostgreSQL and through PgBouncer, or only on some. */
#define ADD_STORE_TEST(function) rig_add_test(#function, function, true, true)
#define ADD_SQLITE_TEST(function) rig_add_test(#function, function, true, false)
#define ADD_POSTGRES_TEST(function) rig_add_test(#function, function, false, true)
void rig_add_test(const char *name, RigTest *test, bool on_sqlite, bool on_postgres);

/* Another connection, or NULL with `error`. */
Db *rig_connect(const Rig *rig, GError **error);

/* Another connection, to a store that has its tables. */
Db *rig_open(const Rig *rig);

DulyTime begin(Db *db, DbAccess access);
void commit(Db *db);

void add_job(Db *db, const char *name, DulyTime next_due_at);

/* Due at `id` seconds. */
Run *new_run(int64_t id, const char *job, RunStage stage);
void add_run(Db *db, int64_t id, const char *job, RunStage stage);

/* Takes an array of Run, and compares its ids with a list such as "3 2 1". */
#define assert_run_ids(runs, expected)                                                             \
    do {                                                                                           \
        g_autofree char *ids = take_run_ids(runs);                                                 \
        g_assert_cmpstr(ids, ==, expected);                                                        \
    } while (0)
char *take_run_ids(GPtrArray *runs);

bool becomes_readable(int descriptor, int timeout_ms);
