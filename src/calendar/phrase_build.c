/* Decides what a phrase's clauses mean together, and refuses those that do not fit. */
#include "calendar/phrase.h"

#define HAS(name) (1U << CLAUSE_##name)
#define DAY_CLAUSES (HAS(WEEKDAYS) | HAS(DATES) | HAS(MONTHS) | HAS(MONTHLY))
#define FIRST_MONTHS_OF_QUARTERS (bit(1) | bit(4) | bit(7) | bit(10))

static Scanner clause_text(const Phrase *phrase, Clause clause)
{
    Scanner text = *phrase->scanner;
    text.at = text.text + phrase->places[clause].offset;
    text.end = text.at + phrase->places[clause].length;
    return text;
}

/* `fault` follows the quoted clause. */
static bool refuse(const Phrase *phrase, Clause clause, const char *fault)
{
    Scanner text = clause_text(phrase, clause);
    const char *start = text.at;
    text.at = text.end;
    return scan_fail(&text, start, "\"%s\" %s", scan_excerpt(&text, start).text, fault);
}

static bool allow_only(const Phrase *phrase, unsigned allowed, const char *fault)
{
    unsigned others = phrase->clauses & ~(allowed | HAS(ZONE));
    return !others || refuse(phrase, bits_first(others), fault);
}

static bool set_interval(Phrase *phrase, ScheduleKind kind, Schedule *schedule)
{
    Interval *interval = &phrase->interval;
    const Moment *moment = &phrase->moment;
    interval->has_origin = phrase->clauses & (HAS(FROM) | HAS(MOMENT));
    interval->origin.is_due = interval->has_origin || phrase_has(phrase, CLAUSE_NOW);
    if (interval->has_origin) {
        Clause clause = kind == KIND_ONCE ? CLAUSE_MOMENT : CLAUSE_FROM;
        if (moment->microsecond != 0)
            return refuse(phrase, clause, "is not a whole second");
        if (phrase_has(phrase, CLAUSE_NOW))
            return refuse(phrase, CLAUSE_NOW, "does not go with a starting date");
        interval->origin.time_s = moment_instant(moment, schedule->zone);
        interval->origin.reading = moment->has_offset
                                       ? zone_reading(schedule->zone, interval->origin.time_s)
                                       : moment->reading;
    }
    schedule->kind = kind;
    schedule->interval = g_memdup2(interval, sizeof *interval);
    return true;
}

static bool build_once(Phrase *phrase, Schedule *schedule)
{
    if (!phrase_has(phrase, CLAUSE_MOMENT))
        return refuse(phrase, CLAUSE_ONCE, "needs a date, as in: once at 2027-03-01 09:00");
    const DayTimes *times = &phrase->pattern->times;
    bool time_apart = times->list_length == 1 && !phrase->moment.has_time;
    phrase->moment.reading += time_apart ? times->list[0] : 0;
    return allow_only(phrase, HAS(ONCE) | HAS(MOMENT) | (time_apart ? HAS(TIMES) : 0),
                      "does not go with a single date; to count from a date, write \"from\"") &&
           set_interval(phrase, KIND_ONCE, schedule);
}

static bool build_after_run(Phrase *phrase, Schedule *schedule)
{
    if (!phrase_has(phrase, CLAUSE_PERIOD))
        return refuse(phrase, CLAUSE_AFTER_RUN, "needs a period, as in: 10m after each run");
    return allow_only(phrase, HAS(PERIOD) | HAS(AFTER_RUN) | HAS(NOW),
                      "does not go with \"after each run\"; use the job's start or except") &&
           set_interval(phrase, KIND_AFTER_RUN, schedule);
}

static bool build_elapsed(Phrase *phrase, Schedule *schedule)
{
    if (!allow_only(phrase, HAS(PERIOD) | HAS(FROM) | HAS(NOW) | HAS(WINDOW) | HAS(WEEKDAYS),
                    "does not go with an interval of hours or less, which takes \"from\", "
                    "\"between\" and weekdays"))
        return false;
    if (!(phrase->clauses & (HAS(WINDOW) | HAS(WEEKDAYS))))
        return set_interval(phrase, KIND_ELAPSED, schedule);
    if (phrase_has(phrase, CLAUSE_NOW))
        return refuse(phrase, CLAUSE_NOW,
                      "does not go with hours or days, which set the interval's rhythm");
    Interval *interval = &phrase->interval;
    if (interval->period > DAY_S)
        return refuse(phrase, CLAUSE_PERIOD, "is too long to fit into a day's hours");
    interval->has_hours = phrase_has(phrase, CLAUSE_WINDOW);
    if (!interval->has_hours)
        interval->closes_s = DAY_S - 1;
    return set_interval(phrase, KIND_WINDOWED, schedule);
}

static bool check_days(const Phrase *phrase)
{
    bool by_month = phrase->interval.unit == UNIT_MONTH || phrase_has(phrase, CLAUSE_MONTHLY);
    if (phrase_has(phrase, CLAUSE_WEEKDAYS) && (by_month || phrase_has(phrase, CLAUSE_DATES)))
        return refuse(phrase, CLAUSE_WEEKDAYS,
                      "does not say which day of the month; write it like: the first friday");
    PeriodUnit unit = phrase->interval.unit;
    if ((unit == UNIT_DAY || unit == UNIT_WEEK) && phrase_has(phrase, CLAUSE_DATES))
        return refuse(phrase, CLAUSE_DATES, "goes with months, not with days or weeks");
    return true;
}

/* What the phrase leaves unsaid is as on `example_day`. */
static void complete_days(Phrase *phrase, int64_t example_day)
{
    Pattern *pattern = phrase->pattern;
    PeriodUnit unit = phrase->interval.unit;
    if (unit == UNIT_WEEK && !phrase_has(phrase, CLAUSE_WEEKDAYS))
        pattern->weekdays = bit(day_weekday(example_day));
    if (unit == UNIT_MONTH && !phrase_has(phrase, CLAUSE_DATES))
        pattern->dates.from_start = bit(date_from_day(example_day).day);
    pattern->clamps_days =
        !phrase_has(phrase, CLAUSE_MONTHS) && pattern->dates.from_start != EVERY_DAY;
}

/* A Monday that is the first of January. */
static int64_t plain_example_day(void)
{
    return day_from_date((Date){2024, 1, 1});
}

static bool build_by_calendar(Phrase *phrase, Schedule *schedule)
{
    if (!(phrase->clauses & (HAS(TIMES) | DAY_CLAUSES)))
        return allow_only(phrase, HAS(PERIOD) | HAS(FROM) | HAS(NOW),
                          "does not go with days or longer, which take a time such as at 09:00") &&
               set_interval(phrase, KIND_STRIDE, schedule);
    if (!allow_only(phrase, HAS(PERIOD) | HAS(FROM) | HAS(TIMES) | DAY_CLAUSES,
                    "does not go with a fixed day or time") ||
        !check_days(phrase) || !set_interval(phrase, KIND_CYCLE, schedule))
        return false;
    bool dated = phrase_has(phrase, CLAUSE_FROM);
    int64_t reading = dated ? phrase->interval.origin.reading : plain_example_day() * DAY_S;
    complete_days(phrase, floor_div(reading, DAY_S));
    if (!phrase_has(phrase, CLAUSE_TIMES))
        day_times_add(&phrase->pattern->times, (int)floor_mod(reading, DAY_S));
    return true;
}

static bool build_short_preset(Phrase *phrase)
{
    int64_t period = phrase->interval.period;
    if (!allow_only(phrase, HAS(PERIOD) | DAY_CLAUSES | (period == HOUR_S ? HAS(MINUTES) : 0),
                    "does not go with this period; \"every hour\" takes minutes, as in at :15"))
        return false;
    DayTimes *times = &phrase->pattern->times;
    times->hours = EVERY_HOUR;
    times->minutes = period < HOUR_S ? EVERY_SIXTIETH : times->minutes;
    times->seconds = period < MINUTE_S ? EVERY_SIXTIETH : times->seconds;
    phrase->pattern->wildcard = true;
    return true;
}

/* The last day of a quarter or a year is in its last month. */
static void choose_months(Phrase *phrase)
{
    Pattern *pattern = phrase->pattern;
    int length = (int)phrase->interval.period;
    if (phrase->interval.unit != UNIT_MONTH || length == 1 || phrase_has(phrase, CLAUSE_MONTHS))
        return;
    bool at_end = pattern->nth_weekdays
                      ? bits_first(pattern->nth_weekdays) / 7 == LAST_WEEK
                      : !pattern->dates.from_start && !pattern->workdays_near.from_start;
    pattern->months = (length == 3 ? FIRST_MONTHS_OF_QUARTERS : bit(1))
                      << (at_end ? length - 1 : 0);
}

static bool build_preset(Phrase *phrase)
{
    if (!check_days(phrase))
        return false;
    complete_days(phrase, plain_example_day());
    choose_months(phrase);
    if (phrase_has(phrase, CLAUSE_PERIOD) && phrase->interval.unit == UNIT_SECOND)
        return build_short_preset(phrase);
    return allow_only(phrase, HAS(PERIOD) | HAS(TIMES) | DAY_CLAUSES,
                      "needs a period of hours or less, such as every hour");
}

/* Days and times without a period come round by the day or by the month. */
static void imply_period(Phrase *phrase)
{
    if (phrase_has(phrase, CLAUSE_PERIOD))
        return;
    bool every_named_month = phrase->recurs && !phrase_has(phrase, CLAUSE_WEEKDAYS);
    bool by_month = every_named_month || phrase->clauses & (HAS(DATES) | HAS(MONTHLY));
    phrase->interval.unit = by_month ? UNIT_MONTH : UNIT_DAY;
    phrase->interval.period = 1;
}

bool phrase_build(Phrase *phrase, Schedule *schedule)
{
    if (phrase->clauses & (HAS(ONCE) | HAS(MOMENT)))
        return build_once(phrase, schedule);
    if (phrase_has(phrase, CLAUSE_AFTER_RUN))
        return build_after_run(phrase, schedule);
    if (phrase->counted && !phrase->recurs)
        return refuse(phrase, CLAUSE_PERIOD, "needs \"every\" before it or \"after each run\"");
    if (!(phrase->clauses & (HAS(PERIOD) | HAS(TIMES) | HAS(WEEKDAYS) | HAS(DATES) | HAS(MONTHS))))
        return refuse(phrase, bits_first(phrase->clauses), "needs a period, such as every 15m");
    if (phrase->skips_maybe && !(phrase->clauses & (HAS(PERIOD) | HAS(MONTHLY) | HAS(MONTHS))))
        return refuse(phrase, CLAUSE_DATES,
                      "is ambiguous; add \"of the month\", or give a period such as every 2 weeks");
    imply_period(phrase);
    bool short_period = phrase->interval.unit == UNIT_SECOND;
    unsigned of_intervals = HAS(FROM) | HAS(NOW) | (short_period ? HAS(WINDOW) : 0);
    if (!phrase->counted && !(phrase->clauses & of_intervals))
        return build_preset(phrase);
    return short_period ? build_elapsed(phrase, schedule) : build_by_calendar(phrase, schedule);
}
