#include "launcher/program/report.h"

#include "launcher/run_folder.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Of more unread than this, only the end is passed on, so that a run always ends. */
#define MAX_UNREAD_BYTES (256 << 20)

void report_close(Report *report)
{
    if (report->fd >= 0)
        close(report->fd);
    report->fd = -1;
}

static bool was_rewritten(const Report *report)
{
    char found[REPORT_MEMORY_BYTES];
    ssize_t size = report->recent_size;
    return report->end < report->offset ||
           pread(report->fd, found, size, report->offset - size) != size ||
           memcmp(found, report->recent, size) != 0;
}

static void jump(Report *report, int64_t offset)
{
    report->offset = offset;
    report->recent_size = 0;
    report->in_long_line = offset > 0;
}

void report_look(Report *report, bool last)
{
    report_close(report);
    report->last_look = last;
    if (report->folder_fd >= 0)
        report->fd = run_folder_open_report(report->folder_fd, report->launch, &report->end);
    if (report->fd < 0)
        return;
    if (was_rewritten(report))
        jump(report, 0);
    if (report->end - report->offset > MAX_UNREAD_BYTES)
        jump(report, report->end - MAX_UNREAD_BYTES);
}

/* How much of `text` can be dealt with now. */
static size_t usable_size(Report *report, const char *text, size_t size)
{
    if (report->in_long_line) {
        const char *newline = memchr(text, '\n', size);
        report->in_long_line = !newline;
        return newline ? (size_t)(newline + 1 - text) : size;
    }
    const char *newline = memrchr(text, '\n', size);
    if (newline)
        return newline + 1 - text;
    report->in_long_line = size > LAUNCH_MAX_REPORT_LINE_BYTES;
    return report->in_long_line || report->last_look ? size : 0;
}

void report_queue(Report *report, Channel *channel)
{
    if (!report_has_more(report))
        return;
    char text[LAUNCH_MAX_REPORT_LINE_BYTES + 1];
    size_t wanted = MIN((int64_t)sizeof text, report->end - report->offset);
    ssize_t size = pread(report->fd, text, wanted, report->offset);
    bool skipped = report->in_long_line;
    size_t used = size > 0 ? usable_size(report, text, size) : 0;
    if (used == 0) {
        report_close(report);
        return;
    }
    if (!skipped)
        channel_queue(channel, (MessageHeader){MESSAGE_REPORT, used, report->launch->id}, text);
    report->offset += (int64_t)used;
    report->recent_size = MIN(used, sizeof report->recent);
    memcpy(report->recent, text + used - report->recent_size, report->recent_size);
}
