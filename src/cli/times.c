/* duly next and agenda. */
#include "calendar/scanner.h"
#include "cli/present.h"
#include "cli/timeline.h"

#include <stdio.h>

#define DEFAULT_TIMES 5

static const char *shift_words(const char *shift)
{
    if (g_str_equal(shift, "moved"))
        return "moved by daylight saving: the clocks skip its time";
    if (g_str_equal(shift, "first_pass"))
        return "daylight saving repeats this time: the first pass";
    return "daylight saving repeats this time: the second pass";
}

static void print_times(const json_t *preview)
{
    g_autoptr(Zones) zones = zones_new(NULL);
    const Zone *zone = zones_get(zones, json_member_text(preview, "timezone"), NULL);
    const json_t *times = json_object_get(preview, "times");
    terminal_print(BOLD, "%s", json_member_text(preview, "description"));
    terminal_print(PLAIN, " (%s)\n", json_member_text(preview, "timezone"));
    for (size_t i = 0; zone && i < json_array_size(times); i++) {
        const char *text = json_string_value(json_array_get(times, i));
        const char *shift = json_member_text(json_object_get(preview, "daylight_saving"), text);
        DulyTime time = json_time_value(json_array_get(times, i));
        printf("  %.3s %s", WEEKDAY_NAMES[zone_local_time(zone, time).weekday],
               zone_format_time(zone, time).text);
        if (shift)
            terminal_print(YELLOW, "  %s", shift_words(shift));
        putchar('\n');
    }
}

static ExitStatus next(Cli *cli)
{
    g_autoptr(json_t) preview =
        cli_call(cli, "schedules.preview",
                 json_pack("{so so* so* so* sI}", "schedule", json_text(cli->arguments[0]), "zone",
                           cli_value(cli, "zone"), "after", cli_value(cli, "after"), "dialect",
                           cli_value(cli, "dialect"), "count",
                           (json_int_t)cli_count(cli, "count", DEFAULT_TIMES)));
    if (!preview)
        return cli->failure;
    if (cli->json)
        return cli_print_json(preview);
    print_times(preview);
    if (json_array_size(json_object_get(preview, "times")) == 0 && cli_count(cli, "count", 1) > 0)
        puts("  No due times to come.");
    return EXIT_DONE;
}

static ExitStatus agenda(Cli *cli)
{
    g_autofree char *span = g_strdup_printf("%" G_GINT64_FORMAT "h", cli_count(cli, "hours", 24));
    g_autoptr(json_t) plan =
        cli_call(cli, "agenda.show",
                 json_pack("{ss so* so*}", "span", span, "from", cli_value(cli, "from"), "tags",
                           cli_value(cli, "tag")));
    if (!plan)
        return cli->failure;
    if (cli->json)
        return cli_print_json(plan);
    timeline_print(cli, plan);
    if (json_member_text(plan, "more_jobs_from"))
        terminal_print(YELLOW,
                       "Too many jobs: those next due from %s on are left out; try --tag.\n",
                       present_time(cli, plan, "more_jobs_from").text);
    return EXIT_DONE;
}

static const Option NEXT_OPTIONS[] = {
    {"zone", OPTION_TEXT, "ZONE", "Read the schedule in this zone (default: the store's)"},
    {"after", OPTION_TEXT, "TIME", "List the times after this one (default: now)"},
    {"count", OPTION_COUNT, "N", "List this many (default: 5)", 'n'},
    {"dialect", OPTION_TEXT, "DIALECT", "Read the schedule as cron, quartz or systemd"},
    {NULL},
};

static const Option AGENDA_OPTIONS[] = {
    {"hours", OPTION_COUNT, "N", "Look this far ahead (default: 24)"},
    {"from", OPTION_TEXT, "TIME", "Start here (default: now)"},
    {"tag", OPTION_LIST, "TAG", "Only jobs with this tag"},
    {NULL},
};

const CliCommand TIME_COMMANDS[] = {
    {"next", "SCHEDULE", "Say a schedule in words and list its next times",
     "duly next '30 2 * * *' --zone Europe/Berlin", next, 1, 1, NEXT_OPTIONS,
     .only_consults = true},
    {"agenda", "", "Show the coming hours as a timeline, with collisions and peak hours",
     "duly agenda --hours 12", agenda, 0, 0, AGENDA_OPTIONS},
    {NULL},
};
