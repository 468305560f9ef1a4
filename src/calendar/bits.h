/* Sets of the numbers 0 to 63. Each bound is at most 63. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t bit(int member)
{
    return UINT64_C(1) << member;
}

static inline bool bits_have(uint64_t set, int member)
{
    return set >> member & 1;
}

static inline uint64_t bits_below(int bound)
{
    return bit(bound) - 1;
}

static inline uint64_t bits_from(uint64_t set, int bound)
{
    return set >> bound << bound;
}

static inline int bits_count(uint64_t set)
{
    return __builtin_popcountll(set);
}

/* The set is not empty. */
static inline int bits_first(uint64_t set)
{
    return __builtin_ctzll(set);
}

static inline int bits_last(uint64_t set)
{
    return 63 - __builtin_clzll(set);
}
