/* A crontab that was pasted: what its lines mean, and jobs made of them. No file manages those. */
#include "formats/crontab_line.h"
#include "formats/job_set.h"
#include "service/saving.h"

#include <string.h>

#define MAX_BYTES (256 * 1024)
#define MAX_LINES 2000

/* Its ending picks the reader, so the text cannot pass for a timer, whose reader opens a file. */
#define PATH "pasted.crontab"

static GStrv split_lines(const char *text)
{
    text += g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;
    return g_strsplit(text, strchr(text, '\n') ? "\n" : "\r", -1);
}

static JobSet *read_crontab(const Request *request, GError **error)
{
    const char *text = json_member_text(request->input, "text");
    size_t size = strlen(text);
    g_auto(GStrv) lines = size <= (size_t)MAX_BYTES ? split_lines(text) : NULL;
    if (!lines || g_strv_length(lines) > (guint)MAX_LINES + (size && text[size - 1] == '\n')) {
        error_set(error, DULY_ERROR_INVALID,
                  "a pasted crontab has at most %d lines and %d KiB; `duly apply` takes more",
                  MAX_LINES, MAX_BYTES / 1024);
        return NULL;
    }
    JobSource source = {PATH, "/", json_member_is_true(request->input, "system"),
                        catalog_job_context(request->turn->catalog)};
    return job_set_read(&source, text, size);
}

static json_t *view_line(int number, char *text)
{
    CrontabVariable variable;
    g_strstrip(text);
    const char *kind = !*text                                    ? "blank"
                       : *text == '#'                            ? "comment"
                       : crontab_parse_variable(text, &variable) ? "variable"
                                                                 : "job";
    return json_pack("{si ss so sn}", "line", number, "kind", kind, "text", json_text(text), "job");
}

static json_t *view_entry(const Request *request, const JobEntry *entry)
{
    Turn *turn = request->turn;
    JobContext context = catalog_job_context(turn->catalog);
    g_autoptr(json_t) definition = json_loads(entry->definition, 0, NULL);
    g_autoptr(GPtrArray) known = problems_new();
    g_autoptr(Job) job = job_parse_draft(entry->name, definition, &context, known);
    g_autoptr(JobRecord) existing = store_jobs_find(turn->db, entry->name);
    return json_pack("{ss sb so so so}", "name", entry->name, "exists", existing != NULL, "command",
                     json_text(job->command.line), "user", json_text(job->user), "schedule",
                     preview_timetable(job->timetable, NULL, turn->now, 1));
}

json_t *crontabs_explain(const Request *request, GError **error)
{
    g_autoptr(JobSet) set = read_crontab(request, error);
    if (!set)
        return NULL;
    g_auto(GStrv) texts = split_lines(json_member_text(request->input, "text"));
    json_t *lines = json_array();
    for (int i = 0; texts[i]; i++)
        json_array_append_new(lines, view_line(i + 1, texts[i]));
    for (guint i = 0; i < set->jobs->len; i++) {
        const JobEntry *entry = set->jobs->pdata[i];
        json_object_set_new(json_array_get(lines, entry->line - 1), "job",
                            view_entry(request, entry));
    }
    return json_pack("{sb so so}", "valid", problems_count(set->problems, PROBLEM_ERROR) == 0,
                     "lines", lines, "problems", saving_view_problems(set->problems));
}

/* A job's name comes from its line, so one that exists is that line, and may have been edited. */
json_t *crontabs_import(const Request *request, GError **error)
{
    g_autoptr(JobSet) set = read_crontab(request, error);
    if (!set || !saving_refuse_errors(set->problems, error))
        return NULL;
    Edit edit = {request->turn};
    JobOrigin origin = {.creator = request->identity->name,
                        .starts_enabled = !json_member_is_true(request->input, "start_off")};
    g_autoptr(json_t) result = json_pack("{s[] s[]}", "added", "existing");
    for (guint i = 0; i < set->jobs->len; i++) {
        const JobEntry *entry = set->jobs->pdata[i];
        g_autoptr(JobRecord) existing = store_jobs_find(request->turn->db, entry->name);
        g_autoptr(json_t) definition = json_loads(entry->definition, 0, NULL);
        if (!existing)
            saving_put(&edit, entry->name, definition, NULL, &origin, set->problems);
        json_array_append_new(json_object_get(result, existing ? "existing" : "added"),
                              json_string(entry->name));
    }
    bool is_done = saving_refuse_errors(set->problems, error) && edit_finish(&edit, error);
    return is_done ? g_steal_pointer(&result) : NULL;
}
