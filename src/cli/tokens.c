/* duly token. */
#include "cli/accounts.h"

#include <stdio.h>

static void add_row(Cli *cli, Table *table, const json_t *token)
{
    table_add(table, PLAIN, json_member_text(token, "name"));
    const json_t *handlers = json_object_get(token, "handlers");
    g_autoptr(GString) role = g_string_new(json_member_text(token, "role"));
    for (size_t i = 0; i < json_array_size(handlers); i++)
        g_string_append_printf(role, "%s%s", i ? ", " : " for ",
                               json_string_value(json_array_get(handlers, i)));
    table_add(table, PLAIN, role->str);
    table_add(table, PLAIN, present_time(cli, token, "last_used_at").text);
    table_add(table, json_member_is_true(token, "expired") ? RED : PLAIN,
              present_time(cli, token, "expires_at").text);
    table_add(table, PLAIN, json_member_text(token, "creator"));
}

static ExitStatus list(Cli *cli)
{
    Listing listing = {{"NAME", "ROLE", "LAST USED", "EXPIRES", "MADE BY"},
                       add_row,
                       "There are no tokens. Make one with `duly token create NAME --role ROLE`."};
    return cli_print_list(cli, "tokens.list", NULL, &listing);
}

static void print_triggers(const json_t *triggers)
{
    fflush(stdout);
    fprintf(stderr, "\nThe URL to call: %s\nThe image%s: %s\n", json_member_text(triggers, "url"),
            json_member_is_true(triggers, "pixel_enabled") ? "" : ", once trigger.pixel is on",
            json_member_text(triggers, "pixel_url"));
    const json_t *snippets = json_object_get(triggers, "snippets");
    for (size_t i = 0; i < json_array_size(snippets); i++)
        fprintf(stderr, "\n%s:\n%s", json_member_text(json_array_get(snippets, i), "title"),
                json_member_text(json_array_get(snippets, i), "text"));
    if (!json_member_is_true(triggers, "enabled"))
        fputs("\nPage triggers start nothing while app.interval is 0.\n", stderr);
}

/* Standard output has the token and nothing else, for $(...). */
static ExitStatus create(Cli *cli)
{
    if (!cli_text(cli, "role"))
        return cli_usage_error(cli, MESSAGE_ROLE_IS_MISSING "; or --role tick or --role worker");
    g_autoptr(json_t) token =
        cli_call(cli, "tokens.create",
                 json_pack("{so so so* so*}", "name", json_text(cli->arguments[1]), "role",
                           cli_value(cli, "role"), "expires", cli_value(cli, "expires"), "handlers",
                           cli_value(cli, "handler")));
    if (!token)
        return cli->failure;
    if (cli->json)
        return cli_print_json(token);
    puts(json_member_text(token, "token"));
    if (terminal_width() > 0)
        fputs("Copy the token now: it cannot be shown again.\n", stderr);
    if (json_object_get(token, "triggers"))
        print_triggers(json_object_get(token, "triggers"));
    return EXIT_DONE;
}

static ExitStatus revoke_token(Cli *cli)
{
    return cli_act(cli, "tokens.revoke", json_pack("{so}", "name", json_text(cli->arguments[1])),
                   "Revoked the token %s", cli->arguments[1]);
}

ExitStatus token_command(Cli *cli)
{
    static const Verb verbs[] = {
        {"list", list, 0, 0}, {"create", create, 1, 1}, {"revoke", revoke_token, 1, 1}, {NULL}};
    return cli_run_verb(cli, verbs);
}
