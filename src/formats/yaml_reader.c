#include "formats/yaml_reader.h"

#include "formats/json_escapes.h"
#include "formats/yaml_advice.h"

#include <string.h>

/* What a value costs beyond its text, when it is counted against the limit on sharing. */
#define BYTES_PER_VALUE 16

struct YamlReader {
    JobSetBuilder *builder;
    const char *text;
    char *rewritten;      /* `text`, if that is not the caller's */
    size_t previous_line; /* where the last event ended, from 1 */
    yaml_parser_t parser;
    yaml_event_t event; /* the next one to use; YAML_NO_EVENT once reading has stopped */
    GHashTable *anchors;
    size_t sharing_left, anchored_values;
};

static void stop(YamlReader *reader)
{
    yaml_event_delete(&reader->event);
}

static bool has_stopped(const YamlReader *reader)
{
    return reader->event.type == YAML_NO_EVENT;
}

static void parse_event(YamlReader *reader)
{
    if (!yaml_parser_parse(&reader->parser, &reader->event))
        yaml_report_syntax_error(reader->builder, &reader->parser, reader->text);
}

static void advance(YamlReader *reader)
{
    if (has_stopped(reader))
        return;
    reader->previous_line = reader->event.end_mark.line + 1;
    yaml_event_delete(&reader->event);
    parse_event(reader);
}

static bool skip(YamlReader *reader, yaml_event_type_t type)
{
    if (reader->event.type != type)
        return false;
    advance(reader);
    return true;
}

YamlReader *yaml_reader_new(JobSetBuilder *builder, const char *text)
{
    YamlReader *reader = g_new0(YamlReader, 1);
    reader->rewritten = json_join_surrogates(text);
    text = reader->rewritten ? reader->rewritten : text;
    size_t size = strlen(text);
    reader->builder = builder;
    reader->text = text;
    reader->anchors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)yaml_value_unref);
    reader->sharing_left = YAML_SHARING_BYTES + YAML_SHARING_FACTOR * size;
    if (!yaml_parser_initialize(&reader->parser))
        g_error("out of memory");
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)text, size);
    /* libyaml compares each such line with all those before it. */
    if (g_str_has_prefix(text, "%TAG") || strstr(text, "\n%TAG"))
        job_set_builder_problem(builder, PROBLEM_ERROR, 0, 0,
                                "remove the %%TAG lines; YAML tags are not supported");
    else
        parse_event(reader);
    skip(reader, YAML_STREAM_START_EVENT);
    return reader;
}

void yaml_reader_free(YamlReader *reader)
{
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
    g_hash_table_unref(reader->anchors);
    g_free(reader->rewritten);
    g_free(reader);
}

void yaml_reader_error(YamlReader *reader, const YamlValue *place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    job_set_builder_problem(reader->builder, PROBLEM_ERROR, place->line, place->column, "%s",
                            message)
        ->width = place->width;
}

int yaml_reader_next_document(YamlReader *reader)
{
    for (;;) {
        skip(reader, YAML_DOCUMENT_END_EVENT);
        int line = (int)reader->event.start_mark.line + 1;
        if (!skip(reader, YAML_DOCUMENT_START_EVENT) || has_stopped(reader))
            return 0;
        if (reader->event.type != YAML_SCALAR_EVENT || reader->event.data.scalar.length > 0)
            return line;
        advance(reader);
    }
}

bool yaml_reader_enter_mapping(YamlReader *reader)
{
    return skip(reader, YAML_MAPPING_START_EVENT);
}

static void end_at(YamlValue *value, yaml_mark_t end)
{
    value->width = (int)end.line + 1 == value->line ? (int)end.column + 1 - value->column : 0;
}

static YamlValue *value_at_event(const yaml_event_t *event, ValueKind kind, const void *text,
                                 size_t length)
{
    YamlValue *value = yaml_value_new(kind, text, length);
    value->line = (int)event->start_mark.line + 1;
    value->column = (int)event->start_mark.column + 1;
    end_at(value, event->end_mark);
    return value;
}

/* YAML would drop the "!" of `! test -f x` without a word. */
static void check_tag(YamlReader *reader, YamlValue *value, const yaml_char_t *tag)
{
    if (!tag || g_str_has_prefix((const char *)tag, "tag:yaml.org,2002:")) {
        if (tag && value->kind == VALUE_PLAIN && strcmp((const char *)tag, YAML_STR_TAG) == 0)
            value->kind = VALUE_QUOTED;
        return;
    }
    yaml_reader_error(reader, value,
                      "put quotes around a value that starts with \"!\"; YAML tags "
                      "are not supported");
    value->flawed = true;
}

static void remember(YamlReader *reader, const void *anchor, YamlValue *value)
{
    if (!anchor)
        return;
    g_hash_table_insert(reader->anchors, g_strdup(anchor), yaml_value_ref(value));
    reader->anchored_values += value->extent.values;
    if (reader->anchored_values <= YAML_MAX_ANCHORED_VALUES)
        return;
    yaml_reader_error(reader, value, "the anchors up to here hold more than the limit of %d values",
                      YAML_MAX_ANCHORED_VALUES);
    stop(reader);
}

/* Where a no-break space stands for the one after a key's colon, or -1. With it, "key: value" on a
 * line of its own would be one text. */
static int find_pasted_space(const YamlReader *reader, const YamlValue *value)
{
    if (g_str_has_prefix(value->text, NO_BREAK_SPACE))
        return 0;
    if ((size_t)value->line <= reader->previous_line)
        return -1;
    int key_length = (int)strspn(value->text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.");
    return g_str_has_prefix(value->text + key_length, ":" NO_BREAK_SPACE) ? key_length + 1 : -1;
}

static YamlValue *read_scalar(YamlReader *reader)
{
    const yaml_event_t *event = &reader->event;
    bool is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    YamlValue *value = value_at_event(event, is_plain ? VALUE_PLAIN : VALUE_QUOTED,
                                      event->data.scalar.value, event->data.scalar.length);
    check_tag(reader, value, event->data.scalar.tag);
    if (!is_plain && strlen(value->text) != value->extent.bytes) {
        yaml_reader_error(reader, value, "text cannot contain a NUL character");
        value->extent.bytes = strlen(value->text);
        value->flawed = true;
    }
    int pasted = is_plain ? find_pasted_space(reader, value) : -1;
    if (pasted >= 0) {
        value->column += pasted;
        value->width = 1;
        yaml_reader_error(reader, value, NO_BREAK_SPACE_ADVICE);
        stop(reader);
        return value;
    }
    remember(reader, event->data.scalar.anchor, value);
    advance(reader);
    return value;
}

bool yaml_reader_share(YamlReader *reader, const YamlValue *shared, const YamlValue *user)
{
    size_t cost = shared->extent.bytes + BYTES_PER_VALUE * shared->extent.values;
    if (cost <= reader->sharing_left) {
        reader->sharing_left -= cost;
        return true;
    }
    yaml_reader_error(reader, user,
                      "aliases and defaults add more than the limit of %d MiB plus %d times the "
                      "file's size",
                      YAML_SHARING_BYTES / (1024 * 1024), YAML_SHARING_FACTOR);
    stop(reader);
    return false;
}

static YamlValue *read_alias(YamlReader *reader)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    YamlValue *value = g_hash_table_lookup(reader->anchors, name);
    g_autoptr(YamlValue) place = value_at_event(&reader->event, VALUE_PLAIN, "", 0);
    if (!value) {
        yaml_reader_error(reader, place,
                          "there is no anchor \"&%.60s\" before this alias; put quotes around a "
                          "value that starts with \"*\"",
                          name);
        stop(reader);
    }
    if (!value || !yaml_reader_share(reader, value, place))
        return NULL;
    advance(reader);
    return yaml_value_ref(value);
}

static YamlValue *read_value(YamlReader *reader, int depth);

static YamlValue *read_key(YamlReader *reader, int depth)
{
    if (skip(reader, YAML_MAPPING_END_EVENT))
        return NULL;
    const yaml_event_t *event = &reader->event;
    bool opens =
        event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT;
    g_autoptr(YamlValue) key =
        opens ? value_at_event(event, VALUE_MAPPING, "", 0) : read_value(reader, depth);
    if (!key || has_stopped(reader))
        return NULL;
    if (yaml_value_is_scalar(key))
        return g_steal_pointer(&key);
    yaml_reader_error(reader, key,
                      "a key must be text; put quotes around a value that starts with \"{\"");
    stop(reader);
    return NULL;
}

YamlValue *yaml_reader_key(YamlReader *reader)
{
    return read_key(reader, 0);
}

static bool fits(YamlReader *reader, const YamlValue *value, int depth)
{
    if (depth + value->extent.depth > YAML_MAX_DEPTH)
        yaml_reader_error(reader, value, "values are nested deeper than the limit of %d levels",
                          YAML_MAX_DEPTH);
    else if (value->extent.values > YAML_MAX_VALUES)
        yaml_reader_error(reader, value,
                          "this holds more than the limit of %d values, counting what aliases "
                          "stand for",
                          YAML_MAX_VALUES);
    else
        return true;
    stop(reader);
    return false;
}

static bool read_item(YamlReader *reader, YamlValue *list, int depth)
{
    g_autoptr(YamlValue) item = read_value(reader, depth);
    if (item)
        yaml_list_append(list, item);
    return item != NULL;
}

/* In `{A: x,y}`, YAML takes "y" for a key. Its empty value then stands right at the key's end, or
 * at the closing brace; after a colon it would stand between the two. */
static bool lacks_colon(const YamlReader *reader, const YamlValue *key, const YamlValue *value)
{
    const yaml_event_t *next = &reader->event;
    if (value->kind != VALUE_PLAIN || value->text[0] || value->line != key->line)
        return false;
    bool at_brace = next->type == YAML_MAPPING_END_EVENT &&
                    next->end_mark.index > next->start_mark.index &&
                    (int)next->start_mark.line + 1 == value->line &&
                    (int)next->start_mark.column + 1 == value->column;
    return at_brace || value->column == key->column + key->width;
}

static bool read_member(YamlReader *reader, YamlValue *mapping, int depth)
{
    g_autoptr(YamlValue) key = read_key(reader, depth);
    g_autoptr(YamlValue) value = key ? read_value(reader, depth) : NULL;
    if (!value)
        return false;
    size_t size = yaml_mapping_size(mapping);
    const YamlValue *earlier = yaml_mapping_find(mapping, key->text).key;
    if (earlier)
        yaml_reader_error(reader, key, "\"%.60s\" is already set on line %d", key->text,
                          earlier->line);
    else if (lacks_colon(reader, key, value))
        yaml_reader_error(reader, key,
                          "\"%.60s\" has no colon and value; inside braces, put quotes around text "
                          "that contains a comma",
                          key->text);
    else
        yaml_mapping_append(mapping, key, value);
    mapping->flawed |= yaml_mapping_size(mapping) == size;
    return true;
}

GPtrArray *yaml_reader_merged(YamlReader *reader, YamlMember merge)
{
    GPtrArray *mappings = g_ptr_array_new();
    if (merge.value->kind == VALUE_LIST)
        g_ptr_array_extend(mappings, merge.value->children, NULL, NULL);
    else
        g_ptr_array_add(mappings, merge.value);
    for (guint i = 0; i < mappings->len; i++) {
        if (((YamlValue *)mappings->pdata[i])->kind == VALUE_MAPPING)
            continue;
        yaml_reader_error(reader, merge.key, "\"<<\" merges a mapping, or a list of mappings");
        merge.value->flawed = true;
        g_ptr_array_set_size(mappings, 0);
    }
    return mappings;
}

/* Adds the members of `source` that `merged` lacks, each with the value that `own` gives it. */
static void merge_members(YamlValue *merged, const YamlValue *source, const YamlValue *own)
{
    for (size_t i = 0; i < yaml_mapping_size(source); i++) {
        YamlMember member = yaml_mapping_at(source, i);
        if (yaml_value_is_merge_key(member.key) || yaml_mapping_find(merged, member.key->text).key)
            continue;
        YamlMember stronger = yaml_mapping_find(own, member.key->text);
        member = stronger.key ? stronger : member;
        yaml_mapping_append(merged, member.key, member.value);
    }
}

static YamlValue *resolve_merge(YamlReader *reader, YamlValue *own)
{
    YamlMember merge = yaml_mapping_find(own, "<<");
    if (!merge.key || !yaml_value_is_merge_key(merge.key))
        return yaml_value_ref(own);
    YamlValue *merged = yaml_value_new(VALUE_MAPPING, "", 0);
    g_autoptr(GPtrArray) sources = yaml_reader_merged(reader, merge);
    for (guint i = 0; i < sources->len; i++)
        merge_members(merged, sources->pdata[i], own);
    merge_members(merged, own, own);
    merged->line = own->line;
    merged->column = own->column;
    merged->width = own->width;
    merged->flawed = own->flawed || merge.value->flawed;
    return merged;
}

static YamlValue *read_collection(YamlReader *reader, int depth)
{
    const yaml_event_t *event = &reader->event;
    bool is_list = event->type == YAML_SEQUENCE_START_EVENT;
    g_autoptr(YamlValue) value = value_at_event(event, is_list ? VALUE_LIST : VALUE_MAPPING, "", 0);
    check_tag(reader, value,
              is_list ? event->data.sequence_start.tag : event->data.mapping_start.tag);
    g_autofree char *anchor = g_strdup((const char *)(is_list ? event->data.sequence_start.anchor
                                                              : event->data.mapping_start.anchor));
    advance(reader);

    yaml_event_type_t end = is_list ? YAML_SEQUENCE_END_EVENT : YAML_MAPPING_END_EVENT;
    while (fits(reader, value, depth) && event->type != end)
        if (!(is_list ? read_item : read_member)(reader, value, depth + 1))
            break;
    if (has_stopped(reader))
        return NULL;
    end_at(value, event->end_mark);
    advance(reader);
    YamlValue *resolved = resolve_merge(reader, value);
    remember(reader, anchor, resolved);
    return resolved;
}

static YamlValue *read_value(YamlReader *reader, int depth)
{
    switch (reader->event.type) {
    case YAML_SCALAR_EVENT:
        return read_scalar(reader);
    case YAML_ALIAS_EVENT:
        return read_alias(reader);
    case YAML_SEQUENCE_START_EVENT:
    case YAML_MAPPING_START_EVENT:
        return read_collection(reader, depth);
    default:
        return NULL;
    }
}

YamlValue *yaml_reader_value(YamlReader *reader)
{
    g_autoptr(YamlValue) value = read_value(reader, 0);
    /* What a syntax error follows may be only the start of what was meant. */
    return has_stopped(reader) ? NULL : g_steal_pointer(&value);
}
