#include "kinds/database/dump.h"

#include "kinds/database/driver.h"
#include "kinds/database/mysql_address.h"
#include "store/postgres_dial.h"

#include <stdio.h>

#define COMPLETION_MARK "\n-- Dump completed"
#define TAIL_BYTES 100

static void add_words(GPtrArray *list, const char *const *words)
{
    for (; *words; words++)
        g_ptr_array_add(list, g_strdup(*words));
}

static void add_setting(GPtrArray *list, const char *name, const char *value)
{
    if (value)
        g_ptr_array_add(list, g_strconcat(name, "=", value, NULL));
}

/* The node's own settings for the client library, so that the URL means what it does elsewhere. */
static void inherit_variables(Dump *dump, const char *prefix)
{
    g_auto(GStrv) variables = g_get_environ();
    for (char **variable = variables; *variable; variable++)
        if (g_str_has_prefix(*variable, prefix) && strchr(*variable, '='))
            g_ptr_array_add(dump->env, g_strdup(*variable));
}

static void append_option(GString *conninfo, const PQconninfoOption *option)
{
    g_autoptr(GString) value = g_string_new(option->val);
    g_string_replace(value, "\\", "\\\\", 0);
    g_string_replace(value, "'", "\\'", 0);
    g_string_append_printf(conninfo, " %s='%s'", option->keyword, value->str);
}

static bool plan_postgres(Dump *dump, const DeclaredConnection *declared, const char *path,
                          GError **error)
{
    Libpq pq;
    g_autofree char *description =
        libpq_load(&pq, error) ? dial_describe(&pq, declared->url, error) : NULL;
    if (!description)
        return false;
    inherit_variables(dump, "PG");
    g_autoptr(GString) conninfo =
        g_string_new("connect_timeout=" G_STRINGIFY(CONNECTION_CONNECT_SECONDS));
    PQconninfoOption *options = pq.PQconninfoParse(declared->url, NULL);
    for (const PQconninfoOption *option = options; option->keyword; option++) {
        if (g_str_equal(option->keyword, "password"))
            add_setting(dump->env, "PGPASSWORD", option->val);
        else if (option->val && *option->dispchar != '*')
            append_option(conninfo, option);
    }
    pq.PQconninfoFree(options);
    add_setting(dump->env, "PGPASSWORD", declared->password);
    add_words(dump->argv, (const char *[]){"pg_dump", "--format=custom", "--no-password", NULL});
    add_setting(dump->argv, "--file", path);
    add_setting(dump->argv, "--dbname", conninfo->str);
    return true;
}

static bool plan_mysql(Dump *dump, const DeclaredConnection *declared, const char *path,
                       GError **error)
{
    g_autoptr(MysqlAddress) address = mysql_address_parse(declared, error);
    if (!address)
        return false;
    if (!address->database)
        return error_set(error, DULY_ERROR_INVALID, "the URL names no database");
    inherit_variables(dump, "MYSQL_");
    add_setting(dump->env, "MYSQL_PWD", address->password);
    add_words(dump->argv,
              (const char *[]){"mariadb-dump", "--no-defaults", "--single-transaction",
                               "--routines", "--events", "--hex-blob", "--no-tablespaces",
                               "--max-allowed-packet=1G", "--default-character-set=utf8mb4", NULL});
    g_autofree char *port = address->port ? g_strdup_printf("%d", address->port) : NULL;
    const char *const settings[][2] = {
        {"--result-file", path},
        {"--host", address->host},
        {"--port", port},
        {"--protocol", port && !address->socket ? "tcp" : NULL},
        {"--socket", address->socket},
        {"--user", address->user},
        {"--ssl-verify-server-cert", address->uses_tls ? "1" : NULL},
        {"--ssl-ca", address->ssl_ca},
        {"--ssl-cert", address->ssl_cert},
        {"--ssl-key", address->ssl_key},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        add_setting(dump->argv, settings[i][0], settings[i][1]);
    add_words(dump->argv, (const char *[]){"--", address->database, NULL});
    return true;
}

Dump *dump_new(const DeclaredConnection *declared, const char *path, GError **error)
{
    g_autoptr(Dump) dump = g_new(Dump, 1);
    *dump = (Dump){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
    bool is_postgres = sql_dialect_of_url(declared->url) == SQL_POSTGRES;
    if (!(is_postgres ? plan_postgres : plan_mysql)(dump, declared, path, error)) {
        g_prefix_error(error, "Cannot open the connection \"%s\": ", declared->name);
        return NULL;
    }
    g_ptr_array_add(dump->argv, NULL);
    g_ptr_array_add(dump->env, NULL);
    return g_steal_pointer(&dump);
}

void dump_free(Dump *dump)
{
    g_ptr_array_unref(dump->argv);
    g_ptr_array_unref(dump->env);
    g_free(dump);
}

bool dump_check_mark(const char *path, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set_errno(error, "Cannot read %s", path);
    char tail[TAIL_BYTES];
    size_t size = fseek(file, -TAIL_BYTES, SEEK_END) == 0 ? fread(tail, 1, TAIL_BYTES, file) : 0;
    fclose(file);
    return memmem(tail, size, COMPLETION_MARK, strlen(COMPLETION_MARK)) ||
           error_set(error, DULY_ERROR_UNAVAILABLE,
                     "The dump is cut short: it lacks the closing \"Dump completed\"");
}
