/* The keys that say whether a job runs, after which others, how often and in what steps. */
#include "model/job_keys.h"

#include "base/text.h"

#define MAX_CHUNK_SIZE 1000000000

static const char *const OUTCOMES[] = {"success", "failure", "always", NULL};

json_t *read_enabled(const Part *part)
{
    bool enabled = false;
    if (!part_is_boolean(part, &enabled))
        return part_expected(part, "true or false");
    part_store_number(part, enabled ? SWITCH_ON : SWITCH_OFF);
    return json_boolean(enabled);
}

json_t *read_name(const Part *part)
{
    g_autoptr(json_t) name = part_to_line(part, JOB_MAX_LABEL);
    g_autoptr(GError) error = NULL;
    if (name && !job_name_check(json_string_value(name), &error))
        return part_fail(part, "%s", error->message);
    part_store_pointer(part, json_string_value(name));
    return g_steal_pointer(&name);
}

static json_t *read_other_job(const Part *part)
{
    json_t *name = read_name(part);
    if (name && g_strcmp0(json_string_value(name), part->reading->job->name) == 0)
        part_fail(part, "a job cannot run after itself");
    return name;
}

static json_t *read_other_jobs(const Part *part)
{
    if (json_is_array(part->value) && json_array_size(part->value) == 0)
        return part_fail(part, "the list is empty");
    return part_list(part, read_other_job, JOB_MAX_ITEMS);
}

const Key AFTER_KEYS[] = {
    {"job", read_other_jobs, "The job to follow", .shape = SHAPE_LIST},
    {"jobs", read_other_jobs, "The jobs to follow", .shape = SHAPE_LIST},
    {"on", read_choice, "How it must have ended", .choices = OUTCOMES},
    {NULL},
};

/* A list with, for each job that the item names, its name or {"job", "on"}. */
static json_t *read_after_item(const Part *part)
{
    g_autoptr(json_t) item = part_mapping(part, AFTER_KEYS);
    if (json_is_null(part->value) ||
        (json_is_object(part->value) &&
         definition_has(part->value, "job") == definition_has(part->value, "jobs")))
        return part_fail(part, "expected either \"job\" or \"jobs\"");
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

json_t *read_after(const Part *part)
{
    g_autoptr(json_t) items = part_list(part, read_after_item, JOB_MAX_ITEMS);
    if (!items)
        return NULL;
    g_autoptr(json_t) entries = json_array();
    for (size_t i = 0; i < json_array_size(items); i++)
        json_array_extend(entries, json_array_get(items, i));
    size_t count = json_array_size(entries);
    if (count > JOB_MAX_ITEMS)
        return part_fail(part, "%zu jobs are more than the limit of %d", count, JOB_MAX_ITEMS);

    Job *job = part->reading->job;
    job->after = part_allocate(part, count * sizeof *job->after);
    job->after_count = count;
    for (size_t i = 0; i < count; i++)
        job->after[i] = after_from_canonical(json_array_get(entries, i));
    return g_steal_pointer(&entries);
}

const Key RETRY_KEYS[] = {
    {"attempts", read_integer, "How many in all, the first included", STORED_IN(retry.attempts),
     .least = 1, .most = JOB_MAX_ATTEMPTS, .required = true},
    {"delay", read_duration, "The wait after the first failure, which then doubles",
     STORED_IN(retry.delay_us)},
    {"max_delay", read_duration, "The longest wait", STORED_IN(retry.max_delay_us)},
    {NULL},
};

json_t *read_retry(const Part *part)
{
    Job *job = part->reading->job;
    json_t *retry = part_mapping(part, RETRY_KEYS);
    if (!definition_has(retry, "max_delay"))
        job->retry.max_delay_us = MAX(job->retry.max_delay_us, job->retry.delay_us);
    else if (definition_has(retry, "delay") && job->retry.max_delay_us < job->retry.delay_us)
        part_fail(part, "max_delay is shorter than delay");
    if (!json_is_object(part->value) && json_member_integer(retry, "attempts") == 1)
        part_problem(part, PROBLEM_WARNING,
                     "retry counts the first attempt too, so 1 retries nothing");
    return retry;
}

const Key CHUNK_KEYS[] = {
    {"size", read_integer, "Items for each call", STORED_IN(chunk.size), .least = 1,
     .most = MAX_CHUNK_SIZE},
    {"pause", read_duration, "The wait between calls", STORED_IN(chunk.pause_us)},
    {NULL},
};
