/* What a command is given, and what comes back. */
#include "rig.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_not_started(const Trial *trial, const char *pattern)
{
    g_assert_cmpint(trial->result.end, ==, LAUNCH_NOT_STARTED);
    g_assert_cmpint(trial->result.exit_code, ==, -1);
    if (!g_pattern_match_simple(pattern, trial->result.message))
        g_assert_cmpstr(trial->result.message, ==, pattern);
}

static Trial *prepare_program(Rig *rig, const char *program)
{
    Trial *trial = rig_prepare(rig, "");
    trial->argv[0] = program;
    trial->argv[1] = NULL;
    return trial;
}

static void a_command_gives_its_exit_code_and_both_streams(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_run(rig, "echo out; echo err >&2; exit 3");
    g_assert_cmpint(trial->result.end, ==, LAUNCH_EXITED);
    g_assert_cmpint(trial->result.exit_code, ==, 3);
    g_assert_null(trial->result.message);
    g_assert_cmpstr(trial->output->str, ==, "out\nerr\n");
    g_assert_cmpint(trial->result.started_monotonic_us, <, trial->result.ended_monotonic_us);
}

static void a_command_gets_exactly_the_given_environment(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = prepare_program(rig, "env");
    trial->launch.env = (const char *[]){"B=two words", "PATH=/usr/bin", "A=", NULL};
    rig_run_prepared(rig, trial);
    g_assert_cmpstr(trial->output->str, ==, "B=two words\nPATH=/usr/bin\nA=\n");
}

static void a_command_inherits_nothing_of_the_services_state(void)
{
    if (!g_test_subprocess()) {
        g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
        g_test_trap_assert_passed();
        return;
    }
    struct rlimit open_files;
    getrlimit(RLIMIT_NOFILE, &open_files);
    open_files.rlim_cur = 333;
    setrlimit(RLIMIT_NOFILE, &open_files);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_IGN);
    umask(077);
    g_assert_cmpint(fcntl(STDERR_FILENO, F_DUPFD, 40), >=, 40);

    g_autoptr(Rig) rig = rig_new();
    Trial *shell = rig_run(rig, "umask; ulimit -n; ls /proc/$$/fd; cat;"
                                "[ $(cut -d' ' -f6 /proc/$$/stat) = $$ ] && echo leader");
    g_assert_cmpstr(shell->output->str, ==, "0022\n333\n0\n1\n2\nleader\n");

    Trial *direct = rig_prepare(rig, "");
    direct->launch.argv = (const char *[]){"grep", "^Sig[BI]", "/proc/self/status", NULL};
    rig_run_prepared(rig, direct);
    g_assert_true(g_regex_match_simple("^SigBlk:\t0+\nSigIgn:\t0+\n$", direct->output->str, 0, 0));
}

static void a_large_input_arrives_whole_and_need_not_be_read(void)
{
    g_autoptr(Rig) rig = rig_new();
    g_autofree char *input = g_strnfill(5000000, 'x');
    Trial *reader = rig_prepare(rig, "head -c 500000 /dev/zero; wc -c");
    Trial *ignorer = rig_prepare(rig, "true");
    reader->launch.input = ignorer->launch.input = input;
    rig_run_prepared(rig, ignorer);
    rig_run_prepared(rig, reader);
    g_assert_cmpint(ignorer->result.exit_code, ==, 0);
    g_assert_cmpstr(reader->output->str + 500000, ==, "5000000\n");
}

static void a_missing_program_names_the_path_that_was_searched(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = prepare_program(rig, "no-such-program");
    rig_run_prepared(rig, trial);
    assert_not_started(trial, "Cannot run \"no-such-program\": * (PATH is /usr/bin:/bin)");
    g_assert_false(g_file_test(trial->launch.run_dir, G_FILE_TEST_EXISTS));
}

static void a_missing_interpreter_is_not_called_a_missing_script(void)
{
    g_autoptr(Rig) rig = rig_new();
    rig_write(rig, "script", "#!/bin/sh\r\ntrue\r\n");
    chmod(rig_path(rig, "script"), 0755);
    Trial *trial = prepare_program(rig, rig_path(rig, "script"));
    rig_run_prepared(rig, trial);
    assert_not_started(trial, "*/script\": the interpreter that it names is missing");
}

static void a_missing_folder_is_named(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_prepare(rig, "true");
    trial->launch.dir = rig_path(rig, "absent");
    rig_run_prepared(rig, trial);
    assert_not_started(trial, "Cannot enter the folder */absent: No such file or directory");
}

static void an_oversized_command_is_refused(void)
{
    g_autoptr(Rig) rig = rig_new();
    g_autofree char *script = g_strnfill(LAUNCH_MAX_REQUEST_BYTES, ' ');
    assert_not_started(rig_run(rig, script), "*too long");
    assert_not_started(rig_run(rig, script + LAUNCH_MAX_REQUEST_BYTES / 2), "*too long*");
}

static void a_missing_launcher_fails_the_launch_and_is_tried_again(void)
{
    g_autoptr(Rig) rig = rig_new();
    g_autofree char *program = g_strdup(g_getenv("DULY_LAUNCHER"));
    g_setenv("DULY_LAUNCHER", rig_path(rig, "absent"), true);
    assert_not_started(rig_run(rig, "true"), "Cannot start the launcher */absent*");
    g_setenv("DULY_LAUNCHER", program, true);
    g_assert_cmpint(rig_run(rig, "exit 7")->result.exit_code, ==, 7);
}

static void time_and_memory_are_the_commands_own(void)
{
    const int64_t size = 64 << 20;
    g_autofree char *ballast = g_strnfill(size, 'x');
    g_autoptr(Rig) rig = rig_new();
    Trial *large = rig_run(rig, "dd if=/dev/zero of=/dev/null bs=64M count=2");
    g_assert_cmpint(large->result.peak_memory_bytes, >=, size);
    g_assert_cmpint(large->result.cpu_us, >, DULY_MILLISECOND);

    Trial *small = rig_prepare(rig, "true");
    small->launch.input = ballast + size - (4 << 20);
    rig_run_prepared(rig, small);
    g_assert_cmpint(small->result.peak_memory_bytes, >, 0);
    g_assert_cmpint(small->result.peak_memory_bytes, <, size);
}

static void the_run_folder_stays_only_if_it_has_files(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *tidy = rig_run(rig, "stat -c %a $DULY_RUN_DIR; echo a=1 >$DULY_REPORT");
    g_assert_cmpstr(tidy->output->str, ==, "700\n");
    g_assert_false(tidy->result.left_files);
    g_assert_false(g_file_test(tidy->launch.run_dir, G_FILE_TEST_EXISTS));

    Trial *first = rig_run(rig, "echo kept >$DULY_RUN_DIR/file");
    g_assert_true(first->result.left_files);
    rig_write(rig, "run-1/report", "cursor=stale\n");
    Trial *second = rig_prepare(rig, "cat run-1/*");
    second->launch.run_dir = first->launch.run_dir;
    rig_run_prepared(rig, second);
    g_assert_cmpstr(second->output->str, ==, "kept\n");
    g_assert_cmpuint(second->lines->len, ==, 0);
}

static void a_run_folder_that_is_a_link_is_refused(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_prepare(rig, "true");
    g_assert_cmpint(symlink(rig->folder, trial->launch.run_dir), ==, 0);
    rig_run_prepared(rig, trial);
    assert_not_started(trial, "Cannot prepare the run's folder */run-0: *");
}

static Trial *prepare_as_nobody(Rig *rig, const char *script)
{
    static const gid_t groups[] = {4242};
    const struct passwd *nobody = getpwnam("nobody");
    Trial *trial = rig_prepare(rig, script);
    trial->launch.switch_user = true;
    trial->launch.uid = nobody->pw_uid;
    trial->launch.gid = 4241;
    trial->launch.groups = groups;
    trial->launch.group_count = G_N_ELEMENTS(groups);
    return trial;
}

static void a_command_runs_as_its_user_with_that_users_groups(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = prepare_as_nobody(
        rig, "id -un; id -G >/dev/stderr; cat /dev/stdin; echo a=1 >$DULY_REPORT");
    trial->launch.input = "input";
    rig_run_prepared(rig, trial);
    g_assert_cmpstr(trial->output->str, ==, "nobody\n4241 4242\ninput");
    g_assert_cmpuint(trial->lines->len, ==, 1);
    g_assert_cmpstr(rig_run(rig, "id -u")->output->str, ==, "0\n");
}

static void the_folder_is_entered_as_the_commands_user(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = prepare_as_nobody(rig, "true");
    trial->launch.dir = rig_path(rig, "private");
    g_assert_cmpint(mkdir(trial->launch.dir, 0700), ==, 0);
    rig_run_prepared(rig, trial);
    assert_not_started(trial, "Cannot enter the folder */private: Permission denied");
}

static void a_report_that_belongs_to_another_user_is_not_read(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = prepare_as_nobody(rig, "echo ready; " UNTIL_EXISTS("$DULY_REPORT"));
    launcher_start(rig->launcher, &trial->launch);
    DISPATCH_UNTIL(rig, trial->output->len > 0);
    rig_write(rig, "run-0/report", "message=root's\n");
    DISPATCH_UNTIL(rig, trial->ended);
    g_assert_cmpuint(trial->lines->len, ==, 0);
}

static void a_thousand_commands_leave_no_zombie_and_no_descriptor(void)
{
    guint own_descriptors = count_descriptors(getpid());
    g_autoptr(Rig) rig = rig_new();
    rig_run(rig, "cut -d' ' -f4 /proc/$PPID/stat >launcher");
    pid_t launcher = rig_await_pid(rig, "launcher");
    guint with_one_supervisor = count_descriptors(launcher);

    Trial *trials[1000];
    for (guint i = 0; i < G_N_ELEMENTS(trials); i++) {
        if (i >= 256)
            DISPATCH_UNTIL(rig, trials[i - 256]->ended);
        g_autofree char *script = g_strdup_printf("echo %u; exit %u", i, i % 256);
        trials[i] = rig_start(rig, script);
    }
    for (guint i = 0; i < G_N_ELEMENTS(trials); i++) {
        DISPATCH_UNTIL(rig, trials[i]->ended);
        g_assert_cmpint(trials[i]->result.exit_code, ==, i % 256);
        g_assert_cmpuint(g_ascii_strtoull(trials[i]->output->str, NULL, 10), ==, i);
    }
    WAIT_UNTIL(count_children(launcher) == 0);
    g_assert_cmpuint(count_descriptors(launcher), <=, with_one_supervisor);

    rig_close(rig);
    g_assert_cmpuint(count_children(getpid()), ==, 0);
    g_assert_cmpuint(count_descriptors(getpid()), ==, own_descriptors);
    g_assert_false(g_file_test(rig->record_path, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    rig_init_tests(&argc, &argv);
    ADD_TEST(a_command_gives_its_exit_code_and_both_streams);
    ADD_TEST(a_command_gets_exactly_the_given_environment);
    ADD_TEST(a_command_inherits_nothing_of_the_services_state);
    ADD_TEST(a_large_input_arrives_whole_and_need_not_be_read);
    ADD_TEST(a_missing_program_names_the_path_that_was_searched);
    ADD_TEST(a_missing_interpreter_is_not_called_a_missing_script);
    ADD_TEST(a_missing_folder_is_named);
    ADD_TEST(an_oversized_command_is_refused);
    ADD_TEST(a_missing_launcher_fails_the_launch_and_is_tried_again);
    ADD_TEST(time_and_memory_are_the_commands_own);
    ADD_TEST(the_run_folder_stays_only_if_it_has_files);
    ADD_TEST(a_run_folder_that_is_a_link_is_refused);
    if (geteuid() == 0) {
        ADD_TEST(a_command_runs_as_its_user_with_that_users_groups);
        ADD_TEST(the_folder_is_entered_as_the_commands_user);
        ADD_TEST(a_report_that_belongs_to_another_user_is_not_read);
    }
    ADD_TEST(a_thousand_commands_leave_no_zombie_and_no_descriptor);
    return g_test_run();
}
