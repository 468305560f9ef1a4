/* Printing a run's log, also while it grows. */
#pragma once

#include "cli/cli.h"

#include <stdio.h>

typedef struct {
    int64_t run_id;
    FILE *file; /* gets the bytes, unless `collected` does */
    GString *collected;
    int64_t position; /* how far the log has been read */
    bool ends_line;
    json_t *run; /* as last seen */
    bool has_service;
    bool is_interrupted; /* by a signal; set beforehand, it cancels the run */
} Following;

Following following_new(int64_t run_id, FILE *file);
void following_clear(Following *following);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Following, following_clear)

/* Passes on what the log has gained. False after printing why it cannot. */
bool following_read(Cli *cli, Following *following);

/* Reads until the run has ended or needs confirmation. With `executes`, this process carries the
 * run out itself while no service is up. */
bool following_wait(Cli *cli, Following *following, bool executes);
