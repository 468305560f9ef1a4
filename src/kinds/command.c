/* The `command` kind. */
#include "kinds/commands.h"

static void on_done(const void *context G_GNUC_UNUSED, Call *call, const Outcome *outcome,
                    const char *last_line G_GNUC_UNUSED)
{
    Outcome judged = *outcome;
    const bool *warns = call->job->warn_exit_codes;
    if (outcome->exit_code >= 0 && warns && warns[outcome->exit_code])
        judged.state = RUN_FINISHED_WITH_ERRORS;
    call_end(call, &judged);
}

static void start(const KindHost *host, Call *call)
{
    const Command *instead = &call->job->dry_run_command;
    bool uses_other = call->run->dry_run && (instead->line || instead->argv);
    commands_start(host->commands, call, uses_other ? instead : &call->job->command, true, on_done,
                   NULL);
}

static void stop(const KindHost *host, Call *call)
{
    commands_stop(host->commands, call);
}

const Kind COMMAND_KIND = {"command", start, stop};
