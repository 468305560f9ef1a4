#include "store/credentials.h"

#include "store/columns.h"

static const char *const KIND_NAMES[] = {"token", "session", "link", NULL};

#define CREDENTIAL_COLUMNS(X)                                                                      \
    X(kind, kind, AS_NAME(KIND_NAMES))                                                             \
    X(hash, hash, AS_TEXT)                                                                         \
    X(name, name, AS_TEXT)                                                                         \
    X(role, role, AS_TEXT)                                                                         \
    X(creator, creator, AS_TEXT)                                                                   \
    X(created_at, created_at, AS_INTEGER)                                                          \
    X(used_at, used_at, AS_INTEGER)                                                                \
    X(expires_at, expires_at, AS_INTEGER)                                                          \
    X(handlers, handlers, AS_TEXT)

#define CREDENTIAL_SQL "id" CREDENTIAL_COLUMNS(COLUMN_SQL)
#define SELECT_CREDENTIALS "SELECT " CREDENTIAL_SQL " FROM credential "

#define COLUMN(column, member, type) {offsetof(Credential, member), type},
static const Column COLUMNS[] = {COLUMN(id, id, AS_INTEGER) CREDENTIAL_COLUMNS(COLUMN)};
static const RecordType CREDENTIALS = RECORD_TYPE(Credential, COLUMNS, credential_free);

void credential_free(Credential *credential)
{
    columns_free(&CREDENTIALS, credential);
}

Credential *store_credentials_find(Db *db, const char *hash)
{
    return columns_select_one(db, &CREDENTIALS, SELECT_CREDENTIALS "WHERE hash = $1",
                              DB_ARGS(DB_TEXT(hash)));
}

Credential *store_credentials_find_by_id(Db *db, int64_t id)
{
    return columns_select_one(db, &CREDENTIALS, SELECT_CREDENTIALS "WHERE id = $1",
                              DB_ARGS(DB_INT(id)));
}

GPtrArray *store_credentials_list(Db *db, CredentialKind kind, const char *name)
{
    if (name)
        return columns_select(db, &CREDENTIALS,
                              SELECT_CREDENTIALS "WHERE kind = $1 AND name = $2 ORDER BY id DESC",
                              DB_ARGS(DB_TEXT(KIND_NAMES[kind]), DB_TEXT(name)));
    return columns_select(db, &CREDENTIALS,
                          SELECT_CREDENTIALS "WHERE kind = $1 ORDER BY name, id DESC",
                          DB_ARGS(DB_TEXT(KIND_NAMES[kind])));
}

void store_credentials_add(Db *db, const Credential *credential)
{
    columns_write(db, &CREDENTIALS,
                  "INSERT INTO credential (" CREDENTIAL_SQL ")"
                  " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
                  credential);
}

void store_credentials_save_use(Db *db, const Credential *credential)
{
    db_execute(db, "UPDATE credential SET used_at = $2, expires_at = $3 WHERE id = $1",
               DB_ARGS(DB_INT(credential->id), DB_INT(credential->used_at),
                       DB_INT(credential->expires_at)));
}

void store_credentials_remove(Db *db, int64_t id)
{
    db_execute(db, "DELETE FROM credential WHERE id = $1", DB_ARGS(DB_INT(id)));
}

void store_credentials_remove_named(Db *db, CredentialKind kind, const char *name)
{
    db_execute(db, "DELETE FROM credential WHERE kind = $1 AND name = $2",
               DB_ARGS(DB_TEXT(KIND_NAMES[kind]), DB_TEXT(name)));
}
