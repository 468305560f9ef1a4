#include "model/job.h"

#include "model/job_keys.h"

#include <string.h>

/* A job and what it owns, in one allocation. */
typedef struct {
    Job job;
    gatomicrefcount references;
    GSList *blocks;
    char name[];
} OwnedJob;

static const char *const NO_NAMES[] = {NULL};
static const bool NO_EXIT_CODES[256] = {false};

/* Those that depend on other keys are set by fill_dependent_defaults. */
static const Job DEFAULTS = {
    .tags = (const char **)NO_NAMES,
    .max_queued = 1,
    .locks = (const char **)NO_NAMES,
    .group = JOB_DEFAULT_GROUP,
    .hosts = (const char **)NO_NAMES,
    .lease_us = 5 * DULY_MINUTE,
    .timeout_us = DULY_FOREVER,
    .retry = {.attempts = 1, .delay_us = 30 * DULY_SECOND, .max_delay_us = DULY_HOUR},
    .warn_exit_codes = NO_EXIT_CODES,
    .notify = {NOTIFY_FAILURE, .after = 1},
};

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '.' || character == '_' || character == '-';
}

bool job_name_check(const char *name, GError **error)
{
    size_t length = 0, digits = 0;
    for (; is_name_character(name[length]); length++)
        digits += g_ascii_isdigit(name[length]);
    if (name[length] || length == 0)
        return error_set(
            error, DULY_ERROR_INVALID,
            "a name is made of the letters a-z and A-Z, digits, \".\", \"_\" and \"-\"");
    if (length > JOB_NAME_MAX_LENGTH)
        return error_set(error, DULY_ERROR_INVALID, "a name has at most %d characters",
                         JOB_NAME_MAX_LENGTH);
    if (*name == '-' || *name == '.')
        return error_set(error, DULY_ERROR_INVALID, "a name cannot start with \"%c\"", *name);
    if (digits == length)
        return error_set(error, DULY_ERROR_INVALID,
                         "a name cannot be all digits, which would read as a run's id");
    return true;
}

/* `name` is NULL for `defaults`, which are read as a job that is then thrown away. */
static Job *job_new(const char *name)
{
    size_t size = name ? strlen(name) + 1 : 0;
    OwnedJob *owned = g_malloc(sizeof *owned + size);
    *owned = (OwnedJob){.job = DEFAULTS};
    g_atomic_ref_count_init(&owned->references);
    owned->job.name = name ? memcpy(owned->name, name, size) : NULL;
    return &owned->job;
}

Job *job_ref(Job *job)
{
    g_atomic_ref_count_inc(&((OwnedJob *)job)->references);
    return job;
}

void job_unref(Job *job)
{
    OwnedJob *owned = (OwnedJob *)job;
    if (!job || !g_atomic_ref_count_dec(&owned->references))
        return;
    g_clear_pointer(&job->timetable, timetable_free);
    json_decref(job->definition);
    job_forget_uses(job);
    g_slist_free_full(owned->blocks, g_free);
    g_free(owned);
}

static void fill_dependent_defaults(Job *job)
{
    job->has_default_grace = job->grace_us == 0;
    if (job->has_default_grace)
        job->grace_us = timetable_traits(job->timetable) & SCHEDULE_PATIENT && !job->is_ping
                            ? DULY_FOREVER
                            : JOB_DEFAULT_GRACE_US;
    if (job->is_ping) {
        job->overlap = OVERLAP_ALLOW;
        job->run_on_all = job->can_dry_run = false;
    }
    job->chunk.pause_us = MAX(job->chunk.pause_us, job->mailing.interval_us);
    if ((job->handler || job->app_values) && !definition_has(job->definition, "executor"))
        job->executor = EXECUTOR_APP;
}

static void read_keys(const Part *definition)
{
    Reading *reading = definition->reading;
    Job *job = reading->job;
    if (!json_is_object(definition->value)) {
        part_expected(definition, "keys such as \"schedule\" and \"command\"");
        return;
    }
    job->definition = part_mapping(definition, JOB_KEYS);
    finish_timing(definition);
    finish_import(definition);
    finish_app_values(definition);
    fill_dependent_defaults(job);
    ((OwnedJob *)job)->blocks = reading->blocks;
    if (job->name && !job->kind && !reading->kind_misspelt)
        part_problem(definition, PROBLEM_ERROR,
                     "a job needs a \"command\", or a key such as \"http\" or \"sql\" in its place")
            ->at_name = true;
}

static Job *read_job(const char *name, const json_t *definition, const JobContext *context,
                     GPtrArray *problems, bool keeps_faulty)
{
    g_autoptr(Job) job = job_new(name);
    Reading reading = {context, problems, .job = job, .end = DULY_NEVER};
    Part whole = {&reading, .value = definition};
    g_autoptr(GError) error = NULL;
    if (name && !job_name_check(name, &error))
        part_problem(&whole, PROBLEM_ERROR, "%s", error->message)->at_name = true;
    read_keys(&whole);
    return reading.failed && !keeps_faulty ? NULL : g_steal_pointer(&job);
}

Job *job_parse(const char *name, const json_t *definition, const JobContext *context,
               GPtrArray *problems)
{
    return read_job(name ? name : "", definition, context, problems, false);
}

Job *job_parse_draft(const char *name, const json_t *definition, const JobContext *context,
                     GPtrArray *problems)
{
    return read_job(name, definition, context, problems, true);
}

Job *job_parse_quietly(const char *name, const json_t *definition, const JobContext *context,
                       GError **error)
{
    g_autoptr(GPtrArray) problems = problems_new();
    Job *job = job_parse(name, definition, context, problems);
    for (guint i = 0; !job && i < problems->len; i++) {
        const Problem *problem = problems->pdata[i];
        if (problem->severity == PROBLEM_ERROR) {
            error_set(error, DULY_ERROR_INVALID, "%s", problem->message);
            break;
        }
    }
    return job;
}

void job_check_defaults(const json_t *defaults, const JobContext *context, GPtrArray *problems)
{
    job_unref(read_job(NULL, defaults, context, problems, false));
}

static void apply_default(json_t *definition, const Key *key, json_t *value)
{
    json_t *own = json_object_get(definition, key->name);
    if (key->read == read_env && json_is_object(own) && json_is_object(value)) {
        json_t *merged = json_copy(value);
        json_object_update(merged, own);
        json_object_set_new_nocheck(definition, key->name, merged);
        return;
    }
    bool is_second_kind = key->is_kind && definition_kind(definition);
    if (!own && !is_second_kind && !(key->misfit && key->misfit(definition, value)))
        json_object_set_nocheck(definition, key->name, value);
}

void job_apply_defaults(json_t *definition, const json_t *defaults)
{
    /* Whether a key fits depends on the other keys, so those that always fit go first. */
    for (int conditional = 0; conditional <= 1; conditional++) {
        const char *name = NULL;
        json_t *value = NULL;
        json_object_foreach((json_t *)defaults, name, value) {
            const Key *key = key_find(JOB_KEYS, name);
            if (key && (key->misfit != NULL) == conditional)
                apply_default(definition, key, value);
        }
    }
}

int64_t job_retry_delay_us(const Job *job, int failures)
{
    int64_t delay_us = job->retry.delay_us;
    for (int i = 1; i < failures && delay_us > 0 && delay_us < job->retry.max_delay_us; i++)
        delay_us *= 2;
    return MIN(delay_us, job->retry.max_delay_us);
}

bool job_has_precondition(const Job *job)
{
    return job->precondition.command.line || job->precondition.command.argv ||
           job->precondition.query;
}
