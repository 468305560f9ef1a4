/* The dates and daily windows in which a job is not due. */
#pragma once

#include "calendar/era.h"

#define EXCEPTIONS_MAX_WINDOWS 48
#define EXCEPTIONS_MAX_DATES 10000

typedef struct Exceptions Exceptions;

/* `zone` must outlive them. */
Exceptions *exceptions_new(const Zone *zone);
void exceptions_free(Exceptions *exceptions);

bool exceptions_add(Exceptions *exceptions, const char *text, const char *label, GError **error);

/* The first instant from `time_s` that none covers, or NEVER_S. */
int64_t exceptions_next_free(const Exceptions *exceptions, int64_t time_s);

/* An instant after `time_s`, which is free, before which all are free. */
int64_t exceptions_free_until(const Exceptions *exceptions, int64_t time_s);

const char *exceptions_label_at(const Exceptions *exceptions, int64_t time_s);

/* The labels, each once, as "a, b and c". */
char *exceptions_describe(const Exceptions *exceptions);
