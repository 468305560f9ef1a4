/* What the instances in a process share, because fork and exit concern them all: a lock, a list,
 * and the count of calls that are using a store.
 *
 * A child inherits SQLite's record of the locks that its parent holds, but not the locks, and may
 * inherit any library's mutex in mid-use. So either a fork finds no thread of ours and closes every
 * connection first, or the child never touches a store. */
#pragma once

#include "lib/instance.h"

/* What exit gives the runs that are going. */
#define EXIT_PATIENCE_US DULY_SECOND

/* False, with DULY_FORKED, in a child that must leave its instances alone. */
bool process_is_usable(DulyError *error);

/* Nobody waits for the store or a handler while holding it. */
void process_lock(void);
bool process_try_lock(void);
void process_unlock(void);

/* With the lock: waits for a change, and tells of one. */
void process_wait(void);
void process_announce(void);
bool process_is_exiting(void);

/* Without the lock, and between the two calls below. */
void process_add(Duly *duly);
void process_remove(Duly *duly);

/* Around each use of a store by one of the application's threads, which a fork waits for. */
bool process_begin_call(DulyError *error);
void process_end_call(void);
