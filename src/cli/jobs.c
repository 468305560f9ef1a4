/* duly list, show and why. */
#include "base/mask.h"
#include "cli/present.h"

#include "formats/yaml_writer.h"

#include <stdio.h>

/* A text, or a list of them. */
static GString *joined(const json_t *value, const char *separator)
{
    GString *text = g_string_new(json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        g_string_append_printf(text, "%s%s", i ? separator : "",
                               json_string_value(json_array_get(value, i)));
    return text;
}

/* The first of these that the job has. */
static GString *about_job(const json_t *job)
{
    const json_t *candidates[] = {
        json_object_get(job, "error"), json_object_get(job, "description"),
        json_object_get(job, "command"), json_object_get(json_object_get(job, "handler"), "name"),
        json_object_get(job, "kind")};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
        if (json_is_string(candidates[i]) || json_is_array(candidates[i]))
            return joined(candidates[i], " ");
    return g_string_new(NULL);
}

static char *schedules_of(const json_t *job)
{
    GString *text = joined(json_object_get(job, "schedule"), "; ");
    if (json_object_get(job, "after"))
        g_string_append(text, text->len ? "; after other jobs" : "after other jobs");
    return g_string_free(text, text->len == 0);
}

static void add_next_cell(Table *table, const json_t *job)
{
    DulyTime next = json_member_time(job, "next_due_at");
    if (json_member_text(job, "error"))
        table_add(table, RED, "error");
    else if (!json_member_is_true(job, "enabled"))
        table_add(table, DIM, "disabled");
    else if (json_member_is_true(job, "paused"))
        table_add(table, YELLOW, "paused");
    else if (json_member_text(job, "overdue"))
        table_add(table, RED, "overdue");
    else if (next && next < g_get_real_time() - DULY_SECOND)
        table_addf(table, YELLOW, "due %s", present_distance(next).text);
    else if (next)
        table_add(table, PLAIN, next > g_get_real_time() ? present_distance(next).text : "now");
    else
        table_add(table, PLAIN, NULL);
}

static void add_job_row(Cli *cli G_GNUC_UNUSED, json_t *job, void *table)
{
    g_autofree char *schedules = schedules_of(job);
    const json_t *run = json_object_get(job, "last_run");
    const char *state = json_member_text(run, "state");
    DulyTime ended_at = json_member_time(run, "finished_at");
    table_add(table, PLAIN, json_member_text(job, "name"));
    table_add(table, PLAIN, schedules);
    add_next_cell(table, job);
    if (ended_at)
        table_addf(table, present_state_style(state), "%s %s", state,
                   present_distance(ended_at).text);
    else
        table_add(table, present_state_style(state), state);
    g_autoptr(GString) about = about_job(job);
    table_add(table, DIM, about->str);
}

static ExitStatus list(Cli *cli)
{
    JsonList jobs = {0};
    g_autoptr(Table) table =
        table_new((const char *[]){"JOB", "SCHEDULE", "NEXT", "LAST RUN", "ABOUT", NULL});
    if (!cli_each_item(cli, "jobs.list", json_pack("{so*}", "tags", cli_value(cli, "tag")), 0,
                       cli->json ? present_as_json : add_job_row,
                       cli->json ? (void *)&jobs : table))
        return cli->failure;
    if (cli->json)
        json_list_end(&jobs);
    else if (table_row_count(table) > 0)
        table_print(table);
    else
        puts(json_object_get(cli->options, "tag")
                 ? "No job has that tag."
                 : "No jobs yet. `duly apply FILE` and `duly add` make some.");
    return EXIT_DONE;
}

static void show_state(Cli *cli, const json_t *job)
{
    DulyTime next = json_member_time(job, "next_due_at");
    const json_t *run = json_object_get(job, "last_run");
    if (json_member_text(job, "error"))
        present_fact("Error", "%s", json_member_text(job, "error"));
    if (json_member_text(job, "overdue"))
        present_fact("Overdue", "%s", json_member_text(job, "overdue"));
    if (json_member_text(job, "schedule_description"))
        present_fact("Schedule", "%s (%s)", json_member_text(job, "schedule_description"),
                     json_member_text(job, "timezone"));
    if (json_member_is_true(job, "paused"))
        present_fact("Paused", "until %s",
                     json_member_text(job, "paused_until")
                         ? present_time(cli, job, "paused_until").text
                         : "`duly resume`");
    if (next)
        present_fact("Next due", "%s (%s)", present_time(cli, job, "next_due_at").text,
                     present_distance(next).text);
    if (json_is_object(run)) {
        g_autofree char *sentence = present_run_sentence(run);
        present_fact("Last run", "%s. %s", present_time(cli, run, "due_at").text, sentence);
    }
    if (json_member_text(job, "last_success_at"))
        present_fact("Last success", "%s", present_time(cli, job, "last_success_at").text);
    if (json_member_text(job, "owner"))
        present_fact("Owner", "%s", json_member_text(job, "owner"));
    if (json_member_text(job, "source"))
        present_fact("From", "%s", json_member_text(job, "source"));
}

static ExitStatus show(Cli *cli)
{
    g_autoptr(json_t) job =
        cli_call(cli, "jobs.show", json_pack("{so}", "job", json_text(cli->arguments[0])));
    if (!job)
        return cli->failure;
    if (cli->json)
        return cli_print_json(job);
    /* Those below admin are not shown what the job does. */
    const char *kind = json_member_text(job, "kind");
    if (kind && !json_object_get(job, kind)) {
        show_state(cli, job);
        return EXIT_DONE;
    }
    g_autoptr(json_t) dump = cli_call(cli, "jobs.dump", cli_job_selection(cli));
    if (!dump)
        return cli->failure;
    json_t *definition = json_array_get(json_object_get(dump, "items"), 0);
    json_object_del(definition, "name");
    mask_url_passwords_in_place(definition);
    g_autoptr(json_t) named = json_pack("{sO}", json_member_text(job, "name"), definition);
    g_autofree char *yaml = yaml_from_json(named);
    printf("%s\n", yaml);
    show_state(cli, job);
    return EXIT_DONE;
}

static ExitStatus why(Cli *cli)
{
    g_autoptr(json_t) answer = cli_call(
        cli, "jobs.why",
        json_pack("{so so*}", "job", json_text(cli->arguments[0]), "at", cli_value(cli, "at")));
    if (!answer)
        return cli->failure;
    if (cli->json)
        return cli_print_json(answer);
    terminal_print(PLAIN, "%s\n", json_member_text(answer, "answer"));
    return EXIT_DONE;
}

static const Option LIST_OPTIONS[] = {{"tag", OPTION_LIST, "TAG", "Only jobs with this tag"},
                                      {NULL}};

static const Option WHY_OPTIONS[] = {
    {"at", OPTION_TEXT, "TIME", "Ask about this time, in the job's zone, instead of now"},
    {NULL},
};

const CliCommand JOB_COMMANDS[] = {
    {"list", "", "List jobs with their next and last runs", "duly list --tag nightly", list, 0, 0,
     LIST_OPTIONS},
    {"show", "JOB", "Show a job's definition and state", "duly show backup", show, 1, 1},
    {"why", "JOB", "Say why a job ran, did not run or is waiting",
     "duly why backup --at 'yesterday 02:30'", why, 1, 1, WHY_OPTIONS},
    {NULL},
};
