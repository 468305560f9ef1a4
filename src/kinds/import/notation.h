/* Numbers, dates and times as people write them. Texts have no spaces around them. Pure. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define NUMBER_MAX_DIGITS 400

/* 0.DIGITS times ten to the power of `point`. There are no zeros at either end of the digits. */
typedef struct {
    bool is_negative, has_exponent;
    int count, point;
    int written_scale; /* digits after the decimal mark, zeros included */
    char digits[NUMBER_MAX_DIGITS];
} Number;

/* `mark` is the decimal mark. The other one, a space or an apostrophe may group thousands. */
bool number_parse(const char *text, char mark, Number *number);

/* Without an exponent, and with at least `scale` digits after the point. */
void number_append(const Number *number, int scale, GString *out);

typedef struct {
    int year, month, day;
    int hour, minute, second, microsecond;
    bool has_offset;
    int offset_minutes;
} Stamp;

/* A date, and perhaps a time. `is_month_first` decides 01/02/2024 and 01-02-2024 only. */
bool stamp_parse(const char *text, bool is_month_first, Stamp *stamp);
bool stamp_parse_time(const char *text, Stamp *stamp);

/* False if that leaves the years 1 to 9999. */
bool stamp_move_to_utc(Stamp *stamp);

void stamp_append_date(const Stamp *stamp, GString *out);
void stamp_append_time(const Stamp *stamp, GString *out);
