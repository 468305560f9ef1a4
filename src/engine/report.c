/* The lines with which a job reports on itself. */
#include "engine/call.h"

#include <string.h>

/* Masked before it is cut, or the cut could leave half a secret. */
static char *clean_text(const Call *call, const char *text)
{
    g_autofree char *safe = mask_text(call->mask, text);
    return g_utf8_make_valid(safe, (gssize)strnlen(safe, CALL_MAX_TEXT));
}

static bool read_number(const char *text, int64_t least, int64_t *number)
{
    g_autofree char *stripped = g_strstrip(g_strdup(text));
    return g_ascii_string_to_signed(stripped, 10, least, INT64_MAX, number, NULL);
}

static bool take_progress(Call *call, const char *value)
{
    g_auto(GStrv) parts = g_strsplit(value, "/", 2);
    int64_t done = 0, total = 0;
    if (parts[0] && !parts[1] && g_str_has_suffix(parts[0], "%")) {
        parts[0][strlen(parts[0]) - 1] = '\0';
        total = 100;
    }
    if (!parts[0] || !read_number(parts[0], 0, &done) ||
        (parts[1] && !read_number(parts[1], 0, &total)))
        return false;
    call->run->progress_done = done;
    call->run->progress_total = total;
    return true;
}

static bool take_error(Call *call, const char *value)
{
    if (++call->run->error_count <= CALL_MAX_ERRORS)
        g_ptr_array_add(call->errors, clean_text(call, value));
    return true;
}

static bool take_message(Call *call, const char *value)
{
    g_free(call->reported_message);
    call->reported_message = *value ? clean_text(call, value) : NULL;
    return true;
}

/* A cursor goes back to the job as it came, so it is never cut or mended. */
static bool take_cursor(Call *call, const char *value)
{
    if (!g_utf8_validate(value, -1, NULL))
        return false;
    run_set_text(&call->cursor, *value ? value : NULL);
    return true;
}

static bool take_confirm(Call *call, const char *value)
{
    g_free(call->question);
    call->question = clean_text(call, *value ? value : "The job asks for confirmation");
    return true;
}

static bool take_count(Call *call, const char *given_name, const char *value)
{
    g_autofree char *name = mask_text(call->mask, given_name);
    int64_t count;
    if (!call->counts)
        call->counts = json_object();
    bool has_room =
        json_object_size(call->counts) < CALL_MAX_COUNTS || json_object_get(call->counts, name);
    return has_room && *name && strlen(name) <= CALL_MAX_TEXT &&
           read_number(value, -INT64_MAX, &count) &&
           json_object_set_new(call->counts, name, json_integer(count)) == 0;
}

static const struct {
    const char *key;
    bool (*take)(Call *call, const char *value);
} KEYS[] = {
    {"progress", take_progress}, {"error", take_error},     {"message", take_message},
    {"cursor", take_cursor},     {"confirm", take_confirm},
};

static bool take_line(Call *call, const char *line)
{
    const char *equals = strchr(line, '=');
    if (!equals)
        return false;
    g_autofree char *key = g_strstrip(g_strndup(line, equals - line));
    /* "key = value" is read as meant, while "key= value" keeps its space. */
    const char *value = equals + 1 + (equals > line && equals[-1] == ' ' && equals[1] == ' ');
    if (g_ascii_strncasecmp(key, "count.", strlen("count.")) == 0)
        return take_count(call, key + strlen("count."), value);
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        if (g_ascii_strcasecmp(key, KEYS[i].key) == 0)
            return KEYS[i].take(call, value);
    return false;
}

void call_report(Call *call, const char *line)
{
    if (g_str_has_prefix(line, "\xEF\xBB\xBF"))
        line += 3;
    if (line[strspn(line, " \t")] == '\0')
        return;
    call->has_news = true;
    if (take_line(call, line))
        return;
    /* A misspelt cursor must not pass for work that is complete. */
    g_autofree char *safe = mask_text(call->mask, line);
    g_autofree char *complaint = g_strdup_printf("Report line not understood: %.200s", safe);
    take_error(call, complaint);
}
