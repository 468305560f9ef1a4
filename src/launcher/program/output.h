/* A command's output on its way to the client. The pipe is always drained: the head is kept until
 * it has been sent, and past it only the newest bytes. */
#pragma once

#include "launcher/protocol.h"

typedef struct {
    const Launch *launch;
    int fd; /* -1 once every writer has closed it */
    int64_t total_bytes;
    Bytes head, tail; /* not yet sent */
    int64_t tail_due_us;
    bool sealed;
} Output;

/* Reads once. False if nothing was there. */
bool output_read(Output *output);

/* Takes what is in the pipe now. Whatever is written later is discarded. */
void output_seal(Output *output);

/* When output_queue will have something to send, or DULY_NEVER. */
int64_t output_due_us(const Output *output);

/* Queues the next piece if it is due. */
void output_queue(Output *output, Channel *channel, int64_t now_us);

/* Releases what was not sent, and leaves the pipe open. */
void output_clear(Output *output);
