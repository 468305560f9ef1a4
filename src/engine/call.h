/* One call of a job: a whole attempt, or one chunk of it. The engine hands a Call to its Executor,
 * which passes on what the job prints and reports, and ends it. All that is kept in memory,
 * bounded, until a turn has stored it, so a store that is away for a while loses none of it. */
#pragma once

#include "base/mask.h"
#include "engine/turn.h"

/* Further errors are counted but not kept; further counts are ignored; longer text is cut. */
#define CALL_MAX_ERRORS 1000
#define CALL_MAX_COUNTS 100
#define CALL_MAX_TEXT 2000

typedef struct {
    RunState state;        /* final; RUN_CANCELLED only in answer to Executor.stop */
    const char *message;   /* the cause, where the job has reported none; or NULL */
    bool overrules_report; /* the message is the cause, whatever the job has reported */
    int exit_code;         /* -1 for none */
    int64_t started_monotonic_us, ended_monotonic_us; /* 0 if unknown */
    int64_t cpu_us, peak_memory_bytes;
    bool left_files;
    bool was_interrupted; /* it failed because its lease ended */
    bool was_refused; /* it failed because the application will not do it, so it is not retried */
} Outcome;

typedef struct {
    /* For the executor to read. */
    Run *run; /* its token names the call */
    Job *job;
    DulyTime last_success_at;
    int64_t chunk_size;
    bool is_first;    /* of its attempt */
    json_t *declared; /* what the job names, as the store has it; see declared_for_job */

    /* For the executor to set. */
    json_t *secrets; /* names to values, or NULL */

    /* The engine's. */
    bool started, must_stop, stopping, ended;
    bool fenced; /* the store no longer shows its claim */
    bool has_news;
    Outcome outcome;
    char *cause;
    GPtrArray *pieces; /* LogPiece, not yet stored */
    GPtrArray *errors; /* not yet stored */
    int64_t stored_error_count;
    json_t *counts;
    char *reported_message, *cursor, *question;
    Mask *mask; /* or NULL */
    MaskStream output;
} Call;

/* Takes `run`, and a reference to `job`. */
Call *call_new(Run *run, Job *job);
void call_free(Call *call);

/* From now on `value`, which may be NULL, is masked in all that the call prints, reports or ends
 * with, but for its cursor. */
void call_conceal(Call *call, const char *value);

/* Appends to the run's log, after `left_out` bytes that are not kept. */
void call_print(Call *call, int64_t left_out, const char *data, size_t size);

/* Prints what is held back because it may be the start of a secret. */
void call_flush(Call *call);

/* Takes one line of a report, such as "progress=500/800". */
void call_report(Call *call, const char *line);

/* The executor must not use the call afterwards. */
void call_end(Call *call, const Outcome *outcome);

/* Writes the call's news and, if it has ended, its result. `monotonic_us` goes with `turn->now`.
 * The call itself does not change, since the commit may fail. */
void call_store(const Call *call, Turn *turn, const char *stop_reason, int64_t monotonic_us);

/* After the commit. */
void call_forget_news(Call *call);
