/* What is wrong with, or worth saying about, a definition or a file. */
#pragma once

#include "base/json.h"
#include "calendar/schedule.h"

typedef enum {
    PROBLEM_ERROR,   /* nothing is applied */
    PROBLEM_WARNING, /* probably not what was meant, or not carried over */
    PROBLEM_NOTE,
} Severity;

typedef struct {
    Severity severity;
    char *message;

    /* The place in a definition. */
    char *job;     /* or NULL */
    char *key;     /* a JSON pointer such as "/retry/delay" or "/schedule/1"; "" for the whole */
    bool at_name;  /* the key itself is wrong, not its value */
    TextSpan span; /* within the value; length 0 for all of it */

    /* The place in a file, where there is one. Without a file, `source_line` may be the value. */
    char *file;
    int line, column, width; /* from 1, in characters; 0 if unknown */
    char *source_line;
} Problem;

/* An array of Problem that owns them. */
GPtrArray *problems_new(void);

/* Appends a problem and returns it, so that the caller can fill in its place. */
Problem *problems_add(GPtrArray *problems, Severity severity, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

Problem *problems_add_valist(GPtrArray *problems, Severity severity, const char *format,
                             va_list arguments) G_GNUC_PRINTF(3, 0);

size_t problems_count(const GPtrArray *problems, Severity severity);

/* `jobs.yaml:12:15: job "feed": hour 25 is out of range (0-23)`, then the line with the place
 * marked. No newline at the end. */
char *problem_format(const Problem *problem);

/* {"severity", "message", "job", "key", "file", "line", "column", "text"}, where "text" is
 * problem_format's. */
json_t *problem_to_json(const Problem *problem);
