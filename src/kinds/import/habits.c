#include "kinds/import/habits.h"

#include "kinds/import/notation.h"

#include <string.h>

#define LONGEST_LABEL_BYTES 32

/* In g_utf8_casefold's form. */
static const char *const TOTAL_LABELS[] = {"total",         "totals",         "grand total",
                                           "subtotal",      "sub-total",      "sum",
                                           "summe",         "gesamt",         "insgesamt",
                                           "gesamtsumme",   "gesamtergebnis", "zwischensumme",
                                           "total général", "sous-total",     "somme",
                                           "total general", "suma",           "totale",
                                           "totaal",        "summa",          "razem",
                                           "итого",         "合計",           "合计",
                                           "总计",          "합계",           NULL};

static bool starts_with_space(const char *text)
{
    return (guchar)*text < 0x80 ? g_ascii_isspace(*text) : g_unichar_isspace(g_utf8_get_char(text));
}

static const char *skip_spaces(const char *text)
{
    while (starts_with_space(text))
        text = g_utf8_next_char(text);
    return text;
}

bool field_is_blank(const Field *field)
{
    return !field->text || skip_spaces(field->text) == field->text + field->size;
}

Field field_trimmed(Field field, GString *room)
{
    if (!field.text)
        return field;
    const char *start = skip_spaces(field.text), *whole = field.text + field.size, *end = whole;
    while (end > start && starts_with_space(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    field.size = end - start;
    field.text = end == whole
                     ? start
                     : g_string_append_len(g_string_truncate(room, 0), start, end - start)->str;
    return field;
}

bool field_is_rounded_code(const Field *field)
{
    const char *text = field->text;
    if (field->size < strlen("1.2E+11") || !g_ascii_isdigit(*text) || !strchr(".,", text[1]))
        return false;
    text += 2 + strspn(text + 2, G_CSET_DIGITS);
    return g_str_has_prefix(text, "E+") && strspn(text + 2, G_CSET_DIGITS) == 2 && !text[4];
}

static bool is_label(const Field *field)
{
    g_autoptr(GString) room = g_string_new(NULL);
    Field label = field_trimmed(*field, room);
    g_autofree char *folded = g_utf8_casefold(label.text, (gssize)strcspn(label.text, ":"));
    return g_strv_contains(TOTAL_LABELS, g_strchomp(folded));
}

/* It may have a currency's sign or a percent sign, but no letter. */
static bool is_amount(const Field *field)
{
    for (const char *at = field->text; *at; at = g_utf8_next_char(at))
        if (g_unichar_isalpha(g_utf8_get_char(at)))
            return false;
    Stamp stamp;
    return !stamp_parse(field->text, false, &stamp) && !stamp_parse(field->text, true, &stamp);
}

/* Every row comes here, so the checks that most rows fail are first. */
bool record_is_total(const Record *record)
{
    const Field *label = record->fields, *end = label + record->field_count;
    while (label < end && field_is_blank(label))
        label++;
    if (label == end || label->name || label->size > LONGEST_LABEL_BYTES ||
        strpbrk(label->text, G_CSET_DIGITS))
        return false;
    int amounts = 0;
    for (const Field *field = label + 1; field < end; field++) {
        if (field_is_blank(field))
            continue;
        if (!is_amount(field))
            return false;
        amounts++;
    }
    return amounts > 0 && is_label(label);
}
