#include "cli/queue.h"

#include "cli/present.h"

#include <stdio.h>

static void print_rest(int64_t count, size_t shown)
{
    if (count > (int64_t)shown)
        terminal_print(DIM, "  and %" G_GINT64_FORMAT " more\n", count - (int64_t)shown);
}

static void print_run(const char *lead, const json_t *run, const char *details)
{
    terminal_print(PLAIN, "  %srun %" G_GINT64_FORMAT " of %s%s%s\n", lead,
                   json_member_integer(run, "id"), json_member_text(run, "job"),
                   *details ? ": " : "", details);
}

static size_t print_runs(const char *title, const json_t *list)
{
    const json_t *runs = json_object_get(list, "items");
    if (json_array_size(runs) > 0)
        terminal_print(BOLD, "%s\n", title);
    for (size_t i = 0; i < json_array_size(runs); i++) {
        g_autofree char *details = present_run_details(json_array_get(runs, i));
        print_run("", json_array_get(runs, i), details);
    }
    print_rest(json_member_integer(list, "count"), json_array_size(runs));
    return json_array_size(runs);
}

static void print_lock(const json_t *lock)
{
    const json_t *holder = json_object_get(lock, "holder");
    const json_t *waiting = json_object_get(lock, "waiting");
    terminal_print(BOLD, "Lock %s\n", json_member_text(lock, "name"));
    if (json_is_object(holder))
        print_run("held by ", holder, "");
    for (size_t i = 0; i < json_array_size(waiting); i++)
        print_run("awaited by ", json_array_get(waiting, i), "");
    print_rest(json_member_integer(lock, "waiting_count"), json_array_size(waiting));
}

ExitStatus queue_command(Cli *cli)
{
    g_autoptr(json_t) queue = cli_call(cli, "queue.show", NULL);
    if (!queue)
        return cli->failure;
    if (cli->json)
        return cli_print_json(queue);
    size_t count = print_runs("Running", json_object_get(queue, "running"));
    count += print_runs("Queued", json_object_get(queue, "queued"));
    count += print_runs("Needing confirmation", json_object_get(queue, "needs_confirmation"));
    const json_t *locks = json_object_get(json_object_get(queue, "locks"), "items");
    for (size_t i = 0; i < json_array_size(locks); i++)
        print_lock(json_array_get(locks, i));
    if (count == 0)
        puts("Nothing is running or waiting.");
    return EXIT_DONE;
}
