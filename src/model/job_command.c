/* Commands, and the keys that say how they run. */
#include "model/app_text.h"
#include "model/job_keys.h"

#include <string.h>

#define EXIT_CODE_COUNT 256

static const char *const OTHERWISES[] = {"fail", "skip", NULL};

const Key PRECONDITION_KEYS[] = {
    {"command", read_command, "Must exit with 0", STORED_IN(precondition.command)},
    {"connection", read_connection_name, "Where the query runs",
     STORED_IN(precondition.connection)},
    {"query", read_sql_text, "Must return a row whose first value is not 0, false or NULL",
     STORED_IN(precondition.query)},
    {"otherwise", read_choice, "Whether the run fails or is skipped", STORED_IN(precondition.skips),
     .choices = OTHERWISES},
    {"message", read_text, "The run's message when it does not hold",
     STORED_IN(precondition.message), .most = JOB_MAX_TEXT},
    {NULL},
};

json_t *read_precondition(const Part *part)
{
    guint known_problems = part->reading->problems->len;
    json_t *canonical = read_mapping(part);
    if (part->reading->problems->len > known_problems)
        return canonical;
    bool has_query = definition_has(canonical, "query");
    if (has_query == definition_has(canonical, "command"))
        part_fail(part, "expected either \"command\" or \"query\"");
    else if (has_query != definition_has(canonical, "connection"))
        part_fail(part, "\"query\" and \"connection\" go together");
    return canonical;
}

static json_t *read_argument(const Part *part)
{
    return part_to_text(part, JOB_MAX_TEXT);
}

static bool starts_with_curly_quote(const char *text)
{
    gunichar first = g_utf8_get_char(text);
    return first >= 0x2018 && first <= 0x201f;
}

json_t *read_command(const Part *part)
{
    Command *command = (Command *)((char *)part->reading->job + part->key->offset);
    bool is_list = json_is_array(part->value);
    if (is_list && json_array_size(part->value) == 0)
        return part_fail(part, "the command is empty");
    json_t *canonical =
        is_list ? part_list(part, read_argument, JOB_MAX_ITEMS) : read_argument(part);
    if (!canonical)
        return NULL;
    if (is_list)
        command->argv = part_texts(part, canonical);
    else
        command->line = json_string_value(canonical);

    const char *start = is_list ? command->argv[0] : command->line;
    if (start[strspn(start, " \t\n")] == '\0')
        part_fail(part, "the command is empty");
    else if (is_list && strchr("-!$", *start) && !g_str_has_prefix(start, APP_VALUE_OPENING))
        part_fail(part,
                  "a list starts with a program, not \"%.60s\"; put quotes around a "
                  "shell test such as \"[ -f x ]\"",
                  start);
    else if (starts_with_curly_quote(start))
        part_problem(part, PROBLEM_WARNING,
                     "the command starts with a typographic quote, which neither YAML nor the "
                     "shell reads as one; use \" or '");
    return canonical;
}

json_t *read_dry_run(const Part *part)
{
    Job *job = part->reading->job;
    bool truth = false;
    if (part_is_boolean(part, &truth)) {
        job->can_dry_run = truth && !job->dry_run_obstacle;
        return json_boolean(truth);
    }
    job->can_dry_run = true;
    return read_command(part);
}

json_t *read_exit_codes(const Part *part)
{
    json_t *codes = part_list(part, read_integer, EXIT_CODE_COUNT);
    bool *warns = part_allocate(part, EXIT_CODE_COUNT * sizeof *warns);
    for (size_t i = 0; i < json_array_size(codes); i++)
        warns[json_integer_value(json_array_get(codes, i))] = true;
    part->reading->job->warn_exit_codes = warns;
    return codes;
}

json_t *read_dir(const Part *part)
{
    json_t *canonical = read_line(part);
    const char *dir = json_string_value(canonical);
    if (dir && *dir != '/' && strcmp(dir, "~") != 0 && !g_str_has_prefix(dir, "~/"))
        part_expected(part, "an absolute path, \"~\" or a path that starts with \"~/\"");
    return canonical;
}

static json_t *read_variable(const Part *part)
{
    const char *name = part->name;
    if (*name && !strpbrk(name, "=\n") && strlen(name) <= JOB_MAX_LABEL)
        return json_is_null(part->value) ? NULL : part_to_text_or_secret(part, JOB_MAX_TEXT);
    part_problem(part, PROBLEM_ERROR,
                 "\"%.60s\" cannot name a variable; write NAME: value, with a name of up to %d "
                 "bytes and no \"=\"",
                 name, JOB_MAX_LABEL)
        ->at_name = true;
    return NULL;
}

json_t *read_env(const Part *part)
{
    return part->reading->job->env =
               part_named_values(part, read_variable, JOB_MAX_ITEMS, "variables");
}
