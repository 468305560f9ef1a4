#include "engine/inbox.h"

#include "engine/audit.h"
#include "engine/control.h"
#include "engine/edit.h"
#include "engine/enqueue.h"
#include "engine/fire.h"
#include "store/inbox.h"
#include "store/job_texts.h"
#include "store/marks.h"

/* Puts a job on record that never runs, to show `reason`, until it is put or removed again. */
static void refuse(Edit *edit, JobRecord *record, Refusal refusal, const char *definition,
                   const char *reason)
{
    Turn *turn = edit->turn;
    g_autoptr(GPtrArray) marks = record->id ? marks_of_job(record, NULL) : NULL;
    if (record->id != 0 && !record->refusal) {
        fire_job(turn, record);
        store_followers_remove(turn->db, record->name);
        edit->touched_followers = true;
    }
    if (g_strcmp0(record->definition, definition) != 0) {
        run_set_text(&record->definition, definition);
        edit_take_version(turn, record);
    }
    run_set_text(&record->error, reason);
    record->refusal = refusal;
    record->at_boot = false;
    record->next_due_at = DULY_NEVER;
    store_jobs_put(turn->db, record);
    store_job_texts_put(turn->db, record, NULL);
    edit_mark_again(turn, record, marks, NULL);
}

static JobRecord *new_record(const Turn *turn, const char *name, const char *creator)
{
    JobRecord record = {.name = g_strdup(name),
                        .creator = g_strdup(creator),
                        .created_at = turn->now,
                        .settled_at = turn->now,
                        .enabled = true};
    return g_memdup2(&record, sizeof record);
}

/* Before the edit and not after it, since one job's mistake must not undo the others. */
static bool check_leaders(Turn *turn, const Job *job, GError **error)
{
    for (size_t i = 0; i < job->after_count; i++) {
        const char *leader = job->after[i].job;
        if (g_str_equal(leader, job->name) || store_followers_reach(turn->db, leader, job->name))
            return error_set(error, DULY_ERROR_INVALID,
                             "`after` would make a cycle: \"%s\" after \"%s\", which runs after it",
                             job->name, leader);
        g_autoptr(JobRecord) record = store_jobs_find(turn->db, leader);
        if (!record || record->refusal == REFUSED_REMOVAL)
            return error_set(error, DULY_ERROR_INVALID,
                             "it runs after \"%s\", and there is no such job", leader);
    }
    return true;
}

/* A job counts from now, unless its last time has come while the request was waiting. */
static bool find_start(const Turn *turn, const Job *job, const JobRecord *record, DulyTime asked_at,
                       DulyTime *start, GError **error)
{
    *start = turn->now;
    if (edit_has_time_to_come(job, turn->now, false) || edit_keeps_schedule(record, job))
        return true;
    *start = MIN(asked_at, turn->now);
    return edit_has_time_to_come(job, *start, false) ||
           error_set(error, DULY_ERROR_INVALID, MESSAGE_SCHEDULE_IS_OVER);
}

static void put_as_of(Edit *edit, DulyTime start, JobRecord *record, const Job *job,
                      const char *creator)
{
    Turn *turn = edit->turn;
    DulyTime now = turn->now;
    g_autofree char *source = record ? g_strdup(record->source) : NULL;
    turn->now = start;
    edit_put_job(edit, record, job, &(JobOrigin){source, creator, .starts_enabled = true});
    turn->now = now;
}

static void take_put(Edit *edit, const InboxRequest *request)
{
    Turn *turn = edit->turn;
    g_autoptr(JobRecord) record = store_jobs_find(turn->db, request->name);
    g_autoptr(GError) error = NULL;
    g_autoptr(Job) job = catalog_parse(turn->catalog, request->name, request->definition, &error);
    DulyTime start;
    if (job && find_start(turn, job, record, request->asked_at, &start, &error) &&
        check_leaders(turn, job, &error)) {
        put_as_of(edit, start, record, job, request->asked_by);
        return;
    }
    if (!record)
        record = new_record(turn, request->name, request->asked_by);
    refuse(edit, record, REFUSED_DEFINITION, request->definition, error->message);
}

/* The job that one runs after may have come since, or a cycle may have been broken. */
static void reconsider(Edit *edit, const JobRecord *record)
{
    if (record && record->refusal == REFUSED_DEFINITION && strstr(record->definition, "\"after\""))
        take_put(edit, &(InboxRequest){.name = record->name,
                                       .definition = record->definition,
                                       .asked_at = edit->turn->now});
}

static void take_remove(Edit *edit, const InboxRequest *request)
{
    g_autoptr(JobRecord) record = store_jobs_find(edit->turn->db, request->name);
    if (record)
        edit_remove_job(edit, record);
}

static void take_run(Edit *edit, const InboxRequest *request)
{
    Turn *turn = edit->turn;
    g_autoptr(JobRecord) before = store_jobs_find(turn->db, request->name);
    reconsider(edit, before);
    audit_note(turn, "jobs.run", request->name, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(JobRecord) record = turn_find_job(turn, request->name, &error);
    if (record && control_run(turn, record, &(ManualRun){0}, NULL, &error))
        return;
    g_autoptr(Run) run =
        enqueue_new_run(turn, request->name, TRIGGER_MANUAL, time_whole_second(turn->now), false);
    enqueue_record(turn, run, RUN_SKIPPED, error->message);
}

static void (*const TAKERS[])(Edit *edit, const InboxRequest *request) = {
    [REQUEST_PUT] = take_put,
    [REQUEST_REMOVE] = take_remove,
    [REQUEST_RUN] = take_run,
};

static const Follower *first_follower(const Turn *turn, const char *leader)
{
    const GPtrArray *followers = catalog_followers_of(turn->catalog, turn->db, leader);
    return followers ? followers->pdata[0] : NULL;
}

/* An `after` that names no job would make every later edit fail, so the name stays behind. */
static void keep_name_if_followed(Edit *edit, const InboxRequest *removal)
{
    Turn *turn = edit->turn;
    const Follower *follower = first_follower(turn, removal->name);
    g_autoptr(JobRecord) record = follower ? store_jobs_find(turn->db, removal->name) : NULL;
    if (!follower || record)
        return;
    record = new_record(turn, removal->name, removal->asked_by);
    g_autofree char *reason =
        g_strdup_printf("it was removed, but job \"%s\" still runs after it", follower->job);
    refuse(edit, record, REFUSED_REMOVAL, "{}", reason);
}

static void settle_followers(Edit *edit, const GPtrArray *requests)
{
    Turn *turn = edit->turn;
    g_autoptr(GPtrArray) broken = store_jobs_broken(turn->db);
    for (guint i = 0; i < broken->len; i++)
        reconsider(edit, broken->pdata[i]);
    if (edit->touched_followers)
        turn_reload_catalog(turn);
    for (guint i = 0; i < broken->len; i++) {
        JobRecord *record = broken->pdata[i];
        if (record->refusal == REFUSED_REMOVAL && !first_follower(turn, record->name))
            edit_remove_job(edit, record);
    }
    for (guint i = 0; i < requests->len; i++)
        if (((const InboxRequest *)requests->pdata[i])->action == REQUEST_REMOVE)
            keep_name_if_followed(edit, requests->pdata[i]);
}

void inbox_take(Turn *turn)
{
    Edit edit = {turn};
    g_autoptr(GPtrArray) requests = store_inbox_take(turn->db, INBOX_BATCH);
    Actor actor = {.via = "sql"};
    turn->actor = &actor;
    for (guint i = 0; i < requests->len; i++) {
        const InboxRequest *request = requests->pdata[i];
        actor.name = request->asked_by;
        TAKERS[request->action](&edit, request);
    }
    actor.name = "duly";
    settle_followers(&edit, requests);
    turn->actor = NULL;
    turn->notify = true;
}
