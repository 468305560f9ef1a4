/* The syntax of one line of a crontab. */
#pragma once

#include "formats/job_set_builder.h"

#define CRONTAB_BLANKS " \t"
#define NO_BREAK_SPACE "\u00a0"

typedef struct {
    JobSetBuilder *builder;
    const char *text; /* without its newline */
    int number;
} CrontabLine;

/* A part of a line. */
typedef struct {
    const char *start;
    size_t length;
} Word;

/* The first word from `text` on; of length 0 at the end of the line. */
Word word_at(const char *text);
Word word_after(Word word);
bool word_is(Word word, const char *text);
bool word_is_one_of(Word word, const char *const *choices);

/* Whether it could be a time field of some dialect: digits and `*`, `?`, `,`, `-`, `/`. */
bool word_is_time_field(Word word);

/* Adds a problem that points at `place`, a part of the line. */
void crontab_report(const CrontabLine *line, Severity severity, Word place, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

typedef struct {
    Word name, value; /* without their quotes */
    char quote;       /* around the value, or 0 */
    bool malformed;   /* the quote is not closed, or text follows it */
} CrontabVariable;

/* False if `text` is not of the form `name = value`. */
bool crontab_parse_variable(const char *text, CrontabVariable *variable);

typedef enum {
    FIELD_MINUTE,
    FIELD_HOUR,
    FIELD_DAY,
    FIELD_MONTH,
    FIELD_WEEKDAY,
    FIELD_COUNT
} CrontabField;

/* The columns of a job's line. Those that the line lacks have length 0. */
typedef struct {
    Word fields[FIELD_COUNT]; /* the time fields, or the words of a macro */
    int field_count;
    Word user;
    bool mails_only_failure; /* cronie's -n */
    Word command;            /* up to the first bare %, with its escapes */
    const char *input;       /* what follows that %, or NULL */
} CrontabEntry;

CrontabEntry crontab_parse_entry(const char *text, bool has_user);

/* The time fields with one space between them, and the part of the line that a part of it is. */
char *crontab_entry_schedule(const CrontabEntry *entry);
Word crontab_entry_place(const CrontabEntry *entry, TextSpan in_schedule);

/* What cron hands to the shell. The input is empty if there is none. */
char *crontab_entry_command(const CrontabEntry *entry);
char *crontab_entry_input(const CrontabEntry *entry);

/* Whether `text` starts as a job's line does. */
bool crontab_looks_like_entry(const char *text);
