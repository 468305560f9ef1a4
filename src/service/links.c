/* One-time links. One that has a `role` makes the first administrator; the others let an account
 * in. An account has one link at a time. */
#include "engine/audit.h"
#include "service/credentials.h"
#include "service/passwords.h"

#define LINK_LIFE_US (15 * DULY_MINUTE)

#define MESSAGE_LINK_IS_SPENT "the link has been used or has expired; `duly login` makes a new one"

#define ADMIN (ROLE_NAMES[ROLE_ADMIN])

static char *only_admin(Db *db, GError **error)
{
    g_autoptr(GPtrArray) users = store_users_list(db);
    bool is_alone = store_users_count(db, ADMIN) == 1;
    for (guint i = 0; is_alone && i < users->len; i++)
        if (g_str_equal(((const User *)users->pdata[i])->role, ADMIN))
            return g_strdup(((const User *)users->pdata[i])->email);
    error_set(error, DULY_ERROR_INVALID,
              "there are several administrators, so name one: `duly login EMAIL`");
    return NULL;
}

/* "" is whoever opens the link. */
static char *choose_email(const Request *request, bool has_admin, GError **error)
{
    if (!json_member_text(request->input, "email"))
        return has_admin ? only_admin(request->turn->db, error) : g_strdup("");
    if (!has_admin)
        return request_email(request, error);
    g_autoptr(User) user = request_user(request, error);
    return user ? g_strdup(user->email) : NULL;
}

static json_t *view_link(const Credential *link, const User *user)
{
    return json_pack("{ss? sb sb so}", "email", *link->name ? link->name : NULL, "makes_admin",
                     link->role != NULL, "has_password", user && user->password_hash, "expires_at",
                     json_time(link->expires_at));
}

json_t *links_create(const Request *request, GError **error)
{
    Turn *turn = request->turn;
    g_autofree char *email = choose_email(request, store_users_count(turn->db, ADMIN) > 0, error);
    if (!email)
        return NULL;
    g_autoptr(User) user = store_users_find(turn->db, email);
    Credential link = {.kind = CREDENTIAL_LINK,
                       .name = email,
                       .role = user ? NULL : (char *)ADMIN,
                       .creator = (char *)request->identity->name,
                       .expires_at = turn->now + LINK_LIFE_US};
    store_credentials_remove_named(turn->db, CREDENTIAL_LINK, email);
    g_autofree char *code = credential_issue(turn, link);
    audit_note(turn, "links.create", NULL,
               json_pack("{ss* ss*}", "email", *email ? email : NULL, "role", link.role));
    g_autofree char *base = request_public_url(request);
    json_t *view = view_link(&link, user);
    json_object_set_new(view, "url", json_sprintf("%s/login#%s", base, code));
    return view;
}

static Credential *find_live_link(const Request *request)
{
    Turn *turn = request->turn;
    g_autoptr(Credential) link =
        credential_find(turn->db, CREDENTIAL_LINK, json_member_text(request->input, "code"));
    if (!link || link->expires_at <= turn->now ||
        (link->role && store_users_count(turn->db, ADMIN) > 0))
        return NULL;
    return g_steal_pointer(&link);
}

/* What a page must ask for before it spends the link. */
json_t *links_show(const Request *request, GError **error)
{
    g_autoptr(Credential) link = find_live_link(request);
    if (!link) {
        error_set(error, DULY_ERROR_UNAUTHENTICATED, MESSAGE_LINK_IS_SPENT);
        return NULL;
    }
    g_autoptr(User) user = store_users_find(request->turn->db, link->name);
    return view_link(link, user);
}

static User *make_first_admin(const Request *request, const Credential *link, GError **error)
{
    g_autofree char *email = *link->name ? g_strdup(link->name) : request_email(request, error);
    if (!email || !user_check_is_new(request->turn->db, email, error))
        return NULL;
    User user = {g_steal_pointer(&email), g_strdup(link->role), .created_at = request->turn->now};
    return g_memdup2(&user, sizeof user);
}

/* Only a live link gets a password hashed, or the write lock. */
static bool prepare(const Request *request, char **hash, GError **error)
{
    const char *password = json_member_text(request->input, "password");
    g_autoptr(Credential) link = find_live_link(request);
    if (!link)
        return error_set(error, DULY_ERROR_UNAUTHENTICATED, MESSAGE_LINK_IS_SPENT);
    if (!password)
        return request_begin_writing(request, error);
    *hash = password_check_new(password, error) ? password_hash(request, password, error) : NULL;
    return *hash;
}

/* A mistake in the address or the password leaves the link unspent. */
json_t *sessions_redeem(const Request *request, GError **error)
{
    g_autofree char *hash = NULL;
    if (!prepare(request, &hash, error))
        return NULL;
    Db *db = request->turn->db;
    g_autoptr(Credential) link = find_live_link(request);
    g_autoptr(User) user = link && !link->role ? store_users_find(db, link->name) : NULL;
    if (link && link->role && !(user = make_first_admin(request, link, error)))
        return NULL;
    if (!link || !user) {
        error_set(error, DULY_ERROR_UNAUTHENTICATED, MESSAGE_LINK_IS_SPENT);
        return NULL;
    }
    store_credentials_remove(db, link->id);
    return session_open(request, user, hash, "sessions.redeem");
}
