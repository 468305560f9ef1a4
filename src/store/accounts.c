#include "store/accounts.h"

#include "store/columns.h"

#define USER_COLUMNS(X)                                                                            \
    X(role, role, AS_TEXT)                                                                         \
    X(password_hash, password_hash, AS_TEXT)                                                       \
    X(created_at, created_at, AS_INTEGER)                                                          \
    X(last_login_at, last_login_at, AS_INTEGER)

#define USER_SQL "email" USER_COLUMNS(COLUMN_SQL)

#define COLUMN(column, member, type) {offsetof(User, member), type},
static const Column COLUMNS[] = {COLUMN(email, email, AS_TEXT) USER_COLUMNS(COLUMN)};
static const RecordType USERS = RECORD_TYPE(User, COLUMNS, user_free);

void user_free(User *user)
{
    columns_free(&USERS, user);
}

/* Not g_utf8_strdown, whose answer depends on the locale. */
char *email_canonical(const char *typed)
{
    g_autofree char *valid = g_strstrip(g_utf8_make_valid(typed, -1));
    g_autoptr(GString) lower = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at))
        g_string_append_unichar(lower, g_unichar_tolower(g_utf8_get_char(at)));
    return g_utf8_normalize(lower->str, -1, G_NORMALIZE_NFC);
}

User *store_users_find(Db *db, const char *email)
{
    g_autofree char *canonical = email_canonical(email);
    return columns_select_one(db, &USERS, "SELECT " USER_SQL " FROM account WHERE email = $1",
                              DB_ARGS(DB_TEXT(canonical)));
}

GPtrArray *store_users_list(Db *db)
{
    return columns_select(db, &USERS, "SELECT " USER_SQL " FROM account ORDER BY email",
                          DB_NO_ARGS);
}

int64_t store_users_count(Db *db, const char *role)
{
    return db_query_integer(db, "SELECT count(*) FROM account WHERE role = coalesce($1, role)",
                            DB_ARGS(DB_TEXT(role)), 0);
}

void store_users_put(Db *db, const User *user)
{
    columns_write(db, &USERS,
                  "INSERT INTO account (" USER_SQL ") VALUES ($1, $2, $3, $4, $5)"
                  " ON CONFLICT (email) DO UPDATE SET role = $2, password_hash = $3,"
                  " last_login_at = $5",
                  user);
}

void store_users_remove(Db *db, const char *email)
{
    db_execute(db, "DELETE FROM account WHERE email = $1", DB_ARGS(DB_TEXT(email)));
}

char *store_owner_email(Db *db, const char *owner)
{
    g_autoptr(User) user = owner ? store_users_find(db, owner) : NULL;
    return user ? g_steal_pointer(&user->email) : NULL;
}

Tally store_tallies_find(Db *db, const char *name, DulyTime now)
{
    Tally tally = {0};
    db_query(db, "SELECT count, expires_at FROM tally WHERE name = $1 AND expires_at > $2",
             DB_ARGS(DB_TEXT(name), DB_INT(now)));
    while (db_next_row(db))
        tally = (Tally){db_integer(db, 0), db_integer(db, 1)};
    return tally;
}

void store_tallies_put(Db *db, const char *name, Tally tally)
{
    db_execute(db,
               "INSERT INTO tally VALUES ($1, $2, $3)"
               " ON CONFLICT (name) DO UPDATE SET count = $2, expires_at = $3",
               DB_ARGS(DB_TEXT(name), DB_INT(tally.count), DB_INT(tally.expires_at)));
}

#define DELETE_BATCH(table, key, condition)                                                        \
    "DELETE FROM " table " WHERE " key " IN (SELECT " key " FROM " table " WHERE " condition       \
    " LIMIT $2) RETURNING 1"

static int64_t delete_batch(Db *db, const char *sql, DulyTime before, int64_t limit)
{
    g_auto(GStrv) rows = db_query_texts(db, sql, DB_ARGS(DB_INT(before), DB_INT(limit)));
    db->wrote |= rows[0] != NULL;
    return g_strv_length(rows);
}

/* A token that has expired stays, to show why a program has stopped working. */
int64_t store_accounts_sweep(Db *db, DulyTime now, DulyTime audit_before, int64_t limit)
{
    int64_t count = delete_batch(
        db, DELETE_BATCH("credential", "id", "expires_at <= $1 AND kind <> 'token'"), now, limit);
    count += delete_batch(db, DELETE_BATCH("tally", "name", "expires_at <= $1"), now, limit);
    return count + delete_batch(db, DELETE_BATCH("audit", "id", "made_at < $1 ORDER BY made_at"),
                                audit_before, limit);
}
