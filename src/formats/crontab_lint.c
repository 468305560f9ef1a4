#include "formats/crontab_lint.h"

#include <stdlib.h>
#include <string.h>

/* Stands in for text that has no meaning to the shell's grammar. */
#define MASK '_'

static Word find_in(Word word, const char *needle)
{
    const char *found = memmem(word.start, word.length, needle, strlen(needle));
    return (Word){found, found ? strlen(needle) : 0};
}

/* Lower-case names are left alone: a password is likelier than a variable. */
static Word find_expansion(Word value)
{
    for (const char *next = value.start; next + 1 < value.start + value.length; next++) {
        if (*next != '$')
            continue;
        size_t name = strspn(next + 1, G_CSET_A_2_Z "_");
        if (strchr("{(", next[1]) || (name > 1 && !g_ascii_islower(next[name + 1])))
            return (Word){next, 1 + MAX(name, 1)};
    }
    return (Word){value.start, 0};
}

void crontab_lint_variable(const CrontabLine *line, const CrontabVariable *variable)
{
    Word expansion = find_expansion(variable->value);
    if (expansion.length && variable->quote != '\'')
        crontab_report(line, PROBLEM_WARNING, expansion,
                       "nothing is expanded in a variable's value, so the $ stays as it is; "
                       "write the value out");
    Word comment = find_in(variable->value, " #");
    if (!comment.length)
        comment = find_in(variable->value, "\t#");
    if (comment.length && !variable->quote)
        crontab_report(line, PROBLEM_WARNING, (Word){comment.start + 1, 1},
                       "this is part of the value; a comment needs a line of its own");
}

static bool is_weekday_field(Word word)
{
    static const char *const days[] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun", NULL};
    if (word.length != 3 && !(word.length >= 7 && strchr(",-", word.start[3])))
        return false;
    g_autofree char *first_day = g_ascii_strdown(word.start, 3);
    return g_strv_contains(days, first_day);
}

void crontab_lint_field_count(const CrontabLine *line, const CrontabEntry *entry)
{
    Word sixth = word_at(entry->user.start);
    if (entry->field_count == FIELD_COUNT && (word_is_time_field(sixth) || is_weekday_field(sixth)))
        crontab_report(line, PROBLEM_WARNING, sixth,
                       "this looks like a sixth time field, but a crontab has five and it is taken "
                       "for the %s; schedules with seconds go in a job file",
                       entry->user.length ? "user" : "command");
}

typedef struct {
    const char *units, *cycle;
    long size;
    bool should_divide;
} FieldRange;

static const FieldRange RANGES[FIELD_COUNT] = {
    [FIELD_MINUTE] = {"minutes", "hour", 60, true}, [FIELD_HOUR] = {"hours", "day", 24, true},
    [FIELD_DAY] = {"days", "month", 31, false},     [FIELD_MONTH] = {"months", "year", 12, true},
    [FIELD_WEEKDAY] = {"days", "week", 7, false},
};

static void lint_step(const CrontabLine *line, Word field, const FieldRange *range)
{
    const char *slash = memchr(field.start, '/', field.length);
    if (!slash || memchr(field.start, ',', field.length))
        return;
    long step = strtol(slash + 1, NULL, 10);
    char *dash = NULL;
    long first = strtol(field.start, &dash, 10);
    long last = *dash == '-' ? strtol(dash + 1, NULL, 10) : -1;

    if (step > range->size || (last > first && step > last - first && step < range->size))
        crontab_report(line, PROBLEM_WARNING, field,
                       "a step of %ld exceeds its range, so only the first value matches; for an "
                       "even rhythm write \"every %ld %s\" in a job file",
                       step, step, range->units);
    else if (*field.start == '*' && range->should_divide && step > 0 && range->size % step)
        crontab_report(line, PROBLEM_WARNING, field,
                       "the count starts again each %s, so one gap is %ld rather than %ld %s; for "
                       "an even rhythm write \"every %ld %s\" in a job file",
                       range->cycle, range->size % step, step, range->units, step, range->units);
}

void crontab_lint_schedule(const CrontabLine *line, const CrontabEntry *entry, unsigned traits)
{
    if (entry->field_count != FIELD_COUNT)
        return;
    for (int i = 0; i < FIELD_COUNT; i++)
        lint_step(line, entry->fields[i], &RANGES[i]);

    /* Every minute of a range of hours is usually meant. */
    Word hour = entry->fields[FIELD_HOUR];
    if (word_is(entry->fields[FIELD_MINUTE], "*") && !word_is(hour, "*") && !word_is(hour, "*/1") &&
        !memchr(hour.start, '-', hour.length))
        crontab_report(line, PROBLEM_WARNING, entry->fields[FIELD_MINUTE],
                       "this runs 60 times in each such hour; for one run write 0 as the minute");

    Word day = entry->fields[FIELD_DAY], weekday = entry->fields[FIELD_WEEKDAY];
    if (traits & SCHEDULE_EITHER_DAY)
        crontab_report(line, PROBLEM_WARNING,
                       (Word){day.start, weekday.start + weekday.length - day.start},
                       "both day fields are set, so this runs on days that match either of them, "
                       "not only on those that match both");
}

/* The end of the quotation, substitution, escape or comment that starts at `text`, or `text`. */
static char *skip_opaque(char *text, bool starts_word)
{
    char *end = text + 1;
    if (*text == '#' && starts_word)
        return text + strlen(text);
    if (*text == '\\')
        return *end ? end + 1 : text;
    if (text[0] == '$' && text[1] == '(' && text[2] != '(')
        return text + strcspn(text, ")");
    if (!strchr("'\"`", *text))
        return text;
    while (*end && *end != *text)
        end += *end == '\\' && *text != '\'' && end[1] ? 2 : 1;
    return end + (*end != '\0');
}

/* A copy of the same length, in which only the outermost shell's own syntax is left. */
static char *mask_command(Word command)
{
    char *masked = g_strdelimit(g_strndup(command.start, command.length), "\t", ' ');
    for (char *next = masked; *next;) {
        char *end = skip_opaque(next, next == masked || next[-1] == ' ');
        memset(next, MASK, end - next);
        next = MAX(end, next + 1);
    }
    return masked;
}

static bool starts_command(const char *masked, const char *position)
{
    while (position > masked && position[-1] == ' ')
        position--;
    return position == masked || strchr(";&|({", position[-1]);
}

typedef struct {
    const char *text, *advice;
    bool is_command;
} Bashism;

static const Bashism BASHISMS[] = {
    {"&>", "write >FILE 2>&1"},     {"|&", "write 2>&1 |"},      {"source ", "write a dot", true},
    {"[[ ", "write [ ... ]", true}, {"<<<", "use a pipe"},       {"<(", "use a pipe"},
    {"$[", "write $(( ... ))"},     {"$RANDOM", "use `jitter`"},
};

static void lint_bashisms(const CrontabLine *line, Word command, const char *masked)
{
    for (const Bashism *bashism = BASHISMS; bashism < BASHISMS + G_N_ELEMENTS(BASHISMS);
         bashism++) {
        const char *found = strstr(masked, bashism->text);
        if (!found || (bashism->is_command && !starts_command(masked, found)))
            continue;
        int length = (int)strcspn(bashism->text, " ");
        crontab_report(line, PROBLEM_WARNING, (Word){command.start + (found - masked), length},
                       "%.*s is bash syntax, but this line runs under /bin/sh; %s, or set "
                       "SHELL=/bin/bash",
                       length, bashism->text, bashism->advice);
    }
}

/* Programs that only feed a pipe, and whose failure nobody needs to hear of. */
static bool is_plain_source(const char *command)
{
    static const char *const sources[] = {"echo", "printf", "cat", "yes",  "date",  "ls",
                                          "ps",   "df",     "du",  "find", "pgrep", NULL};
    Word word = word_at(command + strspn(command, " ({"));
    g_autofree char *path = g_strndup(word.start, word.length);
    g_autofree char *program = g_path_get_basename(path);
    return g_strv_contains(sources, program);
}

static void lint_pipe(const CrontabLine *line, Word command, const char *masked)
{
    if (find_in(command, "pipefail").length)
        return;
    const char *pipeline = masked;
    bool judged = false;
    for (const char *next = masked; *next; next++) {
        bool doubled = strchr("&|", *next) && next[1] == *next;
        if (*next == ';' || doubled) {
            next += doubled;
            pipeline = next + 1;
            judged = false;
        } else if (*next == '|' && !judged) {
            judged = true;
            if (is_plain_source(pipeline))
                continue;
            crontab_report(line, PROBLEM_WARNING, (Word){command.start + (next - masked), 1},
                           "a failure before this pipe goes unnoticed, since only the last command "
                           "decides the result; use SHELL=/bin/bash and \"set -o pipefail;\"");
            return;
        }
    }
}

/* What word processors and web pages make of plain characters. */
static void lint_pasted(const CrontabLine *line, Word command, const char *masked)
{
    static const struct {
        const char *text, *what;
    } pasted[] = {
        {NO_BREAK_SPACE, "a no-break space, which does not separate words for the shell"},
        {"\u201C", "a typographic quote, which the shell does not read as one"},
        {"\u2018", "a typographic quote, which the shell does not read as one"},
        {" \u2013", "a typographic dash, which does not start an option"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pasted); i++) {
        const char *found = strstr(masked, pasted[i].text);
        if (found)
            crontab_report(line, PROBLEM_WARNING,
                           (Word){command.start + (found - masked) + (*found == ' '), 1},
                           "this is %s", pasted[i].what);
    }
}

void crontab_lint_command(const CrontabLine *line, const CrontabEntry *entry, const char *shell)
{
    if (entry->input)
        crontab_report(line, PROBLEM_WARNING, (Word){entry->input - 1, 1},
                       "a bare %% ends the command, even inside quotes, and the rest becomes its "
                       "input; write \\%% for a percent sign");
    g_autofree char *masked = mask_command(entry->command);
    if (!entry->input && g_str_has_suffix(masked, " \\"))
        crontab_report(line, PROBLEM_WARNING,
                       (Word){entry->command.start + entry->command.length - 1, 1},
                       "a backslash does not continue a crontab's line");
    lint_pasted(line, entry->command, masked);
    if (!shell || g_str_has_suffix(shell, "/sh") || g_str_has_suffix(shell, "/dash"))
        lint_bashisms(line, entry->command, masked);
    lint_pipe(line, entry->command, masked);
}

bool crontab_lint_user_column(const CrontabLine *line, const CrontabEntry *entry, bool announced)
{
    static const char *const accounts[] = {"root",   "www-data", "nobody", "apache",
                                           "ubuntu", "ec2-user", "www",    NULL};
    Word first = word_at(entry->command.start), second = word_after(first);
    bool could_be_name = strspn(first.start, G_CSET_a_2_z G_CSET_DIGITS "_-") == first.length;
    if (!second.length || !(word_is_one_of(first, accounts) ||
                            (announced && could_be_name && strchr("/$[", *second.start))))
        return false;
    crontab_report(line, PROBLEM_WARNING, first,
                   "\"%.*s\" looks like a user but is run as the command; if this crontab has a "
                   "user column, give --system",
                   (int)first.length, first.start);
    return true;
}
