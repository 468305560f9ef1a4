/* Text, numbers, durations, booleans and choices. */
#include "model/part.h"

#include "base/duration.h"
#include "base/text.h"

#include <string.h>

#define MAX_WORD_LENGTH 100

/* Each word for false is followed by its word for true. */
const char *const BOOLEAN_WORDS[] = {"false", "true", "no", "yes", "off", "on", NULL};

static int index_in_any_case(const char *word, const char *const *choices)
{
    for (int i = 0; word && choices[i]; i++)
        if (g_ascii_strcasecmp(word, choices[i]) == 0)
            return i;
    return -1;
}

json_t *part_to_text(const Part *part, int64_t most)
{
    const json_t *value = part->value;
    if (json_is_number(value) || json_is_boolean(value)) {
        g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        return json_string(text);
    }
    if (json_object_get(value, "secret"))
        return part_fail(part, "a secret cannot stand here; it can in env, passwords and headers");
    if (json_is_object(value))
        return part_fail(part, "expected text, not a mapping; put quotes around text that "
                               "contains \": \" or starts with \"{\"");
    if (!json_is_string(value))
        return part_expected(part, "text");
    size_t length = json_string_length(value);
    if (length > (size_t)most)
        return part_fail(part, "%zu bytes are more than the limit of %" G_GINT64_FORMAT, length,
                         most);
    if (strlen(json_string_value(value)) != length)
        return part_fail(part, "text cannot contain a NUL character");
    return json_incref((json_t *)value);
}

json_t *part_to_line(const Part *part, int64_t most)
{
    g_autoptr(json_t) canonical = part_to_text(part, most);
    if (!canonical)
        return NULL;
    const char *text = json_string_value(canonical);
    size_t start = strspn(text, " \t\n"), end = json_string_length(canonical);
    while (end > start && g_ascii_isspace(text[end - 1]))
        end--;
    if (start == end)
        return part_fail(part, "the value is empty");
    for (size_t i = start; i < end; i++)
        if (g_ascii_iscntrl(text[i]) && text[i] != '\t')
            return part_fail(part, "expected one line, without control characters");
    if (end - start < json_string_length(canonical))
        return json_stringn_nocheck(text + start, end - start);
    return g_steal_pointer(&canonical);
}

json_t *read_text(const Part *part)
{
    json_t *canonical = part_to_text(part, part->key->most);
    part_store_pointer(part, json_string_value(canonical));
    return canonical;
}

json_t *read_line(const Part *part)
{
    json_t *canonical = part_to_line(part, part->key->most);
    part_store_pointer(part, json_string_value(canonical));
    return canonical;
}

/* `locks: a, b` would otherwise be one lock that guards nothing. */
static json_t *read_label(const Part *part)
{
    g_autoptr(json_t) canonical = part_to_line(part, JOB_MAX_LABEL);
    if (canonical && strchr(json_string_value(canonical), ','))
        return part_fail(part, "a name cannot contain a comma; write several as a list: [%s]",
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

json_t *read_labels(const Part *part)
{
    json_t *list = part_list(part, read_label, JOB_MAX_ITEMS);
    for (size_t i = json_array_size(list); i-- > 1;)
        if (repeats_an_earlier_item(list, i))
            json_array_remove(list, i);
    part_store_pointer(part, part_texts(part, list));
    return list;
}

json_t *read_integer(const Part *part)
{
    const Key *key = part->key;
    const char *text = json_string_value(part->value);
    gint64 number = json_integer_value(part->value);
    bool is_whole = text ? g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &number, NULL)
                         : json_is_integer(part->value);
    if (is_whole && number >= key->least && number <= key->most) {
        part_store_number(part, number);
        return text ? json_integer(number) : json_incref((json_t *)part->value);
    }
    g_autofree char *wanted = g_strdup_printf(
        "a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, key->least, key->most);
    return part_expected(part, wanted);
}

json_t *read_duration(const Part *part)
{
    g_autoptr(json_t) canonical = part_to_line(part, MAX_WORD_LENGTH);
    if (!canonical)
        return NULL;
    const char *text = json_string_value(canonical);
    g_autoptr(GError) error = NULL;
    int64_t duration_us = DULY_FOREVER;
    bool is_forever = part->key->most == DULY_FOREVER && g_ascii_strcasecmp(text, "forever") == 0;
    if (!is_forever && !duration_parse(text, &duration_us, &error))
        return part_fail(part, "%s", error->message);
    if (duration_us < part->key->least)
        return part_fail(part, "must be at least %s", duration_format(part->key->least).text);
    part_store_number(part, duration_us);
    return g_steal_pointer(&canonical);
}

bool part_is_boolean(const Part *part, bool *truth)
{
    int index = index_in_any_case(json_string_value(part->value), BOOLEAN_WORDS);
    *truth = index >= 0 ? index % 2 : json_is_true(part->value);
    return index >= 0 || json_is_boolean(part->value);
}

json_t *read_choice(const Part *part)
{
    const char *const *choices = part->key->choices;
    int index = index_in_any_case(json_string_value(part->value), choices);
    if (index < 0) {
        g_autofree char *wanted = text_join_words(choices, "or");
        return part_expected(part, wanted);
    }
    part_store_number(part, index);
    return json_string_nocheck(choices[index]);
}

json_t *read_boolean(const Part *part)
{
    bool truth = false;
    if (!part_is_boolean(part, &truth))
        return part_expected(part, "true or false");
    part_store_number(part, truth);
    return json_boolean(truth);
}
