#include "notify/letter.h"

#include "base/duration.h"
#include "base/text.h"
#include "store/logs.h"

#include <string.h>

static const struct {
    const char *result, *words;
} RESULTS[] = {
    {"finished_with_errors", "finished with errors"},
    {"timed_out", "timed out"},
    {"cancelled", "was cancelled"},
    {"needs_confirmation", "needs confirmation"},
    {"missed", "missed its time"},
    {"hanging", "seems to hang"},
    {"overdue", "is overdue"},
    {"slow", "is taking too long"},
    {"unusable", "cannot be run"},
};

/* The table at the top of the details. */
static const struct {
    const char *label, *field;
} ROWS[] = {
    {"Job", "job"},         {"Result", "result"},     {"Message", "message"},
    {"Run", "run"},         {"Node", "node"},         {"Due", "due"},
    {"Started", "started"}, {"Took", "duration"},     {"Exit code", "exit_code"},
    {"Counts", "counts"},   {"Failures", "failures"}, {"Since", "since"},
};

static bool is_event(const json_t *facts, const char *event)
{
    return g_strcmp0(json_member_text(facts, "event"), event) == 0;
}

static const char *words_for(const char *result)
{
    for (size_t i = 0; i < G_N_ELEMENTS(RESULTS); i++)
        if (g_strcmp0(RESULTS[i].result, result) == 0)
            return RESULTS[i].words;
    return result ? result : "";
}

static json_t *headline_of(const json_t *facts)
{
    const char *job = json_member_text(facts, "job");
    const char *words = words_for(json_member_text(facts, "result"));
    int64_t held = json_member_integer(facts, "held");
    if (is_event(facts, EVENT_HELD))
        return json_sprintf("%" G_GINT64_FORMAT " notice%s held back", held,
                            held == 1 ? " was" : "s were");
    if (is_event(facts, EVENT_TEST))
        return json_sprintf("A test notice%s%s", job ? " for " : "", job ? job : "");
    if (is_event(facts, EVENT_RECOVERY))
        return json_sprintf("%s has recovered", job);
    return json_sprintf("%s%s %s", is_event(facts, EVENT_REMINDER) ? "Reminder: " : "", job, words);
}

static GString *read_log(Db *db, int64_t run_id, int64_t from, int64_t end)
{
    GString *log = g_string_new(NULL);
    g_autoptr(GPtrArray) pieces = store_logs_read_cut(db, run_id, from);
    for (guint i = 0; i < pieces->len; i++) {
        const LogPiece *piece = pieces->pdata[i];
        int64_t first = MAX(from, piece->start), last = MIN(end, piece->start + piece->bytes->len);
        if (first >= last)
            continue;
        if (first > from)
            g_string_append_printf(log, "\n[%" G_GINT64_FORMAT " bytes left out]\n", first - from);
        g_string_append_len(log, (char *)piece->bytes->data + (first - piece->start), last - first);
        from = last;
    }
    if (from < end)
        g_string_append(log, "[The output is no longer kept]\n");
    return log;
}

/* Where the last lines start. A log that `is_cut` starts in the middle of one. */
static size_t start_of_tail(const GString *log, bool is_cut)
{
    size_t start = 0;
    int lines = 0;
    for (size_t at = MAX(log->len, 1) - 1; at > 0 && lines < LETTER_OUTPUT_LINES; at--)
        if (log->str[at - 1] == '\n') {
            start = at;
            lines++;
        }
    return is_cut || lines == LETTER_OUTPUT_LINES ? start : 0;
}

static json_t *output_of(Db *db, const json_t *facts)
{
    int64_t size = json_member_integer(facts, "output_bytes");
    if (size == 0)
        return json_string("");
    bool is_whole = is_event(facts, EVENT_OUTPUT);
    int64_t from = is_whole ? 0 : MAX(size - LETTER_OUTPUT_BYTES, 0);
    g_autoptr(GString) log = read_log(db, json_member_integer(facts, "run"), from, size);
    size_t start = is_whole ? 0 : start_of_tail(log, from > 0);
    g_autofree char *text = g_utf8_make_valid(log->str + start, (gssize)(log->len - start));
    return json_string(text);
}

static json_t *errors_of(Db *db, const json_t *facts)
{
    json_t *list = json_array();
    g_auto(GStrv) errors = json_member_integer(facts, "error_count")
                               ? store_errors_list(db, json_member_integer(facts, "run"))
                               : NULL;
    for (size_t i = 0; errors && errors[i] && i < LETTER_ERRORS; i++)
        json_array_append_new(list, json_text(errors[i]));
    return list;
}

static json_t *link_of(Turn *turn, const json_t *facts)
{
    g_autofree char *base = turn_public_url(turn);
    const char *job = json_member_text(facts, "job");
    int64_t run_id = json_member_integer(facts, "run");
    if (!job)
        return json_null();
    return run_id ? json_sprintf("%s/runs/%" G_GINT64_FORMAT, base, run_id)
                  : json_sprintf("%s/jobs/%s", base, job);
}

static json_t *text_of(const json_t *value)
{
    if (json_is_integer(value))
        return json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return json_is_string(value) ? json_incref((json_t *)value) : json_string("");
}

static void set_field(json_t *fields, const char *name, const char *text)
{
    json_object_set_new(fields, name, json_text(text));
}

static void set_times(json_t *fields, const json_t *facts, const Zone *zone)
{
    static const char *const times[][2] = {{"due", "due_at"},
                                           {"started", "started_at"},
                                           {"since", "since"},
                                           {"quiet_until", "quiet_until"}};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        DulyTime time = json_member_time(facts, times[i][1]);
        set_field(fields, times[i][0], time ? zone_format_time(zone, time).text : "");
    }
    DulyTime started_at = json_member_time(facts, "started_at"),
             finished_at = json_member_time(facts, "finished_at");
    if (started_at && finished_at)
        set_field(fields, "duration", duration_format_rough(finished_at - started_at).text);
}

static void set_counts(json_t *fields, const json_t *facts)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *name;
    json_t *count;
    json_object_foreach(json_object_get(facts, "counts"), name, count)
        g_string_append_printf(text, "%s%s %" JSON_INTEGER_FORMAT, text->len ? ", " : "", name,
                               json_integer_value(count));
    set_field(fields, "counts", text->str);
}

static void set_errors(json_t *fields, const json_t *facts)
{
    int64_t count = json_member_integer(facts, "error_count");
    if (count == 0)
        return;
    const json_t *errors = json_object_get(facts, "errors");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "The run reported %" G_GINT64_FORMAT " error%s%s:\n", count,
                    text_plural(count), count > LETTER_ERRORS ? ", of which the first are" : "");
    for (size_t i = 0; i < json_array_size(errors); i++)
        g_string_append_printf(text, "  %s\n", json_string_value(json_array_get(errors, i)));
    set_field(fields, "errors", text->str);
}

static json_t *fields_of(const json_t *facts, const Zone *zone)
{
    json_t *fields = json_object();
    for (const char *const *name = NOTICE_FIELDS; *name; name++)
        json_object_set_new(fields, *name, text_of(json_object_get(facts, *name)));
    set_times(fields, facts, zone);
    set_counts(fields, facts);
    set_errors(fields, facts);
    if (json_member_integer(facts, "failures") == 0)
        set_field(fields, "failures", "");
    return fields;
}

static void append_held(GString *text, const json_t *facts)
{
    g_string_append(text, "They were over notify.max_per_hour, or could not be delivered. The "
                          "latest for each job was:\n\n");
    const char *job;
    json_t *result;
    json_object_foreach(json_object_get(facts, "jobs"), job, result)
        g_string_append_printf(text, "  %s %s\n", job, words_for(json_string_value(result)));
    g_string_append(text, "\nAt most 100 jobs are named. `duly list` shows how each stands now.\n");
}

static void append_paragraph(GString *text, const char *start, const char *field, const char *end)
{
    if (*field)
        g_string_append_printf(text, "\n%s%s%s", start, field,
                               g_str_has_suffix(field, "\n") ? "" : end);
}

static char *summary_of(const json_t *facts, const json_t *fields)
{
    if (is_event(facts, EVENT_OUTPUT))
        return g_strdup(json_member_text(fields, "output"));
    GString *text = g_string_new(NULL);
    if (is_event(facts, EVENT_HELD))
        append_held(text, facts);
    for (size_t i = 0; i < G_N_ELEMENTS(ROWS); i++) {
        const char *value = json_member_text(fields, ROWS[i].field);
        if (*value)
            g_string_append_printf(text, "%-10s %s\n", ROWS[i].label, value);
    }
    append_paragraph(text, "", json_member_text(fields, "errors"), "\n");
    append_paragraph(text, "The end of its output:\n", json_member_text(fields, "output"), "\n");
    append_paragraph(text, "This is the last notice of a failure that you get until ",
                     json_member_text(fields, "quiet_until"),
                     ". The number of any others follows then.\n");
    return g_string_free(text, FALSE);
}

static void set_details(json_t *fields, const char *summary)
{
    g_autoptr(GString) text = g_string_new(summary);
    append_paragraph(text, "", json_member_text(fields, "link"), "\n");
    set_field(fields, "details", text->str);
}

Letter *letter_write(Turn *turn, const json_t *bare_facts)
{
    const Settings *settings = &turn->catalog->settings;
    json_t *facts = json_pack("{so}", "headline", headline_of(bare_facts));
    json_object_update(facts, (json_t *)bare_facts);
    json_object_set_new(facts, "errors", errors_of(turn->db, facts));
    json_object_set_new(facts, "output", output_of(turn->db, facts));
    json_object_set_new(facts, "link", link_of(turn, facts));

    const Zone *zone = zones_get(turn->catalog->zones, settings->timezone, NULL);
    Letter letter = {facts,
                     fields_of(facts, zone ? zone : zones_get(turn->catalog->zones, "UTC", NULL))};
    letter.summary = summary_of(facts, letter.fields);
    set_details(letter.fields, letter.summary);
    letter.subject = notice_template_fill(settings->mail.subject, letter.fields);
    letter.body = is_event(facts, EVENT_OUTPUT)
                      ? g_strdup(letter.summary)
                      : notice_template_fill(settings->mail.body, letter.fields);
    return g_memdup2(&letter, sizeof letter);
}

void letter_free(Letter *letter)
{
    json_decref(letter->facts);
    json_decref(letter->fields);
    g_free(letter->summary);
    g_free(letter->subject);
    g_free(letter->body);
    g_free(letter);
}
