#include "kinds/export/escape.h"

#include <string.h>

#define REPLACEMENT "\xEF\xBF\xBD"

typedef enum {
    BYTE_COPY = 0,
    BYTE_SUBSTITUTE,
    BYTE_DECODE, /* part of a longer character, or of none */
    BYTE_REPLACE,
    BYTE_CDATA_END,
} Treatment;

typedef struct {
    guint8 treatments[256];
    char substitutes[256][8];
    bool is_xml;
} Alphabet;

struct Escaper {
    Alphabet alphabets[SLOT_COUNT];
    Alphabet json_source;
    char field_ends[5];
    bool keeps_formulas;
    int64_t replaced;
};

static void substitute(Alphabet *alphabet, const char *bytes, const char *text)
{
    for (const guint8 *byte = (const guint8 *)bytes; *byte; byte++) {
        alphabet->treatments[*byte] = BYTE_SUBSTITUTE;
        g_strlcpy(alphabet->substitutes[*byte], text, sizeof alphabet->substitutes[0]);
    }
}

static void substitute_code(Alphabet *alphabet, int byte, const char *prefix)
{
    static const char digits[] = "0123456789ABCDEF";
    char *code = stpcpy(alphabet->substitutes[byte], prefix);
    code[0] = digits[byte / 16];
    code[1] = digits[byte % 16];
    alphabet->treatments[byte] = BYTE_SUBSTITUTE;
}

static void fill_xml(Alphabet *alphabets)
{
    Alphabet *text = &alphabets[SLOT_XML_TEXT], *attribute = &alphabets[SLOT_XML_ATTRIBUTE];
    text->is_xml = true;
    memset(text->treatments, BYTE_REPLACE, ' ');
    text->treatments['\t'] = text->treatments['\n'] = text->treatments['\r'] = BYTE_COPY;
    alphabets[SLOT_XML_CDATA] = *text;
    alphabets[SLOT_XML_CDATA].treatments['>'] = BYTE_CDATA_END;

    substitute(text, "&", "&amp;");
    substitute(text, "<", "&lt;");
    substitute(text, ">", "&gt;");
    substitute(text, "\r", "&#13;");
    *attribute = *text;
    substitute(attribute, "\"", "&quot;");
    substitute(attribute, "'", "&#39;");
    substitute(attribute, "\t", "&#9;");
    substitute(attribute, "\n", "&#10;");
}

static void fill_json(Alphabet *string)
{
    for (int byte = 0; byte < ' '; byte++)
        substitute_code(string, byte, "\\u00");
    substitute(string, "\"", "\\\"");
    substitute(string, "\\", "\\\\");
    substitute(string, "\n", "\\n");
    substitute(string, "\r", "\\r");
    substitute(string, "\t", "\\t");
}

static void fill_url(Alphabet *url)
{
    for (int byte = 0; byte < 256; byte++)
        if (!g_ascii_isalnum(byte) && (!byte || !strchr("-._~", byte)))
            substitute_code(url, byte, "%");
}

Escaper *escaper_new(char delimiter, bool keeps_formulas)
{
    Escaper *escaper = g_new0(Escaper, 1);
    Alphabet *alphabets = escaper->alphabets;
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        memset(alphabets[slot].treatments + 0x80, BYTE_DECODE, 0x80);
    fill_xml(alphabets);
    fill_json(&alphabets[SLOT_JSON_STRING]);
    fill_url(&alphabets[SLOT_URL]);
    substitute(&alphabets[SLOT_TSV], "\t\r\n", " ");
    substitute(&alphabets[SLOT_CSV_QUOTED], "\"", "\"\"");
    escaper->json_source = alphabets[SLOT_TSV];
    *stpcpy(escaper->field_ends, "\"\r\n") = delimiter;
    escaper->keeps_formulas = keeps_formulas;
    return escaper;
}

int64_t escaper_replaced(const Escaper *escaper)
{
    return escaper->replaced;
}

static char *write_replacement(Escaper *escaper, char *out)
{
    escaper->replaced++;
    return stpcpy(out, REPLACEMENT);
}

static char *write_character(Escaper *escaper, char *out, const Alphabet *alphabet,
                             const guint8 **at, const guint8 *end)
{
    const char *start = (const char *)*at;
    gunichar character = g_utf8_get_char_validated(start, end - *at);
    bool is_valid = character <= 0x10FFFF;
    size_t size = is_valid ? (size_t)(g_utf8_next_char(start) - start) : 1;
    *at += size;
    if (!is_valid || (alphabet->is_xml && (character == 0xFFFE || character == 0xFFFF)))
        return write_replacement(escaper, out);
    return mempcpy(out, start, size);
}

static char *write_hex(char *out, const SqlValue *value)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < value->size; i++) {
        *out++ = digits[(guint8)value->data[i] / 16];
        *out++ = digits[(guint8)value->data[i] % 16];
    }
    return out;
}

/* Copies the byte at `at` and those after it that need nothing else, four at a time if it can. */
static char *copy_plain(char *out, const Alphabet *alphabet, const guint8 **at, const guint8 *end)
{
    const guint8 *from = *at, *of = alphabet->treatments;
    for (; end - from >= 4 && !(of[from[0]] | of[from[1]] | of[from[2]] | of[from[3]]); from += 4)
        out = mempcpy(out, from, 4);
    while (from < end && of[*from] == BYTE_COPY)
        *out++ = (char)*from++;
    *at = from;
    return out;
}

static char *write_text(Escaper *escaper, char *out, const Alphabet *alphabet,
                        const SqlValue *value)
{
    if (value->type == SQL_BYTES)
        return write_hex(out, value);
    const guint8 *at = (const guint8 *)value->data, *end = at + value->size;
    while (at < end) {
        Treatment treatment = alphabet->treatments[*at];
        if (G_LIKELY(treatment == BYTE_COPY)) {
            out = copy_plain(out, alphabet, &at, end);
        } else if (treatment == BYTE_DECODE) {
            out = write_character(escaper, out, alphabet, &at, end);
        } else if (treatment == BYTE_SUBSTITUTE) {
            out = stpcpy(out, alphabet->substitutes[*at++]);
        } else if (treatment == BYTE_REPLACE) {
            out = write_replacement(escaper, out);
            at++;
        } else {
            out = stpcpy(out, out[-1] == ']' && out[-2] == ']' ? "]]><![CDATA[>" : ">");
            at++;
        }
    }
    return out;
}

static bool is_number(const SqlValue *value)
{
    return value->type == SQL_INTEGER || value->type == SQL_DECIMAL || value->type == SQL_FLOAT;
}

/* A sign before nothing but digits, points and commas makes a number, even in a text column. */
static bool is_formula(const SqlValue *value)
{
    const char *text = value->data, *end = text + value->size;
    if (g_ascii_isalnum(*text) || value->type == SQL_BYTES)
        return false;
    while (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n')
        text++;
    if (*text == '+' || *text == '-')
        return text + 1 + strspn(text + 1, "0123456789.,") != end;
    return *text == '=' || *text == '@';
}

static char *write_cell(Escaper *escaper, char *out, const SqlValue *value)
{
    if (!escaper->keeps_formulas && !is_number(value) && is_formula(value))
        *out++ = '\'';
    return write_text(escaper, out, &escaper->alphabets[SLOT_CSV_QUOTED], value);
}

/* Empty text gets quotes, which tells it from NULL; so does text with a NUL in it. */
static char *write_field(Escaper *escaper, char *out, const SqlValue *value)
{
    if (value->type == SQL_NULL || is_number(value))
        return mempcpy(out, value->data, value->size);
    bool is_quoted = value->size == 0 || (value->type != SQL_BYTES &&
                                          strcspn(value->data, escaper->field_ends) < value->size);
    if (is_quoted)
        *out++ = '"';
    out = write_cell(escaper, out, value);
    if (is_quoted)
        *out++ = '"';
    return out;
}

/* JSON has no NaN, no Infinity and no leading zeros. */
static bool is_json_number(const SqlValue *value)
{
    const char *digits = value->data + (*value->data == '-');
    return is_number(value) && g_ascii_isdigit(digits[0]) &&
           !(digits[0] == '0' && g_ascii_isdigit(digits[1]));
}

static char *write_json(Escaper *escaper, char *out, const SqlValue *value)
{
    if (value->type == SQL_NULL)
        return stpcpy(out, "null");
    if (value->type == SQL_BOOLEAN || is_json_number(value))
        return mempcpy(out, value->data, value->size);
    if (value->type == SQL_JSON)
        return write_text(escaper, out, &escaper->json_source, value);
    *out++ = '"';
    out = write_text(escaper, out, &escaper->alphabets[SLOT_JSON_STRING], value);
    *out++ = '"';
    return out;
}

char *escaper_write(Escaper *escaper, char *out, Slot slot, const SqlValue *value)
{
    switch (slot) {
    case SLOT_CSV_FIELD:
        return write_field(escaper, out, value);
    case SLOT_CSV_QUOTED_START:
        return write_cell(escaper, out, value);
    case SLOT_JSON_VALUE:
        return write_json(escaper, out, value);
    default:
        return write_text(escaper, out, &escaper->alphabets[slot], value);
    }
}
