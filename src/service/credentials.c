/* Making secrets, and knowing them again. */
#include "service/credentials.h"

#include "base/random.h"
#include "base/text.h"

#include <string.h>

/* Lets scanners of repositories and logs tell what they have found. */
#define SECRET_PREFIX "duly_"
#define SECRET_BYTES 32

/* A use is written down only if the last one on record is this old, so that reads stay reads. */
#define USE_PRECISION_US (10 * DULY_MINUTE)

/* A secret is too random to be guessed, so its hash needs neither salt nor slowness. */
static char *hash_secret(const char *secret)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
}

char *credential_issue(Turn *turn, Credential credential)
{
    guchar bytes[SECRET_BYTES] = {0};
    g_autoptr(GError) error = NULL;
    if (!random_fill(bytes, sizeof bytes, &error))
        db_fail(turn->db, DULY_ERROR_UNAVAILABLE, "%s", error->message);
    GString *secret = g_string_new(SECRET_PREFIX);
    for (size_t i = 0; i < sizeof bytes; i++)
        g_string_append_printf(secret, "%02x", bytes[i]);
    g_autofree char *hash = hash_secret(secret->str);
    credential.hash = hash;
    credential.id = turn_take_ticket(turn);
    credential.created_at = turn->now;
    store_credentials_add(turn->db, &credential);
    return g_string_free(secret, FALSE);
}

Credential *credential_find(Db *db, CredentialKind kind, const char *secret)
{
    if (!secret || strlen(secret) != strlen(SECRET_PREFIX) + 2 * SECRET_BYTES)
        return NULL;
    g_autofree char *hash = hash_secret(secret);
    g_autoptr(Credential) credential = store_credentials_find(db, hash);
    return credential && credential->kind == kind ? g_steal_pointer(&credential) : NULL;
}

/* If the store is busy, a later use will do. */
static void note_use(Db *db, Credential *credential)
{
    int64_t patience_us = db->patience_us;
    db->patience_us = 0;
    if (db_begin(db, DB_WRITE, &credential->used_at, NULL)) {
        if (credential->kind == CREDENTIAL_SESSION)
            credential->expires_at = MIN(credential->used_at + SESSION_IDLE_US,
                                         credential->created_at + SESSION_LIFE_US);
        store_credentials_save_use(db, credential);
        db_commit(db, false, NULL);
    }
    db->patience_us = patience_us;
}

/* Not in a Turn, which may wait to take requests from SQL. */
static bool check(Db *db, CredentialKind kind, const char *secret, Identity *identity,
                  GError **error)
{
    DulyTime now;
    if (!db_begin(db, DB_READ, &now, error))
        return false;
    g_autoptr(Credential) credential = credential_find(db, kind, secret);
    if (!db_commit(db, false, error))
        return false;
    bool is_token = kind == CREDENTIAL_TOKEN;
    if (!credential || credential->expires_at <= now)
        return error_set(error, DULY_ERROR_UNAUTHENTICATED, "%s",
                         !is_token    ? "the session has ended; log in again"
                         : credential ? "the token has expired"
                                      : "the token is not known, or has been revoked");
    g_snprintf(identity->name, sizeof identity->name, "%s%s", is_token ? "token:" : "",
               credential->name);
    identity->role = MAX(text_index(credential->role, ROLE_NAMES), ROLE_UNDECLARED);
    identity->session_id = is_token ? 0 : credential->id;
    identity->token_id = is_token ? credential->id : 0;
    if (ABS(now - credential->used_at) >= USE_PRECISION_US)
        note_use(db, credential);
    return true;
}

bool access_check_token(Service *service, const char *secret, Identity *identity, GError **error)
{
    return check(service->scheduler.db, CREDENTIAL_TOKEN, secret, identity, error);
}

bool access_check_session(Service *service, const char *secret, Identity *identity, GError **error)
{
    return check(service->scheduler.db, CREDENTIAL_SESSION, secret, identity, error);
}

const char *request_role(const Request *request, bool is_for_token, GError **error)
{
    const char *typed = json_member_text(request->input, "role");
    for (Role role = is_for_token ? ROLE_TICK_TOKEN : ROLE_VIEWER; role <= ROLE_ADMIN; role++)
        if (g_ascii_strcasecmp(typed, ROLE_NAMES[role]) == 0)
            return ROLE_NAMES[role];
    g_autofree char *shown = g_utf8_make_valid(typed, (gssize)strnlen(typed, IDENTITY_MAX_NAME));
    error_set(error, DULY_ERROR_INVALID, "the role \"%s\" is not %s", shown,
              is_for_token ? "viewer, operator, admin, tick or worker"
                           : "viewer, operator or admin");
    return NULL;
}
