/* What packaging/completions ask at each Tab. The answer is a line for each candidate, with a tab
 * before its description, or the one line ":files". */
#include "cli/reference.h"

#include "model/settings.h"

#include <stdio.h>

#define MAX_JOBS_OFFERED 1000

/* The words before the last, understood. */
typedef struct {
    const CliCommand *command;
    const Option *awaited; /* its value comes next */
    const char *first_argument;
    size_t argument_count;
    bool is_past_options;
} Line;

static void offer(const char *typed, const char *candidate, const char *description)
{
    if (g_str_has_prefix(candidate, typed))
        printf("%s\t%s\n", candidate, description);
}

static const Option *find_in(const Option *options, const char *word)
{
    g_autofree char *name = g_strndup(word + 2, strcspn(word + 2, "="));
    for (const Option *option = options; option && option->name; option++)
        if (word[1] == '-' ? g_str_equal(option->name, name) : option->letter == word[1] && !*name)
            return option;
    return NULL;
}

static const Option *find_option(const Line *line, const char *word)
{
    const Option *own = line->command ? find_in(line->command->options, word) : NULL;
    return own ? own : find_in(COMMON_OPTIONS, word);
}

/* So that jobs come from the store or server that the line names. */
static void take_value(Cli *cli, Line *line, const char *value)
{
    json_object_set_new(cli->options, line->awaited->name, json_string_nocheck(value));
    line->awaited = NULL;
}

static void take_option(Cli *cli, Line *line, const char *word)
{
    const Option *option = find_option(line, word);
    const char *equals = strchr(word, '=');
    line->is_past_options = g_str_equal(word, "--");
    line->awaited = option && option->type != OPTION_FLAG ? option : NULL;
    if (line->awaited && equals)
        take_value(cli, line, equals + 1);
}

static void take_word(Cli *cli, Line *line, const char *word)
{
    if (line->awaited)
        take_value(cli, line, word);
    else if (word[0] == '-' && word[1] && !line->is_past_options)
        take_option(cli, line, word);
    else if (!line->command)
        line->command = cli_command_named(word);
    else if (line->argument_count++ == 0)
        line->first_argument = word;
}

static void offer_job(Cli *cli G_GNUC_UNUSED, json_t *job, void *typed)
{
    offer(typed, json_member_text(job, "name"), "");
}

/* The jobs whose names begin with `typed` come right after this. NULL if that is all of them. */
static json_t *name_before(const char *typed)
{
    if (!*typed)
        return NULL;
    g_autofree char *name = g_strconcat(typed, "~", NULL);
    name[strlen(typed) - 1]--;
    return json_text(name);
}

static void offer_for(Cli *cli, const char *placeholder, const char *typed)
{
    if (g_regex_match_simple("\\b(FILE|STORE|COMMAND)\\b", placeholder, 0, 0))
        puts(":files");
    if (strstr(placeholder, "JOB"))
        cli_each_item(cli, "jobs.list", json_pack("{so*}", "after", name_before(typed)),
                      MAX_JOBS_OFFERED, offer_job, (void *)typed);
    if (g_str_equal(placeholder, "KEY"))
        for (const Setting *setting = SETTINGS; setting->key; setting++)
            offer(typed, setting->key, setting->help);
}

static void offer_options(const Option *options, const char *typed)
{
    for (const Option *option = options; option && option->name; option++) {
        g_autofree char *word = g_strconcat("--", option->name, NULL);
        offer(typed, word, option->help);
    }
}

static void offer_commands(const char *typed)
{
    for (const CliFamily *family = FAMILIES; family->title; family++)
        for (const CliCommand *command = family->commands; command->name; command++)
            offer(typed, command->name, command->summary);
}

/* NULL past the form's arguments. Options that it names are not among them. */
static const char *placeholder_at(char **words, size_t position)
{
    for (; *words; words++) {
        if (g_str_equal(*words, "--"))
            continue;
        if (**words == '-')
            break;
        if (position-- == 0 || strstr(*words, "..."))
            return *words;
    }
    return NULL;
}

static void offer_arguments(Cli *cli, const Line *line, const char *typed)
{
    g_auto(GStrv) forms = reference_forms(line->command);
    for (char **form = forms; *form; form++) {
        g_auto(GStrv) words = g_strsplit(*form, " ", -1);
        bool has_verb = g_ascii_islower(**form);
        const char *placeholder = placeholder_at(words, line->argument_count);
        if (has_verb && line->argument_count == 0)
            offer(typed, words[0], *form + strlen(words[0]) + (words[1] != NULL));
        else if (placeholder && (!has_verb || g_str_equal(words[0], line->first_argument)))
            offer_for(cli, placeholder, typed);
    }
}

ExitStatus complete_command(Cli *cli)
{
    Line line = {0};
    for (int i = 0; i + 1 < cli->argument_count; i++)
        take_word(cli, &line, cli->arguments[i]);
    const char *typed = cli->arguments[cli->argument_count - 1], *equals = strchr(typed, '=');
    bool is_option = *typed == '-' && !line.is_past_options;
    if (line.awaited) {
        offer_for(cli, line.awaited->placeholder, typed);
    } else if (is_option && equals) {
        const Option *option = find_option(&line, typed);
        offer_for(cli, option && option->placeholder ? option->placeholder : "", equals + 1);
    } else if (is_option) {
        offer_options(line.command ? line.command->options : NULL, typed);
        offer_options(COMMON_OPTIONS, typed);
        offer(typed, "--help", "Show the options and an example");
    } else if (line.command) {
        offer_arguments(cli, &line, typed);
    } else {
        offer_commands(typed);
    }
    return EXIT_DONE;
}
