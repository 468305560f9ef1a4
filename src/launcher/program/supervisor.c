#include "launcher/program/supervisor.h"

#include "launcher/process_table.h"
#include "launcher/program/run.h"
#include "launcher/program/waiting.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Skips other messages, such as a stop that crossed the last result. Exits when dismissed. */
static Message await_message(Channel *channel, MessageType type)
{
    for (;;) {
        for (Message message; channel_take(channel, &message);) {
            if (message.header.type == type)
                return message;
        }
        wait_for_events(&(struct pollfd){channel->fd, POLLIN}, 1, DULY_NEVER);
        if (!channel_receive(channel))
            _exit(EXIT_SUCCESS);
    }
}

/* The input goes into a file in memory, which the command reads at its own pace or not at all.
 * Returns -1 with errno on failure. */
static int receive_input(Channel *channel, int64_t size_bytes)
{
    int fd = memfd_create("duly-input", MFD_CLOEXEC);
    for (int64_t offset = 0; fd >= 0 && offset < size_bytes;) {
        Message piece = await_message(channel, MESSAGE_INPUT);
        if (pwrite(fd, piece.data, piece.header.size, offset) != piece.header.size) {
            close(fd);
            errno = ENOSPC;
            return -1;
        }
        offset += piece.header.size;
    }
    return fd;
}

static bool serve_one(Supervisor *supervisor, int null_fd)
{
    Message start = await_message(&supervisor->channel, MESSAGE_START);
    LaunchRequest request = protocol_read_launch(&start);
    int input_fd = request.input_bytes > 0
                       ? receive_input(&supervisor->channel, request.input_bytes)
                       : fcntl(null_fd, F_DUPFD_CLOEXEC, 0);
    bool reusable = run_command(supervisor, &request.launch, input_fd);
    launch_request_clear(&request);
    return reusable;
}

void supervisor_main(const SupervisorSetup *setup, int socket_fd, size_t slot)
{
    if (dup3(socket_fd, LAUNCHER_FD_SOCKET, O_CLOEXEC) < 0)
        _exit(EXIT_FAILURE);
    closefrom(LAUNCHER_FD_RECORD + 1);
    Supervisor supervisor = {setup, getpid(), slot, {LAUNCHER_FD_SOCKET}, child_signals_open()};
    if (supervisor.child_signals_fd < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        _exit(EXIT_FAILURE);
    prctl(PR_SET_NAME, PROCESS_SUPERVISOR_NAME);
    while (serve_one(&supervisor, STDIN_FILENO))
        continue;
    _exit(EXIT_SUCCESS);
}
