/* Logging in with a password, and the sessions that come of it. */
#include "engine/audit.h"
#include "service/attempts.h"
#include "service/credentials.h"
#include "service/passwords.h"

#include <string.h>

/* One more ends the oldest. */
#define SESSIONS_PER_USER 50

static void make_room(Turn *turn, const User *user)
{
    g_autoptr(GPtrArray) sessions =
        store_credentials_list(turn->db, CREDENTIAL_SESSION, user->email);
    for (guint i = SESSIONS_PER_USER - 1; i < sessions->len; i++)
        store_credentials_remove(turn->db, ((const Credential *)sessions->pdata[i])->id);
}

static void note_as(Turn *turn, const char *name, const char *action, json_t *details)
{
    const Actor *stranger = turn->actor;
    turn->actor = &(Actor){name, stranger->via, stranger->origin};
    audit_note(turn, action, NULL, details);
    turn->actor = stranger;
}

json_t *session_open(const Request *request, User *user, const char *new_hash, const char *action)
{
    Turn *turn = request->turn;
    if (new_hash) {
        user_change_password(turn, user, g_strdup(new_hash));
        note_as(turn, user->email, "users.password", json_pack("{ss}", "email", user->email));
    }
    user->last_login_at = turn->now;
    store_users_put(turn->db, user);
    attempt_trust_address(turn, &(Attempt){user->email, request->identity->address});
    make_room(turn, user);
    g_autofree char *secret =
        credential_issue(turn, (Credential){.kind = CREDENTIAL_SESSION,
                                            .name = user->email,
                                            .role = user->role,
                                            .creator = (char *)request->identity->address,
                                            .used_at = turn->now,
                                            .expires_at = turn->now + SESSION_IDLE_US});
    note_as(turn, user->email, action, json_pack("{ss}", "role", user->role));
    return json_pack("{ss so ss ss}", "session", secret, "expires_at",
                     json_time(turn->now + SESSION_LIFE_US), "name", user->email, "role",
                     user->role);
}

/* The failure must be committed, though the operation fails. */
static void refuse(const Request *request, const User *user, GError **error)
{
    const Actor *asker = request->turn->actor;
    request->turn->actor = &(Actor){"stranger", asker->via, asker->origin};
    attempt_note_failure(request->turn, user ? user->email : NULL);
    request->turn->actor = asker;
    if (turn_commit(request->turn, error))
        error_set(error, DULY_ERROR_UNAUTHENTICATED, "the e-mail address or the password is wrong");
}

static bool check_input(const char *name, const char *password, const char *new_password,
                        GError **error)
{
    if (strlen(name) > IDENTITY_MAX_NAME)
        return error_set(error, DULY_ERROR_INVALID, "an address has at most %d bytes",
                         IDENTITY_MAX_NAME);
    return password_check(password, error) &&
           (!new_password || password_check_new(new_password, error));
}

/* It asks in a read first, so that a client past its limit never gets the write lock. */
static bool admit(const Request *request, const Attempt *attempt, GError **error)
{
    Turn *turn = request->turn;
    if (!attempt_is_allowed(turn, attempt, error) || !request_begin_writing(request, error) ||
        !attempt_is_allowed(turn, attempt, error))
        return false;
    attempt_count(turn, attempt);
    return true;
}

json_t *sessions_login(const Request *request, GError **error)
{
    const char *name = json_member_text(request->input, "name");
    const char *password = json_member_text(request->input, "password");
    const char *new_password = json_member_text(request->input, "new_password");
    if (!check_input(name, password, new_password, error))
        return NULL;
    g_autofree char *email = email_canonical(name);
    Attempt attempt = {email, request->identity->address};
    if (!admit(request, &attempt, error))
        return NULL;

    g_autoptr(User) tried = store_users_find(request->turn->db, email);
    bool matches;
    if (!password_verify(request, password, tried ? tried->password_hash : NULL, &matches, error))
        return NULL;
    g_autofree char *new_hash = NULL;
    if (matches && new_password && !(new_hash = password_hash(request, new_password, error)))
        return NULL;

    /* The account may have changed while the password was being hashed. */
    g_autoptr(User) user = store_users_find(request->turn->db, email);
    if (!matches || !tried || !user || g_strcmp0(user->password_hash, tried->password_hash) != 0) {
        refuse(request, user, error);
        return NULL;
    }
    attempt_refund(request->turn, &attempt);
    return session_open(request, user, new_hash, "sessions.login");
}

json_t *sessions_logout(const Request *request, GError **error G_GNUC_UNUSED)
{
    if (request->identity->session_id)
        store_credentials_remove(request->turn->db, request->identity->session_id);
    return json_object();
}

json_t *sessions_show(const Request *request, GError **error G_GNUC_UNUSED)
{
    const Identity *identity = request->identity;
    return json_pack("{so ss ss}", "name", json_text(identity->name), "role",
                     ROLE_NAMES[identity->role], "timezone",
                     request->turn->catalog->settings.timezone);
}

static json_t *view_session(const Request *request, const Credential *session)
{
    return json_pack("{sI so so so so so sb}", "id", (json_int_t)session->id, "email",
                     json_text(session->name), "address", json_text(session->creator), "created_at",
                     json_time(session->created_at), "last_used_at", json_time(session->used_at),
                     "expires_at", json_time(session->expires_at), "current",
                     session->id == request->identity->session_id);
}

json_t *sessions_list(const Request *request, GError **error)
{
    g_autoptr(User) user = NULL;
    if (json_member_text(request->input, "email") && !(user = request_user(request, error)))
        return NULL;
    g_autoptr(GPtrArray) sessions =
        store_credentials_list(request->turn->db, CREDENTIAL_SESSION, user ? user->email : NULL);
    json_t *views = json_array();
    for (guint i = 0; i < sessions->len; i++)
        if (((const Credential *)sessions->pdata[i])->expires_at > request->turn->now)
            json_array_append_new(views, view_session(request, sessions->pdata[i]));
    return views;
}

json_t *sessions_revoke(const Request *request, GError **error)
{
    Db *db = request->turn->db;
    int64_t id = json_member_integer(request->input, "session_id");
    g_autoptr(Credential) session = store_credentials_find_by_id(db, id);
    if (!session || session->kind != CREDENTIAL_SESSION) {
        error_set(error, DULY_ERROR_NOT_FOUND, "there is no session %" G_GINT64_FORMAT, id);
        return NULL;
    }
    store_credentials_remove(db, id);
    audit_note(request->turn, "sessions.revoke", NULL,
               json_pack("{ss sI}", "email", session->name, "session_id", (json_int_t)id));
    return view_session(request, session);
}
