#include "engine/reschedule.h"

#include "engine/fire.h"
#include "store/marks.h"
#include "store/nodes.h"
#include "store/notices.h"
#include "store/queue.h"
#include "store/runs.h"
#include "store/watches.h"

/* Further times that are on record are passed over when they come, by the store's unique key. */
#define MAX_PASSED_OVER 100

static void note_zone(Turn *turn, const Zone *zone)
{
    const char *name = zone_name(zone);
    if (json_object_get(turn->catalog->zone_prints, name))
        return;
    g_autofree char *print = catalog_zone_print(turn->catalog, name);
    store_settings_put(turn->db, SECTION_ZONE, name, print);
    json_object_set_new(turn->catalog->zone_prints, name, json_string(print));
}

static void note_zones(Turn *turn, const Timetable *timetable)
{
    note_zone(turn, timetable_zone(timetable));
    for (size_t i = 0; i < timetable_schedule_count(timetable); i++)
        note_zone(turn, schedule_zone(timetable_schedule(timetable, i)));
}

void reschedule_job(Turn *turn, JobRecord *record, const Job *job, bool restart_rhythm)
{
    note_zones(turn, job->timetable);
    DulyTime recorded_until = record->settled_at;
    /* While the clock catches up on a small step back, what was settled stays so. */
    bool is_catching_up = turn->head.clock_at - turn->now < LARGE_STEP_BACK_US;
    record->settled_at =
        MAX(turn->now, is_catching_up ? MIN(recorded_until, turn->head.clock_at) : 0);
    record->stretch_id = 0;
    if (restart_rhythm) {
        record->anchor_at = time_whole_second(record->settled_at);
        record->anchor_reset = false;
        record->last_end_at = 0;
        if (timetable_traits(job->timetable) & SCHEDULE_STARTS_NOW)
            record->settled_at = record->anchor_at - 1;
    }
    Rhythm rhythm = job_record_rhythm(record);
    DulyTime next = timetable_next(job->timetable, &rhythm, record->settled_at);
    for (int i = 0; i < MAX_PASSED_OVER && next <= recorded_until &&
                    store_runs_is_used(turn->db, record->name, next);
         i++) {
        record->settled_at = record->last_end_at = next;
        rhythm = job_record_rhythm(record);
        next = timetable_next(job->timetable, &rhythm, next);
    }
    record->next_due_at = record->enabled ? next : DULY_NEVER;
}

void reschedule_from_now(Turn *turn, JobRecord *record, const Job *job)
{
    record->anchor_at = time_whole_second(turn->now);
    record->anchor_reset = true;
    reschedule_job(turn, record, job, false);
    store_jobs_save_schedule(turn->db, record);
}

static void count_from_now(Turn *turn, JobRecord *record, void *context G_GNUC_UNUSED)
{
    g_autoptr(Job) job = turn_parse_job(turn, record, NULL);
    if (job && !record->error)
        reschedule_job(turn, record, job, false);
    fire_job(turn, record);
}

void reschedule_for_declaration(Turn *turn, const char *name)
{
    g_autofree char *mark = g_strconcat(MARK_NAMES, name, NULL);
    turn_for_each_job(turn, mark, count_from_now, NULL);
    store_queue_reopen(turn->db, STAGE_CLOSED, NULL);
}

static void follow_store_zone(Turn *turn, JobRecord *record, void *context G_GNUC_UNUSED)
{
    g_autoptr(Job) job = turn_parse_job(turn, record, NULL);
    if (!job || record->error || !json_member_text(job->definition, "timezone"))
        count_from_now(turn, record, NULL);
}

void reschedule_for_store_zone(Turn *turn)
{
    turn_for_each_job(turn, NULL, follow_store_zone, NULL);
    store_queue_reopen(turn->db, STAGE_CLOSED, NULL);
}

/* A pause that had ended by the old clock stays ended. */
static DulyTime rewind_pause(const Turn *turn, DulyTime paused_until)
{
    return paused_until <= turn->head.clock_at ? 0 : paused_until;
}

static void rewind_job(Turn *turn, JobRecord *record, void *context G_GNUC_UNUSED)
{
    record->paused_until = rewind_pause(turn, record->paused_until);
    record->anchor_at = MIN(record->anchor_at, time_whole_second(turn->now));
    if (record->last_end_at > turn->now)
        record->last_end_at = turn->now;
    if (record->error)
        record->settled_at = MIN(record->settled_at, turn->now);
    record->stretch_id = 0;
    count_from_now(turn, record, NULL);
}

/* Times that were only missed by the wrong clock are still to come, and must not stay on record. */
static void cut_stretch(Turn *turn, Run *stretch)
{
    if (stretch->due_at > turn->now) {
        store_runs_remove(turn->db, stretch->id);
        return;
    }
    g_autoptr(JobRecord) record = store_jobs_find(turn->db, stretch->job);
    g_autoptr(Job) job = turn_parse_job_of_run(turn, stretch, NULL);
    if (!job)
        return;
    bool has_same_rhythm = record && record->anchor_at <= stretch->due_at;
    Rhythm rhythm = has_same_rhythm ? job_record_rhythm(record) : (Rhythm){stretch->due_at};
    DueSpan later = timetable_span(job->timetable, &rhythm, stretch->due_at, turn->now);
    stretch->due_count = 1 + later.count;
    stretch->last_due_at = MAX(stretch->due_at, later.last);
    store_runs_save(turn->db, stretch);
}

void reschedule_after_step_back(Turn *turn)
{
    int64_t step_us = turn->head.clock_at - turn->now;
    if (step_us < LARGE_STEP_BACK_US)
        return;
    fire_all_due_jobs(turn);
    g_autoptr(GPtrArray) stretches = store_runs_stretches_past(turn->db, turn->now);
    for (guint i = 0; i < stretches->len; i++)
        cut_stretch(turn, stretches->pdata[i]);
    turn->head.paused_until = rewind_pause(turn, turn->head.paused_until);
    turn_for_each_job(turn, NULL, rewind_job, NULL);
    store_expectations_rewind(turn->db, turn->now);
    store_queue_rewind(turn->db, step_us);
    turn->head.wake_at = 0;
    store_notices_rewind(turn->db, step_us);
    store_queue_reopen(turn->db, STAGE_CLOSED, NULL);
    store_queue_reopen(turn->db, STAGE_PAUSED, NULL);
    store_processes_renew_all(turn->db, turn->now);
    turn->head.clock_at = turn->now;
    turn->notify = true;
}

static void look_again(Turn *turn, JobRecord *record, void *context G_GNUC_UNUSED)
{
    fire_job(turn, record);
}

void reschedule_for_zone_files(Turn *turn, json_t *known)
{
    if (zones_refresh(turn->catalog->zones))
        catalog_forget_jobs(turn->catalog);
    bool changed = false;
    g_autoptr(json_t) stored = store_settings_list(turn->db, SECTION_ZONE);
    const char *name;
    json_t *stored_print;
    json_object_foreach(stored, name, stored_print) {
        g_autofree char *print = catalog_zone_print(turn->catalog, name);
        if (g_strcmp0(print, json_member_text(known, name)) != 0 &&
            !g_str_equal(print, json_string_value(stored_print))) {
            store_settings_put(turn->db, SECTION_ZONE, name, print);
            changed = true;
        }
        json_object_set_new(known, name, json_string(print));
    }
    if (changed) {
        turn_for_each_job(turn, NULL, look_again, NULL);
        turn->notify = true;
    }
}
