#include "store/notices.h"

#include "store/columns.h"

const char *const CHANNEL_NAMES[] = {"mail", "webhook", "slack", NULL};

#define TROUBLE_COLUMNS(X)                                                                         \
    X(job, job, AS_TEXT)                                                                           \
    X(since, since, AS_INTEGER)                                                                    \
    X(remind_at, remind_at, AS_INTEGER)                                                            \
    X(failures, failures, AS_INTEGER)                                                              \
    X(skips, skips, AS_INTEGER)                                                                    \
    X(told, told, AS_INTEGER)                                                                      \
    X(reminders, reminders, AS_INTEGER)

#define RECIPIENT_COLUMNS(X)                                                                       \
    X(channel, channel, AS_NAME(CHANNEL_NAMES))                                                    \
    X(address, address, AS_TEXT)                                                                   \
    X(send_at, send_at, AS_INTEGER)                                                                \
    X(token, token, AS_INTEGER)                                                                    \
    X(attempts, attempts, AS_INTEGER)                                                              \
    X(error, error, AS_TEXT)                                                                       \
    X(waiting, waiting, AS_INTEGER)                                                                \
    X(waiting_capped, waiting_capped, AS_INTEGER)                                                  \
    X(hour_ends_at, hour_ends_at, AS_INTEGER)                                                      \
    X(sent_capped, sent_capped, AS_INTEGER)                                                        \
    X(held, held, AS_INTEGER)                                                                      \
    X(held_jobs, held_jobs, AS_TEXT)

#define TROUBLE_SQL "id" TROUBLE_COLUMNS(COLUMN_SQL)
#define RECIPIENT_SQL "id" RECIPIENT_COLUMNS(COLUMN_SQL)
#define EXCLUDED_SQL(column, member, type) ", excluded." #column

#define OF_TROUBLE(column, member, type) {offsetof(Trouble, member), type},
#define OF_RECIPIENT(column, member, type) {offsetof(Recipient, member), type},

static const Column TROUBLE[] = {OF_TROUBLE(id, id, AS_INTEGER) TROUBLE_COLUMNS(OF_TROUBLE)};
static const Column RECIPIENT[] = {OF_RECIPIENT(id, key, AS_TEXT) RECIPIENT_COLUMNS(OF_RECIPIENT)};
static const Column NOTICE[] = {
    {offsetof(Notice, recipient), AS_TEXT},     {offsetof(Notice, id), AS_INTEGER},
    {offsetof(Notice, created_at), AS_INTEGER}, {offsetof(Notice, is_capped), AS_FLAG},
    {offsetof(Notice, facts), AS_TEXT},
};

static const RecordType TROUBLES = RECORD_TYPE(Trouble, TROUBLE, trouble_free);
static const RecordType RECIPIENTS = RECORD_TYPE(Recipient, RECIPIENT, recipient_free);
static const RecordType NOTICES = RECORD_TYPE(Notice, NOTICE, notice_free);

static void write_record(Db *db, const RecordType *type, const char **cache, const char *format,
                         const void *record)
{
    columns_write(db, type, columns_sql(cache, format, 1, type->count), record);
}

void trouble_free(Trouble *trouble)
{
    columns_free(&TROUBLES, trouble);
}

Trouble *store_troubles_find(Db *db, const char *job)
{
    return columns_select_one(db, &TROUBLES, "SELECT " TROUBLE_SQL " FROM trouble WHERE job = $1",
                              DB_ARGS(DB_TEXT(job)));
}

char **store_troubles_jobs_after(Db *db, int64_t id)
{
    return db_query_texts(db, "SELECT job FROM trouble WHERE id > $1", DB_ARGS(DB_INT(id)));
}

void store_troubles_put(Db *db, const Trouble *trouble)
{
    static const char *cache;
    write_record(db, &TROUBLES, &cache,
                 "INSERT INTO trouble (" TROUBLE_SQL ") VALUES (%s) ON CONFLICT (id) DO UPDATE"
                 " SET (" TROUBLE_SQL ") = (excluded.id" TROUBLE_COLUMNS(EXCLUDED_SQL) ")",
                 trouble);
}

void store_troubles_remove(Db *db, const char *job)
{
    db_defer(db, "DELETE FROM trouble WHERE job IN (VALUES ($1))", DB_ARGS(DB_TEXT(job)));
}

void recipient_free(Recipient *recipient)
{
    columns_free(&RECIPIENTS, recipient);
}

Recipient *store_recipients_find(Db *db, const char *key)
{
    return columns_select_one(db, &RECIPIENTS,
                              "SELECT " RECIPIENT_SQL " FROM recipient WHERE id = $1",
                              DB_ARGS(DB_TEXT(key)));
}

Recipient *store_recipients_first_due(Db *db, DulyTime now)
{
    return columns_select_one(db, &RECIPIENTS,
                              "SELECT " RECIPIENT_SQL
                              " FROM recipient WHERE send_at <= $1 ORDER BY send_at LIMIT 1",
                              DB_ARGS(DB_INT(now)));
}

GPtrArray *store_recipients_pending(Db *db)
{
    return columns_select(db, &RECIPIENTS,
                          "SELECT " RECIPIENT_SQL " FROM recipient WHERE send_at < $1"
                          " ORDER BY error IS NULL, address",
                          DB_ARGS(DB_INT(DULY_NEVER)));
}

void store_recipients_put(Db *db, const Recipient *recipient)
{
    static const char *cache;
    write_record(db, &RECIPIENTS, &cache,
                 "INSERT INTO recipient (" RECIPIENT_SQL ") VALUES (%s) ON CONFLICT (id) DO UPDATE"
                 " SET (" RECIPIENT_SQL ") = (excluded.id" RECIPIENT_COLUMNS(EXCLUDED_SQL) ")",
                 recipient);
}

void store_recipients_remove_idle(Db *db, DulyTime now)
{
    db_execute(db, "DELETE FROM recipient WHERE send_at = $1 AND hour_ends_at <= $2",
               DB_ARGS(DB_INT(DULY_NEVER), DB_INT(now)));
}

void store_recipients_remove(Db *db, const char *key)
{
    db_execute(db, "DELETE FROM notice WHERE recipient = $1", DB_ARGS(DB_TEXT(key)));
    db_execute(db, "DELETE FROM recipient WHERE id = $1", DB_ARGS(DB_TEXT(key)));
}

void store_recipients_retry(Db *db, DulyTime now)
{
    db_execute(db,
               "UPDATE recipient SET send_at = $1, attempts = 0 WHERE waiting > 0 AND token = 0",
               DB_ARGS(DB_INT(now)));
}

void notice_free(Notice *notice)
{
    columns_free(&NOTICES, notice);
}

void store_notices_add(Db *db, const Notice *notice)
{
    static const char *cache;
    write_record(db, &NOTICES, &cache, "INSERT INTO notice VALUES (%s)", notice);
}

Notice *store_notices_oldest(Db *db, const char *recipient)
{
    return columns_select_one(
        db, &NOTICES,
        "SELECT recipient, id, created_at, is_capped, facts FROM notice WHERE recipient = $1"
        " ORDER BY id LIMIT 1",
        DB_ARGS(DB_TEXT(recipient)));
}

void store_notices_remove(Db *db, const Notice *notice)
{
    db_execute(db, "DELETE FROM notice WHERE recipient = $1 AND id = $2",
               DB_ARGS(DB_TEXT(notice->recipient), DB_INT(notice->id)));
}

void store_notices_rewind(Db *db, int64_t step_us)
{
    db_execute(db, "UPDATE trouble SET remind_at = remind_at - $1", DB_ARGS(DB_INT(step_us)));
    db_execute(db,
               "UPDATE recipient SET hour_ends_at = hour_ends_at - $1,"
               " send_at = CASE WHEN send_at < $2 THEN send_at - $1 ELSE send_at END",
               DB_ARGS(DB_INT(step_us), DB_INT(DULY_NEVER)));
}
