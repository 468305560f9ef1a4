/* duly run, runs, logs, files, cancel, retry, confirm and reject. */
#include "cli/downloads.h"
#include "cli/follow.h"
#include "cli/foreground.h"
#include "cli/present.h"
#include "cli/uploads.h"

#define DEFAULT_RUNS_LISTED 50
#define NODE_COLUMN 5

/* With --json, standard output has only the run, so its log goes to standard error. */
static json_t *await_run(Cli *cli, const json_t *queued, bool *is_interrupted)
{
    g_auto(Following) following =
        following_new(json_member_integer(queued, "id"), cli->json ? stderr : stdout);
    following.position = json_member_integer(queued, "output_bytes");
    following.is_interrupted = *is_interrupted;
    if (!following_wait(cli, &following, true))
        return NULL;
    *is_interrupted = following.is_interrupted;
    g_autofree char *sentence = present_run_sentence(following.run);
    fprintf(stderr, "%s%s\n", following.ends_line ? "" : "\n", sentence);
    return json_incref(following.run);
}

static ExitStatus present_runs(Cli *cli, json_t *runs)
{
    ExitStatus status = EXIT_DONE;
    bool is_interrupted = false;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        if (cli_flag(cli, "wait")) {
            json_t *ended = await_run(cli, json_array_get(runs, i), &is_interrupted);
            if (!ended)
                return cli->failure;
            json_array_set_new(runs, i, ended);
            if (!g_str_equal(json_member_text(ended, "state"), RUN_STATE_NAMES[RUN_SUCCEEDED]))
                status = EXIT_FAILED;
        } else if (!cli->json) {
            g_autofree char *sentence = present_run_sentence(json_array_get(runs, i));
            puts(sentence);
        }
    }
    if (cli->json)
        cli_print_json(json_array_size(runs) == 1 ? json_array_get(runs, 0) : runs);
    return status;
}

static ExitStatus run(Cli *cli)
{
    json_t *input =
        json_pack("{so sb sb}", "job", json_text(cli->arguments[0]), "dry_run",
                  cli_flag(cli, "dry-run"), "reset_interval", cli_flag(cli, "reset-interval"));
    const char *path = cli_text(cli, "file");
    g_autoptr(json_t) runs = path ? cli_call_with_upload(cli, "jobs.run", input, path)
                                  : cli_call(cli, "jobs.run", input);
    return runs ? present_runs(cli, runs) : cli->failure;
}

/* The operation has the command's name. */
static ExitStatus act_on_run(Cli *cli)
{
    int64_t id;
    if (!cli_read_run_id(cli, cli->arguments[0], &id))
        return cli->failure;
    g_autofree char *operation = g_strconcat("runs.", cli->command->name, NULL);
    g_autoptr(json_t) acted = cli_call(cli, operation, json_pack("{sI}", "run", (json_int_t)id));
    if (!acted)
        return cli->failure;
    if (!cli->json && g_str_equal(json_member_text(acted, "state"), RUN_STATE_NAMES[RUN_RUNNING])) {
        printf("Run %" G_GINT64_FORMAT " of %s is being stopped\n", id,
               json_member_text(acted, "job"));
        return EXIT_DONE;
    }
    g_autoptr(json_t) runs = json_pack("[O]", acted);
    return present_runs(cli, runs);
}

static void add_run_row(Cli *cli, json_t *item, void *table)
{
    const char *state = json_member_text(item, "state");
    g_autofree char *details = present_run_details(item);
    table_addf(table, PLAIN, "%" G_GINT64_FORMAT, json_member_integer(item, "id"));
    table_add(table, PLAIN, json_member_text(item, "job"));
    table_add(table, present_state_style(state), state);
    table_add(table, PLAIN, present_time(cli, item, "due_at").text);
    table_add(table, PLAIN, present_duration(item).text);
    table_add(table, PLAIN, json_member_text(item, "node"));
    table_add(table, PLAIN, details);
}

static ExitStatus show_run(Cli *cli, int64_t id)
{
    g_autoptr(json_t) shown = cli_call(cli, "runs.show", json_pack("{sI}", "run", (json_int_t)id));
    if (!shown)
        return cli->failure;
    if (cli->json)
        return cli_print_json(shown);
    present_run_in_full(cli, shown);
    return EXIT_DONE;
}

static bool is_number(const char *text)
{
    return *text && text[strspn(text, "#" G_CSET_DIGITS)] == '\0';
}

/* Takes `filter`. */
static ExitStatus print_csv(Cli *cli, json_t *filter)
{
    if (!cli->json && cli_count(cli, "limit", 0) == 0)
        return cli_download(cli, "runs.csv", filter);
    json_decref(filter);
    return cli_usage_error(cli, "--csv lists all that match, and takes neither --limit nor --json");
}

static ExitStatus list_runs(Cli *cli)
{
    const char *subject = cli->arguments[0] ? cli->arguments[0] : cli_text(cli, "job");
    int64_t id;
    if (cli->arguments[0] && is_number(subject))
        return cli_read_run_id(cli, subject, &id) ? show_run(cli, id) : cli->failure;
    json_t *filter = json_pack("{so so* so* so* so*}", "job", json_text(subject), "from",
                               cli_value(cli, "from"), "to", cli_value(cli, "to"), "status",
                               cli_value(cli, "status"), "node", cli_value(cli, "node"));
    if (cli_flag(cli, "csv"))
        return print_csv(cli, filter);
    JsonList list = {0};
    g_autoptr(Table) table =
        table_new((const char *[]){"RUN", "JOB", "STATE", "DUE", "TOOK", "NODE", "MESSAGE", NULL});
    if (!cli_each_item(cli, "runs.list", filter, cli_count(cli, "limit", DEFAULT_RUNS_LISTED),
                       cli->json ? present_as_json : add_run_row,
                       cli->json ? (void *)&list : table))
        return cli->failure;
    table_drop_if_uniform(table, NODE_COLUMN);
    if (cli->json)
        json_list_end(&list);
    else if (table_row_count(table) > 0)
        table_print(table);
    else
        puts("No runs.");
    return EXIT_DONE;
}

/* The job's run that is going, else the newest that is about to or has. 0 after printing why none.
 */
static int64_t newest_run_of(Cli *cli, const char *job)
{
    g_autoptr(json_t) page =
        cli_call(cli, "runs.list", json_pack("{so si}", "job", json_text(job), "limit", 1000));
    const json_t *runs = json_object_get(page, "items");
    int64_t queued_id = 0;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *item = json_array_get(runs, i);
        bool has_ended = json_member_text(item, "finished_at");
        if (json_member_text(item, "started_at"))
            return has_ended && queued_id && cli_flag(cli, "follow")
                       ? queued_id
                       : json_member_integer(item, "id");
        queued_id = has_ended ? queued_id : json_member_integer(item, "id");
    }
    if (page && !queued_id) {
        fprintf(stderr, "duly: %s has not run yet\n", job);
        cli->failure = EXIT_FAILED;
    }
    return queued_id;
}

static ExitStatus logs(Cli *cli)
{
    const char *subject = cli->arguments[0];
    int64_t id = 0;
    if (is_number(subject) ? !cli_read_run_id(cli, subject, &id)
                           : !(id = newest_run_of(cli, subject)))
        return cli->failure;
    g_autoptr(GString) collected = cli->json ? g_string_new(NULL) : NULL;
    g_auto(Following) following = following_new(id, stdout);
    following.collected = collected;
    if (!(cli_flag(cli, "follow") ? following_wait(cli, &following, false)
                                  : following_read(cli, &following)))
        return cli->failure;
    if (collected) {
        g_autofree char *text = g_utf8_make_valid(collected->str, (gssize)collected->len);
        g_autoptr(json_t) log = json_pack("{sO ss}", "run", following.run, "output", text);
        return cli_print_json(log);
    }
    /* Standard output is the job's own bytes and nothing else. */
    g_autofree char *sentence = present_run_sentence(following.run);
    const char *absence = json_member_integer(following.run, "output_bytes")
                              ? "Its output is no longer kept (keep.files). "
                              : "No output. ";
    if (terminal_width() || following.position == 0)
        fprintf(stderr, "%s%s%s\n", following.ends_line ? "" : "\n",
                following.position ? "" : absence, sentence);
    return EXIT_DONE;
}

static void print_files(Cli *cli, const json_t *listing)
{
    const json_t *files = json_object_get(listing, "items");
    g_autoptr(Table) table = table_new((const char *[]){"PATH", "BYTES", "CHANGED", NULL});
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        table_add(table, PLAIN, json_member_text(file, "path"));
        table_addf(table, PLAIN, "%" G_GINT64_FORMAT, json_member_integer(file, "bytes"));
        table_add(table, PLAIN, present_time(cli, file, "modified_at").text);
    }
    table_print(table);
    if (json_member_integer(listing, "withheld") || !json_member_is_true(listing, "is_complete"))
        fputs("The folder holds more: links, special files, or more than can be listed.\n", stderr);
}

static ExitStatus files(Cli *cli)
{
    int64_t id;
    if (!cli_read_run_id(cli, cli->arguments[0], &id))
        return cli->failure;
    json_t *input = json_pack("{sI}", "run", (json_int_t)id);
    if (cli->arguments[1]) {
        json_object_set_new(input, "path", json_text(cli->arguments[1]));
        return cli_download(cli, "runs.file", input);
    }
    g_autoptr(json_t) listing = cli_call(cli, "runs.files", input);
    if (!listing)
        return cli->failure;
    if (cli->json)
        return cli_print_json(listing);
    print_files(cli, listing);
    return EXIT_DONE;
}

#define WAIT_OPTION                                                                                \
    {                                                                                              \
        "wait", OPTION_FLAG, NULL, "Follow the run, and execute it if no service is up"            \
    }

static const Option RUN_OPTIONS[] = {
    WAIT_OPTION,
    {"dry-run", OPTION_FLAG, NULL, "Have the job show what it would do"},
    {"file", OPTION_TEXT, "FILE", "Import this file instead of the job's own source"},
    {"reset-interval", OPTION_FLAG, NULL, "Count the job's interval from now"},
    NODE_OPTIONS,
    {NULL},
};

static const Option REQUEUE_OPTIONS[] = {WAIT_OPTION, NODE_OPTIONS, {NULL}};

static const Option RUNS_OPTIONS[] = {
    {"job", OPTION_TEXT, "JOB", "Only this job's"},
    {"from", OPTION_TEXT, "TIME", "Only those due at this time or later"},
    {"to", OPTION_TEXT, "TIME", "Only those due at this time or earlier"},
    {"status", OPTION_LIST, "STATE", "Only those in this state"},
    {"node", OPTION_TEXT, "NAME", "Only those that ran on this node"},
    {"limit", OPTION_COUNT, "N", "At most this many; 0 for all (default: 50)", 'n'},
    {"csv", OPTION_FLAG, NULL, "Print all that match, for a spreadsheet"},
    {NULL},
};

static const Option LOGS_OPTIONS[] = {
    {"follow", OPTION_FLAG, NULL, "Go on printing until the run ends", 'f'},
    {NULL},
};

const CliCommand RUN_COMMANDS[] = {
    {"run", "JOB", "Queue a run now", "duly run backup --wait", run, 1, 1, RUN_OPTIONS},
    {"runs", "[JOB|RUN]", "List runs, newest first, or show one in full",
     "duly runs --status failed,missed --from yesterday", list_runs, 0, 1, RUNS_OPTIONS},
    {"logs", "RUN|JOB", "Print the output of a run, or of a job's latest",
     "duly logs backup --follow", logs, 1, 1, LOGS_OPTIONS},
    {"files", "RUN [PATH]", "List the files that a run has left, or print one",
     "duly files 42 rejected.txt", files, 1, 2},
    {"cancel", "RUN", "Stop a run, or take it out of the queue", "duly cancel 42", act_on_run, 1,
     1},
    {"retry", "RUN", "Give a run that ended badly another attempt", "duly retry 42 --wait",
     act_on_run, 1, 1, REQUEUE_OPTIONS},
    {"confirm", "RUN", "Let a run that asked for confirmation go on", "duly confirm 42", act_on_run,
     1, 1, REQUEUE_OPTIONS},
    {"reject", "RUN", "End a run that asked for confirmation", "duly reject 42", act_on_run, 1, 1},
    {NULL},
};
