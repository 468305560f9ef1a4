#include "service/files.h"

#include "base/path.h"
#include "service/saving.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#define STANDARD_INPUT "-"

/* Such as /dev/stdin or the shell's <(...): the path says nothing about what was read. */
static bool is_stream(const char *path)
{
    return g_str_equal(path, STANDARD_INPUT) || g_str_equal(path, "/dev/stdin") ||
           g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/self/fd/");
}

/* A crontab replaces the last one from its source, which must not take a job file's jobs along. */
static char *source_of(const char *path, const JobSet *set)
{
    if (!is_stream(path))
        return path_absolute(path);
    return g_strdup(set->format == FORMAT_CRONTAB ? "a piped crontab" : "a piped job file");
}

/* Stops just past the limit, which job_set_read then names. */
static GString *read_bytes(const char *path)
{
    FILE *file = g_str_equal(path, STANDARD_INPUT) ? stdin : fopen(path, "re");
    if (!file)
        return NULL;
    GString *bytes = g_string_new(NULL);
    char block[65536];
    for (size_t size;
         bytes->len <= JOB_SET_MAX_BYTES && (size = fread(block, 1, sizeof block, file));)
        g_string_append_len(bytes, block, (gssize)size);
    int cause = ferror(file) ? errno : 0;
    if (file != stdin)
        fclose(file);
    if (!cause)
        return bytes;
    g_string_free(bytes, TRUE);
    errno = cause;
    return NULL;
}

JobSet *files_read(const char *path, bool system, const JobContext *context, Onlooker *progress,
                   bool *is_blank)
{
    g_autofree char *absolute = path_absolute(path);
    g_autofree char *folder = is_stream(path) ? g_get_current_dir() : g_path_get_dirname(absolute);
    JobSource source = {path, folder, system, *context, progress};
    struct stat file;
    if (!is_stream(path) && stat(path, &file) == 0 && file.st_size > JOB_SET_MAX_BYTES)
        return job_set_too_large(&source);
    g_autoptr(GString) bytes = read_bytes(path);
    const char *cause = g_strerror(errno);
    JobSet *set = job_set_read(&source, bytes ? bytes->str : "", bytes ? bytes->len : 0);
    if (!bytes) {
        g_ptr_array_set_size(set->problems, 0);
        problems_add(set->problems, PROBLEM_ERROR, "cannot be read: %s", cause)->file =
            g_strdup(path);
    }
    if (is_blank)
        *is_blank = !bytes || strspn(bytes->str, " \t\r\n\xEF\xBB\xBF") == bytes->len;
    return set;
}

static JobSet *read_text(const char *name, const char *text, const JobContext *context)
{
    g_autofree char *folder = g_get_current_dir();
    return job_set_read(&(JobSource){name, folder, false, *context}, text, strlen(text));
}

static json_t *file_input(const char *path, const char *source, const JobSet *set, bool prune)
{
    json_t *jobs = json_array();
    for (guint i = 0; i < set->jobs->len; i++) {
        const JobEntry *entry = set->jobs->pdata[i];
        json_array_append_new(jobs, json_pack("{ss ss si}", "name", entry->name, "definition",
                                              entry->definition, "line", entry->line));
    }
    json_t *input = json_pack("{so so sb so}", "path", json_text(path), "source", json_text(source),
                              "prune", prune, "jobs", jobs);
    declared_add(input, set->declared);
    return input;
}

json_t *files_apply(Service *service, const char *const *paths, const ApplyOptions *options,
                    GError **error)
{
    g_autoptr(json_t) known = service_call(service, "config.context", NULL, error);
    if (!known)
        return NULL;
    JobContext context = {service->scheduler.catalog->zones, json_member_text(known, "timezone"),
                          known};
    g_autoptr(json_t) input =
        json_pack("{sb sb s[]}", "dry_run", options->dry_run, "check", options->is_check, "files");
    g_autoptr(json_t) problems = json_array();
    bool is_valid = true;
    json_int_t job_count = 0;
    for (; *paths; paths++) {
        bool is_blank = false;
        g_autoptr(JobSet) set = options->text ? read_text(*paths, options->text, &context)
                                              : files_read(*paths, options->system, &context,
                                                           service->progress, &is_blank);
        g_autoptr(json_t) views = saving_view_problems(set->problems);
        json_array_extend(problems, views);
        is_valid &= problems_count(set->problems, PROBLEM_ERROR) == 0;
        job_count += set->jobs->len;
        declared_add(known, set->declared);
        bool prune = is_blank ? options->prune && !options->spare_empty
                              : options->prune || set->format == FORMAT_CRONTAB;
        g_autofree char *source = options->text ? g_strconcat("the application's ", *paths, NULL)
                                                : source_of(*paths, set);
        json_array_append_new(json_object_get(input, "files"),
                              file_input(*paths, source, set, prune));
    }
    json_t *result = is_valid ? service_call(service, "jobs.apply", input, error)
                              : json_pack("{sb sb s[] si s[]}", "valid", false, "applied", false,
                                          "problems", "unchanged", 0, "changes");
    if (result) {
        json_array_extend(problems, json_object_get(result, "problems"));
        json_object_set(result, "problems", problems);
        json_object_set_new(result, "jobs", json_integer(job_count));
    }
    return result;
}

char *files_summarise(const json_t *result)
{
    static const char *const actions[] = {"added", "changed", "removed"};
    const json_t *changes = json_object_get(result, "changes");
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        size_t count = 0;
        for (size_t j = 0; j < json_array_size(changes); j++)
            count +=
                g_str_equal(json_member_text(json_array_get(changes, j), "action"), actions[i]);
        if (count)
            g_string_append_printf(text, "%zu %s, ", count, actions[i]);
    }
    g_string_append_printf(text, "%" G_GINT64_FORMAT " unchanged",
                           json_member_integer(result, "unchanged"));
    return g_string_free(text, FALSE);
}
