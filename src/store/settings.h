/* What belongs to the store as a whole: its counters, settings and declarations. */
#pragma once

#include "base/json.h"
#include "store/db.h"

/* The one row that every transaction starts by reading. */
typedef struct {
    int64_t generation; /* rises when anything changes that processes keep in memory */
    int64_t last_run_id;
    int64_t last_ticket; /* orders queues, and numbers claims and definitions */
    DulyTime clock_at;   /* the latest time at which anything was written */
    DulyTime paused_until;
    bool has_requests; /* in the inbox; read only */

    /* Read from their tables, and never written. */
    bool has_runs_behind; /* STAGE_BEHIND_RUN */
    int64_t last_trouble_id;
    DulyTime notices_at; /* when a notice is next to be sent, or DULY_NEVER */
    DulyTime wake_at;    /* no run that was waiting for a time may go on before this */
} StoreHead;

void store_head_foresee(Db *db);
StoreHead store_head_read(Db *db);
void store_head_write(Db *db, const StoreHead *head);

/* Each kind of declaration is also a section, under its noun, with JSON for values. */
#define SECTION_CONFIG "config"
#define SECTION_LISTENER "listener" /* its "url": where a service last began to listen */
#define SECTION_ZONE                                                                               \
    "zone" /* fingerprints of the zone files that due times were worked out with                   \
            */

/* Names to text, in the order of the names. */
json_t *store_settings_list(Db *db, const char *section);

/* A NULL value removes the entry. */
void store_settings_put(Db *db, const char *section, const char *name, const char *value);
