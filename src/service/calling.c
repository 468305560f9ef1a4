/* Calling an operation: its role, its input, its transaction. */
#include "service/operations.h"

const char *const ROLE_NAMES[] = {"undeclared", "public", "tick",  "worker", "viewer",
                                  "operator",   "admin",  "local", NULL};

const Operation *operation_find(const char *name, GError **error)
{
    for (const Operation *operation = OPERATIONS; operation->name; operation++)
        if (g_str_equal(operation->name, name))
            return operation;
    error_set(error, DULY_ERROR_NOT_FOUND, "there is no operation \"%s\"", name);
    return NULL;
}

bool operation_admits(const Operation *operation, const Identity *identity, GError **error)
{
    if (operation->role == ROLE_UNDECLARED)
        return error_set(error, DULY_ERROR_FORBIDDEN, "%s declares no role", operation->name);
    bool is_narrow = operation->role == ROLE_TICK_TOKEN || operation->role == ROLE_WORKER_TOKEN;
    if (identity->role == operation->role ||
        identity->role >= (is_narrow ? ROLE_ADMIN : operation->role))
        return true;
    if (identity->role <= ROLE_PUBLIC)
        return error_set(error, DULY_ERROR_UNAUTHENTICATED,
                         "this needs a token or a session; `duly token create` makes a token");
    return error_set(error, DULY_ERROR_FORBIDDEN, "%s needs the role %s, and %s has the role %s",
                     operation->name, ROLE_NAMES[operation->role], identity->name,
                     ROLE_NAMES[identity->role]);
}

static Actor actor_of(const Service *service, const Identity *identity)
{
    if (identity->role != ROLE_LOCAL)
        return (Actor){identity->name, "api", *identity->address ? identity->address : NULL};
    if (service->followed_file)
        return (Actor){identity->name, "file", service->followed_file};
    if (service->is_embedded)
        return (Actor){identity->name, "library"};
    const char *sudo_user = g_getenv("SUDO_USER");
    return (Actor){identity->name, "cli", sudo_user && *sudo_user ? sudo_user : NULL};
}

bool request_begin_writing(const Request *request, GError **error)
{
    Turn *turn = request->turn;
    const Actor *actor = turn->actor;
    bool began = (!turn->db || turn_commit(turn, error)) &&
                 turn_begin(turn, &request->service->scheduler, DB_WRITE, error);
    turn->actor = actor;
    return began;
}

json_t *service_call_as(Service *service, const Identity *identity, const char *name,
                        const json_t *input, GError **error)
{
    const Operation *operation = operation_find(name, error);
    g_auto(Turn) turn = {0};
    if (!operation || !operation_admits(operation, identity, error) ||
        !parameters_check(operation->parameters, input, error) ||
        !turn_begin(&turn, &service->scheduler, operation->access, error))
        return NULL;
    Actor actor = actor_of(service, identity);
    turn.actor = &actor;
    turn.notify = true;
    g_autoptr(GError) refusal = NULL;
    Request request = {service, &turn, input, identity};
    g_autoptr(json_t) result = operation->function(&request, &refusal);
    if (result && operation->is_audited && turn.db && turn.db->wrote && !turn.is_audited)
        audit_note_request(&request, operation->name, result);

    /* After a failure of the store, what the operation found or missed means nothing. */
    if (turn.db && (result || turn.db->failure) && !turn_commit(&turn, error))
        return NULL;
    if (!result)
        g_propagate_error(error, g_steal_pointer(&refusal));
    return g_steal_pointer(&result);
}

json_t *service_call(Service *service, const char *name, const json_t *input, GError **error)
{
    if (service->remote)
        return remote_call(service->remote, name, input, error);
    Identity identity = {.role = ROLE_LOCAL};
    g_strlcpy(identity.name, service->actor, sizeof identity.name);
    return service_call_as(service, &identity, name, input, error);
}
