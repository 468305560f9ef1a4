/* The nodes that have worked on the store, and the processes that work on it now. */
#pragma once

#include "base/json.h"
#include "store/db.h"

typedef enum {
    ROLE_SERVICE,
    ROLE_TICK,
    ROLE_WAIT,   /* `duly run --wait`, where no service is up */
    ROLE_APP,    /* an application, through the library */
    ROLE_WORKER, /* an application, through the API; it takes its handlers' runs and nothing else */
} ProcessRole;

extern const char *const PROCESS_ROLE_NAMES[];

/* What only an application can do. Each is an object that no longer changes, or NULL for none. */
typedef struct {
    json_t *handlers; /* names to descriptions */
    json_t *values;   /* its keys are the names in ${app.NAME} */
} Offer;

typedef struct {
    int64_t id; /* random, and chosen by the process */
    char *node;
    ProcessRole role;
    char *host;  /* the same for all processes on a machine */
    char *place; /* the same for processes that can see whether each other is alive */
    int64_t pid;
    char *tags, *groups; /* separated by spaces; no groups means all */
    int64_t slots;       /* for each group that names none */
    bool draining;
    DulyTime started_at, seen_at;
    bool lacks_key;   /* to the store's secrets */
    int64_t offer_id; /* 0 unless it is an application or a worker; the engine's to set */
    Offer offer;      /* store_processes_list leaves it empty; see store/offers.h */
} Process;

Process *process_copy(const Process *process);
void process_free(Process *process);

/* An array that owns its Process, oldest first. */
GPtrArray *store_processes_list(Db *db);
void store_processes_foresee_list(Db *db);

/* Likewise from a store of any format, with only id, node, role, place, pid and seen_at. */
GPtrArray *store_processes_list_briefly(Db *db);

/* Or NULL. */
Process *store_processes_find(Db *db, int64_t id);

/* Also notes that its node was seen. */
void store_processes_put(Db *db, const Process *process);
void store_processes_remove(Db *db, int64_t id);

/* Restarts every lease, after a step of the store's clock has made their ages meaningless. */
void store_processes_renew_all(Db *db, DulyTime now);

typedef struct {
    char *name, *tags;
    char *boot; /* the last boot in which a service started, or NULL */
    DulyTime seen_at, ticked_at;
    bool tick_lacks_key;
} NodeRecord;

/* An array that owns its NodeRecord, by name. */
GPtrArray *store_nodes_list(Db *db);
void store_nodes_set_boot(Db *db, const char *name, const char *boot);
