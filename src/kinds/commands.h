/* Running a command on behalf of a Call: as its job's user, with its environment and its log. */
#pragma once

#include "kinds/kind.h"

typedef struct {
    const char *record_path; /* for the launcher */
    const char *runs_folder;

    /* Takes the place of `runs_folder` for accounts that are switched to, which may be unable to
     * reach it, or able to tamper with it. Made when first needed. */
    const char *shared_runs_folder;
    RunAsPolicy run_as;
} CommandsOptions;

/* Borrows what `options` points to. */
Commands *commands_new(struct event_base *loop, const CommandsOptions *options, GError **error);
void commands_free(Commands *commands);

/* `last_line` is the last line that the command printed, or "". */
typedef void (*CommandDone)(const void *context, Call *call, const Outcome *outcome,
                            const char *last_line);

/* Leads to one call of `done`. With `reports`, the command's report file goes to the Call. */
void commands_start(Commands *commands, Call *call, const Command *command, bool reports,
                    CommandDone done, const void *context);

/* Says whether the call has a command running. */
bool commands_stop(Commands *commands, Call *call);

void commands_renew(Commands *commands, int64_t monotonic_us);
