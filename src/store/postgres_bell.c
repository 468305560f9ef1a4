#include "store/postgres_bell.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define POLL_PERIOD_S 1

struct Bell {
    int epoll, timer, socket;
};

static bool add(const Bell *bell, int descriptor)
{
    struct epoll_event event = {.events = EPOLLIN};
    return epoll_ctl(bell->epoll, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

Bell *bell_new(GError **error)
{
    Bell *bell = g_new(Bell, 1);
    *bell = (Bell){epoll_create1(EPOLL_CLOEXEC),
                   timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC), -1};
    if (bell->epoll >= 0 && bell->timer >= 0 && add(bell, bell->timer))
        return bell;
    error_set_errno(error, "cannot watch the store");
    bell_free(bell);
    return NULL;
}

void bell_free(Bell *bell)
{
    if (bell->epoll >= 0)
        close(bell->epoll);
    if (bell->timer >= 0)
        close(bell->timer);
    g_free(bell);
}

int bell_descriptor(const Bell *bell)
{
    return bell->epoll;
}

static void set_timer(const Bell *bell, bool at_once)
{
    struct timespec period = {.tv_sec = bell->socket < 0 ? POLL_PERIOD_S : 0};
    struct itimerspec setting = {period, at_once ? (struct timespec){.tv_nsec = 1} : period};
    timerfd_settime(bell->timer, 0, &setting, NULL);
}

void bell_follow(Bell *bell, int socket)
{
    if (bell->socket >= 0)
        epoll_ctl(bell->epoll, EPOLL_CTL_DEL, bell->socket, NULL);
    bell->socket = socket >= 0 && add(bell, socket) ? socket : -1;
    set_timer(bell, false);
}

void bell_ring(Bell *bell)
{
    set_timer(bell, true);
}

void bell_silence(Bell *bell)
{
    set_timer(bell, false);
}
