#include "formats/job_count.h"
#include "testing.h"

static void only_the_names_under_jobs_are_counted(void)
{
    static const char *const files[] = {
        "groups:\n  a: 1\njobs:\n  # One\n  a:\n    command: |\n      b\n\n  \"b\": {\n    "
        "command: c\n  }\ndefaults:\n  owner: d\n",
        "{\n \"jobs\": {\n  \"a\": {\n   \"command\": \"b\"\n  },\n  \"b\": {}\n },\n \"groups\": "
        "{\n  \"c\": 1\n }\n}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        g_assert_cmpuint(job_count_in_job_file(files[i]), ==, 2);
}

static void json_without_indentation_is_left_to_its_reader(void)
{
    g_assert_cmpuint(job_count_in_job_file("{\n\"jobs\": {\n\"a\": {\n\"command\": \"b\"\n}}}"), ==,
                     0);
}

static void a_crontabs_comments_and_variables_are_not_counted(void)
{
    g_assert_cmpuint(job_count_in_crontab("# 1\nA=1\n\n * * * * * a\n@daily b\n0 1 * * * c"), ==,
                     3);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(only_the_names_under_jobs_are_counted);
    ADD_TEST(json_without_indentation_is_left_to_its_reader);
    ADD_TEST(a_crontabs_comments_and_variables_are_not_counted);
    return g_test_run();
}
