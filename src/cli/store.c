/* duly status, nodes, handlers and config. */
#include "cli/verbs.h"

#include "model/settings.h"

#include <stdio.h>

static char *describe_processes(const json_t *node)
{
    GString *text = g_string_new(NULL);
    const json_t *processes = json_object_get(node, "processes");
    for (size_t i = 0; i < json_array_size(processes); i++) {
        const json_t *process = json_array_get(processes, i);
        g_string_append_printf(
            text, "%s%s (pid %" G_GINT64_FORMAT ", %" G_GINT64_FORMAT " slots%s)", i ? ", " : "",
            json_member_text(process, "role"), json_member_integer(process, "pid"),
            json_member_integer(process, "slots"),
            json_member_is_true(process, "draining") ? ", stopping" : "");
    }
    DulyTime ticked_at = json_member_time(node, "last_tick_at");
    if (ticked_at)
        g_string_append_printf(text, "%slast tick %s", text->len ? ", " : "",
                               present_distance(ticked_at).text);
    return g_string_free(text, FALSE);
}

static void print_scheduling(Cli *cli, const json_t *status)
{
    const json_t *nodes = json_object_get(status, "nodes");
    const char *label = "Scheduling";
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        g_autofree char *processes = describe_processes(node);
        if (json_member_is_true(node, "live")) {
            present_fact(label, "%s: %s", json_member_text(node, "name"), processes);
            label = "";
        }
    }
    if (*label)
        present_fact(label, "nothing: start `duly serve`, or run `duly tick` every minute");
    if (json_member_is_true(status, "paused"))
        present_fact("Paused", "everything, until %s",
                     json_member_text(status, "paused_until")
                         ? present_time(cli, status, "paused_until").text
                         : "`duly resume`");
}

static void print_stranded(const json_t *stranded)
{
    const json_t *jobs = json_object_get(stranded, "jobs");
    for (size_t i = 0; i < json_array_size(jobs); i++)
        present_fact(i ? "" : "Cannot run", "%s needs %s",
                     json_member_text(json_array_get(jobs, i), "job"),
                     json_member_text(json_array_get(jobs, i), "needs"));
    int64_t more = json_member_integer(stranded, "count") - (int64_t)json_array_size(jobs);
    if (more > 0)
        present_fact("", "and %" G_GINT64_FORMAT " more", more);
}

static void print_status(Cli *cli, const json_t *status)
{
    const json_t *jobs = json_object_get(status, "jobs"), *runs = json_object_get(status, "runs");
    const json_t *problems = json_object_get(status, "problems"),
                 *waiting = json_object_get(status, "waiting");
    bool is_healthy = json_member_is_true(status, "healthy");
    if (is_healthy && g_str_equal(json_member_text(status, "scheduling"), "none"))
        terminal_print(YELLOW, "Idle: nothing is overdue yet, but nothing is scheduling\n");
    else
        terminal_print(is_healthy ? GREEN : RED, "%s\n", is_healthy ? "Healthy" : "Unhealthy");
    for (size_t i = 0; i < json_array_size(problems); i++)
        terminal_print(RED, "  %s\n", json_string_value(json_array_get(problems, i)));
    present_fact("Store", "%s", json_member_text(status, "store"));
    print_scheduling(cli, status);
    present_fact("Jobs",
                 "%" G_GINT64_FORMAT ", of which %" G_GINT64_FORMAT
                 " disabled and %" G_GINT64_FORMAT " paused",
                 json_member_integer(jobs, "total"),
                 json_member_integer(jobs, "total") - json_member_integer(jobs, "enabled"),
                 json_member_integer(jobs, "paused"));
    print_stranded(json_object_get(status, "stranded"));
    if (json_member_text(status, "next_due_at"))
        present_fact("Next due", "%s (%s)", present_time(cli, status, "next_due_at").text,
                     present_distance(json_member_time(status, "next_due_at")).text);
    present_fact("Runs",
                 "%" G_GINT64_FORMAT " running, %" G_GINT64_FORMAT " queued, %" G_GINT64_FORMAT
                 " to confirm",
                 json_member_integer(runs, "running"), json_member_integer(runs, "queued"),
                 json_member_integer(runs, "needs_confirmation"));
    for (size_t i = 0; i < json_array_size(waiting); i++) {
        g_autofree char *sentence = present_run_sentence(json_array_get(waiting, i));
        present_fact("", "%s", sentence);
    }
}

static ExitStatus status(Cli *cli)
{
    g_autoptr(json_t) result = cli_call(cli, "status.show", NULL);
    if (!result)
        return cli->failure;
    if (cli->json)
        cli_print_json(result);
    else
        print_status(cli, result);
    return json_member_is_true(result, "healthy") ? EXIT_DONE : EXIT_FAILED;
}

static void add_node_row(Cli *cli G_GNUC_UNUSED, Table *table, const json_t *node)
{
    bool is_live = json_member_is_true(node, "live");
    g_autofree char *processes = describe_processes(node);
    g_autoptr(GString) tags = g_string_new(NULL);
    const json_t *list = json_object_get(node, "tags");
    for (size_t i = 0; i < json_array_size(list); i++)
        g_string_append_printf(tags, "%s%s", i ? "," : "",
                               json_string_value(json_array_get(list, i)));
    table_add(table, PLAIN, json_member_text(node, "name"));
    table_add(table, is_live ? GREEN : DIM, is_live ? "live" : "gone");
    table_addf(table, PLAIN, "%" G_GINT64_FORMAT, json_member_integer(node, "running"));
    table_add(table, PLAIN, present_distance(json_member_time(node, "last_seen_at")).text);
    table_add(table, PLAIN, tags->len ? tags->str : NULL);
    table_add(table, PLAIN, processes);
}

static ExitStatus nodes(Cli *cli)
{
    Listing listing = {{"NODE", "STATE", "RUNNING", "LAST SEEN", "TAGS", "PROCESSES"},
                       add_node_row,
                       "No node has worked on this store yet."};
    return cli_print_list(cli, "nodes.list", NULL, &listing);
}

/* Those that are live or, if none is, the last that was. */
static char *describe_makers(const json_t *handler)
{
    const json_t *makers = json_object_get(handler, "offered_by");
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(makers); i++) {
        const json_t *maker = json_array_get(makers, i);
        if (json_member_is_true(handler, "live") ? json_member_is_true(maker, "live") : i == 0)
            g_string_append_printf(text, "%s%s", text->len ? ", " : "",
                                   json_member_text(maker, "node"));
    }
    return g_string_free(text, FALSE);
}

static void add_handler_row(Cli *cli G_GNUC_UNUSED, Table *table, const json_t *handler)
{
    bool is_live = json_member_is_true(handler, "live");
    g_autofree char *makers = describe_makers(handler);
    table_add(table, PLAIN, json_member_text(handler, "name"));
    table_add(table, is_live ? GREEN : DIM, is_live ? "live" : "gone");
    table_add(table, PLAIN, makers);
    table_add(table, PLAIN, present_distance(json_member_time(handler, "seen_at")).text);
    table_add(table, PLAIN, json_member_text(handler, "description"));
}

static ExitStatus handlers(Cli *cli)
{
    Listing listing = {{"HANDLER", "STATE", "OFFERED BY", "LAST SEEN", "DESCRIPTION"},
                       add_handler_row,
                       "No application or worker has offered a handler."};
    return cli_print_list(cli, "handlers.list", NULL, &listing);
}

static void print_settings(const json_t *values)
{
    g_autoptr(Table) table = table_new((const char *[]){"KEY", "VALUE", "MEANING", NULL});
    for (const Setting *setting = SETTINGS; setting->key; setting++) {
        table_add(table, PLAIN, setting->key);
        table_add(table, PLAIN, json_member_text(values, setting->key));
        table_add(table, DIM, setting->help);
    }
    table_print(table);
}

static ExitStatus config(Cli *cli)
{
    static const struct {
        const char *verb, *operation;
        int argument_count;
    } verbs[] = {{"list", "config.list", 1},
                 {"get", "config.list", 2},
                 {"set", "config.set", 3},
                 {"unset", "config.set", 2}};
    const char *operation = cli->argument_count == 0 ? "config.list" : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(verbs) && !operation; i++)
        if (g_str_equal(verbs[i].verb, cli->arguments[0]) &&
            verbs[i].argument_count == cli->argument_count)
            operation = verbs[i].operation;
    if (!operation)
        return cli_usage_error(cli, "usage: duly config %s", cli->command->arguments);
    const char *key = cli->argument_count > 1 ? cli->arguments[1] : NULL;
    g_autoptr(json_t) values = cli_call(cli, operation,
                                        json_pack("{so so}", "key", json_text(key), "value",
                                                  json_text(key ? cli->arguments[2] : NULL)));
    if (!values)
        return cli->failure;
    if (cli->json)
        return cli_print_json(values);
    if (!key)
        print_settings(values);
    else if (g_str_equal(cli->arguments[0], "get"))
        puts(json_member_text(values, key));
    else
        printf("%s is now %s\n", key, json_member_text(values, key));
    return EXIT_DONE;
}

const CliCommand STORE_COMMANDS[] = {
    {"status", "", "Say whether scheduling keeps up; exits with 1 if not", "duly status --json",
     status, 0, 0},
    {"nodes", "", "List the nodes, their load and when each was last seen", "duly nodes", nodes, 0,
     0},
    {"handlers", "", "List the handlers that applications and workers offer", "duly handlers",
     handlers, 0, 0},
    {"config", "[list | get KEY | set KEY VALUE | unset KEY]",
     "Show or change the store's settings",
     "duly config list\n"
     "duly config get timezone\n"
     "duly config set timezone Europe/Berlin\n"
     "duly config unset mail.to",
     config, 0, 3},
    {NULL},
};
