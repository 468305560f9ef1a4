/* duly enable, disable, pause, resume, skip and backfill. */
#include "cli/present.h"

#include "base/text.h"

#include <stdio.h>

static bool selects_jobs(const Cli *cli)
{
    return cli->argument_count > 0 || json_array_size(json_object_get(cli->options, "tag")) > 0;
}

static void present_jobs(Cli *cli, const char *lead, const json_t *jobs)
{
    for (size_t i = 0; i < json_array_size(jobs); i++)
        present_job_outlook(cli, lead, json_array_get(jobs, i));
}

static ExitStatus throw_switch(Cli *cli, const char *operation, const char *lead)
{
    if (!selects_jobs(cli))
        return cli_usage_error(cli, "name the jobs to %s, or give --tag", cli->command->name);
    g_autoptr(json_t) jobs = cli_call(cli, operation, cli_job_selection(cli));
    if (!jobs)
        return cli->failure;
    if (cli->json)
        return cli_print_json(jobs);
    present_jobs(cli, lead, jobs);
    return EXIT_DONE;
}

static ExitStatus enable(Cli *cli)
{
    return throw_switch(cli, "jobs.enable", "Enabled");
}

static ExitStatus disable(Cli *cli)
{
    return throw_switch(cli, "jobs.disable", "Disabled");
}

static json_t *call_pause(Cli *cli, const char *operation)
{
    /* An empty --tag, as from an unset variable, must not come to mean everything. */
    if (json_object_get(cli->options, "tag") && !selects_jobs(cli)) {
        cli_usage_error(cli, "--tag is empty");
        return NULL;
    }
    json_t *input = cli_job_selection(cli);
    if (cli_text(cli, "until"))
        json_object_set_new(input, "until", cli_value(cli, "until"));
    return cli_call(cli, operation, input);
}

static ExitStatus pause_jobs(Cli *cli)
{
    g_autoptr(json_t) result = call_pause(cli, "jobs.pause");
    if (!result)
        return cli->failure;
    if (cli->json)
        return cli_print_json(result);
    const json_t *jobs = json_object_get(result, "jobs");
    TimeText until = json_member_text(result, "until") ? present_time(cli, result, "until")
                                                       : (TimeText){"it is resumed"};
    for (size_t i = 0; i < json_array_size(jobs); i++)
        printf("Paused %s until %s.\n", json_member_text(json_array_get(jobs, i), "name"),
               until.text);
    if (!selects_jobs(cli))
        printf("Paused everything until %s. Runs that have started go on.\n", until.text);
    return EXIT_DONE;
}

static ExitStatus resume(Cli *cli)
{
    g_autoptr(json_t) result = call_pause(cli, "jobs.resume");
    if (!result)
        return cli->failure;
    if (cli->json)
        return cli_print_json(result);
    int64_t still_paused = json_member_integer(result, "paused_jobs");
    present_jobs(cli, "Resumed", json_object_get(result, "jobs"));
    if (json_member_is_true(result, "everything_paused"))
        puts("Everything is still paused; `duly resume` with no job ends that.");
    else if (!selects_jobs(cli) && still_paused)
        printf("Resumed. %" G_GINT64_FORMAT
               " job%s paused by name or tag, which `duly resume JOB` ends.\n",
               still_paused, still_paused == 1 ? " stays" : "s stay");
    else if (!selects_jobs(cli))
        puts("Resumed.");
    return EXIT_DONE;
}

static ExitStatus skip(Cli *cli)
{
    g_autoptr(json_t) run =
        cli_call(cli, "jobs.skip", json_pack("{so}", "job", json_text(cli->arguments[0])));
    if (!run)
        return cli->failure;
    if (cli->json)
        return cli_print_json(run);
    printf("%s skips %s.", json_member_text(run, "job"), present_time(cli, run, "due_at").text);
    if (json_member_text(run, "next_due_at"))
        printf(" It is next due at %s.", present_time(cli, run, "next_due_at").text);
    putchar('\n');
    return EXIT_DONE;
}

static ExitStatus backfill(Cli *cli)
{
    if (!cli_text(cli, "from"))
        return cli_usage_error(cli, "backfill needs --from\nExample: %s", cli->command->example);
    g_autoptr(json_t) runs =
        cli_call(cli, "jobs.backfill",
                 json_pack("{so so so*}", "job", json_text(cli->arguments[0]), "from",
                           cli_value(cli, "from"), "to", cli_value(cli, "to")));
    if (!runs)
        return cli->failure;
    if (cli->json)
        return cli_print_json(runs);
    size_t count = json_array_size(runs);
    if (count == 0)
        puts("Nothing to do: that period has no due time that has not run.");
    else
        printf("Queued %zu run%s of %s, due from %s to %s.\n", count, text_plural((int64_t)count),
               cli->arguments[0], present_time(cli, json_array_get(runs, 0), "due_at").text,
               present_time(cli, json_array_get(runs, count - 1), "due_at").text);
    return EXIT_DONE;
}

#define TAG_OPTION                                                                                 \
    {                                                                                              \
        "tag", OPTION_LIST, "TAG", "All jobs with this tag"                                        \
    }

static const Option SELECT_OPTIONS[] = {TAG_OPTION, {NULL}};

static const Option PAUSE_OPTIONS[] = {
    TAG_OPTION,
    {"until", OPTION_TEXT, "TIME", "Resume at this time, or after this long"},
    {NULL},
};

static const Option BACKFILL_OPTIONS[] = {
    {"from", OPTION_TEXT, "TIME", "The period's start, in the job's zone"},
    {"to", OPTION_TEXT, "TIME", "Its end, included (default: now)"},
    {NULL},
};

const CliCommand CONTROL_COMMANDS[] = {
    {"enable", "JOB...", "Switch jobs' schedules on, counting from now", "duly enable backup",
     enable, 0, ANY_NUMBER, SELECT_OPTIONS},
    {"disable", "JOB...", "Switch jobs' schedules off", "duly disable --tag feeds", disable, 0,
     ANY_NUMBER, SELECT_OPTIONS},
    {"pause", "[JOB...]", "Skip the due times of jobs, or of everything, for a while",
     "duly pause --until 'tomorrow 06:00'", pause_jobs, 0, ANY_NUMBER, PAUSE_OPTIONS},
    {"resume", "[JOB...]", "End a pause", "duly resume backup", resume, 0, ANY_NUMBER,
     SELECT_OPTIONS},
    {"skip", "JOB", "Skip a job's next due time", "duly skip backup", skip, 1, 1},
    {"backfill", "JOB", "Run the due times of a past period that have not run",
     "duly backfill report --from 2027-03-01 --to 2027-03-07", backfill, 1, 1, BACKFILL_OPTIONS},
    {NULL},
};
