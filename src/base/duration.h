/* Durations as people write them. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

#define DURATION_MAX_US (100 * 366 * DULY_DAY)

/* Reads "90s", "1h30m", "1.5 hours", "2 weeks" or "250ms", in any letter case. Every number but a
 * lone 0 needs its unit. A day is 24 hours. */
bool duration_parse(const char *text, int64_t *duration_us, GError **error);

typedef struct {
    char text[48];
} DurationText;

/* Exact to the millisecond, and read back by duration_parse: "1h30m". DULY_FOREVER is "forever". */
DurationText duration_format(int64_t duration_us);

/* Rounded for a reader, to at most two units: "3ms", "1.2s", "4m 10s", "3d 4h". */
DurationText duration_format_rough(int64_t duration_us);
