#include "formats/yaml_value.h"

#include "base/text.h"

#include <string.h>

/* Up to this many keys, searching is cheaper than hashing. */
#define MAX_UNINDEXED_KEYS 16

static const char *const NULLS[] = {"", "~", "null", "Null", "NULL", NULL};
static const char *const TRUES[] = {"true", "True", "TRUE", NULL};
static const char *const FALSES[] = {"false", "False", "FALSE", NULL};

YamlValue *yaml_value_new(ValueKind kind, const char *text, size_t length)
{
    YamlValue *value = g_malloc(sizeof *value + length + 1);
    *value = (YamlValue){kind, .references = 1, .extent = {.values = 1, .bytes = length}};
    memcpy(value->text, text, length);
    value->text[length] = '\0';
    if (!yaml_value_is_scalar(value))
        value->children = g_ptr_array_new_with_free_func((GDestroyNotify)yaml_value_unref);
    return value;
}

YamlValue *yaml_value_ref(YamlValue *value)
{
    value->references++;
    return value;
}

void yaml_value_unref(YamlValue *value)
{
    if (!value || --value->references > 0)
        return;
    g_clear_pointer(&value->index, g_hash_table_unref);
    g_clear_pointer(&value->children, g_ptr_array_unref);
    g_free(value);
}

bool yaml_value_is_scalar(const YamlValue *value)
{
    return value->kind == VALUE_PLAIN || value->kind == VALUE_QUOTED;
}

bool yaml_value_is_null(const YamlValue *value)
{
    return value->kind == VALUE_PLAIN && strchr("~nN", value->text[0]) &&
           text_index(value->text, NULLS) >= 0;
}

bool yaml_value_is_merge_key(const YamlValue *key)
{
    return key->kind == VALUE_PLAIN && strcmp(key->text, "<<") == 0;
}

void yaml_list_append(YamlValue *list, YamlValue *item)
{
    g_ptr_array_add(list->children, yaml_value_ref(item));
    list->extent.values += item->extent.values;
    list->extent.bytes += item->extent.bytes;
    list->extent.depth = MAX(list->extent.depth, item->extent.depth + 1);
    list->flawed |= item->flawed;
}

void yaml_mapping_append(YamlValue *mapping, YamlValue *key, YamlValue *value)
{
    yaml_list_append(mapping, key);
    yaml_list_append(mapping, value);
    size_t size = yaml_mapping_size(mapping);
    if (size <= MAX_UNINDEXED_KEYS)
        return;
    if (!mapping->index)
        mapping->index = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = g_hash_table_size(mapping->index); i < size; i++)
        g_hash_table_insert(mapping->index, yaml_mapping_at(mapping, i).key->text,
                            GSIZE_TO_POINTER(i));
}

size_t yaml_mapping_size(const YamlValue *mapping)
{
    return mapping->kind == VALUE_MAPPING ? mapping->children->len / 2 : 0;
}

YamlMember yaml_mapping_at(const YamlValue *mapping, size_t position)
{
    void **pair = mapping->children->pdata + 2 * position;
    return (YamlMember){pair[0], pair[1]};
}

YamlMember yaml_mapping_find(const YamlValue *mapping, const char *key)
{
    void *position = NULL;
    if (mapping->index && g_hash_table_lookup_extended(mapping->index, key, NULL, &position))
        return yaml_mapping_at(mapping, GPOINTER_TO_SIZE(position));
    for (size_t i = 0; !mapping->index && i < yaml_mapping_size(mapping); i++)
        if (strcmp(yaml_mapping_at(mapping, i).key->text, key) == 0)
            return yaml_mapping_at(mapping, i);
    return (YamlMember){NULL};
}

/* JSON's spelling of numbers leaves 0755 and 02:00 as text, and so it does one that overflows. */
static json_t *typed_scalar(const YamlValue *value)
{
    if (yaml_value_is_null(value))
        return json_null();
    if (text_index(value->text, TRUES) >= 0 || text_index(value->text, FALSES) >= 0)
        return json_boolean(g_ascii_tolower(value->text[0]) == 't');
    if (g_ascii_isdigit(value->text[0]) || value->text[0] == '-')
        return json_loads(value->text, JSON_DECODE_ANY, NULL);
    return NULL;
}

static json_t *convert(const YamlValue *value, bool typed)
{
    if (value->kind == VALUE_LIST) {
        json_t *array = json_array();
        for (guint i = 0; i < value->children->len; i++)
            json_array_append_new(array, convert(value->children->pdata[i], typed));
        return array;
    }
    if (value->kind == VALUE_MAPPING) {
        json_t *object = json_object();
        for (size_t i = 0; i < yaml_mapping_size(value); i++) {
            YamlMember member = yaml_mapping_at(value, i);
            json_object_set_new_nocheck(
                object, member.key->text,
                yaml_value_is_null(member.value) ? json_null() : convert(member.value, typed));
        }
        return object;
    }
    json_t *scalar = typed && value->kind == VALUE_PLAIN ? typed_scalar(value) : NULL;
    return scalar ? scalar : json_stringn_nocheck(value->text, value->extent.bytes);
}

json_t *yaml_value_to_json(const YamlValue *value)
{
    return convert(value, false);
}

json_t *yaml_value_to_typed_json(const YamlValue *value)
{
    return convert(value, true);
}

static YamlMember follow_step(const YamlValue *value, const char *step)
{
    guint64 position = 0;
    if (value->kind == VALUE_LIST && value->children->len > 0 &&
        g_ascii_string_to_unsigned(step, 10, 0, value->children->len - 1, &position, NULL))
        return (YamlMember){.value = value->children->pdata[position]};
    g_autoptr(GString) key = g_string_new(step);
    g_string_replace(key, "~1", "/", 0);
    g_string_replace(key, "~0", "~", 0);
    return yaml_mapping_find(value, key->str);
}

int yaml_member_follow(YamlMember *member, const char *pointer)
{
    g_auto(GStrv) parts = g_strsplit(pointer, "/", -1);
    int steps = 0;
    for (; parts[0] && parts[steps + 1]; steps++) {
        YamlMember next = follow_step(member->value, parts[steps + 1]);
        if (!next.value)
            break;
        *member = next;
    }
    return steps;
}

void yaml_member_mark(YamlMember member, Problem *problem)
{
    bool at_key = member.key && (problem->at_name || member.value->width == 0);
    const YamlValue *target = at_key ? member.key : member.value;
    problem->line = target->line;
    problem->column = target->column;
    problem->width = target->width;

    /* A span can be shown only where the file has the text as it is, without escapes. */
    TextSpan span = problem->span;
    int quotes = target->kind == VALUE_QUOTED ? 2 : 0;
    if (at_key || span.length == 0 || !yaml_value_is_scalar(target) ||
        span.offset + span.length > target->extent.bytes ||
        g_utf8_strlen(target->text, -1) + quotes != target->width)
        return;
    problem->column += quotes / 2 + g_utf8_strlen(target->text, (gssize)span.offset);
    problem->width = g_utf8_strlen(target->text + span.offset, (gssize)span.length);
}
