/* What a process remembers of the store from turn to turn. All of it is dropped when the store's
 * generation changes, or when a transaction fails. */
#pragma once

#include "model/declarations.h"
#include "model/settings.h"
#include "store/jobs.h"

/* A Follower's outcome, beside those of AfterOutcome: the job counts from its own last end. */
#define FOLLOWS_ITSELF (-1)

/* The most parsed jobs that it keeps. */
#define CATALOG_MAX_JOBS 16384

typedef struct {
    int64_t generation; /* 0 while nothing is loaded */
    Zones *zones;
    Settings settings;
    json_t *declared;    /* see declared_of_kind; it has every kind */
    json_t *zone_prints; /* SECTION_ZONE */
    GPtrArray *followers;
    GHashTable *followers_by_leader; /* to arrays of Follower */
    GHashTable *jobs;                /* parsed, by the id of their definition */

    /* Every job whose Trouble has an id up to this one, and maybe others. */
    GHashTable *troubled_jobs;
    int64_t last_trouble_id;
} Catalog;

/* Takes `zones`. */
Catalog *catalog_new(Zones *zones);
void catalog_free(Catalog *catalog);

void catalog_load(Catalog *catalog, Db *db, int64_t generation);

/* Followers may be many and few turns need them, so they are loaded on demand. The list of a leader
 * that has none is NULL. */
void catalog_load_followers(Catalog *catalog, Db *db);
const GPtrArray *catalog_followers_of(Catalog *catalog, Db *db, const char *leader);
void catalog_forget(Catalog *catalog);
void catalog_forget_jobs(Catalog *catalog);

JobContext catalog_job_context(const Catalog *catalog);

/* For a definition that is not stored. NULL with the first thing that is wrong with it. */
Job *catalog_parse(Catalog *catalog, const char *name, const char *text, GError **error);

/* A new reference, or NULL with the reason why the definition cannot be used here. */
Job *catalog_job(Catalog *catalog, const char *name, int64_t definition_id, const char *definition,
                 GError **error);

/* Whether catalog_job would need no text. */
bool catalog_has_job(const Catalog *catalog, int64_t definition_id);

int64_t catalog_group_slots(const Catalog *catalog, const char *group, int64_t fallback);

/* That of the key with which the secrets are sealed, or NULL if there are none. */
const char *catalog_key_fingerprint(const Catalog *catalog);

/* The text that SECTION_ZONE keeps for this host's file of a zone; "0" if it has none. */
char *catalog_zone_print(Catalog *catalog, const char *zone_name);
