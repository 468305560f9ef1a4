/* Where the engine's tests get their store. */
#pragma once

#include "store/db.h"

/* An empty store in UTC, with its tables made, whose clock is `clock`. It is on PostgreSQL if
 * the test was given a server (see test_stores.h), and otherwise in memory. */
Db *database_open(const Clock *clock);
