/* A systemd timer and its service, as one job. */
#pragma once

#include "formats/job_set_builder.h"

bool systemd_timer_recognise(const char *text);

/* `text` is the timer. The service is read from the source's folder. */
void systemd_timer_read(JobSetBuilder *builder, const char *text);
