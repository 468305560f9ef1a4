#include "base/text.h"
#include "cli/cli.h"
#include "cli/env_file.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

const CliFamily FAMILIES[] = {
    {"Run the scheduler", DRIVE_COMMANDS},
    {"Job files and crontabs", FILE_COMMANDS},
    {"Define jobs", DEFINE_COMMANDS},
    {"Look at jobs", JOB_COMMANDS},
    {"Steer jobs", CONTROL_COMMANDS},
    {"Runs", RUN_COMMANDS},
    {"Times", TIME_COMMANDS},
    {"Secrets and uploads", SUPPLY_COMMANDS},
    {"What jobs share", DECLARED_COMMANDS},
    {"Accounts", ACCOUNT_COMMANDS},
    {"Notices", NOTICE_COMMANDS},
    {"The store", STORE_COMMANDS},
    {"Monitoring", UPKEEP_COMMANDS},
    {"Copy the store", COPY_COMMANDS},
    {"For editors and shells", REFERENCE_COMMANDS},
    {NULL},
};

static void print_overview(FILE *to)
{
    fputs("Duly runs jobs on time. " DULY_PROMISE
          "\n\nUsage: duly COMMAND [ARGUMENTS] [--store STORE | --server URL] [--json]\n",
          to);
    for (size_t i = 0; FAMILIES[i].title; i++) {
        fprintf(to, "\n%s\n", FAMILIES[i].title);
        for (const CliCommand *command = FAMILIES[i].commands; command->name; command++)
            fprintf(to, "  %-10s %s\n", command->name, command->summary);
    }
    fputs("\n`duly COMMAND --help` shows a command's options and an example.\n", to);
}

const CliCommand *cli_command_named(const char *name)
{
    for (size_t i = 0; FAMILIES[i].title; i++)
        for (const CliCommand *command = FAMILIES[i].commands; command->name; command++)
            if (g_str_equal(command->name, name))
                return command;
    return NULL;
}

static ExitStatus refuse_command(Cli *cli, const char *name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; FAMILIES[i].title; i++)
        for (const CliCommand *command = FAMILIES[i].commands; command->name; command++)
            g_ptr_array_add(names, (char *)command->name);
    g_ptr_array_add(names, NULL);
    const char *nearest = text_nearest(name, (const char *const *)names->pdata);
    if (nearest)
        cli_usage_error(cli, "there is no command \"%s\"; did you mean \"%s\"?", name, nearest);
    else
        cli_usage_error(cli, "there is no command \"%s\"; `duly --help` lists them", name);
    return cli->failure;
}

/* Options may come before the command's name. This moves the name to the front. */
static void bring_name_forward(char **words)
{
    static const char *const with_values[] = {"--store", "--server", "--node", NULL};
    size_t at = 0;
    while (words[at] && words[at][0] == '-')
        at += words[at + 1] && text_index(words[at], with_values) >= 0 ? 2 : 1;
    char *name = words[at];
    if (!name)
        return;
    memmove(words + 1, words, at * sizeof *words);
    words[0] = name;
}

static ExitStatus run(Cli *cli, char **words)
{
    bring_name_forward(words);
    if (!words[0]) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (g_str_equal(words[0], "--version") || g_str_equal(words[0], "version")) {
        puts("duly " DULY_VERSION);
        return EXIT_DONE;
    }
    bool asks_for_help = text_index(words[0], (const char *[]){"help", "--help", "-h", NULL}) >= 0;
    if (asks_for_help && !words[1]) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    cli->command = cli_command_named(words[asks_for_help]);
    if (!cli->command)
        return refuse_command(cli, words[asks_for_help]);
    g_autofree char *program = g_strconcat("duly ", cli->command->name, NULL);
    g_set_prgname(program);
    g_autoptr(GError) error = NULL;
    if (!cli_parse(cli, asks_for_help ? (char *[]){"--help", NULL} : words + 1, &error) ||
        !env_file_load(&error))
        return cli_fail(cli, error);
    return cli->command->run(cli);
}

/* Otherwise a socket or the store could get a number that messages are written to. */
static void open_closed_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    open_closed_standard_descriptors();
    setlocale(LC_CTYPE, "");
    Cli cli = {.options = json_object()};
    ExitStatus status = run(&cli, argv + 1);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_DONE) {
        fprintf(stderr, "duly: cannot write the output: %s\n", g_strerror(errno));
        status = EXIT_FAILED;
    }
    g_clear_pointer(&cli.service, service_free);
    g_clear_pointer(&cli.zone, zone_unref);
    g_strfreev(cli.arguments);
    json_decref(cli.options);
    return (int)status;
}
