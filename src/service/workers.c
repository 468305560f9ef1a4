/* A worker's coming and going. */
#include "service/workers.h"

#include "base/random.h"
#include "engine/presence.h"
#include "engine/recover.h"
#include "service/handlers.h"
#include "service/node.h"
#include "store/credentials.h"
#include "store/offers.h"
#include "store/worker_calls.h"

#define WORKERS_MAX 1000
#define WORKER_MAX_SLOTS 1000
#define WORKER_MAX_LABELS 100

/* Keeps a worker from taking the name, and so the slots and the runs, of another kind of node. */
#define WORKER_NODE_PREFIX "worker:"

/* No Neighbours have this place, so only a worker's leases show whether it is there. */
#define WORKER_PLACE "api"

/* JavaScript reads no more of an integer. */
#define ID_BITS 52

Process *worker_find(const Request *request, GError **error)
{
    int64_t id = json_member_integer(request->input, "worker");
    Process *worker = store_processes_find(request->turn->db, id);
    if (worker && worker->role == ROLE_WORKER && g_str_equal(worker->host, request->identity->name))
        return worker;
    g_clear_pointer(&worker, process_free);
    error_set(error, DULY_ERROR_NOT_FOUND,
              "this token has no worker %" G_GINT64_FORMAT "; register again", id);
    return NULL;
}

void worker_renew(Turn *turn, Process *worker)
{
    worker->seen_at = turn->now;
    store_processes_put(turn->db, worker);
}

GPtrArray *worker_claims(Db *db, const Process *worker)
{
    GPtrArray *claims = store_queue_claims(db);
    for (guint i = claims->len; i-- > 0;)
        if (((const Claim *)claims->pdata[i])->process_id != worker->id)
            g_ptr_array_remove_index(claims, i);
    return claims;
}

Keyring *worker_keyring_new(const Request *request)
{
    const Home *home = request->service->home;
    return keyring_new(home->folder, home->store_owner);
}

static bool matches_any(char *const *globs, const char *name)
{
    while (*globs && !g_pattern_match_simple(*globs, name))
        globs++;
    return *globs;
}

bool worker_check_offer(const Request *request, const Process *worker, GError **error)
{
    int64_t token_id = request->identity->token_id;
    if (!token_id)
        return true;
    g_autoptr(Credential) token = store_credentials_find_by_id(request->turn->db, token_id);
    if (!token)
        return error_set(error, DULY_ERROR_UNAUTHENTICATED, "the token has been revoked");
    g_auto(GStrv) globs = token->handlers ? g_strsplit(token->handlers, "\n", -1) : NULL;
    const char *name;
    json_t *description;
    json_object_foreach(worker->offer.handlers, name, description)
        if (globs && !matches_any(globs, name))
            return error_set(error, DULY_ERROR_FORBIDDEN, "%s may not offer the handler \"%s\"",
                             request->identity->name, name);
    return true;
}

static bool read_handlers(const json_t *list, Offer *offer, GError **error)
{
    if (json_array_size(list) == 0 || json_array_size(list) > OFFER_MAX_HANDLERS)
        return error_set(error, DULY_ERROR_INVALID, "a worker offers 1 to %d handlers",
                         OFFER_MAX_HANDLERS);
    offer->handlers = json_object();
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *handler = json_array_get(list, i);
        if (!handlers_offer(offer->handlers, json_member_text(handler, "name"),
                            json_member_text(handler, "description"), error)) {
            g_prefix_error(error, "handlers[%zu]: ", i);
            return false;
        }
    }
    return true;
}

static bool read_labels(const json_t *list, const char *what, char **joined, GError **error)
{
    const char *names[WORKER_MAX_LABELS + 1] = {NULL};
    if (json_array_size(list) > WORKER_MAX_LABELS)
        return error_set(error, DULY_ERROR_INVALID, "a worker has at most %d %ss",
                         WORKER_MAX_LABELS, what);
    for (size_t i = 0; i < json_array_size(list); i++)
        names[i] = json_string_value(json_array_get(list, i));
    *joined = node_join_names(what, names, error);
    return *joined;
}

static bool read_worker(const json_t *input, Process *worker, GError **error)
{
    const char *name = json_member_text(input, "name");
    const json_t *slots = json_object_get(input, "slots");
    worker->node = g_strconcat(WORKER_NODE_PREFIX, name, NULL);
    worker->slots = json_is_integer(slots) ? json_integer_value(slots) : 1;
    if (worker->slots < 1 || worker->slots > WORKER_MAX_SLOTS)
        return error_set(error, DULY_ERROR_INVALID, "`slots` is from 1 to %d", WORKER_MAX_SLOTS);
    return node_check_name("worker", name, error) &&
           read_labels(json_object_get(input, "tags"), "tag", &worker->tags, error) &&
           read_labels(json_object_get(input, "groups"), "group", &worker->groups, error) &&
           read_handlers(json_object_get(input, "handlers"), &worker->offer, error);
}

/* A worker that keeps crashing must not shut itself out, so its earlier selves make way. */
static bool make_room(Turn *turn, const Process *worker, GError **error)
{
    g_autoptr(GPtrArray) processes = store_processes_list(turn->db);
    const Process *stalest = NULL;
    int count = 0;
    for (guint i = 0; i < processes->len; i++) {
        const Process *other = processes->pdata[i];
        count += other->role == ROLE_WORKER;
        if (other->role == ROLE_WORKER && g_str_equal(other->host, worker->host) &&
            (!stalest || other->seen_at < stalest->seen_at))
            stalest = other;
    }
    if (count < WORKERS_MAX)
        return true;
    g_autoptr(GPtrArray) claims = stalest ? worker_claims(turn->db, stalest) : NULL;
    if (!claims || claims->len > 0 || process_is_live(turn, stalest))
        return error_set(error, DULY_ERROR_CONFLICT, "a store has at most %d workers", WORKERS_MAX);
    store_processes_remove(turn->db, stalest->id);
    return true;
}

json_t *workers_register(const Request *request, GError **error)
{
    Turn *turn = request->turn;
    g_autoptr(Process) worker =
        process_copy(&(Process){.role = ROLE_WORKER,
                                .host = (char *)request->identity->name,
                                .place = WORKER_PLACE,
                                .pid = json_member_integer(request->input, "pid"),
                                .started_at = turn->now,
                                .seen_at = turn->now});
    if (!read_worker(request->input, worker, error) ||
        !worker_check_offer(request, worker, error) || !make_room(turn, worker, error))
        return NULL;
    worker->id = random_id(ID_BITS, error);
    if (!worker->id)
        return NULL;
    worker->offer_id = offer_id_of(worker);
    store_offers_put(turn->db, worker);
    store_processes_put(turn->db, worker);
    store_worker_calls_prune(turn->db);
    return json_pack("{sI ss}", "worker", (json_int_t)worker->id, "node", worker->node);
}

json_t *workers_leave(const Request *request, GError **error)
{
    Turn *turn = request->turn;
    g_autoptr(Process) worker = worker_find(request, error);
    if (!worker)
        return NULL;
    g_autoptr(GPtrArray) claims = worker_claims(turn->db, worker);
    for (guint i = 0; i < claims->len; i++)
        recover_give_up(turn, claims->pdata[i]);
    store_processes_remove(turn->db, worker->id);
    store_worker_calls_prune(turn->db);
    return json_pack("{si}", "abandoned", (int)claims->len);
}
