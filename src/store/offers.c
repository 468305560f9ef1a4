#include "store/offers.h"

#include "base/text.h"

#define ID_HEX_DIGITS 15

static char *text_of(const Offer *offer)
{
    g_autoptr(json_t) body =
        json_pack("{sO* sO*}", "handlers", offer->handlers, "values", offer->values);
    return json_to_text(body);
}

static Offer offer_from(const char *text)
{
    g_autoptr(json_t) body = json_loads(text ? text : "", 0, NULL);
    return (Offer){json_incref(json_object_get(body, "handlers")),
                   json_incref(json_object_get(body, "values"))};
}

int64_t offer_id_of(const Process *process)
{
    g_autofree char *body = text_of(&process->offer);
    g_autofree char *all = g_strjoin("\n", process->node, PROCESS_ROLE_NAMES[process->role],
                                     process->tags, process->groups, body, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
    hash[ID_HEX_DIGITS] = '\0';
    return g_ascii_strtoll(hash, NULL, 16) + 1;
}

void store_offers_put(Db *db, const Process *process)
{
    g_autofree char *body = text_of(&process->offer);
    db_execute(
        db,
        "DELETE FROM offer WHERE id NOT IN (SELECT offer_id FROM process) AND (seen_at < $1 OR"
        " id NOT IN (SELECT id FROM offer ORDER BY seen_at DESC LIMIT $2))",
        DB_ARGS(DB_INT(process->seen_at - OFFER_KEPT_US), DB_INT(OFFERS_KEPT)));
    db_execute(db,
               "INSERT INTO offer VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (id)"
               " DO UPDATE SET seen_at = excluded.seen_at, lacks_key = excluded.lacks_key",
               DB_ARGS(DB_INT(process->offer_id), DB_TEXT(process->node),
                       DB_TEXT(PROCESS_ROLE_NAMES[process->role]), DB_TEXT(process->tags),
                       DB_TEXT(process->groups), DB_INT(process->seen_at),
                       DB_INT(process->lacks_key), DB_TEXT(body)));
}

GPtrArray *store_offers_since(Db *db, DulyTime since)
{
    GPtrArray *offers = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    db_query(db,
             "SELECT id, node, role, tags, pools, seen_at, lacks_key, body FROM offer"
             " WHERE seen_at >= $1 ORDER BY seen_at DESC, id",
             DB_ARGS(DB_INT(since)));
    while (db_next_row(db)) {
        Process maker = {.offer_id = db_integer(db, 0),
                         .node = g_strdup(db_text(db, 1)),
                         .role = MAX(text_index(db_text(db, 2), PROCESS_ROLE_NAMES), ROLE_APP),
                         .tags = g_strdup(db_text(db, 3)),
                         .groups = g_strdup(db_text(db, 4)),
                         .seen_at = db_integer(db, 5),
                         .lacks_key = db_integer(db, 6) != 0,
                         .offer = offer_from(db_text(db, 7))};
        g_ptr_array_add(offers, g_memdup2(&maker, sizeof maker));
    }
    return offers;
}

GPtrArray *store_offers_list(Db *db, DulyTime now)
{
    return store_offers_since(db, now - OFFER_KEPT_US);
}

void store_offers_fill(Db *db, Process *process)
{
    if (!process->offer_id)
        return;
    g_autofree char *body = db_query_text(db, "SELECT body FROM offer WHERE id = $1",
                                          DB_ARGS(DB_INT(process->offer_id)));
    process->offer = offer_from(body);
}
