/* A schedule in English words, as clauses that may come in any order. */
#pragma once

#include "calendar/form.h"
#include "calendar/moment_reader.h"

typedef enum {
    CLAUSE_PERIOD,    /* every 90s, daily */
    CLAUSE_TIMES,     /* at 8:00 and 20:00 */
    CLAUSE_MINUTES,   /* at :15 */
    CLAUSE_WEEKDAYS,  /* on mon-fri */
    CLAUSE_DATES,     /* on the 1st, on the last friday */
    CLAUSE_MONTHS,    /* in march */
    CLAUSE_MONTHLY,   /* of the month */
    CLAUSE_WINDOW,    /* between 22:00 and 06:00 */
    CLAUSE_FROM,      /* from 2027-03-01 09:00 */
    CLAUSE_NOW,       /* starting now */
    CLAUSE_AFTER_RUN, /* after each run */
    CLAUSE_ONCE,
    CLAUSE_MOMENT, /* at 2027-03-01 09:00 */
    CLAUSE_ZONE,
    CLAUSE_COUNT,
} Clause;

typedef struct {
    Scanner *scanner;
    Pattern *pattern;
    Interval interval;
    Moment moment;
    const char *clause_start; /* of the clause being read, with the small words before it */
    unsigned clauses;         /* a bit for each that was read */
    TextSpan places[CLAUSE_COUNT];
    bool recurs;      /* says "every" or "daily" or the like */
    bool counted;     /* "every 1h" as against "every hour" */
    bool skips_maybe; /* "every second friday", unless a month is mentioned */
} Phrase;

typedef enum {
    READING_ABSENT, /* the text at the cursor is not of this kind */
    READING_DONE,
    READING_FAILED,
} Reading;

static inline bool phrase_has(const Phrase *phrase, Clause clause)
{
    return bits_have(phrase->clauses, clause);
}

/* Notes that `clause` ends at the cursor. Fails if the phrase had one already. */
Reading phrase_add(Phrase *phrase, Clause clause);

/* Moves past a comma or an "and" if `continues` holds for what follows. */
bool phrase_list_continues(Scanner *scanner, bool (*continues)(const Scanner *));

Reading phrase_read_period(Phrase *phrase);
Reading phrase_read_weekdays(Phrase *phrase);
Reading phrase_read_dates(Phrase *phrase);
Reading phrase_read_months(Phrase *phrase);
Reading phrase_read_times(Phrase *phrase);
Reading phrase_read_window(Phrase *phrase);
Reading phrase_read_start(Phrase *phrase);

/* Whether the words of this clause so far include one of `choices`. */
bool phrase_led_by(const Phrase *phrase, const char *choices);

/* Decides what the clauses mean together. */
bool phrase_build(Phrase *phrase, Schedule *schedule);
