/* Messages over a stream socket between two processes of one host. */
#pragma once

#include "launcher/bytes.h"

#include <stdbool.h>
#include <stdint.h>

/* The most that one read takes in, and the size that long data is cut into. */
#define CHANNEL_CHUNK_BYTES 65536

typedef enum {
    MESSAGE_START,  /* an encoded Launch; `number` bytes of input follow */
    MESSAGE_INPUT,  /* a piece of the input */
    MESSAGE_STOP,   /* no data */
    MESSAGE_OUTPUT, /* output at the offset `number` */
    MESSAGE_REPORT, /* lines, of which the last may lack its ending */
    MESSAGE_ENDED,  /* an encoded LaunchResult; `number` is 1 if the supervisor can be reused */
} MessageType;

typedef struct {
    MessageType type;
    uint32_t size;
    uint64_t id;
    int64_t number;
} MessageHeader;

typedef struct {
    MessageHeader header;
    const char *data;
} Message;

typedef struct {
    int fd;
    Bytes incoming, outgoing;
} Channel;

void channel_queue(Channel *channel, MessageHeader header, const void *data);

/* Queues `data` in chunks, each with `number` advanced by the bytes before it. */
void channel_queue_stream(Channel *channel, MessageHeader header, const char *data, size_t size);

/* Sends what the socket takes at once, or everything. What a dead peer cannot take is dropped. */
void channel_flush(Channel *channel);
void channel_flush_all(Channel *channel);

/* Reads at most one chunk without waiting. False once the peer has closed and all is read. */
bool channel_receive(Channel *channel);

/* Takes the next whole message that was received. Its data lasts until the next take or receive. */
bool channel_take(Channel *channel, Message *message);

/* Whether the peer will send no more, even if some of what it sent is still unread. */
bool channel_hung_up(const Channel *channel);

/* Sets `fd` to -1. */
void channel_close(Channel *channel);
