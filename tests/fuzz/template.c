/* Templates, and the values that are written into them. An input is a template, then perhaps a
 * form feed and a value. */
#include "fuzz.h"
#include "kinds/export/escape.h"

#include <string.h>

#define AWKWARD_VALUE "=a\"b',<&]]>\\\t\r\n\x01\xff"

static void append_value(GString *out, Slot slot, const char *text)
{
    g_autofree Escaper *escaper = escaper_new(',', false);
    SqlValue value = sql_value(SQL_TEXT, text);
    size_t start = out->len;
    g_string_set_size(out, start + ESCAPED_SIZE(value.size));
    char *end = escaper_write(escaper, out->str + start, slot, &value);
    g_assert_true(end <= out->str + out->len);
    g_assert_true(g_utf8_validate_len(out->str + start, end - out->str - start, NULL));
    g_string_truncate(out, end - out->str);
}

/* NULL if a placeholder is `raw`, which promises nothing. */
static char *fill(const GArray *pieces, const char *value)
{
    g_autoptr(GString) out = g_string_new(NULL);
    bool is_raw = false;
    for (guint i = 0; i < pieces->len; i++) {
        const TemplatePiece *piece = &g_array_index(pieces, TemplatePiece, i);
        g_assert_true(piece->slot < SLOT_COUNT && !piece->name == (i + 1 == pieces->len));
        g_string_append(out, piece->text);
        if (piece->name)
            append_value(out, piece->slot, value);
        is_raw |= piece->name && (piece->slot == SLOT_RAW || piece->slot == SLOT_URL);
    }
    return is_raw ? NULL : g_strdup(out->str);
}

static bool is_json(const char *text)
{
    g_autoptr(json_t) value = json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    return value != NULL;
}

static size_t count_any(const char *text, const char *characters)
{
    size_t count = 0;
    for (; *text; text++)
        count += strchr(characters, *text) != NULL;
    return count;
}

/* The commas and line breaks outside quotes. */
static size_t count_csv_separators(const char *text)
{
    size_t count = 0;
    for (bool is_quoted = false; *text; text++) {
        is_quoted ^= *text == '"';
        count += !is_quoted && strchr(",\r\n", *text);
    }
    return count;
}

/* No value changes the structure that a harmless one gives. */
static void check_structure(Escape escape, const char *harmless, const char *filled)
{
    if (escape == ESCAPE_JSON && is_json(harmless))
        g_assert_true(is_json(filled));
    if (escape == ESCAPE_TSV)
        g_assert_cmpuint(count_any(filled, "\t\r\n"), ==, count_any(harmless, "\t\r\n"));
    if (escape == ESCAPE_XML && !strstr(harmless, "<![CDATA["))
        g_assert_cmpuint(count_any(filled, "<"), ==, count_any(harmless, "<"));
    if (escape == ESCAPE_CSV)
        g_assert_cmpuint(count_csv_separators(filled), ==, count_csv_separators(harmless));
}

static void check_template(const char *text, Escape escape, const char *value)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) pieces = template_parse(text, escape, ',', &error);
    g_assert_true(!pieces != !error);
    g_autofree char *filled = pieces ? fill(pieces, value) : NULL;
    g_autofree char *harmless = filled ? fill(pieces, "n") : NULL;
    if (harmless)
        check_structure(escape, harmless, filled);
}

void fuzz_template(const FuzzInput *input)
{
    const char *feed = strchr(input->text, '\f');
    g_autofree char *text = g_strndup(input->text, strcspn(input->text, "\f"));
    for (Escape escape = ESCAPE_XML; escape <= ESCAPE_NONE; escape++)
        check_template(text, escape, feed ? feed + 1 : AWKWARD_VALUE);
}
