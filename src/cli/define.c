/* duly add, edit, copy and remove. */
#include "base/path.h"
#include "cli/editor.h"
#include "cli/present.h"

#include <stdio.h>

/* "retry.attempts=3" sets a key and "timeout=" removes one. A list or a mapping is given as JSON.
 */
static bool assign(Cli *cli, json_t *definition, const char *assignment)
{
    const char *equals = strchr(assignment, '=');
    if (!equals || equals == assignment) {
        cli_usage_error(cli, "--set takes KEY=VALUE, such as timeout=2h, not \"%s\"", assignment);
        return false;
    }
    g_autofree char *path = g_strndup(assignment, equals - assignment);
    char *key = path, *dot = strchr(path, '.');
    if (dot) {
        *dot = '\0';
        if (!json_is_object(json_object_get(definition, path)))
            json_object_set_new(definition, path, json_object());
        definition = json_object_get(definition, path);
        key = dot + 1;
    }
    json_t *structure =
        equals[1] && strchr("[{", equals[1]) ? json_loads(equals + 1, 0, NULL) : NULL;
    /* In a command for the shell, a space follows the bracket. */
    if (!structure && g_regex_match_simple("^[[{][^[{\\s]", equals + 1, 0, 0))
        fprintf(stderr,
                "note: %s is taken as text; a list or a mapping is written as JSON, such as "
                "[\"a\", \"b\"]\n",
                key);
    if (equals[1])
        json_object_set_new(definition, key, structure ? structure : json_text(equals + 1));
    else
        json_object_del(definition, key);
    return true;
}

/* Mending the text would store another command or folder than the one that was meant. */
static bool set_text(Cli *cli, json_t *definition, const char *key, const char *text)
{
    if (json_object_set_new(definition, key, json_string(text)) == 0)
        return true;
    cli_usage_error(cli, "the job's %s is not valid UTF-8", key);
    return false;
}

static bool assign_options(Cli *cli, json_t *definition)
{
    static const char *const keys_of_options[][2] = {
        {"schedule", "schedule"}, {"zone", "timezone"}, {"dialect", "dialect"},
        {"timeout", "timeout"},   {"tag", "tags"},      {"description", "description"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys_of_options); i++) {
        const char *option = keys_of_options[i][0], *text = cli_text(cli, option);
        if (text && !set_text(cli, definition, keys_of_options[i][1], text))
            return false;
        json_t *value = text ? NULL : cli_value(cli, option);
        if (value)
            json_object_set_new(definition, keys_of_options[i][1], value);
    }
    const json_t *assignments = json_object_get(cli->options, "set");
    for (size_t i = 0; i < json_array_size(assignments); i++)
        if (!assign(cli, definition, json_string_value(json_array_get(assignments, i))))
            return false;
    if (g_strcmp0(json_member_text(definition, "schedule"), "-") == 0)
        json_object_del(definition, "schedule");
    const char *dir = json_member_text(definition, "dir");
    g_autofree char *absolute = dir && !strchr("/~", *dir) ? path_absolute(dir) : NULL;
    return !absolute || set_text(cli, definition, "dir", absolute);
}

static ExitStatus present_saved(Cli *cli, const char *lead, json_t *job)
{
    if (!job)
        return cli->failure;
    cli_print_problems(json_object_get(job, "problems"));
    if (cli->json)
        return cli_print_json(job);
    present_job_outlook(cli, lead, job);
    return EXIT_DONE;
}

static void note_source(const json_t *job)
{
    if (json_member_text(job, "source"))
        fprintf(stderr, "note: %s comes from %s; applying that again undoes this\n",
                json_member_text(job, "name"), json_member_text(job, "source"));
}

/* One word is a line for the shell; several are a program and its arguments. */
static ExitStatus add(Cli *cli)
{
    g_autoptr(json_t) words = json_array();
    for (char **word = cli->arguments + 2; *word; word++)
        if (json_array_append_new(words, json_string(*word)) != 0)
            return cli_usage_error(cli, "the command is not valid UTF-8");
    g_autoptr(json_t) definition =
        json_pack("{sO ss}", "command",
                  json_array_size(words) == 1 ? json_array_get(words, 0) : words, "dir", ".");
    json_object_set_new(definition, "schedule", json_text(cli->arguments[1]));
    if (!assign_options(cli, definition))
        return cli->failure;
    g_autoptr(json_t) job = cli_call(
        cli, "jobs.create",
        json_pack("{so sO}", "name", json_text(cli->arguments[0]), "definition", definition));
    return present_saved(cli, "Added", job);
}

static ExitStatus edit(Cli *cli)
{
    const char *name = cli->arguments[0];
    g_autoptr(json_t) old = cli_call(cli, "jobs.show", json_pack("{so}", "job", json_text(name)));
    g_autoptr(json_t) dump = old ? cli_call(cli, "jobs.dump", cli_job_selection(cli)) : NULL;
    if (!dump)
        return cli->failure;
    json_t *before = json_array_get(json_object_get(dump, "items"), 0);
    json_object_del(before, "name");
    size_t changes = json_object_size(cli->options);
    for (const Option *option = COMMON_OPTIONS; option->name; option++)
        changes -= json_object_get(cli->options, option->name) != NULL;
    g_auto(Draft) draft = {0};
    g_autoptr(json_t) definition =
        changes ? json_deep_copy(before) : editor_edit(cli, &draft, name, before);
    if (!definition || !assign_options(cli, definition))
        return cli->failure;
    /* Someone may have thrown the switch while the editor was open. */
    if (json_equal(json_object_get(definition, "enabled"), json_object_get(before, "enabled")))
        json_object_del(definition, "enabled");
    g_autoptr(json_t) job =
        cli_call(cli, "jobs.update",
                 json_pack("{ss sO sO}", "job", name, "version", json_object_get(old, "version"),
                           "definition", definition));
    if (!job)
        return cli->failure;
    editor_discard(&draft);
    bool is_same = json_equal(json_object_get(job, "version"), json_object_get(old, "version"));
    if (!is_same)
        note_source(job);
    return present_saved(
        cli, is_same && !json_object_get(definition, "enabled") ? "No change to" : "Changed", job);
}

static ExitStatus copy(Cli *cli)
{
    g_autoptr(json_t) job = cli_call(cli, "jobs.copy",
                                     json_pack("{so so}", "job", json_text(cli->arguments[0]),
                                               "name", json_text(cli->arguments[1])));
    return present_saved(cli, "Added", job);
}

static ExitStatus remove_jobs(Cli *cli)
{
    if (cli->argument_count == 0 && json_array_size(json_object_get(cli->options, "tag")) == 0)
        return cli_usage_error(cli, "name the jobs to remove, or give --tag");
    g_autoptr(json_t) removed = cli_call(cli, "jobs.remove", cli_job_selection(cli));
    if (!removed)
        return cli->failure;
    if (cli->json)
        return cli_print_json(removed);
    for (size_t i = 0; i < json_array_size(removed); i++) {
        printf("Removed %s. Its history stays.\n",
               json_member_text(json_array_get(removed, i), "name"));
        note_source(json_array_get(removed, i));
    }
    return EXIT_DONE;
}

/* clang-format off */
#define KEY_OPTIONS \
    {"zone", OPTION_TEXT, "ZONE", "The schedule's time zone"}, \
    {"dialect", OPTION_TEXT, "DIALECT", "Read the schedule as cron, quartz or systemd"}, \
    {"timeout", OPTION_TEXT, "DURATION", "Stop a run that takes longer"}, \
    {"description", OPTION_TEXT, "TEXT", "What the job is for"}, \
    {"tag", OPTION_LIST, "TAG", "The job's tags"}, \
    {"set", OPTION_TEXTS, "KEY=VALUE", "Any key of a job file, such as retry.attempts=3; KEY= removes it"}
/* clang-format on */

static const Option ADD_OPTIONS[] = {KEY_OPTIONS, {NULL}};
static const Option EDIT_OPTIONS[] = {
    {"schedule", OPTION_TEXT, "SCHEDULE", "When it runs; - means only when asked"},
    KEY_OPTIONS,
    {NULL}};
static const Option REMOVE_OPTIONS[] = {{"tag", OPTION_LIST, "TAG", "All jobs with this tag"},
                                        {NULL}};

const CliCommand DEFINE_COMMANDS[] = {
    {"add", "NAME SCHEDULE -- COMMAND...",
     "Add a job that runs in this folder; the schedule - means none",
     "duly add backup 'every day at 02:30' -- ./backup.sh --full", add, 3, ANY_NUMBER, ADD_OPTIONS},
    {"edit", "JOB", "Change a job, with options or in $EDITOR",
     "duly edit backup --set retry.attempts=3", edit, 1, 1, EDIT_OPTIONS},
    {"copy", "JOB NAME", "Copy a job; the copy starts off", "duly copy backup backup-weekly", copy,
     2, 2},
    {"remove", "JOB...", "Remove jobs, keeping their history", "duly remove backup-weekly",
     remove_jobs, 0, ANY_NUMBER, REMOVE_OPTIONS},
    {NULL},
};
