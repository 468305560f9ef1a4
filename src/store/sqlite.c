#include "store/sqlite.h"

#include "store/sqlite_sets.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_BUSY_SLEEP_US (4 * DULY_MILLISECOND)

/* The log is copied back into the file in a quiet moment once it has the first many pages, and by
 * whoever commits once it has the second, which fit in journal_size_limit. */
#define LOG_PAGES_WHEN_QUIET 256
#define LOG_PAGES_AT_MOST 3900

#define PAGES_COPIED_AT_ONCE 4096

typedef struct {
    Db db;
    sqlite3 *connection;
    GHashTable *statements; /* by the address of their text */
    sqlite3_stmt *query;
    Batches *batches;
    Given given;
    const Clock *clock;
    char *path, *wake_path;
    int watch_fd;
    int log_pages; /* as of this connection's last commit */
    int64_t busy_since_us;
    bool skips_flush; /* as the connection is set */
} Sqlite;

static void fail(Sqlite *self, int result)
{
    int primary = result & 0xff;
    int cause = sqlite3_system_errno(self->connection);
    if (primary == SQLITE_BUSY)
        db_fail_busy(&self->db, self->path);
    else if (cause && (primary == SQLITE_CANTOPEN || primary == SQLITE_IOERR))
        db_fail(&self->db, DULY_ERROR_UNAVAILABLE, "%s: %s (%s)", self->path,
                sqlite3_errmsg(self->connection), g_strerror(cause));
    else
        db_fail(&self->db, primary == SQLITE_NOTADB ? DULY_ERROR_INVALID : DULY_ERROR_UNAVAILABLE,
                "%s: %s", self->path, sqlite3_errmsg(self->connection));
}

/* SQLite's own handler soon sleeps 100 ms at a time, which starves a process among busy ones. */
static int wait_while_busy(void *context, int tries)
{
    Sqlite *self = context;
    if (tries == 0)
        self->busy_since_us = g_get_monotonic_time();
    if (g_get_monotonic_time() - self->busy_since_us >= self->db.patience_us)
        return 0;
    g_usleep(MIN(100 * (tries + 1L), LONGEST_BUSY_SLEEP_US));
    return 1;
}

static sqlite3_stmt *prepare(Sqlite *self, const char *sql)
{
    sqlite3_stmt *statement = g_hash_table_lookup(self->statements, sql);
    if (statement)
        return statement;
    /* SQLite numbers $1 by where it first stands, but ?1 by its digits. */
    g_autofree char *numbered = g_strdelimit(g_strdup(sql), "$", '?');
    int result = sqlite3_prepare_v2(self->connection, numbered, -1, &statement, NULL);
    if (result == SQLITE_OK)
        g_hash_table_insert(self->statements, (void *)sql, statement);
    else
        fail(self, result);
    return statement;
}

static int bind_value(sqlite3_stmt *statement, int index, const DbValue *value)
{
    if (value->type == DB_TYPE_INTEGER)
        return sqlite3_bind_int64(statement, index, value->integer);
    if (value->type == DB_TYPE_TEXT)
        return sqlite3_bind_text(statement, index, value->data, -1, SQLITE_STATIC);
    return sqlite3_bind_blob64(statement, index, value->data, value->integer, SQLITE_STATIC);
}

/* A parameter that comes from `given` may not be there at all. */
static void start(Db *db, const char *sql, DbArguments arguments)
{
    Sqlite *self = (Sqlite *)db;
    self->query = prepare(self, sql);
    for (size_t i = 0; i < arguments.count && !db->failure; i++) {
        if (self->given.rows && row_set_varies(self->given.rows, i))
            continue;
        int result = bind_value(self->query, (int)i + 1, &arguments.values[i]);
        if (result != SQLITE_OK)
            fail(self, result);
    }
}

static bool next_row(Db *db)
{
    Sqlite *self = (Sqlite *)db;
    int result = sqlite3_step(self->query);
    if (result == SQLITE_ROW)
        return true;
    if (result != SQLITE_DONE)
        fail(self, result);
    sqlite3_reset(self->query);
    return false;
}

static void send_row(Db *db, const char *sql, DbArguments arguments)
{
    start(db, sql, arguments);
    while (db_next_row(db))
        continue;
}

static void send_set(Db *db, const char *sql, const RowSet *rows)
{
    ((Sqlite *)db)->given.rows = rows;
    send_row(db, sql, (DbArguments){rows->values, rows->width});
    ((Sqlite *)db)->given.rows = NULL;
}

static const BatchDriver BATCH_DRIVER = {sqlite_sets_name_source, send_set, send_row,
                                         .has_lookup = true};

static void start_query(Db *db, const char *sql, DbArguments arguments)
{
    batches_send(((Sqlite *)db)->batches);
    if (!db->failure)
        start(db, sql, arguments);
}

static void execute(Db *db, const char *sql, DbArguments arguments)
{
    batches_send(((Sqlite *)db)->batches);
    if (!db->failure)
        send_row(db, sql, arguments);
}

static void defer(Db *db, const char *sql, DbArguments arguments)
{
    batches_add(((Sqlite *)db)->batches, sql, arguments);
}

static int64_t column_integer(Db *db, int column)
{
    return sqlite3_column_int64(((Sqlite *)db)->query, column);
}

static const char *column_text(Db *db, int column)
{
    return (const char *)sqlite3_column_text(((Sqlite *)db)->query, column);
}

static const void *column_bytes(Db *db, int column, size_t *size)
{
    const void *data = sqlite3_column_blob(((Sqlite *)db)->query, column);
    *size = sqlite3_column_bytes(((Sqlite *)db)->query, column);
    return data;
}

/* The pragma takes effect when it is compiled, so it cannot be prepared. */
static void choose_flushing(Sqlite *self)
{
    bool skips = self->db.skips_flush;
    if (self->skips_flush == skips)
        return;
    const char *pragma = skips ? "PRAGMA synchronous = NORMAL" : "PRAGMA synchronous = FULL";
    int result = sqlite3_exec(self->connection, pragma, NULL, NULL, NULL);
    if (result == SQLITE_OK)
        self->skips_flush = skips;
    else
        fail(self, result);
}

static DulyTime begin(Db *db, DbAccess access)
{
    const Clock *clock = ((Sqlite *)db)->clock;
    choose_flushing((Sqlite *)db);
    if (access == DB_WRITE && db->is_read_only)
        db_fail(db, DULY_ERROR_UNAVAILABLE,
                "%s is read-only: this account cannot write the file, or its folder",
                ((Sqlite *)db)->path);
    else
        execute(db, access == DB_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", DB_NO_ARGS);
    return clock->wall(clock);
}

/* A watch on SQLite's own files would fire before the commit is visible. A notice that cannot be
 * given only delays the watchers until they next look. */
static void commit(Db *db, bool notify)
{
    Sqlite *self = (Sqlite *)db;
    execute(db, "COMMIT", DB_NO_ARGS);
    if (notify && self->wake_path)
        utimensat(AT_FDCWD, self->wake_path, NULL, AT_SYMLINK_NOFOLLOW);
}

static void rollback(Db *db)
{
    Sqlite *self = (Sqlite *)db;
    batches_drop(self->batches);
    sqlite3_reset(self->query);
    if (!sqlite3_get_autocommit(self->connection))
        sqlite3_exec(self->connection, "ROLLBACK", NULL, NULL, NULL);
}

static void define(Db *db, const char *script)
{
    Sqlite *self = (Sqlite *)db;
    batches_send(self->batches);
    int result = sqlite3_exec(self->connection, script, NULL, NULL, NULL);
    if (result != SQLITE_OK)
        fail(self, result);
}

static bool has_table(Db *db, const char *name)
{
    return db_query_integer(db, "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = $1",
                            DB_ARGS(DB_TEXT(name)), 0);
}

static bool make_private_file(const char *path, GError **error)
{
    /* Closing a descriptor of an open database would drop this process's locks on it. */
    if (mknod(path, S_IFREG | 0600, 0) == 0 || errno == EEXIST)
        return true;
    return error_set_errno(error, "cannot create %s", path);
}

static int watch(Db *db, GError **error)
{
    Sqlite *self = (Sqlite *)db;
    if (self->watch_fd >= 0)
        return self->watch_fd;
    if (!make_private_file(self->wake_path, error))
        return -1;
    self->watch_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (self->watch_fd >= 0 && inotify_add_watch(self->watch_fd, self->wake_path, IN_ATTRIB) >= 0)
        return self->watch_fd;
    error_set_errno(error, "cannot watch %s", self->wake_path);
    return -1;
}

static void drain(Db *db)
{
    char events[4096];
    while (read(((Sqlite *)db)->watch_fd, events, sizeof events) == sizeof events)
        continue;
}

/* Keeps writers out, but waits for nobody. The log is reused only once all of it is copied, which
 * never happens if they add to it meanwhile. And before SQLite 3.51.3, a checkpoint that races with
 * a commit can damage the file. SQLITE_CHECKPOINT_FULL would go ahead without the lock if that is
 * taken, so a second connection holds it. */
static bool checkpoint(Sqlite *self)
{
    sqlite3 *guard = NULL;
    bool is_alone =
        sqlite3_open_v2(sqlite3_db_filename(self->connection, "main"), &guard,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_PRIVATECACHE, NULL) == SQLITE_OK &&
        sqlite3_exec(guard, "BEGIN IMMEDIATE", NULL, NULL, NULL) == SQLITE_OK;
    if (is_alone)
        sqlite3_wal_checkpoint(self->connection, "main");
    sqlite3_close(guard);
    return is_alone;
}

static int note_log_size(void *context, sqlite3 *connection G_GNUC_UNUSED,
                         const char *name G_GNUC_UNUSED, int pages)
{
    ((Sqlite *)context)->log_pages = pages;
    if (pages >= LOG_PAGES_AT_MOST)
        checkpoint(context);
    return SQLITE_OK;
}

/* The first write after a checkpoint starts the log afresh, at the cost of one more flush. So one
 * follows that changes nothing, unless another process is writing. */
static void tidy(Db *db)
{
    Sqlite *self = (Sqlite *)db;
    if (self->log_pages < LOG_PAGES_WHEN_QUIET || !checkpoint(self))
        return;
    int64_t patience_us = db->patience_us;
    db->patience_us = 0;
    sqlite3_exec(self->connection, "PRAGMA user_version = 0", NULL, NULL, NULL);
    db->patience_us = patience_us;
    self->log_pages = 0;
}

static void rest(Db *db)
{
    batches_rest(((Sqlite *)db)->batches);
    sqlite3_db_release_memory(((Sqlite *)db)->connection);
}

/* A writer locks byte 120 of the -shm file. Asking with fcntl would take a descriptor, and closing
 * that would drop this process's own locks. The device is not compared, since /proc/locks and stat
 * disagree about it on layered file systems. */
static char *name_holder(Db *db)
{
    const char *path = sqlite3_db_filename(((Sqlite *)db)->connection, "main");
    g_autofree char *shared_memory = g_strconcat(path, "-shm", NULL);
    g_autofree char *locks = NULL;
    struct stat file;
    if (stat(shared_memory, &file) != 0 || !g_file_get_contents("/proc/locks", &locks, NULL, NULL))
        return NULL;
    g_autofree char *pattern =
        g_strdup_printf("WRITE +([1-9]\\d*) \\w+:\\w+:%ju 120 ", (uintmax_t)file.st_ino);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, locks, 0, 0);
    return g_strv_length(parts) > 1 ? g_strconcat("pid ", parts[1], NULL) : NULL;
}

/* Left in the host's cache, a large copy would push out what jobs and the store itself need. */
static int copy_past_the_cache(sqlite3_backup *backup, const char *path)
{
    int result, descriptor = open(path, O_RDONLY | O_CLOEXEC);
    while ((result = sqlite3_backup_step(backup, PAGES_COPIED_AT_ONCE)) == SQLITE_OK)
        posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    close(descriptor);
    return result;
}

/* The copy needs no journal, since it is not used unless it is whole. It would inherit WAL mode. */
static void copy_pages(Db *db, const char *path)
{
    static const char no_journal[] = "PRAGMA journal_mode = OFF";
    sqlite3 *copy = NULL;
    sqlite3_backup *backup = NULL;
    if (sqlite3_open_v2(path, &copy, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
        sqlite3_exec(copy, no_journal, NULL, NULL, NULL) == SQLITE_OK)
        backup = sqlite3_backup_init(copy, "main", ((Sqlite *)db)->connection, "main");
    int result = backup ? copy_past_the_cache(backup, path) : sqlite3_errcode(copy);
    sqlite3_backup_finish(backup);
    if (result == SQLITE_DONE)
        result = sqlite3_exec(copy, "SELECT 1 FROM duly_store; PRAGMA journal_mode = DELETE", NULL,
                              NULL, NULL);
    if (result != SQLITE_OK)
        db_fail(db, DULY_ERROR_UNAVAILABLE, "%s: %s", path, sqlite3_errstr(result));
    sqlite3_close(copy);
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static void close_connection(Db *db)
{
    Sqlite *self = (Sqlite *)db;
    g_hash_table_destroy(self->statements);
    sqlite3_close(self->connection);
    batches_free(self->batches);
    if (self->watch_fd >= 0)
        close(self->watch_fd);
    g_free(self->path);
    g_free(self->wake_path);
    g_free(self);
}

static const DbDriver DRIVER = {
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .execute = execute,
    .query = start_query,
    .next_row = next_row,
    .integer = column_integer,
    .text = column_text,
    .bytes = column_bytes,
    .define = define,
    .has_table = has_table,
    .watch = watch,
    .drain = drain,
    .rest = rest,
    .tidy = tidy,
    .close = close_connection,
    .name_holder = name_holder,
    .defer = defer,
    .copy_pages = copy_pages,
    .can_skip_flush = true,
};

static int abort_at_a_row(void *context G_GNUC_UNUSED, int count G_GNUC_UNUSED,
                          char **values G_GNUC_UNUSED, char **names G_GNUC_UNUSED)
{
    return 1;
}

/* Looks before it sets anything, since the journal mode stays with the file. */
static int look_and_set_pragmas(Sqlite *self)
{
    static const char foreign_tables[] =
        "SELECT 1 FROM sqlite_schema"
        " WHERE NOT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'duly_store')";
    static const char pragmas[] =
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        "PRAGMA journal_size_limit = 16777216; PRAGMA cache_size = -16384;"
        "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = OFF";
    int result = sqlite3_exec(self->connection, foreign_tables, abort_at_a_row, NULL, NULL);
    if (result != SQLITE_OK || self->db.is_read_only)
        return result;
    return sqlite3_exec(self->connection, pragmas, NULL, NULL, NULL);
}

/* The first change to WAL can find the file busy without SQLite calling the busy handler. */
static void configure(Sqlite *self)
{
    sqlite3_busy_handler(self->connection, wait_while_busy, self);
    sqlite3_wal_hook(self->connection, note_log_size, self);
    int64_t deadline_us = g_get_monotonic_time() + self->db.patience_us;
    int result;
    while ((result = look_and_set_pragmas(self)) == SQLITE_BUSY &&
           g_get_monotonic_time() < deadline_us)
        g_usleep(LONGEST_BUSY_SLEEP_US);
    if (result == SQLITE_ABORT)
        db_fail(&self->db, DULY_ERROR_INVALID,
                "%s is another program's database; a store needs a file of its own", self->path);
    else if (result != SQLITE_OK)
        fail(self, result);
}

static bool may_write(const char *path)
{
    return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0;
}

/* A reader must not make the log and its index: it may be unable to, and the owner could not write
 * them. Without a log nobody is using the file, so it is read as it lies. */
static char *choose_uri(Sqlite *self)
{
    g_autofree char *real = realpath(self->path, NULL);
    const char *path = real ? real : self->path;
    g_autofree char *folder = g_path_get_dirname(path), *log = g_strconcat(path, "-wal", NULL);
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    bool has_log = access(log, F_OK) == 0;
    self->db.is_read_only = real && (!may_write(path) || !(has_log || may_write(folder)));
    const char *options = !self->db.is_read_only ? "" : has_log ? "?mode=ro" : "?immutable=1";
    return g_strconcat("file:", escaped, options, NULL);
}

Db *sqlite_open(const char *path, const char *wake_path, const Clock *clock, GError **error)
{
    bool is_file = !g_str_equal(path, ":memory:");
    if (is_file && !make_private_file(path, error))
        return NULL;
    Sqlite *self = g_new(Sqlite, 1);
    *self = (Sqlite){
        .db = {.driver = &DRIVER, .patience_us = DB_DEFAULT_PATIENCE_US},
        .statements = g_hash_table_new_full(NULL, NULL, NULL, finalize),
        .batches = batches_new(&self->db, &BATCH_DRIVER),
        .clock = clock,
        .path = g_strdup(path),
        .wake_path = g_strdup(wake_path),
        .watch_fd = -1,
    };
    /* A host's shared cache would turn waits for a lock into errors. */
    int flags =
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE | SQLITE_OPEN_URI;
    g_autofree char *uri = is_file ? choose_uri(self) : g_strdup(path);
    int result = sqlite3_open_v2(uri, &self->connection, flags, NULL);
    if (result == SQLITE_OK)
        result = sqlite_sets_install(self->connection, &self->given);
    if (result == SQLITE_OK)
        configure(self);
    else
        fail(self, result);
    if (!self->db.failure)
        return &self->db;
    g_propagate_error(error, g_steal_pointer(&self->db.failure));
    db_close(&self->db);
    return NULL;
}
