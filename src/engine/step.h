/* The transaction at the heart of engine_step, and the state that it works from. For engine.c. */
#pragma once

#include "engine/crowd.h"

/* How long after a burst its runs are filed. */
#define FILE_DELAY_US DULY_SECOND

/* Half a lease of outage, after one wait for a renewal and before one for a retry, stays under
 * LEASE_SHARE_UNDISTURBED. */
#define RENEWALS_PER_LEASE 20
#define RETRIES_PER_RENEWAL 2

/* The store's clock, read at some moment between two readings of the monotonic one. */
typedef struct {
    DulyTime now;
    int64_t before_us, after_us;
} Reading;

/* What the settings and engine_begin_tick allow. */
typedef struct {
    int64_t interval_us;    /* see pace_interval_us */
    DulyTime ticked_at;     /* when the last tick began, or 0 */
    DulyTime watched_since; /* see OwedPeriod */
    int64_t tick_ends_us;   /* the end of its budget, by the monotonic clock */
} Pace;

struct Engine {
    Scheduler scheduler;
    const Clock *clock;
    Executor *executor;
    EngineOptions options;
    Process *process;

    GHashTable *calls;       /* by token */
    GHashTable *calls_given; /* see Claiming */
    char *abort_reason;
    Crowd crowd;
    bool wants_tick;

    /* As of the last step that was committed. Times are the store's. */
    Reading reading;
    Pace pace;
    int64_t skew_us; /* how far the store's clock is ahead of ours */
    DulyTime started_at, wake_at, file_at, rest_ends_at;
    bool has_notices_due;
    bool has_company; /* other processes share the store */
    int64_t renewed_us, zones_checked_us, recovered_us;
    int64_t step_us;        /* how long it took */
    int64_t last_old_token; /* its own claims have higher ones */
    json_t *zone_prints;
    bool has_more, awaits_leftovers, announced_drain, announced_lack_of_key, has_left;
    int64_t back_off_us;
    DulyTime retry_at; /* by our clock; 0 while the store answers */
};

/* One step's findings, which the engine takes over only if its commit succeeds. */
typedef struct {
    Turn turn;
    Reading reading;
    Pace pace;
    int64_t skew_us, last_old_token;
    GPtrArray *processes, *claims, *news, *unusable;
    json_t *zone_prints;
    DulyTime wake_at;
    bool renewed, filed, has_more;
    bool is_new_tick, may_note_tick, has_left;

    bool recovered;
    bool renews_afterwards; /* without a flush */
} Step;

void step_clear(Step *step);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Step, step_clear)

/* Starts and stops nothing. The calls that it claims are added to the engine's even if it fails,
 * since the commit may have happened; the next step finds out. */
bool step_transact(Engine *engine, Step *step, GError **error);

/* For a tick; 0 for no limit. What it has done so far no longer counts. */
void step_set_limits(Engine *engine, int64_t max_runs, int64_t max_chunks);

int64_t step_renewal_period_us(const Engine *engine);
