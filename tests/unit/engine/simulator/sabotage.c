/* Takes a guard away from the engine, from outside: the product has no switch for that. */
#include "simulation.h"

#include <string.h>

/* Keeps the claims that were given up, as a store without fencing would. */
static const char KEEP_OLD_CLAIMS[] =
    "CREATE TABLE old_claim AS SELECT * FROM run;"
    "CREATE TRIGGER keep_old_claims BEFORE UPDATE ON run"
    " WHEN old.stage = 'running' AND new.message = 'The run stopped without finishing'"
    " BEGIN INSERT INTO old_claim SELECT * FROM run WHERE id = old.id; END";

static const char *show_old_claims(void *context G_GNUC_UNUSED, Node *node, const char *sql)
{
    const char *ending = strstr(sql, " FROM run WHERE stage = 'running' ORDER BY id");
    if (!ending)
        return sql;
    g_autofree char *both =
        g_strdup_printf("%.*s FROM old_claim WHERE process_id = %d UNION ALL %s",
                        (int)(ending - sql), sql, (int)node->process->id, sql);
    return g_intern_string(both);
}

static void define(Db *db, const char *script)
{
    DulyTime now;
    g_assert_true(db_begin(db, DB_WRITE, &now, NULL));
    db->driver->define(db, script);
    g_assert_no_error(db->failure);
    g_assert_true(db_commit(db, false, NULL));
}

void sabotage_store(Simulation *sim)
{
    if (sim->campaign->sabotage == SABOTAGE_UNIQUE_KEY)
        define(sim->rig->db, "DROP INDEX run_once");
    if (sim->campaign->sabotage == SABOTAGE_FENCE) {
        define(sim->rig->db, KEEP_OLD_CLAIMS);
        sim->rig->hooks.rewrite = show_old_claims;
    }
}
