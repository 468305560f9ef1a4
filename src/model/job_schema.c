#include "model/job_schema.h"

#include "model/declarations.h"
#include "model/job_keys.h"

static const char *const SHAPE_NAMES[SHAPE_COUNT] = {
    [SHAPE_TEXT] = "text",           [SHAPE_BOOLEAN] = "boolean",
    [SHAPE_DURATION] = "duration",   [SHAPE_NAME] = "name",
    [SHAPE_LIST] = "list",           [SHAPE_TEXT_OR_SECRET] = "text_or_secret",
    [SHAPE_VARIABLES] = "variables", [SHAPE_JSON] = "json",
    [SHAPE_COLUMNS] = "columns",     [SHAPE_SOURCE] = "source",
    [SHAPE_TARGET] = "target",       [SHAPE_AFTER] = "after",
    [SHAPE_PRESENCE] = "presence",
};

static const struct {
    PartReader *read;
    Shape shape;
} SHARED_READERS[] = {
    {read_boolean, SHAPE_BOOLEAN},
    {read_enabled, SHAPE_BOOLEAN},
    {read_duration, SHAPE_DURATION},
    {read_jitter, SHAPE_DURATION},
    {read_name, SHAPE_NAME},
    {read_connection_name, SHAPE_NAME},
    {read_labels, SHAPE_LIST},
    {read_schedules, SHAPE_LIST},
    {read_exceptions, SHAPE_LIST},
    {read_command, SHAPE_LIST},
    {read_dry_run, SHAPE_LIST},
    {read_exit_codes, SHAPE_LIST},
    {read_export_key, SHAPE_LIST},
    {read_address_list, SHAPE_LIST},
    {read_text_or_secret, SHAPE_TEXT_OR_SECRET},
    {read_env, SHAPE_VARIABLES},
    {read_sql_params, SHAPE_VARIABLES},
    {read_after, SHAPE_AFTER},
    {read_ping, SHAPE_PRESENCE},
};

static json_t *refer(const char *name)
{
    return json_pack("{ss+}", "$ref", "#/definitions/", name);
}

static json_t *shaped(Shape shape)
{
    return refer(SHAPE_NAMES[shape]);
}

static json_t *of_type(const char *type)
{
    return json_pack("{ss}", "type", type);
}

/* Unlike anyOf, this has a validator name the fault within the form that was meant. */
static json_t *if_else(json_t *condition, json_t *then, json_t *otherwise)
{
    return json_pack("{so so so}", "if", condition, "then", then, "else", otherwise);
}

static json_t *or_null(json_t *schema)
{
    return json_pack("{so so}", "if", of_type("null"), "else", schema);
}

static json_t *having(const char *key)
{
    return json_pack("{ss s[s] s{s{so}}}", "type", "object", "required", key, "properties", key,
                     "not", of_type("null"));
}

static json_t *mapping_of(json_t *value)
{
    return json_pack("{ss so}", "type", "object", "additionalProperties", value);
}

static json_t *one_or_list_of(json_t *item)
{
    return if_else(of_type("array"), json_pack("{sO}", "items", item), item);
}

/* The `enum` is for an editor to offer, and the pattern takes any letter case. */
static json_t *choice_of(const char *const *choices)
{
    json_t *words = json_array();
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (; *choices; choices++) {
        json_array_append_new(words, json_string(*choices));
        g_string_append(pattern, pattern->len ? "|" : "");
        for (const char *at = *choices; *at; at++)
            g_string_append_printf(pattern, "[%c%c]", g_ascii_tolower(*at), g_ascii_toupper(*at));
    }
    return json_pack("{s[{so} {ss ss++}]}", "anyOf", "enum", words, "type", "string", "pattern",
                     "^(", pattern->str, ")$");
}

static json_t *mapping_with(const Key *keys);
static json_t *value_of(const Key *key);

/* A value that is no mapping, or is a secret, stands for the first key. */
static json_t *mapping_or_first(const Key *keys)
{
    for (const Key *key = keys + 1; key->name; key++)
        if (key->required)
            return mapping_with(keys);
    json_t *is_long = json_pack("{ss so}", "type", "object", "not", having("secret"));
    return if_else(is_long, mapping_with(keys), value_of(keys));
}

static json_t *value_of(const Key *key)
{
    if (key->members)
        return mapping_or_first(key->members);
    if (key->choices)
        return choice_of(key->choices);
    if (key->read == read_integer)
        return json_pack("{s[ss] sI sI ss}", "type", "integer", "string", "minimum",
                         (json_int_t)key->least, "maximum", (json_int_t)key->most, "pattern",
                         "^[-+]?[0-9]+$");
    for (size_t i = 0; i < G_N_ELEMENTS(SHARED_READERS); i++)
        if (SHARED_READERS[i].read == key->read)
            return shaped(SHARED_READERS[i].shape);
    return shaped(key->shape);
}

static json_t *described(const char *description, json_t *schema)
{
    return json_pack("{ss s[o]}", "description", description, "allOf", schema);
}

static json_t *mapping_with(const Key *keys)
{
    json_t *properties = json_object(), *required = json_array();
    for (const Key *key = keys; key->name; key++) {
        json_t *value = key->required ? value_of(key) : or_null(value_of(key));
        json_object_set_new(properties, key->name, described(key->help, value));
        if (key->required)
            json_array_append_new(required, json_string(key->name));
    }
    return json_pack("{ss so so sb}", "type", "object", "properties", properties, "required",
                     required, "additionalProperties", false);
}

/* YAML takes `0755` for a number and `true` for a boolean, where Duly reads text. */
static json_t *scalar(const char *pattern)
{
    return json_pack("{s[sss] ss*}", "type", "string", "number", "boolean", "pattern", pattern);
}

static json_t *define_shape(Shape shape)
{
    switch (shape) {
    case SHAPE_BOOLEAN:
        return json_pack("{s[oo]}", "anyOf", of_type("boolean"), choice_of(BOOLEAN_WORDS));
    case SHAPE_DURATION:
        return json_pack("{s[{si} {ss ss} o]}", "anyOf", "const", 0, "type", "string", "pattern",
                         "^\\s*(0+|[0-9.].*[A-Za-z])\\s*$",
                         choice_of((const char *[]){"forever", NULL}));
    case SHAPE_NAME:
        return scalar("^\\s*[A-Za-z0-9_][A-Za-z0-9._-]*\\s*$");
    case SHAPE_LIST:
        return one_or_list_of(shaped(SHAPE_TEXT));
    case SHAPE_TEXT_OR_SECRET:
        return if_else(of_type("object"), mapping_with(SECRET_KEYS), shaped(SHAPE_TEXT));
    case SHAPE_VARIABLES:
        return mapping_of(or_null(shaped(SHAPE_TEXT_OR_SECRET)));
    case SHAPE_JSON:
        return json_pack("{s[ss]}", "type", "object", "array");
    case SHAPE_COLUMNS:
        return if_else(of_type("object"), mapping_of(shaped(SHAPE_TEXT)), shaped(SHAPE_LIST));
    case SHAPE_SOURCE:
        return if_else(having("upload"), mapping_with(UPLOAD_KEYS), shaped(SHAPE_TARGET));
    case SHAPE_TARGET:
        return mapping_or_first(REMOTE_KEYS);
    case SHAPE_AFTER:
        return one_or_list_of(mapping_or_first(AFTER_KEYS));
    case SHAPE_PRESENCE:
        return if_else(of_type("object"), json_pack("{si}", "maxProperties", 0),
                       shaped(SHAPE_BOOLEAN));
    default:
        return scalar(NULL);
    }
}

/* It may have no kind, and take that of the defaults. */
static json_t *job_of_one_kind(void)
{
    json_t *kinds = json_array();
    for (const Key *key = JOB_KEYS; key->name; key++)
        if (key->is_kind)
            json_array_append_new(kinds, having(key->name));
    json_array_append_new(kinds, json_pack("{s{so}}", "not", "anyOf", json_copy(kinds)));
    return json_pack("{s[o] so}", "allOf", or_null(refer("keys")), "oneOf", kinds);
}

static void add_section(json_t *sections, const char *name, const char *help, json_t *entry)
{
    json_t *entries = mapping_of(entry);
    json_object_set_new(entries, "propertyNames", shaped(SHAPE_NAME));
    json_object_set_new(sections, name, described(help, or_null(entries)));
}

static json_t *file_sections(void)
{
    json_t *sections = json_object();
    add_section(sections, "jobs", "Each job's name, with its keys", job_of_one_kind());
    json_object_set_new(sections, "defaults",
                        described("Job keys for every job in this file", or_null(refer("keys"))));
    add_section(sections, DECLARATIONS[DECLARED_GROUP].key, "Pools of slots that jobs run in",
                mapping_or_first(GROUP_KEYS));
    add_section(sections, DECLARATIONS[DECLARED_CALENDAR].key,
                "Dates, ranges and daily windows for except", or_null(shaped(SHAPE_LIST)));
    add_section(sections, DECLARATIONS[DECLARED_CONNECTION].key, "Databases that jobs name",
                mapping_or_first(CONNECTION_KEYS));
    add_section(sections, DECLARATIONS[DECLARED_FORMAT].key, "Templates that exports name",
                mapping_or_first(FORMAT_KEYS));
    G_STATIC_ASSERT(DECLARED_IN_FILES == 4);
    return sections;
}

json_t *job_schema(void)
{
    json_t *definitions = json_pack("{so}", "keys", mapping_with(JOB_KEYS));
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++)
        json_object_set_new(definitions, SHAPE_NAMES[shape], define_shape(shape));
    return json_pack("{ss ss s[ss] so s{sb} sb so}", "$schema",
                     "http://json-schema.org/draft-07/schema#", "title", "A Duly job file", "type",
                     "object", "null", "properties", file_sections(), "patternProperties", "^x-",
                     true, "additionalProperties", false, "definitions", definitions);
}
