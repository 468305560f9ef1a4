/* A job's definition, checked and ready to use.
 *
 * A definition is a JSON object with the job file's keys. As input, any scalar may be text, since
 * the key decides the type. In canonical form each value has its proper JSON type, keys stand in a
 * fixed order and nothing is added, so that equal definitions have equal text. Nulls and empty
 * lists are left out, a short form such as `retry: 3` is written as its mapping, and a lone
 * `schedule` is text. */
#pragma once

#include "calendar/timetable.h"
#include "model/export.h"
#include "model/job_http.h"
#include "model/mailing.h"
#include "model/problem.h"
#include "model/settings.h"

#define JOB_NAME_MAX_LENGTH 128

/* The most runs of one job that may wait at a time. */
#define JOB_MAX_WAITING 1000

#define JOB_MAX_SCHEDULES 100
#define JOB_MAX_ATTEMPTS 1000
#define JOB_MAX_ITEMS 1000 /* in any other list, and in `env` */

/* In bytes. Linux passes no longer argument or variable to a program than 128 KiB. */
#define JOB_MAX_TEXT (127 * 1024)
#define JOB_MAX_INPUT (1024 * 1024)
#define JOB_MAX_LABEL 255 /* a tag, lock, host, owner, user, handler or variable's name */

/* All of `hosts`, with a space between each two. It goes into an index, where PostgreSQL takes no
 * entry over 2,704 bytes. */
#define JOB_MAX_HOSTS 2000

/* All of Job.app_values, which goes into the same index. */
#define JOB_MAX_APP_VALUES 250

#define JOB_DEFAULT_GRACE_US (10 * DULY_MINUTE)

#define JOB_DEFAULT_GROUP "default"
#define JOB_DATA_GROUP "data" /* of exports, imports and backups */

/* The built-in job, and its group, which every process serves. */
#define HOUSEKEEPING_JOB "duly.housekeeping"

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
    NOTIFY_NEVER,
    NOTIFY_FAILURE,
    NOTIFY_OUTPUT,
    NOTIFY_ALWAYS
} NotifyWhen;
typedef enum {
    SWITCH_UNSET,
    SWITCH_ON,
    SWITCH_OFF
} Switch;

/* A line for the shell or a program with its arguments. Both are NULL where there is none. */
typedef struct {
    const char *line;
    const char **argv;
    const char *const *env; /* NAME=value, beyond the job's own; or NULL */
} Command;

/* A file on a server. Paths are as written. Each member may be NULL. */
typedef struct {
    const char *url, *user;
    TextOrSecret password;
    const char *key_file, *host_key, *known_hosts, *ca_file;
} Remote;

/* What is kept once, beside the jobs, and named by many of them. */
typedef enum {
    DECLARED_GROUP,
    DECLARED_CALENDAR,
    DECLARED_CONNECTION,
    DECLARED_FORMAT,
    DECLARED_SECRET,
    DECLARATION_KIND_COUNT
} DeclarationKind;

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
    bool starts_off; /* unless `enabled` says otherwise */

    Timetable *timetable;
    int64_t grace_us;
    bool has_default_grace;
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
    bool always_resumes; /* safe to repeat, so it goes on after its node dies or its lease ends */
    struct {
        int64_t success_us, duration_us; /* 0 for no limit */
    } expect;
    Keep keep;    /* 0 for the store's setting */
    bool is_ping; /* no node runs it: its work is done elsewhere */
    bool can_dry_run;
    const char *dry_run_obstacle; /* why no key can give it a dry run, or NULL */
    Command dry_run_command;
    const bool *warn_exit_codes; /* indexed by exit code, 0 to 255 */
    struct {
        Command command;
        const char *connection, *query; /* in the place of the command, or NULL */
        bool skips;                     /* the run is skipped rather than failed */
        const char *message;            /* or NULL for the command's last line of output */
    } precondition;
    struct {
        NotifyWhen when;
        int64_t after;
        const char *email; /* a list for address_parse_list, or NULL */
        TextOrSecret webhook, slack;
    } notify;
    Mailing mailing;

    struct {
        const char *connection;
        const char *script, *file; /* one is NULL */
        const json_t *params;      /* or NULL */
        bool in_transaction, fails_if_rows;
    } sql;
    struct {
        const char *connection; /* or NULL for Duly's own store */
        const char *folder;
        int keep; /* or 0 for all */
    } backup;

    Command command;
    HttpJob http;
    const char *handler;        /* its name, or NULL */
    const json_t *handler_args; /* a mapping, or NULL */
    struct {
        const char *user; /* the application's own, or NULL */
        TextOrSecret password;
    } as;
    const char *app_values; /* the names in its ${app.NAME}, separated by spaces; or NULL */
    bool needs_filling;     /* by app_values_fill, before each call */
    const char *user, *dir, *input, *shell; /* or NULL; `input` is the key `stdin` */
    Remote remote;                          /* an import's source or an export's target */
    json_t *env;                            /* names to text or secrets, in order, or NULL */
    ExportSettings exporting;

    /* By kind, an object whose keys are the names that its calls need, or NULL. */
    json_t *uses[DECLARATION_KIND_COUNT];
} Job;

/* What definitions refer to. */
typedef struct {
    Zones *zones;
    const char *default_zone;
    const json_t *declared; /* see declared_of_kind; or NULL */
    const Job *unfilled;    /* set by app_values_fill: the text has no values left in it */
} JobContext;

/* Checks `definition` and appends every problem with it. NULL if any is an error. A schedule that
 * matches no date at all is an error; one whose times have all passed is not. */
Job *job_parse(const char *name, const json_t *definition, const JobContext *context,
               GPtrArray *problems);

/* Likewise for a mapping that is still being written. Never NULL: after an error, the job has what
 * could be read, and is only good for showing. */
Job *job_parse_draft(const char *name, const json_t *definition, const JobContext *context,
                     GPtrArray *problems);

/* Likewise, with only the first error. */
Job *job_parse_quietly(const char *name, const json_t *definition, const JobContext *context,
                       GError **error);

Job *job_ref(Job *job);
void job_unref(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_unref)

/* How long to wait after the failure of attempt number `failures`: doubling, up to the cap. */
int64_t job_retry_delay_us(const Job *job, int failures);

bool job_has_precondition(const Job *job);

/* Whether `name` may name a job, a group or a calendar. */
bool job_name_check(const char *name, GError **error);

/* Gives `definition` each key of `defaults` that it does not mention and that fits its kind. `env`
 * is merged by variable. */
void job_apply_defaults(json_t *definition, const json_t *defaults);

/* Appends what is wrong with `defaults`, whichever job they are given to. */
void job_check_defaults(const json_t *defaults, const JobContext *context, GPtrArray *problems);

/* The one-line help of a job's key, or NULL if there is no such key. */
const char *job_key_help(const char *name);
