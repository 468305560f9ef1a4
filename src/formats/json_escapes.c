#include "formats/json_escapes.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define ESCAPE_LENGTH 6
#define OUTSIDE_STRINGS                                                                            \
    " \t\r\n{}[]:,+-.eE" G_CSET_DIGITS "true"                                                      \
    "false"                                                                                        \
    "null"

/* The unit of the \u escape at `text`, or 0. */
static gunichar2 read_unit(const char *text)
{
    if (text[0] != '\\' || text[1] != 'u')
        return 0;
    gunichar2 unit = 0;
    for (int i = 2; i < ESCAPE_LENGTH; i++) {
        if (!g_ascii_isxdigit(text[i]))
            return 0;
        unit = unit << 4 | g_ascii_xdigit_value(text[i]);
    }
    return unit;
}

/* Returns how much of `text` it has taken. */
static int append_escape(GString *out, const char *text)
{
    gunichar2 high = read_unit(text), low = high ? read_unit(text + ESCAPE_LENGTH) : 0;
    if ((high & 0xFC00) != 0xD800 || (low & 0xFC00) != 0xDC00) {
        g_string_append_len(out, text, 2);
        return 2;
    }
    g_string_append_printf(out, "\\U%08X", 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF)));
    return 2 * ESCAPE_LENGTH;
}

char *json_join_surrogates(const char *text)
{
    if (!strstr(text, "\\ud") && !strstr(text, "\\uD"))
        return NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    for (bool in_string = false; *text;) {
        if (in_string && text[0] == '\\' && text[1]) {
            text += append_escape(out, text);
            continue;
        }
        if (*text == '"')
            in_string = !in_string;
        else if (!in_string && !strchr(OUTSIDE_STRINGS, *text))
            return NULL;
        g_string_append_c(out, *text++);
    }
    return g_string_free(g_steal_pointer(&out), FALSE);
}
