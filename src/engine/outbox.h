/* Notices on their way. They are written in the turn that has their cause, and sent later by
 * whichever process takes them first. */
#pragma once

#include "engine/audience.h"

#define OUTBOX_MAX_WAITING 1000 /* for each recipient */
#define OUTBOX_MAX_AGE_US (3 * DULY_DAY)

/* A sender must be done within this time. After twice as long, another takes the notice. */
#define OUTBOX_SEND_US (30 * DULY_SECOND)

/* The "event" among a notice's facts. */
#define EVENT_FAILURE "failure"
#define EVENT_REMINDER "reminder"
#define EVENT_RECOVERY "recovery"
#define EVENT_RESULT "result"
#define EVENT_OUTPUT "output"
#define EVENT_HELD "held"
#define EVENT_TEST "test"

/* A notice that `is_capped` counts towards notify.max_per_hour. One that there is no room for is
 * only counted, and the count is sent when the hour is over. */
void outbox_put(Turn *turn, const GPtrArray *audience, const json_t *facts, bool is_capped);

typedef struct {
    Recipient *recipient;
    Notice *notice;
    json_t *facts;
} Dispatch;

void dispatch_free(Dispatch *dispatch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dispatch, dispatch_free)

/* The next notice that is due, which no other process gets meanwhile; or NULL. */
Dispatch *outbox_take(Turn *turn);

/* Says how it went; `error` is NULL if it was sent. A notice that `is_rejected` for what it says is
 * given up, so that it does not hold up the others. */
void outbox_settle(Turn *turn, const Dispatch *dispatch, const char *error, bool is_rejected);
