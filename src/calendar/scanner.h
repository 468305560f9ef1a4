/* A cursor over one line of text, shared by the parsers. A scan_ function that does not find what
 * it looks for returns false and leaves the cursor where it was. */
#pragma once

#include "calendar/schedule.h"

/* Longer numbers read as this, which is out of every range. */
#define SCAN_LARGEST_NUMBER 999999999

typedef struct {
    const char *text; /* what the culprit's offset counts from */
    const char *at, *end;
    TextSpan *culprit; /* optional */
    GError **error;
} Scanner;

extern const char *const WEEKDAY_NAMES[]; /* from Sunday; NULL-terminated */
extern const char *const MONTH_NAMES[];

Scanner scanner_start(const char *text, TextSpan *culprit, GError **error);

/* Drops the white space at both ends. */
void scanner_trim(Scanner *scanner);

static inline bool scan_done(const Scanner *scanner)
{
    return scanner->at >= scanner->end;
}

/* The byte `distance` past the cursor, or 0 beyond the end. */
static inline char scan_ahead(const Scanner *scanner, ptrdiff_t distance)
{
    return (char)(distance < scanner->end - scanner->at ? scanner->at[distance] : 0);
}

static inline char scan_peek(const Scanner *scanner)
{
    return scan_ahead(scanner, 0);
}

/* In either case; `wanted` is not a small letter. */
static inline bool scan_char(Scanner *scanner, char wanted)
{
    char found = scan_peek(scanner);
    bool matches = (found >= 'a' && found <= 'z' ? found - 'a' + 'A' : found) == wanted;
    scanner->at += matches;
    return matches;
}

bool scan_spaces(Scanner *scanner);
bool scan_number(Scanner *scanner, int *value);

/* In any case, wherever it ends. */
bool scan_text(Scanner *scanner, const char *wanted);

/* After any spaces, one of `choices` ("at|on"), in any case and not followed by a letter. */
bool scan_word(Scanner *scanner, const char *choices);

/* One of `names`, whole or as its first three letters, wherever it ends. */
bool scan_name(Scanner *scanner, const char *const *names, int *index);

/* After any spaces, a scanner for all up to the next space. */
bool scan_token(Scanner *scanner, Scanner *token);

/* These set the error and the culprit, and return false. */

/* Blames the text from `start` to the cursor or, if that is empty, to the next space. */
bool scan_fail(const Scanner *scanner, const char *start, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* `expected WHAT, not "the next word"` */
bool scan_expected(const Scanner *scanner, const char *what);

/* Passes if only spaces are left. */
bool scan_check_end(Scanner *scanner, const char *after_what);

/* The text that scan_fail would blame, shortened and fit for a message. */
typedef struct {
    char text[48];
} Excerpt;

Excerpt scan_excerpt(const Scanner *scanner, const char *start);

/* Passes if `value`, written from `start` to the cursor, is in range. Otherwise it fails with
 * "hour 25 is out of range (0-23)". */
static inline bool scan_check_range(const Scanner *scanner, const char *start, const char *name,
                                    int value, int least, int most)
{
    if (value >= least && value <= most)
        return true;
    scan_fail(scanner, start, "%s %s is out of range (%d-%d)", name,
              scan_excerpt(scanner, start).text, least, most);
    return false;
}
