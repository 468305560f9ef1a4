#include "engine/audit.h"

#include "store/audit.h"

static void add(Turn *turn, AuditEntry entry)
{
    if (!turn->actor)
        return;
    entry.id = turn_take_ticket(turn);
    entry.made_at = turn->now;
    entry.actor = (char *)turn->actor->name;
    entry.via = (char *)turn->actor->via;
    entry.origin = (char *)turn->actor->origin;
    store_audit_add(turn->db, &entry);
    turn->is_audited = true;
}

void audit_note(Turn *turn, const char *action, const char *job, json_t *details)
{
    g_autoptr(json_t) taken = details;
    g_autofree char *text = json_object_size(taken) > 0 ? json_to_text(taken) : NULL;
    add(turn, (AuditEntry){.action = (char *)action, .job = (char *)job, .details = text});
}

void audit_note_definition(Turn *turn, const char *job, int64_t before_id, int64_t after_id)
{
    char *action = !before_id ? "jobs.create" : !after_id ? "jobs.remove" : "jobs.update";
    add(turn,
        (AuditEntry){
            .action = action, .job = (char *)job, .before_id = before_id, .after_id = after_id});
}
