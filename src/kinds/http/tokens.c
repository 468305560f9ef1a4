#include "kinds/http/tokens.h"

#include "model/job.h"

#define MAX_REPLY_BYTES (INT64_C(1) << 20)

/* For a token whose server does not say. */
#define ASSUMED_LIFE_S 300.0
#define LONGEST_LIFE_S 86400.0

/* A token is given up this long before its end, or at half its life if that is later. */
#define MARGIN_US (30 * DULY_SECOND)

struct Tokens {
    HttpClient *client;
    GHashTable *by_grant; /* by a hash of all that is sent for it */
};

struct Token {
    char *text; /* or NULL */
    int64_t asked_us, expires_us;
    HttpTransfer *transfer;
    GQueue waiters;
};

static void token_free(void *data)
{
    g_free(((Token *)data)->text);
    g_free(data);
}

Tokens *tokens_new(HttpClient *client)
{
    Tokens tokens = {client, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, token_free)};
    return g_memdup2(&tokens, sizeof tokens);
}

void tokens_free(Tokens *tokens)
{
    g_hash_table_unref(tokens->by_grant);
    g_free(tokens);
}

static bool is_client_in_body(const TokenGrant *grant)
{
    return grant->client_in_body || !grant->client_secret;
}

/* RFC 6749, 2.3.1: each part is encoded as in a form first. */
char *token_grant_credentials(const TokenGrant *grant)
{
    if (is_client_in_body(grant))
        return NULL;
    g_autofree char *id = g_uri_escape_string(grant->client_id, NULL, FALSE);
    g_autofree char *secret = g_uri_escape_string(grant->client_secret, NULL, FALSE);
    return http_basic_credentials(id, secret);
}

static void add_field(GString *form, const char *name, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(form, "%s%s=", form->len ? "&" : "", name);
    g_string_append_uri_escaped(form, value, NULL, FALSE);
}

static char *make_form(const TokenGrant *grant, bool with_client)
{
    GString *form = g_string_new(NULL);
    add_field(form, "grant_type", grant->user ? "password" : "client_credentials");
    add_field(form, "username", grant->user);
    add_field(form, "password", grant->password);
    add_field(form, "scope", grant->scope);
    add_field(form, "client_id", with_client ? grant->client_id : NULL);
    add_field(form, "client_secret", with_client ? grant->client_secret : NULL);
    return g_string_free(form, FALSE);
}

static char *hash_grant(const TokenGrant *grant)
{
    g_autofree char *form = make_form(grant, true);
    g_autoptr(GString) all = g_string_new(form);
    add_field(all, "url", grant->url);
    add_field(all, "ca_file", grant->route.ca_file);
    add_field(all, "proxy", grant->route.proxy);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all->str, -1);
}

/* Some servers give the number as text. */
static int64_t usable_life_us(const json_t *answer)
{
    const json_t *given = json_object_get(answer, "expires_in");
    double life_s = json_is_number(given) ? json_number_value(given)
                    : json_is_string(given)
                        ? (double)g_ascii_strtoll(json_string_value(given), NULL, 10)
                        : ASSUMED_LIFE_S;
    int64_t life_us = (int64_t)(CLAMP(life_s, 0, LONGEST_LIFE_S) * DULY_SECOND);
    return life_us - MIN(MARGIN_US, life_us / 2);
}

/* Returns why there is no token, or NULL. */
static char *take_reply(Token *token, const HttpReply *reply)
{
    if (reply->failure)
        return g_strdup(reply->failure);
    g_autoptr(json_t) answer = json_loadb(reply->body->str, reply->body->len, 0, NULL);
    const char *text = json_member_text(answer, "access_token");
    if (reply->status / 100 == 2 && text && *text && http_is_header_value(text)) {
        token->text = g_strdup(text);
        token->expires_us = token->asked_us + usable_life_us(answer);
        return NULL;
    }
    const char *code = json_member_text(answer, "error");
    const char *description = json_member_text(answer, "error_description");
    return g_strdup_printf("HTTP %d, %s%s%s", reply->status,
                           code ? code : "with no usable access_token", description ? ": " : "",
                           description ? description : "");
}

static void on_reply(void *context, const HttpReply *reply)
{
    Token *token = context;
    token->transfer = NULL;
    g_autofree char *failure = take_reply(token, reply);
    for (TokenWaiter *waiter; (waiter = g_queue_pop_head(&token->waiters));) {
        waiter->awaited = NULL;
        waiter->done(waiter->context, token->text, failure);
    }
}

static void ask(Tokens *tokens, Token *token, const TokenGrant *grant)
{
    g_autofree char *form = make_form(grant, is_client_in_body(grant));
    g_autofree char *credentials = token_grant_credentials(grant);
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    http_headers_add(headers, "Accept", "application/json");
    if (credentials)
        g_ptr_array_add(headers, g_strconcat("Authorization: Basic ", credentials, NULL));
    g_clear_pointer(&token->text, g_free);
    token->asked_us = g_get_monotonic_time();
    token->transfer = http_client_send(
        tokens->client, &(HttpRequest){grant->url, "POST", headers, form, grant->route,
                                       MAX_REPLY_BYTES, .done = on_reply, .context = token});
}

static gboolean is_spent(void *hash G_GNUC_UNUSED, void *data, void *context G_GNUC_UNUSED)
{
    const Token *token = data;
    return !token->transfer && (!token->text || g_get_monotonic_time() >= token->expires_us);
}

const char *tokens_get(Tokens *tokens, const TokenGrant *grant, const char *refused,
                       TokenWaiter *waiter)
{
    g_autofree char *hash = hash_grant(grant);
    Token *token = g_hash_table_lookup(tokens->by_grant, hash);
    if (token && token->text && !is_spent(hash, token, NULL) &&
        g_strcmp0(token->text, refused) != 0)
        return token->text;
    if (!token) {
        g_hash_table_foreach_remove(tokens->by_grant, is_spent, NULL);
        token = g_new0(Token, 1);
        g_hash_table_insert(tokens->by_grant, g_steal_pointer(&hash), token);
    }
    if (!token->transfer)
        ask(tokens, token, grant);
    waiter->awaited = token;
    g_queue_push_tail(&token->waiters, waiter);
    return NULL;
}

void token_waiter_leave(TokenWaiter *waiter)
{
    Token *token = g_steal_pointer(&waiter->awaited);
    if (token && g_queue_remove(&token->waiters, waiter) && token->waiters.length == 0)
        g_clear_pointer(&token->transfer, http_transfer_cancel);
}
