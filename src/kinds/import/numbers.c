#include "kinds/import/notation.h"

#include <string.h>

static bool take(const char **text, const char *prefix)
{
    if (**text != *prefix || !g_str_has_prefix(*text, prefix))
        return false;
    *text += strlen(prefix);
    return true;
}

/* Returns how many there were. Those that find no room are counted, to be refused later. */
static int take_digits(const char **text, Number *number)
{
    const char *start = *text;
    for (; g_ascii_isdigit(**text); ++*text) {
        if (**text == '0' && number->count == 0)
            number->point--;
        else if (number->count++ < NUMBER_MAX_DIGITS)
            number->digits[number->count - 1] = **text;
    }
    return (int)(*text - start);
}

static bool take_group_mark(const char **text, char decimal_mark)
{
    return take(text, decimal_mark == '.' ? "," : ".") || take(text, " ") || take(text, "'") ||
           take(text, "\u00A0") || take(text, "\u202F") || take(text, "\u2019");
}

/* Returns how many digits it has, or -1 if they are grouped wrongly. */
static int take_whole_part(const char **text, char mark, Number *number)
{
    bool starts_with_zero = **text == '0';
    int count = take_digits(text, number);
    if (count == 0 || count > 3 || starts_with_zero)
        return count;
    for (; **text && take_group_mark(text, mark); count += 3)
        if (take_digits(text, number) != 3)
            return -1;
    return count;
}

static bool take_exponent(const char *text, Number *number)
{
    gint64 exponent = 0;
    number->has_exponent = true;
    if (g_ascii_tolower(*text) != 'e' ||
        !g_ascii_string_to_signed(text + 1, 10, -NUMBER_MAX_DIGITS, NUMBER_MAX_DIGITS, &exponent,
                                  NULL))
        return false;
    number->point += (int)exponent;
    number->written_scale = 0;
    return true;
}

bool number_parse(const char *text, char mark, Number *number)
{
    number->count = number->point = number->written_scale = 0;
    number->has_exponent = false;
    number->is_negative = !take(&text, "+") && (take(&text, "-") || take(&text, "\u2212"));
    int whole = take_whole_part(&text, mark, number);
    if (whole < 0)
        return false;
    number->point += whole;
    if (*text == mark) {
        text++;
        number->written_scale = take_digits(&text, number);
    }
    /* Accounting systems put the minus last. */
    if (!number->is_negative && g_str_equal(text, "-"))
        number->is_negative = take(&text, "-");
    int written = whole + number->written_scale;
    if (written == 0 || written > NUMBER_MAX_DIGITS || (*text && !take_exponent(text, number)))
        return false;
    while (number->count > 0 && number->digits[number->count - 1] == '0')
        number->count--;
    if (number->count == 0) {
        number->point = 0;
        number->is_negative = false;
    }
    return true;
}

void number_append(const Number *number, int scale, GString *out)
{
    if (number->is_negative)
        g_string_append_c(out, '-');
    if (number->point <= 0)
        g_string_append_c(out, '0');
    int end = MAX(number->count, number->point + scale);
    for (int i = MIN(number->point, 0); i < end; i++) {
        if (i == number->point)
            g_string_append_c(out, '.');
        g_string_append_c(out, i >= 0 && i < number->count ? number->digits[i] : '0');
    }
}
