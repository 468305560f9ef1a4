/* The ${app.NAME} in one piece of text. For src/model only. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#define APP_VALUE_OPENING "${app."

/* What the text is, which decides how a value stays text in it. */
typedef enum {
    TEXT_PLAIN,
    TEXT_SHELL,
    TEXT_URL,
    TEXT_PATH,
    TEXT_FORM,
    TEXT_JSON,
    TEXT_MARKUP,
} TextLanguage;

typedef struct {
    const json_t *values; /* names to text; NULL to check, with a harmless word for each */
    json_t *names;        /* gets each name that is used, as a key; or NULL */
    json_t *variables;    /* gets the environment that a shell's text needs; or NULL */
} AppFilling;

char *app_text_fill(const char *text, TextLanguage language, const AppFilling *filling,
                    GError **error);

/* The text with a word for each value, for checks of its form. NULL if that cannot be done. */
char *app_text_sample(const char *text);

/* Whether it has a value, rather than only the escaped text of one. */
bool app_text_has_value(const char *text);
