/* The fields that the dialects have in common, and how their values go into a pattern. */
#pragma once

#include "calendar/pattern.h"
#include "calendar/scanner.h"

/* In the order of a Quartz expression. */
typedef enum {
    FIELD_SECOND,
    FIELD_MINUTE,
    FIELD_HOUR,
    FIELD_DAY,
    FIELD_MONTH,
    FIELD_WEEKDAY,
    FIELD_YEAR,
    FIELD_COUNT,
} TimeFieldId;

typedef struct {
    const char *name;
    TimeFieldId id;
    int least, most;
    int cycle;                /* how many values go by before a range wraps round */
    const char *const *names; /* of the values from `least` on, or NULL */
} TimeField;

/* Sunday is 0 or 7 here. */
extern const TimeField TIME_FIELDS[FIELD_COUNT];

/* Sunday is 1. */
extern const TimeField QUARTZ_WEEKDAY;

typedef struct {
    int first, last, step; /* wraps round if `last` is below `first` */
} Range;

void time_field_clear(const TimeField *field, Pattern *pattern);
void time_field_add(const TimeField *field, Range range, Pattern *pattern);

/* Fails with a message that says what the field takes. */
bool time_field_expected(const TimeField *field, const Scanner *scanner);

/* What was seen of the way a list is written. */
typedef struct {
    bool wildcard;      /* by the dialect's daylight-saving rule */
    int numbered_value; /* the first value written as a number, or -1 */
} ListStyle;

/* Reads all of `scanner` as a cron or Quartz list, in place of the field's values. */
bool time_field_read_list(const TimeField *field, Dialect dialect, Scanner *scanner,
                          Pattern *pattern, ListStyle *style);
