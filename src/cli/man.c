/* The man pages, in roff. */
#include "cli/reference.h"

#include "cli/env_file.h"
#include "model/job_outline.h"
#include "model/job_schema.h"
#include "model/settings.h"

#include <stdio.h>

#define DULY_RELEASE_DATE "2027-01-02"
#define SEE_THE_MANUAL "The manual, which is installed in the folder share/doc/duly."

/* Prints `requests` as they are, and then a line of text that roff will not take for any. */
static void print_text(const char *requests, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void print_text(const char *requests, const char *format, ...)
{
    g_autoptr(GString) text = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(text, format, arguments);
    va_end(arguments);
    static const char *const escapes[][2] = {{"\\", "\\e"},  {"-", "\\-"},   {"'", "\\(aq"},
                                             {"`", "\\(ga"}, {"~", "\\(ti"}, {"\n.", "\n\\&."}};
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++)
        g_string_replace(text, escapes[i][0], escapes[i][1], 0);
    printf("%s%s%s\n", requests, text->str[0] == '.' ? "\\&" : "", g_strchomp(text->str));
}

static void print_head(const char *title, int section, const char *name)
{
    printf(".TH %s %d " DULY_RELEASE_DATE " \"Duly " DULY_VERSION "\"\n.nh\n.ad l\n.SH NAME\n",
           title, section);
    print_text("", "%s", name);
}

static void print_example(const char *lines)
{
    print_text(".PP\n.EX\n", "%s", lines);
    puts(".EE");
}

static void print_entry(const char *term, const char *meaning)
{
    print_text(".TP\n.B ", "%s", term);
    print_text("", "%s", meaning);
}

static void print_options(const Option *options)
{
    for (const Option *option = options; option && option->name; option++) {
        char letter[] = {'-', option->letter, ',', ' ', '\0'};
        g_autofree char *term =
            g_strdup_printf("%s--%s %s", option->letter ? letter : "", option->name,
                            option->placeholder ? option->placeholder : "");
        print_entry(term, option->help);
    }
}

static void print_command(const CliCommand *command)
{
    g_auto(GStrv) forms = reference_forms(command);
    for (char **form = forms; *form; form++)
        print_text(form == forms ? ".B " : ".br\n.B ", "duly %s %s", command->name, *form);
    print_text(".RS 4\n", "%s.", command->summary);
    print_options(command->options);
    print_example(command->example);
    puts(".RE");
}

static void print_surroundings(void)
{
    puts(".SH FILES");
    print_entry("~/.local/state/duly/duly.db", "The store, if nothing names another.");
    print_entry(ENV_FILE_OF_ROOT, "Variables for the service and for root's commands, such as "
                                  "DULY_STORE. $DULY_ENV_FILE names another file.");
    print_entry(DULY_SETTINGS_DIR "/jobs.yaml", "The job file that duly.service follows.");
    puts(".SH EXIT STATUS");
    print_entry("0", "Done, or nothing to do.");
    print_entry("1", "The operation or the awaited run failed, or the status is unhealthy.");
    print_entry("2", "Bad usage or bad input.");
}

static void print_commands_page(void)
{
    print_head("DULY", 1, "duly - run jobs on time, and keep a record of every run");
    puts(".SH SYNOPSIS\n.B duly\n.I COMMAND\n.RI [ ARGUMENTS ]\n.RI [ OPTIONS ]\n.SH DESCRIPTION\n"
         "Duly is a job scheduler.\nIt reads crontabs as they are, and job files that say "
         "more.\n" DULY_PROMISE "\n.SH OPTIONS\nEvery command takes these.");
    print_options(COMMON_OPTIONS);
    puts(".SH COMMANDS");
    for (const CliFamily *family = FAMILIES; family->title; family++) {
        print_text(".SS ", "%s", family->title);
        for (const CliCommand *command = family->commands; command->name; command++) {
            fputs(command == family->commands ? "" : ".PP\n", stdout);
            print_command(command);
        }
    }
    puts(".SH SETTINGS\nThey are in the store, and\n.B duly config\nchanges them.");
    for (const Setting *setting = SETTINGS; setting->key; setting++)
        print_entry(setting->key, setting->help);
    print_surroundings();
    puts(".SH SEE ALSO\n.BR duly\\-jobs (5),\n.BR crontab (5)\n.PP\n" SEE_THE_MANUAL);
}

static void print_keys(const json_t *keys, const char *prefix)
{
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const json_t *key = json_array_get(keys, i), *choices = json_object_get(key, "choices");
        g_autofree char *path =
            g_strconcat(prefix, *prefix ? "." : "", json_member_text(key, "name"), NULL);
        g_autoptr(GString) term = g_string_new(path);
        for (size_t k = 0; k < json_array_size(choices); k++)
            g_string_append_printf(term, "%s%s", k ? " | " : ": ",
                                   json_string_value(json_array_get(choices, k)));
        print_entry(term->str, json_member_text(key, "help"));
        if (json_member_is_true(key, "required"))
            puts("(required)");
        if (json_member_is_true(key, "is_kind"))
            puts("(a kind of job)");
        print_keys(json_object_get(key, "members"), path);
    }
}

static void print_sections(void)
{
    g_autoptr(json_t) schema = job_schema();
    const char *name = NULL;
    json_t *section = NULL;
    json_object_foreach(json_object_get(schema, "properties"), name, section)
        print_entry(name, json_member_text(section, "description"));
}

static void print_jobs_page(void)
{
    g_autoptr(json_t) outline = job_outline_keys();
    print_head("DULY-JOBS", 5, "duly-jobs - the job files of the scheduler Duly");
    puts(".SH DESCRIPTION\nA job file is YAML or JSON.\n.B duly check\nlists its errors, and\n"
         ".B duly apply\nstores its jobs.");
    print_example(
        "jobs:\n  backup:\n    schedule: every day at 02:30\n    command: bin/backup --full\n"
        "    retry: {attempts: 3, delay: 5m}");
    puts(".SH SECTIONS");
    print_sections();
    puts(".SH KEYS OF A JOB\nA job has exactly one key that is a kind of job.\n"
         "A name with a dot is a key within a mapping.\n"
         "Durations are written as 90s, 1h30m or 2 days.");
    print_keys(json_object_get(outline, "keys"), "");
    puts(".SH FILES ON SERVERS\nThese keys may stand in export.to and import.from.");
    print_keys(json_object_get(outline, "remote_keys"), "");
    puts(".SH SEE ALSO\n.BR duly (1)\n.PP\n" SEE_THE_MANUAL);
}

ExitStatus man_command(Cli *cli)
{
    if (cli->argument_count == 0 || cli_has_verb(cli, "commands", 0))
        print_commands_page();
    else if (cli_has_verb(cli, "jobs", 0))
        print_jobs_page();
    else
        return cli_usage_error(cli, "usage: duly man %s", cli->command->arguments);
    return EXIT_DONE;
}
