#include "service/service.h"

#include "base/path.h"
#include "engine/presence.h"
#include "notify/sendmail.h"
#include "service/built_in.h"
#include "store/postgres.h"
#include "store/schema.h"
#include "store/sqlite.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define SCRATCH_STORE ":memory:"

static char *locate(const char *store)
{
    if (!store || !*store)
        store = g_getenv("DULY_STORE");
    if (store && *store)
        return g_strdup(store);
    g_autofree char *folder = home_state_folder();
    return g_build_filename(folder, "duly.db", NULL);
}

static bool is_url(const char *store)
{
    return strstr(store, "://");
}

/* Whether anything that is written will stay. */
static bool is_lasting(const Service *service)
{
    return service->home && !service->scheduler.db->is_read_only;
}

static bool connect_to_server(Service *service, const char *url, GError **error)
{
    if (!postgres_is_url(url))
        return error_set(error, DULY_ERROR_INVALID,
                         "a store is a file's path or a postgresql:// URL");
    service->scheduler.db = postgres_open(url, error);
    if (!service->scheduler.db)
        return false;
    service->label = g_strdup(postgres_name(service->scheduler.db));
    service->home = home_open_for_url(service->label, error);
    return service->home;
}

static bool connect_to(Service *service, const char *store, GError **error)
{
    if (!path_check_database(store, error)) {
        g_prefix_error(error, "the store: ");
        return false;
    }
    service->location = is_url(store) ? g_strdup(store) : path_absolute(store);
    if (is_url(store))
        return connect_to_server(service, store, error);
    service->label = g_strdup(store);
    if (!g_str_equal(store, SCRATCH_STORE) && !(service->home = home_locate_beside(store, error)))
        return false;
    service->scheduler.db =
        sqlite_open(store, service->home ? service->home->wake_path : NULL, &SYSTEM_CLOCK, error);
    struct stat file;
    service->inode = service->home && stat(store, &file) == 0 ? file.st_ino : 0;
    return service->scheduler.db && (!is_lasting(service) || home_make(service->home, error));
}

/* After an upgrade, an older process could not store how its runs ended. */
static void spare_older_processes(Db *db, DulyTime now, void *neighbours)
{
    Turn turn = {.now = now, .neighbours = neighbours};
    g_autoptr(GPtrArray) processes = store_processes_list_briefly(db);
    for (guint i = 0; i < processes->len; i++) {
        const Process *process = processes->pdata[i];
        if (process->role != ROLE_WORKER && process_is_live(&turn, process))
            db_fail(db, DULY_ERROR_CONFLICT,
                    "an older Duly is working on it, as process %" G_GINT64_FORMAT
                    " on %s. Stop or "
                    "restart that first. One that died on another host counts for %d s",
                    process->pid, process->node, (int)(SILENCE_OF_THE_ABSENT_US / DULY_SECOND));
    }
}

static Service *open_at(const char *store, GError **error)
{
    static Neighbours nobody = {.place = ""};
    g_autoptr(Service) service = g_new0(Service, 1);
    g_autoptr(Account) account = account_of_process();
    service->actor = g_utf8_make_valid(account->name, -1);
    service->scheduler.catalog = catalog_new(zones_new(NULL));
    service->scheduler.has_sendmail_for = sendmail_serves;
    if (!connect_to(service, store, error))
        return NULL;
    service->scheduler.neighbours = service->home ? &service->home->neighbours : &nobody;
    g_autofree char *timezone = zones_host_name(service->scheduler.catalog->zones);
    bool is_ready = schema_migrate_guarded(service->scheduler.db, timezone, spare_older_processes,
                                           service->scheduler.neighbours, error) &&
                    (!is_lasting(service) || built_in_install(&service->scheduler, error));
    return is_ready ? g_steal_pointer(&service) : NULL;
}

Service *service_open(const char *store, GError **error)
{
    g_autofree char *located = locate(store);
    if (!g_str_equal(located, SCRATCH_STORE))
        return open_at(located, error);
    error_set(error, DULY_ERROR_INVALID, "a store must last, so it cannot be in memory");
    return NULL;
}

Service *service_open_or_scratch(const char *store, GError **error)
{
    g_autofree char *located = locate(store);
    bool exists = is_url(located) || !path_check_database(located, NULL) ||
                  g_file_test(located, G_FILE_TEST_EXISTS);
    return open_at(exists ? located : SCRATCH_STORE, error);
}

bool service_is_in_place(const Service *service)
{
    struct stat file;
    if (!service->inode)
        return true;
    return stat(service->location, &file) == 0 ? file.st_ino == service->inode : errno != ENOENT;
}

Service *service_open_remote(const char *url, const char *token, const char *authority_path,
                             GError **error)
{
    Service service = {.remote = remote_new(url, token, authority_path, error)};
    if (!service.remote)
        return NULL;
    service.label = g_strdup(url);
    service.scheduler.catalog = catalog_new(zones_new(NULL));
    return g_memdup2(&service, sizeof service);
}

void service_free(Service *service)
{
    g_clear_pointer(&service->remote, remote_free);
    g_clear_pointer(&service->scheduler.db, db_close);
    catalog_free(service->scheduler.catalog);
    g_clear_pointer(&service->home, home_free);
    g_free(service->location);
    g_free(service->label);
    g_free(service->actor);
    g_free(service);
}
