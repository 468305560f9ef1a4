#include "formats/conversion.h"

#include "base/text.h"

#include <string.h>

enum {
    HASH_SUFFIX_LENGTH = 9
};

char *conversion_job_name(const char *text)
{
    GString *name = g_string_new(NULL);
    for (const char *next = text; *next; next++) {
        if (g_ascii_isalnum(*next) || (name->len && strchr("._-", *next)))
            g_string_append_c(name, *next);
        else if (name->len && name->str[name->len - 1] != '-')
            g_string_append_c(name, '-');
    }
    while (name->len && name->str[name->len - 1] == '-')
        g_string_truncate(name, name->len - 1);
    if (strspn(name->str, "0123456789") == name->len)
        g_string_prepend(name, "job");

    /* What has to be cut may be all that tells two names apart. */
    if (name->len > JOB_NAME_MAX_LENGTH || !g_str_is_ascii(text)) {
        g_string_truncate(name, JOB_NAME_MAX_LENGTH - HASH_SUFFIX_LENGTH);
        g_string_append_printf(name, "-%08x", (uint32_t)text_stable_hash(text, strlen(text)));
    }
    return g_string_free(name, false);
}

char *conversion_period(int64_t period_us)
{
    int64_t seconds = (period_us + DULY_SECOND - 1) / DULY_SECOND;
    if (seconds % 3600 == 0)
        return g_strdup_printf("%" G_GINT64_FORMAT "h", seconds / 3600);
    if (seconds % 60 == 0)
        return g_strdup_printf("%" G_GINT64_FORMAT "m", seconds / 60);
    return g_strdup_printf("%" G_GINT64_FORMAT "s", seconds);
}

Zone *conversion_default_zone(const JobSetBuilder *builder, GError **error)
{
    const JobContext *context = &job_set_builder_source(builder)->context;
    return zones_get(context->zones, context->default_zone, error);
}

Schedule *conversion_parse_schedule(const JobSetBuilder *builder, const char *text, Dialect dialect,
                                    TextSpan *culprit, GError **error)
{
    Zone *zone = conversion_default_zone(builder, error);
    Zones *zones = job_set_builder_source(builder)->context.zones;
    return zone ? schedule_parse(text, dialect, zone, zones, culprit, error) : NULL;
}

void conversion_add_schedule(json_t *definition, const char *schedule)
{
    json_t *present = json_object_get(definition, "schedule");
    if (!present)
        json_object_set_new(definition, "schedule", json_text(schedule));
    else if (json_is_array(present))
        json_array_append_new(present, json_text(schedule));
    else
        json_object_set_new(definition, "schedule",
                            json_pack("[Oo]", present, json_text(schedule)));
}

void conversion_set_text(json_t *object, const char *key, const char *text)
{
    if (text && *text)
        json_object_set_new(object, key, json_text(text));
}

int conversion_width(const char *text, size_t size)
{
    int width = 0;
    for (size_t i = 0; i < size; i++)
        width += (text[i] & 0xC0) != 0x80;
    return width;
}
