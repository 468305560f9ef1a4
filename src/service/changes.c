/* The runs that may have changed since an earlier look. */
#include "service/views.h"
#include "store/runs.h"

/* Of the new runs, and of those that have not ended. */
#define CHANGES_MAX_RUNS 250

static void add_run(const Request *request, int64_t id, json_t *views)
{
    g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT, id);
    g_autoptr(Run) run =
        json_object_get(views, key) ? NULL : store_runs_find(request->turn->db, id);
    if (run)
        json_object_set_new(views, key, view_run(run));
}

/* "items" are the watched runs, the new ones and the live ones. "next" is the next look's input. */
json_t *runs_changes(const Request *request, GError **error G_GNUC_UNUSED)
{
    g_autoptr(json_t) views = json_object();
    const json_t *watched = json_object_get(request->input, "watch");
    for (size_t i = 0; i < MIN(json_array_size(watched), CHANGES_MAX_RUNS); i++)
        add_run(request, g_ascii_strtoll(json_string_value(json_array_get(watched, i)), NULL, 10),
                views);

    int64_t end = request->turn->head.last_run_id + 1;
    int64_t from = json_member_integer(request->input, "from");
    from = from ? from : end;
    for (int64_t id = MAX(from, end - CHANGES_MAX_RUNS); id < end; id++)
        add_run(request, id, views);

    RunFilter filter = {.states =
                            1U << RUN_QUEUED | 1U << RUN_RUNNING | 1U << RUN_NEEDS_CONFIRMATION,
                        .to = DULY_NEVER,
                        .limit = CHANGES_MAX_RUNS};
    g_autoptr(GPtrArray) live = store_runs_list(request->turn->db, &filter);
    json_t *watch = json_array(), *items = json_array(), *view;
    for (guint i = live->len; i-- > 0;) {
        const Run *run = live->pdata[i];
        json_t *id = json_sprintf("%" G_GINT64_FORMAT, run->id);
        json_object_set_new(views, json_string_value(id), view_run(run));
        json_array_append_new(watch, id);
    }
    const char *key;
    json_object_foreach(views, key, view)
        json_array_append(items, view);
    return json_pack("{so sb s{sI so}}", "items", items, "overflow",
                     end - from > CHANGES_MAX_RUNS || live->len == CHANGES_MAX_RUNS, "next", "from",
                     (json_int_t)end, "watch", watch);
}
