/* duly secret. */
#include "cli/secrets.h"

#include "cli/uploads.h"
#include "cli/verbs.h"
#include "kinds/keyring.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* Past the limit even without a byte-order mark and a CRLF, so that a long value is not cut. */
#define READ_BYTES (SECRET_MAX_BYTES + 6)

/* A terminal hands over at most this much of a line, and drops the rest without a word. */
#define TERMINAL_LINE_BYTES 4095

static GString *ask_for_value(Cli *cli, const char *name)
{
    g_autofree char *prompt = g_strdup_printf("Value of %s: ", name);
    const char *typed = getpass(prompt);
    if (typed && *typed && strlen(typed) < TERMINAL_LINE_BYTES)
        return g_string_new(typed);
    cli_usage_error(cli, "nothing was set; give an empty or a long value on standard input");
    return NULL;
}

GString *secret_read_input(Cli *cli)
{
    g_autofree char *bytes = g_malloc(READ_BYTES);
    size_t size = fread(bytes, 1, READ_BYTES, stdin);
    if (ferror(stdin)) {
        cli_usage_error(cli, "cannot read standard input: %s", g_strerror(errno));
        return NULL;
    }
    if (size > 0 && bytes[size - 1] == '\n')
        size -= size > 1 && bytes[size - 2] == '\r' ? 2 : 1;
    size_t mark = size >= 3 && memcmp(bytes, "\uFEFF", 3) == 0 ? 3 : 0;
    return g_string_new_len(bytes + mark, (gssize)(size - mark));
}

static json_t *set(Cli *cli, const char *name)
{
    g_autoptr(GString) value = cli->arguments[2]      ? g_string_new(cli->arguments[2])
                               : isatty(STDIN_FILENO) ? ask_for_value(cli, name)
                                                      : secret_read_input(cli);
    if (!value)
        return NULL;
    if (!g_utf8_validate_len(value->str, value->len, NULL)) {
        cli_usage_error(cli, "a secret is UTF-8 text of at most %d KiB; encode bytes with base64",
                        SECRET_MAX_BYTES / 1024);
        return NULL;
    }
    json_t *secret = cli_call(cli, "secrets.set",
                              json_pack("{so ss}", "name", json_text(name), "value", value->str));
    if (secret && value->len == 0)
        fputs("warning: the value is empty\n", stderr);
    return secret;
}

static void add_row(Cli *cli, Table *table, const json_t *secret)
{
    table_add(table, PLAIN, json_member_text(secret, "name"));
    table_add(table, PLAIN, present_time(cli, secret, "set_at").text);
    table_add(table, PLAIN, json_member_text(secret, "set_by"));
}

static ExitStatus list(Cli *cli)
{
    Listing listing = {
        {"NAME", "SET", "BY"}, add_row, "No secrets are set. Set one with `duly secret set NAME`."};
    return cli_print_list(cli, "secrets.list", NULL, &listing);
}

static ExitStatus secret_command(Cli *cli)
{
    if (cli->argument_count == 0 || cli_has_verb(cli, "list", 0))
        return list(cli);
    bool sets = cli_has_verb(cli, "set", 1) || cli_has_verb(cli, "set", 2);
    if (!sets && !cli_has_verb(cli, "remove", 1))
        return cli_usage_error(cli, "usage: duly secret %s", cli->command->arguments);
    const char *name = cli->arguments[1];
    g_autoptr(json_t) secret =
        sets ? set(cli, name)
             : cli_call(cli, "secrets.remove", json_pack("{so}", "name", json_text(name)));
    if (!secret)
        return cli->failure;
    if (cli->json)
        return cli_print_json(secret);
    printf("%s the secret %s\n", sets ? "Set" : "Removed", name);
    return EXIT_DONE;
}

const CliCommand SUPPLY_COMMANDS[] = {
    {"secret", "[list | set NAME [VALUE] | remove NAME]",
     "Keep passwords and tokens sealed, for {secret: NAME}",
     "duly secret list\n"
     "duly secret set shop-db < password.txt\n"
     "duly secret remove shop-db",
     secret_command, 0, 3},
    {"upload", "[list | add NAME FILE | remove NAME]",
     "Keep files in the store, for an import's {upload: NAME}",
     "duly upload list\n"
     "duly upload add prices prices.csv\n"
     "duly upload remove prices",
     upload_command, 0, 3},
    {NULL},
};
