/* A run: what one due time, or one request, of a job became. */
#pragma once

#include "base/json.h"

#include <stdbool.h>

/* What users see. */
typedef enum {
    RUN_QUEUED,
    RUN_RUNNING,
    RUN_NEEDS_CONFIRMATION,
    RUN_SUCCEEDED,
    RUN_FINISHED_WITH_ERRORS,
    RUN_FAILED,
    RUN_TIMED_OUT,
    RUN_CANCELLED,
    RUN_SKIPPED,
    RUN_MISSED,
} RunState;

/* Where the engine keeps a run. Each stage that it searches has an index of its own. */
typedef enum {
    STAGE_READY,       /* may be claimed */
    STAGE_PAUSED,      /* until the pause ends */
    STAGE_CLOSED,      /* until `wake_at`: outside the job's hours */
    STAGE_RESTING,     /* until `wake_at`: between chunks */
    STAGE_BACKING_OFF, /* until `wake_at`: between attempts */
    STAGE_BEHIND_RUN,  /* until the job's earlier run ends */
    STAGE_BEHIND_LOCK, /* until it is first in line for all its locks */
    STAGE_RUNNING,
    STAGE_ASKING,    /* until it is confirmed, or `wake_at` */
    STAGE_LISTENING, /* for a ping, until `wake_at` */
    STAGE_ELSEWHERE, /* a ping has said that it started; until `wake_at` */
    STAGE_ENDED,
    STAGE_FILED, /* ended, and entered in the index by job */
} RunStage;

typedef enum {
    TRIGGER_SCHEDULE,
    TRIGGER_CATCH_UP,
    TRIGGER_BACKFILL,
    TRIGGER_MANUAL,
    TRIGGER_AFTER,
    TRIGGER_BOOT,
} RunTrigger;

/* NULL-terminated, in the order of the enumerations. The store keeps these names. */
extern const char *const RUN_STATE_NAMES[];
extern const char *const RUN_STAGE_NAMES[];
extern const char *const RUN_TRIGGER_NAMES[];

/* Times are 0 until they happen. Text is owned, and NULL where there is none. */
typedef struct {
    int64_t id;
    char *job;
    char *target; /* the node that it is for, or "" */
    RunTrigger trigger;
    bool dry_run;
    DulyTime due_at, created_at;

    /* 0 if the run uses up its due time, which the store then refuses a second time; else `id`. */
    int64_t tie;

    /* A record of missed or skipped times may stand for a stretch of them. */
    int64_t due_count;
    DulyTime last_due_at;

    RunState state;
    RunStage stage;
    char *lane; /* while it is queued */
    int64_t priority, position;
    DulyTime wake_at;
    bool has_turn;       /* the job's other runs wait for this one */
    int64_t lock_ticket; /* its place in line for its locks, or 0 */

    int64_t definition_id; /* fixed by the first start */
    char *node, *group;
    int64_t process_id, token, lease_us;
    char *stop_reason; /* someone has asked for it to be cancelled */

    int64_t attempt;  /* from 1; 0 before the first start */
    int64_t failures; /* attempts that `retry` counts */
    int64_t chunk;    /* chunks completed */
    char *cursor;
    bool confirmed, has_files;
    bool has_warned; /* a chunk ended with one of `warn_exit_codes` */
    DulyTime started_at, finished_at;
    DulyTime attempt_started_at; /* 0 between attempts */

    int64_t exit_code; /* -1 for none */
    int64_t cpu_us, peak_memory_bytes, log_size;
    char *message;
    int64_t progress_done, progress_total;

    /* What completed chunks reported stays; the rest is dropped if its chunk is repeated. */
    char *kept_counts, *chunk_counts; /* JSON objects */
    int64_t kept_error_count, error_count;
} Run;

Run *run_new(const char *job, RunTrigger trigger, DulyTime due_at);
Run *run_copy(const Run *run);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* Replaces one of a run's texts with a copy of `text`. */
void run_set_text(char **member, const char *text);

/* The only two ways in which a run's state changes. A step that the state table forbids is a bug.
 */
void run_move(Run *run, RunStage stage, DulyTime wake_at);
void run_end(Run *run, RunState state, DulyTime now);

bool run_state_is_final(RunState state);
bool run_state_is_failure(RunState state);
bool run_state_may_become(RunState from, RunState to);

/* Whether a schedule or another job made the run, so that pauses and closed hours hold it. */
bool run_is_automatic(const Run *run);

/* The counts of all chunks, added up. */
json_t *run_counts(const Run *run);
