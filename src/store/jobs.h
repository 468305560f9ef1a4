/* Jobs as the store keeps them. Lists are arrays that own their JobRecord. */
#pragma once

#include "model/job.h"
#include "store/db.h"

#define JOB_ID_HEX_DIGITS 13

/* A condition on the table of jobs that leaves out the built-in one. */
#define OF_USERS "name <> '" HOUSEKEEPING_JOB "'"

/* What was asked of a job from SQL and could not be done. */
typedef enum {
    REFUSED_NOTHING,
    REFUSED_DEFINITION,
    REFUSED_REMOVAL
} Refusal;

typedef struct {
    int64_t id;
    char *name;
    int64_t version; /* rises with each change of the definition */
    int64_t definition_id;
    char *definition; /* canonical JSON */
    char *source;     /* the file that it came from, or NULL */
    char *creator;
    bool at_boot;
    int64_t refusal; /* a Refusal; with one, `error` stands until the job is put again */
    DulyTime created_at, updated_at;

    bool enabled;
    DulyTime paused_until;
    DulyTime anchor_at, last_end_at; /* its Rhythm */
    bool anchor_reset;
    DulyTime settled_at;  /* every due time up to here is on record */
    DulyTime next_due_at; /* when to look at it next: a cache of the calendar's answer */

    /* Its latest record, if that is a stretch which more times may join for the same cause. */
    int64_t stretch_id, stretch_cause;

    char *error; /* why its definition cannot be used, or NULL */

    /* Read only. */
    int64_t last_run_id;
    DulyTime last_success_at, last_success_end_at;
    bool has_live_runs;
} JobRecord;

void job_record_free(JobRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobRecord, job_record_free)

/* Moves a borrowed record into a new one, and leaves it empty. */
JobRecord *job_record_take(JobRecord *record);

/* The id that users see, which the SQL functions work out in the same way (postgres_schema.c). */
int64_t job_public_id(const char *name);

/* NULL if there is no such job. */
JobRecord *store_jobs_find(Db *db, const char *name);

#define JOBS_FOUND_AT_ONCE 100

/* Those of the first JOBS_FOUND_AT_ONCE names that are jobs, in a table by name that owns them. */
GHashTable *store_jobs_find_many(Db *db, const char *const *names, size_t count);

/* Up to `limit` jobs whose names follow `after_name`, in the order of their names. */
GPtrArray *store_jobs_page(Db *db, const char *after_name, int64_t limit);

/* Likewise, of those that have one of the marks of marks.h. */
GPtrArray *store_jobs_marked(Db *db, const char *mark, const char *after_name, int64_t limit);
void store_jobs_foresee_marked(Db *db, const char *mark, const char *after_name, int64_t limit);

GPtrArray *store_jobs_due(Db *db, DulyTime until, int64_t limit);

/* The same with only what firing needs, and without their definitions. */
GPtrArray *store_jobs_due_in_brief(Db *db, DulyTime until, int64_t limit);

int64_t store_jobs_count_due(Db *db, DulyTime until, int64_t at_most);

/* A page of the jobs that are next due at `due_at`, in the order of their ids. */
GPtrArray *store_jobs_due_at(Db *db, DulyTime due_at, int64_t after_id, int64_t limit);

/* The same with only their ids, names and the ids of their definitions. */
GPtrArray *store_jobs_named_at(Db *db, DulyTime due_at, int64_t after_id, int64_t limit);

GPtrArray *store_jobs_at_boot(Db *db);
GPtrArray *store_jobs_broken(Db *db);

typedef struct {
    int64_t total, enabled, paused, overdue;
    DulyTime next_due_at;
} JobCounts;

/* Of users' jobs. */
JobCounts store_jobs_count(Db *db, DulyTime now, DulyTime overdue_before);
int64_t store_jobs_count_paused(Db *db, DulyTime now);
bool store_jobs_any_overdue(Db *db, DulyTime now, DulyTime overdue_before);

/* Writes the whole record and its definition; one whose id is 0 is new, and gets an id, for which
 * its definition must be new too. */
void store_jobs_put(Db *db, JobRecord *record);

/* Writes the members from `enabled` to `error`. */
void store_jobs_save_schedule(Db *db, const JobRecord *record);

/* The times are the run's start and end if it counts as a success, and else 0. */
void store_jobs_note_run(Db *db, const char *name, int64_t run_id, DulyTime success_at,
                         DulyTime success_end_at);

void store_jobs_remove(Db *db, const char *name);

/* A definition that a run started with, or NULL. */
char *store_definitions_find(Db *db, int64_t id);

/* `job` wants to know when `leader` ends; what `outcome` means is up to the engine. */
typedef struct {
    char *job, *leader;
    int64_t outcome;
} Follower;

GPtrArray *store_followers_list(Db *db);
GPtrArray *store_followers_without_leader(Db *db);
void store_followers_add(Db *db, const char *job, const char *leader, int64_t outcome);
void store_followers_remove(Db *db, const char *job);

/* Whether `job` follows `leader`, directly or through others. */
bool store_followers_reach(Db *db, const char *job, const char *leader);
