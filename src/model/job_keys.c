#include "model/job_keys.h"

#include <limits.h>
#include <string.h>

#define MAX_PRIORITY 1000000

static const char *const CATCH_UPS[] = {"latest", "all", "none", NULL};
static const char *const OVERLAPS[] = {"queue", "skip", "replace", "allow", NULL};
static const char *const RUN_ONS[] = {"one", "all", NULL};
static const char *const EXECUTORS[] = {"any", "app", "service", NULL};

bool definition_has(const json_t *definition, const char *key)
{
    const json_t *value = json_object_get(definition, key);
    return value && !json_is_null(value);
}

const char *definition_kind(const json_t *definition)
{
    for (const Key *key = JOB_KEYS; key->name; key++)
        if (key->is_kind && definition_has(definition, key->name))
            return key->name;
    return NULL;
}

static const char *needs_command(const json_t *definition, const json_t *value G_GNUC_UNUSED)
{
    const char *kind = definition_kind(definition);
    return kind && strcmp(kind, "command") != 0 ? "applies only to a job with a command" : NULL;
}

static const char *needs_process(const json_t *definition, const json_t *value)
{
    bool fits = !needs_command(definition, value) || definition_has(definition, "precondition") ||
                definition_has(definition, "backup");
    return fits ? NULL : "applies only to a job with a command or a precondition, or to a backup";
}

static const char *needs_handler(const json_t *definition, const json_t *value G_GNUC_UNUSED)
{
    return definition_kind(definition) && !definition_has(definition, "handler")
               ? "applies only to a job with a handler; a command's account is its `user`"
               : NULL;
}

static const char *dir_misfit(const json_t *definition, const json_t *value)
{
    return definition_has(definition, "handler") ? needs_process(definition, value) : NULL;
}

static const char *dry_run_misfit(const json_t *definition, const json_t *value)
{
    bool truth = false;
    bool fits =
        part_is_boolean(&(Part){.value = value}, &truth) || !needs_command(definition, value);
    return fits ? NULL : "only a job with a command can run another instead; write true or false";
}

static const char *executor_misfit(const json_t *definition, const json_t *value)
{
    const char *text = json_string_value(value);
    bool is_service = text && g_ascii_strcasecmp(text, "service") == 0;
    if (is_service && definition_has_app_values(definition))
        return "only the application can supply ${app.NAME}, so the service cannot run this job";
    return is_service && definition_has(definition, "handler")
               ? "a handler needs its application, so the service cannot run it"
               : NULL;
}

static json_t *read_hosts(const Part *part)
{
    json_t *list = read_labels(part);
    size_t size = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        size += json_string_length(json_array_get(list, i)) + (i > 0);
    if (size > JOB_MAX_HOSTS)
        part_problem(part, PROBLEM_ERROR,
                     "`hosts` may take %d bytes in all; name the nodes by a glob or a tag",
                     JOB_MAX_HOSTS);
    return list;
}

/* The order is that of the canonical form. A reader may rely on the rows above its own. */
const Key JOB_KEYS[] = {
    {"description", read_text, "What the job is for", STORED_IN(description), .most = JOB_MAX_TEXT},
    {"tags", read_labels, "Names to select jobs by", STORED_IN(tags)},
    {"owner", read_line, "Who answers for the job", STORED_IN(owner), .most = JOB_MAX_LABEL},
    {"enabled", read_enabled, "Whether its schedules fire", STORED_IN(enabled)},

    {"timezone", read_timezone, "The IANA zone that its times are read in"},
    {"dialect", read_dialect, "Reads its schedules as cron, quartz or systemd"},
    {"schedule", read_schedules, "When it is due: one schedule, or a list"},
    {"start", read_start, "The first moment at which it may be due"},
    {"end", read_end, "The last moment at which it may be due"},
    {"except", read_exceptions, "Dates, daily windows and calendars in which nothing starts"},
    {"jitter", read_jitter, "A stable delay of up to this long"},
    {"grace", read_duration, "How late a due time may be and still make a run", STORED_IN(grace_us),
     .least = DULY_SECOND, .most = DULY_FOREVER},
    {"catch_up", read_choice, "Which of the due times missed within the grace fire",
     STORED_IN(catch_up), .choices = CATCH_UPS},
    {"after", read_after, "Jobs whose end starts this one"},

    {"command", read_command, "A line for the shell, or a program and its arguments",
     STORED_IN(command), .is_kind = true},
    {"handler", read_mapping, "A function in an application", .members = HANDLER_KEYS,
     .is_kind = true},
    {"http", read_http, "A request to a URL", .members = HTTP_KEYS, .is_kind = true},
    {"sql", read_sql, "A script for a database", .members = SQL_KEYS, .is_kind = true},
    {"export", read_export, "A query, written to a file", .members = EXPORT_KEYS, .is_kind = true},
    {"import", read_import, "A file, read into a table", .members = IMPORT_KEYS, .is_kind = true},
    {"mail", read_mail, "A message to send", .members = MAIL_KEYS, .is_kind = true},
    {"backup", read_backup, "A dated copy of a database", .members = BACKUP_KEYS, .is_kind = true},
    {"ping", read_ping, "Work done elsewhere, which must report in", .is_kind = true},
    {"housekeeping", read_housekeeping, "What the built-in job does", .is_kind = true},

    {"stdin", read_text, "The command's standard input", STORED_IN(input), .most = JOB_MAX_INPUT,
     .misfit = needs_command},
    {"shell", read_line, "The shell that runs command lines", STORED_IN(shell), .most = PATH_MAX,
     .misfit = needs_command},
    {"user", read_line, "The account that it runs as", STORED_IN(user), .most = JOB_MAX_LABEL,
     .misfit = needs_command},
    {"as", read_mapping, "The application's user that a handler acts as", .members = AS_KEYS,
     .misfit = needs_handler},
    {"dir", read_dir, "The folder that it runs in, and that its paths start from", STORED_IN(dir),
     .most = PATH_MAX, .misfit = dir_misfit},
    {"env", read_env, "Environment variables", .misfit = needs_process},
    {"warn_exit_codes", read_exit_codes, "Exit codes that mean finished_with_errors", .least = 1,
     .most = 255, .misfit = needs_command},
    {"precondition", read_precondition, "A command or query that must hold first",
     .members = PRECONDITION_KEYS},
    {"dry_run", read_dry_run, "true if it honours DULY_DRY_RUN, or the command to run instead",
     STORED_IN(dry_run_command), .misfit = dry_run_misfit},

    {"timeout", read_duration, "How long it may run", STORED_IN(timeout_us),
     .least = DULY_MILLISECOND, .most = DULY_FOREVER},
    {"retry", read_retry, "How often a failed run is tried, and how far apart",
     .members = RETRY_KEYS},
    {"chunk", read_mapping, "The size of its chunks, and the pause between them",
     .members = CHUNK_KEYS},
    {"overlap", read_choice, "What a due time does while the last run is going", STORED_IN(overlap),
     .choices = OVERLAPS},
    {"max_queued", read_integer, "How many runs may wait under overlap: queue",
     STORED_IN(max_queued), .least = 1, .most = JOB_MAX_WAITING},
    {"locks", read_labels, "Names that only one run holds at a time", STORED_IN(locks)},
    {"group", read_name, "The pool of slots that it runs in", STORED_IN(group)},
    {"priority", read_integer, "Waiting runs with a higher number start first", STORED_IN(priority),
     .least = -MAX_PRIORITY, .most = MAX_PRIORITY},

    {"hosts", read_hosts, "The nodes that may run it: names, globs or tags", STORED_IN(hosts),
     .shape = SHAPE_LIST},
    {"run_on", read_choice, "Whether one of those nodes runs it, or all", STORED_IN(run_on_all),
     .choices = RUN_ONS},
    {"executor", read_choice, "Whether an application or the service runs it", STORED_IN(executor),
     .choices = EXECUTORS, .misfit = executor_misfit},
    {"lease", read_duration, "How long a node may be out of touch before its run is given up",
     STORED_IN(lease_us), .least = 10 * DULY_SECOND},

    {"notify", read_mapping, "Who is told of its runs, and when", .members = NOTIFY_KEYS},
    {"expect", read_mapping, "When silence or slowness raises an alert", .members = EXPECT_KEYS},
    {"keep", read_mapping, "How long its runs' files and records stay", .members = KEEP_KEYS},
    {NULL},
};

G_STATIC_ASSERT(G_N_ELEMENTS(JOB_KEYS) <= MAX_KEYS);

const char *job_key_help(const char *name)
{
    const Key *key = key_find(JOB_KEYS, name);
    return key ? key->help : NULL;
}
