/* Tokens, links, passwords and sessions. */
#include "store/accounts.h"
#include "desk.h"

#include <string.h>
#include <unistd.h>

#define ANN "ann@example.org"
#define PASSWORD "correct horse"
#define LOGIN "{'name': '%s', 'password': '%s'}"
#define HOME "192.0.2.1"

#define assert_refused(code, ...) g_assert_cmpint(refusal(__VA_ARGS__), ==, DULY_ERROR_##code)

static const Identity VISITOR = {.role = ROLE_PUBLIC, .address = HOME};

typedef bool Check(Service *service, const char *secret, Identity *identity, GError **error);

static bool passes(Check *check, Service *service, const char *secret)
{
    Identity identity = {.role = ROLE_PUBLIC};
    g_autoptr(GError) error = NULL;
    if (check(service, secret, &identity, &error))
        return true;
    g_assert_error(error, DULY_ERROR, DULY_ERROR_UNAUTHENTICATED);
    g_assert_cmpint(identity.role, ==, ROLE_PUBLIC);
    return false;
}

static char *new_token(Service *service, const char *expires)
{
    return take_text(ask(service, &LOCAL, "tokens.create",
                         "{'name': 'ci', 'role': 'operator', 'expires': '%s'}", expires),
                     "token");
}

static char *new_code(Service *service, const char *input)
{
    g_autofree char *url = take_text(ask(service, &LOCAL, "links.create", "%s", input), "url");
    return g_strdup(strchr(url, '#') + 1);
}

static char *session_by_link(Service *service)
{
    g_autofree char *code = new_code(service, "{'email': '" ANN "'}");
    return take_text(ask(service, &VISITOR, "sessions.redeem", "{'code': '%s'}", code), "session");
}

static void add_ann(Service *service)
{
    DO(service, &LOCAL, "users.add", "{'email': '" ANN "', 'role': 'admin'}");
    DO(service, &LOCAL, "users.password", "{'email': '" ANN "', 'password': '" PASSWORD "'}");
}

static int failed_login(Service *service, const char *address, const char *name,
                        const char *password)
{
    Identity stranger = stranger_at(address);
    return refusal(service, &stranger, "sessions.login", LOGIN, name, password);
}

static void a_token_passes_until_it_expires_or_is_revoked(Service *service)
{
    g_autofree char *token = new_token(service, "1h");
    Identity identity = {0};
    g_assert_true(access_check_token(service, token, &identity, NULL));
    g_assert_cmpstr(identity.name, ==, "token:ci");
    g_assert_cmpint(identity.role, ==, ROLE_OPERATOR);
    assert_refused(FORBIDDEN, service, &identity, "tokens.create",
                   "{'name': 'x', 'role': 'admin'}");
    let_time_pass(service, 59 * DULY_MINUTE);
    g_assert_true(passes(access_check_token, service, token));
    let_time_pass(service, DULY_MINUTE);
    g_assert_false(passes(access_check_token, service, token));

    DO(service, &LOCAL, "tokens.revoke", "{'name': 'ci'}");
    g_autofree char *lasting = new_token(service, "never");
    let_time_pass(service, 3650 * DULY_DAY);
    g_assert_true(passes(access_check_token, service, lasting));
    DO(service, &LOCAL, "tokens.revoke", "{'name': 'ci'}");
    g_assert_false(passes(access_check_token, service, lasting));
}

static void only_the_whole_secret_of_the_right_kind_passes(Service *service)
{
    g_assert_false(passes(access_check_token, service, ""));
    g_autofree char *token = new_token(service, "never");
    g_autofree char *session = session_by_link(service);
    g_autofree char *code = new_code(service, "{}");
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, token, -1);
    g_autofree char *shorter = g_strndup(token, strlen(token) - 1);
    g_autofree char *longer = g_strconcat(token, " ", NULL);
    g_autofree char *not_text = g_strnfill(strlen(token), '\xff');
    const char *wrong[] = {NULL, "", "duly_", hash, shorter, longer, not_text, code};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_assert_false(passes(access_check_token, service, wrong[i]));
        g_assert_false(passes(access_check_session, service, wrong[i]));
    }
    g_assert_false(passes(access_check_token, service, session));
    g_assert_false(passes(access_check_session, service, token));
    assert_refused(UNAUTHENTICATED, service, &VISITOR, "sessions.redeem", "{'code': '%s'}", token);
}

static void use_is_noted_rarely_and_never_waits_for_the_store(Service *service)
{
    static const char last_use[] = "SELECT used_at FROM credential";
    g_autofree char *token = new_token(service, "never");
    g_autoptr(Service) other = service_open(service->location, NULL);
    DulyTime now;
    g_assert_true(db_begin(other->scheduler.db, DB_WRITE, &now, NULL));
    g_assert_true(passes(access_check_token, service, token));
    db_rollback(other->scheduler.db);
    g_assert_cmpint(query(service, last_use), ==, 0);

    g_assert_true(passes(access_check_token, service, token));
    let_time_pass(service, 8 * DULY_MINUTE);
    DulyTime used_at = query(service, last_use);
    g_assert_cmpint(used_at, >, 0);
    g_assert_true(passes(access_check_token, service, token));
    g_assert_cmpint(query(service, last_use), ==, used_at);
    let_time_pass(service, 2 * DULY_MINUTE);
    g_assert_true(passes(access_check_token, service, token));
    g_assert_cmpint(query(service, last_use), >=, now);
}

static void the_first_link_makes_one_administrator_once(Service *service)
{
    static const char redeem[] = "{'code': '%s', 'email': '%s', 'password': '%s'}";
    g_autofree char *rival = new_code(service, "{'email': 'bob@example.org'}");
    g_autofree char *code = new_code(service, "{}");
    g_autoptr(json_t) link = ask(service, &VISITOR, "links.show", "{'code': '%s'}", code);
    g_assert_true(json_member_is_true(link, "makes_admin"));
    assert_refused(INVALID, service, &VISITOR, "sessions.redeem", "{'code': '%s'}", code);
    assert_refused(INVALID, service, &VISITOR, "sessions.redeem", redeem, code, ANN, "short");

    g_autofree char *session = take_text(
        ask(service, &VISITOR, "sessions.redeem", redeem, code, "Ann@Example.org", PASSWORD),
        "session");
    Identity identity = {0};
    g_assert_true(access_check_session(service, session, &identity, NULL));
    g_assert_cmpstr(identity.name, ==, ANN);
    g_assert_cmpint(identity.role, ==, ROLE_ADMIN);
    assert_refused(UNAUTHENTICATED, service, &VISITOR, "sessions.redeem", "{'code': '%s'}", code);
    assert_refused(UNAUTHENTICATED, service, &VISITOR, "sessions.redeem", "{'code': '%s'}", rival);
    assert_refused(NOT_FOUND, service, &LOCAL, "links.create", "{'email': 'bob@example.org'}");
    DO(service, &VISITOR, "sessions.login", LOGIN, " ANN@example.ORG", PASSWORD);
}

static void a_link_lasts_a_quarter_of_an_hour_and_replaces_the_last(Service *service)
{
    DO(service, &LOCAL, "users.add", "{'email': '" ANN "', 'role': 'viewer'}");
    g_autofree char *old = new_code(service, "{'email': '" ANN "'}");
    g_autofree char *code = new_code(service, "{'email': '" ANN "'}");
    assert_refused(UNAUTHENTICATED, service, &VISITOR, "sessions.redeem", "{'code': '%s'}", old);
    g_autofree char *role =
        take_text(ask(service, &VISITOR, "sessions.redeem", "{'code': '%s'}", code), "role");
    g_assert_cmpstr(role, ==, "viewer");
    assert_refused(UNAUTHENTICATED, service, &VISITOR, "sessions.redeem", "{'code': '%s'}", code);
    g_autofree char *late = new_code(service, "{'email': '" ANN "'}");
    let_time_pass(service, 15 * DULY_MINUTE);
    assert_refused(UNAUTHENTICATED, service, &VISITOR, "sessions.redeem", "{'code': '%s'}", late);
}

static void a_password_is_kept_as_argon2id_and_changed_with_the_old_one(Service *service)
{
    static const char change[] = "{'name': '" ANN "', 'password': '%s', 'new_password': '%s'}";
    g_autofree char *old = session_by_link(service);
    g_assert_cmpint(failed_login(service, HOME, ANN, ""), ==, DULY_ERROR_UNAUTHENTICATED);
    DO(service, &LOCAL, "users.password", "{'email': '" ANN "', 'password': '" PASSWORD "'}");
    g_assert_true(query(service, "SELECT count(*) FROM account"
                                 " WHERE password_hash LIKE '_argon2id_v=19_m=65536,t=2,%'"));
    g_autofree char *huge = g_strnfill(1025, 'a');
    g_assert_cmpint(failed_login(service, HOME, ANN, huge), ==, DULY_ERROR_INVALID);
    g_autofree char *other = session_by_link(service);
    assert_refused(UNAUTHENTICATED, service, &VISITOR, "sessions.login", change, "wrong", PASSWORD);
    g_autofree char *session = take_text(
        ask(service, &VISITOR, "sessions.login", change, PASSWORD, "caf\u00e9 au lait"), "session");
    g_assert_true(passes(access_check_session, service, session));
    g_assert_false(passes(access_check_session, service, other));
    g_assert_false(passes(access_check_session, service, old));
    DO(service, &VISITOR, "sessions.login", LOGIN, ANN, "cafe\u0301 au lait");
}

static void a_session_ends_after_a_week_unused_or_a_month(Service *service)
{
    g_autofree char *used = session_by_link(service);
    g_autofree char *unused = session_by_link(service);
    for (int day = 6; day < 30; day += 6) {
        let_time_pass(service, 6 * DULY_DAY);
        g_assert_true(passes(access_check_session, service, used));
    }
    g_assert_false(passes(access_check_session, service, unused));
    g_autoptr(json_t) open = ask(service, &LOCAL, "sessions.list", "{}");
    g_assert_cmpuint(json_array_size(open), ==, 1);
    let_time_pass(service, 6 * DULY_DAY);
    g_assert_false(passes(access_check_session, service, used));
}

static void sessions_and_links_end_with_a_change_of_their_account(Service *service)
{
    static const char *const changes[][2] = {
        {"users.logout", ""}, {"users.role", ", 'role': 'viewer'"}, {"users.remove", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autofree char *session = session_by_link(service);
        g_autofree char *code = new_code(service, "{'email': '" ANN "'}");
        g_assert_true(passes(access_check_session, service, session));
        DO(service, &LOCAL, changes[i][0], "{'email': 'Ann@example.org'%s}", changes[i][1]);
        g_assert_false(passes(access_check_session, service, session));
        assert_refused(UNAUTHENTICATED, service, &VISITOR, "links.show", "{'code': '%s'}", code);
    }
}

static void one_session_can_be_ended_and_the_oldest_makes_room(Service *service)
{
    g_autofree char *oldest = session_by_link(service);
    Identity identity = {0};
    for (int i = 0; i < 50; i++) {
        g_assert_true(passes(access_check_session, service, oldest));
        g_autofree char *session = session_by_link(service);
        g_assert_true(access_check_session(service, session, &identity, NULL));
    }
    g_assert_false(passes(access_check_session, service, oldest));
    g_autofree char *own = session_by_link(service);
    DO(service, &LOCAL, "sessions.revoke", "{'session_id': %d}", (int)identity.session_id);
    g_assert_cmpint(query(service, "SELECT count(*) FROM credential"), ==, 49);
    g_assert_true(access_check_session(service, own, &identity, NULL));
    DO(service, &identity, "sessions.logout", "{}");
    g_assert_false(passes(access_check_session, service, own));
}

static void the_api_keeps_the_last_administrator(Service *service)
{
    const Identity ann = {ANN, ROLE_ADMIN};
    DO(service, &ann, "users.add", "{'email': '" ANN "', 'role': 'admin'}");
    assert_refused(CONFLICT, service, &ann, "users.remove", "{'email': '" ANN "'}");
    assert_refused(CONFLICT, service, &ann, "users.role", "{'email': '" ANN "', 'role': 'viewer'}");
    DO(service, &ann, "users.add", "{'email': 'bob@example.org', 'role': 'admin'}");
    DO(service, &ann, "users.remove", "{'email': '" ANN "'}");
    DO(service, &LOCAL, "users.remove", "{'email': 'bob@example.org'}");
}

static void failures_lock_an_account_but_not_where_it_is_at_home(Service *service)
{
    add_ann(service);
    DO(service, &VISITOR, "sessions.login", LOGIN, ANN, PASSWORD);
    g_autoptr(Service) node = service_open(service->location, NULL);
    for (int i = 0; i < 10; i++) {
        g_autofree char *address = g_strdup_printf("198.51.100.%d", i);
        g_assert_cmpint(failed_login(i % 2 ? node : service, address, ANN, "guess"), ==,
                        DULY_ERROR_UNAUTHENTICATED);
    }
    g_assert_cmpint(failed_login(node, "203.0.113.1", "ANN@example.org", PASSWORD), ==,
                    DULY_ERROR_THROTTLED);
    DO(service, &VISITOR, "sessions.login", LOGIN, ANN, PASSWORD);
    let_time_pass(service, 15 * DULY_MINUTE);
    Identity travelling = stranger_at("203.0.113.1");
    DO(service, &travelling, "sessions.login", LOGIN, ANN, PASSWORD);
}

static void a_link_lets_in_an_account_that_is_locked_even_at_home(Service *service)
{
    add_ann(service);
    g_free(session_by_link(service));
    g_assert_cmpint(failed_login(service, HOME, ANN, "guess"), ==, DULY_ERROR_UNAUTHENTICATED);
    query(service, "UPDATE tally SET count = count + 9 WHERE name LIKE 'pair %'");
    g_assert_cmpint(failed_login(service, HOME, ANN, PASSWORD), ==, DULY_ERROR_THROTTLED);
    g_free(session_by_link(service));
    DO(service, &VISITOR, "sessions.login", LOGIN, ANN, PASSWORD);
}

static void failures_lock_a_network_whatever_names_it_tries(Service *service)
{
    g_assert_cmpint(failed_login(service, "2001:db8::1", "a@b", "x"), ==,
                    DULY_ERROR_UNAUTHENTICATED);
    query(service, "UPDATE tally SET count = count + 28 WHERE name LIKE 'address %'");
    g_assert_cmpint(failed_login(service, "2001:db8::2", "c@d", "x"), ==,
                    DULY_ERROR_UNAUTHENTICATED);
    g_assert_cmpint(failed_login(service, "2001:db8::3", "e@f", "x"), ==, DULY_ERROR_THROTTLED);
    g_assert_cmpint(failed_login(service, "2001:db8:1::3", "e@f", "x"), ==,
                    DULY_ERROR_UNAUTHENTICATED);
}

static void failed_logins_are_on_record_up_to_a_bound(Service *service)
{
    add_ann(service);
    failed_login(service, HOME, PASSWORD, "typed into the wrong field");
    query(service, "UPDATE tally SET count = count + 98 WHERE name = 'failed logins'");
    failed_login(service, HOME, ANN, "guess");
    failed_login(service, HOME, ANN, "guess");
    g_autoptr(json_t) page = ask(service, &LOCAL, "audit.list", "{'actor': '" HOME "'}");
    const json_t *entries = json_object_get(page, "items");
    g_assert_cmpuint(json_array_size(entries), ==, 2);
    const json_t *last = json_array_get(entries, 0);
    g_assert_cmpstr(json_member_text(last, "action"), ==, "sessions.refuse");
    g_assert_cmpstr(json_member_text(last, "via"), ==, "api");
    g_assert_cmpstr(json_member_text(json_object_get(last, "details"), "email"), ==, ANN);
    g_autofree char *text = json_to_text(page);
    g_assert_null(strstr(text, PASSWORD));
}

static void *log_in_as_nobody(void *service)
{
    return GINT_TO_POINTER(failed_login(service, HOME, "nobody@example.org", "guess"));
}

/* Which also shows that an unknown account gets its hash. */
static void hashing_waits_its_turn_and_leaves_the_store_free(Service *service)
{
    int lock = home_take_lock(service->home, "hashing", DULY_SECOND, NULL);
    g_autoptr(Service) other = service_open(service->location, NULL);
    GThread *thread = g_thread_new("login", log_in_as_nobody, other);
    while (query(service, "SELECT count(*) FROM tally") == 0)
        g_usleep(DULY_MILLISECOND);
    g_autoptr(GError) error = NULL;
    g_assert_cmpint(home_take_lock(service->home, "hashing", 300 * DULY_MILLISECOND, &error), <, 0);
    g_assert_error(error, DULY_ERROR, DULY_ERROR_BUSY);
    g_assert_cmpint(query(service, "SELECT count(*) FROM audit"), ==, 0);
    g_assert_no_errno(close(lock));
    g_assert_cmpint(GPOINTER_TO_INT(g_thread_join(thread)), ==, DULY_ERROR_UNAUTHENTICATED);
    g_assert_cmpint(query(service, "SELECT count(*) FROM audit"), ==, 1);
}

static int64_t sweep(Service *service, int64_t audit_age_us, int64_t limit)
{
    Db *db = service->scheduler.db;
    DulyTime now;
    g_assert_true(db_begin(db, DB_WRITE, &now, NULL));
    int64_t count = store_accounts_sweep(db, now, now - audit_age_us, limit);
    g_assert_true(db_commit(db, false, NULL));
    return count;
}

static void a_sweep_takes_only_what_is_over_in_batches(Service *service)
{
    g_free(new_token(service, "1s"));
    g_free(session_by_link(service));
    g_free(new_code(service, "{}"));
    let_time_pass(service, 91 * DULY_DAY);
    int64_t old_entries = query(service, "SELECT count(*) FROM audit");
    g_assert_cmpint(sweep(service, 92 * DULY_DAY, 1), ==, 2);
    g_autofree char *session = session_by_link(service);
    int64_t entries = query(service, "SELECT count(*) FROM audit");
    while (sweep(service, 90 * DULY_DAY, 1) > 0)
        continue;
    g_assert_cmpint(query(service, "SELECT count(*) FROM audit"), ==, entries - old_entries);
    g_assert_cmpint(query(service, "SELECT count(*) FROM credential"), ==, 2);
    g_assert_cmpint(query(service, "SELECT count(*) FROM tally"), ==, 1);
    g_assert_true(passes(access_check_session, service, session));
}

static void an_owner_has_an_address_if_it_is_an_account(Service *service)
{
    DO(service, &LOCAL, "users.add", "{'email': '\u00c4nn@example.org', 'role': 'viewer'}");
    Db *db = service->scheduler.db;
    DulyTime now;
    g_assert_true(db_begin(db, DB_READ, &now, NULL));
    g_autofree char *email = store_owner_email(db, "A\u0308NN@example.org");
    g_assert_cmpstr(email, ==, "\u00e4nn@example.org");
    g_assert_null(store_owner_email(db, "root"));
    g_assert_null(store_owner_email(db, NULL));
    g_assert_true(db_commit(db, false, NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    ADD_DESK_TEST(a_token_passes_until_it_expires_or_is_revoked);
    ADD_DESK_TEST(only_the_whole_secret_of_the_right_kind_passes);
    ADD_DESK_TEST(use_is_noted_rarely_and_never_waits_for_the_store);
    ADD_DESK_TEST(the_first_link_makes_one_administrator_once);
    ADD_DESK_TEST(a_link_lasts_a_quarter_of_an_hour_and_replaces_the_last);
    ADD_DESK_TEST(a_password_is_kept_as_argon2id_and_changed_with_the_old_one);
    ADD_DESK_TEST(a_session_ends_after_a_week_unused_or_a_month);
    ADD_DESK_TEST(sessions_and_links_end_with_a_change_of_their_account);
    ADD_DESK_TEST(one_session_can_be_ended_and_the_oldest_makes_room);
    ADD_DESK_TEST(the_api_keeps_the_last_administrator);
    ADD_DESK_TEST(failures_lock_an_account_but_not_where_it_is_at_home);
    ADD_DESK_TEST(a_link_lets_in_an_account_that_is_locked_even_at_home);
    ADD_DESK_TEST(failures_lock_a_network_whatever_names_it_tries);
    ADD_DESK_TEST(failed_logins_are_on_record_up_to_a_bound);
    ADD_DESK_TEST(hashing_waits_its_turn_and_leaves_the_store_free);
    ADD_DESK_TEST(a_sweep_takes_only_what_is_over_in_batches);
    ADD_DESK_TEST(an_owner_has_an_address_if_it_is_an_account);
    return g_test_run();
}
