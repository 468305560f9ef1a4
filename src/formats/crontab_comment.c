#include "formats/crontab_comment.h"

#include "formats/crontab_line.h"

#include <string.h>

/* A longer block of comments is a manual, of which the start will do. */
enum {
    DESCRIPTION_MAX_BYTES = 1000
};

/* Phrases that end the headers which distributions and crontab(1) write. */
static const char *const STOCK_PHRASES[] = {
    "manual pages of crontab", "none of the other crontabs do",
    "(Cron version",           "For details see man 4 crontabs",
    "day of week (0",          NULL,
};

static const char *comment_text(const char *comment)
{
    return comment + strspn(comment, "#" CRONTAB_BLANKS);
}

static bool starts_with_one_of(const char *text, const char *const *words)
{
    size_t length = strcspn(text, "(,|" CRONTAB_BLANKS);
    for (; *words; words++)
        if (strlen(*words) == length && g_ascii_strncasecmp(text, *words, length) == 0)
            return true;
    return false;
}

static bool is_legend(const char *text)
{
    static const char *const minutes[] = {"m",    "mm",     "mi",      "min",
                                          "mins", "minute", "minutes", NULL};
    static const char *const hours[] = {"h", "hh", "hr", "hour", "hours", NULL};
    return starts_with_one_of(text, minutes) &&
           starts_with_one_of(word_after(word_at(text)).start, hours);
}

/* A row of the picture that explains the five fields with lines and arrows. */
static bool is_diagram(const char *text)
{
    return *text == '|' || g_str_has_prefix(text, "│");
}

static bool is_disabled_variable(const char *text)
{
    size_t name_length = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return name_length && text[name_length] == '=';
}

static bool has_words(const char *text)
{
    while (*text && (g_ascii_ispunct(*text) || g_ascii_isspace(*text)))
        text++;
    return *text;
}

bool crontab_comment_is_typical(const char *comment)
{
    const char *text = comment_text(comment);
    for (const char *const *phrase = STOCK_PHRASES; *phrase; phrase++)
        if (strstr(text, *phrase))
            return true;
    return is_legend(text) || crontab_looks_like_entry(text);
}

bool crontab_comment_announces_user(const char *comment)
{
    const char *text = comment_text(comment);
    return (is_legend(text) && strstr(text, "user")) || strstr(text, "user-name command");
}

void crontab_comment_describe(const char *comment, GString *description)
{
    const char *text = comment_text(comment);
    if (crontab_comment_is_typical(comment) || is_diagram(text) || is_disabled_variable(text)) {
        g_string_truncate(description, 0);
        return;
    }
    if (!has_words(text))
        return;
    for (Word word = word_at(text); word.length; word = word_after(word)) {
        if (description->len + word.length >= DESCRIPTION_MAX_BYTES)
            return;
        if (strspn(word.start, "#") >= word.length && !word_after(word).length)
            return;
        g_string_append(description, description->len ? " " : "");
        g_string_append_len(description, word.start, word.length);
    }
}
