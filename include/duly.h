/* Duly, a job scheduler, inside an application. Link with `pkg-config --cflags --libs duly`.
 *
 *     static bool remind(DulyRun *run, void *shop)
 *     {
 *         return send_reminders(shop, duly_run_arg(run, "days")) ||
 *                duly_run_fail(run, "The mail server is away");
 *     }
 *
 *     Duly *duly = duly_open("/var/lib/shop/duly.db", &error);
 *     duly_handle(duly, "send-reminders", "Remind customers of open carts", remind, shop, &error);
 *     duly_start(duly, &error);
 *     while (serve_one_request(shop))
 *         duly_poke(duly);
 *     duly_close(duly);
 *
 * Text        is UTF-8 and ends with a NUL. The library copies what it keeps. No pointer may be
 *             NULL unless its function says so.
 * Errors      A function that can fail returns false or NULL, and fills in `error` unless that is
 *             NULL. Running out of memory aborts the process.
 * Threads     Any thread may call any function at any time, except that nothing may use an object
 *             during or after the call that frees it. Handlers run on the library's threads,
 *             several at a time, with all signals blocked but those of faults, such as SIGSEGV.
 * The host    The library sets no signal handler and no variable of the environment, prints
 *             nothing, and waits only for processes that it started. Its descriptors close on exec.
 * fork        A Duly that is not started has no thread and carries no connection across a fork, so
 *             parent and child each go on with a copy of their own. Once one is started, scheduling
 *             stays with the parent: a child's duly_poke wakes the parent, its duly_close does
 *             nothing, and whatever can fail does so there, with DULY_FORKED.
 * exit        Without duly_close, exit starts nothing more and gives runs a second to end. Those
 *             that do not are failed, and retried if their job says so, as after a crash.
 *
 * Within one soname, functions and enumerators are only ever added. */
#ifndef DULY_H
#define DULY_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define DULY_API __attribute__((visibility("default")))
#define DULY_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define DULY_API
#define DULY_PRINTF(text, first)
#endif

/* The version of the library that is loaded, such as "0.1.0". */
DULY_API const char *duly_version(void);

/* Errors */

typedef enum {
    DULY_INVALID = 1,     /* bad usage or bad input */
    DULY_NOT_FOUND = 2,   /* no such job, run or operation */
    DULY_CONFLICT = 3,    /* well formed, but not possible in the present state */
    DULY_UNAVAILABLE = 4, /* the store or the system failed or is busy; trying again may work */
    DULY_FORKED = 5       /* this process was forked from one in which a Duly was started */
} DulyCode;

/* The caller's own, usually on the stack. There is nothing to free. */
typedef struct {
    int code;           /* a DulyCode */
    char message[1020]; /* for people: what is wrong, and where */
} DulyError;

/* Setting up */

typedef struct Duly Duly;
typedef struct DulyRun DulyRun;

/* `store` is a SQLite file, which is made if need be, or a postgresql:// URL. NULL means
 * $DULY_STORE or the default of the `duly` program. Nothing runs yet. */
DULY_API Duly *duly_open(const char *store, DulyError *error);

/* Stops, waiting for as long as the runs take, and frees `duly`, which may be NULL. A handler must
 * not call it. */
DULY_API void duly_close(Duly *duly);

/* The calls of this section fail with DULY_CONFLICT while `duly` is started. */

/* "node"      the node's name; by default $DULY_NODE or the host's name
 * "tags"      the node's tags, separated by commas
 * "groups"    the only groups whose jobs it runs, likewise; by default all
 * "slots"     runs at a time, in each group that names no number; by default 256 */
DULY_API bool duly_set_option(Duly *duly, const char *name, const char *value, DulyError *error);

/* Does one call of a job: all its work, or one chunk. Returns whether that succeeded. It must
 * return: no exception, longjmp or pthread_exit may leave it. */
typedef bool (*DulyHandler)(DulyRun *run, void *context);

/* Offers `handler` to the jobs that say `handler: {name: NAME}`. `description`, which may be NULL,
 * is shown by `duly handlers`. `context` must last until `duly` has stopped. */
DULY_API bool duly_handle(Duly *duly, const char *name, const char *description,
                          DulyHandler handler, void *context, DulyError *error);

/* Gives `${app.NAME}` its value. One that has a value may be given another even while `duly` is
 * started, and calls that start afterwards get the new one. */
DULY_API bool duly_supply(Duly *duly, const char *name, const char *value, DulyError *error);

/* Told of each new failure that no call could return, such as a store that has gone away, and told
 * NULL when that is over. It runs on the scheduling thread: it must be quick, and not use Duly. */
typedef void (*DulyTrouble)(const char *message, void *context);
DULY_API bool duly_on_trouble(Duly *duly, DulyTrouble listener, void *context, DulyError *error);

/* Scheduling
 *
 * An application calls duly_start once and duly_poke after each request. The store's settings
 * `app.mode` and `app.interval` then decide, from moment to moment, what makes it check for due
 * work: the pokes, or a timer. */

/* Starts the scheduling thread, unless it is going. From then on it rides out failures. */
DULY_API bool duly_start(Duly *duly, DulyError *error);

/* In request mode, wakes the scheduling thread if `app.interval` has passed since any process of
 * the application on this node last checked. It waits for nothing, keeps errno, and with nothing to
 * do makes no system call. The first poke starts a Duly that has never been started. */
DULY_API void duly_poke(Duly *duly);

/* Checks now, whatever the mode and the interval: runs what is due, within the `tick.*` settings,
 * and returns when that has ended. Meanwhile `duly` counts as started. Returns the number of runs
 * that ended, or -1. */
DULY_API int64_t duly_tick(Duly *duly, DulyError *error);

/* Starts nothing more, and returns when all runs have ended and are stored. Those that are still
 * going after `patience_ms` are cancelled; -1 is no limit. Pokes then do nothing until duly_start.
 * Fails if a handler calls it. */
DULY_API bool duly_stop(Duly *duly, int64_t patience_ms, DulyError *error);

/* Jobs and runs. Each call is one transaction, and waits for the store. Handlers may make them. */

enum {
    DULY_PRUNE = 1 << 0,  /* duly_put_jobs: remove the source's jobs that the text does not have */
    DULY_DRY_RUN = 1 << 1 /* duly_put_jobs: only check the text. duly_trigger: make a dry run */
};

/* Applies the text of a job file, in YAML or JSON, whole or not at all. Jobs that are unchanged
 * keep their rhythm, so an application may do this at each start. `source` names the text, as a
 * path names a file. */
DULY_API bool duly_put_jobs(Duly *duly, const char *source, const char *text, unsigned flags,
                            DulyError *error);

/* Queues a run of a job. Returns its id (the first, with `run_on: all`), or -1. */
DULY_API int64_t duly_trigger(Duly *duly, const char *job, unsigned flags, DulyError *error);

/* Calls any operation of the API, such as "runs.show" or "config.set", with all rights. `input` is
 * a JSON object, or NULL. Returns JSON, for duly_free. */
DULY_API char *duly_call(Duly *duly, const char *operation, const char *input, DulyError *error);
DULY_API void duly_free(char *text);

/* Inside a handler. A DulyRun, and the text that it gives, last until the handler returns. Until
 * then other threads may use them too. Times are seconds since 1970-01-01T00:00:00Z. */

#define DULY_NO_TIME INT64_C(-1)

DULY_API const char *duly_run_job(const DulyRun *run);
DULY_API int64_t duly_run_id(const DulyRun *run);
DULY_API int64_t duly_run_attempt(const DulyRun *run); /* from 1 */
DULY_API int64_t duly_run_due_at(const DulyRun *run);

/* When the job's last live run that succeeded started, or DULY_NO_TIME. */
DULY_API int64_t duly_run_last_success_at(const DulyRun *run);

/* The same for each attempt at this chunk of this run, and for nothing else. */
DULY_API const char *duly_run_idempotency_key(const DulyRun *run);

/* All of `args` as a JSON object; and one of them, as it is if it is text and otherwise as JSON, or
 * NULL if there is none. */
DULY_API const char *duly_run_args(const DulyRun *run);
DULY_API const char *duly_run_arg(const DulyRun *run, const char *name);

/* From the job's `as`: the application's own user to act as, and the password. NULL if not given.
 */
DULY_API const char *duly_run_user(const DulyRun *run);
DULY_API const char *duly_run_password(const DulyRun *run);

/* What the last chunk gave duly_run_continue, or NULL; and how many items this one should do. */
DULY_API const char *duly_run_cursor(const DulyRun *run);
DULY_API int64_t duly_run_limit(const DulyRun *run);

DULY_API bool duly_run_is_dry(const DulyRun *run);
DULY_API bool duly_run_is_confirmed(const DulyRun *run);

/* True once the run is cancelled, has timed out or has lost its lease. Nothing can end a thread, so
 * a long handler asks often, and before it commits anything, and then returns false. */
DULY_API bool duly_run_is_cancelled(const DulyRun *run);

/* Adds a line to the run's log. Here and below, the job's secrets are masked. */
DULY_API void duly_run_log(DulyRun *run, const char *format, ...) DULY_PRINTF(2, 3);

/* `total` is 0 if it is not known. */
DULY_API void duly_run_progress(DulyRun *run, int64_t done, int64_t total);

/* Sets a count, such as "created", for this call. Those of a run's chunks are added up. */
DULY_API void duly_run_count(DulyRun *run, const char *name, int64_t count);

/* The line that lists of runs show. */
DULY_API void duly_run_message(DulyRun *run, const char *format, ...) DULY_PRINTF(2, 3);

/* Notes an item that failed. A run that succeeds with some is `finished_with_errors`. */
DULY_API void duly_run_error(DulyRun *run, const char *format, ...) DULY_PRINTF(2, 3);

/* Four ways to end, each giving the value for the handler to return. */

/* There is more to do: call again with `cursor`, which is UTF-8 and not empty. */
DULY_API bool duly_run_continue(DulyRun *run, const char *cursor);

/* Wait for a person, and call again, confirmed, if they agree. */
DULY_API bool duly_run_ask(DulyRun *run, const char *format, ...) DULY_PRINTF(2, 3);

/* The attempt has failed. */
DULY_API bool duly_run_fail(DulyRun *run, const char *format, ...) DULY_PRINTF(2, 3);

/* The application will not do this, or not as this user. The run fails, and is not retried. */
DULY_API bool duly_run_refuse(DulyRun *run, const char *format, ...) DULY_PRINTF(2, 3);

/* The calendar, which needs no store. A DulySchedule never changes, so threads may share it. */

typedef struct DulySchedule DulySchedule;

/* `text` is any schedule that a job may have. `zone` is an IANA name, or NULL for the host's zone.
 * `dialect` is "cron", "quartz" or "systemd", or NULL to recognise it from the text. */
DULY_API DulySchedule *duly_schedule_parse(const char *text, const char *zone, const char *dialect,
                                           DulyError *error);

/* The first due time later than `after`, or DULY_NO_TIME. An interval without `from` counts from
 * `after`. */
DULY_API int64_t duly_schedule_next(const DulySchedule *schedule, int64_t after);

/* In plain English, such as "At 02:30 every day". It lasts as long as `schedule`. */
DULY_API const char *duly_schedule_describe(const DulySchedule *schedule);

/* `schedule` may be NULL. */
DULY_API void duly_schedule_free(DulySchedule *schedule);

#ifdef __cplusplus
}
#endif

#endif
