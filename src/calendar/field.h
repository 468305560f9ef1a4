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
} FieldId;

typedef struct {
    const char *name;
    FieldId id;
    int least, most;
    int cycle;                /* how many values go by before a range wraps round */
    const char *const *names; /* of the values from `least` on, or NULL */
} Field;

/* Sunday is 0 or 7 here. */
extern const Field FIELDS[FIELD_COUNT];

/* Sunday is 1. */
extern const Field QUARTZ_WEEKDAY;

typedef struct {
    int first, last, step; /* wraps round if `last` is below `first` */
} Range;

void field_clear(const Field *field, Pattern *pattern);
void field_add(const Field *field, Range range, Pattern *pattern);

/* Fails with a message that says what the field takes. */
bool field_expected(const Field *field, const Scanner *scanner);

/* What was seen of the way a list is written. */
typedef struct {
    bool wildcard;      /* by the dialect's daylight-saving rule */
    int numbered_value; /* the first value written as a number, or -1 */
} ListStyle;

/* Reads all of `scanner` as a cron or Quartz list, in place of the field's values. */
bool field_read_list(const Field *field, Dialect dialect, Scanner *scanner, Pattern *pattern,
                     ListStyle *style);
