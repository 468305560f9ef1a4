/* What the readers of other schedulers' files have in common. */
#pragma once

#include "formats/job_set_builder.h"

/* A valid job name that resembles `text`, and is the same for the same text. */
char *conversion_job_name(const char *text);

/* A period of elapsed time for `every` and `after each run`, rounded up to whole seconds. It is
 * never in days, which would keep the wall-clock time. */
char *conversion_period(int64_t period_us);

/* The zone that a job of this file has if it names none. */
Zone *conversion_default_zone(const JobSetBuilder *builder, GError **error);

/* As schedule_parse, in the default zone. */
Schedule *conversion_parse_schedule(const JobSetBuilder *builder, const char *text, Dialect dialect,
                                    TextSpan *culprit, GError **error);

/* Gives the definition one more schedule. A second one makes a list. */
void conversion_add_schedule(json_t *definition, const char *schedule);

/* Sets a member to text, unless that is NULL or empty. */
void conversion_set_text(json_t *object, const char *key, const char *text);

/* The characters in the first `size` bytes of text that need not be UTF-8. */
int conversion_width(const char *text, size_t size);
