#include "store/schema.h"

#include "store/job_texts.h"
#include "store/marks.h"
#include "store/settings.h"

#define FILL_PAGE 1000

/* Times are microseconds since 1970, with 0 for "not yet" and the largest integer for "never". */
static const char VERSION_1[] =
    "CREATE TABLE duly_store ("
    "  version INTEGER NOT NULL, generation INTEGER NOT NULL, last_run_id INTEGER NOT NULL,"
    "  last_ticket INTEGER NOT NULL, clock_at INTEGER NOT NULL, paused_until INTEGER NOT NULL);"
    "INSERT INTO duly_store VALUES (0, 1, 0, 0, 0, 0);"

    "CREATE TABLE setting ("
    "  section TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL,"
    "  PRIMARY KEY (section, name)) WITHOUT ROWID;"

    "CREATE TABLE definition (id INTEGER PRIMARY KEY, body TEXT NOT NULL);"

    "CREATE TABLE job ("
    "  id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, version INTEGER NOT NULL,"
    "  definition_id INTEGER NOT NULL, source TEXT, creator TEXT, at_boot INTEGER NOT NULL,"
    "  created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL, enabled INTEGER NOT NULL,"
    "  paused_until INTEGER NOT NULL, anchor_at INTEGER NOT NULL, anchor_reset INTEGER NOT NULL,"
    "  last_end_at INTEGER NOT NULL, settled_at INTEGER NOT NULL, next_due_at INTEGER NOT NULL,"
    "  stretch_id INTEGER NOT NULL, stretch_cause INTEGER NOT NULL, error TEXT,"
    "  refusal INTEGER NOT NULL,"
    "  last_run_id INTEGER NOT NULL DEFAULT 0, last_success_at INTEGER NOT NULL DEFAULT 0,"
    "  last_success_end_at INTEGER NOT NULL DEFAULT 0);"
    "CREATE INDEX job_by_due_time ON job (next_due_at, id);"
    "CREATE INDEX job_at_boot ON job (id) WHERE at_boot = 1;"
    "CREATE INDEX job_broken ON job (id) WHERE error IS NOT NULL;"

    "CREATE TABLE inbox ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, action TEXT NOT NULL, name TEXT NOT NULL, body TEXT,"
    "  asked_by TEXT NOT NULL, asked_at INTEGER NOT NULL);"
    "CREATE INDEX inbox_by_name ON inbox (name, id);"

    "CREATE TABLE account ("
    "  email TEXT PRIMARY KEY, role TEXT NOT NULL, password_hash TEXT,"
    "  created_at INTEGER NOT NULL, last_login_at INTEGER NOT NULL) WITHOUT ROWID;"

    "CREATE TABLE credential ("
    "  id INTEGER PRIMARY KEY, kind TEXT NOT NULL, hash TEXT NOT NULL UNIQUE, name TEXT NOT NULL,"
    "  role TEXT, creator TEXT, created_at INTEGER NOT NULL, used_at INTEGER NOT NULL,"
    "  expires_at INTEGER NOT NULL);"
    "CREATE INDEX credential_by_name ON credential (kind, name);"

    "CREATE TABLE tally ("
    "  name TEXT PRIMARY KEY, count INTEGER NOT NULL, expires_at INTEGER NOT NULL) WITHOUT ROWID;"

    "CREATE TABLE audit ("
    "  id INTEGER PRIMARY KEY, made_at INTEGER NOT NULL, actor TEXT NOT NULL, via TEXT NOT NULL,"
    "  origin TEXT, action TEXT NOT NULL, job TEXT, details TEXT, before_id INTEGER NOT NULL,"
    "  after_id INTEGER NOT NULL);"
    "CREATE INDEX audit_by_time ON audit (made_at);"
    "CREATE INDEX audit_by_job ON audit (job, id) WHERE job IS NOT NULL;"
    "CREATE INDEX audit_by_definition ON audit (before_id) WHERE before_id > 0;"

    "CREATE TABLE expectation ("
    "  job TEXT PRIMARY KEY, since INTEGER NOT NULL, looked_at INTEGER NOT NULL,"
    "  look_at INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE INDEX expectation_by_time ON expectation (look_at, job);"

    "CREATE TABLE ping (job TEXT PRIMARY KEY, token TEXT NOT NULL UNIQUE) WITHOUT ROWID;"

    "CREATE TABLE follower ("
    "  job TEXT NOT NULL, leader TEXT NOT NULL, outcome INTEGER NOT NULL,"
    "  PRIMARY KEY (job, leader, outcome)) WITHOUT ROWID;"

    "CREATE TABLE run ("
    "  id INTEGER PRIMARY KEY, job TEXT NOT NULL, target TEXT NOT NULL, origin TEXT NOT NULL,"
    "  dry_run INTEGER NOT NULL, due_at INTEGER NOT NULL, created_at INTEGER NOT NULL,"
    "  tie INTEGER NOT NULL, due_count INTEGER NOT NULL, last_due_at INTEGER NOT NULL,"
    "  state TEXT NOT NULL, stage TEXT NOT NULL, lane TEXT, priority INTEGER NOT NULL,"
    "  position INTEGER NOT NULL, wake_at INTEGER NOT NULL, has_turn INTEGER NOT NULL,"
    "  lock_ticket INTEGER NOT NULL, definition_id INTEGER NOT NULL, node TEXT, pool TEXT,"
    "  process_id INTEGER NOT NULL, token INTEGER NOT NULL, lease_us INTEGER NOT NULL,"
    "  suspected_at INTEGER NOT NULL DEFAULT 0, stop_reason TEXT, attempt INTEGER NOT NULL,"
    "  failures INTEGER NOT NULL, chunk INTEGER NOT NULL, resume_from TEXT,"
    "  confirmed INTEGER NOT NULL, has_files INTEGER NOT NULL, started_at INTEGER NOT NULL,"
    "  attempt_started_at INTEGER NOT NULL, finished_at INTEGER NOT NULL,"
    "  has_warned INTEGER NOT NULL,"
    "  exit_code INTEGER NOT NULL, cpu_us INTEGER NOT NULL, peak_memory_bytes INTEGER NOT NULL,"
    "  log_size INTEGER NOT NULL, message TEXT, progress_done INTEGER NOT NULL,"
    "  progress_total INTEGER NOT NULL, kept_counts TEXT, chunk_counts TEXT,"
    "  kept_error_count INTEGER NOT NULL, error_count INTEGER NOT NULL);"
    /* The promise that a due time makes one run. It only ever grows at its end. The condition is
     * always true, and keeps PostgreSQL from searching all of it for a job. */
    "CREATE UNIQUE INDEX run_once ON run (due_at, job, target, tie)"
    "  /*postgres: WHERE due_at IS NOT NULL :postgres*/;"
    /* These hold live runs only, so history costs the hot path nothing. */
    "CREATE INDEX run_ready ON run (lane, priority DESC, position) WHERE stage = 'ready';"
    "CREATE INDEX run_waking ON run (wake_at, id) WHERE wake_at > 0;"
    "CREATE INDEX run_running ON run (id) WHERE stage = 'running';"
    "CREATE INDEX run_live ON run (job, stage, id) WHERE finished_at = 0;"
    /* Entries by job land all over their index, so a burst enters them afterwards. */
    "CREATE INDEX run_unfiled ON run (id) WHERE stage = 'ended';"
    "CREATE INDEX run_filed ON run (job, id) WHERE stage = 'filed';"
    /* A query that says `id + 0` cannot be served by the primary key instead. */
    "CREATE INDEX run_by_state ON run (state, (id + 0)) WHERE stage = 'filed';"
    "CREATE INDEX run_by_node ON run (node, (id + 0)) WHERE stage = 'filed';"

    /* Bounds on the due times of the filed runs in each block of ids; see history.c. */
    "CREATE TABLE run_block ("
    "  id INTEGER PRIMARY KEY, first_due_at INTEGER NOT NULL, last_due_at INTEGER NOT NULL);"

    "CREATE TABLE attempt ("
    "  run_id INTEGER NOT NULL, number INTEGER NOT NULL, state TEXT NOT NULL, node TEXT,"
    "  started_at INTEGER NOT NULL, finished_at INTEGER NOT NULL, exit_code INTEGER NOT NULL,"
    "  message TEXT, PRIMARY KEY (run_id, number)) WITHOUT ROWID;"

    "CREATE TABLE run_error ("
    "  run_id INTEGER NOT NULL, number INTEGER NOT NULL, message TEXT NOT NULL,"
    "  PRIMARY KEY (run_id, number)) WITHOUT ROWID;"

    "CREATE TABLE log ("
    "  run_id INTEGER NOT NULL, start INTEGER NOT NULL, data BLOB NOT NULL,"
    "  PRIMARY KEY (run_id, start));"

    "CREATE TABLE upload ("
    "  id INTEGER PRIMARY KEY, name TEXT UNIQUE, size INTEGER NOT NULL, creator TEXT NOT NULL,"
    "  created_at INTEGER NOT NULL);"

    "CREATE TABLE upload_piece ("
    "  upload_id INTEGER NOT NULL, start INTEGER NOT NULL, data BLOB NOT NULL,"
    "  PRIMARY KEY (upload_id, start));"

    "CREATE TABLE run_upload (run_id INTEGER PRIMARY KEY, upload_id INTEGER NOT NULL);"
    "CREATE INDEX run_upload_by_upload ON run_upload (upload_id);"

    "CREATE TABLE trouble ("
    "  id INTEGER PRIMARY KEY, job TEXT NOT NULL UNIQUE, since INTEGER NOT NULL,"
    "  remind_at INTEGER NOT NULL, failures INTEGER NOT NULL, skips INTEGER NOT NULL,"
    "  told INTEGER NOT NULL, reminders INTEGER NOT NULL);"

    "CREATE TABLE recipient ("
    "  id TEXT PRIMARY KEY, channel TEXT NOT NULL, address TEXT NOT NULL,"
    "  send_at INTEGER NOT NULL, token INTEGER NOT NULL, attempts INTEGER NOT NULL, error TEXT,"
    "  waiting INTEGER NOT NULL, waiting_capped INTEGER NOT NULL, hour_ends_at INTEGER NOT NULL,"
    "  sent_capped INTEGER NOT NULL, held INTEGER NOT NULL, held_jobs TEXT);"
    "CREATE INDEX recipient_by_time ON recipient (send_at);"

    "CREATE TABLE notice ("
    "  recipient TEXT NOT NULL, id INTEGER NOT NULL, created_at INTEGER NOT NULL,"
    "  is_capped INTEGER NOT NULL, facts TEXT NOT NULL, PRIMARY KEY (recipient, id));"

    "CREATE TABLE mailed ("
    "  run_id INTEGER NOT NULL, message TEXT NOT NULL, fate INTEGER NOT NULL,"
    "  PRIMARY KEY (run_id, message)) WITHOUT ROWID;"

    "CREATE TABLE lock_line ("
    "  name TEXT NOT NULL, ticket INTEGER NOT NULL, run_id INTEGER NOT NULL,"
    "  PRIMARY KEY (name, ticket)) WITHOUT ROWID;"
    "CREATE INDEX lock_line_by_run ON lock_line (run_id);"

    "CREATE TABLE node ("
    "  name TEXT PRIMARY KEY, tags TEXT NOT NULL, boot TEXT, seen_at INTEGER NOT NULL,"
    "  ticked_at INTEGER NOT NULL, tick_lacks_key INTEGER NOT NULL) WITHOUT ROWID;"

    "CREATE TABLE process ("
    "  id INTEGER PRIMARY KEY, node TEXT NOT NULL, role TEXT NOT NULL, host TEXT NOT NULL,"
    "  place TEXT NOT NULL, pid INTEGER NOT NULL, tags TEXT NOT NULL, pools TEXT NOT NULL,"
    "  slots INTEGER NOT NULL, draining INTEGER NOT NULL, started_at INTEGER NOT NULL,"
    "  seen_at INTEGER NOT NULL, lacks_key INTEGER NOT NULL);";

static const char VERSION_2[] =
    "ALTER TABLE job ADD COLUMN last_fell_short INTEGER NOT NULL DEFAULT 0;"
    "UPDATE job SET last_fell_short = 1"
    "  WHERE (SELECT state FROM run WHERE run.id = last_run_id) <> 'succeeded';"
    "CREATE INDEX job_fallen_short ON job (name) WHERE last_fell_short = 1;"
    "CREATE INDEX job_off ON job (name) WHERE enabled = 0;"
    "CREATE INDEX job_paused ON job (name) WHERE paused_until > 0;"
    "CREATE TABLE job_mark ("
    "  mark TEXT NOT NULL, job TEXT NOT NULL, PRIMARY KEY (mark, job)) WITHOUT ROWID;"
    "ALTER TABLE expectation ADD COLUMN was_unmet INTEGER NOT NULL DEFAULT 1;"
    "CREATE INDEX expectation_unmet ON expectation (job) WHERE was_unmet = 1;"
    "CREATE INDEX run_behind ON run (job) WHERE stage = 'behind_run';"
    "ALTER TABLE process ADD COLUMN offer_id INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE credential ADD COLUMN handlers TEXT;"
    "CREATE TABLE worker_call ("
    "  run_id INTEGER PRIMARY KEY, started_at INTEGER NOT NULL, last_report INTEGER NOT NULL,"
    "  is_received INTEGER NOT NULL);"
    "CREATE TABLE offer ("
    "  id INTEGER PRIMARY KEY, node TEXT NOT NULL, role TEXT NOT NULL, tags TEXT NOT NULL,"
    "  pools TEXT NOT NULL, seen_at INTEGER NOT NULL, lacks_key INTEGER NOT NULL,"
    "  body TEXT NOT NULL);";

static const char VERSION_3[] =
    "CREATE TABLE job_text (job TEXT PRIMARY KEY, folded TEXT NOT NULL) WITHOUT ROWID;";

/* Step N makes version N + 1. A step that has been released never changes. */
static const char *const STEPS[] = {VERSION_1, VERSION_2, VERSION_3};

int64_t schema_version(void)
{
    return G_N_ELEMENTS(STEPS);
}

static int64_t stored_version(Db *db)
{
    if (!db->driver->has_table(db, "duly_store"))
        return 0;
    int64_t version = db_query_integer(db, "SELECT version FROM duly_store", DB_NO_ARGS, 0);
    schema_check_version(db, version);
    return version;
}

void schema_check_version(Db *db, int64_t version)
{
    if (version > schema_version())
        db_fail(db, DULY_ERROR_CONFLICT,
                "the store has format %" G_GINT64_FORMAT ", newer than this Duly's "
                "%" G_GINT64_FORMAT "; upgrade Duly",
                version, schema_version());
}

static void fill_for_job(Db *db, const JobRecord *record, int64_t old_version)
{
    if (old_version < 2) {
        g_autoptr(GPtrArray) marks = marks_of_job(record, NULL);
        store_marks_replace(db, record->name, NULL, marks);
    }
    if (old_version < 3)
        store_job_texts_put(db, record, NULL);
}

/* Those whose rows follow from the jobs' by rules that SQL cannot apply. */
static void fill_new_tables(Db *db, int64_t old_version)
{
    g_autoptr(GPtrArray) page = store_jobs_page(db, "", FILL_PAGE);
    while (page->len > 0) {
        for (guint i = 0; i < page->len; i++)
            fill_for_job(db, page->pdata[i], old_version);
        g_autoptr(GPtrArray) last = page;
        page = store_jobs_page(db, ((JobRecord *)last->pdata[last->len - 1])->name, FILL_PAGE);
    }
}

static bool take_steps(Db *db, const char *timezone, SchemaGuard *guard, void *context,
                       GError **error)
{
    DulyTime now;
    if (!db_begin(db, DB_WRITE, &now, error))
        return false;
    int64_t version = stored_version(db);
    if (version == schema_version())
        return db_commit(db, false, error);
    if (guard && version > 0 && !db->failure)
        guard(db, now, context);
    for (int64_t step = version; step < schema_version() && !db->failure; step++)
        db->driver->define(db, STEPS[step]);
    if (db->driver->finish_schema && !db->failure)
        db->driver->finish_schema(db);
    if (version > 0)
        fill_new_tables(db, version);
    if (version == 0)
        store_settings_put(db, SECTION_CONFIG, "timezone", timezone);
    db_execute(db, "UPDATE duly_store SET version = $1", DB_ARGS(DB_INT(schema_version())));
    return db_commit(db, false, error);
}

bool schema_migrate(Db *db, const char *timezone, GError **error)
{
    return schema_migrate_guarded(db, timezone, NULL, NULL, error);
}

bool schema_migrate_guarded(Db *db, const char *timezone, SchemaGuard *guard, void *context,
                            GError **error)
{
    DulyTime now;
    if (!db_begin(db, DB_READ, &now, error))
        return false;
    int64_t version = stored_version(db);
    if (!db_commit(db, false, error))
        return false;
    if (version == schema_version() || take_steps(db, timezone, guard, context, error))
        return true;
    if (version > 0)
        g_prefix_error(error, "cannot upgrade the store from format %" G_GINT64_FORMAT ": ",
                       version);
    return false;
}
