/* What the library does, and does not do, to the process that it is in. */
#include "app.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNTED "handler: {name: count}"

static void await_success(pid_t child)
{
    int status;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    g_assert_cmpint(status, ==, 0);
}

static int count_mappings(void)
{
    g_autofree char *maps = NULL;
    g_file_get_contents("/proc/self/maps", &maps, NULL, NULL);
    int count = 0;
    for (const char *at = maps; (at = strstr(at, " rw-s ")); at++)
        count++;
    return count;
}

/* LeakSanitizer looks after the memory. */
static void a_thousand_opens_and_closes_leave_nothing(App *app)
{
    app_put(app, "job", COUNTED);
    g_autofree char *home = g_strconcat(app->store, ".d", NULL);
    int descriptors = 0, threads = 0, mappings = 0, files = 0;
    for (int i = 0; i <= 1000; i++) {
        Duly *duly = app_open(app);
        if (i % 20 == 0) {
            g_assert_cmpint(duly_trigger(duly, "job", 0, NULL), >, 0);
            g_assert_cmpint(duly_tick(duly, NULL), ==, 1);
            g_assert_true(duly_start(duly, NULL));
            duly_poke(duly);
        }
        duly_close(duly);
        if (i != 100)
            continue;
        descriptors = count_entries("/proc/self/fd");
        threads = count_entries("/proc/self/task");
        mappings = count_mappings();
        files = count_entries(home);
    }
    /* SQLite parks a closed connection's descriptor for as long as another has the file open. */
    g_assert_cmpint(count_entries("/proc/self/fd"), <=, descriptors + 2);
    AWAIT(count_entries("/proc/self/task") <= threads);
    g_assert_cmpint(count_mappings(), ==, mappings);
    g_assert_cmpint(count_entries(home), ==, files);
}

static char *describe_host(void)
{
    g_auto(GStrv) variables = g_get_environ();
    g_autofree char *environment = g_strjoinv("\n", variables);
    GString *text = g_string_new(environment);
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    for (int number = 1; number < SIGSYS; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        g_string_append_printf(text, "\n%p %d", action.sa_handler, sigismember(&mask, number));
    }
    mode_t creation_mask = umask(0);
    umask(creation_mask);
    g_autofree char *folder = g_get_current_dir();
    g_string_append_printf(text, "\n%o %s", creation_mask, folder);
    return g_string_free(text, FALSE);
}

static bool break_a_pipe(DulyRun *run G_GNUC_UNUSED, void *app G_GNUC_UNUSED)
{
    int ends[2];
    g_assert_cmpint(pipe(ends), ==, 0);
    close(ends[0]);
    bool is_an_error = write(ends[1], "x", 1) < 0 && errno == EPIPE;
    close(ends[1]);
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    return is_an_error && !sigismember(&mask, SIGSEGV);
}

static void signals_the_environment_and_children_stay_the_hosts(App *app)
{
    signal(SIGPIPE, SIG_DFL);
    g_autofree char *before = describe_host();
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    ASSERT_OK(app, duly_handle(app->duly, "pipe", NULL, break_a_pipe, NULL, &app->error));
    app_start_timer(app);
    int64_t command = app_queue(app, "command", "command: 'true'");
    int64_t handler = app_queue(app, "handler", "handler: {name: pipe}");
    AWAIT(app_run_is(app, command, "succeeded") && app_run_is(app, handler, "succeeded"));
    g_autofree char *during = describe_host();
    g_assert_cmpstr(during, ==, before);

    /* A signal that the host waits for is taken by none of the library's threads. */
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    kill(getpid(), SIGUSR1);
    g_assert_cmpint(sigwaitinfo(&wanted, NULL), ==, SIGUSR1);
    pthread_sigmask(SIG_UNBLOCK, &wanted, NULL);

    g_assert_true(duly_stop(app->duly, -1, NULL));
    await_success(child);
    g_assert_cmpint(waitpid(-1, NULL, WNOHANG), ==, -1);
}

static bool has_sent_all(App *app)
{
    g_autoptr(json_t) status = app_call(app, "status.show", "{}");
    const json_t *waiting = json_object_get(json_object_get(status, "notices"), "waiting");
    g_assert_true(json_is_integer(waiting));
    return json_integer_value(waiting) == 0;
}

static void commands_and_mail_work_in_a_host_that_ignores_its_children(App *app)
{
    g_autofree char *mailer = g_build_filename(app->folder, "sendmail", NULL);
    g_autofree char *mail = g_strconcat(mailer, ".out", NULL);
    g_file_set_contents_full(mailer,
                             "#!/bin/sh\nexec grep Sig[B]lk /proc/self/status >>\"$0.out\"\n", -1,
                             0, 0700, NULL);
    g_setenv("DULY_SENDMAIL", mailer, TRUE);
    signal(SIGCHLD, SIG_IGN);
    int64_t id = app_queue(app, "job", "command: exit 3, notify: {email: ops@example.org}");
    g_assert_cmpint(duly_tick(app->duly, NULL), ==, 1);
    signal(SIGCHLD, SIG_DFL);
    g_setenv("DULY_SENDMAIL", "", TRUE);

    g_autoptr(json_t) run = app_run(app, id);
    g_assert_cmpint(json_integer_value(json_object_get(run, "exit_code")), ==, 3);
    g_assert_true(has_sent_all(app));
    g_autofree char *noted = NULL;
    g_file_get_contents(mail, &noted, NULL, NULL);
    g_assert_cmpstr(noted, ==, "SigBlk:\t0000000000000000\n");
}

static bool is_inherited(int fd)
{
    int flags = fcntl(fd, F_GETFD);
    return flags >= 0 && !(flags & FD_CLOEXEC);
}

static void its_descriptors_close_on_exec(App *app)
{
    bool before[256];
    for (int fd = 0; fd < 256; fd++)
        before[fd] = is_inherited(fd);
    app_start_timer(app);
    int64_t id = app_queue(app, "job", "command: 'true'");
    AWAIT(app_run_is(app, id, "succeeded"));
    for (int fd = 0; fd < 256; fd++)
        g_assert_cmpint(is_inherited(fd), ==, before[fd]);
}

/* A socket on loopback that accepts nothing. */
static int listen_silently(int *port)
{
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    g_assert_cmpint(bind(listener, (struct sockaddr *)&address, sizeof address), ==, 0);
    g_assert_cmpint(listen(listener, 1), ==, 0);
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    *port = ntohs(address.sin_port);
    return listener;
}

static int find_socket_to(int port)
{
    for (int fd = 0; fd < 256; fd++) {
        struct sockaddr_in peer = {0};
        if (getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
            peer.sin_family == AF_INET && ntohs(peer.sin_port) == port)
            return fd;
    }
    g_error("nothing is connected to port %d", port);
}

/* Runs a request until it has connected, and then hangs up on it. Returns whether its socket was
 * one that closes on exec and is kept alive. */
static bool make_request(App *app)
{
    int port = 0, listener = listen_silently(&port), is_kept_alive = 0;
    g_autofree char *job = g_strdup_printf("http: {url: 'https://127.0.0.1:%d/'}", port);
    app_start_timer(app);
    int64_t id = app_queue(app, "request", job);
    g_assert_cmpint(poll(&(struct pollfd){listener, POLLIN}, 1, 60000), ==, 1);
    int fd = find_socket_to(port);
    getsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &is_kept_alive, &(socklen_t){sizeof(int)});
    bool is_proper = is_kept_alive && !is_inherited(fd);
    close(listener);
    AWAIT(app_run_is(app, id, "failed"));
    return is_proper;
}

static void a_requests_socket_closes_on_exec_and_is_kept_alive(App *app)
{
    g_assert_true(make_request(app));
}

/* Once OpenSSL has cleaned up, it refuses to start. */
static void exit_with_openssls_state(void)
{
    int (*start)(uint64_t, void *) =
        dlsym(dlopen("libcurl.so.4", RTLD_LAZY), "OPENSSL_init_crypto");
    _exit(start(0, NULL) == 1 ? 0 : 1);
}

static void openssl_still_works_for_the_runs_that_exit_waits_for(App *app)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        atexit(exit_with_openssls_state);
        make_request(app);
        exit(2);
    }
    await_success(child);
}

static void a_mysql_connection_leaves_sigpipe_alone(App *app)
{
    signal(SIGPIPE, SIG_DFL);
    ASSERT_OK(app, duly_put_jobs(app->duly, "test",
                                 "connections: {db: 'mysql://localhost/db?socket=/dev/null'}\n"
                                 "jobs: {job: {sql: {connection: db, query: SELECT 1}}}",
                                 0, &app->error));
    int64_t id = duly_trigger(app->duly, "job", 0, NULL);
    g_assert_cmpint(duly_tick(app->duly, NULL), ==, 1);
    g_autoptr(json_t) run = app_run(app, id);
    g_assert_nonnull(strstr(text_in(run, "message"), "socket '/dev/null'"));
    g_assert_true(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
}

static void a_host_that_is_short_of_descriptors_gets_an_error(App *app)
{
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    g_assert_cmpint(duly_tick(app->duly, NULL), ==, 0);
    rlim_t most = 3;
    for (int64_t result = -1; result < 0; most++) {
        g_assert_cmpuint(most, <, 100);
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, usual.rlim_max});
        result = duly_tick(app->duly, NULL);
        setrlimit(RLIMIT_NOFILE, &usual);
    }
    g_assert_cmpuint(most, >, 4);
}

static void children_of_one_that_is_not_started_each_schedule(App *app)
{
    app_put(app, "job", COUNTED ", overlap: allow");
    g_assert_cmpint(duly_tick(app->duly, NULL), ==, 0);
    pid_t children[3];
    for (int i = 0; i < 3; i++) {
        if ((children[i] = fork()) != 0)
            continue;
        for (int j = 0; j < 5; j++)
            g_assert_true(duly_trigger(app->duly, "job", 0, NULL) > 0 &&
                          duly_tick(app->duly, NULL) >= 0);
        duly_close(app->duly);
        _exit(0);
    }
    for (int i = 0; i < 3; i++)
        await_success(children[i]);
    g_autoptr(json_t) runs = app_call(app, "runs.list", "{'status': ['succeeded']}");
    g_assert_cmpint(json_array_size(json_object_get(runs, "items")), ==, 15);
    g_assert_cmpint(app->calls, ==, 0);
}

static void a_child_of_one_that_is_started_can_only_poke_its_parent(App *app)
{
    ASSERT_OK(app, duly_start(app->duly, &app->error));
    int64_t id = app_queue(app, "job", COUNTED);
    pid_t child = fork();
    if (child == 0) {
        ASSERT_FAILS(app, duly_start(app->duly, &app->error), DULY_FORKED, "after the fork");
        ASSERT_FAILS(app, duly_open(app->store, &app->error), DULY_FORKED, "after the fork");
        ASSERT_FAILS(app, duly_trigger(app->duly, "job", 0, &app->error) > 0, DULY_FORKED, "");
        duly_poke(app->duly);
        duly_close(app->duly);
        _exit(0);
    }
    await_success(child);
    AWAIT(app_run_is(app, id, "succeeded"));
    g_assert_cmpint(app->calls, ==, 1);
}

static int count_sessions_here(void)
{
    int count = 0;
    for (int fd = 0; fd < 256; fd++) {
        struct stat status;
        count += fd > STDERR_FILENO && fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
    }
    return count;
}

static void count_trouble(const char *message G_GNUC_UNUSED, void *count)
{
    ++*(atomic_int *)count;
}

static void a_child_harms_no_connection_to_postgres(App *app)
{
    if (!g_getenv("DULY_TEST_POSTGRES")) {
        g_test_skip("no PostgreSQL server");
        return;
    }
    static atomic_int trouble_count;
    int sessions = count_sessions_here();
    duly_close(app->duly);
    g_free(app->store);
    app->store = g_strdup(g_getenv("DULY_TEST_POSTGRES"));
    g_setenv("XDG_STATE_HOME", app->folder, TRUE);
    app->duly = app_open(app);
    ASSERT_OK(app, duly_on_trouble(app->duly, count_trouble, &trouble_count, &app->error));
    g_assert_cmpint(count_sessions_here(), >, sessions);
    pid_t child = fork();
    if (child == 0)
        _exit(count_sessions_here() != sessions);
    await_success(child);

    app_start_timer(app);
    for (int i = 0; i < 5; i++) {
        int64_t id = app_queue(app, "forked", COUNTED);
        if ((child = fork()) == 0) {
            duly_close(app->duly);
            _exit(0);
        }
        await_success(child);
        AWAIT(app_run_is(app, id, "succeeded"));
    }
    g_assert_cmpint(app->calls, ==, 5);
    g_assert_cmpint(trouble_count, ==, 0);
}

static bool fork_a_helper(DulyRun *run G_GNUC_UNUSED, void *app G_GNUC_UNUSED)
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    await_success(child);
    return true;
}

static void a_handler_may_fork(App *app)
{
    ASSERT_OK(app, duly_handle(app->duly, "fork", NULL, fork_a_helper, NULL, &app->error));
    int64_t id = app_queue(app, "job", "handler: {name: fork}");
    g_assert_cmpint(duly_tick(app->duly, NULL), ==, 1);
    g_assert_true(app_run_is(app, id, "succeeded"));
}

static void a_child_that_outlives_its_parent_does_not_keep_its_runs_alive(App *app)
{
    int64_t id = app_queue(app, "job", "handler: {name: wait}");
    int lifeline[2], born[2];
    g_assert_true(pipe(lifeline) == 0 && pipe(born) == 0);
    char byte = 0;
    pid_t parent = fork();
    if (parent == 0) {
        close(lifeline[1]);
        duly_poke(app->duly);
        AWAIT(app->calls == 1);
        if (fork() == 0)
            _exit(write(born[1], &byte, 1) != 1 || read(lifeline[0], &byte, 1) != 0);
        _exit(read(born[0], &byte, 1) != 1);
    }
    await_success(parent);
    g_assert_cmpint(duly_tick(app->duly, NULL), ==, 1);
    app_assert_run(app, id, "failed", "The run stopped without finishing");
    for (int i = 0; i < 2; i++)
        g_assert_true(close(lifeline[i]) == 0 && close(born[i]) == 0);
}

static atomic_bool is_exiting;

static void note_exit(void)
{
    is_exiting = true;
}

static bool end_with_the_process(DulyRun *run G_GNUC_UNUSED, void *context)
{
    ((App *)context)->calls++;
    AWAIT(is_exiting);
    return true;
}

static void exit_stores_what_ends_soon_and_leaves_the_rest_to_be_recovered(App *app)
{
    ASSERT_OK(app, duly_handle(app->duly, "brief", NULL, end_with_the_process, app, &app->error));
    int64_t brief = app_queue(app, "brief", "handler: {name: brief}");
    int64_t endless = app_queue(app, "endless", "handler: {name: wait}");
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        atexit(note_exit);
        duly_poke(app->duly);
        AWAIT(app->calls == 2);
        exit(0);
    }
    await_success(child);
    g_assert_true(app_run_is(app, brief, "succeeded"));
    g_assert_cmpint(duly_tick(app->duly, NULL), ==, 1);
    app_assert_run(app, endless, "failed", "The run stopped without finishing");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    APP_TEST(a_thousand_opens_and_closes_leave_nothing);
    APP_TEST(signals_the_environment_and_children_stay_the_hosts);
    APP_TEST(commands_and_mail_work_in_a_host_that_ignores_its_children);
    APP_TEST(its_descriptors_close_on_exec);
    APP_TEST(a_requests_socket_closes_on_exec_and_is_kept_alive);
    APP_TEST(openssl_still_works_for_the_runs_that_exit_waits_for);
    APP_TEST(a_mysql_connection_leaves_sigpipe_alone);
    APP_TEST(a_host_that_is_short_of_descriptors_gets_an_error);
    APP_TEST(children_of_one_that_is_not_started_each_schedule);
    APP_TEST(a_child_of_one_that_is_started_can_only_poke_its_parent);
    APP_TEST(a_child_harms_no_connection_to_postgres);
    APP_TEST(a_handler_may_fork);
    APP_TEST(a_child_that_outlives_its_parent_does_not_keep_its_runs_alive);
    APP_TEST(exit_stores_what_ends_soon_and_leaves_the_rest_to_be_recovered);
    return g_test_run();
}
