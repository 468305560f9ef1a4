/* The messages that a run of a `mail` job has sent, or has been about to. */
#pragma once

#include "store/db.h"

typedef enum {
    MAILED_NOT,
    MAILED_PERHAPS,
    MAILED_SURELY,
} Mailed;

Mailed store_mailed_find(Db *db, int64_t run_id, const char *message);
void store_mailed_put(Db *db, int64_t run_id, const char *message, Mailed mailed);
void store_mailed_forget(Db *db, int64_t run_id);
