/* One transaction on the store, with the time at which it happens. Every rule of the engine is a
 * function of a Turn, so a service, a tick and a command all apply the same ones. */
#pragma once

#include "engine/catalog.h"
#include "model/run.h"
#include "store/settings.h"

/* The other processes on this host, whose death can be seen at once. */
typedef struct Neighbours Neighbours;
struct Neighbours {
    const char *place; /* Process.place of those that it can see */
    bool (*is_alive)(Neighbours *neighbours, int64_t process_id);

    /* Ends what a dead process left running. False means "not yet: ask again". */
    bool (*end_leftovers)(Neighbours *neighbours, int64_t process_id);

    /* Only where all of the store's processes are neighbours, and else NULL: a note of when a tick
     * last came to a node, which is kept beside the store and so costs no flush. 0 if there is
     * none. */
    bool (*note_tick)(Neighbours *neighbours, const char *node, DulyTime time);
    DulyTime (*noted_tick)(Neighbours *neighbours, const char *node);
};

/* Whether this host has a sendmail and, unless `user` is NULL, an account of that name. */
typedef bool (*SendmailCheck)(const char *user);

/* One thread's way into a store. */
typedef struct {
    Db *db;
    Catalog *catalog;
    Neighbours *neighbours;
    SendmailCheck has_sendmail_for; /* or NULL if it has none */
} Scheduler;

typedef struct Shortcut Shortcut;

/* Who asked for a turn, and how. The members are those of an AuditEntry. */
typedef struct {
    const char *name, *via, *origin;
} Actor;

typedef struct {
    Db *db; /* NULL once the turn is over */
    Catalog *catalog;
    Neighbours *neighbours;
    SendmailCheck has_sendmail_for;
    DulyTime now;
    StoreHead head;

    const Actor *actor; /* NULL in the scheduler's own turns */
    bool is_audited;    /* the turn has made an entry in the audit log */

    DulyTime watched_since; /* see OwedPeriod */
    bool is_page_request;   /* likewise */
    bool notify;            /* other processes should look at the store after the commit */
    int ended_count;
    bool files_later; /* it will end so many runs that none is filed at once */
    bool left_unfiled;
    bool asked_to_stop;        /* a running run has been given a `stop_reason` */
    bool awaits_leftovers;     /* a dead neighbour's work is still being ended */
    GPtrArray *news;           /* if set, gets a copy of each run that stops running or ends */
    GPtrArray *takers;         /* see turn_takers */
    char **jobs_behind;        /* see ending_make_way */
    GHashTable *queue_lengths; /* see enqueue_foresee */
    Shortcut *shortcut;        /* if set, is offered each new run */
} Turn;

bool turn_begin(Turn *turn, const Scheduler *scheduler, DbAccess access, GError **error);
bool turn_commit(Turn *turn, GError **error);

/* Rolls back a turn that was not committed. */
void turn_clear(Turn *turn);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Turn, turn_clear)

/* A number higher than every one given before. */
int64_t turn_take_ticket(Turn *turn);

/* Makes every process, this one included, reload its catalog. */
void turn_reload_catalog(Turn *turn);

#define DEFAULT_LISTEN_ADDRESS "127.0.0.1:7447"

/* Where people reach the service, without a slash at its end. */
char *turn_public_url(Turn *turn);

/* NULL and DULY_ERROR_NOT_FOUND if there is no such job or run. */
JobRecord *turn_find_job(Turn *turn, const char *name, GError **error);
Run *turn_find_run(Turn *turn, int64_t id, GError **error);

/* All jobs, or those with a mark of store/marks.h, in the order of their names and a page at a
 * time. The record is borrowed. */
typedef void (*JobVisitor)(Turn *turn, JobRecord *record, void *context);
void turn_for_each_job(Turn *turn, const char *mark, JobVisitor visit, void *context);

/* The job's definition, or NULL with the reason why it cannot be used. */
Job *turn_parse_job(Turn *turn, const JobRecord *record, GError **error);

/* The definition that a run started with or, if it has not started, would start with. */
Job *turn_parse_job_of_run(Turn *turn, const Run *run, GError **error);

Rhythm job_record_rhythm(const JobRecord *record);
