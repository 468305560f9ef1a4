#include "kinds/database/dump.h"

#include "kinds/database/driver.h"
#include "kinds/database/mysql_address.h"
#include "kinds/environment.h"
#include "store/postgres_dial.h"

#include <stdio.h>

#define COMPLETION_MARK "\n-- Dump completed"
#define TAIL_BYTES 100
#define HEAD_BYTES 1024
#define SYSTEM_AUTHORITIES "/etc/ssl/certs"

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

static bool has_program(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
}

/* MariaDB installs its program under both names. */
static bool finds_mysqls_own_first(const Job *job)
{
    const char *path = json_member_text(job->env, "PATH");
    g_auto(GStrv) folders = g_strsplit(path ? path : DEFAULT_PATH, ":", -1);
    for (char **folder = folders; *folder && !has_program(*folder, "mariadb-dump"); folder++)
        if (has_program(*folder, "mysqldump"))
            return true;
    return false;
}

/* With its GTIDs, a dump could not be restored on the server that it came from. */
static void add_options_of_mysqldump(Dump *dump, const MysqlAddress *address)
{
    add_words(dump->argv,
              (const char *[]){"--set-gtid-purged=OFF", "--loose-column-statistics=0", NULL});
    add_setting(dump->argv, "--ssl-mode", address->uses_tls ? "VERIFY_IDENTITY" : NULL);
    add_setting(dump->argv, "--ssl-capath",
                address->uses_tls && !address->ssl_ca ? SYSTEM_AUTHORITIES : NULL);
}

static bool plan_mysql(Dump *dump, const DeclaredConnection *declared, const Job *job,
                       const char *path, GError **error)
{
    g_autoptr(MysqlAddress) address = mysql_address_parse(declared, error);
    if (!address)
        return false;
    if (!address->database)
        return error_set(error, DULY_ERROR_INVALID, "the URL names no database");
    inherit_variables(dump, "MYSQL_");
    add_setting(dump->env, "MYSQL_PWD", address->password);
    bool is_mysqls = finds_mysqls_own_first(job);
    add_words(dump->argv,
              (const char *[]){is_mysqls ? "mysqldump" : "mariadb-dump", "--no-defaults",
                               "--single-transaction", "--routines", "--events", "--hex-blob",
                               "--no-tablespaces", "--max-allowed-packet=1G",
                               "--default-character-set=utf8mb4", NULL});
    g_autofree char *port = address->port ? g_strdup_printf("%d", address->port) : NULL;
    const char *const settings[][2] = {
        {"--result-file", path},
        {"--host", address->host},
        {"--port", port},
        {"--protocol", port && !address->socket ? "tcp" : NULL},
        {"--socket", address->socket},
        {"--user", address->user},
        {"--ssl-verify-server-cert", address->uses_tls && !is_mysqls ? "1" : NULL},
        {"--ssl-ca", address->ssl_ca},
        {"--ssl-cert", address->ssl_cert},
        {"--ssl-key", address->ssl_key},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        add_setting(dump->argv, settings[i][0], settings[i][1]);
    if (is_mysqls)
        add_options_of_mysqldump(dump, address);
    add_words(dump->argv, (const char *[]){"--", address->database, NULL});
    return true;
}

Dump *dump_new(const DeclaredConnection *declared, const Job *job, const char *path, GError **error)
{
    g_autoptr(Dump) dump = g_new(Dump, 1);
    *dump = (Dump){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
    bool is_postgres = sql_dialect_of_url(declared->url) == SQL_POSTGRES;
    if (!(is_postgres ? plan_postgres(dump, declared, path, error)
                      : plan_mysql(dump, declared, job, path, error))) {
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

static bool check_mark(FILE *file, GError **error)
{
    char tail[TAIL_BYTES];
    size_t size = fseek(file, -TAIL_BYTES, SEEK_END) == 0 ? fread(tail, 1, TAIL_BYTES, file) : 0;
    return memmem(tail, size, COMPLETION_MARK, strlen(COMPLETION_MARK)) ||
           error_set(error, DULY_ERROR_UNAVAILABLE,
                     "The dump is cut short: it lacks the closing \"Dump completed\"");
}

static bool fills_generated_column(FILE *file)
{
    g_autofree char *line = NULL;
    size_t room = 0;
    for (bool has_one = false; getline(&line, &room, file) > 0;) {
        if (g_str_has_prefix(line, "CREATE TABLE "))
            has_one = false;
        else if (g_str_has_prefix(line, "  `"))
            has_one |= strstr(line, " GENERATED ALWAYS AS (") != NULL;
        else if (has_one && g_str_has_prefix(line, "INSERT INTO "))
            return true;
    }
    return false;
}

/* Each program dumps the other's server without a complaint. */
static bool check_pairing(FILE *file, GError **error)
{
    char head[HEAD_BYTES + 1] = "";
    if (fseek(file, 0, SEEK_SET) != 0 || fread(head, 1, HEAD_BYTES, file) == 0)
        return error_set_errno(error, "Cannot read the dump");
    bool is_by_mariadb = strstr(head, "-- MariaDB dump ");
    bool is_of_mariadb = g_regex_match_simple("^-- Server version.*MariaDB", head,
                                              G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    if (is_of_mariadb && !is_by_mariadb)
        return error_set(error, DULY_ERROR_INVALID,
                         "MySQL's mysqldump does not know all that MariaDB holds; put mariadb-dump "
                         "first on the job's PATH");
    if (is_by_mariadb && !is_of_mariadb && fseek(file, 0, SEEK_SET) == 0 &&
        fills_generated_column(file))
        return error_set(error, DULY_ERROR_INVALID,
                         "MySQL would not restore this dump, since mariadb-dump writes the values "
                         "of generated columns; put MySQL's own mysqldump first on the job's PATH");
    return true;
}

bool dump_check_mysql(const char *path, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set_errno(error, "Cannot read %s", path);
    bool is_sound = check_mark(file, error) && check_pairing(file, error);
    (void)fclose(file);
    return is_sound;
}
