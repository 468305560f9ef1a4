#include "engine/edit.h"

#include "engine/audit.h"
#include "engine/ending.h"
#include "engine/enqueue.h"
#include "engine/expectations.h"
#include "engine/fire.h"
#include "engine/followers.h"
#include "engine/reschedule.h"
#include "store/job_texts.h"
#include "store/marks.h"
#include "store/notices.h"
#include "store/queue.h"
#include "store/runs.h"
#include "store/watches.h"

char *edit_definition_text(const Job *job)
{
    if (job->enabled == SWITCH_UNSET)
        return json_to_text(job->definition);
    g_autoptr(json_t) copy = json_copy(job->definition);
    json_object_del(copy, "enabled");
    return json_to_text(copy);
}

static void fire_what_is_owed(Turn *turn, JobRecord *record)
{
    if (record->next_due_at <= turn->now || record->error)
        fire_job(turn, record);
}

static GPtrArray *unstarted_runs(Turn *turn, const JobRecord *record)
{
    GPtrArray *runs =
        record->has_live_runs ? store_queue_of_job(turn->db, record->name) : g_ptr_array_new();
    for (guint i = runs->len; i-- > 0;)
        if (((Run *)runs->pdata[i])->attempt > 0)
            g_ptr_array_remove_index(runs, i);
    return runs;
}

static void skip_unstarted_runs(Turn *turn, const JobRecord *record)
{
    g_autoptr(GPtrArray) runs = unstarted_runs(turn, record);
    for (guint i = 0; i < runs->len; i++)
        if (run_is_automatic(runs->pdata[i]))
            ending_finish(turn, runs->pdata[i], RUN_SKIPPED, "The job was switched off", turn->now);
}

void edit_mark_again(Turn *turn, const JobRecord *record, const GPtrArray *before,
                     const json_t *definition)
{
    g_autoptr(GPtrArray) after = marks_of_job(record, definition);
    store_marks_replace(turn->db, record->name, before, after);
}

bool edit_set_enabled(Turn *turn, JobRecord *record, bool enabled)
{
    if (record->enabled == enabled)
        return false;
    fire_what_is_owed(turn, record);
    audit_note(turn, enabled ? "jobs.enable" : "jobs.disable", record->name, NULL);
    g_autoptr(GPtrArray) marks = marks_of_job(record, NULL);
    record->enabled = enabled;
    edit_mark_again(turn, record, marks, NULL);
    if (enabled) {
        g_autoptr(Job) job = turn_parse_job(turn, record, NULL);
        record->settled_at = MAX(record->settled_at, turn->now);
        if (job)
            reschedule_job(turn, record, job, true);
        else
            fire_job(turn, record); /* notes the error, and when to try again */
    } else {
        record->next_due_at = DULY_NEVER;
    }
    store_jobs_save_schedule(turn->db, record);
    if (!enabled)
        skip_unstarted_runs(turn, record);
    return true;
}

/* Runs that have not started go by the new definition, and keep their places where they can. */
static void requeue_unstarted_runs(Turn *turn, const JobRecord *record, const Job *job,
                                   bool locks_changed)
{
    g_autoptr(GPtrArray) runs = unstarted_runs(turn, record);
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        int64_t position = run->position;
        enqueue_again(turn, run, job, STAGE_READY, 0);
        run->position = position;
        if (locks_changed && run->has_turn)
            ending_make_way(turn, run);
        else
            store_runs_save(turn->db, run);
    }
}

static bool follows_itself(const Job *job)
{
    return timetable_traits(job->timetable) & SCHEDULE_FOLLOWS_RUNS;
}

static void put_followers(Edit *edit, const Job *job, bool is_new)
{
    Db *db = edit->turn->db;
    if (!is_new)
        store_followers_remove(db, job->name);
    for (size_t i = 0; i < job->after_count; i++)
        store_followers_add(db, job->name, job->after[i].job, job->after[i].on);
    if (follows_itself(job))
        store_followers_add(db, job->name, job->name, FOLLOWS_ITSELF);
    edit->touched_followers |= !is_new || job->after_count > 0 || follows_itself(job);
}

static bool member_differs(const json_t *old, const Job *job, const char *key)
{
    const json_t *before = json_object_get(old, key);
    const json_t *after = json_object_get(job->definition, key);
    return before != after && !json_equal(before, after);
}

bool edit_has_time_to_come(const Job *job, DulyTime now, bool within_bounds)
{
    const Timetable *timetable = job->timetable;
    Rhythm rhythm = {.anchor = time_whole_second(now)};
    size_t count = timetable_schedule_count(timetable);
    if (count == 0 || timetable_traits(timetable) & SCHEDULE_AT_BOOT)
        return true;
    if (within_bounds)
        return timetable_next(timetable, &rhythm, now) != DULY_NEVER;
    for (size_t i = 0; i < count; i++)
        if (schedule_next(timetable_schedule(timetable, i), &rhythm, now) != DULY_NEVER)
            return true;
    return false;
}

bool edit_keeps_schedule(const JobRecord *record, const Job *job)
{
    g_autoptr(json_t) old =
        record && !record->refusal ? json_loads(record->definition, 0, NULL) : NULL;
    return !member_differs(old, job, "schedule");
}

void edit_take_version(Turn *turn, JobRecord *record)
{
    int64_t before_id = record->definition_id;
    record->definition_id = turn_take_ticket(turn);
    record->version++;
    record->updated_at = turn->now;
    audit_note_definition(turn, record->name, before_id, record->definition_id);
}

static void define(Edit *edit, JobRecord *record, const Job *job, const char *definition)
{
    Turn *turn = edit->turn;
    bool is_new = record->id == 0;
    g_autoptr(json_t) old =
        is_new || record->refusal ? NULL : json_loads(record->definition, 0, NULL);
    g_autoptr(GPtrArray) marks = is_new ? NULL : marks_of_job(record, old);
    run_set_text(&record->definition, definition);
    run_set_text(&record->error, NULL);
    record->refusal = REFUSED_NOTHING;
    edit_take_version(turn, record);
    record->at_boot = timetable_traits(job->timetable) & SCHEDULE_AT_BOOT;
    reschedule_job(turn, record, job, is_new || member_differs(old, job, "schedule"));
    store_jobs_put(turn->db, record);
    store_job_texts_put(turn->db, record, job->definition);
    edit_mark_again(turn, record, marks, job->definition);
    put_followers(edit, job, is_new);
    expectations_note_job(turn, job, is_new);
    if (!job->is_ping && json_object_get(old, "ping"))
        store_pings_put(turn->db, job->name, NULL);
    requeue_unstarted_runs(turn, record, job,
                           member_differs(old, job, "locks") ||
                               member_differs(old, job, "overlap"));
}

static void create(Edit *edit, const Job *job, const JobOrigin *origin, const char *definition)
{
    g_autoptr(JobRecord) record = g_new0(JobRecord, 1);
    record->name = g_strdup(job->name);
    record->source = g_strdup(origin->source);
    record->creator = g_strdup(origin->creator);
    record->created_at = edit->turn->now;
    record->enabled = job->enabled == SWITCH_UNSET ? origin->starts_enabled && !job->starts_off
                                                   : job->enabled == SWITCH_ON;
    define(edit, record, job, definition);
}

JobChange edit_put_job(Edit *edit, JobRecord *record, const Job *job, const JobOrigin *origin)
{
    Turn *turn = edit->turn;
    g_autofree char *definition = edit_definition_text(job);
    if (!record) {
        create(edit, job, origin, definition);
        return JOB_CREATED;
    }
    bool moved = g_strcmp0(record->source, origin->source) != 0;
    if (moved) {
        audit_note(turn, "jobs.move", record->name,
                   json_pack("{so so}", "from", json_text(record->source), "to",
                             json_text(origin->source)));
        g_autoptr(GPtrArray) marks = marks_of_job(record, NULL);
        run_set_text(&record->source, origin->source);
        edit_mark_again(turn, record, marks, NULL);
    }
    bool redefined = record->refusal || g_strcmp0(record->definition, definition) != 0;
    if (redefined) {
        fire_what_is_owed(turn, record);
        define(edit, record, job, definition);
    } else if (moved) {
        store_jobs_put(turn->db, record);
    }
    bool switched =
        job->enabled != SWITCH_UNSET && edit_set_enabled(turn, record, job->enabled == SWITCH_ON);
    return redefined || switched ? JOB_UPDATED : JOB_UNCHANGED;
}

void edit_remove_job(Edit *edit, JobRecord *record)
{
    Turn *turn = edit->turn;
    fire_what_is_owed(turn, record);
    audit_note_definition(turn, record->name, record->definition_id, 0);
    store_jobs_remove(turn->db, record->name);
    store_job_texts_remove(turn->db, record->name);
    g_autoptr(GPtrArray) marks = marks_of_job(record, NULL);
    store_marks_replace(turn->db, record->name, marks, NULL);
    store_troubles_remove(turn->db, record->name);
    store_followers_remove(turn->db, record->name);
    store_expectations_remove(turn->db, record->name);
    store_pings_put(turn->db, record->name, NULL);
    edit->touched_followers = true;
    if (!record->has_live_runs)
        return;
    g_autoptr(GPtrArray) runs = store_queue_of_job(turn->db, record->name);
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        if (run->attempt == 0 || run->stage == STAGE_ASKING || run->stage == STAGE_ELSEWHERE ||
            run->attempt_started_at == 0)
            ending_cancel(turn, run, "The job was removed");
    }
}

bool edit_finish(Edit *edit, GError **error)
{
    if (!edit->touched_followers)
        return true;
    turn_reload_catalog(edit->turn);
    return followers_check(edit->turn, error);
}
