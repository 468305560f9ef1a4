/* What a person does to the rig's store. Each function is one transaction, gives notice and lets
 * no time pass. Those that can be refused return the message, or NULL; it lives for good. */
#pragma once

#include "engine/control.h"
#include "rig.h"

#define SKIP_REASON "Skipped by hand"

void operator_begin(Rig *rig, Turn *turn);
void operator_commit(Rig *rig, Turn *turn);

/* `definition` is JSON with single quotes. */
const char *operator_put(Rig *rig, const char *job, const char *definition);
const char *operator_remove(Rig *rig, const char *job);
void operator_switch(Rig *rig, const char *job, bool enabled);

/* `job` may be NULL for all. Until 0 resumes. */
void operator_pause(Rig *rig, const char *job, DulyTime until);

const char *operator_run(Rig *rig, const char *job, ManualRun options);
const char *operator_skip(Rig *rig, const char *job);
const char *operator_backfill(Rig *rig, const char *job, DulyTime from, DulyTime to);

typedef enum {
    ACT_CANCEL,
    ACT_RETRY,
    ACT_CONFIRM,
    ACT_REJECT
} Act;

const char *operator_act(Rig *rig, Act act, int64_t run_id);
void operator_set(Rig *rig, const char *section, const char *name, const char *value);

/* Oldest first; `job` may be NULL for all. */
GPtrArray *operator_list_runs(Rig *rig, const char *job);
JobRecord *operator_find_job(Rig *rig, const char *job);

/* The only value of a query, whose text must live for good. */
int64_t operator_query(Rig *rig, const char *sql);
