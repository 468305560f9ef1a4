/* A command's output and its report file. */
#include "rig.h"

static void assert_lines(const Trial *trial, const char *expected)
{
    g_autoptr(GString) joined = g_string_new("");
    for (guint i = 0; i < trial->lines->len; i++)
        g_string_append_printf(joined, "[%s]", (char *)trial->lines->pdata[i]);
    g_assert_cmpstr(joined->str, ==, expected);
}

static void output_arrives_while_the_command_runs_also_past_the_head(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_prepare(rig, "printf 1234; " UNTIL_EXISTS("go") "printf 56; sleep 100");
    trial->launch.head_bytes = 2;
    launcher_start(rig->launcher, &trial->launch);
    DISPATCH_UNTIL(rig, trial->output->len == 4);
    rig_write(rig, "go", "go");
    DISPATCH_UNTIL(rig, trial->output->len == 6);
    g_assert_cmpstr(trial->output->str, ==, "123456");
}

static void a_flood_keeps_its_head_and_tail_in_bounded_memory(void)
{
    const int64_t flood_bytes = 1 << 30;
    g_autoptr(Rig) rig = rig_new();
    Trial *flood = rig_start(rig, "echo $PPID >supervisor; printf start; head -c 1G /dev/zero;"
                                  "printf end; echo $$ >written; " UNTIL_EXISTS("go"));
    g_assert_cmpstr(rig_run(rig, "echo neighbour")->output->str, ==, "neighbour\n");

    rig_await_pid(rig, "written");
    pid_t supervisor = rig_await_pid(rig, "supervisor");
    g_assert_cmpint(status_number(supervisor, "VmHWM"), <, 32 << 10);
    g_assert_cmpint(status_number(parent_of(supervisor), "VmHWM"), <, 32 << 10);
    rig_write(rig, "go", "go");
    DISPATCH_UNTIL(rig, flood->ended);

    g_assert_cmpint(flood->output_end, ==, flood_bytes + 8);
    g_assert_cmpuint(flood->output->len, >=, RIG_HEAD_BYTES + RIG_TAIL_BYTES);
    g_assert_cmpuint(flood->output->len, <, 4 * RIG_HEAD_BYTES);
    g_assert_cmpstr(flood->output->str, ==, "start");
    g_assert_cmpstr(flood->output->str + flood->output->len - 3, ==, "end");
}

static void every_byte_of_head_and_tail_is_right_for_a_client_that_reads_late(void)
{
    g_autoptr(Rig) rig = rig_new();
    g_autoptr(GString) all = g_string_new("");
    for (int i = 1; i <= 500000; i++)
        g_string_append_printf(all, "%d\n", i);
    Trial *trial = rig_start(rig, "seq 500000; echo $$ >written");
    rig_await_pid(rig, "written");
    DISPATCH_UNTIL(rig, trial->ended);
    const GString *got = trial->output;
    g_assert_cmpint(trial->output_end, ==, all->len);
    g_assert_cmpmem(got->str, RIG_HEAD_BYTES, all->str, RIG_HEAD_BYTES);
    g_assert_cmpstr(got->str + got->len - RIG_TAIL_BYTES, ==, all->str + all->len - RIG_TAIL_BYTES);
}

static void report_lines_arrive_whole_and_the_last_needs_no_ending(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_start(
        rig, "exec >>$DULY_REPORT; printf 'a=1\\r\\nb='; " UNTIL_EXISTS("go") "printf '2\\nc=3'");
    DISPATCH_UNTIL(rig, trial->lines->len > 0);
    assert_lines(trial, "[a=1]");
    rig_write(rig, "go", "go");
    DISPATCH_UNTIL(rig, trial->ended);
    assert_lines(trial, "[a=1][b=2][c=3]");
}

static void a_report_that_is_written_afresh_is_read_from_its_start(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_start(
        rig, "echo a=1 >$DULY_REPORT; " UNTIL_EXISTS("go") "echo cursor=22 >$DULY_REPORT");
    DISPATCH_UNTIL(rig, trial->lines->len > 0);
    rig_write(rig, "go", "go");
    DISPATCH_UNTIL(rig, trial->ended);
    assert_lines(trial, "[a=1][cursor=22]");
}

static void a_cursor_arrives_after_100000_errors(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_run(rig, "exec >>$DULY_REPORT; seq -f error=%g 100000; echo cursor=9");
    g_assert_cmpuint(trial->lines->len, ==, 100001);
    g_assert_cmpstr(trial->lines->pdata[54320], ==, "error=54321");
    g_assert_cmpstr(trial->lines->pdata[100000], ==, "cursor=9");
}

static void an_overlong_report_line_is_cut_and_the_next_is_whole(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_run(rig, "printf '%0200000d\\nb=2\\n' 0 >$DULY_REPORT");
    g_assert_cmpuint(trial->lines->len, ==, 2);
    g_assert_cmpuint(strlen(trial->lines->pdata[0]), ==, LAUNCH_MAX_REPORT_LINE_BYTES);
    g_assert_cmpstr(trial->lines->pdata[1], ==, "b=2");
}

static void of_an_enormous_report_only_the_end_is_read(void)
{
    g_autoptr(Rig) rig = rig_new();
    assert_lines(rig_run(rig, "truncate -s 1T $DULY_REPORT; printf '\\nb=2' >>$DULY_REPORT"),
                 "[b=2]");
}

static void a_report_that_is_not_a_regular_file_is_removed_unread(void)
{
    static const char *const scripts[] = {"ln -s ../other $DULY_REPORT", "mkfifo $DULY_REPORT",
                                          "mkdir $DULY_REPORT"};
    g_autoptr(Rig) rig = rig_new();
    rig_write(rig, "other", "a=1\n");
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        Trial *trial = rig_run(rig, scripts[i]);
        g_assert_cmpint(trial->result.exit_code, ==, 0);
        g_assert_false(trial->result.left_files);
        assert_lines(trial, "");
    }
    g_assert_true(g_file_test(rig_path(rig, "other"), G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    /* Memory that the sanitizer holds back after free would count as the launcher's. */
    g_autofree char *options =
        g_strjoin(":", "quarantine_size_mb=1", g_getenv("ASAN_OPTIONS"), NULL);
    g_setenv("ASAN_OPTIONS", options, true);
    rig_init_tests(&argc, &argv);
    ADD_TEST(output_arrives_while_the_command_runs_also_past_the_head);
    ADD_TEST(a_flood_keeps_its_head_and_tail_in_bounded_memory);
    ADD_TEST(every_byte_of_head_and_tail_is_right_for_a_client_that_reads_late);
    ADD_TEST(report_lines_arrive_whole_and_the_last_needs_no_ending);
    ADD_TEST(a_report_that_is_written_afresh_is_read_from_its_start);
    ADD_TEST(a_cursor_arrives_after_100000_errors);
    ADD_TEST(an_overlong_report_line_is_cut_and_the_next_is_whole);
    ADD_TEST(of_an_enormous_report_only_the_end_is_read);
    ADD_TEST(a_report_that_is_not_a_regular_file_is_removed_unread);
    return g_test_run();
}
