/* How pokes reach a scheduling thread. It lies in memory that forked children share, so theirs
 * reach it too. Nothing here takes a lock. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

#include <stdatomic.h>
#include <time.h>

typedef struct {
    _Atomic int64_t quiet_until_us; /* by the monotonic clock; pokes before then are not news */
    atomic_bool was_poked;
    int fd; /* becomes readable when it rings */
} Doorbell;

Doorbell *doorbell_new(GError **error);
void doorbell_free(Doorbell *bell);

/* The coarse clock is read from memory on every kind of machine, and is never ahead. */
static inline bool doorbell_is_quiet(const Doorbell *bell)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * DULY_SECOND + now.tv_nsec / 1000 <
           atomic_load_explicit(&bell->quiet_until_us, memory_order_relaxed);
}

/* Rings, unless an earlier poke is still unanswered. */
void doorbell_poke(Doorbell *bell);

/* Wakes the thread, for any reason. */
void doorbell_ring(Doorbell *bell);
void doorbell_silence(Doorbell *bell);
