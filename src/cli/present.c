#include "cli/present.h"

#include "base/text.h"

TimeText present_time(Cli *cli, const json_t *object, const char *key)
{
    DulyTime time = json_member_time(object, key);
    return time ? zone_format_time(cli_zone(cli), time) : (TimeText){"-"};
}

DurationText present_distance(DulyTime time)
{
    int64_t ahead_us = time - g_get_real_time();
    DurationText distance = ahead_us < 0 ? (DurationText){"just now"} : (DurationText){"now"};
    if (ABS(ahead_us) >= DULY_SECOND)
        g_snprintf(distance.text, sizeof distance.text, ahead_us > 0 ? "in %s" : "%s ago",
                   duration_format_rough(time_whole_second(ABS(ahead_us))).text);
    return distance;
}

static const struct {
    Style style;
    const char *words;
} STATES[] = {
    [RUN_QUEUED] = {DIM, "is queued"},
    [RUN_RUNNING] = {BLUE, "is running"},
    [RUN_NEEDS_CONFIRMATION] = {YELLOW, "needs confirmation"},
    [RUN_SUCCEEDED] = {GREEN, "succeeded"},
    [RUN_FINISHED_WITH_ERRORS] = {YELLOW, "finished with errors"},
    [RUN_FAILED] = {RED, "failed"},
    [RUN_TIMED_OUT] = {RED, "timed out"},
    [RUN_CANCELLED] = {YELLOW, "was cancelled"},
    [RUN_SKIPPED] = {DIM, "was skipped"},
    [RUN_MISSED] = {RED, "was missed"},
};

static RunState state_named(const char *name)
{
    int state = text_index(name, RUN_STATE_NAMES);
    return MAX(state, 0);
}

Style present_state_style(const char *state)
{
    return STATES[state_named(state)].style;
}

DurationText present_duration(const json_t *run)
{
    DulyTime started_at = json_member_time(run, "started_at");
    DulyTime finished_at = json_member_time(run, "finished_at");
    if (!started_at)
        return (DurationText){"-"};
    return duration_format_rough((finished_at ? finished_at : g_get_real_time()) - started_at);
}

G_GNUC_PRINTF(2, 3) static void add_detail(GString *text, const char *format, ...)
{
    if (text->len)
        g_string_append(text, "; ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
}

static bool got_to_its_end(const json_t *run)
{
    RunState state = state_named(json_member_text(run, "state"));
    return state == RUN_SUCCEEDED || state == RUN_FINISHED_WITH_ERRORS;
}

static void add_progress(GString *text, const json_t *run)
{
    const json_t *progress = json_object_get(run, "progress");
    int64_t done = json_member_integer(progress, "done");
    int64_t total = json_member_integer(progress, "total");
    if (!json_is_object(progress) || (done == total && got_to_its_end(run)))
        return;
    add_detail(text, "%" G_GINT64_FORMAT, done);
    if (total)
        g_string_append_printf(text, "/%" G_GINT64_FORMAT, total);
}

/* Leaves out those that the message gives, as "Wrote 4 rows" does. */
static void add_counts(GString *text, const json_t *run)
{
    g_autofree char *said = g_strconcat(" ", json_member_text(run, "message"), NULL);
    const char *name;
    json_t *count;
    json_object_foreach(json_object_get(run, "counts"), name, count) {
        json_int_t number = json_integer_value(count);
        g_autofree char *words = g_strdup_printf(" %" JSON_INTEGER_FORMAT " %s", number, name);
        const char *found = strstr(said, words);
        if (!found || !strchr(" ,;:", found[strlen(words)]))
            add_detail(text, "%s %" JSON_INTEGER_FORMAT, name, number);
    }
}

char *present_run_details(const json_t *run)
{
    GString *text = g_string_new(json_member_is_true(run, "dry_run") ? "Dry run" : NULL);
    if (json_member_integer(run, "count") > 1)
        add_detail(text, "%" G_GINT64_FORMAT " due times", json_member_integer(run, "count"));
    if (json_member_text(run, "message"))
        add_detail(text, "%s", json_member_text(run, "message"));
    if (json_member_integer(run, "attempt") > 1)
        add_detail(text, "attempt %" G_GINT64_FORMAT, json_member_integer(run, "attempt"));
    add_progress(text, run);
    add_counts(text, run);
    int64_t errors = json_member_integer(run, "error_count");
    if (errors)
        add_detail(text, "%" G_GINT64_FORMAT " error%s", errors, text_plural(errors));
    return g_string_free(text, FALSE);
}

char *present_run_sentence(const json_t *run)
{
    g_autofree char *details = present_run_details(run);
    bool has_ended = json_member_text(run, "started_at") && json_member_text(run, "finished_at");
    g_autofree char *sentence = g_strdup_printf(
        "Run %" G_GINT64_FORMAT " of %s %s%s%s%s%s", json_member_integer(run, "id"),
        json_member_text(run, "job"), STATES[state_named(json_member_text(run, "state"))].words,
        has_ended ? " after " : "", has_ended ? present_duration(run).text : "",
        *details ? ": " : "", details);
    return terminal_clean(sentence);
}

void present_job_outlook(Cli *cli, const char *lead, const json_t *job)
{
    const char *name = json_member_text(job, "name");
    DulyTime next = json_member_time(job, "next_due_at");
    terminal_print(PLAIN, "%s %s. ", lead, name);
    if (!json_member_is_true(job, "enabled"))
        terminal_print(PLAIN, "It is off; `duly enable %s` switches it on.\n", name);
    else if (json_member_text(job, "paused_until"))
        terminal_print(PLAIN, "It is paused until %s.\n",
                       present_time(cli, job, "paused_until").text);
    else if (json_member_is_true(job, "paused"))
        terminal_print(PLAIN, "It is paused until `duly resume`.\n");
    else if (next)
        terminal_print(PLAIN, "%s; next at %s (%s).\n",
                       json_member_text(job, "schedule_description"),
                       present_time(cli, job, "next_due_at").text, present_distance(next).text);
    else
        terminal_print(PLAIN, "%s.\n",
                       json_member_text(job, "schedule_description")
                           ? json_member_text(job, "schedule_description")
                           : json_member_text(job, "error"));
}

void present_fact(const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_print(BOLD, "%-14s", label);
    terminal_print(PLAIN, "%s\n", value);
}

static void present_run_times(Cli *cli, const json_t *run)
{
    present_fact("Due", "%s (%s)", present_time(cli, run, "due_at").text,
                 json_member_text(run, "trigger"));
    if (json_member_integer(run, "count") > 1)
        present_fact("Last due", "%s", present_time(cli, run, "last_due_at").text);
    if (!json_member_text(run, "started_at"))
        return;
    present_fact("Started", "%s on %s", present_time(cli, run, "started_at").text,
                 json_member_text(run, "node"));
    if (json_member_text(run, "finished_at"))
        present_fact("Ended", "%s", present_time(cli, run, "finished_at").text);
    if (json_is_integer(json_object_get(run, "exit_code")))
        present_fact("Exit code", "%" G_GINT64_FORMAT, json_member_integer(run, "exit_code"));
    int64_t peak_bytes = json_member_integer(run, "peak_memory_bytes");
    g_autofree char *memory = g_format_size(peak_bytes);
    g_autofree char *output = g_format_size(json_member_integer(run, "output_bytes"));
    present_fact("Used", "%.3f s of CPU, %s%s%s of output",
                 json_real_value(json_object_get(run, "cpu_seconds")), peak_bytes ? memory : "",
                 peak_bytes ? " of memory at its peak, " : "", output);
}

void present_run_in_full(Cli *cli, const json_t *run)
{
    g_autofree char *sentence = present_run_sentence(run);
    terminal_print(present_state_style(json_member_text(run, "state")), "%s\n", sentence);
    present_run_times(cli, run);
    if (json_member_text(run, "cursor") && !got_to_its_end(run))
        present_fact("Cursor", "%s, after chunk %" G_GINT64_FORMAT, json_member_text(run, "cursor"),
                     json_member_integer(run, "chunks_done"));
    const json_t *attempts = json_object_get(run, "earlier_attempts");
    for (size_t i = 0; i < json_array_size(attempts); i++) {
        const json_t *attempt = json_array_get(attempts, i);
        const char *message = json_member_text(attempt, "message");
        g_autofree char *label =
            g_strdup_printf("Attempt %" G_GINT64_FORMAT, json_member_integer(attempt, "attempt"));
        present_fact(label, "%s at %s%s%s", json_member_text(attempt, "state"),
                     present_time(cli, attempt, "finished_at").text, message ? ": " : "",
                     message ? message : "");
    }
    const json_t *errors = json_object_get(run, "errors");
    for (size_t i = 0; i < json_array_size(errors); i++)
        present_fact(i ? "" : "Errors", "%s", json_string_value(json_array_get(errors, i)));
}

void present_as_json(Cli *cli G_GNUC_UNUSED, json_t *item, void *list)
{
    json_list_add(list, item);
}
