/* Threads that are used again, and that wake each other one at a time: a thread that takes an item
 * and sees more calls one other. So a thousand short items cost a few wake-ups, and items that
 * block still each get a thread. GThreadPool wakes a thread for every item, and shares its threads
 * with the host, along with their signal masks. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

typedef struct Crew Crew;

/* A thread that has had no item for `idle_us` ends. */
Crew *crew_new(void (*work)(void *item), int64_t idle_us);

/* Does the items that are left, and waits for all threads. */
void crew_free(Crew *crew);

/* The item may wait until the next crew_wake. Fails if there is no thread and none can be made.
 * The caller bounds the number of threads, by that of the items which it has outstanding. */
bool crew_add(Crew *crew, void *item, GError **error);
void crew_wake(Crew *crew);
