#include "store/copy.h"

#include "base/file.h"
#include "store/columns.h"
#include "store/jobs.h"
#include "store/schema.h"
#include "store/sqlite.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define PAGE_ROWS "256"

/* The statements that copy one table. They are interned, since they must outlive connections. */
typedef struct {
    const char *clear, *insert, *first_page, *next_page;
    size_t column_count, key_count; /* the key's columns come first */
    DbType types[COLUMNS_MAX];
    bool has_casts; /* which db_defer cannot take */
} Table;

static const char *intern(char *text)
{
    g_autofree char *owned = text;
    return g_intern_string(owned);
}

static void append_item(GString *list, const char *item)
{
    g_string_append_printf(list, list->len ? ", %s" : "%s", item);
}

/* Integers that may be NULL travel as text, which is the only DbValue that can be. */
static Table describe_table(Db *model, const char *name)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GString) key_values = g_string_new(NULL);
    Table table = {0};
    db_query(model,
             "SELECT name, pk, type = 'BLOB', type = 'INTEGER', \"notnull\" OR pk"
             " FROM pragma_table_info($1) ORDER BY pk = 0, pk",
             DB_ARGS(DB_TEXT(name)));
    while (db_next_row(model)) {
        bool is_integer = db_integer(model, 3), is_required = db_integer(model, 4);
        table.types[table.column_count++] = db_integer(model, 2)        ? DB_TYPE_BYTES
                                            : is_integer && is_required ? DB_TYPE_INTEGER
                                                                        : DB_TYPE_TEXT;
        g_autofree char *value = g_strdup_printf(
            is_integer && !is_required ? "CAST($%zu AS BIGINT)" : "$%zu", table.column_count);
        table.has_casts |= is_integer && !is_required;
        append_item(columns, db_text(model, 0));
        append_item(values, value);
        if (db_integer(model, 1)) {
            table.key_count++;
            append_item(key, db_text(model, 0));
            append_item(key_values, value);
        }
    }
    g_autofree char *select = g_strdup_printf("SELECT %s FROM %s", columns->str, name);
    g_autofree char *page =
        key->len ? g_strdup_printf(" ORDER BY %s LIMIT " PAGE_ROWS, key->str) : NULL;
    table.clear = intern(g_strconcat("DELETE FROM ", name, NULL));
    table.insert =
        intern(g_strdup_printf("INSERT INTO %s (%s) VALUES (%s)", name, columns->str, values->str));
    table.first_page = intern(g_strconcat(select, page, NULL));
    if (page)
        table.next_page = intern(
            g_strdup_printf("%s WHERE (%s) > (%s)%s", select, key->str, key_values->str, page));
    return table;
}

static DbValue read_value(Db *db, int column, DbType type)
{
    if (type == DB_TYPE_INTEGER)
        return DB_INT(db_integer(db, column));
    if (type == DB_TYPE_TEXT)
        return DB_TEXT(db_text(db, column));
    size_t size;
    const void *data = db_bytes(db, column, &size);
    return DB_BYTES(data ? data : "", size);
}

/* The key of the last row that was copied, with its own copy of any text or bytes. */
typedef struct {
    DbValue values[COLUMNS_MAX];
    size_t count;
} Bookmark;

static void bookmark_clear(Bookmark *bookmark)
{
    while (bookmark->count > 0)
        g_free((void *)bookmark->values[--bookmark->count].data);
}

static void bookmark_set(Bookmark *bookmark, const DbValue *values, size_t count)
{
    bookmark_clear(bookmark);
    for (; bookmark->count < count; bookmark->count++) {
        DbValue value = values[bookmark->count];
        if (value.data)
            value.data = value.type == DB_TYPE_TEXT ? g_strdup(value.data)
                                                    : g_memdup2(value.data, value.integer);
        bookmark->values[bookmark->count] = value;
    }
}

/* The result has no values if there were no rows. */
static Bookmark copy_page(Db *source, Db *target, const Table *table, const Bookmark *after)
{
    Bookmark last = {0};
    db_query(source, after->count ? table->next_page : table->first_page,
             (DbArguments){after->values, after->count});
    while (db_next_row(source)) {
        DbValue values[COLUMNS_MAX] = {0};
        for (size_t i = 0; i < table->column_count; i++)
            values[i] = read_value(source, (int)i, table->types[i]);
        (table->has_casts ? db_execute : db_defer)(target, table->insert,
                                                   (DbArguments){values, table->column_count});
        bookmark_set(&last, values, table->key_count);
    }
    return last;
}

static void copy_table(Db *source, Db *target, const Table *table)
{
    db_execute(target, table->clear, DB_NO_ARGS);
    Bookmark after = {0};
    do {
        Bookmark last = copy_page(source, target, table, &after);
        bookmark_clear(&after);
        after = last;
    } while (after.count > 0 && !target->failure);
    bookmark_clear(&after);
}

static Db *open_new_store(const char *path, GError **error)
{
    g_autoptr(Db) db = sqlite_open(path, NULL, &SYSTEM_CLOCK, error);
    return db && schema_migrate(db, "UTC", error) ? g_steal_pointer(&db) : NULL;
}

static void pass_failure(Db *target, const GError *failure)
{
    if (failure)
        db_fail(target, failure->code, "%s", failure->message);
}

/* An empty store in memory says which tables there are, so that no list can fall behind. */
void store_copy(Db *source, Db *target)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Db) model = open_new_store(":memory:", &error);
    if (!model) {
        pass_failure(target, error);
        return;
    }
    g_auto(GStrv) names = db_query_texts(
        model, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
        DB_NO_ARGS);
    for (char **name = names; *name; name++) {
        Table table = describe_table(model, *name);
        pass_failure(target, model->failure);
        copy_table(source, target, &table);
    }
    pass_failure(target, source->failure);
    if (target->driver->adopt_ids && !target->failure)
        target->driver->adopt_ids(target);
}

StoreSize store_size(Db *db)
{
    return (StoreSize){
        db_query_integer(db, "SELECT count(*) FROM job WHERE " OF_USERS, DB_NO_ARGS, 0),
        db_query_integer(db, "SELECT count(*) FROM run", DB_NO_ARGS, 0)};
}

/* Without a write-ahead log, what is committed is in the file itself, and is written only once. */
static bool write_copy(Db *source, const char *path, GError **error)
{
    if (source->driver->copy_pages) {
        source->driver->copy_pages(source, path);
        if (source->failure)
            g_propagate_error(error, g_error_copy(source->failure));
        return !source->failure;
    }
    g_autoptr(Db) target = open_new_store(path, error);
    if (!target)
        return false;
    target->driver->define(target, "PRAGMA journal_mode = MEMORY");
    DulyTime now;
    if (!db_begin(target, DB_WRITE, &now, error))
        return false;
    store_copy(source, target);
    return db_commit(target, false, error);
}

static bool check_place(const char *path, bool replace, GError **error)
{
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    if (access(log, F_OK) == 0)
        return error_set(error, DULY_ERROR_CONFLICT,
                         "%s is a store that is in use or was not closed (there is %s); choose "
                         "another name",
                         path, log);
    return replace || access(path, F_OK) != 0 ||
           error_set(error, DULY_ERROR_CONFLICT, "%s exists; add --force to replace it", path);
}

bool store_back_up(Db *source, const char *path, bool replace, GError **error)
{
    if (!check_place(path, replace, error))
        return false;
    g_autofree char *temporary = g_strconcat(path, ".partial-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(temporary, O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return error_set_errno(error, "cannot create %s", path);
    close(descriptor);
    bool done =
        write_copy(source, temporary, error) && file_publish(temporary, path, replace, error);
    unlink(temporary);
    return done;
}
