#include "kinds/http/headers.h"

#include "kinds/facts.h"
#include "kinds/http/client.h"
#include "kinds/secrets.h"

/* Any other might be a key, whether or not it is written as a secret. */
static const char *const HARMLESS_HEADERS[] = {"Accept", "Accept-Language", "Content-Type",
                                               "User-Agent"};

static bool is_harmless(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(HARMLESS_HEADERS); i++)
        if (g_ascii_strcasecmp(name, HARMLESS_HEADERS[i]) == 0)
            return true;
    return false;
}

static bool add_checked(GPtrArray *headers, const char *name, const char *value, GError **error)
{
    if (!http_is_header_value(value))
        return error_set(error, DULY_ERROR_INVALID,
                         "The value for the header %s has a line break or a control character",
                         name);
    http_headers_add(headers, name, value);
    return true;
}

/* A cursor is checked when it comes, and the other facts are Duly's own. */
static void add_fact(void *headers, const Fact *fact)
{
    if (*fact->value)
        add_checked(headers, fact->header, fact->value, NULL);
}

static bool add_jobs_own(GPtrArray *headers, const Call *call, bool is_own_origin, bool has_body,
                         GError **error)
{
    const HttpJob *http = &call->job->http;
    bool has_type = false;
    const char *name = NULL;
    json_t *given = NULL;
    json_object_foreach((json_t *)http->headers, name, given) {
        TextOrSecret value = text_or_secret(given);
        if (!is_own_origin && (value.secret || !is_harmless(name)))
            continue;
        if (!add_checked(headers, name, secrets_text(call, value), error))
            return false;
        has_type |= g_ascii_strcasecmp(name, "Content-Type") == 0;
    }
    if (has_body && http->json && !has_type)
        http_headers_add(headers, "Content-Type", "application/json");
    return true;
}

static bool add_authorization(GPtrArray *headers, Call *call, const char *token, GError **error)
{
    const HttpAuth *auth = &call->job->http.auth;
    const char *bearer = token ? token : secrets_text(call, auth->bearer);
    const char *user = secrets_text(call, auth->user);
    if (!bearer && !user)
        return true;
    g_autofree char *credentials =
        bearer ? g_strdup(bearer)
               : http_basic_credentials(user, secrets_text(call, auth->password));
    call_conceal(call, credentials);
    g_autofree char *value = g_strconcat(bearer ? "Bearer " : "Basic ", credentials, NULL);
    return add_checked(headers, "Authorization", value, error);
}

GPtrArray *headers_for_call(Call *call, const char *token, bool is_own_origin, bool has_body,
                            GError **error)
{
    g_autoptr(GPtrArray) headers = g_ptr_array_new_full(16, g_free);
    facts_each(call, add_fact, headers);
    if (!add_jobs_own(headers, call, is_own_origin, has_body, error) ||
        (is_own_origin && !add_authorization(headers, call, token, error)))
        return NULL;
    return g_steal_pointer(&headers);
}
