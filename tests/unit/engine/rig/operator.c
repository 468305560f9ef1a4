#include "operator.h"

#include "engine/edit.h"
#include "store/runs.h"

void operator_begin(Rig *rig, Turn *turn)
{
    g_autoptr(GError) error = NULL;
    turn_begin(turn, &rig->desk, DB_WRITE, &error);
    g_assert_no_error(error);
}

static void commit_quietly(Turn *turn)
{
    g_autoptr(GError) error = NULL;
    turn_commit(turn, &error);
    g_assert_no_error(error);
}

void operator_commit(Rig *rig, Turn *turn)
{
    commit_quietly(turn);
    rig_notify(rig);
}

/* Commits, or rolls back and takes `refusal`. */
static const char *conclude(Rig *rig, Turn *turn, GError *refusal)
{
    if (!refusal) {
        operator_commit(rig, turn);
        return NULL;
    }
    g_assert_no_error(turn->db->failure);
    turn_clear(turn);
    const char *message = g_intern_string(refusal->message);
    g_error_free(refusal);
    return message;
}

static Job *parse_job(Turn *turn, const char *name, const char *definition)
{
    g_autofree char *text = g_strdelimit(g_strdup(definition), "'", '"');
    g_autoptr(json_t) json = json_loads(text, 0, NULL);
    g_assert_nonnull(json);
    g_autoptr(GPtrArray) problems = problems_new();
    JobContext context = catalog_job_context(turn->catalog);
    Job *job = job_parse(name, json, &context, problems);
    if (!job)
        g_error("%s: %s", definition, ((Problem *)problems->pdata[0])->message);
    return job;
}

const char *operator_put(Rig *rig, const char *job, const char *definition)
{
    Turn turn;
    GError *refusal = NULL;
    operator_begin(rig, &turn);
    g_autoptr(Job) parsed = parse_job(&turn, job, definition);
    g_autoptr(JobRecord) record = store_jobs_find(turn.db, job);
    Edit edit = {&turn};
    edit_put_job(&edit, record, parsed, &(JobOrigin){.starts_enabled = true});
    edit_finish(&edit, &refusal);
    return conclude(rig, &turn, refusal);
}

static JobRecord *begin_on_job(Rig *rig, Turn *turn, const char *job)
{
    operator_begin(rig, turn);
    JobRecord *record = job ? store_jobs_find(turn->db, job) : NULL;
    g_assert_true(record || !job);
    return record;
}

const char *operator_remove(Rig *rig, const char *job)
{
    Turn turn;
    GError *refusal = NULL;
    g_autoptr(JobRecord) record = begin_on_job(rig, &turn, job);
    Edit edit = {&turn};
    edit_remove_job(&edit, record);
    edit_finish(&edit, &refusal);
    return conclude(rig, &turn, refusal);
}

void operator_switch(Rig *rig, const char *job, bool enabled)
{
    Turn turn;
    g_autoptr(JobRecord) record = begin_on_job(rig, &turn, job);
    edit_set_enabled(&turn, record, enabled);
    operator_commit(rig, &turn);
}

void operator_pause(Rig *rig, const char *job, DulyTime until)
{
    Turn turn;
    g_autoptr(JobRecord) record = begin_on_job(rig, &turn, job);
    control_pause(&turn, record, until);
    operator_commit(rig, &turn);
}

static GPtrArray *runs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
}

const char *operator_run(Rig *rig, const char *job, ManualRun options)
{
    Turn turn;
    GError *refusal = NULL;
    g_autoptr(JobRecord) record = begin_on_job(rig, &turn, job);
    g_autoptr(GPtrArray) made = runs_new();
    control_run(&turn, record, &options, made, &refusal);
    return conclude(rig, &turn, refusal);
}

const char *operator_skip(Rig *rig, const char *job)
{
    Turn turn;
    GError *refusal = NULL;
    g_autoptr(JobRecord) record = begin_on_job(rig, &turn, job);
    g_autoptr(GPtrArray) made = runs_new();
    control_skip(&turn, record, SKIP_REASON, made, &refusal);
    return conclude(rig, &turn, refusal);
}

const char *operator_backfill(Rig *rig, const char *job, DulyTime from, DulyTime to)
{
    Turn turn;
    GError *refusal = NULL;
    g_autoptr(JobRecord) record = begin_on_job(rig, &turn, job);
    g_autoptr(GPtrArray) made = runs_new();
    control_backfill(&turn, record, from, to, made, &refusal);
    return conclude(rig, &turn, refusal);
}

const char *operator_act(Rig *rig, Act act, int64_t run_id)
{
    Turn turn;
    GError *refusal = NULL;
    operator_begin(rig, &turn);
    g_autoptr(Run) run = turn_find_run(&turn, run_id, &refusal);
    if (run && act == ACT_CANCEL)
        control_cancel(&turn, run, "Cancelled by hand", &refusal);
    else if (run && act == ACT_RETRY)
        control_retry(&turn, run, &refusal);
    else if (run && act == ACT_CONFIRM)
        control_confirm(&turn, run, &refusal);
    else if (run)
        control_reject(&turn, run, "Rejected by hand", &refusal);
    return conclude(rig, &turn, refusal);
}

void operator_set(Rig *rig, const char *section, const char *name, const char *value)
{
    Turn turn;
    operator_begin(rig, &turn);
    store_settings_put(turn.db, section, name, value);
    turn_reload_catalog(&turn);
    operator_commit(rig, &turn);
}

static void begin_reading(Rig *rig, Turn *turn)
{
    g_assert_true(turn_begin(turn, &rig->desk, DB_READ, NULL));
}

static int by_id(const void *a, const void *b)
{
    return (*(Run *const *)a)->id < (*(Run *const *)b)->id ? -1 : 1;
}

GPtrArray *operator_list_runs(Rig *rig, const char *job)
{
    Turn turn;
    begin_reading(rig, &turn);
    GPtrArray *runs =
        store_runs_list(turn.db, &(RunFilter){job, .to = DULY_NEVER, .limit = G_MAXINT});
    commit_quietly(&turn);
    g_ptr_array_sort(runs, by_id);
    return runs;
}

JobRecord *operator_find_job(Rig *rig, const char *job)
{
    Turn turn;
    begin_reading(rig, &turn);
    JobRecord *record = store_jobs_find(turn.db, job);
    commit_quietly(&turn);
    return record;
}

int64_t operator_query(Rig *rig, const char *sql)
{
    Turn turn;
    begin_reading(rig, &turn);
    int64_t value = db_query_integer(turn.db, sql, DB_NO_ARGS, 0);
    commit_quietly(&turn);
    return value;
}
