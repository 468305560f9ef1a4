/* The application's own calls on the store. */
#include "lib/errors.h"
#include "lib/process.h"
#include "service/files.h"

typedef struct {
    Duly *duly;
    GError *failure;
} Session;

/* If it returns true, `duly->service` is the caller's until session_end, or NULL after a failure.
 */
static bool session_begin(Session *session, Duly *duly, DulyError *error)
{
    *session = (Session){duly};
    if (!process_begin_call(error))
        return false;
    g_mutex_lock(&duly->service_lock);
    if (duly->service && !service_is_in_place(duly->service))
        g_clear_pointer(&duly->service, service_free);
    if (!duly->service)
        duly->service = instance_open_store(duly, &session->failure);
    return true;
}

static bool session_end(Session *session, DulyError *error)
{
    bool succeeded = !session->failure || errors_pass(error, session->failure);
    g_clear_error(&session->failure);
    g_mutex_unlock(&session->duly->service_lock);
    process_end_call();
    return succeeded;
}

static bool check_flags(unsigned flags, unsigned known, GError **error)
{
    return !(flags & ~known) ||
           error_set(error, DULY_ERROR_INVALID, "the flags %#x mean nothing here", flags & ~known);
}

static void put_jobs(Service *service, const char *source, const char *text, unsigned flags,
                     GError **error)
{
    ApplyOptions options = {
        .prune = flags & DULY_PRUNE, .dry_run = flags & DULY_DRY_RUN, .text = text};
    g_autoptr(json_t) result =
        files_apply(service, (const char *[]){source, NULL}, &options, error);
    if (!result || json_member_is_true(result, "valid"))
        return;
    g_autoptr(GString) message = g_string_new(NULL);
    const json_t *problems = json_object_get(result, "problems");
    for (size_t i = 0; i < json_array_size(problems); i++) {
        const json_t *problem = json_array_get(problems, i);
        if (g_str_equal(json_member_text(problem, "severity"), "error"))
            g_string_append_printf(message, "%s%s", message->len ? "\n" : "",
                                   json_member_text(problem, "text"));
    }
    error_set(error, DULY_ERROR_INVALID, "%s", message->str);
}

bool duly_put_jobs(Duly *duly, const char *source, const char *text, unsigned flags,
                   DulyError *error)
{
    Session session;
    if (!session_begin(&session, duly, error))
        return false;
    if (duly->service && check_flags(flags, DULY_PRUNE | DULY_DRY_RUN, &session.failure))
        put_jobs(duly->service, source, text, flags, &session.failure);
    return session_end(&session, error);
}

int64_t duly_trigger(Duly *duly, const char *job, unsigned flags, DulyError *error)
{
    Session session;
    if (!session_begin(&session, duly, error))
        return -1;
    int64_t id = -1;
    if (duly->service && check_flags(flags, DULY_DRY_RUN, &session.failure)) {
        g_autoptr(json_t) input =
            json_pack("{so sb}", "job", json_text(job), "dry_run", flags != 0);
        g_autoptr(json_t) runs = service_call(duly->service, "jobs.run", input, &session.failure);
        id = json_member_integer(json_array_get(runs, 0), "id");
    }
    return session_end(&session, error) ? id : -1;
}

static char *call(Service *service, const char *operation, const char *text, GError **error)
{
    json_error_t fault;
    g_autoptr(json_t) input = json_loads(text ? text : "{}", JSON_REJECT_DUPLICATES, &fault);
    if (!json_is_object(input)) {
        error_set(error, DULY_ERROR_INVALID, "the input is not a JSON object%s%s",
                  input ? "" : ": ", input ? "" : fault.text);
        return NULL;
    }
    g_autoptr(json_t) result = service_call(service, operation, input, error);
    return result ? json_to_text(result) : NULL;
}

char *duly_call(Duly *duly, const char *operation, const char *input, DulyError *error)
{
    Session session;
    if (!session_begin(&session, duly, error))
        return NULL;
    char *result = duly->service ? call(duly->service, operation, input, &session.failure) : NULL;
    session_end(&session, error);
    return result;
}

void duly_free(char *text)
{
    g_free(text);
}
