#include "store/mailed.h"

Mailed store_mailed_find(Db *db, int64_t run_id, const char *message)
{
    return (Mailed)db_query_integer(db,
                                    "SELECT fate FROM mailed WHERE run_id = $1 AND message = $2",
                                    DB_ARGS(DB_INT(run_id), DB_TEXT(message)), MAILED_NOT);
}

void store_mailed_put(Db *db, int64_t run_id, const char *message, Mailed mailed)
{
    db_execute(db,
               "INSERT INTO mailed VALUES ($1, $2, $3)"
               " ON CONFLICT (run_id, message) DO UPDATE SET fate = excluded.fate",
               DB_ARGS(DB_INT(run_id), DB_TEXT(message), DB_INT(mailed)));
}

void store_mailed_forget(Db *db, int64_t run_id)
{
    db_execute(db, "DELETE FROM mailed WHERE run_id = $1", DB_ARGS(DB_INT(run_id)));
}
