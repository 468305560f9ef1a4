/* duly audit. */
#include "cli/accounts.h"

#include "cli/difference.h"

#include <stdio.h>

#define DEFAULT_LIMIT 50

typedef struct {
    JsonList list;
    Table *table;
    size_t count;
} Output;

/* "cli", "cli (sudo by ann)" or "api 192.0.2.7". */
static char *describe_way(const json_t *entry)
{
    const char *via = json_member_text(entry, "via"), *origin = json_member_text(entry, "origin");
    if (!origin)
        return g_strdup(via);
    return g_strdup_printf(g_str_equal(via, "cli") ? "%s (sudo by %s)" : "%s %s", via, origin);
}

static char *describe_subject(const json_t *entry)
{
    GString *text = g_string_new(json_member_text(entry, "job"));
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(entry, "details"), key, value) {
        g_autofree char *literal = json_to_text(value);
        g_string_append_printf(text, "%s%s=%s", text->len ? " " : "", key,
                               json_is_string(value) ? json_string_value(value) : literal);
    }
    return g_string_free(text, FALSE);
}

static void print_difference(const json_t *entry)
{
    json_t *before = json_object_get(entry, "before"), *after = json_object_get(entry, "after");
    if (json_is_null(before) && json_is_null(after))
        return;
    const char *action = json_is_null(before)  ? "added"
                         : json_is_null(after) ? "removed"
                                               : "changed";
    g_autoptr(json_t) change =
        json_pack("{ss ss sO sO sO}", "action", action, "kind", "job", "name",
                  json_object_get(entry, "job"), "before", before, "after", after);
    difference_print(change);
}

static void take_entry(Cli *cli, json_t *entry, void *context)
{
    Output *output = context;
    output->count++;
    if (cli->json) {
        json_list_add(&output->list, entry);
        return;
    }
    TimeText time = present_time(cli, entry, "at");
    g_autofree char *way = describe_way(entry);
    g_autofree char *subject = describe_subject(entry);
    const char *cells[] = {time.text, json_member_text(entry, "actor"),
                           way,       json_member_text(entry, "action"),
                           subject,   NULL};
    if (cli_flag(cli, "diff")) {
        g_autofree char *line = g_strjoinv("  ", (char **)cells);
        g_autofree char *clean = terminal_clean(line);
        terminal_print(BOLD, "%s\n", clean);
        print_difference(entry);
        return;
    }
    for (const char **cell = cells; *cell; cell++)
        table_add(output->table, PLAIN, *cell);
}

ExitStatus audit_command(Cli *cli)
{
    g_autoptr(Table) table =
        table_new((const char *[]){"TIME", "WHO", "HOW", "ACTION", "WHAT", NULL});
    Output output = {.table = table};
    json_t *query = json_pack("{so* so* so* so* so*}", "job", cli_value(cli, "job"), "actor",
                              cli_value(cli, "actor"), "from", cli_value(cli, "from"), "to",
                              cli_value(cli, "to"), "definitions", cli_value(cli, "diff"));
    if (!cli_each_item(cli, "audit.list", query, cli_count(cli, "limit", DEFAULT_LIMIT), take_entry,
                       &output))
        return cli->failure;
    if (cli->json)
        json_list_end(&output.list);
    else if (output.count == 0)
        puts("Nothing of the kind is on record.");
    else if (table_row_count(table) > 0)
        table_print(table);
    return EXIT_DONE;
}
