/* The files that define jobs. */
#include "formats/job_set.h"
#include "formats/yaml_writer.h"
#include "fuzz.h"

#include <string.h>

/* Each costs a second reading. */
#define MAX_JOBS_WRITTEN_BACK 3

static JobSource source_named(const FuzzInput *input, const char *path)
{
    return (JobSource){path, input->folder, .context = {input->zones, "Europe/Berlin"}};
}

static void check_problem(const Problem *problem)
{
    g_assert_true(*problem->message && problem->line >= 0 && problem->column >= 0);
    g_autoptr(json_t) shown = problem_to_json(problem);
    g_assert_nonnull(json_member_text(shown, "text"));
}

/* What `duly export` writes of a job reads back as the same job. */
static void check_round_trip(const FuzzInput *input, const JobSet *set, const JobEntry *job)
{
    g_autoptr(json_t) definition = json_loads(job->definition, 0, NULL);
    g_autoptr(json_t) file = json_pack("{s{sO}}", "jobs", job->name, definition);
    g_assert_nonnull(file);
    g_autofree char *yaml = yaml_from_json(file);
    JobSource source = source_named(input, "again.yaml");
    source.context.declared = set->declared;
    g_autoptr(JobSet) again = job_set_read(&source, yaml, strlen(yaml));
    if (again->jobs->len != 1)
        g_error("%s\nis refused: %s", yaml, problem_format(again->problems->pdata[0]));
    g_autoptr(json_t) read_back =
        json_loads(((const JobEntry *)again->jobs->pdata[0])->definition, 0, NULL);
    /* A job file gives its own folder to a job that names none. */
    if (!json_object_get(definition, "dir"))
        json_object_del(read_back, "dir");
    if (!json_equal(definition, read_back))
        g_error("%s\ncomes back as\n%s", job->definition, json_to_text(read_back));
}

static void check_file(const FuzzInput *input, JobSource source, size_t size)
{
    g_autoptr(JobSet) set = job_set_read(&source, input->bytes, size);
    for (guint i = 0; i < set->problems->len; i++)
        check_problem(set->problems->pdata[i]);
    if (problems_count(set->problems, PROBLEM_ERROR))
        return;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < set->jobs->len; i++) {
        const JobEntry *job = set->jobs->pdata[i];
        g_assert_true(job_name_check(job->name, NULL) && g_hash_table_add(names, job->name));
        if (i < MAX_JOBS_WRITTEN_BACK)
            check_round_trip(input, set, job);
    }
}

void fuzz_crontab(const FuzzInput *input)
{
    /* Without an extension, the format is recognised from the text. */
    JobSource source = source_named(input, input->size % 4 ? "fuzzed.crontab" : "fuzzed");
    source.system = input->size % 3 == 0;
    check_file(input, source, input->size);
}

/* The timer, then a form feed, then its service. */
void fuzz_timer(const FuzzInput *input)
{
    const char *feed = memchr(input->bytes, '\f', input->size);
    size_t timer_size = feed ? (size_t)(feed - input->bytes) : input->size;
    g_free(fuzz_write(input, "backup@.service", feed ? feed + 1 : "",
                      feed ? input->size - timer_size - 1 : 0));
    check_file(input, source_named(input, "backup@srv-a\\x2db.timer"), timer_size);
}

void fuzz_job_file(const FuzzInput *input)
{
    check_file(input, source_named(input, "fuzzed.yaml"), input->size);
}

void fuzz_quartz(const FuzzInput *input)
{
    check_file(input, source_named(input, "fuzzed.xml"), input->size);
}
