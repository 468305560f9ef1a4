#include "formats/systemd_value.h"

#include "base/duration.h"

#include <string.h>
#include <unistd.h>

#define BLANKS " \t\n"

/* The number in exactly `count` digits, or 0, which no escape may stand for. */
static gunichar read_code(const char *text, int count, int base)
{
    gunichar code = 0;
    for (int i = 0; i < count; i++) {
        int digit = g_ascii_xdigit_value(text[i]);
        if (digit < 0 || digit >= base)
            return 0;
        code = code * base + digit;
    }
    return code;
}

/* Appends what the escape at `text` stands for, and returns its length. As in systemd, a backslash
 * that starts no known escape stays, with the character after it. */
static size_t append_escape(GString *word, const char *text)
{
    static const char letters[] = "abfnrtvs\\\"'", meanings[] = "\a\b\f\n\r\t\v \\\"'";
    const char *letter = text[1] ? strchr(letters, text[1]) : NULL;
    if (letter) {
        g_string_append_c(word, meanings[letter - letters]);
        return 2;
    }
    gunichar byte = text[1] == 'x' ? read_code(text + 2, 2, 16) : read_code(text + 1, 3, 8);
    if (byte && byte <= UINT8_MAX) {
        g_string_append_c(word, (char)byte);
        return 4;
    }
    int digits = text[1] == 'u' ? 4 : 8;
    gunichar code = g_ascii_tolower(text[1]) == 'u' ? read_code(text + 2, digits, 16) : 0;
    if (code && g_unichar_validate(code)) {
        g_string_append_unichar(word, code);
        return 2 + digits;
    }
    size_t length = text[1] ? 2 : 1;
    g_string_append_len(word, text, (gssize)length);
    return length;
}

static char *read_word(SystemdUnit *unit, const UnitSetting *setting, const char **text)
{
    g_autoptr(GString) word = g_string_new(NULL);
    char quote = 0;
    const char *next = *text;
    for (; *next && (quote || !strchr(BLANKS, *next)); next++) {
        if (*next == '\\')
            next += append_escape(word, next) - 1;
        else if (*next == quote)
            quote = 0;
        else if (!quote && strchr("\"'", *next))
            quote = *next;
        else
            g_string_append_c(word, *next);
    }
    *text = next;
    if (quote)
        systemd_unit_report(unit, PROBLEM_ERROR, setting, "a %c is not closed", quote);
    if (!g_utf8_validate(word->str, -1, NULL))
        systemd_unit_report(unit, PROBLEM_ERROR, setting, "the escapes do not make UTF-8 text");
    return g_utf8_make_valid(word->str, -1);
}

GPtrArray *systemd_split_words(SystemdUnit *unit, const UnitSetting *setting, const char *text,
                               bool at_semicolons)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    while (*(text += strspn(text, BLANKS))) {
        bool escaped = *text == '\\';
        if (at_semicolons && text[escaped] == ';' && strchr(BLANKS, text[escaped + 1])) {
            g_ptr_array_add(words, escaped ? g_strdup(";") : NULL);
            text += escaped + 1;
        } else {
            g_ptr_array_add(words, read_word(unit, setting, &text));
        }
    }
    return words;
}

/* Undoes the escaping of paths in unit names, and frees `escaped`. */
static char *unescape_name(char *escaped)
{
    g_autofree char *name = escaped;
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *next = name; *next; next++) {
        if (*next == '\\')
            next += append_escape(plain, next) - 1;
        else
            g_string_append_c(plain, *next == '-' ? '/' : *next);
    }
    return g_utf8_make_valid(plain->str, -1);
}

/* NULL for another specifier, and for the instance of a template that has none. */
static char *name_specifier(const char *name, char letter)
{
    const char *dot = strrchr(name, '.');
    g_autofree char *stem = g_strndup(name, dot ? (size_t)(dot - name) : strlen(name));
    g_autofree char *prefix = g_strndup(stem, strcspn(stem, "@"));
    const char *at = strchr(stem, '@'), *dash = strrchr(prefix, '-');
    const char *instance = at ? at + 1 : "";
    if (at && !*instance && strchr("iIf", letter))
        return NULL;
    if (letter == 'n' || letter == 'N')
        return g_strdup(letter == 'n' ? name : stem);
    if (letter == 'f')
        return unescape_name(g_strconcat("-", at ? instance : prefix, NULL));

    static const char letters[] = "pij";
    const char *const parts[] = {prefix, instance, dash ? dash + 1 : prefix};
    const char *found = strchr(letters, g_ascii_tolower(letter));
    char *part = found ? g_strdup(parts[found - letters]) : NULL;
    return part && g_ascii_isupper(letter) ? unescape_name(part) : part;
}

typedef struct {
    char letter;
    const char *of_system, *under_home;
} FolderSpecifier;

static const FolderSpecifier FOLDERS[] = {
    {'T', "/tmp"},
    {'V', "/var/tmp"},
    {'t', "/run"},
    {'S', "/var/lib", ".local/state"},
    {'C', "/var/cache", ".cache"},
    {'L', "/var/log", ".local/state/log"},
    {'E', "/etc", ".config"},
};

/* Those that depend on who runs the service manager, and where. NULL for another. */
static char *host_specifier(char letter, bool of_user)
{
    if (letter == 'h')
        return g_strdup(g_get_home_dir());
    if (letter == 'u' || letter == 'H')
        return g_strdup(letter == 'u' ? g_get_user_name() : g_get_host_name());
    if (letter == 'U' || (letter == 't' && of_user))
        return g_strdup_printf("%s%u", letter == 't' ? "/run/user/" : "", getuid());
    for (const FolderSpecifier *folder = FOLDERS; folder < FOLDERS + G_N_ELEMENTS(FOLDERS);
         folder++)
        if (folder->letter == letter)
            return of_user && folder->under_home
                       ? g_build_filename(g_get_home_dir(), folder->under_home, NULL)
                       : g_strdup(folder->of_system);
    return NULL;
}

static char *specifier_value(SystemdUnit *unit, const UnitSetting *setting, char letter)
{
    char *value = name_specifier(unit->name, letter);
    if (value)
        return value;
    value = host_specifier(letter, systemd_unit_is_users(unit));
    if (value)
        systemd_unit_report(unit, PROBLEM_NOTE, setting,
                            "%%%c is taken as %s, as it is for this account and host", letter,
                            value);
    else if (strchr("iIf", letter))
        systemd_unit_report(unit, PROBLEM_ERROR, setting,
                            "%%%c needs an instance; copy the timer to NAME@INSTANCE.timer",
                            letter);
    else
        systemd_unit_report(unit, PROBLEM_ERROR, setting,
                            "the specifier %%%c cannot be carried over; write its value, or %%%% "
                            "for a percent sign",
                            letter);
    return value;
}

char *systemd_expand(SystemdUnit *unit, const UnitSetting *setting, const char *text)
{
    GString *expanded = g_string_new(NULL);
    for (const char *next = text; *next; next++) {
        if (*next != '%' || !g_ascii_isalnum(next[1])) {
            g_string_append_c(expanded, *next);
            next += next[0] == '%' && next[1] == '%';
            continue;
        }
        g_autofree char *value = specifier_value(unit, setting, *++next);
        if (!value)
            break;
        g_string_append(expanded, value);
    }
    return g_string_free(expanded, false);
}

char *systemd_take_text(SystemdUnit *unit, const char *section, const char *key)
{
    const UnitSetting *setting = systemd_unit_take(unit, section, key);
    return setting ? systemd_expand(unit, setting, setting->value) : NULL;
}

bool systemd_take_boolean(SystemdUnit *unit, const char *section, const char *key)
{
    const UnitSetting *setting = systemd_unit_take(unit, section, key);
    if (!setting)
        return false;
    g_autofree char *word = g_ascii_strdown(setting->value, -1);
    if (g_strv_contains(UNIT_KEYS("1", "yes", "y", "true", "t", "on"), word))
        return true;
    if (!g_strv_contains(UNIT_KEYS("0", "no", "n", "false", "f", "off"), word))
        systemd_unit_report(unit, PROBLEM_ERROR, setting, "%s= is yes or no, with nothing after it",
                            key);
    return false;
}

typedef struct {
    int64_t length_us;
    const char *names[6];
} SpanUnit;

static const SpanUnit SPAN_UNITS[] = {
    {1, {"us", "usec", "µs", "μs"}},
    {DULY_MILLISECOND, {"ms", "msec"}},
    {DULY_SECOND, {"", "s", "sec", "second", "seconds"}},
    {DULY_MINUTE, {"m", "min", "minute", "minutes"}},
    {DULY_HOUR, {"h", "hr", "hour", "hours"}},
    {DULY_DAY, {"d", "day", "days"}},
    {7 * DULY_DAY, {"w", "week", "weeks"}},
    {2629800 * DULY_SECOND, {"M", "month", "months"}},
    {31557600 * DULY_SECOND, {"y", "year", "years"}},
};

/* Reads one number with its unit. Negative if there is none. */
static double read_span_part(const char **text)
{
    g_autofree char *digits = g_strndup(*text, strspn(*text, G_CSET_DIGITS "."));
    *text += strlen(digits);
    *text += strspn(*text, BLANKS);
    g_autofree char *name = g_strndup(*text, strcspn(*text, G_CSET_DIGITS BLANKS));
    *text += strlen(name);
    *text += strspn(*text, BLANKS);

    char *end = NULL;
    double amount = g_ascii_strtod(digits, &end);
    for (size_t i = 0; *digits && !*end && i < G_N_ELEMENTS(SPAN_UNITS); i++)
        if (g_strv_contains(SPAN_UNITS[i].names, name))
            return amount * (double)SPAN_UNITS[i].length_us;
    return -1;
}

int64_t systemd_span_us(SystemdUnit *unit, const UnitSetting *setting)
{
    if (!setting)
        return 0;
    if (g_str_equal(setting->value, "infinity"))
        return DULY_FOREVER;
    double total_us = 0;
    for (const char *next = setting->value; *next;) {
        double part_us = read_span_part(&next);
        total_us += part_us;
        if (part_us < 0 || total_us > DURATION_MAX_US) {
            systemd_unit_report(
                unit, PROBLEM_ERROR, setting,
                "%s= needs a time span of up to 100 years, such as 90s or 1h 30min, "
                "with nothing after it",
                setting->key);
            return 0;
        }
    }
    return (int64_t)(total_us + 0.5);
}
