/* Instants and durations, both in microseconds. */
#pragma once

#include <stdint.h>

/* Microseconds since 1970-01-01T00:00:00Z. */
typedef int64_t DulyTime;

#define DULY_MILLISECOND INT64_C(1000)
#define DULY_SECOND (1000 * DULY_MILLISECOND)
#define DULY_MINUTE (60 * DULY_SECOND)
#define DULY_HOUR (60 * DULY_MINUTE)
#define DULY_DAY (24 * DULY_HOUR)

/* Later than every instant, and longer than every duration. */
#define DULY_NEVER INT64_MAX
#define DULY_FOREVER INT64_MAX

/* The sum, or DULY_NEVER if it would overflow. `duration_us` is not negative. */
static inline DulyTime time_add(DulyTime time, int64_t duration_us)
{
    return time > DULY_NEVER - duration_us ? DULY_NEVER : time + duration_us;
}

/* The start of the second that `time`, which is not negative, falls in. */
static inline DulyTime time_whole_second(DulyTime time)
{
    return time - time % DULY_SECOND;
}

typedef struct {
    char text[40];
} TimeText;

/* "2027-03-01T01:30:00Z" */
TimeText time_format(DulyTime time);

/* "2027-03-01T01:30:00.000250Z" */
TimeText time_format_precise(DulyTime time);

/* The host's two clocks, behind an interface so that tests can set them. */
typedef struct Clock Clock;
struct Clock {
    DulyTime (*wall)(const Clock *clock);
    int64_t (*monotonic_us)(const Clock *clock);
};

/* CLOCK_REALTIME and CLOCK_MONOTONIC. */
extern const Clock SYSTEM_CLOCK;
