#include "store/nodes.h"

#include "store/columns.h"

const char *const PROCESS_ROLE_NAMES[] = {"service", "tick", "wait", "app", "worker", NULL};

#define PROCESS_COLUMNS(X)                                                                         \
    X(node, node, AS_TEXT)                                                                         \
    X(role, role, AS_NAME(PROCESS_ROLE_NAMES))                                                     \
    X(host, host, AS_TEXT)                                                                         \
    X(place, place, AS_TEXT)                                                                       \
    X(pid, pid, AS_INTEGER)                                                                        \
    X(tags, tags, AS_TEXT)                                                                         \
    X(pools, groups, AS_TEXT)                                                                      \
    X(slots, slots, AS_INTEGER)                                                                    \
    X(draining, draining, AS_FLAG)                                                                 \
    X(started_at, started_at, AS_INTEGER)                                                          \
    X(seen_at, seen_at, AS_INTEGER)                                                                \
    X(lacks_key, lacks_key, AS_FLAG)                                                               \
    X(offer_id, offer_id, AS_INTEGER)

#define PROCESS_SQL "id" PROCESS_COLUMNS(COLUMN_SQL)

#define COLUMN(column, member, type) {offsetof(Process, member), type},
static const Column COLUMNS[] = {COLUMN(id, id, AS_INTEGER) PROCESS_COLUMNS(COLUMN)};

Process *process_copy(const Process *process)
{
    Process *copy = g_memdup2(process, sizeof *process);
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++) {
        char **text = G_STRUCT_MEMBER_P(copy, COLUMNS[i].offset);
        if (COLUMNS[i].type == COLUMN_TEXT)
            *text = g_strdup(*text);
    }
    json_incref(copy->offer.handlers);
    json_incref(copy->offer.values);
    return copy;
}

void process_free(Process *process)
{
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++)
        if (COLUMNS[i].type == COLUMN_TEXT)
            g_free(G_STRUCT_MEMBER(char *, process, COLUMNS[i].offset));
    json_decref(process->offer.handlers);
    json_decref(process->offer.values);
    g_free(process);
}

static const RecordType PROCESS = RECORD_TYPE(Process, COLUMNS, process_free);

static const char ALL_PROCESSES[] = "SELECT " PROCESS_SQL " FROM process ORDER BY started_at, id";

void store_processes_foresee_list(Db *db)
{
    db_foresee(db, ALL_PROCESSES, DB_NO_ARGS);
}

GPtrArray *store_processes_list(Db *db)
{
    return columns_select(db, &PROCESS, ALL_PROCESSES, DB_NO_ARGS);
}

GPtrArray *store_processes_list_briefly(Db *db)
{
    static const Column columns[] = {
        {offsetof(Process, id), AS_INTEGER},
        {offsetof(Process, node), AS_TEXT},
        {offsetof(Process, role), AS_NAME(PROCESS_ROLE_NAMES)},
        {offsetof(Process, place), AS_TEXT},
        {offsetof(Process, pid), AS_INTEGER},
        {offsetof(Process, seen_at), AS_INTEGER},
    };
    static const RecordType type = RECORD_TYPE(Process, columns, process_free);
    return columns_select(db, &type, "SELECT id, node, role, place, pid, seen_at FROM process",
                          DB_NO_ARGS);
}

Process *store_processes_find(Db *db, int64_t id)
{
    return columns_select_one(db, &PROCESS, "SELECT " PROCESS_SQL " FROM process WHERE id = $1",
                              DB_ARGS(DB_INT(id)));
}

void store_processes_put(Db *db, const Process *process)
{
    static const char *cache;
    const char *sql = columns_sql(&cache,
                                  "INSERT INTO process (" PROCESS_SQL ") VALUES (%s)"
                                  " ON CONFLICT (id) DO UPDATE SET draining = excluded.draining,"
                                  " seen_at = excluded.seen_at, lacks_key = excluded.lacks_key,"
                                  " offer_id = excluded.offer_id",
                                  1, G_N_ELEMENTS(COLUMNS));
    DbValue values[G_N_ELEMENTS(COLUMNS)];
    columns_bind(COLUMNS, G_N_ELEMENTS(COLUMNS), process, values);
    db_execute(db, sql, (DbArguments){values, G_N_ELEMENTS(values)});
    if (process->offer_id)
        db_execute(db, "UPDATE offer SET seen_at = $2, lacks_key = $3 WHERE id = $1",
                   DB_ARGS(DB_INT(process->offer_id), DB_INT(process->seen_at),
                           DB_INT(process->lacks_key)));

    DulyTime ticked_at = process->role == ROLE_TICK ? process->seen_at : 0;
    db_execute(db,
               "INSERT INTO node VALUES ($1, $2, NULL, $3, $4, $5) ON CONFLICT (name) DO UPDATE SET"
               " seen_at = $3, tags = CASE WHEN $4 > 0 THEN $2 ELSE node.tags END,"
               " ticked_at = CASE WHEN $4 > 0 THEN $4 ELSE node.ticked_at END,"
               " tick_lacks_key = CASE WHEN $4 > 0 THEN $5 ELSE node.tick_lacks_key END",
               DB_ARGS(DB_TEXT(process->node), DB_TEXT(process->tags), DB_INT(process->seen_at),
                       DB_INT(ticked_at), DB_INT(process->lacks_key)));
}

void store_processes_remove(Db *db, int64_t id)
{
    db_execute(db, "DELETE FROM process WHERE id = $1", DB_ARGS(DB_INT(id)));
}

void store_processes_renew_all(Db *db, DulyTime now)
{
    db_execute(db, "UPDATE process SET seen_at = $1", DB_ARGS(DB_INT(now)));
    db_execute(db, "UPDATE run SET suspected_at = 0 WHERE stage = 'running'", DB_NO_ARGS);
    db_execute(db, "UPDATE node SET ticked_at = $1 WHERE ticked_at > $1", DB_ARGS(DB_INT(now)));
    db_execute(db, "UPDATE offer SET seen_at = $1 WHERE seen_at > $1", DB_ARGS(DB_INT(now)));
}

static void node_record_free(void *data)
{
    NodeRecord *node = data;
    g_free(node->name);
    g_free(node->tags);
    g_free(node->boot);
    g_free(node);
}

GPtrArray *store_nodes_list(Db *db)
{
    GPtrArray *nodes = g_ptr_array_new_with_free_func(node_record_free);
    db_query(db,
             "SELECT name, tags, boot, seen_at, ticked_at, tick_lacks_key FROM node ORDER BY name",
             DB_NO_ARGS);
    while (db_next_row(db)) {
        NodeRecord node = {g_strdup(db_text(db, 0)), g_strdup(db_text(db, 1)),
                           g_strdup(db_text(db, 2)), db_integer(db, 3),
                           db_integer(db, 4),        db_integer(db, 5) != 0};
        g_ptr_array_add(nodes, g_memdup2(&node, sizeof node));
    }
    return nodes;
}

void store_nodes_set_boot(Db *db, const char *name, const char *boot)
{
    db_execute(db, "UPDATE node SET boot = $2 WHERE name = $1",
               DB_ARGS(DB_TEXT(name), DB_TEXT(boot)));
}
