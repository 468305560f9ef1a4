/* duly check, apply, dump and convert. */
#include "cli/cli.h"

#include "base/text.h"
#include "cli/difference.h"
#include "cli/progress_bar.h"
#include "cli/terminal.h"
#include "formats/yaml_writer.h"
#include "service/files.h"
#include "service/saving.h"

#include <stdio.h>

/* An apply names this many changes; a dry run shows all. */
#define MAX_CHANGES_LISTED 50

#define JOBS_WRITTEN_AT_ONCE 1000

static json_t *apply_files(Cli *cli, const ApplyOptions *options)
{
    if (!cli_service(cli))
        return NULL;
    g_autoptr(GError) error = NULL;
    ProgressBar bar;
    cli->service->progress = progress_bar_start(&bar);
    json_t *result =
        files_apply(cli->service, (const char *const *)cli->arguments, options, &error);
    cli->service->progress = NULL;
    progress_bar_erase(&bar);
    if (!result)
        cli_fail(cli, error);
    else
        cli_print_problems(json_object_get(result, "problems"));
    return result;
}

static size_t count_with(const json_t *list, const char *key, const char *value)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        count += g_str_equal(json_member_text(json_array_get(list, i), key), value);
    return count;
}

static ExitStatus check(Cli *cli)
{
    g_autoptr(json_t) result = apply_files(
        cli, &(ApplyOptions){.system = cli_flag(cli, "system"), .dry_run = true, .is_check = true});
    if (!result)
        return cli->failure;
    json_t *problems = json_object_get(result, "problems");
    bool is_valid = json_member_is_true(result, "valid");
    int64_t jobs = json_member_integer(result, "jobs");
    int64_t errors = (int64_t)count_with(problems, "severity", "error");
    int64_t warnings = (int64_t)count_with(problems, "severity", "warning");
    g_autoptr(json_t) verdict =
        json_pack("{sb sI sO}", "valid", is_valid, "jobs", (json_int_t)jobs, "problems", problems);
    if (cli->json)
        cli_print_json(verdict);
    else if (!is_valid)
        terminal_print(RED, "%" G_GINT64_FORMAT " error%s\n", errors, text_plural(errors));
    else if (warnings)
        terminal_print(YELLOW, "%" G_GINT64_FORMAT " job%s, %" G_GINT64_FORMAT " warning%s\n", jobs,
                       text_plural(jobs), warnings, text_plural(warnings));
    else
        terminal_print(GREEN, "%" G_GINT64_FORMAT " job%s, no problems\n", jobs, text_plural(jobs));
    return is_valid ? EXIT_DONE : EXIT_USAGE;
}

static ExitStatus apply(Cli *cli)
{
    ApplyOptions options = {cli_flag(cli, "system"), cli_flag(cli, "prune"),
                            cli_flag(cli, "dry-run")};
    g_autoptr(json_t) result = apply_files(cli, &options);
    if (!result)
        return cli->failure;
    if (cli->json)
        cli_print_json(result);
    if (!json_member_is_true(result, "valid"))
        return cli_usage_error(cli, "nothing was applied");
    if (cli->json)
        return EXIT_DONE;
    const json_t *changes = json_object_get(result, "changes");
    size_t count = json_array_size(changes);
    for (size_t i = 0; i < count && (options.dry_run || count <= MAX_CHANGES_LISTED); i++)
        difference_print(json_array_get(changes, i));
    g_autofree char *summary = files_summarise(result);
    printf("%s%s\n", options.dry_run ? "Dry run, nothing applied: " : "", summary);
    return EXIT_DONE;
}

/* The text of a job file. Jobs become text a batch at a time, since that is far smaller. */
typedef struct {
    bool is_json;
    json_t *batch; /* a file; only the first has the declarations */
    GString *text;
} FileWriter;

/* `defaults` may be NULL. */
static FileWriter file_writer_start(const Cli *cli, json_t *defaults, const json_t *declarations)
{
    json_t *file = json_object();
    if (json_object_size(defaults) > 0)
        json_object_set(file, "defaults", defaults);
    for (DeclarationKind kind = 0; kind < DECLARED_IN_FILES; kind++)
        if (json_object_size(declared_of_kind(declarations, kind)) > 0)
            json_object_set(file, DECLARATIONS[kind].key, declared_of_kind(declarations, kind));
    json_object_set_new(file, "jobs", json_object());
    return (FileWriter){cli->json, file, g_string_new(NULL)};
}

static void file_writer_clear(FileWriter *writer)
{
    json_decref(writer->batch);
    g_string_free(writer->text, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FileWriter, file_writer_clear)

/* A further batch's jobs go where the text so far closes its own. */
static void write_batch(FileWriter *writer)
{
    static const struct {
        const char *opening, *closing, *joint;
    } forms[] = {{"jobs:\n", "\n...\n", "\n"}, {"{\n  \"jobs\": {\n", "\n  }\n}", ",\n"}};
    GString *text = writer->text;
    g_autofree char *batch =
        writer->is_json ? json_dumps(writer->batch, JSON_INDENT(2) | JSON_REAL_PRECISION(12))
                        : yaml_from_json(writer->batch);
    size_t closing_at = text->len - MIN(text->len, strlen(forms[writer->is_json].closing));
    if (g_str_equal(text->str + closing_at, forms[writer->is_json].closing)) {
        g_string_truncate(text, closing_at);
        g_string_append(text, forms[writer->is_json].joint);
    }
    g_string_append(text, batch + (text->len ? strlen(forms[writer->is_json].opening) : 0));
    json_decref(writer->batch);
    writer->batch = json_pack("{s{}}", "jobs");
}

static void file_writer_add(FileWriter *writer, const char *name, json_t *definition)
{
    if (json_object_size(json_object_get(writer->batch, "jobs")) == JOBS_WRITTEN_AT_ONCE)
        write_batch(writer);
    json_object_set(json_object_get(writer->batch, "jobs"), name, definition);
}

static ExitStatus file_writer_print(FileWriter *writer)
{
    write_batch(writer);
    fputs(writer->text->str, stdout);
    fputs(writer->is_json ? "\n" : "", stdout);
    return EXIT_DONE;
}

static void take_definition(Cli *cli G_GNUC_UNUSED, json_t *item, void *writer)
{
    file_writer_add(writer, json_member_text(item, "name"), item);
    json_object_del(item, "name");
}

static ExitStatus dump(Cli *cli)
{
    g_autoptr(json_t) context = cli_call(cli, "config.context", NULL);
    if (!context)
        return cli->failure;
    g_auto(FileWriter) writer = file_writer_start(cli, NULL, context);
    return cli_each_item(cli, "jobs.dump", cli_job_selection(cli), 0, take_definition, &writer)
               ? file_writer_print(&writer)
               : cli->failure;
}

static ExitStatus print_job_file(const Cli *cli, json_t *defaults, const json_t *declarations,
                                 json_t *jobs)
{
    g_auto(FileWriter) writer = file_writer_start(cli, defaults, declarations);
    const char *name;
    json_t *definition;
    json_object_foreach(jobs, name, definition)
        file_writer_add(&writer, name, definition);
    return file_writer_print(&writer);
}

static void take_set(json_t *jobs, json_t *declarations, JobSet *set, const char *path)
{
    declared_add(declarations, set->declared);
    for (guint i = 0; i < set->jobs->len; i++) {
        const JobEntry *entry = set->jobs->pdata[i];
        if (json_object_get(jobs, entry->name)) {
            Problem *problem = problems_add(set->problems, PROBLEM_ERROR,
                                            "job \"%s\" is also in an earlier file", entry->name);
            problem->file = g_strdup(path);
            problem->line = entry->line;
        }
        json_object_set_new(jobs, entry->name, json_loads(entry->definition, 0, NULL));
    }
}

/* The value that all jobs have for `key`, or NULL. */
static json_t *shared_value(json_t *jobs, const char *key)
{
    json_t *job, *shared = json_object_get(json_object_iter_value(json_object_iter(jobs)), key);
    const char *name;
    json_object_foreach(jobs, name, job)
        if (!json_equal(shared, json_object_get(job, key)))
            return NULL;
    return shared;
}

/* A crontab says its surroundings once, and so should the job file. */
static json_t *take_defaults(json_t *jobs)
{
    static const char *const keys[] = {"timezone", "user",    "shell", "dir",
                                       "env",      "overlap", "notify"};
    json_t *job, *defaults = json_object();
    const char *name;
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && json_object_size(jobs) > 1; i++) {
        json_t *shared = shared_value(jobs, keys[i]);
        if (!shared)
            continue;
        json_object_set(defaults, keys[i], shared);
        json_object_foreach(jobs, name, job)
            json_object_del(job, keys[i]);
    }
    return defaults;
}

static ExitStatus convert(Cli *cli)
{
    g_autoptr(Zones) zones = zones_new(NULL);
    g_autofree char *host_zone = zones_host_name(zones);
    g_autoptr(json_t) jobs = json_object();
    g_autoptr(json_t) declarations = json_object();
    JobContext context = {zones, host_zone, declarations};
    bool is_valid = true;
    for (char **path = cli->arguments; *path; path++) {
        /* A timer brings its service with it, as in `duly convert backup.*`. */
        g_autofree char *stem = g_str_has_suffix(*path, ".service")
                                    ? g_strndup(*path, strlen(*path) - strlen("service"))
                                    : NULL;
        g_autofree char *timer = stem ? g_strconcat(stem, "timer", NULL) : NULL;
        if (timer && g_strv_contains((const char *const *)cli->arguments, timer))
            continue;
        g_autoptr(JobSet) set = files_read(*path, cli_flag(cli, "system"), &context, NULL, NULL);
        take_set(jobs, declarations, set, *path);
        g_autoptr(json_t) problems = saving_view_problems(set->problems);
        cli_print_problems(problems);
        is_valid &= problems_count(set->problems, PROBLEM_ERROR) == 0;
    }
    g_autoptr(json_t) defaults = cli->json ? NULL : take_defaults(jobs);
    return is_valid ? print_job_file(cli, defaults, declarations, jobs)
                    : cli_usage_error(cli, "nothing was converted");
}

#define SYSTEM_OPTION                                                                              \
    {                                                                                              \
        "system", OPTION_FLAG, NULL, "The crontabs have a user column"                             \
    }

static const Option READ_OPTIONS[] = {SYSTEM_OPTION, {NULL}};

static const Option APPLY_OPTIONS[] = {
    {"dry-run", OPTION_FLAG, NULL, "Show the difference and change nothing"},
    {"prune", OPTION_FLAG, NULL, "Remove jobs that came from these files and are gone from them"},
    SYSTEM_OPTION,
    {NULL},
};

static const Option DUMP_OPTIONS[] = {{"tag", OPTION_LIST, "TAG", "Only jobs with this tag"},
                                      {NULL}};

const CliCommand FILE_COMMANDS[] = {
    {"check", "FILE...", "Find errors, and lines that probably do not do what was meant",
     "crontab -l | duly check -", check, 1, ANY_NUMBER, READ_OPTIONS, .only_consults = true},
    {"apply", "FILE...", "Put the jobs of files into the store, all or none",
     "duly apply jobs.yaml --dry-run", apply, 1, ANY_NUMBER, APPLY_OPTIONS},
    {"dump", "[JOB...]", "Print jobs as a job file", "duly dump > jobs.yaml", dump, 0, ANY_NUMBER,
     DUMP_OPTIONS},
    {"convert", "FILE...", "Print crontabs, systemd timers or Quartz XML as a job file",
     "duly convert /etc/cron.d/* > jobs.yaml", convert, 1, ANY_NUMBER, READ_OPTIONS},
    {NULL},
};
