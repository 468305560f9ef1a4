#include "desk.h"

#include <string.h>

const Identity LOCAL = {"root", ROLE_LOCAL};

static void run_on(const char *store, DeskTest *test)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Service) service = service_open(store, &error);
    g_assert_no_error(error);
    test(service);
}

static void run_on_sqlite(const void *test)
{
    g_autofree char *path = g_build_filename(g_get_user_data_dir(), "store.db", NULL);
    run_on(path, (DeskTest *)test);
}

static void run_on_postgres(const void *test)
{
    const char *url = test_postgres_url(POSTGRES_VARIABLE);
    if (url)
        run_on(url, (DeskTest *)test);
}

void desk_add_test(const char *name, DeskTest *test)
{
    g_autofree char *on_sqlite = g_strconcat("/sqlite/", name, NULL);
    g_autofree char *on_postgres = g_strconcat("/postgres/", name, NULL);
    g_test_add_data_func(on_sqlite, (void *)test, run_on_sqlite);
    g_test_add_data_func(on_postgres, (void *)test, run_on_postgres);
}

Identity stranger_at(const char *address)
{
    Identity identity = {.role = ROLE_PUBLIC};
    g_strlcpy(identity.address, address, sizeof identity.address);
    return identity;
}

static json_t *call(Service *service, const Identity *identity, const char *operation,
                    const char *format, va_list arguments, GError **error)
{
    g_autofree char *text = g_strdelimit(g_strdup_vprintf(format, arguments), "'", '"');
    g_autoptr(json_t) input = json_loads(text, 0, NULL);
    g_assert_nonnull(input);
    return service_call_as(service, identity, operation, input, error);
}

json_t *ask(Service *service, const Identity *identity, const char *operation, const char *format,
            ...)
{
    g_autoptr(GError) error = NULL;
    va_list arguments;
    va_start(arguments, format);
    json_t *result = call(service, identity, operation, format, arguments, &error);
    va_end(arguments);
    g_assert_no_error(error);
    g_assert_nonnull(result);
    return result;
}

int refusal(Service *service, const Identity *identity, const char *operation, const char *format,
            ...)
{
    g_autoptr(GError) error = NULL;
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(json_t) result = call(service, identity, operation, format, arguments, &error);
    va_end(arguments);
    g_assert_null(result);
    return error ? error->code : -1;
}

char *take_text(json_t *result, const char *key)
{
    g_autoptr(json_t) taken = result;
    return g_strdup(json_member_text(taken, key));
}

static int64_t query_with(Service *service, const char *sql, DbArguments arguments)
{
    Db *db = service->scheduler.db;
    DulyTime now;
    g_autoptr(GError) error = NULL;
    g_assert_true(db_begin(db, DB_WRITE, &now, NULL));
    int64_t value = db_query_integer(db, sql, arguments, 0);
    db_commit(db, false, &error);
    g_assert_no_error(error);
    return value;
}

int64_t query(Service *service, const char *sql)
{
    return query_with(service, sql, DB_NO_ARGS);
}

void let_time_pass(Service *service, int64_t duration_us)
{
    static const char *const updates[] = {
        "UPDATE credential SET created_at = created_at - $1, expires_at = expires_at - $1",
        "UPDATE credential SET used_at = used_at - $1 WHERE used_at > 0",
        "UPDATE tally SET expires_at = expires_at - $1",
        "UPDATE audit SET made_at = made_at - $1",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(updates); i++)
        query_with(service, updates[i], DB_ARGS(DB_INT(duration_us)));
}
