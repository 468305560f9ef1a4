#include "base/json.h"

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *json_time(DulyTime time)
{
    return time == 0 || time == DULY_NEVER ? json_null() : json_string(time_format(time).text);
}

json_t *json_time_precise(DulyTime time)
{
    return time == 0 || time == DULY_NEVER ? json_null()
                                           : json_string(time_format_precise(time).text);
}

const char *json_member_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

int64_t json_member_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

gboolean json_member_is_true(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

DulyTime json_member_time(const json_t *object, const char *key)
{
    return json_time_value(json_object_get(object, key));
}

DulyTime json_time_value(const json_t *value)
{
    const char *text = json_string_value(value);
    g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    return time ? g_date_time_to_unix(time) * DULY_SECOND + g_date_time_get_microsecond(time) : 0;
}

char *json_to_text(const json_t *value)
{
    /* jansson allocates with malloc, which GLib guarantees that g_free matches. */
    return json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
}
