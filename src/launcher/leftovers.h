/* Finds and kills the processes of recorded commands whose supervisors cannot be relied on. Neither
 * call waits: each returns true if it found nothing alive, and is repeated until then. */
#pragma once

#include "launcher/record.h"

/* Unless `author` is root, root kills only that account's processes on the entries' word. */
bool leftovers_end(const RecordEntry *entries, size_t count, uid_t author);

/* The same for the first `slot_count` slots of a record. */
bool leftovers_end_recorded(int record_fd, size_t slot_count);
