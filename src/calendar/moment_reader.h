/* Dates and times of day inside a longer text. A read_ function that fails has set the error. */
#pragma once

#include "calendar/era.h"
#include "calendar/scanner.h"

/* A date as written, before a zone is applied. */
typedef struct {
    int64_t reading;
    int microsecond;
    int offset_s;
    bool has_time, has_offset;
} Moment;

/* Whether, after any spaces, a date begins, well formed or not. */
bool looks_like_date(const Scanner *scanner);

/* Whether, after any spaces, a time of day begins that is more than a bare number. */
bool looks_like_time(const Scanner *scanner);

/* "9", "09:30", "9:30:15", "9.30pm", "noon" or "midnight", as seconds into the day. */
bool read_time_of_day(Scanner *scanner, int *time_s);

/* The same, or "24:00". */
bool read_closing_time(Scanner *scanner, int *time_s);

/* A date, with or without a time and an offset. */
bool read_moment(Scanner *scanner, Moment *moment);

/* A skipped reading stands for the end of the gap, and a repeated one for its first pass. */
int64_t moment_instant(const Moment *moment, const Zone *zone);
