/* When page requests last started a tick. */
#pragma once

#include "store/db.h"

/* Each is 0 for never. */
typedef struct {
    DulyTime worked_at; /* for work that was due */
    DulyTime ticked_at; /* for any reason */
} PageTicks;

PageTicks store_page_ticks_read(Db *db);
void store_page_ticks_note(Db *db, DulyTime now, bool is_for_work);
