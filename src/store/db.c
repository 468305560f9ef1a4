#include "store/db.h"

void db_fail(Db *db, DulyErrorCode code, const char *format, ...)
{
    if (db->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    db->failure = g_error_new_valist(DULY_ERROR, code, format, arguments);
    va_end(arguments);
}

void db_fail_busy(Db *db, const char *store)
{
    g_autofree char *holder = db->driver->name_holder(db);
    db_fail(db, DULY_ERROR_BUSY, "%s: another process is holding the store%s%s%s", store,
            holder ? " (" : "", holder ? holder : "", holder ? ")" : "");
}

static bool report_failure(Db *db, GError **error)
{
    if (!db->failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&db->failure));
    db_rollback(db);
    return false;
}

bool db_begin(Db *db, DbAccess access, DulyTime *now, GError **error)
{
    db->wrote = false;
    *now = db->driver->begin(db, access);
    return report_failure(db, error);
}

bool db_commit(Db *db, bool notify, GError **error)
{
    if (!db->failure)
        db->driver->commit(db, notify);
    return report_failure(db, error);
}

void db_rollback(Db *db)
{
    db->driver->rollback(db);
    g_clear_error(&db->failure);
}

void db_execute(Db *db, const char *sql, DbArguments arguments)
{
    db->wrote = true;
    if (!db->failure)
        db->driver->execute(db, sql, arguments);
}

void db_defer(Db *db, const char *sql, DbArguments arguments)
{
    db->wrote = true;
    if (!db->failure)
        db->driver->defer(db, sql, arguments);
}

void db_query(Db *db, const char *sql, DbArguments arguments)
{
    if (!db->failure)
        db->driver->query(db, sql, arguments);
}

void db_foresee(Db *db, const char *sql, DbArguments arguments)
{
    if (db->driver->foresee)
        db->driver->foresee(db, sql, arguments);
}

bool db_next_row(Db *db)
{
    return !db->failure && db->driver->next_row(db);
}

int64_t db_integer(Db *db, int column)
{
    return db->driver->integer(db, column);
}

const char *db_text(Db *db, int column)
{
    return db->driver->text(db, column);
}

const void *db_bytes(Db *db, int column, size_t *size)
{
    return db->driver->bytes(db, column, size);
}

int64_t db_query_integer(Db *db, const char *sql, DbArguments arguments, int64_t fallback)
{
    db_query(db, sql, arguments);
    while (db_next_row(db))
        fallback = db_integer(db, 0);
    return fallback;
}

char **db_query_texts(Db *db, const char *sql, DbArguments arguments)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    db_query(db, sql, arguments);
    while (db_next_row(db))
        g_strv_builder_add(texts, db_text(db, 0));
    return g_strv_builder_end(texts);
}

char *db_query_text(Db *db, const char *sql, DbArguments arguments)
{
    g_auto(GStrv) texts = db_query_texts(db, sql, arguments);
    return g_strdup(texts[0]);
}

void db_close(Db *db)
{
    g_clear_error(&db->failure);
    db->driver->close(db);
}
