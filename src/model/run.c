#include "model/run.h"

const char *const RUN_STATE_NAMES[] = {
    "queued", "running",   "needs_confirmation", "succeeded", "finished_with_errors",
    "failed", "timed_out", "cancelled",          "skipped",   "missed",
    NULL,
};

const char *const RUN_STAGE_NAMES[] = {
    "ready",   "paused", "closed",    "resting",   "backing_off", "behind_run", "behind_lock",
    "running", "asking", "listening", "elsewhere", "ended",       "filed",      NULL,
};

const char *const RUN_TRIGGER_NAMES[] = {
    "schedule", "catch_up", "backfill", "manual", "after", "boot", NULL,
};

#define TO(state) (1U << RUN_##state)

/* The states that may follow each state. Only `duly retry` leaves a final one. */
static const unsigned SUCCESSORS[] = {
    [RUN_QUEUED] = TO(QUEUED) | TO(RUNNING) | TO(FAILED) | TO(CANCELLED) | TO(SKIPPED) | TO(MISSED),
    [RUN_RUNNING] = TO(QUEUED) | TO(NEEDS_CONFIRMATION) | TO(SUCCEEDED) | TO(FINISHED_WITH_ERRORS) |
                    TO(FAILED) | TO(TIMED_OUT) | TO(CANCELLED) | TO(SKIPPED),
    [RUN_NEEDS_CONFIRMATION] = TO(QUEUED) | TO(CANCELLED),
    [RUN_SUCCEEDED] = 0,
    [RUN_FINISHED_WITH_ERRORS] = TO(QUEUED),
    [RUN_FAILED] = TO(QUEUED),
    [RUN_TIMED_OUT] = TO(QUEUED),
    [RUN_CANCELLED] = TO(QUEUED),
    [RUN_SKIPPED] = 0,
    [RUN_MISSED] = 0,
};

static const size_t TEXT_MEMBERS[] = {
    offsetof(Run, job),          offsetof(Run, target),  offsetof(Run, lane),
    offsetof(Run, node),         offsetof(Run, group),   offsetof(Run, stop_reason),
    offsetof(Run, cursor),       offsetof(Run, message), offsetof(Run, kept_counts),
    offsetof(Run, chunk_counts),
};

Run *run_new(const char *job, RunTrigger trigger, DulyTime due_at)
{
    Run *run = g_new0(Run, 1);
    run->job = g_strdup(job);
    run->target = g_strdup("");
    run->trigger = trigger;
    run->due_at = run->last_due_at = due_at;
    run->due_count = 1;
    run->exit_code = -1;
    return run;
}

Run *run_copy(const Run *run)
{
    Run *copy = g_memdup2(run, sizeof *run);
    for (size_t i = 0; i < G_N_ELEMENTS(TEXT_MEMBERS); i++) {
        char **text = G_STRUCT_MEMBER_P(copy, TEXT_MEMBERS[i]);
        *text = g_strdup(*text);
    }
    return copy;
}

void run_free(Run *run)
{
    for (size_t i = 0; run && i < G_N_ELEMENTS(TEXT_MEMBERS); i++)
        g_free(G_STRUCT_MEMBER(char *, run, TEXT_MEMBERS[i]));
    g_free(run);
}

void run_set_text(char **member, const char *text)
{
    char *old = *member;
    *member = g_strdup(text);
    g_free(old);
}

bool run_state_may_become(RunState from, RunState to)
{
    return SUCCESSORS[from] & (1U << to);
}

static void enter(Run *run, RunState state, RunStage stage, DulyTime wake_at, DulyTime finished_at)
{
    g_assert(run_state_may_become(run->state, state));
    run->state = state;
    run->stage = stage;
    run->wake_at = wake_at;
    run->finished_at = finished_at;
}

void run_move(Run *run, RunStage stage, DulyTime wake_at)
{
    RunState state = stage == STAGE_RUNNING || stage == STAGE_ELSEWHERE ? RUN_RUNNING
                     : stage == STAGE_ASKING                            ? RUN_NEEDS_CONFIRMATION
                                                                        : RUN_QUEUED;
    enter(run, state, stage, wake_at, 0);
}

void run_end(Run *run, RunState state, DulyTime now)
{
    enter(run, state, STAGE_ENDED, 0, now);
}

bool run_state_is_final(RunState state)
{
    return state >= RUN_SUCCEEDED;
}

bool run_state_is_failure(RunState state)
{
    return state == RUN_FAILED || state == RUN_TIMED_OUT || state == RUN_FINISHED_WITH_ERRORS;
}

bool run_is_automatic(const Run *run)
{
    return run->trigger != TRIGGER_MANUAL && run->trigger != TRIGGER_BACKFILL;
}

json_t *run_counts(const Run *run)
{
    json_t *sums = run->kept_counts ? json_loads(run->kept_counts, 0, NULL) : json_object();
    g_autoptr(json_t) added = run->chunk_counts ? json_loads(run->chunk_counts, 0, NULL) : NULL;
    const char *name;
    json_t *count;
    json_object_foreach(added, name, count) {
        int64_t sum;
        if (__builtin_add_overflow(json_member_integer(sums, name), json_integer_value(count),
                                   &sum))
            sum = INT64_MAX;
        json_object_set_new(sums, name, json_integer(sum));
    }
    return sums;
}
