#include "service/bars.h"

static int flags_of(const Bar *bar)
{
    return bar->planned ? 2 * (bar->planned->rival != NULL) + bar->planned->is_peak : 0;
}

static int by_look(const Bar *first, const Bar *second)
{
    int order = strcmp(first->state, second->state);
    return order ? order : flags_of(first) - flags_of(second);
}

static int by_look_and_time(const void *a, const void *b)
{
    const Bar *first = a, *second = b;
    int order = by_look(first, second);
    return order ? order : (first->from > second->from) - (first->from < second->from);
}

static json_t *view_bar(const Bar *bar)
{
    json_t *view =
        json_pack("{so so sI ss}", "from", json_time_precise(bar->from), "to",
                  json_time_precise(bar->to), "count", (json_int_t)bar->count, "state", bar->state);
    if (!bar->planned) {
        json_object_set_new(view, "run", json_integer(bar->run_id));
        return view;
    }
    json_object_set_new(view, "peak", json_boolean(bar->planned->is_peak));
    json_object_set_new(view, "collision", forecast_view_collision(bar->planned));
    return view;
}

json_t *bars_view(GArray *bars, int64_t least_gap_us)
{
    json_t *views = json_array();
    g_array_sort(bars, by_look_and_time);
    for (guint i = 0; i < bars->len;) {
        const Bar *runs = (const Bar *)bars->data;
        Bar shared = runs[i];
        while (++i < bars->len && by_look(&shared, &runs[i]) == 0 &&
               runs[i].from - runs[i - 1].from < least_gap_us) {
            shared.to = MAX(shared.to, runs[i].to);
            shared.count += runs[i].count;
        }
        json_array_append_new(views, view_bar(&shared));
    }
    return views;
}
