/* Follows a command's report file. The file itself is the buffer, so a slow client costs no memory
 * and loses no line. */
#pragma once

#include "launcher/protocol.h"

#define REPORT_MEMORY_BYTES 256

typedef struct {
    const Launch *launch;
    int folder_fd;
    int fd; /* -1 unless there is something to pass on */
    int64_t offset, end;
    bool last_look;
    bool in_long_line;

    /* The bytes before `offset`, to notice a file that was written afresh and not appended to. */
    char recent[REPORT_MEMORY_BYTES];
    size_t recent_size;
} Report;

/* Notes how far the file has grown. After the last look, an unfinished line is passed on too. */
void report_look(Report *report, bool last);

static inline bool report_has_more(const Report *report)
{
    return report->fd >= 0;
}

/* Queues the next lines, if there are any. */
void report_queue(Report *report, Channel *channel);

void report_close(Report *report);
