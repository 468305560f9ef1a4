/* Commands, and the keys that say how they run. */
#include "model/job_keys.h"

#include <string.h>

#define EXIT_CODE_COUNT 256

static const char *const OTHERWISES[] = {"fail", "skip", NULL};

const Key PRECONDITION_KEYS[] = {
    {"command", read_command, "Must exit with 0", STORED_IN(precondition.command),
     .required = true},
    {"query", read_unsupported, "Must return a row"},
    {"otherwise", read_choice, "Whether the run fails or is skipped", STORED_IN(precondition.skips),
     .choices = OTHERWISES},
    {"message", read_text, "The run's message when it does not hold",
     STORED_IN(precondition.message), .most = JOB_MAX_TEXT},
    {NULL},
};

static json_t *read_argument(const Field *field)
{
    return field_to_text(field, JOB_MAX_TEXT);
}

json_t *read_command(const Field *field)
{
    Command *command = (Command *)((char *)field->reading->job + field->key->offset);
    bool is_list = json_is_array(field->value);
    if (is_list && json_array_size(field->value) == 0)
        return field_fail(field, "the command is empty");
    json_t *canonical =
        is_list ? field_list(field, read_argument, JOB_MAX_ITEMS) : read_argument(field);
    if (!canonical)
        return NULL;
    if (is_list)
        command->argv = field_texts(field, canonical);
    else
        command->line = json_string_value(canonical);

    const char *start = is_list ? command->argv[0] : command->line;
    if (start[strspn(start, " \t\n")] == '\0')
        field_fail(field, "the command is empty");
    else if (is_list && strchr("-!$", *start))
        field_fail(field,
                   "a list starts with a program, not \"%.60s\"; put quotes around a "
                   "shell test such as \"[ -f x ]\"",
                   start);
    return canonical;
}

json_t *read_dry_run(const Field *field)
{
    Job *job = field->reading->job;
    if (field_is_boolean(field, &job->can_dry_run))
        return json_boolean(job->can_dry_run);
    job->can_dry_run = true;
    return read_command(field);
}

json_t *read_exit_codes(const Field *field)
{
    json_t *codes = field_list(field, read_integer, EXIT_CODE_COUNT);
    bool *warns = field_allocate(field, EXIT_CODE_COUNT * sizeof *warns);
    for (size_t i = 0; i < json_array_size(codes); i++)
        warns[json_integer_value(json_array_get(codes, i))] = true;
    field->reading->job->warn_exit_codes = warns;
    return codes;
}

json_t *read_dir(const Field *field)
{
    json_t *canonical = read_line(field);
    const char *dir = json_string_value(canonical);
    if (dir && *dir != '/' && strcmp(dir, "~") != 0 && !g_str_has_prefix(dir, "~/"))
        field_expected(field, "an absolute path, \"~\" or a path that starts with \"~/\"");
    return canonical;
}

static json_t *read_variable(const Field *field)
{
    const char *name = field->name;
    if (*name && !strpbrk(name, "=\n") && strlen(name) <= JOB_MAX_LABEL)
        return json_is_null(field->value) ? NULL : field_to_text(field, JOB_MAX_TEXT);
    field_problem(field, PROBLEM_ERROR,
                  "\"%.60s\" cannot name a variable; write NAME: value, with a name of up to %d "
                  "bytes and no \"=\"",
                  name, JOB_MAX_LABEL)
        ->at_name = true;
    return NULL;
}

json_t *read_env(const Field *field)
{
    json_t *variables = (json_t *)field->value;
    if (!json_is_object(variables))
        return field_expected(field, "a mapping of NAME: value");
    if (json_object_size(variables) > JOB_MAX_ITEMS)
        return field_fail(field, "%zu variables are more than the limit of %d",
                          json_object_size(variables), JOB_MAX_ITEMS);
    g_autoptr(json_t) env = json_object();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(variables, name, value) {
        Field variable = field_member(field, name, value);
        json_t *text = read_variable(&variable);
        if (text)
            json_object_set_new_nocheck(env, name, text);
    }
    return field->reading->job->env = json_object_size(env) ? g_steal_pointer(&env) : NULL;
}
