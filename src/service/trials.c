#include "service/trials.h"

#include "base/mask.h"
#include "base/thread.h"
#include "kinds/export/layout.h"
#include "kinds/export/template_facts.h"
#include "kinds/secrets.h"
#include "model/job_keys.h"

#define SAMPLE_ROWS 2

/* SQLite reads a file only when a statement needs it, and a job would wait a minute for a writer.
 */
static const struct {
    const char *preparation, *question;
} PROBES[] = {
    [SQL_SQLITE] = {"PRAGMA busy_timeout = 3000",
                    "SELECT 'SQLite ' || sqlite_version(), count(*) FROM sqlite_schema"},
    [SQL_POSTGRES] = {NULL, "SELECT 'PostgreSQL ' || current_setting('server_version')"},
    [SQL_MYSQL] = {NULL, "SELECT concat('MySQL ', version())"},
};

static char *ask_version(const DeclaredConnection *declared, GError **error)
{
    g_autoptr(Connection) connection = connection_open_declared(declared, error);
    if (!connection)
        return NULL;
    const char *preparation = PROBES[connection_dialect(connection)].preparation;
    if ((preparation && !connection_execute(connection, preparation, NULL, error)) ||
        !connection_query(connection, PROBES[connection_dialect(connection)].question, NULL, error))
        return NULL;
    const SqlValue *row = connection_next_row(connection);
    g_autofree char *version = g_strdup(row ? row->data : "");
    return connection_finish(connection, error) ? g_steal_pointer(&version) : NULL;
}

typedef struct {
    const DeclaredConnection *declared;
    GError **error;
} Question;

static void *ask(void *data)
{
    const Question *question = data;
    return ask_version(question->declared, question->error);
}

/* On the caller's thread, which may be an application's, a broken connection could raise SIGPIPE.
 */
static char *ask_version_aside(const DeclaredConnection *declared, GError **error)
{
    Question question = {declared, error};
    GThread *thread = thread_start("duly-trial", ask, &question, error);
    return thread ? g_thread_join(thread) : NULL;
}

/* As with a job's own connections, root acts only as far as the node allows. */
static bool check_account(const Service *service, GError **error)
{
    RunAsPolicy policy = {service->allow_run_as, service->deny_run_as, service->home->store_owner};
    g_autoptr(Account) account = account_for_job(NULL, &policy, error);
    return account && (!account->needs_switch ||
                       error_set(error, DULY_ERROR_FORBIDDEN,
                                 "Duly runs as root on a store of %s, so it opens no connection",
                                 account->name));
}

static bool open_password(const Service *service, const json_t *connection, char **password,
                          GError **error)
{
    TextOrSecret given = text_or_secret(json_object_get(connection, "password"));
    g_autoptr(Keyring) keyring = keyring_new(service->home->folder, service->home->store_owner);
    *password = given.secret ? secrets_open(service->scheduler.catalog->declared, keyring,
                                            given.secret, error)
                             : g_strdup(given.text);
    return *password || !given.secret;
}

static char *without_passwords(const char *text, const DeclaredConnection *declared)
{
    g_autofree char *in_url = mask_find_url_password(declared->url);
    Mask *mask = mask_new();
    mask_add(mask, in_url ? in_url : "");
    mask_add(mask, declared->password ? declared->password : "");
    char *masked = mask_url_passwords(mask_text(mask, text));
    mask_free(mask);
    return masked;
}

json_t *trial_of_connection(const Request *request, const char *name, const json_t *connection)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *password = NULL;
    bool may_try = check_account(request->service, &failure) &&
                   open_password(request->service, connection, &password, &failure);
    DeclaredConnection declared = {name, json_member_text(connection, "url"), password};
    g_autofree char *server = may_try ? ask_version_aside(&declared, &failure) : NULL;
    g_autofree char *cause = failure ? without_passwords(failure->message, &declared) : NULL;
    return json_pack("{sb so so}", "connected", server != NULL, "server", json_text(server),
                     "error", json_text(cause));
}

/* Each once, NULL-terminated. */
static char **columns_of(const json_t *format)
{
    FormatTemplates templates = format_templates(format);
    g_autoptr(GArray) pieces =
        template_parse(templates.row, templates.escape, templates.delimiter, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (guint i = 0; i + 1 < pieces->len; i++) {
        char *name = g_array_index(pieces, TemplatePiece, i).name;
        if (g_hash_table_add(seen, name))
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

static void add_sample_row(Layout *layout, GString *text, char **columns, int number)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autofree SqlValue *row = g_new0(SqlValue, g_strv_length(columns) + 1);
    for (guint i = 0; columns[i]; i++) {
        g_ptr_array_add(texts, g_strdup_printf("%s %d", columns[i], number));
        row[i] = sql_value(SQL_TEXT, texts->pdata[i]);
    }
    layout_row(layout, text, row, number == 1);
}

char *trial_of_format(const Request *request, const json_t *format)
{
    g_auto(GStrv) columns = columns_of(format);
    g_autoptr(Layout) layout = layout_new(&(ExportSettings){.format = EXPORT_DECLARED}, format,
                                          (const char *const *)columns, NULL);
    if (!layout)
        return NULL;
    g_autoptr(Timetable) timetable = timetable_new((Zone *)request_zone(request));
    g_auto(TemplateFacts) facts =
        template_facts_gather(&(Job){.name = "feed", .timetable = timetable},
                              &(Run){.id = 1, .due_at = time_whole_second(request->turn->now)});
    template_facts_set_rows(&facts, SAMPLE_ROWS);
    GString *text = g_string_new(NULL);
    layout_header(layout, text, facts.values);
    for (int number = 1; number <= SAMPLE_ROWS; number++)
        add_sample_row(layout, text, columns, number);
    layout_footer(layout, text, facts.values);
    return g_string_free(text, FALSE);
}
