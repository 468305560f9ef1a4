#include "kinds/facts.h"

typedef struct {
    char text[48];
} NumberText;

static NumberText number_text(int64_t number)
{
    NumberText result;
    g_snprintf(result.text, sizeof result.text, "%" G_GINT64_FORMAT, number);
    return result;
}

char *facts_idempotency_key(const Run *run)
{
    return g_strconcat(number_text(run->id).text, "-", number_text(run->chunk + 1).text, NULL);
}

void facts_each(const Call *call, void (*take)(void *context, const Fact *fact), void *context)
{
    const Run *run = call->run;
    NumberText id = number_text(run->id), attempt = number_text(run->attempt),
               limit = number_text(call->chunk_size);
    g_autofree char *key = facts_idempotency_key(run);
    TimeText due_at = time_format(run->due_at), success_at = time_format(call->last_success_at);
    const Fact facts[] = {
        {"DULY_JOB", "Duly-Job", run->job},
        {"DULY_NODE_NAME", "Duly-Node-Name", run->node},
        {"DULY_RUN_ID", "Duly-Run-Id", id.text},
        {"DULY_ATTEMPT", "Duly-Attempt", attempt.text},
        {"DULY_IDEMPOTENCY_KEY", "Idempotency-Key", key},
        {"DULY_DUE_AT", "Duly-Due-At", due_at.text},
        {"DULY_LAST_SUCCESS_AT", "Duly-Last-Success-At",
         call->last_success_at ? success_at.text : ""},
        {"DULY_DRY_RUN", "Duly-Dry-Run", run->dry_run ? "1" : ""},
        {"DULY_CONFIRMED", "Duly-Confirmed", run->confirmed ? "1" : ""},
        {"DULY_CURSOR", "Duly-Cursor", run->cursor ? run->cursor : ""},
        {"DULY_LIMIT", "Duly-Limit", limit.text},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        take(context, &facts[i]);
}
