/* Jobs that are in trouble, and the notices that wait to be sent. */
#pragma once

#include "store/db.h"

/* A job's failures since its last success. */
typedef struct {
    int64_t id; /* a ticket, so that a newer trouble has a higher one */
    char *job;
    DulyTime since, remind_at;
    int64_t failures;
    int64_t skips;     /* due times skipped since a run last ended */
    int64_t told;      /* a bit for each sort of failure that has had a notice */
    int64_t reminders; /* sent so far */
} Trouble;

void trouble_free(Trouble *trouble);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trouble, trouble_free)

/* NULL if the job is not in trouble. */
Trouble *store_troubles_find(Db *db, const char *job);
char **store_troubles_jobs_after(Db *db, int64_t id);
void store_troubles_put(Db *db, const Trouble *trouble);
void store_troubles_remove(Db *db, const char *job);

typedef enum {
    CHANNEL_MAIL,
    CHANNEL_WEBHOOK,
    CHANNEL_SLACK
} NoticeChannel;

extern const char *const CHANNEL_NAMES[];

/* A mailbox or a webhook. Its notices are sent in order, by one process at a time. */
typedef struct {
    char *key; /* a hash, since an address may be too long for an index */
    NoticeChannel channel;
    char *address;
    DulyTime send_at; /* when to look at it next, or DULY_NEVER */
    int64_t token;    /* of the sender that has it, or 0 */
    int64_t attempts; /* that have failed in a row */
    char *error;      /* why the last one failed, or NULL */
    int64_t waiting, waiting_capped;

    DulyTime hour_ends_at;
    int64_t sent_capped; /* in that hour */
    int64_t held;        /* notices that it will only hear the number of */
    char *held_jobs;     /* a JSON object: the latest result of some of their jobs; or NULL */
} Recipient;

void recipient_free(Recipient *recipient);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipient, recipient_free)

/* Both give NULL if there is none. */
Recipient *store_recipients_find(Db *db, const char *key);
Recipient *store_recipients_first_due(Db *db, DulyTime now);

/* Those with notices that wait or were held back; failing ones first. */
GPtrArray *store_recipients_pending(Db *db);

void store_recipients_put(Db *db, const Recipient *recipient);
void store_recipients_remove_idle(Db *db, DulyTime now);

/* With its notices. */
void store_recipients_remove(Db *db, const char *key);

/* Ends the back-off of those that no sender has. */
void store_recipients_retry(Db *db, DulyTime now);

typedef struct {
    int64_t id;
    char *recipient; /* its key */
    DulyTime created_at;
    bool is_capped;
    char *facts; /* JSON */
} Notice;

void notice_free(Notice *notice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Notice, notice_free)

void store_notices_add(Db *db, const Notice *notice);
Notice *store_notices_oldest(Db *db, const char *recipient);
void store_notices_remove(Db *db, const Notice *notice);

/* Brings every wait forward, after the clock has stepped back. */
void store_notices_rewind(Db *db, int64_t step_us);
