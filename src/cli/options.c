/* From the words of a command line to a Cli. */
#include "cli/cli.h"

#include "base/text.h"

#define MAX_OPTIONS 32

const Option COMMON_OPTIONS[] = {
    {"store", OPTION_TEXT, "STORE", "A SQLite file or a postgresql:// URL (default: $DULY_STORE)"},
    {"server", OPTION_TEXT, "URL",
     "A service to ask instead, with $DULY_TOKEN (default: $DULY_SERVER)"},
    {"json", OPTION_FLAG, NULL, "Print JSON"},
    {NULL},
};

/* GOption's view of the options. All values are taken as bytes, whatever the locale. */
typedef struct {
    const Option *options[MAX_OPTIONS];
    GOptionEntry entries[MAX_OPTIONS + 1];
    gboolean flags[MAX_OPTIONS];
    char **values[MAX_OPTIONS];
    size_t count;
} Entries;

static void entries_clear(Entries *entries)
{
    for (size_t i = 0; i < entries->count; i++)
        g_strfreev(entries->values[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Entries, entries_clear)

static void add_entries(Entries *entries, const Option *options)
{
    for (const Option *option = options; option && option->name; option++) {
        size_t i = entries->count++;
        bool is_flag = option->type == OPTION_FLAG;
        entries->options[i] = option;
        entries->entries[i] =
            (GOptionEntry){option->name,
                           option->letter,
                           0,
                           is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY,
                           is_flag ? (void *)&entries->flags[i] : (void *)&entries->values[i],
                           option->help,
                           option->placeholder};
    }
}

static json_t *list_of(const Option *option, char **values, GError **error)
{
    bool splits = option->type == OPTION_LIST;
    g_autoptr(json_t) list = json_array();
    for (; *values; values++) {
        if (!g_utf8_validate(*values, -1, NULL)) {
            error_set(error, DULY_ERROR_INVALID, "--%s is not valid UTF-8", option->name);
            return NULL;
        }
        g_auto(GStrv) parts = g_strsplit(*values, ",", splits ? -1 : 1);
        for (char **part = parts; *part; part++)
            if (*(splits ? g_strstrip(*part) : *part))
                json_array_append_new(list, json_text(*part));
    }
    return g_steal_pointer(&list);
}

static json_t *value_of(const Option *option, char **values, GError **error)
{
    const char *last = values[g_strv_length(values) - 1];
    int64_t count;
    switch (option->type) {
    case OPTION_COUNT:
        if (g_ascii_string_to_signed(last, 10, 0, INT32_MAX, &count, NULL))
            return json_integer(count);
        error_set(error, DULY_ERROR_INVALID, "--%s takes a whole number from 0 to %d, not \"%s\"",
                  option->name, INT32_MAX, last);
        return NULL;
    case OPTION_LIST:
    case OPTION_TEXTS:
        return list_of(option, values, error);
    default:
        /* A path need not be UTF-8. */
        return json_string_nocheck(last);
    }
}

static bool collect(const Entries *entries, json_t *options, GError **error)
{
    for (size_t i = 0; i < entries->count; i++) {
        if (!entries->flags[i] && !entries->values[i])
            continue;
        json_t *value = entries->flags[i]
                            ? json_true()
                            : value_of(entries->options[i], entries->values[i], error);
        if (!value)
            return false;
        json_object_set_new(options, entries->options[i]->name, value);
    }
    return true;
}

static bool check_no_unknown_option(const Cli *cli, const Entries *entries, char **words,
                                    GError **error)
{
    const char *names[MAX_OPTIONS + 1] = {NULL};
    for (size_t i = 0; i < entries->count; i++)
        names[i] = entries->options[i]->name;
    for (; *words; words++) {
        const char *name = *words + strspn(*words, "-");
        if (name == *words || !g_ascii_isalpha(*name))
            continue;
        g_autofree char *bare = g_strndup(name, strcspn(name, "="));
        const char *nearest = text_nearest(bare, names);
        if (!nearest && strstr(cli->command->arguments, " -- "))
            return error_set(
                error, DULY_ERROR_INVALID,
                "%s has no option %s; if it is the command's, put -- before the command",
                cli->command->name, *words);
        if (nearest)
            return error_set(error, DULY_ERROR_INVALID, "%s has no option %s; did you mean --%s?",
                             cli->command->name, *words, nearest);
        return error_set(error, DULY_ERROR_INVALID, "%s has no option %s; see `duly %s --help`",
                         cli->command->name, *words, cli->command->name);
    }
    return true;
}

static char *list_examples(const CliCommand *command)
{
    GString *text = g_string_new(strchr(command->example, '\n') ? "Examples:\n" : "Example:\n");
    g_string_append(text, command->example);
    g_string_replace(text, "\n", "\n  ", 0);
    return g_string_free(text, FALSE);
}

static bool check_argument_count(const Cli *cli, GError **error)
{
    const CliCommand *command = cli->command;
    bool has_too_many =
        command->most_arguments != ANY_NUMBER && cli->argument_count > command->most_arguments;
    if (cli->argument_count >= command->least_arguments && !has_too_many)
        return true;
    g_autofree char *examples = list_examples(command);
    return error_set(error, DULY_ERROR_INVALID, "too %s arguments%s\nUsage: duly %s %s\n%s",
                     has_too_many ? "many" : "few",
                     has_too_many && command->most_arguments > 0 ? " (are quotes missing?)" : "",
                     command->name, command->arguments, examples);
}

/* GOption does not know "-n5". */
static void add_word(GStrvBuilder *builder, const char *word)
{
    if (word[0] == '-' && g_ascii_isalpha(word[1]) && g_ascii_isdigit(word[2]))
        g_strv_builder_add_many(builder, (char[]){'-', word[1], '\0'}, word + 2, NULL);
    else
        g_strv_builder_add(builder, word);
}

bool cli_parse(Cli *cli, char **words, GError **error)
{
    const CliCommand *command = cli->command;
    g_auto(Entries) entries = {0};
    add_entries(&entries, command->options);
    add_entries(&entries, COMMON_OPTIONS);
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_autofree char *example = list_examples(command);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, example);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    g_option_context_add_main_entries(context, entries.entries, NULL);

    /* What follows "--" is never an option. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, command->name);
    for (; *words && !g_str_equal(*words, "--"); words++)
        add_word(builder, *words);
    g_auto(GStrv) head = g_strv_builder_end(builder);
    if (!g_option_context_parse_strv(context, &head, error) ||
        !check_no_unknown_option(cli, &entries, head + 1, error) ||
        !collect(&entries, cli->options, error))
        return false;

    g_strv_builder_addv(builder, (const char **)head + 1);
    g_strv_builder_addv(builder, (const char **)words + (*words != NULL));
    cli->arguments = g_strv_builder_end(builder);
    cli->argument_count = (int)g_strv_length(cli->arguments);
    cli->json = cli_flag(cli, "json");
    return check_argument_count(cli, error);
}
