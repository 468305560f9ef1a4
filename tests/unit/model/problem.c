#include "model/definitions.h"
#include "testing.h"

static void assert_formats(Problem problem, const char *expected)
{
    g_autofree char *text = problem_format(&problem);
    g_assert_cmpstr(text, ==, expected);
}

static void a_problem_says_where_and_marks_the_place(void)
{
    assert_formats((Problem){.message = "bad",
                             .job = "a",
                             .file = "j.yaml",
                             .line = 2,
                             .column = 4,
                             .width = 2,
                             .source_line = "x: 25"},
                   "j.yaml:2:4: job \"a\": bad\nx: 25\n   ^~");
    assert_formats((Problem){PROBLEM_WARNING, "odd", .file = "tab", .line = 7},
                   "tab:7: warning: odd");
    assert_formats((Problem){.message = "bad"}, "bad");
}

static void the_mark_lines_up_after_tabs_and_wide_characters(void)
{
    assert_formats((Problem){.message = "bad", .column = 5, .source_line = "\tä日 x"},
                   "bad\n\tä日 x\n\t    ^");
}

static void control_characters_never_reach_the_terminal(void)
{
    assert_formats((Problem){.message = "a\x1b[2Jb", .source_line = "\x07x"}, "a [2Jb\n x");
}

static void a_problem_as_json_has_null_for_what_is_unknown(void)
{
    g_autoptr(GPtrArray) problems = problems_new();
    problems_add(problems, PROBLEM_NOTE, "%d of them", 2)->line = 3;
    g_autoptr(json_t) json = problem_to_json(problems->pdata[0]);
    assert_json(json, "{'severity': 'note', 'message': '2 of them', 'job': null, 'key': '',"
                      " 'file': null, 'line': 3, 'column': null, 'text': 'note: 2 of them'}");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_problem_says_where_and_marks_the_place);
    ADD_TEST(the_mark_lines_up_after_tabs_and_wide_characters);
    ADD_TEST(control_characters_never_reach_the_terminal);
    ADD_TEST(a_problem_as_json_has_null_for_what_is_unknown);
    return g_test_run();
}
