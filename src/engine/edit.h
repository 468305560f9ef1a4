/* Creating, changing and removing jobs. A change applies at once and counts from now; what the job
 * owed before it is put on record first. Several changes make one Edit. */
#pragma once

#include "engine/turn.h"

typedef struct {
    Turn *turn;
    bool touched_followers;
} Edit;

typedef struct {
    const char *source; /* the file that manages the job, or NULL */
    const char *creator;
    bool starts_enabled; /* for a new job whose definition does not say */
} JobOrigin;

typedef enum {
    JOB_UNCHANGED,
    JOB_CREATED,
    JOB_UPDATED
} JobChange;

/* `record` is the job as it is stored, or NULL for a new one. */
JobChange edit_put_job(Edit *edit, JobRecord *record, const Job *job, const JobOrigin *origin);

/* Numbers the new definition that `record` has been given, and puts the change on record. */
void edit_take_version(Turn *turn, JobRecord *record);

/* Runs that have started go on; the others are cancelled. */
void edit_remove_job(Edit *edit, JobRecord *record);

/* Refuses the edit if it leaves an `after` that names no job, or a cycle of them. */
bool edit_finish(Edit *edit, GError **error);

/* Returns false if the switch was that way already. Switching off skips the due times that have not
 * started. */
bool edit_set_enabled(Turn *turn, JobRecord *record, bool enabled);

/* The text that the store keeps: the definition without `enabled`, which is the job's own state. */
char *edit_definition_text(const Job *job);

/* Whether a schedule has a time after `now`; with `within_bounds`, one that `end` and `except`
 * leave. A job that runs only when asked or at boot always has. */
bool edit_has_time_to_come(const Job *job, DulyTime now, bool within_bounds);

#define MESSAGE_SCHEDULE_IS_OVER "the schedule can never fire: all its times are in the past"

/* Whether `job` has the schedule that `record`, which may be NULL, has now. */
bool edit_keeps_schedule(const JobRecord *record, const Job *job);

/* Replaces the marks that a job had `before` a change. `definition` is as for marks_of_job. */
void edit_mark_again(Turn *turn, const JobRecord *record, const GPtrArray *before,
                     const json_t *definition);
