/* For the tests of the readers of other schedulers' files. */
#pragma once

#include "formats/job_set.h"
#include "testing.h"

#include <string.h>

#define CONFORMANCE "../shared/conformance"

static inline JobSet *convert_source(JobSource source, const char *text)
{
    g_autoptr(Zones) zones = zones_new(NULL);
    source.context = (JobContext){zones, "UTC"};
    return job_set_read(&source, text, strlen(text));
}

static inline JobSet *convert_file(const char *folder, const char *name, bool system)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return convert_source((JobSource){path, absolute, system}, text);
}

/* Marks the test as skipped if there are none. */
static inline bool have_samples(void)
{
    if (g_file_test(CONFORMANCE, G_FILE_TEST_IS_DIR))
        return true;
    g_test_skip("no " CONFORMANCE);
    return false;
}

/* The rows of a table of tab-separated values, without its header. */
static inline GPtrArray *read_table(const char *path)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (char **line = lines + 1; *line && **line; line++)
        g_ptr_array_add(rows, g_strsplit(*line, "\t", -1));
    g_assert_cmpuint(rows->len, >, 0);
    return rows;
}

static inline char *all_problems(const JobSet *set)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < set->problems->len; i++) {
        g_autofree char *problem = problem_format(set->problems->pdata[i]);
        g_string_append_printf(text, "%s\n", problem);
    }
    return g_string_free(text, false);
}

static inline void assert_problem_count(const JobSet *set, Severity severity, size_t count)
{
    if (problems_count(set->problems, severity) != count)
        g_error("expected %zu of severity %d in:\n%s", count, severity, all_problems(set));
}

static inline const Problem *assert_problem(const JobSet *set, Severity severity, int line,
                                            const char *words)
{
    for (guint i = 0; i < set->problems->len; i++) {
        const Problem *problem = set->problems->pdata[i];
        if (problem->severity == severity && problem->line == line &&
            strstr(problem->message, words))
            return problem;
    }
    g_error("expected \"%s\" at line %d in:\n%s", words, line, all_problems(set));
    return NULL;
}

static inline const JobEntry *job_at(const JobSet *set, guint index)
{
    if (index >= set->jobs->len)
        g_error("there is no job %u:\n%s", index, all_problems(set));
    return set->jobs->pdata[index];
}

/* `expected` is the key's text, compact JSON with ' for " if it is not text, or NULL for none. */
static inline void assert_key(const JobSet *set, guint index, const char *key, const char *expected)
{
    g_autoptr(json_t) definition = json_loads(job_at(set, index)->definition, 0, NULL);
    const json_t *value = json_object_get(definition, key);
    g_autofree char *actual = value && !json_is_string(value)
                                  ? g_strdelimit(json_to_text(value), "\"", '\'')
                                  : g_strdup(json_string_value(value));
    g_assert_cmpstr(actual, ==, expected);
}
