/* A job's definition, checked and ready to use.
 *
 * A definition is a JSON object with the job file's keys. As input, any scalar may be text, since
 * the key decides the type. In canonical form each value has its proper JSON type, keys stand in a
 * fixed order and nothing is added, so that equal definitions have equal text. */
#pragma once

#include "calendar/timetable.h"
#include "model/problem.h"

#define JOB_NAME_MAX_LENGTH 128

/* The most runs of one job that may wait at a time. */
#define JOB_MAX_WAITING 1000

#define JOB_DEFAULT_GROUP "default"

typedef enum {
    CATCH_UP_LATEST,
    CATCH_UP_ALL,
    CATCH_UP_NONE
} CatchUp;
typedef enum {
    OVERLAP_QUEUE,
    OVERLAP_SKIP,
    OVERLAP_REPLACE,
    OVERLAP_ALLOW
} Overlap;
typedef enum {
    EXECUTOR_ANY,
    EXECUTOR_APP,
    EXECUTOR_SERVICE
} ExecutorChoice;
typedef enum {
    AFTER_SUCCESS,
    AFTER_FAILURE,
    AFTER_ALWAYS
} AfterOutcome;
typedef enum {
    SWITCH_UNSET,
    SWITCH_ON,
    SWITCH_OFF
} Switch;

/* A line for the shell or a program with its arguments. Both are NULL where there is none. */
typedef struct {
    const char *line;
    const char **argv;
} Command;

typedef struct {
    const char *job;
    AfterOutcome on;
} JobAfter;

/* Immutable and reference-counted. Defaults are filled in. Lists are NULL-terminated, and never
 * NULL themselves. */
typedef struct {
    char *name;
    json_t *definition; /* canonical */
    const char *kind;   /* the key that says what it does: "command", "handler" */

    const char *description, *owner; /* or NULL */
    const char **tags;
    Switch enabled;

    Timetable *timetable;
    int64_t grace_us;
    CatchUp catch_up;

    Overlap overlap;
    int max_queued;
    const char **locks; /* without repeats */
    const char *group;
    int priority;
    JobAfter *after;
    size_t after_count;

    const char **hosts;
    bool run_on_all;
    ExecutorChoice executor;
    int64_t lease_us;

    int64_t timeout_us; /* DULY_FOREVER for none */
    struct {
        int attempts; /* in all; 1 without `retry` */
        int64_t delay_us, max_delay_us;
    } retry;
    struct {
        int64_t size; /* 0 for the store's setting */
        int64_t pause_us;
    } chunk;
    bool can_dry_run;
    Command dry_run_command;
    bool warn_exit_codes[256];
    struct {
        Command command;
        bool skips;          /* the run is skipped rather than failed */
        const char *message; /* or NULL for the command's last line of output */
    } precondition;

    Command command;
    const char *handler;                    /* its name, or NULL */
    const char *user, *dir, *input, *shell; /* or NULL; `input` is the key `stdin` */
    json_t *env;                            /* names to text, in order, or NULL */
} Job;

/* What definitions refer to. */
typedef struct {
    Zones *zones;
    const char *default_zone;
    const json_t *calendars; /* names to lists of exceptions, or NULL */
} JobContext;

/* Checks `definition` and appends every problem with it. NULL if any is an error. A schedule that
 * matches no date at all is an error; one whose times have all passed is not. */
Job *job_parse(const char *name, const json_t *definition, const JobContext *context,
               GPtrArray *problems);
Job *job_ref(Job *job);
void job_unref(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_unref)

/* How long to wait after the failure of attempt number `failures`: doubling, up to the cap. */
int64_t job_retry_delay_us(const Job *job, int failures);
