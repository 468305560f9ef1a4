#include "cli/supervision.h"

#include <glib.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static int64_t number_in(const char *variable)
{
    const char *text = g_getenv(variable);
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

Supervision supervision_from_environment(void)
{
    int64_t limit_us = number_in("WATCHDOG_USEC"), pid = number_in("WATCHDOG_PID");
    bool is_watched = limit_us > 0 && (pid == 0 || pid == getpid());
    return (Supervision){g_getenv("NOTIFY_SOCKET"), is_watched ? limit_us / 3 : DULY_FOREVER};
}

static void send_line(const Supervision *supervision, const char *line)
{
    struct sockaddr_un address = {AF_UNIX};
    size_t length = strlen(supervision->socket);
    if (length >= sizeof address.sun_path)
        return;
    memcpy(address.sun_path, supervision->socket, length);
    if (address.sun_path[0] == '@')
        address.sun_path[0] = '\0';
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return;
    sendto(fd, line, strlen(line), MSG_NOSIGNAL, (struct sockaddr *)&address,
           offsetof(struct sockaddr_un, sun_path) + length);
    close(fd);
}

void supervision_tell(Supervision *supervision, bool is_ready, bool is_stopping)
{
    if (!supervision->socket)
        return;
    if (is_ready && !supervision->is_ready)
        send_line(supervision, "READY=1");
    if (is_stopping && !supervision->is_stopping)
        send_line(supervision, "STOPPING=1");
    supervision->is_ready |= is_ready;
    supervision->is_stopping |= is_stopping;
    int64_t now_us = g_get_monotonic_time();
    if (supervision->period_us != DULY_FOREVER &&
        now_us - supervision->told_us >= supervision->period_us / 2) {
        send_line(supervision, "WATCHDOG=1");
        supervision->told_us = now_us;
    }
}
