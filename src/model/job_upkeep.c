/* What Duly watches and tidies: `expect`, `keep`, and the kinds `ping` and `housekeeping`. */
#include "model/job_keys.h"

const Key EXPECT_KEYS[] = {
    {"success", read_duration, "The longest time without a success", STORED_IN(expect.success_us),
     .least = DULY_SECOND},
    {"duration", read_duration, "The longest that a run should take", STORED_IN(expect.duration_us),
     .least = DULY_SECOND},
    {NULL},
};

static json_t *read_run_count(const Part *part)
{
    const char *text = json_string_value(part->value);
    if (!text || g_ascii_strcasecmp(text, "forever") != 0)
        return read_integer(part);
    part_store_number(part, DULY_FOREVER);
    return json_string("forever");
}

const Key KEEP_KEYS[] = {
    {"runs", read_duration, "How long its runs stay on record", STORED_IN(keep.runs_us),
     .least = DULY_SECOND, .most = DULY_FOREVER},
    {"files", read_duration, "How long its runs' logs and folders stay", STORED_IN(keep.files_us),
     .least = DULY_SECOND, .most = DULY_FOREVER},
    {"runs_per_job", read_run_count, "How many of its runs stay on record",
     STORED_IN(keep.run_count), .least = 1, .most = INT32_MAX},
    {NULL},
};

/* These kinds have nothing to set. */
static json_t *read_presence(const Part *part)
{
    bool truth = json_is_object(part->value) && json_object_size(part->value) == 0;
    part_is_boolean(part, &truth);
    return truth ? json_true() : part_expected(part, "true");
}

json_t *read_ping(const Part *part)
{
    static const char *const need_a_node[] = {"precondition", "dry_run", "retry", "chunk",
                                              "overlap",      "locks",   "hosts", "run_on"};
    Job *job = part->reading->job;
    for (size_t i = 0; i < G_N_ELEMENTS(need_a_node); i++)
        if (definition_has(part->parent->value, need_a_node[i]) && job->name)
            part_problem(part, PROBLEM_NOTE,
                         "`%s` has no effect on a ping, whose work is done elsewhere",
                         need_a_node[i]);
    job->is_ping = true;
    return read_presence(part);
}

json_t *read_housekeeping(const Part *part)
{
    if (g_strcmp0(part->reading->job->name, HOUSEKEEPING_JOB) != 0)
        return part_fail(part, "only the built-in job " HOUSEKEEPING_JOB " does this");
    return read_presence(part);
}
