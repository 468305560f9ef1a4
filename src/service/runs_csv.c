/* The history as CSV for a spreadsheet, which takes none of its cells for a formula. */
#include "kinds/export/escape.h"
#include "service/downloads.h"
#include "service/runs.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define HEADER                                                                                     \
    "run,job,state,trigger,dry_run,time_zone,due_at,due_times,last_due_at,started_at,"             \
    "finished_at,duration_seconds,late_seconds,node,attempt,exit_code,errors,message\r\n"

typedef struct {
    GString *text;
    Escaper *escaper;
    const Zone *zone;
} Sheet;

static void add_text(Sheet *sheet, const char *text)
{
    SqlValue value = sql_value(SQL_TEXT, text);
    size_t start = sheet->text->len;
    char *out = g_string_set_size(sheet->text, start + ESCAPED_SIZE(value.size))->str;
    g_string_truncate(sheet->text,
                      escaper_write(sheet->escaper, out + start, SLOT_CSV_FIELD, &value) - out);
    g_string_append_c(sheet->text, ',');
}

/* A negative number stands for none. */
static void add_count(Sheet *sheet, int64_t count)
{
    if (count >= 0)
        g_string_append_printf(sheet->text, "%" G_GINT64_FORMAT, count);
    g_string_append_c(sheet->text, ',');
}

/* Without an offset, since spreadsheets take a time that has one for text. */
static void add_time(Sheet *sheet, DulyTime time)
{
    if (time) {
        LocalTime local = zone_local_time(sheet->zone, time);
        g_string_append_printf(sheet->text, "%04d-%02d-%02d %02d:%02d:%02d", local.year,
                               local.month, local.day, local.hour, local.minute, local.second);
    }
    g_string_append_c(sheet->text, ',');
}

static void add_seconds(Sheet *sheet, DulyTime from, DulyTime to)
{
    int64_t ms = MAX(to - from, 0) / DULY_MILLISECOND;
    if (from && to)
        g_string_append_printf(sheet->text, "%" G_GINT64_FORMAT ".%03d", ms / 1000,
                               (int)(ms % 1000));
    g_string_append_c(sheet->text, ',');
}

static void add_run(Sheet *sheet, const Run *run)
{
    add_count(sheet, run->id);
    add_text(sheet, run->job);
    add_text(sheet, RUN_STATE_NAMES[run->state]);
    add_text(sheet, RUN_TRIGGER_NAMES[run->trigger]);
    add_text(sheet, run->dry_run ? "true" : "false");
    add_text(sheet, zone_name(sheet->zone));
    add_time(sheet, run->due_at);
    add_count(sheet, run->due_count);
    add_time(sheet, run->last_due_at);
    add_time(sheet, run->started_at);
    add_time(sheet, run->finished_at);
    add_seconds(sheet, run->started_at, run->finished_at);
    add_seconds(sheet, run->due_at, run->started_at);
    add_text(sheet, run->node);
    add_count(sheet, run->attempt);
    add_count(sheet, run->exit_code);
    add_count(sheet, run->error_count);
    add_text(sheet, run->message);
    g_string_append(g_string_truncate(sheet->text, sheet->text->len - 1), "\r\n");
}

/* The period goes on as instants, so that "yesterday" is the same in every piece. */
static json_t *next_input(const RunFilter *filter, const Run *last)
{
    return json_pack("{sI so so}", "after", (json_int_t)last->id, "from", json_time(filter->from),
                     "to", json_time(filter->to));
}

json_t *runs_csv(const Request *request, GError **error)
{
    RunFilter filter;
    const Zone *zone = request_chosen_zone(request, request_zone(request), error);
    g_autoptr(GPtrArray) runs = zone ? runs_find(request, &filter, error) : NULL;
    if (!runs)
        return NULL;
    g_autoptr(GString) text = g_string_new(filter.before_id ? "" : BYTE_ORDER_MARK HEADER);
    g_autofree Escaper *escaper = escaper_new(',', false);
    Sheet sheet = {text, escaper, zone};
    for (guint i = 0; i < runs->len; i++)
        add_run(&sheet, runs->pdata[i]);
    return download_piece_new(
        "history.csv", text,
        runs->len == filter.limit ? next_input(&filter, runs->pdata[runs->len - 1]) : NULL);
}
