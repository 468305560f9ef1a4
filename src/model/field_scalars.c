/* Text, numbers, durations, booleans and choices. */
#include "model/field.h"

#include "base/duration.h"
#include "base/text.h"

#include <string.h>

#define MAX_WORD_LENGTH 100

/* Each word for false is followed by its word for true. */
static const char *const BOOLEANS[] = {"false", "true", "no", "yes", "off", "on", NULL};

static int index_in_any_case(const char *word, const char *const *choices)
{
    for (int i = 0; word && choices[i]; i++)
        if (g_ascii_strcasecmp(word, choices[i]) == 0)
            return i;
    return -1;
}

json_t *field_to_text(const Field *field, int64_t most)
{
    const json_t *value = field->value;
    if (json_is_number(value) || json_is_boolean(value)) {
        g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        return json_string(text);
    }
    if (json_object_get(value, "secret"))
        return field_fail(field, "secrets are not supported by this version");
    if (json_is_object(value))
        return field_fail(field, "expected text, not a mapping; put quotes around text that "
                                 "contains \": \" or starts with \"{\"");
    if (!json_is_string(value))
        return field_expected(field, "text");
    size_t length = json_string_length(value);
    if (length > (size_t)most)
        return field_fail(field, "%zu bytes are more than the limit of %" G_GINT64_FORMAT, length,
                          most);
    if (strlen(json_string_value(value)) != length)
        return field_fail(field, "text cannot contain a NUL character");
    return json_incref((json_t *)value);
}

json_t *field_to_line(const Field *field, int64_t most)
{
    g_autoptr(json_t) canonical = field_to_text(field, most);
    if (!canonical)
        return NULL;
    const char *text = json_string_value(canonical);
    size_t start = strspn(text, " \t\n"), end = json_string_length(canonical);
    while (end > start && g_ascii_isspace(text[end - 1]))
        end--;
    if (start == end)
        return field_fail(field, "the value is empty");
    for (size_t i = start; i < end; i++)
        if (g_ascii_iscntrl(text[i]) && text[i] != '\t')
            return field_fail(field, "expected one line, without control characters");
    if (end - start < json_string_length(canonical))
        return json_stringn_nocheck(text + start, end - start);
    return g_steal_pointer(&canonical);
}

json_t *read_text(const Field *field)
{
    json_t *canonical = field_to_text(field, field->key->most);
    field_store_pointer(field, json_string_value(canonical));
    return canonical;
}

json_t *read_line(const Field *field)
{
    json_t *canonical = field_to_line(field, field->key->most);
    field_store_pointer(field, json_string_value(canonical));
    return canonical;
}

/* `locks: a, b` would otherwise be one lock that guards nothing. */
static json_t *read_label(const Field *field)
{
    g_autoptr(json_t) canonical = field_to_line(field, JOB_MAX_LABEL);
    if (canonical && strchr(json_string_value(canonical), ','))
        return field_fail(field, "a name cannot contain a comma; write several as a list: [%s]",
                          json_string_value(canonical));
    return g_steal_pointer(&canonical);
}

static bool repeats_an_earlier_item(const json_t *list, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (json_equal(json_array_get(list, i), json_array_get(list, index)))
            return true;
    return false;
}

json_t *read_labels(const Field *field)
{
    json_t *list = field_list(field, read_label, JOB_MAX_ITEMS);
    for (size_t i = json_array_size(list); i-- > 1;)
        if (repeats_an_earlier_item(list, i))
            json_array_remove(list, i);
    field_store_pointer(field, field_texts(field, list));
    return list;
}

json_t *read_integer(const Field *field)
{
    const Key *key = field->key;
    const char *text = json_string_value(field->value);
    gint64 number = json_integer_value(field->value);
    bool is_whole = text ? g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &number, NULL)
                         : json_is_integer(field->value);
    if (is_whole && number >= key->least && number <= key->most) {
        field_store_number(field, number);
        return text ? json_integer(number) : json_incref((json_t *)field->value);
    }
    g_autofree char *wanted = g_strdup_printf(
        "a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, key->least, key->most);
    return field_expected(field, wanted);
}

json_t *read_duration(const Field *field)
{
    g_autoptr(json_t) canonical = field_to_line(field, MAX_WORD_LENGTH);
    if (!canonical)
        return NULL;
    const char *text = json_string_value(canonical);
    g_autoptr(GError) error = NULL;
    int64_t duration_us = DULY_FOREVER;
    bool is_forever = field->key->most == DULY_FOREVER && g_ascii_strcasecmp(text, "forever") == 0;
    if (!is_forever && !duration_parse(text, &duration_us, &error))
        return field_fail(field, "%s", error->message);
    if (duration_us < field->key->least)
        return field_fail(field, "must be at least %s", duration_format(field->key->least).text);
    field_store_number(field, duration_us);
    return g_steal_pointer(&canonical);
}

bool field_is_boolean(const Field *field, bool *truth)
{
    int index = index_in_any_case(json_string_value(field->value), BOOLEANS);
    *truth = index >= 0 ? index % 2 : json_is_true(field->value);
    return index >= 0 || json_is_boolean(field->value);
}

json_t *read_choice(const Field *field)
{
    const char *const *choices = field->key->choices;
    int index = index_in_any_case(json_string_value(field->value), choices);
    if (index < 0) {
        g_autofree char *wanted = text_join_words(choices, "or");
        return field_expected(field, wanted);
    }
    field_store_number(field, index);
    return json_string_nocheck(choices[index]);
}
