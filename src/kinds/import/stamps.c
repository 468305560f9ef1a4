#include "kinds/import/notation.h"

#include <stdlib.h>
#include <string.h>

static const char *const MONTHS[] = {"january",   "february", "march",    "april",
                                     "may",       "june",     "july",     "august",
                                     "september", "october",  "november", "december"};

static bool take(const char **text, const char *word)
{
    size_t size = strlen(word);
    if (g_ascii_strncasecmp(*text, word, size) != 0)
        return false;
    *text += size;
    return true;
}

/* Returns how many digits there were, up to `most`. */
static int take_number(const char **text, int most, int *number)
{
    int count = 0;
    for (*number = 0; count < most && g_ascii_isdigit(**text); count++)
        *number = *number * 10 + *(*text)++ - '0';
    return count;
}

static bool take_month_name(const char **text, int *month)
{
    for (*month = 1; *month <= (int)G_N_ELEMENTS(MONTHS); ++*month) {
        const char *name = MONTHS[*month - 1];
        if (take(text, name) || take(text, (char[]){name[0], name[1], name[2], '\0'}))
            return true;
    }
    return false;
}

static void skip(const char **text, const char *characters)
{
    *text += strspn(*text, characters);
}

static bool take_year(const char **text, Stamp *stamp)
{
    skip(text, " ,.-");
    return take_number(text, 4, &stamp->year) == 4;
}

/* 2027-03-01, 2027/3/1 or 20270301, after the year. */
static bool take_month_and_day(const char **text, Stamp *stamp)
{
    char mark = **text;
    if (g_ascii_isdigit(mark))
        return take_number(text, 2, &stamp->month) == 2 && take_number(text, 2, &stamp->day) == 2;
    return mark && strchr("-/.", *(*text)++) && take_number(text, 2, &stamp->month) &&
           **text == mark && (++*text, take_number(text, 2, &stamp->day));
}

static bool take_date(const char **text, bool is_month_first, Stamp *stamp)
{
    int first = 0, second = 0, digits = take_number(text, 4, &first);
    if (digits == 4) {
        stamp->year = first;
        return take_month_and_day(text, stamp);
    }
    char mark = **text;
    skip(text, digits ? " ./-" : "");
    if (take_month_name(text, &stamp->month)) {
        skip(text, " .");
        stamp->day = first;
        return (digits || take_number(text, 2, &stamp->day)) && take_year(text, stamp);
    }
    if (!digits || !take_number(text, 2, &second) || **text != mark)
        return false;
    ++*text;
    bool swaps = is_month_first && mark != '.';
    stamp->day = swaps ? second : first;
    stamp->month = swaps ? first : second;
    return take_year(text, stamp);
}

static bool take_seconds(const char **text, Stamp *stamp)
{
    if (take_number(text, 2, &stamp->second) != 2)
        return false;
    if (!take(text, ".") && !take(text, ","))
        return true;
    int digits = take_number(text, 6, &stamp->microsecond);
    for (int i = digits; i < 6; i++)
        stamp->microsecond *= 10;
    skip(text, "0123456789");
    return digits > 0;
}

static bool take_offset(const char **text, Stamp *stamp)
{
    int sign = **text == '-' ? -1 : 1, hours = 0, minutes = 0;
    stamp->has_offset = true;
    if (take(text, "z") || take(text, "utc"))
        return true;
    if (!(take(text, "+") || take(text, "-")) || take_number(text, 2, &hours) != 2)
        return false;
    if ((take(text, ":") || **text) && take_number(text, 2, &minutes) != 2)
        return false;
    stamp->offset_minutes = sign * (hours * 60 + minutes);
    return hours < 16 && minutes < 60;
}

static bool read_time(const char *text, Stamp *stamp)
{
    if (!take_number(&text, 2, &stamp->hour) || !take(&text, ":") ||
        take_number(&text, 2, &stamp->minute) != 2 ||
        (take(&text, ":") && !take_seconds(&text, stamp)))
        return false;
    skip(&text, " ");
    bool is_afternoon = take(&text, "pm");
    if (is_afternoon || take(&text, "am")) {
        if (stamp->hour < 1 || stamp->hour > 12)
            return false;
        stamp->hour = stamp->hour % 12 + (is_afternoon ? 12 : 0);
        skip(&text, " ");
    }
    return (!*text || take_offset(&text, stamp)) && !*text && stamp->hour < 24 &&
           stamp->minute < 60 && stamp->second < 60;
}

bool stamp_parse_time(const char *text, Stamp *stamp)
{
    *stamp = (Stamp){0};
    return read_time(text, stamp);
}

bool stamp_parse(const char *text, bool is_month_first, Stamp *stamp)
{
    *stamp = (Stamp){0};
    if (!take_date(&text, is_month_first, stamp) || stamp->day > 31 ||
        !g_date_valid_dmy(stamp->day, stamp->month, stamp->year))
        return false;
    size_t gap = strspn(text, " ,Tt");
    return !*text || (gap > 0 && read_time(text + gap, stamp));
}

bool stamp_move_to_utc(Stamp *stamp)
{
    g_autoptr(GDateTime) written =
        g_date_time_new_utc(stamp->year, stamp->month, stamp->day, stamp->hour, stamp->minute, 0);
    g_autoptr(GDateTime) moved = g_date_time_add_minutes(written, -stamp->offset_minutes);
    if (!moved)
        return false;
    g_date_time_get_ymd(moved, &stamp->year, &stamp->month, &stamp->day);
    stamp->hour = g_date_time_get_hour(moved);
    stamp->minute = g_date_time_get_minute(moved);
    stamp->has_offset = false;
    return true;
}

static void append_pair(GString *out, char before, int number)
{
    if (before)
        g_string_append_c(out, before);
    g_string_append_c(out, '0' + number / 10);
    g_string_append_c(out, '0' + number % 10);
}

void stamp_append_date(const Stamp *stamp, GString *out)
{
    append_pair(out, '\0', stamp->year / 100);
    append_pair(out, '\0', stamp->year % 100);
    append_pair(out, '-', stamp->month);
    append_pair(out, '-', stamp->day);
}

void stamp_append_time(const Stamp *stamp, GString *out)
{
    append_pair(out, '\0', stamp->hour);
    append_pair(out, ':', stamp->minute);
    append_pair(out, ':', stamp->second);
    if (stamp->microsecond % 1000)
        g_string_append_printf(out, ".%06d", stamp->microsecond);
    else if (stamp->microsecond)
        g_string_append_printf(out, ".%03d", stamp->microsecond / 1000);
    if (stamp->has_offset) {
        append_pair(out, stamp->offset_minutes < 0 ? '-' : '+', abs(stamp->offset_minutes) / 60);
        append_pair(out, ':', abs(stamp->offset_minutes) % 60);
    }
}
