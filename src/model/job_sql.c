/* The `sql` kind, and the parameters of statements. */
#include "base/text.h"
#include "model/job_keys.h"

static const char *const RUN_FACTS[] = {
    "job", "run_id", "attempt", "due_at", "last_success_at", "dry_run", "confirmed", NULL};

static json_t *read_param(const Part *part)
{
    if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*\\z", part->name, G_REGEX_RAW, 0))
        return part_fail(part, "a parameter's name is made of letters, digits and \"_\", and has "
                               "its colon only in the SQL");
    if (text_index(part->name, RUN_FACTS) >= 0)
        return part_fail(part, ":%s is a fact of the run; choose another name", part->name);
    const json_t *value = part->value;
    if (json_is_number(value) || json_is_boolean(value) || json_is_null(value))
        return json_deep_copy(value);
    return part_to_text_or_secret(part, JOB_MAX_TEXT);
}

json_t *read_sql_params(const Part *part)
{
    json_t *given = (json_t *)part->value;
    if (!json_is_object(given))
        return part_expected(part, "a mapping of names to values");
    if (json_object_size(given) > JOB_MAX_ITEMS)
        return part_fail(part, "there may be %d parameters at most", JOB_MAX_ITEMS);
    json_t *params = json_object();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(given, name, value) {
        Part param = part_member(part, name, value);
        json_object_set_new_nocheck(params, name, read_param(&param));
    }
    part_store_pointer(part, params);
    return params;
}

json_t *read_sql_text(const Part *part)
{
    json_t *canonical = part_to_text(part, JOB_MAX_INPUT);
    const char *text = json_string_value(canonical);
    if (text && !text[strspn(text, " \t\r\n")])
        part_fail(part, "there is no SQL here");
    part_store_pointer(part, text);
    return canonical;
}

const Key SQL_KEYS[] = {
    {"connection", read_connection_name, "Where it runs", STORED_IN(sql.connection),
     .required = true},
    {"script", read_sql_text, "Statements, separated by semicolons", STORED_IN(sql.script)},
    {"query", read_sql_text, "Another name for script", STORED_IN(sql.script)},
    {"file", read_path, "A file with the script, read at each run", STORED_IN(sql.file)},
    {"params", read_sql_params, "Values for the script's :parameters", STORED_IN(sql.params)},
    {"transaction", read_boolean, "false runs each statement by itself",
     STORED_IN(sql.in_transaction)},
    {"fail_if_rows", read_boolean, "Makes it a check, which fails and lists the rows that it finds",
     STORED_IN(sql.fails_if_rows)},
    {NULL},
};

json_t *read_sql(const Part *part)
{
    if (!json_is_object(part->value))
        return part_expected(part, "a mapping with \"connection\" and \"script\"");
    Job *job = part->reading->job;
    job->sql.in_transaction = true;
    json_t *canonical = read_mapping(part);
    job->can_dry_run = job->sql.in_transaction;
    if (!job->sql.in_transaction)
        job->dry_run_obstacle = "with `transaction: false` nothing can be rolled back";
    int sources = definition_has(part->value, "script") + definition_has(part->value, "query") +
                  definition_has(part->value, "file");
    if (sources > 1 || (sources == 0 && !part->reading->failed))
        part_fail(part, "expected exactly one of \"script\", \"query\" and \"file\"");
    return canonical;
}
