#include "store/settings.h"

#include "store/schema.h"

static const char HEAD[] =
    "SELECT generation, last_run_id, last_ticket, clock_at, paused_until, version,"
    " (SELECT min(id) FROM inbox), (SELECT max(id) FROM trouble),"
    " coalesce((SELECT min(send_at) FROM recipient), $1),"
    " (SELECT min(job) FROM run WHERE stage = 'behind_run'),"
    " coalesce((SELECT min(wake_at) FROM run WHERE wake_at > 0), $1) FROM duly_store";

void store_head_foresee(Db *db)
{
    db_foresee(db, HEAD, DB_ARGS(DB_INT(DULY_NEVER)));
}

StoreHead store_head_read(Db *db)
{
    StoreHead head = {0};
    int64_t version = 0;
    db_query(db, HEAD, DB_ARGS(DB_INT(DULY_NEVER)));
    while (db_next_row(db)) {
        head = (StoreHead){db_integer(db, 0), db_integer(db, 1), db_integer(db, 2),
                           db_integer(db, 3), db_integer(db, 4), db_integer(db, 6) != 0};
        head.last_trouble_id = db_integer(db, 7);
        head.notices_at = db_integer(db, 8);
        head.has_runs_behind = db_text(db, 9);
        head.wake_at = db_integer(db, 10);
        version = db_integer(db, 5);
    }
    schema_check_version(db, version);
    return head;
}

void store_head_write(Db *db, const StoreHead *head)
{
    db_execute(db,
               "UPDATE duly_store SET generation = $1, last_run_id = $2, last_ticket = $3,"
               " clock_at = $4, paused_until = $5",
               DB_ARGS(DB_INT(head->generation), DB_INT(head->last_run_id),
                       DB_INT(head->last_ticket), DB_INT(head->clock_at),
                       DB_INT(head->paused_until)));
}

json_t *store_settings_list(Db *db, const char *section)
{
    json_t *values = json_object();
    db_query(db, "SELECT name, value FROM setting WHERE section = $1 ORDER BY name",
             DB_ARGS(DB_TEXT(section)));
    while (db_next_row(db))
        json_object_set_new(values, db_text(db, 0), json_text(db_text(db, 1)));
    return values;
}

void store_settings_put(Db *db, const char *section, const char *name, const char *value)
{
    if (value)
        db_execute(db,
                   "INSERT INTO setting VALUES ($1, $2, $3)"
                   " ON CONFLICT (section, name) DO UPDATE SET value = excluded.value",
                   DB_ARGS(DB_TEXT(section), DB_TEXT(name), DB_TEXT(value)));
    else
        db_execute(db, "DELETE FROM setting WHERE section = $1 AND name = $2",
                   DB_ARGS(DB_TEXT(section), DB_TEXT(name)));
}
