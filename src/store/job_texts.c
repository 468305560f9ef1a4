#include "store/job_texts.h"

#include "base/json.h"

/* Line breaks become spaces, so that one can keep the fields apart. */
static char *fold(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    char *folded = g_str_is_ascii(valid) ? g_ascii_strdown(valid, -1) : g_utf8_casefold(valid, -1);
    return g_strdelimit(folded, "\n", ' ');
}

static void add_field(GString *fields, const char *text)
{
    g_autofree char *folded = text ? fold(text) : NULL;
    if (folded)
        g_string_append_c(g_string_append(fields, folded), '\n');
}

void store_job_texts_put(Db *db, const JobRecord *record, const json_t *definition)
{
    g_autoptr(json_t) parsed =
        !definition && record->definition ? json_loads(record->definition, 0, NULL) : NULL;
    definition = definition ? definition : parsed;
    g_autoptr(GString) fields = g_string_new(NULL);
    add_field(fields, record->name);
    add_field(fields, json_member_text(definition, "description"));
    const json_t *tags = json_object_get(definition, "tags");
    for (size_t i = 0; i < json_array_size(tags); i++)
        add_field(fields, json_string_value(json_array_get(tags, i)));
    db_defer(db,
             "INSERT INTO job_text VALUES ($1, $2)"
             " ON CONFLICT (job) DO UPDATE SET folded = excluded.folded",
             DB_ARGS(DB_TEXT(record->name), DB_TEXT(fields->str)));
}

void store_job_texts_remove(Db *db, const char *job)
{
    db_defer(db, "DELETE FROM job_text WHERE job IN (VALUES ($1))", DB_ARGS(DB_TEXT(job)));
}

char *job_texts_pattern(const char *part)
{
    g_autofree char *folded = fold(part);
    GString *pattern = g_string_new("%");
    for (const char *at = folded; *at; at++)
        g_string_append_c(strchr("%_!", *at) ? g_string_append_c(pattern, '!') : pattern, *at);
    return g_string_free(g_string_append_c(pattern, '%'), FALSE);
}
