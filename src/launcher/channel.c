#include "launcher/channel.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

void channel_queue(Channel *channel, MessageHeader header, const void *data)
{
    bytes_append(&channel->outgoing, &header, sizeof header);
    bytes_append(&channel->outgoing, data, header.size);
}

void channel_queue_stream(Channel *channel, MessageHeader header, const char *data, size_t size)
{
    for (size_t done = 0; done < size; done += header.size) {
        header.size = MIN(size - done, CHANNEL_CHUNK_BYTES);
        channel_queue(channel, header, data + done);
        header.number += header.size;
    }
}

static void send_queued(Channel *channel, int flags)
{
    Bytes *queue = &channel->outgoing;
    while (queue->size > 0) {
        ssize_t sent = send(channel->fd, bytes_front(queue), queue->size, flags | MSG_NOSIGNAL);
        if (sent >= 0)
            bytes_drop(queue, sent);
        else if (errno == EPIPE || errno == ECONNRESET)
            break;
        else if (errno != EINTR)
            return;
    }
    bytes_clear(queue);
}

void channel_flush(Channel *channel)
{
    send_queued(channel, MSG_DONTWAIT);
}

void channel_flush_all(Channel *channel)
{
    send_queued(channel, 0);
}

bool channel_receive(Channel *channel)
{
    char chunk[CHANNEL_CHUNK_BYTES];
    ssize_t size = recv(channel->fd, chunk, sizeof chunk, MSG_DONTWAIT);
    if (size < 0)
        return errno == EAGAIN || errno == EINTR;
    bytes_append(&channel->incoming, chunk, size);
    return size > 0;
}

bool channel_take(Channel *channel, Message *message)
{
    Bytes *queue = &channel->incoming;
    if (queue->size == 0)
        bytes_clear(queue);
    if (queue->size < sizeof message->header)
        return false;
    memcpy(&message->header, bytes_front(queue), sizeof message->header);
    size_t size = sizeof message->header + message->header.size;
    if (queue->size < size)
        return false;
    message->data = bytes_front(queue) + sizeof message->header;
    bytes_drop(queue, size);
    return true;
}

bool channel_hung_up(const Channel *channel)
{
    struct pollfd socket = {channel->fd, POLLRDHUP};
    return poll(&socket, 1, 0) > 0;
}

void channel_close(Channel *channel)
{
    if (channel->fd >= 0)
        close(channel->fd);
    channel->fd = -1;
    bytes_clear(&channel->incoming);
    bytes_clear(&channel->outgoing);
}
