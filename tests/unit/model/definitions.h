/* Definitions as tests write them: JSON, with ' in the place of ". */
#pragma once

#include "model/job.h"

static inline json_t *json_of(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    json_error_t error;
    json_t *value = json_loads(quoted, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    if (!value)
        g_error("%s in %s", error.text, text);
    return value;
}

/* Compares as text, so that the order of keys counts. */
static inline void assert_json(const json_t *value, const char *expected)
{
    g_autofree char *text = json_to_text(value);
    g_autoptr(json_t) wanted = json_of(expected);
    g_autofree char *wanted_text = json_to_text(wanted);
    g_assert_cmpstr(text, ==, wanted_text);
}

static inline void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        g_error("expected \"%s\" in: %s", part, text);
}
