/* Who is working on the store. */
#pragma once

#include "engine/turn.h"
#include "store/nodes.h"

/* A process writes that it is there at least this often. */
#define HEARTBEAT_US (30 * DULY_SECOND)
#define SILENCE_OF_THE_ABSENT_US (3 * HEARTBEAT_US)

/* A node counts as live for this long after a tick, so that a cron tick each minute keeps it so. */
#define TICK_PRESENCE_US (150 * DULY_SECOND)

/* An application counts as live for this long after a check: TICK_PRESENCE_US, or more if
 * `app.interval` is long. */
int64_t app_presence_us(const Settings *settings);

bool process_is_neighbour(const Turn *turn, const Process *process);

/* Seen lately and, if it is a neighbour, not dead. */
bool process_is_live(const Turn *turn, const Process *process);

/* The processes that take new work: the live ones that are not draining or off and, with the id 0,
 * one for each node that ticks and each application that checks. They have their offers. Borrowed
 * from the turn. */
GPtrArray *turn_takers(Turn *turn);

/* Whether one of them fires due times, which workers do not. */
bool turn_has_scheduler(Turn *turn);

/* Whether there is no service, and page triggers or an application in request mode are on record.
 * A quiet night does not end that. */
bool turn_is_driven_by_pages(Turn *turn);

/* How late a due time may be before it means that scheduling has stopped: a little more than the
 * wait for the next check of the taker that checks most often. */
#define OVERDUE_US (15 * DULY_SECOND)
int64_t turn_overdue_after_us(Turn *turn);

/* For when there is no scheduler: "no `duly serve` or `duly tick` is running", or the like. */
const char *turn_explain_no_scheduler(const Turn *turn);

/* Writes `self` and its offer into the store, unless a live process on another host has its node's
 * name. */
bool presence_join(Turn *turn, const Process *self, const GPtrArray *processes, GError **error);

/* NodeRecord of every node, with the ticks that were only noted beside the store. */
GPtrArray *turn_nodes(Turn *turn);

/* Whether a note beside the store will do for a tick that finds nothing to do. To be asked before
 * the tick joins. */
bool presence_may_note_tick(Turn *turn, const Process *tick);
