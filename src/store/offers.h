/* What applications and workers offer. An offer outlives the processes that made it, since an
 * application that only checks at the end of a request has none most of the time. */
#pragma once

#include "store/nodes.h"

/* An offer is on record for this long after it was last made, if it is among the newest. */
#define OFFER_KEPT_US (7 * DULY_DAY)
#define OFFERS_KEPT 1000

#define OFFER_MAX_HANDLERS 1000
#define OFFER_MAX_DESCRIPTION 1000 /* bytes */

/* The same for all processes that have one node, role, tags, groups and offer. Never 0. */
int64_t offer_id_of(const Process *process);

/* For a process that joins. store_processes_put keeps the offer fresh afterwards. */
void store_offers_put(Db *db, const Process *process);

/* An array that owns a Process for each offer on record, the last seen first. Each has the id 0,
 * and of the rest only its node, role, tags, groups, seen_at, lacks_key, offer_id and offer. */
GPtrArray *store_offers_list(Db *db, DulyTime now);
GPtrArray *store_offers_since(Db *db, DulyTime since);

/* Gives a process that was read from the store its offer. */
void store_offers_fill(Db *db, Process *process);
