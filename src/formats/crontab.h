/* Crontabs, with the meaning that Debian's cron and cronie give them. */
#pragma once

#include "formats/job_set_builder.h"

/* The longest argument that Linux passes to a shell. */
#define CRONTAB_MAX_LINE_BYTES (128 * 1024)

/* Each job carries a copy of the variables above it. This bounds all the copies together. */
#define CRONTAB_MAX_COPIED_BYTES (64 * 1024 * 1024)

/* Whether the text is a crontab, though perhaps a faulty one, rather than another format. */
bool crontab_recognise(const char *text);

void crontab_read(JobSetBuilder *builder, const char *text);
