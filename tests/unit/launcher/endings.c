/* Timeouts, stops and leases, and what a command may leave behind. */
#include "rig.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#define SHORT_LEASE_US (400 * DULY_MILLISECOND)

static void a_stop_sends_sigterm_to_every_descendant(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_prepare_family(rig, false);
    launcher_start(rig->launcher, &trial->launch);
    Family family = rig_await_family(rig);
    launcher_stop(rig->launcher, trial->launch.id);
    DISPATCH_UNTIL(rig, trial->ended);
    g_assert_cmpint(trial->result.end, ==, LAUNCH_STOPPED);
    g_assert_cmpint(trial->result.signal, ==, SIGTERM);
    g_assert_cmpuint(count_alive(&family), ==, 0);
}

static void a_detached_and_stopped_descendant_gets_to_clean_up(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_start(rig, "setsid sh -c 'trap \"echo cleaned; exit\" TERM; echo $$ >pid;"
                                  "while :; do sleep 0.01; done' 2>/dev/null & wait");
    kill(rig_await_pid(rig, "pid"), SIGSTOP);
    launcher_stop(rig->launcher, trial->launch.id);
    DISPATCH_UNTIL(rig, trial->ended);
    g_assert_cmpstr(trial->output->str, ==, "cleaned\n");
}

static void a_stop_right_after_the_start_is_not_missed(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_start(rig, "exec sleep 100");
    launcher_stop(rig->launcher, trial->launch.id);
    DISPATCH_UNTIL(rig, trial->ended);
    g_assert_cmpint(trial->result.end, ==, LAUNCH_STOPPED);
    launcher_stop(rig->launcher, trial->launch.id);
    g_assert_cmpint(rig_run(rig, "true")->result.end, ==, LAUNCH_EXITED);
}

static void a_timeout_kills_after_the_grace_with_no_help_from_the_client(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_prepare_family(rig, true);
    trial->launch.timeout_us = 500 * DULY_MILLISECOND;
    launcher_start(rig->launcher, &trial->launch);
    Family family = rig_await_family(rig);
    WAIT_UNTIL(count_alive(&family) == 0);
    DISPATCH_UNTIL(rig, trial->ended);
    g_assert_cmpint(trial->result.end, ==, LAUNCH_TIMED_OUT);
    g_assert_cmpint(trial->result.signal, ==, SIGKILL);
    g_assert_cmpint(trial->result.ended_monotonic_us - trial->result.started_monotonic_us, >=,
                    trial->launch.timeout_us + LAUNCH_GRACE_US);
}

static void hold_leases(Rig *rig)
{
    launcher_renew(rig->launcher, g_get_monotonic_time() + DULY_HOUR);
}

static void a_renewed_lease_goes_on_and_a_lapsed_one_ends_everything(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_prepare_family(rig, true);
    trial->launch.lease_us = SHORT_LEASE_US;
    hold_leases(rig);
    launcher_start(rig->launcher, &trial->launch);
    Family family = rig_await_family(rig);
    rig_run(rig, "sleep 0.6");
    g_assert_cmpuint(count_alive(&family), ==, FAMILY_SIZE);

    launcher_renew(rig->launcher, g_get_monotonic_time());
    WAIT_UNTIL(count_alive(&family) == 0);
    DISPATCH_UNTIL(rig, trial->ended);
    g_assert_cmpint(trial->result.end, ==, LAUNCH_LEASE_OVER);
}

static void a_command_does_not_start_on_a_lapsed_lease(void)
{
    g_autoptr(Rig) rig = rig_new();
    launcher_renew(rig->launcher, g_get_monotonic_time() - DULY_HOUR);
    Trial *trial = rig_run(rig, "echo ran");
    g_assert_cmpint(trial->result.end, ==, LAUNCH_LEASE_OVER);
    g_assert_cmpint(trial->result.signal, ==, 0);
    g_assert_cmpstr(trial->output->str, ==, "");
}

/* All its processes share a lock, which shows whether any is left. */
static void a_process_that_keeps_forking_into_new_sessions_is_caught(void)
{
    g_autoptr(Rig) rig = rig_new();
    rig_write(rig, "hop", "echo $$ >>hopped; [ -e hop ] && setsid sh hop &");
    Trial *trial = rig_prepare(rig, "trap '' TERM; exec 9>lock; flock 9; sh hop; sleep 100");
    trial->launch.lease_us = SHORT_LEASE_US;
    hold_leases(rig);
    launcher_start(rig->launcher, &trial->launch);
    rig_await_pid(rig, "hopped");
    int lock = open(rig_path(rig, "lock"), O_RDONLY | O_CLOEXEC);
    g_assert_cmpint(flock(lock, LOCK_EX | LOCK_NB), ==, -1);
    launcher_renew(rig->launcher, 0);
    DISPATCH_UNTIL(rig, trial->ended);
    g_assert_cmpint(flock(lock, LOCK_EX | LOCK_NB), ==, 0);
    close(lock);
}

static void a_command_that_is_killed_takes_its_descendants_along(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_prepare_family(rig, false);
    launcher_start(rig->launcher, &trial->launch);
    Family family = rig_await_family(rig);
    kill(family.pids[0], SIGKILL);
    DISPATCH_UNTIL(rig, trial->ended);
    g_assert_cmpint(trial->result.end, ==, LAUNCH_SIGNALLED);
    g_assert_cmpint(trial->result.signal, ==, SIGKILL);
    g_assert_cmpint(trial->result.exit_code, ==, -1);
    g_assert_cmpuint(count_alive(&family), ==, 0);
}

static void freeing_the_launcher_ends_what_still_runs(void)
{
    g_autoptr(Rig) rig = rig_new();
    launcher_start(rig->launcher, &rig_prepare_family(rig, true)->launch);
    Family family = rig_await_family(rig);
    rig_close(rig);
    g_assert_cmpuint(count_alive(&family), ==, 0);
}

static void a_background_process_outlives_run_and_service_and_may_write(void)
{
    int service_pipe[2];
    g_assert_cmpint(pipe(service_pipe), ==, 0);
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_run(rig, "(" UNTIL_EXISTS("go") "seq 100000 && exec " SLEEPER(
                                    "wrote") ") & echo $PPID >keeper; echo own");
    g_assert_cmpint(trial->result.end, ==, LAUNCH_EXITED);
    g_assert_cmpstr(trial->output->str, ==, "own\n");
    rig_close(rig);

    close(service_pipe[1]);
    g_assert_cmpint(poll(&(struct pollfd){service_pipe[0], POLLIN}, 1, 0), ==, 1);
    close(service_pipe[0]);
    pid_t keeper = rig_await_pid(rig, "keeper");
    g_autofree char *stderr_link = g_strdup_printf("/proc/%d/fd/2", keeper);
    g_autofree char *stderr_target = g_file_read_link(stderr_link, NULL);
    g_assert_cmpstr(stderr_target, ==, "/dev/null");

    rig_write(rig, "go", "go");
    kill(rig_await_pid(rig, "wrote"), SIGKILL);
    WAIT_UNTIL(!is_alive(keeper));
}

static void a_run_ends_although_a_background_process_never_stops_writing(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_run(rig, "yes & echo $! >writer; exit 4");
    kill(rig_await_pid(rig, "writer"), SIGKILL);
    g_assert_cmpint(trial->result.exit_code, ==, 4);
}

int main(int argc, char **argv)
{
    rig_init_tests(&argc, &argv);
    ADD_TEST(a_stop_sends_sigterm_to_every_descendant);
    ADD_TEST(a_detached_and_stopped_descendant_gets_to_clean_up);
    ADD_TEST(a_stop_right_after_the_start_is_not_missed);
    ADD_TEST(a_timeout_kills_after_the_grace_with_no_help_from_the_client);
    ADD_TEST(a_renewed_lease_goes_on_and_a_lapsed_one_ends_everything);
    ADD_TEST(a_command_does_not_start_on_a_lapsed_lease);
    ADD_TEST(a_process_that_keeps_forking_into_new_sessions_is_caught);
    ADD_TEST(a_command_that_is_killed_takes_its_descendants_along);
    ADD_TEST(freeing_the_launcher_ends_what_still_runs);
    ADD_TEST(a_background_process_outlives_run_and_service_and_may_write);
    ADD_TEST(a_run_ends_although_a_background_process_never_stops_writing);
    return g_test_run();
}
