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
