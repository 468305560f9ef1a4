/* bench-next-due ZONE SECONDS FIRST STEP COUNT EXPRESSION...
 * Asks each expression for its next due time after COUNT instants, in Unix seconds, and prints the
 * median nanoseconds for one answer and the sum of the answers. QuartzNextDue.java does the same.
 */
#include "calendar/schedule.h"
#include "timing.h"

#include <stdio.h>

enum {
    FIRST_EXPRESSION = 6
};

typedef struct {
    GPtrArray *schedules;
    int64_t first_s, step_s, count;
    int64_t checksum;
} Work;

static void ask_all(void *data)
{
    Work *work = data;
    Rhythm rhythm = {0};
    work->checksum = 0;
    for (guint i = 0; i < work->schedules->len; i++) {
        for (int64_t n = 0; n < work->count; n++) {
            DulyTime after = (work->first_s + n * work->step_s) * DULY_SECOND;
            work->checksum +=
                schedule_next(work->schedules->pdata[i], &rhythm, after) / DULY_SECOND;
        }
    }
}

static bool parse_all(const char *zone_name, char **texts, GPtrArray *schedules, GError **error)
{
    g_autoptr(Zones) zones = zones_new(NULL);
    Zone *zone = zones_get(zones, zone_name, error);
    for (; zone && *texts; texts++) {
        Schedule *schedule = schedule_parse(*texts, DIALECT_QUARTZ, zone, zones, NULL, error);
        if (!schedule)
            return false;
        g_ptr_array_add(schedules, schedule);
    }
    return zone != NULL;
}

int main(int argc, char **argv)
{
    g_autoptr(GPtrArray) schedules = g_ptr_array_new_with_free_func((GDestroyNotify)schedule_free);
    g_autoptr(GError) error = NULL;
    if (argc <= FIRST_EXPRESSION ||
        !parse_all(argv[1], argv + FIRST_EXPRESSION, schedules, &error)) {
        fprintf(stderr, "%s\n",
                error ? error->message : "usage: ZONE SECONDS FIRST STEP COUNT EXPRESSION...");
        return 2;
    }
    Work work = {schedules, g_ascii_strtoll(argv[3], NULL, 10), g_ascii_strtoll(argv[4], NULL, 10),
                 g_ascii_strtoll(argv[5], NULL, 10)};
    double pass_ns = median_ns(ask_all, &work, g_ascii_strtod(argv[2], NULL));
    printf("%.2f %" G_GINT64_FORMAT "\n", pass_ns / (double)(schedules->len * work.count),
           work.checksum);
    return 0;
}
