/* Workers: applications that carry out handlers through the API. A worker is a Process like any
 * other, whose steps these operations take for it. Nothing of it stays in memory between requests.
 */
#pragma once

#include "engine/call.h"
#include "kinds/keyring.h"
#include "service/operation.h"
#include "store/nodes.h"
#include "store/queue.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Call, call_free)

/* workers.c */

/* The input's "worker", if it is the asker's; else DULY_ERROR_NOT_FOUND. */
Process *worker_find(const Request *request, GError **error);

/* Whether the asker's token may offer all of the worker's handlers; else DULY_ERROR_FORBIDDEN. */
bool worker_check_offer(const Request *request, const Process *worker, GError **error);

/* Its leases count from now. */
void worker_renew(Turn *turn, Process *worker);

/* An array that owns the worker's Claims. */
GPtrArray *worker_claims(Db *db, const Process *worker);

Keyring *worker_keyring_new(const Request *request);

/* worker_calls.c */

/* What the worker calls a claim. */
typedef struct {
    char text[48];
} CallName;

CallName worker_call_name(int64_t run_id, int64_t token);

/* For a call that has just been claimed. Returns false if it has failed at once. */
bool worker_call_begin(Turn *turn, Call *call, Keyring *keyring);

/* A running run's call, as far as it has been stored. */
Call *worker_call_load(Turn *turn, int64_t run_id, GError **error);

/* What the worker needs to carry it out. Its secrets must have been resolved. */
json_t *worker_call_view(const Call *call);

/* When it times out, or DULY_NEVER. */
DulyTime worker_call_deadline(Turn *turn, const Call *call);

/* Why the worker is to stop it: "cancelled", "timed_out" or NULL. */
const char *worker_call_stop_cause(Turn *turn, const Call *call);
