#include "cli/timeline.h"

#include "calendar/scanner.h"
#include "cli/present.h"

#include <stdio.h>

#define WIDTH_OFF_A_TERMINAL 120
#define WIDEST_NAME 28
#define USUAL_COLUMN 9
#define LABEL_CELLS 12
#define FEWEST_CELLS 24

/* From the least to the most worth showing. */
typedef enum {
    CELL_FREE,
    CELL_RUNS,
    CELL_PEAK,
    CELL_COLLIDES
} CellKind;

static const struct {
    const char *mark;
    Style style;
} CELLS[] = {{"·", DIM}, {"█", GREEN}, {"▲", YELLOW}, {"!", RED}};

typedef struct {
    DulyTime start;
    int64_t cell_us;
    int cell_count, name_width;
} Scale;

/* Cells are a round length, and start at a round local time. */
static Scale choose_scale(Cli *cli, const json_t *agenda)
{
    static const int minutes[] = {1, 2, 5, 10, 15, 20, 30, 60, 120, 180, 360, 720, 1440, 2880};
    Scale scale = {.name_width = 3};
    const json_t *jobs = json_object_get(agenda, "jobs");
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        int length = (int)strlen(json_member_text(json_array_get(jobs, i), "name"));
        scale.name_width = CLAMP(length, scale.name_width, WIDEST_NAME);
    }
    int width = terminal_width() ? terminal_width() : WIDTH_OFF_A_TERMINAL;
    int room = MAX(width - scale.name_width - USUAL_COLUMN - 2, FEWEST_CELLS);
    DulyTime from = json_member_time(agenda, "from"), to = json_member_time(agenda, "to");
    DulyTime reading = from + zone_local_time(cli_zone(cli), from).offset_s * DULY_SECOND;
    for (size_t i = 0; i < G_N_ELEMENTS(minutes) && (i == 0 || scale.cell_count > room); i++) {
        scale.cell_us = minutes[i] * DULY_MINUTE;
        scale.start = from - reading % scale.cell_us;
        scale.cell_count = (int)((to - scale.start) / scale.cell_us) + 1;
    }
    return scale;
}

static void print_axis(Cli *cli, const Scale *scale)
{
    int64_t label_us = LABEL_CELLS * scale->cell_us;
    terminal_print(BOLD, "%-*s %*s ", scale->name_width, "JOB", USUAL_COLUMN, "USUALLY");
    for (int cell = 0; cell + 5 <= scale->cell_count;) {
        DulyTime time = scale->start + cell * scale->cell_us;
        LocalTime local = zone_local_time(cli_zone(cli), time);
        char label[16] = " ";
        bool is_labelled = (time + local.offset_s * DULY_SECOND) % label_us < scale->cell_us;
        if (is_labelled && local.hour == 0 && local.minute == 0)
            g_snprintf(label, sizeof label, "|%.3s %d", WEEKDAY_NAMES[local.weekday], local.day);
        else if (is_labelled)
            g_snprintf(label, sizeof label, "|%02d:%02d", local.hour, local.minute);
        terminal_print(BOLD, "%s", label);
        cell += (int)strlen(label);
    }
    putchar('\n');
}

static void fill(CellKind *cells, const Scale *scale, DulyTime from, DulyTime to, CellKind kind)
{
    int64_t last = MIN((to - scale->start) / scale->cell_us, scale->cell_count - 1);
    for (int64_t cell = (from - scale->start) / scale->cell_us; cell <= last; cell++)
        cells[cell] = MAX(cells[cell], kind);
}

static void print_row(const json_t *job, const Scale *scale)
{
    int64_t usual_us =
        (int64_t)(json_real_value(json_object_get(job, "usual_duration_seconds")) * DULY_SECOND);
    g_autofree CellKind *cells = g_new0(CellKind, scale->cell_count);
    const json_t *times = json_object_get(job, "times");
    for (size_t i = 0; i < json_array_size(times); i++) {
        const json_t *time = json_array_get(times, i);
        DulyTime due = json_member_time(time, "due_at");
        CellKind kind = json_is_object(json_object_get(time, "collision")) ? CELL_COLLIDES
                        : json_member_is_true(time, "peak")                ? CELL_PEAK
                                                                           : CELL_RUNS;
        fill(cells, scale, due, due + MAX(usual_us - 1, 0), kind);
    }
    DulyTime more_from = json_member_time(job, "more_from");
    terminal_print(PLAIN, "%-*.*s ", scale->name_width, scale->name_width,
                   json_member_text(job, "name"));
    terminal_print(DIM, "%*s ", USUAL_COLUMN,
                   usual_us ? duration_format_rough(usual_us).text : "?");
    g_autoptr(GString) alike = g_string_new(NULL);
    for (int cell = 0; cell < scale->cell_count; cell++) {
        bool is_unlisted = more_from && scale->start + cell * scale->cell_us > more_from;
        g_string_append(alike, is_unlisted ? "»" : CELLS[cells[cell]].mark);
        if (cell + 1 == scale->cell_count || cells[cell + 1] != cells[cell]) {
            terminal_print(CELLS[cells[cell]].style, "%s", alike->str);
            g_string_truncate(alike, 0);
        }
    }
    putchar('\n');
}

/* The first of a job's times that has `key` set, and how many do. */
static const json_t *first_with(const json_t *job, const char *key, int *count)
{
    const json_t *first = NULL, *times = json_object_get(job, "times");
    *count = 0;
    for (size_t i = json_array_size(times); i-- > 0;) {
        const json_t *value = json_object_get(json_array_get(times, i), key);
        if (json_is_true(value) || json_is_object(value)) {
            first = json_array_get(times, i);
            ++*count;
        }
    }
    return first;
}

static void print_finding(Cli *cli, const json_t *job, const char *key, CellKind kind)
{
    int count;
    const json_t *time = first_with(job, key, &count);
    if (!time)
        return;
    const char *name = json_member_text(job, "name");
    const json_t *collision = json_object_get(time, "collision");
    terminal_print(CELLS[kind].style, "%s ", CELLS[kind].mark);
    terminal_print(PLAIN, "%s at %s ", name, present_time(cli, time, "due_at").text);
    if (kind == CELL_PEAK)
        terminal_print(PLAIN, "falls in peak hours");
    else if (g_str_equal(json_member_text(collision, "job"), name))
        terminal_print(PLAIN, "collides with another of its own runs");
    else
        terminal_print(PLAIN, "collides with %s: both want %s", json_member_text(collision, "job"),
                       json_member_text(collision, "over"));
    if (count > 1)
        terminal_print(DIM, " (and %d more)", count - 1);
    putchar('\n');
}

void timeline_print(Cli *cli, const json_t *agenda)
{
    const json_t *jobs = json_object_get(agenda, "jobs");
    if (json_array_size(jobs) == 0) {
        printf("Nothing is due before %s.\n", present_time(cli, agenda, "to").text);
        return;
    }
    Scale scale = choose_scale(cli, agenda);
    print_axis(cli, &scale);
    for (size_t i = 0; i < json_array_size(jobs); i++)
        print_row(json_array_get(jobs, i), &scale);
    putchar('\n');
    terminal_print(DIM, "█ runs  ▲ in peak hours  ! collides  » too many to list\n");
    terminal_print(DIM, "A cell is %s. Times are in %s.\n", duration_format(scale.cell_us).text,
                   zone_name(cli_zone(cli)));
    for (size_t i = 0; i < json_array_size(jobs); i++)
        print_finding(cli, json_array_get(jobs, i), "collision", CELL_COLLIDES);
    for (size_t i = 0; i < json_array_size(jobs); i++)
        print_finding(cli, json_array_get(jobs, i), "peak", CELL_PEAK);
}
