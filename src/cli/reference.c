#include "cli/reference.h"

#include "model/job_schema.h"

char **reference_forms(const CliCommand *command)
{
    const char *text = command->arguments;
    bool has_verbs = text[0] == '[' && g_ascii_islower(text[1]);
    g_autofree char *forms = has_verbs ? g_strndup(text + 1, strlen(text) - 2) : NULL;
    return forms ? g_strsplit(forms, " | ", -1) : g_strdupv((char *[]){(char *)text, NULL});
}

static ExitStatus schema(Cli *cli G_GNUC_UNUSED)
{
    g_autoptr(json_t) document = job_schema();
    return cli_print_json(document);
}

const CliCommand REFERENCE_COMMANDS[] = {
    {"schema", "", "Print the JSON Schema of job files", "duly schema > jobs.schema.json", schema,
     0, 0},
    {"man", "[commands | jobs]", "Print the source of the man page duly(1) or duly-jobs(5)",
     "duly man commands | man -l -\n"
     "duly man jobs | man -l -",
     man_command, 0, 1},
    {"complete", "-- WORD...", "List what a command line's last word may become, for a shell",
     "duly complete -- run --w", complete_command, 1, ANY_NUMBER, .only_consults = true},
    {NULL},
};
