#include "calendar/exceptions.h"

#include "base/text.h"
#include "calendar/moment_reader.h"

#define MOST_LABELS_DESCRIBED 6

/* Instants, or seconds into any day. The end is not included. */
typedef struct {
    int64_t start_s, end_s;
} Stretch;

typedef struct {
    Stretch stretch;
    bool daily;
    char *label;
} Entry;

struct Exceptions {
    const Zone *zone;
    GArray *entries;         /* as added; a window across midnight makes two */
    GArray *dates, *windows; /* of Stretch, in order, merged where they touch */
    int date_count, window_count;
};

static void entry_clear(void *entry)
{
    g_free(((Entry *)entry)->label);
}

Exceptions *exceptions_new(const Zone *zone)
{
    Exceptions *exceptions = g_new0(Exceptions, 1);
    exceptions->zone = zone;
    exceptions->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(exceptions->entries, entry_clear);
    exceptions->dates = g_array_new(FALSE, FALSE, sizeof(Stretch));
    exceptions->windows = g_array_new(FALSE, FALSE, sizeof(Stretch));
    return exceptions;
}

void exceptions_free(Exceptions *exceptions)
{
    if (!exceptions)
        return;
    g_array_unref(exceptions->entries);
    g_array_unref(exceptions->dates);
    g_array_unref(exceptions->windows);
    g_free(exceptions);
}

static guint count_ended(const GArray *stretches, int64_t time_s)
{
    guint low = 0, high = stretches->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(stretches, Stretch, middle).end_s <= time_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The stretch that covers `time_s`, or else the next one. */
static Stretch stretch_from(const GArray *stretches, int64_t time_s)
{
    guint index = count_ended(stretches, time_s);
    return index < stretches->len ? g_array_index(stretches, Stretch, index)
                                  : (Stretch){NEVER_S, NEVER_S};
}

static void add_stretch(Exceptions *exceptions, Stretch stretch, bool daily, const char *label)
{
    if (stretch.end_s <= stretch.start_s)
        return;
    g_array_append_vals(exceptions->entries, &(Entry){stretch, daily, g_strdup(label)}, 1);
    GArray *merged = daily ? exceptions->windows : exceptions->dates;
    guint first = count_ended(merged, stretch.start_s - 1), end = first;
    for (; end < merged->len && g_array_index(merged, Stretch, end).start_s <= stretch.end_s;
         end++) {
        Stretch touched = g_array_index(merged, Stretch, end);
        stretch =
            (Stretch){MIN(stretch.start_s, touched.start_s), MAX(stretch.end_s, touched.end_s)};
    }
    g_array_remove_range(merged, first, end - first);
    g_array_insert_val(merged, first, stretch);
}

static bool add_window(Exceptions *exceptions, Scanner *scanner, const char *label)
{
    int start_s, end_s;
    if (!read_time_of_day(scanner, &start_s))
        return false;
    if (!scan_word(scanner, "-|–|..|to"))
        return scan_expected(scanner, "the window's end, as in 17:00-22:00,");
    if (!read_closing_time(scanner, &end_s) || !scan_check_end(scanner, "the window"))
        return false;
    if (start_s == end_s)
        return scan_fail(scanner, scanner->text,
                         "the window ends when it starts; the whole day is 00:00-24:00");
    if (exceptions->window_count == EXCEPTIONS_MAX_WINDOWS)
        return scan_fail(scanner, scanner->text, "a job takes at most %d daily windows",
                         EXCEPTIONS_MAX_WINDOWS);
    exceptions->window_count++;
    add_stretch(exceptions, (Stretch){start_s, end_s > start_s ? end_s : DAY_S}, true, label);
    if (end_s < start_s)
        add_stretch(exceptions, (Stretch){0, end_s}, true, label);
    return true;
}

static bool add_dates(Exceptions *exceptions, Scanner *scanner, const char *label)
{
    Moment first, last;
    if (!read_moment(scanner, &first))
        return false;
    last = first;
    bool is_range = scan_word(scanner, "..|to|-|–");
    if ((is_range && !read_moment(scanner, &last)) || !scan_check_end(scanner, "the date"))
        return false;
    if (!is_range && first.has_time)
        return scan_fail(scanner, scanner->text,
                         "a time needs an end, as in 2027-12-24 12:00..2027-12-24 18:00");
    last.reading += last.has_time ? 0 : DAY_S;
    Stretch stretch = {moment_instant(&first, exceptions->zone),
                       moment_instant(&last, exceptions->zone)};
    if (stretch.end_s <= stretch.start_s && last.reading <= first.reading)
        return scan_fail(scanner, scanner->text, "the range must end after it starts");
    if (exceptions->date_count == EXCEPTIONS_MAX_DATES)
        return scan_fail(scanner, scanner->text, "a job takes at most %d dates and ranges",
                         EXCEPTIONS_MAX_DATES);
    exceptions->date_count++;
    add_stretch(exceptions, stretch, false, label);
    return true;
}

bool exceptions_add(Exceptions *exceptions, const char *text, const char *label, GError **error)
{
    Scanner scanner = scanner_start(text, NULL, error);
    scanner_trim(&scanner);
    if (looks_like_date(&scanner))
        return add_dates(exceptions, &scanner, label);
    if (looks_like_time(&scanner))
        return add_window(exceptions, &scanner, label);
    return scan_expected(&scanner, "a date (2027-12-24), a range (2027-12-24..2027-12-26) or a "
                                   "daily window (17:00-22:00)");
}

/* Windows go by the clock, so what is said of one holds only until the era ends. */
static Stretch window_from(const Exceptions *exceptions, int64_t time_s)
{
    if (exceptions->windows->len == 0)
        return (Stretch){NEVER_S, NEVER_S};
    const Era *era = zone_era(exceptions->zone, time_s);
    int64_t midnight_s = time_s - floor_mod(time_s + era->offset_s, DAY_S);
    Stretch window = stretch_from(exceptions->windows, time_s - midnight_s);
    if (window.start_s == NEVER_S) {
        window = g_array_index(exceptions->windows, Stretch, 0);
        midnight_s += DAY_S;
    }
    if (window.end_s - window.start_s == DAY_S)
        return (Stretch){time_s, NEVER_S};
    return (Stretch){MIN(midnight_s + window.start_s, era->end_s),
                     MIN(midnight_s + window.end_s, era->end_s)};
}

int64_t exceptions_next_free(const Exceptions *exceptions, int64_t time_s)
{
    while (time_s != NEVER_S) {
        Stretch covering = stretch_from(exceptions->dates, time_s);
        if (covering.start_s > time_s)
            covering = window_from(exceptions, time_s);
        if (covering.start_s > time_s)
            break;
        time_s = covering.end_s;
    }
    return time_s;
}

int64_t exceptions_free_until(const Exceptions *exceptions, int64_t time_s)
{
    int64_t date_s = stretch_from(exceptions->dates, time_s).start_s;
    int64_t window_s = window_from(exceptions, time_s).start_s;
    return MIN(date_s, window_s);
}

const char *exceptions_label_at(const Exceptions *exceptions, int64_t time_s)
{
    int64_t time_of_day_s = floor_mod(zone_reading(exceptions->zone, time_s), DAY_S);
    for (guint i = 0; i < exceptions->entries->len; i++) {
        const Entry *entry = &g_array_index(exceptions->entries, Entry, i);
        int64_t compared_s = entry->daily ? time_of_day_s : time_s;
        if (compared_s >= entry->stretch.start_s && compared_s < entry->stretch.end_s)
            return entry->label;
    }
    return NULL;
}

char *exceptions_describe(const Exceptions *exceptions)
{
    const char *labels[MOST_LABELS_DESCRIBED + 2] = {NULL};
    size_t count = 0;
    for (guint i = 0; i < exceptions->entries->len && count <= MOST_LABELS_DESCRIBED; i++) {
        const char *label = g_array_index(exceptions->entries, Entry, i).label;
        if (text_index(label, labels) >= 0)
            continue;
        labels[count] = count < MOST_LABELS_DESCRIBED ? label : "more";
        count++;
    }
    return text_join_words(labels, "and");
}
