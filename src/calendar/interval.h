/* The arithmetic of schedules that count from an origin. NEVER_S stands for no answer. */
#pragma once

#include "calendar/form.h"

/* The first of first_s, first_s + step_s ... that is later than `after_s`. */
int64_t progression_next(int64_t first_s, int64_t step_s, int64_t after_s);

/* One day's window, with both ends included. */
typedef struct {
    int64_t opens_s, closes_s;
} Window;

/* The window of a KIND_WINDOWED schedule that is open at `time_s`, or else the next one. */
Window window_from(const Schedule *schedule, int64_t time_s);
int64_t window_next_due(const Schedule *schedule, int64_t after_s);

/* The first reading from `from` on of a KIND_STRIDE schedule, other than the origin's own. */
int64_t stride_next_reading(const Interval *interval, Origin origin, int64_t from);

/* The first reading from `from` on of a KIND_CYCLE schedule. Its cycle begins with the unit in
 * which the pattern first matches from the origin on. */
int64_t cycle_next_reading(const Schedule *schedule, Origin origin, int64_t from);
