/* Several real engines on one store, through a minute or two of faults, edits and operators' acts
 * that a seed decides. The promises about runs are checked from what the work itself saw, from a
 * separate book of due times, and from the store. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Guards to take away, so as to see that the checks can fail. */
typedef enum {
    SABOTAGE_NONE,
    SABOTAGE_UNIQUE_KEY,
    SABOTAGE_FENCE
} Sabotage;

typedef enum {
    TALLY_STEPS,
    TALLY_RECORDS,
    TALLY_CALLS,
    TALLY_DUE_TIMES,
    TALLY_CRASHES,
    TALLY_FREEZES,
    TALLY_PARTITIONS,
    TALLY_BROKEN_TRANSACTIONS,
    TALLY_LOST_ANSWERS,
    TALLY_CLOCK_STEPS,
    TALLY_OPERATOR_ACTS,
    TALLY_RUNS_GIVEN_UP,
    TALLY_LEASES_OVER,
    TALLY_CROWD_STEPS,
    TALLY_CROWD_MISHAPS,
    TALLY_COUNT
} Tally;

extern const char *const TALLY_NAMES[TALLY_COUNT];

typedef struct {
    Sabotage sabotage;
    bool traces; /* prints each event */

    /* Added to by each seed. */
    int64_t tallies[TALLY_COUNT];
    uint64_t digest; /* of all events */
} Campaign;

/* The first broken promise, as "seed 7: doubled: ...", or NULL. */
char *simulate(Campaign *campaign, uint32_t seed);
