#include "model/problem.h"

#include "base/mask.h"

static const char *const SEVERITY_NAMES[] = {"error", "warning", "note"};

static void problem_free(void *data)
{
    Problem *problem = data;
    if (!problem)
        return;
    g_free(problem->message);
    g_free(problem->job);
    g_free(problem->key);
    g_free(problem->file);
    g_free(problem->source_line);
    g_free(problem);
}

GPtrArray *problems_new(void)
{
    return g_ptr_array_new_with_free_func(problem_free);
}

Problem *problems_add_valist(GPtrArray *problems, Severity severity, const char *format,
                             va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    Problem *problem = g_new0(Problem, 1);
    problem->severity = severity;
    problem->message = mask_url_passwords(g_utf8_make_valid(message, -1));
    problem->key = g_strdup("");
    g_ptr_array_add(problems, problem);
    return problem;
}

Problem *problems_add(GPtrArray *problems, Severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Problem *problem = problems_add_valist(problems, severity, format, arguments);
    va_end(arguments);
    return problem;
}

size_t problems_count(const GPtrArray *problems, Severity severity)
{
    size_t count = 0;
    for (guint i = 0; i < problems->len; i++)
        count += ((const Problem *)problems->pdata[i])->severity == severity;
    return count;
}

/* Control characters from a file must not reach a terminal. Each character stays one character. */
static void append_printable(GString *out, const char *text)
{
    g_autofree char *valid = mask_url_passwords(g_utf8_make_valid(text, -1));
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        g_string_append_unichar(out,
                                g_unichar_iscntrl(character) && *next != '\t' ? ' ' : character);
    }
}

static int cells_of(gunichar character)
{
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

/* Copies the line's tabs and counts wide characters twice, so that the mark lines up. */
static void append_mark(GString *out, const char *line, int column, int width)
{
    const char *next = line;
    for (int i = 1; i < column && *next; i++, next = g_utf8_next_char(next))
        g_string_append_len(out, *next == '\t' ? "\t" : "  ", cells_of(g_utf8_get_char(next)));
    int cells = 0;
    for (int i = 0; i < width && *next; i++, next = g_utf8_next_char(next))
        cells += cells_of(g_utf8_get_char(next));
    g_string_append_c(out, '^');
    for (int i = 1; i < cells; i++)
        g_string_append_c(out, '~');
}

static void append_source(GString *out, const Problem *problem)
{
    g_autoptr(GString) line = g_string_new(NULL);
    append_printable(line, problem->source_line);
    g_string_append_printf(out, "\n%s", line->str);
    if (problem->column > 0)
        append_mark(g_string_append_c(out, '\n'), line->str, problem->column, problem->width);
}

static void append_file_place(GString *out, const Problem *problem)
{
    append_printable(out, problem->file);
    if (problem->line > 0)
        g_string_append_printf(out, ":%d", problem->line);
    if (problem->line > 0 && problem->column > 0)
        g_string_append_printf(out, ":%d", problem->column);
    g_string_append(out, ": ");
}

char *problem_format(const Problem *problem)
{
    GString *out = g_string_new(NULL);
    if (problem->file)
        append_file_place(out, problem);
    if (problem->severity != PROBLEM_ERROR)
        g_string_append_printf(out, "%s: ", SEVERITY_NAMES[problem->severity]);
    if (problem->job) {
        g_autofree char *job = g_strdup_printf("job \"%.200s\": ", problem->job);
        append_printable(out, job);
    }
    append_printable(out, problem->message);
    if (problem->source_line && *problem->source_line)
        append_source(out, problem);
    return g_string_free(out, FALSE);
}

static json_t *known_number(int number)
{
    return number > 0 ? json_integer(number) : json_null();
}

json_t *problem_to_json(const Problem *problem)
{
    g_autofree char *text = problem_format(problem);
    return json_pack("{ss so so so so so so so}", "severity", SEVERITY_NAMES[problem->severity],
                     "message", json_text(problem->message), "job", json_text(problem->job), "key",
                     json_text(problem->key), "file", json_text(problem->file), "line",
                     known_number(problem->line), "column", known_number(problem->column), "text",
                     json_text(text));
}
