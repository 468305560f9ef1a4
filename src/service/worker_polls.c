/* A worker's step: its leases are renewed, it claims what it can start, and it is told what to
 * stop. A poll never waits here. With nothing to tell, it says how long the server may hold it. */
#include "engine/claim.h"
#include "engine/presence.h"
#include "engine/recover.h"
#include "engine/step.h"
#include "kinds/secrets.h"
#include "service/workers.h"
#include "store/offers.h"
#include "store/worker_calls.h"

#define CAUSE_GONE "gone"

typedef struct {
    const Request *request;
    Process *worker;
    bool hands_out; /* it is a poll, not a heartbeat */
    Keyring *keyring;
    GPtrArray *claims;
    GHashTable *slots_used;
    json_t *calls, *stops;
    int64_t longest_us; /* after which its leases need renewing */
    DulyTime look_at;   /* when there may be news although the store has not changed */
} Poll;

static void poll_clear(Poll *poll)
{
    g_clear_pointer(&poll->worker, process_free);
    g_clear_pointer(&poll->keyring, keyring_free);
    g_clear_pointer(&poll->claims, g_ptr_array_unref);
    g_clear_pointer(&poll->slots_used, g_hash_table_unref);
    g_clear_pointer(&poll->calls, json_decref);
    g_clear_pointer(&poll->stops, json_decref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Poll, poll_clear)

static bool poll_begin(Poll *poll, const Request *request, GError **error)
{
    Turn *turn = request->turn;
    poll_clear(poll);
    *poll = (Poll){request, worker_find(request, error), .longest_us = HEARTBEAT_US,
                   .look_at = DULY_NEVER};
    if (!poll->worker)
        return false;
    poll->keyring = worker_keyring_new(request);
    poll->claims = worker_claims(turn->db, poll->worker);
    poll->slots_used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    poll->calls = json_array();
    poll->stops = json_array();
    for (guint i = 0; i < poll->claims->len; i++)
        claim_count_slot(poll->slots_used, ((const Claim *)poll->claims->pdata[i])->group, 1);
    const char *fingerprint = catalog_key_fingerprint(turn->catalog);
    poll->worker->lacks_key = fingerprint && !keyring_has(poll->keyring, fingerprint, NULL);
    poll->worker->draining |= json_member_is_true(request->input, "draining");
    store_offers_fill(turn->db, poll->worker);
    /* A token that is made anew under its name keeps its workers, and may be narrower. */
    return worker_check_offer(request, poll->worker, error);
}

/* How many more calls it takes now. */
static int64_t room_of(const Poll *poll)
{
    const json_t *limit = json_object_get(poll->request->input, "limit");
    if (poll->worker->draining)
        return 0;
    return json_is_integer(limit)
               ? MIN(json_integer_value(limit), INT32_MAX) - (int64_t)json_array_size(poll->calls)
               : INT32_MAX;
}

static GHashTable *set_of(const json_t *names)
{
    GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(names); i++)
        g_hash_table_add(set, (char *)json_string_value(json_array_get(names, i)));
    return set;
}

static void add_stop(Poll *poll, const char *name, const char *cause)
{
    json_array_append_new(poll->stops, json_pack("{ss ss}", "call", name, "cause", cause));
}

static void plan_for(Poll *poll, const Call *call)
{
    Turn *turn = poll->request->turn;
    DulyTime deadline = worker_call_deadline(turn, call);
    poll->longest_us = MIN(poll->longest_us, call->run->lease_us / RENEWALS_PER_LEASE);
    if (deadline > turn->now)
        poll->look_at = MIN(poll->look_at, deadline);
}

/* Only a request that has just arrived shows which calls the worker has. It is one that writes. */
static bool is_fresh(const Poll *poll)
{
    return !json_is_false(json_object_get(poll->request->input, "renew"));
}

/* A call that the worker does not list was in an answer that got lost, and is handed out again. But
 * if the worker has had it, its work may have begun, and must not begin twice. */
static bool hand_out_again(Poll *poll, const Claim *claim, Call *call)
{
    Turn *turn = poll->request->turn;
    if (call && !store_worker_calls_find(turn->db, claim->run_id).is_received &&
        secrets_resolve(call, poll->keyring, NULL))
        return json_array_append_new(poll->calls, worker_call_view(call)) == 0;
    if (is_fresh(poll)) {
        recover_give_up(turn, claim);
        store_worker_calls_remove(turn->db, claim->run_id);
        claim_count_slot(poll->slots_used, claim->group, -1);
    }
    return false;
}

static void note_receipt(Db *db, const Claim *claim)
{
    WorkerCall kept = store_worker_calls_find(db, claim->run_id);
    if (kept.is_received)
        return;
    kept.is_received = true;
    store_worker_calls_put(db, &kept);
}

/* A call whose job can no longer be read could not be finished, and so is to stop. */
static void review_claim(Poll *poll, const Claim *claim, bool is_listed, bool is_stopping)
{
    Turn *turn = poll->request->turn;
    g_autoptr(Call) call = worker_call_load(turn, claim->run_id, NULL);
    if (is_listed && is_fresh(poll))
        note_receipt(turn->db, claim);
    if (!is_listed && poll->hands_out && !hand_out_again(poll, claim, call))
        return;
    const char *cause = call ? worker_call_stop_cause(turn, call) : CAUSE_GONE;
    if (cause && !is_stopping)
        add_stop(poll, worker_call_name(claim->run_id, claim->token).text, cause);
    if (call)
        plan_for(poll, call);
}

static void review_claims(Poll *poll)
{
    const json_t *input = poll->request->input;
    g_autoptr(GHashTable) running = set_of(json_object_get(input, "running"));
    g_autoptr(GHashTable) stopping = set_of(json_object_get(input, "stopping"));
    for (guint i = 0; i < poll->claims->len; i++) {
        const Claim *claim = poll->claims->pdata[i];
        CallName name = worker_call_name(claim->run_id, claim->token);
        bool is_stopping = g_hash_table_contains(stopping, name.text);
        review_claim(poll, claim, g_hash_table_remove(running, name.text) || is_stopping,
                     is_stopping);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, running);
    for (void *name; g_hash_table_iter_next(&iterator, &name, NULL);)
        if (!g_hash_table_contains(stopping, name))
            add_stop(poll, name, CAUSE_GONE);
}

/* Whether claiming could change anything. It spares most looks the store's write lock. */
static bool may_find_work(Poll *poll)
{
    Turn *turn = poll->request->turn;
    if (room_of(poll) <= 0)
        return false;
    DulyTime wake_at = store_queue_next_events(turn->db).wake_at;
    if (wake_at <= turn->now)
        return true;
    poll->look_at = MIN(poll->look_at, wake_at);
    g_auto(GStrv) names = store_queue_lanes(turn->db);
    for (char **name = names; *name; name++) {
        g_auto(Lane) lane = lane_parse(*name);
        if (lane_fit(&lane, poll->worker, &turn->catalog->settings) == FIT_GOOD &&
            GPOINTER_TO_INT(g_hash_table_lookup(poll->slots_used, lane.group)) <
                catalog_group_slots(turn->catalog, lane.group, poll->worker->slots))
            return true;
    }
    return false;
}

static bool runs_any_handler(Executor *executor G_GNUC_UNUSED, const Lane *lane G_GNUC_UNUSED)
{
    return true;
}

static void claim_calls(Poll *poll)
{
    Turn *turn = poll->request->turn;
    g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func((GDestroyNotify)call_free);
    Claiming claiming = {&(EngineOptions){*poll->worker}, &(Executor){runs_any_handler},
                         poll->slots_used, .calls = calls, .most_calls = room_of(poll)};
    bool has_more = !claim_wake_runs(turn);
    claim_runs(turn, &claiming);
    for (guint i = 0; i < calls->len; i++) {
        if (worker_call_begin(turn, calls->pdata[i], poll->keyring)) {
            json_array_append_new(poll->calls, worker_call_view(calls->pdata[i]));
            plan_for(poll, calls->pdata[i]);
        }
    }
    turn->notify |= turn->db->wrote;
    if (has_more || claiming.unfinished || turn->db->wrote)
        poll->look_at = turn->now;
}

static json_t *view_poll(const Poll *poll)
{
    return json_pack("{sO sO sf}", "calls", poll->calls, "stop", poll->stops, "heartbeat_s",
                     (double)poll->longest_us / DULY_SECOND);
}

static json_t *view_long_poll(const Poll *poll)
{
    json_t *view = view_poll(poll);
    const json_t *wait = json_object_get(poll->request->input, "wait_s");
    int64_t wait_us = json_is_integer(wait) ? MIN(json_integer_value(wait), INT32_MAX) * DULY_SECOND
                                            : DULY_FOREVER;
    wait_us = MIN(wait_us, poll->longest_us);
    bool is_drained = poll->worker->draining && poll->claims->len == 0;
    if (json_array_size(poll->calls) + json_array_size(poll->stops) == 0 && wait_us > 0 &&
        !is_drained)
        json_object_set_new(
            view, "hold",
            json_pack("{sI sI s{sb}}", "longest_us", (json_int_t)wait_us, "look_in_us",
                      (json_int_t)MIN(poll->look_at - poll->request->turn->now, wait_us), "next",
                      "renew", false));
    return view;
}

static bool review(Poll *poll, const Request *request, bool hands_out, GError **error)
{
    if (!poll_begin(poll, request, error))
        return false;
    poll->hands_out = hands_out;
    review_claims(poll);
    return true;
}

json_t *workers_poll(const Request *request, GError **error)
{
    g_auto(Poll) poll = {request};
    if (!is_fresh(&poll)) {
        if (!review(&poll, request, true, error))
            return NULL;
        if (!may_find_work(&poll))
            return view_long_poll(&poll);
    }
    if (!request_begin_writing(request, error) || !review(&poll, request, true, error))
        return NULL;
    if (may_find_work(&poll))
        claim_calls(&poll);
    worker_renew(request->turn, poll.worker);
    return view_long_poll(&poll);
}

json_t *workers_heartbeat(const Request *request, GError **error)
{
    g_auto(Poll) poll = {0};
    if (!review(&poll, request, false, error))
        return NULL;
    request->turn->notify = json_member_is_true(request->input, "draining");
    worker_renew(request->turn, poll.worker);
    return view_poll(&poll);
}
