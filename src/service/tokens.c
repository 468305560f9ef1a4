/* Tokens, with which programs use the API. */
#include "base/duration.h"
#include "service/credentials.h"
#include "service/handlers.h"

#define TOKENS_MAX 1000
#define TOKEN_MAX_HANDLERS 100

static json_t *view_handlers(const Credential *token)
{
    if (!token->handlers)
        return json_null();
    json_t *list = json_array();
    g_auto(GStrv) globs = g_strsplit(token->handlers, "\n", -1);
    for (char **glob = globs; *glob; glob++)
        json_array_append_new(list, json_text(*glob));
    return list;
}

static json_t *view_token(const Credential *token, DulyTime now)
{
    return json_pack("{so so so so so so so sb}", "name", json_text(token->name), "role",
                     json_text(token->role), "handlers", view_handlers(token), "creator",
                     json_text(token->creator), "created_at", json_time(token->created_at),
                     "last_used_at", json_time(token->used_at), "expires_at",
                     json_time(token->expires_at), "expired", token->expires_at <= now);
}

json_t *tokens_list(const Request *request, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) tokens = store_credentials_list(request->turn->db, CREDENTIAL_TOKEN, NULL);
    json_t *views = json_array();
    for (guint i = 0; i < tokens->len; i++)
        json_array_append_new(views, view_token(tokens->pdata[i], request->turn->now));
    return views;
}

static bool check_new_name(Db *db, const char *name, GError **error)
{
    if (!g_regex_match_simple("^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}\\z", name, G_REGEX_RAW, 0))
        return error_set(error, DULY_ERROR_INVALID,
                         "a token's name is 1 to 64 ASCII letters, digits, \"_\", \".\" and \"-\", "
                         "and starts with neither of the last two");
    g_autoptr(GPtrArray) tokens = store_credentials_list(db, CREDENTIAL_TOKEN, NULL);
    for (guint i = 0; i < tokens->len; i++)
        if (g_str_equal(((const Credential *)tokens->pdata[i])->name, name))
            return error_set(error, DULY_ERROR_CONFLICT,
                             "there is a token \"%s\" already; revoke it, or choose another name",
                             name);
    return tokens->len < TOKENS_MAX ||
           error_set(error, DULY_ERROR_CONFLICT, "a store has at most %d tokens", TOKENS_MAX);
}

static bool read_expiry(const Request *request, DulyTime *expires_at, GError **error)
{
    const char *text = json_member_text(request->input, "expires");
    int64_t life_us = DULY_FOREVER;
    if (text && !g_str_equal(text, "never") && !duration_parse(text, &life_us, error)) {
        g_prefix_error(error, "--expires: ");
        return false;
    }
    *expires_at = time_add(request->turn->now, life_us);
    return life_us > 0 ||
           error_set(error, DULY_ERROR_INVALID, "--expires: give a duration above 0, or never");
}

static bool read_handlers(const Request *request, const char *role, char **joined, GError **error)
{
    const json_t *list = json_object_get(request->input, "handlers");
    const char *globs[TOKEN_MAX_HANDLERS + 1] = {NULL};
    if (!json_is_array(list))
        return true;
    if (!g_str_equal(role, ROLE_NAMES[ROLE_WORKER_TOKEN]))
        return error_set(error, DULY_ERROR_INVALID, "only a worker's token is limited to handlers");
    if (json_array_size(list) == 0 || json_array_size(list) > TOKEN_MAX_HANDLERS)
        return error_set(error, DULY_ERROR_INVALID, "a token is limited to 1 to %d handlers",
                         TOKEN_MAX_HANDLERS);
    for (size_t i = 0; i < json_array_size(list); i++) {
        globs[i] = json_string_value(json_array_get(list, i));
        if (!handlers_check_name(globs[i], error))
            return false;
    }
    *joined = g_strjoinv("\n", (char **)globs);
    return true;
}

/* The only result that has the "token" itself. */
json_t *tokens_create(const Request *request, GError **error)
{
    Turn *turn = request->turn;
    Credential token = {.kind = CREDENTIAL_TOKEN,
                        .name = (char *)json_member_text(request->input, "name"),
                        .role = (char *)request_role(request, true, error),
                        .creator = (char *)request->identity->name,
                        .created_at = turn->now};
    g_autofree char *handlers = NULL;
    if (!token.role || !read_expiry(request, &token.expires_at, error) ||
        !read_handlers(request, token.role, &handlers, error) ||
        !check_new_name(turn->db, token.name, error))
        return NULL;
    token.handlers = handlers;
    g_autofree char *secret = credential_issue(turn, token);
    json_t *view = view_token(&token, turn->now);
    json_object_set_new(view, "token", json_string(secret));
    if (g_str_equal(token.role, ROLE_NAMES[ROLE_TICK_TOKEN]))
        json_object_set_new(view, "triggers", triggers_view(request, secret));
    return view;
}

json_t *tokens_revoke(const Request *request, GError **error)
{
    Turn *turn = request->turn;
    const char *name = json_member_text(request->input, "name");
    g_autoptr(GPtrArray) tokens = store_credentials_list(turn->db, CREDENTIAL_TOKEN, name);
    if (tokens->len == 0) {
        error_set(error, DULY_ERROR_NOT_FOUND, "there is no token of that name");
        return NULL;
    }
    store_credentials_remove_named(turn->db, CREDENTIAL_TOKEN, name);
    return view_token(tokens->pdata[0], turn->now);
}
