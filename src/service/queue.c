/* What is running, what waits and for what, and who holds each lock. */
#include "store/queue.h"
#include "engine/waiting.h"
#include "service/views.h"
#include "store/lines.h"

#define SHOWN_RUNS 100
#define SHOWN_LOCKS 50
#define SHOWN_IN_LINE 6

static json_t *view_state(const Request *request, RunState state, int64_t count)
{
    g_autoptr(GPtrArray) runs =
        count ? store_lines_runs(request->turn->db, state, SHOWN_RUNS) : g_ptr_array_new();
    return json_pack("{sI so}", "count", (json_int_t)count, "items", view_runs(request, runs));
}

/* The first in line may still wait for another of its locks, or for a slot. */
static json_t *view_lock(Db *db, const LockLine *line)
{
    g_autoptr(GPtrArray) runs = store_lines_of_lock(db, line->name, SHOWN_IN_LINE);
    bool is_held = runs->len > 0 && waiting_holds_locks(runs->pdata[0]);
    json_t *waiting = json_array();
    for (guint i = is_held; i < runs->len; i++)
        json_array_append_new(waiting, view_run(runs->pdata[i]));
    return json_pack("{so so so sI}", "name", json_text(line->name), "holder",
                     is_held ? view_run(runs->pdata[0]) : json_null(), "waiting", waiting,
                     "waiting_count", (json_int_t)(line->length - is_held));
}

static json_t *view_locks(Db *db)
{
    g_autoptr(GPtrArray) lines = store_lines_locks(db, SHOWN_LOCKS);
    json_t *views = json_array();
    for (guint i = 0; i < lines->len; i++)
        json_array_append_new(views, view_lock(db, lines->pdata[i]));
    return json_pack("{sI so}", "count", (json_int_t)store_lines_count_locks(db), "items", views);
}

json_t *queue_show(const Request *request, GError **error G_GNUC_UNUSED)
{
    QueueCounts counts = store_queue_count(request->turn->db);
    return json_pack("{so so so so}", "running", view_state(request, RUN_RUNNING, counts.running),
                     "queued", view_state(request, RUN_QUEUED, counts.queued), "needs_confirmation",
                     view_state(request, RUN_NEEDS_CONFIRMATION, counts.asking), "locks",
                     view_locks(request->turn->db));
}
