/* Recognises the form in which a schedule is written, and hands it to that form's reader. */
#include "base/text.h"
#include "calendar/form.h"

#include <string.h>

bool dialect_parse(const char *name, Dialect *dialect, GError **error)
{
    static const char *const names[] = {"cron", "quartz", "systemd", NULL};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    int index = text_index(lower, names);
    if (index < 0)
        return error_set(error, DULY_ERROR_INVALID,
                         "unknown dialect \"%.40s\"; use cron, quartz or systemd", name);
    *dialect = DIALECT_CRON + index;
    return true;
}

bool looks_like_zone(const Scanner *scanner)
{
    Scanner rest = *scanner, word;
    if (!scan_token(&rest, &word) || !g_ascii_isalpha(*word.at))
        return false;
    if (memchr(word.at, '/', word.end - word.at) || scan_word(&word, "utc"))
        return true;
    Scanner name = word;
    int weekday;
    bool is_weekday = scan_name(&name, WEEKDAY_NAMES, &weekday) && scan_done(&name);
    return g_ascii_isupper(*word.at) && scan_done(&rest) && !is_weekday;
}

bool zone_name_read(Scanner *scanner, Zones *zones, Schedule *schedule)
{
    Scanner word;
    scan_token(scanner, &word);
    g_autofree char *name = g_strndup(word.at, word.end - word.at);
    Zone *zone = zones_get(zones, name, scanner->error);
    if (!zone) {
        word.error = NULL;
        return scan_fail(&word, word.at, "unknown time zone");
    }
    zone_unref(schedule->zone);
    schedule->zone = zone_ref(zone);
    schedule->names_zone = true;
    return true;
}

/* Only cron and Quartz have a word that is just "*" or "?", or begin with two bare numbers. */
static bool resembles_cron(Scanner scanner)
{
    bool has_time = strchr(scanner.at, ':');
    int numeric_words = 0;
    Scanner word;
    for (int i = 0; scan_token(&scanner, &word); i++) {
        bool star = scan_char(&word, '*') || scan_char(&word, '?');
        if (star && (scan_done(&word) || (scan_peek(&word) == '/' && !has_time)))
            return true;
        numeric_words +=
            i < 2 && !star && g_ascii_isdigit(*word.at) && !g_ascii_isalpha(word.end[-1]);
    }
    return numeric_words == 2 && !has_time;
}

static void schedule_reset(Schedule *schedule, Zone *zone)
{
    Schedule fresh = {.zone = zone_ref(zone), .pattern = pattern_daily()};
    zone_unref(schedule->zone);
    pattern_clear(&schedule->pattern);
    g_free(schedule->interval);
    *schedule = fresh;
}

typedef bool FormReader(Scanner *scanner, Zones *zones, Schedule *schedule);

/* Without a word of complaint, but with `culprit` set on failure. */
static bool try_form(FormReader *read, Scanner scanner, Zones *zones, Schedule *schedule,
                     TextSpan *culprit)
{
    g_autoptr(Zone) zone = zone_ref(schedule->zone);
    scanner.error = NULL;
    scanner.culprit = culprit;
    if (read(&scanner, zones, schedule))
        return true;
    schedule_reset(schedule, zone);
    return false;
}

/* systemd and English share such texts as "daily" and "Mon 09:00", and agree on them. If neither
 * fits, the one that read further is the one that was meant. */
static bool read_systemd_or_phrase(Scanner *scanner, Zones *zones, Schedule *schedule)
{
    TextSpan systemd_fault, phrase_fault;
    if (try_form(systemd_read, *scanner, zones, schedule, &systemd_fault) ||
        try_form(phrase_read, *scanner, zones, schedule, &phrase_fault))
        return true;
    Scanner ahead = *scanner;
    bool meant_systemd =
        !scan_word(&ahead, "every|once") && strpbrk(scanner->at, "*~@:-.") &&
        (strpbrk(scanner->at, "*~@") || systemd_fault.offset > phrase_fault.offset);
    return (meant_systemd ? systemd_read : phrase_read)(scanner, zones, schedule);
}

static bool read_any(Scanner *scanner, Zones *zones, Schedule *schedule)
{
    Scanner ahead = *scanner;
    while (g_ascii_isalpha(scan_peek(&ahead)))
        ahead.at++;
    if (ahead.at > scanner->at && scan_word(&ahead, "="))
        return assignments_read(scanner, schedule);
    if (resembles_cron(*scanner))
        return cron_read(scanner, DIALECT_ANY, schedule);
    return read_systemd_or_phrase(scanner, zones, schedule);
}

static bool read_macro(Scanner *scanner, Zones *zones, Schedule *schedule)
{
    Scanner ahead = *scanner;
    if (!scan_word(&ahead, "@every"))
        return macro_read(scanner, schedule);
    scanner->at++;
    return phrase_read(scanner, zones, schedule);
}

static bool read_text(Scanner *scanner, Dialect dialect, Zones *zones, Schedule *schedule)
{
    if (scanner->end - scanner->at > SCHEDULE_MAX_LENGTH) {
        scanner->at = scanner->end;
        return scan_fail(scanner, scanner->text + SCHEDULE_MAX_LENGTH,
                         "the schedule is longer than %d bytes", SCHEDULE_MAX_LENGTH);
    }
    scanner_trim(scanner);
    if (scan_done(scanner))
        return scan_fail(scanner, scanner->at, "the schedule is empty");
    if (dialect == DIALECT_SYSTEMD)
        return systemd_read(scanner, zones, schedule);
    bool is_macro = scan_peek(scanner) == '@' && !g_ascii_isdigit(scan_ahead(scanner, 1));
    if (is_macro && dialect != DIALECT_QUARTZ)
        return read_macro(scanner, zones, schedule);
    return dialect == DIALECT_ANY ? read_any(scanner, zones, schedule)
                                  : cron_read(scanner, dialect, schedule);
}

Schedule *schedule_parse(const char *text, Dialect dialect, Zone *zone, Zones *zones,
                         TextSpan *culprit, GError **error)
{
    g_autoptr(Schedule) schedule = g_new0(Schedule, 1);
    schedule_reset(schedule, zone);
    Scanner scanner = scanner_start(text, culprit, error);
    return read_text(&scanner, dialect, zones, schedule) ? g_steal_pointer(&schedule) : NULL;
}

void schedule_free(Schedule *schedule)
{
    if (!schedule)
        return;
    zone_unref(schedule->zone);
    pattern_clear(&schedule->pattern);
    g_free(schedule->interval);
    g_free(schedule);
}
