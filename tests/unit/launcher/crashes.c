/* What happens when the service, the launcher or a supervisor is signalled or killed. */
#include "rig.h"

#include "launcher/process_table.h"
#include "launcher/record.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A run with a background process, and a later chunk of it that is still going. */
typedef struct {
    pid_t launcher, supervisor, background;
    Family family;
} Scene;

static Trial *start_scene(Rig *rig)
{
    Trial *earlier = rig_run(rig, "setsid " SLEEPER("background") " &");
    rig_await_pid(rig, "background");
    Trial *trial = rig_prepare_family(rig, true);
    trial->launch.run_dir = earlier->launch.run_dir;
    trial->launch.env = earlier->launch.env;
    launcher_start(rig->launcher, &trial->launch);
    return trial;
}

static Scene await_scene(Rig *rig)
{
    Scene scene = {.family = rig_await_family(rig), .background = rig_await_pid(rig, "background")};
    scene.supervisor = parent_of(scene.family.pids[0]);
    scene.launcher = parent_of(scene.supervisor);
    return scene;
}

static void assert_only_background_is_left(const Scene *scene)
{
    g_assert_cmpuint(count_alive(&scene->family), ==, 0);
    g_assert_true(is_alive(scene->background));
    kill(scene->background, SIGKILL);
}

/* The service is a process group of its own. It may fork a child that holds its descriptors. */
static pid_t fork_service(Rig *rig, bool with_child)
{
    pid_t service = fork();
    g_assert_cmpint(service, >=, 0);
    if (service > 0)
        return service;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    start_scene(rig);
    if (with_child)
        g_assert_cmpint(fork(), >=, 0);
    g_usleep(2 * RIG_PATIENCE_US);
    _exit(0);
}

static void kill_and_await(pid_t pid)
{
    g_assert_cmpint(kill(pid, SIGKILL), ==, 0);
    WAIT_UNTIL(!is_alive(pid));
}

static void freeze(pid_t pid)
{
    g_assert_cmpint(kill(pid, SIGSTOP), ==, 0);
    WAIT_UNTIL(status_number(pid, "ShdPnd") == 0);
}

static void killing_the_service_kills_its_commands_even_if_it_has_forked(void)
{
    g_autoptr(Rig) rig = rig_new();
    pid_t service = fork_service(rig, true);
    Scene scene = await_scene(rig);
    WAIT_UNTIL(count_children(service) == 2);
    kill_and_await(service);
    WAIT_UNTIL(!is_alive(scene.launcher));
    assert_only_background_is_left(&scene);
    kill(-service, SIGKILL);
    waitpid(service, NULL, 0);
}

static void signals_meant_for_the_service_end_nothing(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_start(rig, "echo $$ >command; " UNTIL_EXISTS("go") "exit 5");
    pid_t command = rig_await_pid(rig, "command");
    pid_t supervisor = parent_of(command), launcher = parent_of(supervisor);
    g_assert_cmpint(getsid(command), !=, getsid(0));
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        kill(launcher, signals[i]);
        kill(supervisor, signals[i]);
    }
    rig_write(rig, "go", "go");
    DISPATCH_UNTIL(rig, trial->ended);
    g_assert_cmpint(trial->result.exit_code, ==, 5);
}

static void a_run_whose_supervisor_dies_is_ended_and_others_go_on(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = start_scene(rig);
    Trial *other = rig_start(rig, UNTIL_EXISTS("go") "exit 5");
    Scene scene = await_scene(rig);
    kill(scene.supervisor, SIGKILL);
    DISPATCH_UNTIL(rig, trial->ended);
    g_assert_cmpint(trial->result.end, ==, LAUNCH_LOST);
    g_assert_false(g_file_test(trial->launch.run_dir, G_FILE_TEST_EXISTS));
    assert_only_background_is_left(&scene);
    rig_write(rig, "go", "go");
    DISPATCH_UNTIL(rig, other->ended);
    g_assert_cmpint(other->result.exit_code, ==, 5);
}

static void the_launcher_finds_a_dead_supervisors_orphan_that_has_no_marks(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = rig_start(
        rig, "(setsid env -i " SLEEPER("orphan") " &); echo $PPID >supervisor; sleep 100");
    pid_t orphan = rig_await_pid(rig, "orphan");
    kill(rig_await_pid(rig, "supervisor"), SIGKILL);
    DISPATCH_UNTIL(rig, trial->ended);
    g_assert_false(is_alive(orphan));
}

static void a_dead_launchers_runs_are_lost_and_the_next_start_gets_a_new_one(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = start_scene(rig);
    Scene scene = await_scene(rig);
    kill_and_await(scene.launcher);
    WAIT_UNTIL(count_alive(&scene.family) == 0);
    Trial *next = rig_start(rig, UNTIL_EXISTS("go") "exit 5");
    DISPATCH_UNTIL(rig, trial->ended);
    g_assert_cmpint(trial->result.end, ==, LAUNCH_LOST);
    g_assert_cmpstr(trial->result.message, ==, "The launcher was ended by signal 9");
    assert_only_background_is_left(&scene);
    rig_write(rig, "go", "go");
    DISPATCH_UNTIL(rig, next->ended);
    g_assert_cmpint(next->result.exit_code, ==, 5);
    g_assert_cmpuint(count_children(getpid()), ==, 1);
}

/* The launcher is frozen so that it cannot act on the supervisor's death. */
static void kill_launcher_and_supervisor(const Scene *scene)
{
    freeze(scene->launcher);
    kill_and_await(scene->supervisor);
    kill_and_await(scene->launcher);
}

static void the_client_ends_commands_that_lost_launcher_and_supervisor(void)
{
    g_autoptr(Rig) rig = rig_new();
    Trial *trial = start_scene(rig);
    Scene scene = await_scene(rig);
    kill_launcher_and_supervisor(&scene);
    DISPATCH_UNTIL(rig, trial->ended);
    g_assert_cmpint(trial->result.end, ==, LAUNCH_LOST);
    assert_only_background_is_left(&scene);
}

static void another_process_ends_commands_that_outlived_all_of_duly(void)
{
    g_autoptr(Rig) rig = rig_new();
    pid_t service = fork_service(rig, false);
    Scene scene = await_scene(rig);
    kill_launcher_and_supervisor(&scene);
    kill_and_await(service);
    waitpid(service, NULL, 0);
    g_assert_cmpuint(count_alive(&scene.family), ==, FAMILY_SIZE);

    g_assert_false(launcher_end_leftovers(rig->record_path));
    WAIT_UNTIL(launcher_end_leftovers(rig->record_path));
    g_assert_true(g_file_test(rig->record_path, G_FILE_TEST_EXISTS));
    assert_only_background_is_left(&scene);
}

static bool end_leftovers_of(Rig *rig, RecordEntry entry, uid_t author)
{
    const char *path = rig_path(rig, "other-record");
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    g_assert_true(launch_record_write(fd, 3, &entry));
    g_assert_cmpint(fchown(fd, author, -1), ==, 0);
    close(fd);
    return launcher_end_leftovers(path);
}

static void a_process_that_only_shares_a_recorded_pid_is_spared(void)
{
    g_autoptr(Rig) rig = rig_new();
    int64_t before_ticks = process_ticks_now();
    rig_start(rig, "exec " SLEEPER("innocent"));
    pid_t innocent = rig_await_pid(rig, "innocent");
    const RecordEntry exact = {.scope = pid_scope_current(),
                               .command = innocent,
                               .started_ticks = before_ticks,
                               .seen_ticks = process_ticks_now()};

    RecordEntry earlier = exact, other_boot = exact, other_container = exact;
    earlier.started_ticks = earlier.seen_ticks = before_ticks - 1;
    other_boot.scope.boot_id[0] ^= 1;
    other_container.scope.pid_namespace++;
    g_assert_true(end_leftovers_of(rig, earlier, geteuid()));
    g_assert_true(end_leftovers_of(rig, other_boot, geteuid()));
    g_assert_true(end_leftovers_of(rig, other_container, geteuid()));
    if (geteuid() == 0)
        g_assert_true(end_leftovers_of(rig, exact, 4242));
    g_assert_true(is_alive(innocent));

    g_assert_false(end_leftovers_of(rig, exact, geteuid()));
    WAIT_UNTIL(!is_alive(innocent));
}

static void an_old_record_spares_a_later_attempt_in_the_same_folder(void)
{
    g_autoptr(Rig) rig = rig_new();
    rig_run(rig, "echo $$ >gone");
    RecordEntry old = {.scope = pid_scope_current(),
                       .command = rig_await_pid(rig, "gone"),
                       .started_ticks = process_ticks_now(),
                       .seen_ticks = process_ticks_now()};
    Trial *later = rig_start(rig, "exec " SLEEPER("later"));
    old.marker = process_marker_for(later->launch.env, later->launch.run_dir);
    pid_t pid = rig_await_pid(rig, "later");
    g_assert_true(end_leftovers_of(rig, old, geteuid()));
    g_assert_true(is_alive(pid));
}

static void a_missing_record_means_that_nothing_is_left(void)
{
    g_autoptr(Rig) rig = rig_new();
    g_assert_true(launcher_end_leftovers(rig_path(rig, "absent")));
}

int main(int argc, char **argv)
{
    rig_init_tests(&argc, &argv);
    ADD_TEST(killing_the_service_kills_its_commands_even_if_it_has_forked);
    ADD_TEST(signals_meant_for_the_service_end_nothing);
    ADD_TEST(a_run_whose_supervisor_dies_is_ended_and_others_go_on);
    ADD_TEST(the_launcher_finds_a_dead_supervisors_orphan_that_has_no_marks);
    ADD_TEST(a_dead_launchers_runs_are_lost_and_the_next_start_gets_a_new_one);
    ADD_TEST(the_client_ends_commands_that_lost_launcher_and_supervisor);
    ADD_TEST(another_process_ends_commands_that_outlived_all_of_duly);
    ADD_TEST(a_process_that_only_shares_a_recorded_pid_is_spared);
    ADD_TEST(an_old_record_spares_a_later_attempt_in_the_same_folder);
    ADD_TEST(a_missing_record_means_that_nothing_is_left);
    return g_test_run();
}
