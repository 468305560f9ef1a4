#include "formats/crontab_mail.h"

#include "base/address.h"

#include <string.h>

#define NOWHERE "/dev/null"

static bool is_address_list(const char *text)
{
    g_autoptr(GPtrArray) list = address_parse_list(text, NULL);
    return list && list->len > 0;
}

static bool add_if_addresses(GString *recipients, const char *text)
{
    if (!is_address_list(text))
        return false;
    g_string_append_printf(recipients, "%s%s", recipients->len ? ", " : "", text);
    return true;
}

/* False if a word had to be left out. */
static bool add_words(GString *recipients, const char *entry)
{
    bool is_whole = true;
    for (Word word = word_at(entry); word.length; word = word_after(word)) {
        g_autofree char *text = g_strndup(word.start, word.length);
        is_whole &= g_str_equal(text, NOWHERE) || add_if_addresses(recipients, text);
    }
    return is_whole;
}

char *crontab_mail_recipients(const CrontabLine *line, Word place, const char *value)
{
    if (is_address_list(value))
        return g_strdup(value);
    g_autofree char *spaced = g_strdelimit(g_strdup(value), CRONTAB_BLANKS, ' ');
    char *comment = strstr(spaced, " #");
    if (comment)
        *comment = '\0';
    g_auto(GStrv) entries = g_strsplit_set(spaced, ",;", -1);
    GString *recipients = g_string_new(NULL);
    bool is_whole = true;
    for (char **entry = entries; *entry; entry++)
        is_whole &=
            add_if_addresses(recipients, g_strstrip(*entry)) || add_words(recipients, *entry);
    if (!is_whole && recipients->len)
        crontab_report(line, PROBLEM_WARNING, place,
                       "not all of this is an address, so mail goes only to %s", recipients->str);
    else if (!is_whole)
        crontab_report(line, PROBLEM_WARNING, place,
                       "this is not an address, so failures are told to the jobs' owner");
    return g_string_free(recipients, !is_whole && !recipients->len);
}
