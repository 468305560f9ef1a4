/* A process's part in scheduling, as a step function. Each step is one transaction that stores
 * results, recovers runs whose node is gone, fires what is due and claims what can start; only
 * after its commit does anything start. The engine never sleeps and knows no kind of job: whoever
 * drives it hands it a clock, a store and an executor, and calls it again when it says or when the
 * store or a Call has news. */
#pragma once

#include "engine/call.h"
#include "engine/lane.h"

/* An executor ends a call's work once this share of its lease has passed without renewal. */
#define LEASE_SHARE_FOR_WORK(lease_us) ((lease_us) / 5 * 4)

/* It may ask the work to end earlier, but not before this share has passed. */
#define LEASE_SHARE_UNDISTURBED(lease_us) ((lease_us) / 5 * 3)

typedef struct Executor Executor;
struct Executor {
    bool (*can_run)(Executor *executor, const Lane *lane);

    /* Leads to one call_end, which may come before `start` returns. */
    void (*start)(Executor *executor, Call *call);
    void (*stop)(Executor *executor, Call *call);

    /* Leases now count from this reading of the monotonic clock. */
    void (*renew)(Executor *executor, int64_t monotonic_us);

    /* Whether it can open secrets that are sealed with this key. NULL if it can open none. */
    bool (*has_key)(Executor *executor, const char *fingerprint);
};

typedef struct {
    Process process;  /* copied; its times are the engine's to set */
    const char *boot; /* for a service: what tells this boot of its node from others */

    /* For a tick; 0 for no limit. */
    int64_t max_runs, max_chunks;

    /* For ROLE_APP: whatever the settings say, it works only after engine_begin_tick. */
    bool only_ticks;

    /* See OwedPeriod. It is taken for granted of an application in request mode. */
    bool is_page_request;

    /* For ROLE_WAIT: it fires nothing, and takes only this job's runs up to this id. */
    const char *only_job;
    int64_t last_run_id;

    /* Told, after the commit, of each run that starts, stops running or is put on record. */
    void (*observe)(void *context, const Run *run);

    /* Optional. Given the JobRecords of all jobs that cannot be used, at each look at the zones. */
    void (*observe_unusable)(void *context, const GPtrArray *records);
    void *context;
} EngineOptions;

typedef struct Engine Engine;

/* Borrows all but `options`. */
Engine *engine_new(const Scheduler *scheduler, const Clock *clock, Executor *executor,
                   const EngineOptions *options);
void engine_free(Engine *engine);

/* After a failure nothing is lost, and a later step takes up where this one was.
 * DULY_ERROR_CONFLICT means that this process may not work on the store. */
bool engine_step(Engine *engine, GError **error);

/* When, by the wall clock that it was handed, the engine wants its next step. This changes with
 * each step and whenever a Call has news. */
DulyTime engine_wake_at(const Engine *engine);

/* For a service or an application: the next step fires all that is due. One that does not check by
 * itself then also starts work, as a tick would, within the `tick.*` settings. */
void engine_begin_tick(Engine *engine);

/* Whether, as of the last step, it checks by itself, and so has reason to stay when it is idle. */
bool engine_keeps_time(const Engine *engine);

/* Nothing more is fired or started; what runs may finish. */
void engine_drain(Engine *engine);

/* Drains, and cancels what is running. */
void engine_abort(Engine *engine, const char *reason);

/* Makes the next step look for changed zone files. */
void engine_reload(Engine *engine);

size_t engine_call_count(const Engine *engine);

/* Whether no call is going, all results are stored and nothing more can start soon. */
bool engine_is_idle(const Engine *engine);

/* Whether the last step left a notice to be sent now. It asks for a step when one falls due. */
bool engine_has_notices_due(const Engine *engine);

/* When the last run that this engine left between chunks may go on, by its wall clock; or 0. */
DulyTime engine_rest_ends_at(const Engine *engine);

/* Takes the process off the store's list. The engine must have no calls. */
bool engine_leave(Engine *engine, GError **error);
