/* Parts of runs and jobs, put into words for people. */
#pragma once

#include "base/duration.h"
#include "cli/cli.h"
#include "cli/terminal.h"

/* A member's time in the store's zone, or "-". */
TimeText present_time(Cli *cli, const json_t *object, const char *key);

/* "in 5m 3s" or "2h ago". */
DurationText present_distance(DulyTime time);

Style present_state_style(const char *state);

/* How long a run took or has taken, or "-". */
DurationText present_duration(const json_t *run);

/* A run's message, with its progress, counts and the like. */
char *present_run_details(const json_t *run);

/* "Run 12 of backup succeeded after 3s" */
char *present_run_sentence(const json_t *run);

/* "backup is next due at ...", or why it is not. */
void present_job_outlook(Cli *cli, const char *lead, const json_t *job);

/* Prints "Label:    value" in two columns. */
void present_fact(const char *label, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* All that runs.show returns. */
void present_run_in_full(Cli *cli, const json_t *run);

/* For cli_each_item, with a JsonList. */
void present_as_json(Cli *cli, json_t *item, void *list);
