/* Checking an operation's input against what its row declares. */
#include "base/text.h"
#include "service/operations.h"

static const char *const TYPE_WORDS[] = {
    [PARAMETER_TEXT] = "text",          [PARAMETER_COUNT] = "a whole number from 0",
    [PARAMETER_FLAG] = "true or false", [PARAMETER_TEXTS] = "a list of texts",
    [PARAMETER_OBJECT] = "an object",   [PARAMETER_OBJECTS] = "a list of objects",
};

const Parameter *parameters_find(const Parameter *parameters, const char *name)
{
    for (const Parameter *parameter = parameters; parameter && parameter->name; parameter++)
        if (g_str_equal(parameter->name, name))
            return parameter;
    return NULL;
}

static bool is_list_of(const json_t *list, json_type type)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_typeof(json_array_get(list, i)) != type)
            return false;
    return json_is_array(list);
}

static bool has_type(const json_t *value, ParameterType type)
{
    switch (type) {
    case PARAMETER_TEXT:
        return json_is_string(value);
    case PARAMETER_COUNT:
        return json_is_integer(value) && json_integer_value(value) >= 0;
    case PARAMETER_FLAG:
        return json_is_boolean(value);
    case PARAMETER_TEXTS:
        return is_list_of(value, JSON_STRING);
    case PARAMETER_OBJECT:
        return json_is_object(value);
    case PARAMETER_OBJECTS:
        return is_list_of(value, JSON_OBJECT);
    }
    return false;
}

static bool check_members(const Parameter *parameter, const json_t *value, GError **error)
{
    if (json_is_object(value) && !parameters_check(parameter->members, value, error)) {
        g_prefix_error(error, "%s: ", parameter->name);
        return false;
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!parameters_check(parameter->members, json_array_get(value, i), error)) {
            g_prefix_error(error, "%s[%zu]: ", parameter->name, i);
            return false;
        }
    }
    return true;
}

static bool check_value(const Parameter *parameter, const json_t *value, GError **error)
{
    if (!value || json_is_null(value))
        return !parameter->is_required ||
               error_set(error, DULY_ERROR_INVALID, "`%s` is missing", parameter->name);
    if (!has_type(value, parameter->type))
        return error_set(error, DULY_ERROR_INVALID, "`%s` must be %s", parameter->name,
                         TYPE_WORDS[parameter->type]);
    return !parameter->members || check_members(parameter, value, error);
}

static bool refuse_unknown(const Parameter *parameters, const char *name, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const Parameter *parameter = parameters; parameter && parameter->name; parameter++)
        g_strv_builder_add(builder, parameter->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *known =
        *names ? text_join_words((const char *const *)names, "and") : g_strdup("none");
    g_autofree char *shown = g_utf8_make_valid(name, (gssize)strnlen(name, IDENTITY_MAX_NAME));
    return error_set(error, DULY_ERROR_INVALID, "there is no parameter `%s`; it takes %s", shown,
                     known);
}

bool parameters_check(const Parameter *parameters, const json_t *input, GError **error)
{
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)input, name, value)
        if (!json_is_null(value) && !parameters_find(parameters, name))
            return refuse_unknown(parameters, name, error);
    for (const Parameter *parameter = parameters; parameter && parameter->name; parameter++)
        if (!check_value(parameter, json_object_get(input, parameter->name), error))
            return false;
    return true;
}
