/* duly login and duly user. */
#include "cli/accounts.h"

#include "cli/secrets.h"

#include <stdio.h>
#include <unistd.h>

/* Standard output has the link and nothing else. */
ExitStatus login_command(Cli *cli)
{
    g_autoptr(json_t) link =
        cli_call(cli, "links.create", json_pack("{so}", "email", json_text(cli->arguments[0])));
    if (!link)
        return cli->failure;
    if (cli->json)
        return cli_print_json(link);
    bool makes_admin = json_member_is_true(link, "makes_admin");
    fprintf(stderr, "This link %s%s. It works once, until %s.\n",
            makes_admin ? "makes the first administrator" : "logs in ",
            makes_admin ? "" : json_member_text(link, "email"),
            present_time(cli, link, "expires_at").text);
    puts(json_member_text(link, "url"));
    return EXIT_DONE;
}

static json_t *email_input(const Cli *cli)
{
    return json_pack("{so}", "email", json_text(cli->arguments[1]));
}

static void add_user_row(Cli *cli, Table *table, const json_t *user)
{
    table_add(table, PLAIN, json_member_text(user, "email"));
    table_add(table, PLAIN, json_member_text(user, "role"));
    table_add(table, PLAIN, json_member_is_true(user, "has_password") ? "set" : "none");
    table_add(table, PLAIN, present_time(cli, user, "last_login_at").text);
}

static ExitStatus list(Cli *cli)
{
    Listing listing = {{"EMAIL", "ROLE", "PASSWORD", "LAST LOGIN"},
                       add_user_row,
                       "There are no accounts. `duly login` makes the first administrator."};
    return cli_print_list(cli, "users.list", NULL, &listing);
}

/* `user role` takes the role either way. */
static ExitStatus give_role(Cli *cli)
{
    const char *email = cli->arguments[1];
    const char *role = cli->arguments[2] ? cli->arguments[2] : cli_text(cli, "role");
    if (!role)
        return cli_usage_error(cli, MESSAGE_ROLE_IS_MISSING);
    json_t *input = json_pack("{so so}", "email", json_text(email), "role", json_text(role));
    if (g_str_equal(cli->arguments[0], "role"))
        return cli_act(cli, "users.role", input, "%s now has the role %s.", email, role);
    return cli_act(cli, "users.add", input,
                   "Added %s. `duly login %s` prints a link with which to set a password.", email,
                   email);
}

static GString *ask_twice(Cli *cli)
{
    g_autofree char *first = g_strdup(getpass("New password: "));
    if (first && g_strcmp0(first, getpass("Once more: ")) == 0)
        return g_string_new(first);
    cli_usage_error(cli, "the two passwords differ; nothing was changed");
    return NULL;
}

/* Never from an argument, which other accounts and the shell's history could see. */
static ExitStatus set_password(Cli *cli)
{
    g_autoptr(GString) password = isatty(STDIN_FILENO) ? ask_twice(cli) : secret_read_input(cli);
    if (!password)
        return cli->failure;
    if (!g_utf8_validate_len(password->str, password->len, NULL) || strpbrk(password->str, "\r\n"))
        return cli_usage_error(cli, "a password is one line of UTF-8 text");
    json_t *input = email_input(cli);
    json_object_set_new(input, "password", json_string(password->str));
    return cli_act(cli, "users.password", input,
                   "Set the password of %s, whose sessions have ended.", cli->arguments[1]);
}

static ExitStatus remove_user(Cli *cli)
{
    return cli_act(cli, "users.remove", email_input(cli),
                   "Removed %s. Any tokens that it made still work; `duly token` lists them.",
                   cli->arguments[1]);
}

static void add_session_row(Cli *cli, Table *table, const json_t *session)
{
    table_addf(table, PLAIN, "%" G_GINT64_FORMAT, json_member_integer(session, "id"));
    table_add(table, PLAIN, json_member_text(session, "email"));
    table_add(table, PLAIN, json_member_text(session, "address"));
    table_add(table, PLAIN, present_time(cli, session, "created_at").text);
    table_add(table, PLAIN, present_time(cli, session, "last_used_at").text);
}

static ExitStatus list_sessions(Cli *cli)
{
    Listing listing = {{"SESSION", "EMAIL", "FROM", "LOGGED IN", "LAST USED"},
                       add_session_row,
                       "No session is open."};
    return cli_print_list(cli, "sessions.list", email_input(cli), &listing);
}

static ExitStatus log_out(Cli *cli)
{
    const char *whom = cli->arguments[1];
    int64_t id;
    if (g_ascii_string_to_signed(whom, 10, 1, INT64_MAX, &id, NULL))
        return cli_act(cli, "sessions.revoke", json_pack("{sI}", "session_id", (json_int_t)id),
                       "Ended session %s.", whom);
    return cli_act(cli, "users.logout", email_input(cli), "Ended all sessions of %s.", whom);
}

ExitStatus user_command(Cli *cli)
{
    static const Verb verbs[] = {
        {"list", list, 0, 0},          {"add", give_role, 1, 1},
        {"role", give_role, 1, 2},     {"password", set_password, 1, 1},
        {"remove", remove_user, 1, 1}, {"sessions", list_sessions, 0, 1},
        {"logout", log_out, 1, 1},     {NULL},
    };
    return cli_run_verb(cli, verbs);
}
