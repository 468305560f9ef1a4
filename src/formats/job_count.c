#include "formats/job_count.h"

#include <glib.h>
#include <string.h>

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return end + (*end != '\0');
}

size_t job_count_in_crontab(const char *text)
{
    size_t count = 0;
    for (; *text; text = next_line(text)) {
        char first = text[strspn(text, " \t")];
        count += first == '@' || first == '*' || g_ascii_isdigit(first);
    }
    return count;
}

static const char *skip_to_jobs(const char *text)
{
    while (*text && !g_str_has_prefix(text, "jobs:\n") &&
           !g_str_has_prefix(text + strspn(text, " "), "\"jobs\": {\n"))
        text = next_line(text);
    return next_line(text);
}

size_t job_count_in_job_file(const char *text)
{
    size_t count = 0, name_indent = 0;
    for (text = skip_to_jobs(text); *text; text = next_line(text)) {
        size_t indent = strspn(text, " ");
        if (!g_ascii_isalnum(text[indent]) && text[indent] != '"')
            continue;
        name_indent = count ? name_indent : indent;
        if (indent == 0 || indent < name_indent)
            break;
        count += indent == name_indent;
    }
    return count;
}
