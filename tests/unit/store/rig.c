#include "rig.h"

#include "store/schema.h"
#include "store/sqlite.h"

#include <poll.h>
#include <unistd.h>

#define MAX_CASES 256

static const struct {
    const char *name, *variable;
} KINDS[] = {{"sqlite", NULL}, {"postgres", POSTGRES_VARIABLE}, {"pgbouncer", PGBOUNCER_VARIABLE}};

typedef struct {
    RigTest *test;
    const char *variable;
} Case;

Db *rig_connect(const Rig *rig, GError **error)
{
    if (postgres_is_url(rig->location))
        return postgres_open(rig->location, error);
    g_autofree char *wake_path = g_strconcat(rig->location, "-wake", NULL);
    return sqlite_open(rig->location, wake_path, &SYSTEM_CLOCK, error);
}

Db *rig_open(const Rig *rig)
{
    g_autoptr(GError) error = NULL;
    Db *db = rig_connect(rig, &error);
    g_assert_no_error(error);
    schema_migrate(db, "UTC", &error);
    g_assert_no_error(error);
    return db;
}

static void remove_folder(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        g_assert_no_errno(unlink(file));
    }
    g_assert_no_errno(rmdir(path));
}

static void run_case(const void *data)
{
    const Case *test_case = data;
    const char *url = test_case->variable ? test_postgres_url(test_case->variable) : NULL;
    if (test_case->variable && !url)
        return;
    g_autofree char *folder = g_dir_make_tmp("duly-store-XXXXXX", NULL);
    g_autofree char *location = url ? g_strdup(url) : g_build_filename(folder, "store.db", NULL);
    Rig rig = {location, folder};
    rig.db = rig_open(&rig);
    test_case->test(&rig);
    db_close(rig.db);
    remove_folder(folder);
}

void rig_add_test(const char *name, RigTest *test, bool on_sqlite, bool on_postgres)
{
    static Case cases[MAX_CASES];
    static size_t count;
    for (size_t i = on_sqlite ? 0 : 1; i < (on_postgres ? G_N_ELEMENTS(KINDS) : 1); i++) {
        g_autofree char *path = g_strdup_printf("/%s/%s", KINDS[i].name, name);
        g_assert_cmpuint(count, <, MAX_CASES);
        cases[count] = (Case){test, KINDS[i].variable};
        g_test_add_data_func(path, &cases[count++], run_case);
    }
}

DulyTime begin(Db *db, DbAccess access)
{
    g_autoptr(GError) error = NULL;
    DulyTime now;
    db_begin(db, access, &now, &error);
    g_assert_no_error(error);
    return now;
}

void commit(Db *db)
{
    g_autoptr(GError) error = NULL;
    db_commit(db, true, &error);
    g_assert_no_error(error);
}

void add_job(Db *db, const char *name, DulyTime next_due_at)
{
    static int64_t last_definition_id;
    store_jobs_put(db, &(JobRecord){.name = (char *)name,
                                    .definition_id = ++last_definition_id,
                                    .definition = "{\"command\":\"true\"}",
                                    .enabled = true,
                                    .next_due_at = next_due_at});
}

Run *new_run(int64_t id, const char *job, RunStage stage)
{
    Run *run = run_new(job, TRIGGER_SCHEDULE, id * DULY_SECOND);
    run->id = run->position = id;
    run->stage = stage;
    run_set_text(&run->lane, "lane");
    if (stage == STAGE_RUNNING)
        run->state = RUN_RUNNING;
    if (stage >= STAGE_ENDED) {
        run->state = RUN_SUCCEEDED;
        run->started_at = run->due_at;
        run->finished_at = run->due_at + id;
    }
    return run;
}

void add_run(Db *db, int64_t id, const char *job, RunStage stage)
{
    g_autoptr(Run) run = new_run(id, job, stage);
    store_runs_insert(db, run);
}

char *take_run_ids(GPtrArray *runs)
{
    GString *ids = g_string_new(NULL);
    for (guint i = 0; i < runs->len; i++)
        g_string_append_printf(ids, "%s%" G_GINT64_FORMAT, i ? " " : "",
                               ((Run *)runs->pdata[i])->id);
    g_ptr_array_unref(runs);
    return g_string_free(ids, FALSE);
}

bool becomes_readable(int descriptor, int timeout_ms)
{
    return poll(&(struct pollfd){descriptor, POLLIN}, 1, timeout_ms) == 1;
}
