#include "calendar/scanner.h"

#include <string.h>

const char *const WEEKDAY_NAMES[] = {"Sunday",   "Monday", "Tuesday",  "Wednesday",
                                     "Thursday", "Friday", "Saturday", NULL};
const char *const MONTH_NAMES[] = {"January",  "February", "March",  "April",     "May",
                                   "June",     "July",     "August", "September", "October",
                                   "November", "December", NULL};

Scanner scanner_start(const char *text, TextSpan *culprit, GError **error)
{
    return (Scanner){text, text, text + strlen(text), culprit, error};
}

void scanner_trim(Scanner *scanner)
{
    scan_spaces(scanner);
    while (!scan_done(scanner) && g_ascii_isspace(scanner->end[-1]))
        scanner->end--;
}

bool scan_spaces(Scanner *scanner)
{
    const char *start = scanner->at;
    while (g_ascii_isspace(scan_peek(scanner)))
        scanner->at++;
    return scanner->at > start;
}

bool scan_number(Scanner *scanner, int *value)
{
    if (!g_ascii_isdigit(scan_peek(scanner)))
        return false;
    int64_t number = 0;
    for (; g_ascii_isdigit(scan_peek(scanner)); scanner->at++)
        number = MIN(number * 10 + (*scanner->at - '0'), SCAN_LARGEST_NUMBER);
    *value = (int)number;
    return true;
}

/* How many bytes at the cursor agree with `wanted`, in any case. */
static ptrdiff_t common_length(const Scanner *scanner, const char *wanted)
{
    ptrdiff_t length = 0;
    for (char found; (found = scan_ahead(scanner, length)) && wanted[length] != '|'; length++)
        if (found != wanted[length] &&
            !(g_ascii_isalpha(found) && (found ^ 0x20) == wanted[length]))
            break;
    return length;
}

bool scan_text(Scanner *scanner, const char *wanted)
{
    ptrdiff_t length = common_length(scanner, wanted);
    if (wanted[length] != '\0')
        return false;
    scanner->at += length;
    return true;
}

bool scan_word(Scanner *scanner, const char *choices)
{
    Scanner word = *scanner;
    scan_spaces(&word);
    for (const char *choice = choices;; choice++) {
        ptrdiff_t length = common_length(&word, choice);
        choice += length;
        if ((*choice == '|' || *choice == '\0') &&
            !(g_ascii_isalpha(choice[-1]) && g_ascii_isalpha(scan_ahead(&word, length)))) {
            scanner->at = word.at + length;
            return true;
        }
        while (*choice != '|')
            if (*choice++ == '\0')
                return false;
    }
}

bool scan_name(Scanner *scanner, const char *const *names, int *index)
{
    for (int i = 0; g_ascii_isalpha(scan_peek(scanner)) && names[i]; i++) {
        ptrdiff_t length = common_length(scanner, names[i]);
        if (length >= 3) {
            scanner->at += names[i][length] == '\0' ? length : 3;
            *index = i;
            return true;
        }
    }
    return false;
}

bool scan_token(Scanner *scanner, Scanner *token)
{
    scan_spaces(scanner);
    *token = *scanner;
    while (!scan_done(scanner) && !g_ascii_isspace(*scanner->at))
        scanner->at++;
    token->end = scanner->at;
    return !scan_done(token);
}

static Scanner blamed_text(const Scanner *scanner, const char *start)
{
    Scanner rest = *scanner, blamed = *scanner;
    blamed.at = start;
    blamed.end = scanner->at;
    scan_spaces(&blamed);
    if (scan_done(&blamed))
        scan_token(&rest, &blamed);
    return blamed;
}

Excerpt scan_excerpt(const Scanner *scanner, const char *start)
{
    Scanner blamed = blamed_text(scanner, start);
    Excerpt excerpt = {""};
    memcpy(excerpt.text, blamed.at, MIN((size_t)(blamed.end - blamed.at), sizeof excerpt.text - 1));
    const char *valid_end;
    g_utf8_validate(excerpt.text, -1, &valid_end);
    excerpt.text[valid_end - excerpt.text] = '\0';
    return excerpt;
}

bool scan_fail(const Scanner *scanner, const char *start, const char *format, ...)
{
    Scanner blamed = blamed_text(scanner, start);
    if (scanner->culprit)
        *scanner->culprit = (TextSpan){blamed.at - scanner->text, blamed.end - blamed.at};
    if (!scanner->error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(scanner->error,
                      g_error_new_valist(DULY_ERROR, DULY_ERROR_INVALID, format, arguments));
    va_end(arguments);
    return false;
}

bool scan_expected(const Scanner *scanner, const char *what)
{
    Excerpt found = scan_excerpt(scanner, scanner->at);
    if (found.text[0])
        return scan_fail(scanner, scanner->at, "expected %s, not \"%s\"", what, found.text);
    const char *start = scanner->at;
    while (start > scanner->text && !g_ascii_isspace(start[-1]))
        start--;
    return scan_fail(scanner, start, "expected %s after \"%s\"", what,
                     scan_excerpt(scanner, start).text);
}

bool scan_check_end(Scanner *scanner, const char *after_what)
{
    scan_spaces(scanner);
    if (scan_done(scanner))
        return true;
    const char *start = scanner->at;
    scanner->at = scanner->end;
    return scan_fail(scanner, start, "unexpected \"%s\" after %s",
                     scan_excerpt(scanner, start).text, after_what);
}
