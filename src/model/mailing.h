/* The settings of the `mail` kind. Its query, and the format of what it attaches, are in the job's
 * ExportSettings. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *to, *subject, *body, *html; /* templates; `html` may be NULL */
    const char *from, *reply_to;            /* addresses, or NULL */
    const char *attach;                     /* a template for the file's name, or NULL */
    bool is_per_row;
    int64_t interval_us; /* between two messages */
} Mailing;
