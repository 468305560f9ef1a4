/* Prints what the calendar's other work costs: loading a zone, parsing, and counting an outage. */
#include "calendar/timetable.h"
#include "timing.h"

#include <stdio.h>

#define ZONE "Europe/Berlin"
#define START (INT64_C(1798761600) * DULY_SECOND) /* 2027 */
#define YEAR (365 * DULY_DAY)
#define SECONDS_EACH 0.1
#define BATCH 100 /* calls between two looks at the clock, for work that is quicker than a look */

typedef struct {
    Zones *zones;
    const char *text;
    Timetable *timetable;
    int64_t length_us;
} Work;

static void load_zone(void *data G_GNUC_UNUSED)
{
    g_autoptr(Zones) zones = zones_new(NULL);
    zones_get(zones, ZONE, NULL);
}

static Schedule *parse(Zones *zones, const char *text)
{
    return schedule_parse(text, DIALECT_ANY, zones_get(zones, ZONE, NULL), zones, NULL, NULL);
}

static void parse_batch(void *data)
{
    const Work *work = data;
    for (int i = 0; i < BATCH; i++)
        schedule_free(parse(work->zones, work->text));
}

static void count_span(void *data)
{
    const Work *work = data;
    timetable_span(work->timetable, &(Rhythm){START}, START, START + work->length_us);
}

static void count_batch(void *data)
{
    for (int i = 0; i < BATCH; i++)
        count_span(data);
}

static void report_parsing(Zones *zones, const char *text)
{
    Work work = {zones, text};
    printf("%10.0f ns  parse %s\n", median_ns(parse_batch, &work, SECONDS_EACH) / BATCH, text);
}

static void report_span(Zones *zones, const char *schedules, const char *exception)
{
    g_autoptr(Timetable) timetable = timetable_new(zones_get(zones, ZONE, NULL));
    g_auto(GStrv) texts = g_strsplit(schedules, "; ", -1);
    for (char **text = texts; *text; text++)
        timetable_add_schedule(timetable, parse(zones, *text));
    if (exception)
        timetable_add_exception(timetable, exception, exception, NULL);
    Work work = {.timetable = timetable, .length_us = DULY_SECOND};
    printf("%10.0f ns", median_ns(count_batch, &work, SECONDS_EACH) / BATCH);
    work.length_us = YEAR;
    printf("%10.3f ms", median_ns(count_span, &work, SECONDS_EACH) / 1e6);
    work.length_us = 70 * YEAR;
    printf("%10.3f ms  %s%s%s\n", median_ns(count_span, &work, SECONDS_EACH) / 1e6, schedules,
           exception ? ", except " : "", exception ? exception : "");
}

int main(void)
{
    g_autoptr(Zones) zones = zones_new(NULL);
    printf("%10.0f ns  load %s\n", median_ns(load_zone, NULL, SECONDS_EACH), ZONE);
    report_parsing(zones, "*/15 8-18 * * mon-fri");
    report_parsing(zones, "0 15 10 ? * 6L");
    report_parsing(zones, "Mon..Fri *-*-* 06:00");
    report_parsing(zones, "every 90s");
    report_parsing(zones, "every day at 02:00");
    report_parsing(zones, "once at 2027-03-01 09:00");
    report_parsing(zones, "every 15m between 22:00 and 06:00 on mon-fri");
    printf("\nCounting the due times in a second, a year and 70 years\n");
    report_span(zones, "every 1s", NULL);
    report_span(zones, "* * * * * ?", NULL);
    report_span(zones, "every 1s between 06:00 and 22:00", NULL);
    report_span(zones, "* * * * * ?; every 7s", "17:00-22:00");
    report_span(zones, "0/2 * * * * ?; every 7s; every 11s", "17:00-22:00");
    report_span(zones, "every 2s; every 3607s; every 86399s", NULL);
    report_span(zones, "* * 18-20 * * ?", "17:00-22:00");
    return 0;
}
