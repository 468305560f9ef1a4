/* Accounts. */
#include "service/attempts.h"
#include "service/credentials.h"
#include "service/passwords.h"

#include <string.h>

#define EMAIL_MAX_BYTES 254
#define USERS_MAX 10000

/* No space, control or invisible character, and nothing that a mail header would give a meaning. */
#define EMAIL_PART "[^\\p{C}\\p{Z}@<>()\\[\\],;:\\\\\"]+"

char *request_email(const Request *request, GError **error)
{
    const char *typed = json_member_text(request->input, "email");
    g_autofree char *email =
        typed && strlen(typed) <= EMAIL_MAX_BYTES ? email_canonical(typed) : NULL;
    if (email && strlen(email) <= EMAIL_MAX_BYTES &&
        g_regex_match_simple("^" EMAIL_PART "@" EMAIL_PART "\\z", email, 0, 0))
        return g_steal_pointer(&email);
    error_set(error, DULY_ERROR_INVALID,
              "an account goes by one bare e-mail address, such as ann@example.org, of at most %d "
              "bytes",
              EMAIL_MAX_BYTES);
    return NULL;
}

User *request_user(const Request *request, GError **error)
{
    g_autofree char *email = request_email(request, error);
    User *user = email ? store_users_find(request->turn->db, email) : NULL;
    if (email && !user)
        error_set(error, DULY_ERROR_NOT_FOUND, "there is no account %s; `duly user` lists them",
                  email);
    return user;
}

void user_log_out(Turn *turn, const User *user)
{
    store_credentials_remove_named(turn->db, CREDENTIAL_SESSION, user->email);
    store_credentials_remove_named(turn->db, CREDENTIAL_LINK, user->email);
}

void user_change_password(Turn *turn, User *user, char *hash)
{
    g_free(user->password_hash);
    user->password_hash = hash;
    user_log_out(turn, user);
    attempts_forgive(turn, user->email);
}

static json_t *view_user(const User *user)
{
    return json_pack("{so so sb so so}", "email", json_text(user->email), "role",
                     json_text(user->role), "has_password", user->password_hash != NULL,
                     "created_at", json_time(user->created_at), "last_login_at",
                     json_time(user->last_login_at));
}

json_t *users_list(const Request *request, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) users = store_users_list(request->turn->db);
    json_t *views = json_array();
    for (guint i = 0; i < users->len; i++)
        json_array_append_new(views, view_user(users->pdata[i]));
    return views;
}

bool user_check_is_new(Db *db, const char *email, GError **error)
{
    g_autoptr(User) existing = store_users_find(db, email);
    if (existing)
        return error_set(error, DULY_ERROR_CONFLICT,
                         "there is an account %s already; `duly user role` changes its role",
                         email);
    return store_users_count(db, NULL) < USERS_MAX ||
           error_set(error, DULY_ERROR_CONFLICT, "a store has at most %d accounts", USERS_MAX);
}

json_t *users_add(const Request *request, GError **error)
{
    g_autofree char *email = request_email(request, error);
    User user = {email, email ? (char *)request_role(request, false, error) : NULL,
                 .created_at = request->turn->now};
    if (!user.role || !user_check_is_new(request->turn->db, email, error))
        return NULL;
    user_log_out(request->turn, &user); /* a link may have been waiting to make this account */
    store_users_put(request->turn->db, &user);
    return view_user(&user);
}

/* Whoever has the store itself can always make another. */
static bool check_an_admin_stays(const Request *request, const User *leaving, GError **error)
{
    const char *admin = ROLE_NAMES[ROLE_ADMIN];
    return request->identity->role == ROLE_LOCAL || !g_str_equal(leaving->role, admin) ||
           store_users_count(request->turn->db, admin) > 1 ||
           error_set(error, DULY_ERROR_CONFLICT,
                     "%s is the last administrator; make another one first", leaving->email);
}

json_t *users_role(const Request *request, GError **error)
{
    g_autoptr(User) user = request_user(request, error);
    const char *role = user ? request_role(request, false, error) : NULL;
    if (!role)
        return NULL;
    if (g_str_equal(role, user->role))
        return view_user(user);
    if (!check_an_admin_stays(request, user, error))
        return NULL;
    run_set_text(&user->role, role);
    user_log_out(request->turn, user);
    store_users_put(request->turn->db, user);
    return view_user(user);
}

json_t *users_password(const Request *request, GError **error)
{
    const char *password = json_member_text(request->input, "password");
    g_autoptr(User) before = request_user(request, error);
    g_autofree char *hash = before && password_check_new(password, error)
                                ? password_hash(request, password, error)
                                : NULL;
    g_autoptr(User) user = hash ? request_user(request, error) : NULL;
    if (!user)
        return NULL;
    user_change_password(request->turn, user, g_steal_pointer(&hash));
    store_users_put(request->turn->db, user);
    return view_user(user);
}

json_t *users_logout(const Request *request, GError **error)
{
    g_autoptr(User) user = request_user(request, error);
    if (!user)
        return NULL;
    user_log_out(request->turn, user);
    return view_user(user);
}

json_t *users_remove(const Request *request, GError **error)
{
    g_autoptr(User) user = request_user(request, error);
    if (!user || !check_an_admin_stays(request, user, error))
        return NULL;
    user_log_out(request->turn, user);
    store_users_remove(request->turn->db, user->email);
    return view_user(user);
}
