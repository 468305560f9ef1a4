/* A small pre-forking web server that schedules its own jobs.
 *
 *     cc server.c $(pkg-config --cflags --libs duly) -o server
 *     ./server shop.db 8080
 *     duly --store shop.db config set app.mode timer     # or request; the code is the same
 */
#include <duly.h>

#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORKER_COUNT 3
#define CART_COUNT 1200
#define STOP_PATIENCE_MS 10000

static const char JOBS[] = "jobs:\n"
                           "  expire-carts:\n"
                           "    schedule: every 2s starting now\n"
                           "    handler: {name: expire-carts, args: {days: 30}}\n"
                           "    dry_run: true\n";

/* Each call does one chunk, so the work survives a restart and never holds a slot for long. */
static bool expire_carts(DulyRun *run, void *context)
{
    (void)context;
    const char *cursor = duly_run_cursor(run);
    long first = cursor ? strtol(cursor, NULL, 10) : 0, next = first;
    for (; next < CART_COUNT && next - first < duly_run_limit(run); next++)
        if (duly_run_is_cancelled(run))
            return false;
    duly_run_log(run, "%s carts %ld to %ld, older than %s days",
                 duly_run_is_dry(run) ? "Would expire" : "Expired", first + 1, next,
                 duly_run_arg(run, "days"));
    duly_run_count(run, "expired", next - first);
    duly_run_progress(run, next, CART_COUNT);

    char text[24];
    snprintf(text, sizeof text, "%ld", next);
    return next == CART_COUNT || duly_run_continue(run, text);
}

static void log_trouble(const char *message, void *context)
{
    (void)context;
    fprintf(stderr, "scheduler: %s\n", message ? message : "working again");
}

static void answer(int client)
{
    static const char page[] = "HTTP/1.0 200 OK\r\nContent-Length: 6\r\n\r\nHello\n";
    char request[4096];
    if (recv(client, request, sizeof request, 0) > 0)
        send(client, page, strlen(page), MSG_NOSIGNAL);
    close(client);
}

static int work(Duly *duly, int listener, const sigset_t *stops)
{
    DulyError error;
    if (!duly_start(duly, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    struct pollfd events[] = {{listener, POLLIN, 0}, {signalfd(-1, stops, 0), POLLIN, 0}};
    while (poll(events, 2, -1) > 0 && !events[1].revents) {
        int client = accept(listener, NULL, NULL);
        if (client < 0)
            continue;
        answer(client);
        duly_poke(duly);
    }
    duly_stop(duly, STOP_PATIENCE_MS, NULL);
    duly_close(duly);
    return EXIT_SUCCESS;
}

static int listen_on(const char *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(port, NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, 64) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        perror("cannot listen");
        exit(EXIT_FAILURE);
    }
    printf("http://127.0.0.1:%d/\n", ntohs(address.sin_port));
    fflush(stdout);
    return listener;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s STORE PORT\n", argv[0]);
        return 2;
    }
    /* Set up once, before the fork. Each worker starts its own copy. */
    DulyError error;
    Duly *duly = duly_open(argv[1], &error);
    if (!duly ||
        !duly_handle(duly, "expire-carts", "Remove old carts", expire_carts, NULL, &error) ||
        !duly_on_trouble(duly, log_trouble, NULL, &error) ||
        !duly_put_jobs(duly, "shop", JOBS, DULY_PRUNE, &error)) {
        fprintf(stderr, "%s\n", error.message);
        duly_close(duly);
        return EXIT_FAILURE;
    }

    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    int listener = listen_on(argv[2]);
    pid_t workers[WORKER_COUNT];
    for (int i = 0; i < WORKER_COUNT; i++)
        if ((workers[i] = fork()) == 0)
            return work(duly, listener, &stops);

    int status = EXIT_SUCCESS, stop;
    sigwait(&stops, &stop);
    for (int i = 0, ended; i < WORKER_COUNT; i++)
        if (workers[i] < 0 || kill(workers[i], SIGTERM) || waitpid(workers[i], &ended, 0) < 0 ||
            ended)
            status = EXIT_FAILURE;
    duly_close(duly);
    return status;
}
