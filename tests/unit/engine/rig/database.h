/* Where the engine's tests get their store. */
#pragma once

#include "store/db.h"

/* An empty store in UTC, with its tables made, whose clock is `clock`. */
Db *database_open(const Clock *clock);
