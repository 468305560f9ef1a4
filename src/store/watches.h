/* What is expected of jobs, and the secrets with which work done elsewhere reports in. */
#pragma once

#include "store/db.h"

typedef struct {
    char *job;
    DulyTime since;     /* silence counts from here at the earliest */
    DulyTime looked_at; /* all that was late by then has been told of */
    DulyTime look_at;
    bool was_unmet; /* at `looked_at`; written only */
} Expectation;

/* Arrays that own their Expectation. */
GPtrArray *store_expectations_due(Db *db, DulyTime until, int64_t limit);

DulyTime store_expectations_since(Db *db, const char *job);

/* The jobs whose expectation was unmet at its last look, or is owed a look. All others' is met. */
char **store_expectations_in_doubt(Db *db, DulyTime now);

void store_expectations_put(Db *db, const Expectation *expectation);

/* One that the job has already keeps its `since`, and is looked at afresh. */
void store_expectations_add(Db *db, const char *job, DulyTime now);
void store_expectations_remove(Db *db, const char *job);

/* Has every expectation count from now, after the clock has stepped back. */
void store_expectations_rewind(Db *db, DulyTime now);

/* Both NULL if there is none. */
char *store_pings_token(Db *db, const char *job);
char *store_pings_job(Db *db, const char *token);

/* A NULL token removes the job's. */
void store_pings_put(Db *db, const char *job, const char *token);
