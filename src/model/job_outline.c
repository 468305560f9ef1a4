#include "model/job_outline.h"

#include "base/duration.h"
#include "model/job_import.h"
#include "model/job_keys.h"

#include <string.h>

/* A key with a reader of its own is "other". */
static const struct {
    PartReader *read;
    const char *type;
} TYPES[] = {
    {read_line, "line"},
    {read_name, "line"},
    {read_path, "line"},
    {read_dir, "line"},
    {read_text, "text"},
    {read_sql_text, "text"},
    {read_integer, "integer"},
    {read_duration, "duration"},
    {read_jitter, "duration"},
    {read_boolean, "boolean"},
    {read_enabled, "boolean"},
    {read_labels, "list"},
    {read_export_key, "list"},
    {read_exceptions, "list"},
    {read_exit_codes, "list"},
    {read_text_or_secret, "text_or_secret"},
    {read_connection_name, "connection"},
};

static const char *type_of(const Key *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        if (TYPES[i].read == key->read)
            return TYPES[i].type;
    return key->members ? "mapping" : key->choices ? "choice" : "other";
}

static json_t *kinds_that_fit(const Key *key)
{
    json_t *kinds = json_array();
    for (const Key *kind = JOB_KEYS; kind->name; kind++) {
        g_autoptr(json_t) definition = json_pack("{sb}", kind->name, true);
        if (kind->is_kind && !(key->misfit && key->misfit(definition, json_true())))
            json_array_append_new(kinds, json_string(kind->name));
    }
    return kinds;
}

static json_t *outline_table(const Key *keys);

static json_t *outline_key(const Key *key)
{
    json_t *choices = key->choices ? json_array() : NULL;
    for (size_t i = 0; choices && key->choices[i]; i++)
        json_array_append_new(choices, json_string(key->choices[i]));
    return json_pack("{ss ss ss sb so* so*}", "name", key->name, "help", key->help, "type",
                     type_of(key), "required", key->required, "choices", choices, "members",
                     key->members ? outline_table(key->members) : NULL);
}

static json_t *outline_table(const Key *keys)
{
    json_t *rows = json_array();
    for (const Key *key = keys; key->name; key++) {
        json_t *row = outline_key(key);
        if (keys == JOB_KEYS)
            json_object_update_new(
                row, json_pack("{sb so}", "is_kind", key->is_kind, "kinds", kinds_that_fit(key)));
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *job_outline_keys(void)
{
    return json_pack("{so so}", "keys", outline_table(JOB_KEYS), "remote_keys",
                     outline_table(REMOTE_KEYS));
}

/* The reverse of part_store_number. */
static int64_t stored_number(const Job *job, const Key *key)
{
    const void *member = (const char *)job + key->offset;
    return key->size == sizeof(bool)  ? *(const bool *)member
           : key->size == sizeof(int) ? *(const int *)member
                                      : *(const int64_t *)member;
}

/* NULL where the job leaves it open: a number of 0 stands for none, or for the store's setting. */
static json_t *stored_value(const Job *job, const Key *key)
{
    if (key->read == read_choice)
        return json_string(key->choices[stored_number(job, key)]);
    if (key->read == read_boolean)
        return json_string(stored_number(job, key) ? "true" : "false");
    if (key->read == read_name || key->choices)
        return json_string(G_STRUCT_MEMBER(const char *, job, key->offset));
    bool is_duration = key->read == read_duration;
    int64_t number = is_duration || key->read == read_integer ? stored_number(job, key) : 0;
    if (number == 0)
        return NULL;
    if (!is_duration)
        return json_sprintf("%" G_GINT64_FORMAT, number);
    return json_string(number == DULY_FOREVER ? "forever" : duration_format(number).text);
}

static void add_values(json_t *values, const Job *job, const Key *keys, const char *prefix)
{
    for (const Key *key = keys; key->name; key++) {
        g_autofree char *pointer = g_strdup_printf("%s/%s", prefix, key->name);
        json_t *value = key->size ? stored_value(job, key) : NULL;
        if (value)
            json_object_set_new(values, pointer, value);
        if (key->members && (!key->is_kind || g_strcmp0(key->name, job->kind) == 0))
            add_values(values, job, key->members, pointer);
    }
}

json_t *job_outline_values(const Job *job)
{
    json_t *values = json_pack("{ss}", "/timezone", zone_name(timetable_zone(job->timetable)));
    add_values(values, job, JOB_KEYS, "");
    if (g_strcmp0(job->kind, "import") == 0) {
        ImportSpec spec = import_spec(job);
        json_object_update_new(values, json_pack("{ss ss*}", "/import/mode",
                                                 key_find(IMPORT_KEYS, "mode")->choices[spec.mode],
                                                 "/import/threshold", spec.threshold_percent));
    }
    return values;
}

void job_outline_expand(json_t *definition)
{
    for (const Key *key = JOB_KEYS; key->name; key++) {
        json_t *value = json_object_get(definition, key->name);
        bool is_short = !json_is_object(value) || json_object_get(value, "secret");
        if (key->members && definition_has(definition, key->name) && is_short)
            json_object_set_new(definition, key->name,
                                json_pack("{sO}", key->members[0].name, value));
    }
}
