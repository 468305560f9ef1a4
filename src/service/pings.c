/* The secret addresses of `ping` jobs, and what arrives at them. */
#include "engine/pings.h"
#include "base/random.h"
#include "base/text.h"
#include "engine/call.h"
#include "service/views.h"
#include "store/watches.h"

#define TOKEN_BYTES 18

static char *new_token(GError **error)
{
    guchar bytes[TOKEN_BYTES];
    if (!random_fill(bytes, sizeof bytes, error))
        return NULL;
    return g_strdelimit(g_strdelimit(g_base64_encode(bytes, sizeof bytes), "+", '-'), "/", '_');
}

/* Makes the job's address if it has none, or with "renew". */
json_t *pings_address(const Request *request, GError **error)
{
    Turn *turn = request->turn;
    g_autoptr(JobRecord) record = request_job(request, error);
    g_autoptr(Job) job = record ? turn_parse_job(turn, record, error) : NULL;
    if (!job)
        return NULL;
    if (!job->is_ping) {
        error_set(error, DULY_ERROR_INVALID, "job \"%s\" is not a ping", job->name);
        return NULL;
    }
    g_autofree char *token = json_member_is_true(request->input, "renew")
                                 ? NULL
                                 : store_pings_token(turn->db, job->name);
    if (!token) {
        if (!(token = new_token(error)))
            return NULL;
        store_pings_put(turn->db, job->name, token);
    }
    g_autofree char *base = request_public_url(request);
    return json_pack("{ss so}", "job", job->name, "url", json_sprintf("%s/ping/%s", base, token));
}

/* Whoever has the address learns only that it was heard. */
json_t *pings_report(const Request *request, GError **error)
{
    static const char *const signals[] = {"success", "start", "fail", NULL};
    Turn *turn = request->turn;
    const char *token = json_member_text(request->input, "token");
    const char *word = json_member_text(request->input, "signal");
    const char *text = json_member_text(request->input, "message");
    int signal = word ? text_index(word, signals) : PING_SUCCESS;
    g_autofree char *name = store_pings_job(turn->db, token ? token : "");
    g_autoptr(JobRecord) record = name ? store_jobs_find(turn->db, name) : NULL;
    if (!record || signal < 0) {
        error_set(error, DULY_ERROR_NOT_FOUND, "there is no such ping");
        return NULL;
    }
    g_autofree char *message =
        text && *text ? g_utf8_make_valid(text, (gssize)strnlen(text, CALL_MAX_TEXT)) : NULL;
    g_autoptr(Run) run = pings_hear(turn, record, signal, message, error);
    return run ? json_pack("{sb}", "heard", true) : NULL;
}
