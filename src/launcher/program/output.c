#include "launcher/program/output.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#define TAIL_PERIOD_US DULY_SECOND

static void keep(Output *output, const char *data, int64_t size)
{
    const Launch *launch = output->launch;
    int64_t in_head = MIN(size, MAX(launch->head_bytes - output->total_bytes, 0));
    bytes_append(&output->head, data, in_head);
    bytes_append(&output->tail, data + in_head, size - in_head);
    if ((int64_t)output->tail.size > launch->tail_bytes)
        bytes_drop(&output->tail, output->tail.size - launch->tail_bytes);
    output->total_bytes += size;
}

bool output_read(Output *output)
{
    if (output->fd < 0)
        return false;
    char chunk[CHANNEL_CHUNK_BYTES];
    ssize_t size = read(output->fd, chunk, sizeof chunk);
    if (size > 0 && !output->sealed)
        keep(output, chunk, size);
    if (size == 0 || (size < 0 && errno != EAGAIN)) {
        close(output->fd);
        output->fd = -1;
    }
    return size > 0;
}

/* Reading until the pipe is empty might never end while a background process writes to it. */
void output_seal(Output *output)
{
    int waiting_bytes = 0;
    if (output->fd >= 0)
        ioctl(output->fd, FIONREAD, &waiting_bytes);
    int64_t end = output->total_bytes + waiting_bytes;
    while (output->total_bytes < end && output_read(output))
        continue;
    output->sealed = true;
    output_read(output);
}

int64_t output_due_us(const Output *output)
{
    if (output->head.size > 0)
        return 0;
    if (output->tail.size > 0)
        return output->sealed ? 0 : output->tail_due_us;
    return DULY_NEVER;
}

static void queue_front(Output *output, Channel *channel, Bytes *part, int64_t end, size_t size)
{
    MessageHeader header = {
        .type = MESSAGE_OUTPUT, .id = output->launch->id, .number = end - (int64_t)part->size};
    channel_queue_stream(channel, header, bytes_front(part), size);
    bytes_drop(part, size);
    if (part->size == 0)
        bytes_clear(part);
}

void output_queue(Output *output, Channel *channel, int64_t now_us)
{
    if (now_us < output_due_us(output))
        return;
    if (output->head.size > 0) {
        queue_front(output, channel, &output->head,
                    MIN(output->total_bytes, output->launch->head_bytes),
                    MIN(output->head.size, CHANNEL_CHUNK_BYTES));
        return;
    }
    queue_front(output, channel, &output->tail, output->total_bytes, output->tail.size);
    output->tail_due_us = now_us + TAIL_PERIOD_US;
}

void output_clear(Output *output)
{
    bytes_clear(&output->head);
    bytes_clear(&output->tail);
}
