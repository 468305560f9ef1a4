/* The keys that say whether a job runs, after which others, how often and in what steps. */
#include "model/job_keys.h"

#include "base/text.h"

#define MAX_CHUNK_SIZE 1000000000

static const char *const OUTCOMES[] = {"success", "failure", "always", NULL};

json_t *read_enabled(const Field *field)
{
    bool enabled = false;
    if (!field_is_boolean(field, &enabled))
        return field_expected(field, "true or false");
    field_store_number(field, enabled ? SWITCH_ON : SWITCH_OFF);
    return json_boolean(enabled);
}

json_t *read_name(const Field *field)
{
    g_autoptr(json_t) name = field_to_line(field, JOB_MAX_LABEL);
    g_autoptr(GError) error = NULL;
    if (name && !job_name_check(json_string_value(name), &error))
        return field_fail(field, "%s", error->message);
    field_store_pointer(field, json_string_value(name));
    return g_steal_pointer(&name);
}

static json_t *read_other_job(const Field *field)
{
    json_t *name = read_name(field);
    if (name && g_strcmp0(json_string_value(name), field->reading->job->name) == 0)
        field_fail(field, "a job cannot run after itself");
    return name;
}

static json_t *read_other_jobs(const Field *field)
{
    if (json_is_array(field->value) && json_array_size(field->value) == 0)
        return field_fail(field, "the list is empty");
    return field_list(field, read_other_job, JOB_MAX_ITEMS);
}

static const Key AFTER_KEYS[] = {
    {"job", read_other_jobs, "The job to follow"},
    {"jobs", read_other_jobs, "The jobs to follow"},
    {"on", read_choice, "How it must have ended", .choices = OUTCOMES},
    {NULL},
};

/* A list with, for each job that the item names, its name or {"job", "on"}. */
static json_t *read_after_item(const Field *field)
{
    g_autoptr(json_t) item = field_mapping(field, AFTER_KEYS);
    if (json_is_null(field->value) ||
        (json_is_object(field->value) &&
         definition_has(field->value, "job") == definition_has(field->value, "jobs")))
        return field_fail(field, "expected either \"job\" or \"jobs\"");
    json_t *names = json_object_get(item, definition_has(item, "job") ? "job" : "jobs");
    json_t *on = json_object_get(item, "on");
    for (size_t i = 0; on && i < json_array_size(names); i++)
        json_array_set_new(names, i,
                           json_pack("{sO sO}", "job", json_array_get(names, i), "on", on));
    return json_incref(names);
}

static JobAfter after_from_canonical(const json_t *entry)
{
    if (json_is_string(entry))
        return (JobAfter){json_string_value(entry), AFTER_SUCCESS};
    return (JobAfter){json_member_text(entry, "job"),
                      text_index(json_member_text(entry, "on"), OUTCOMES)};
}

json_t *read_after(const Field *field)
{
    g_autoptr(json_t) items = field_list(field, read_after_item, JOB_MAX_ITEMS);
    if (!items)
        return NULL;
    g_autoptr(json_t) entries = json_array();
    for (size_t i = 0; i < json_array_size(items); i++)
        json_array_extend(entries, json_array_get(items, i));
    size_t count = json_array_size(entries);
    if (count > JOB_MAX_ITEMS)
        return field_fail(field, "%zu jobs are more than the limit of %d", count, JOB_MAX_ITEMS);

    Job *job = field->reading->job;
    job->after = field_allocate(field, count * sizeof *job->after);
    job->after_count = count;
    for (size_t i = 0; i < count; i++)
        job->after[i] = after_from_canonical(json_array_get(entries, i));
    return g_steal_pointer(&entries);
}

static const Key RETRY_KEYS[] = {
    {"attempts", read_integer, "How many in all, the first included", STORED_IN(retry.attempts),
     .least = 1, .most = JOB_MAX_ATTEMPTS, .required = true},
    {"delay", read_duration, "The wait after the first failure, which then doubles",
     STORED_IN(retry.delay_us)},
    {"max_delay", read_duration, "The longest wait", STORED_IN(retry.max_delay_us)},
    {NULL},
};

json_t *read_retry(const Field *field)
{
    Job *job = field->reading->job;
    json_t *retry = field_mapping(field, RETRY_KEYS);
    if (!definition_has(retry, "max_delay"))
        job->retry.max_delay_us = MAX(job->retry.max_delay_us, job->retry.delay_us);
    else if (definition_has(retry, "delay") && job->retry.max_delay_us < job->retry.delay_us)
        field_fail(field, "max_delay is shorter than delay");
    if (!json_is_object(field->value) && json_member_integer(retry, "attempts") == 1)
        field_problem(field, PROBLEM_WARNING,
                      "retry counts the first attempt too, so 1 retries nothing");
    return retry;
}

const Key CHUNK_KEYS[] = {
    {"size", read_integer, "Items for each call", STORED_IN(chunk.size), .least = 1,
     .most = MAX_CHUNK_SIZE},
    {"pause", read_duration, "The wait between calls", STORED_IN(chunk.pause_us)},
    {NULL},
};
