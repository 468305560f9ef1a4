/* Which marks a job has. A refused definition may be any JSON. */
#include "base/json.h"
#include "base/text.h"
#include "model/app_text.h"
#include "model/job_keys.h"
#include "store/marks.h"

#define DIGEST_DIGITS 16
#define NAME_MAX_BYTES 255

static const char *const NAMING_KEYS[] = {"connection", "format", "group",
                                          "except",     "upload", NULL};

typedef struct {
    GPtrArray *marks;
    GString *path;  /* of the value at hand */
    GString *needs; /* whatever limits who can run the job */
    GString *connections;
} Reader;

static char *digest(const char *prefix, const char *text)
{
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    sum[DIGEST_DIGITS] = '\0';
    return g_strconcat(prefix, sum, NULL);
}

static void add_line(GString *text, const char *key, const char *value)
{
    if (value)
        g_string_append_c(
            g_string_append(g_string_append_c(g_string_append(text, key), '='), value), '\n');
}

static void add_member(GString *text, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    g_autofree char *whole = value && !json_is_string(value) ? json_to_text(value) : NULL;
    add_line(text, key, whole ? whole : json_string_value(value));
}

static void mark_name(GPtrArray *marks, const char *kind, const char *name)
{
    if (name && strlen(name) <= NAME_MAX_BYTES)
        g_ptr_array_add(marks, g_strconcat(kind, name, NULL));
}

static void mark_text(Reader *reader, const char *key, const char *text)
{
    if (strstr(text, APP_VALUE_OPENING))
        add_line(reader->needs, reader->path->str, text);
    if (g_str_equal(key, "secret"))
        add_line(reader->needs, reader->path->str, "");
    if (g_str_equal(key, "connection"))
        add_line(reader->connections, reader->path->str, text);
    if (text_index(key, NAMING_KEYS) >= 0 && job_name_check(text, NULL))
        mark_name(reader->marks, MARK_NAMES, text);
}

static void mark_value(Reader *reader, const char *key, const json_t *value)
{
    if (json_is_string(value))
        mark_text(reader, key, json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        mark_value(reader, key, json_array_get(value, i));
    size_t length = reader->path->len;
    json_t *member;
    json_object_foreach((json_t *)value, key, member) {
        g_string_append(g_string_append_c(reader->path, '/'), key);
        mark_value(reader, key, member);
        g_string_truncate(reader->path, length);
    }
}

/* A connection counts, since its password may be a secret. */
static void mark_names_and_needs(GPtrArray *marks, const JobRecord *record,
                                 const json_t *definition)
{
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GString) needs = g_string_new(NULL);
    g_autoptr(GString) connections = g_string_new(NULL);
    mark_value(&(Reader){marks, path, needs, connections}, "", definition);
    add_member(needs, definition, "executor");
    add_member(needs, definition, "hosts");
    add_member(needs, definition, "group");
    add_member(needs, json_object_get(definition, "handler"), "name");
    if (needs->len == 0 || !record->enabled || record->refusal)
        return;
    add_line(needs, "kind", definition_kind(definition));
    g_ptr_array_add(marks, digest(MARK_NEEDS, g_string_append(needs, connections->str)->str));
}

char *marks_of_source(const char *source)
{
    return digest(MARK_SETTING, source ? source : "");
}

static void describe_setting(GString *text, const JobRecord *record, const json_t *definition)
{
    bool is_special = record->refusal || g_str_equal(record->name, HOUSEKEEPING_JOB);
    add_line(text, "name", is_special ? record->name : "");
    add_line(text, "creator", record->creator);
    add_member(text, definition, "owner");
    add_member(text, definition, "notify");
    if (json_object_get(definition, "command") && !json_object_get(definition, "hosts")) {
        add_member(text, definition, "dir");
        add_member(text, definition, "user");
    }
}

static void mark_setting(GPtrArray *marks, const JobRecord *record, const json_t *definition)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (record->enabled)
        describe_setting(text, record, definition);
    g_autofree char *source = marks_of_source(record->source);
    g_ptr_array_add(marks, digest(source, text->str));
}

static int by_text(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

GPtrArray *marks_of_job(const JobRecord *record, const json_t *definition)
{
    g_autoptr(json_t) parsed =
        !definition && record->definition ? json_loads(record->definition, 0, NULL) : NULL;
    definition = definition ? definition : parsed;
    GPtrArray *marks = g_ptr_array_new_with_free_func(g_free);
    const json_t *tags = json_object_get(definition, "tags");
    for (size_t i = 0; i < json_array_size(tags); i++)
        mark_name(marks, MARK_TAG, json_string_value(json_array_get(tags, i)));
    if (json_object_get(definition, "keep"))
        g_ptr_array_add(marks, g_strdup(MARK_KEEPS));
    mark_names_and_needs(marks, record, definition);
    mark_setting(marks, record, definition);
    g_ptr_array_sort(marks, by_text);
    return marks;
}
