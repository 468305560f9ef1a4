#include "formats/crontab_line.h"

#include "formats/conversion.h"

#include <string.h>

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, CRONTAB_BLANKS);
}

static const char *word_end(Word word)
{
    return word.start + word.length;
}

Word word_at(const char *text)
{
    const char *start = skip_blanks(text);
    return (Word){start, strcspn(start, CRONTAB_BLANKS)};
}

Word word_after(Word word)
{
    return word_at(word_end(word));
}

bool word_is(Word word, const char *text)
{
    return strlen(text) == word.length && memcmp(word.start, text, word.length) == 0;
}

bool word_is_one_of(Word word, const char *const *choices)
{
    while (*choices && !word_is(word, *choices))
        choices++;
    return *choices != NULL;
}

bool word_is_time_field(Word word)
{
    return word.length && strspn(word.start, "0123456789*?,-/") >= word.length &&
           !strchr(",-/", word.start[0]);
}

void crontab_report(const CrontabLine *line, Severity severity, Word place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    int column = conversion_width(line->text, place.start - line->text) + 1;
    job_set_builder_problem(line->builder, severity, line->number, column, "%s", valid)->width =
        MAX(conversion_width(place.start, place.length), 1);
}

static bool is_quote(char character)
{
    return character == '"' || character == '\'';
}

static void parse_value(const char *text, CrontabVariable *variable)
{
    variable->value = (Word){text, strlen(text)};
    if (!is_quote(*text)) {
        while (variable->value.length && strchr(CRONTAB_BLANKS, text[variable->value.length - 1]))
            variable->value.length--;
        return;
    }
    variable->quote = *text;
    const char *closing = strchr(text + 1, *text);
    variable->malformed = !closing || *skip_blanks(closing + 1);
    if (!variable->malformed)
        variable->value = (Word){text + 1, closing - text - 1};
}

bool crontab_parse_variable(const char *text, CrontabVariable *variable)
{
    text = skip_blanks(text);
    *variable = (CrontabVariable){.name = {text, strcspn(text, "=" CRONTAB_BLANKS)}};
    const char *rest = word_end(variable->name);
    if (is_quote(*text)) {
        variable->name = (Word){text + 1, strcspn(text + 1, (char[]){*text, '=', 0})};
        if (*word_end(variable->name) != *text)
            return false;
        rest = word_end(variable->name) + 1;
    }
    rest = skip_blanks(rest);
    if (!variable->name.length || *rest != '=')
        return false;
    parse_value(skip_blanks(rest + 1), variable);
    return true;
}

static void split_at_percent(const char *text, CrontabEntry *entry)
{
    const char *next = text;
    while (*next && *next != '%')
        next += next[0] == '\\' && next[1] ? 2 : 1;
    entry->command = (Word){text, next - text};
    entry->input = *next ? next + 1 : NULL;
}

CrontabEntry crontab_parse_entry(const char *text, bool has_user)
{
    /* In cronie a leading dash only keeps the job out of syslog. */
    text = skip_blanks(text);
    Word word = word_at(text + (*text == '-'));

    CrontabEntry entry = {.field_count = FIELD_COUNT};
    if (*word.start == '@')
        entry.field_count = word_is(word, "@every") ? 2 : 1;
    for (int i = 0; i < entry.field_count; i++, word = word_after(word))
        entry.fields[i] = word;

    const char *command = word.start;
    entry.user = (Word){word.start, has_user ? word.length : 0};
    if (has_user) {
        /* cron takes one blank after the user, and leaves any others to the shell. */
        command = word_end(word) + (*word_end(word) != '\0');
        word = word_after(word);
    }
    entry.mails_only_failure = word_is(word, "-n");
    split_at_percent(entry.mails_only_failure ? word_after(word).start : command, &entry);
    return entry;
}

char *crontab_entry_schedule(const CrontabEntry *entry)
{
    GString *schedule = g_string_new(NULL);
    for (int i = 0; i < entry->field_count && entry->fields[i].length; i++) {
        g_string_append(schedule, i ? " " : "");
        g_string_append_len(schedule, entry->fields[i].start, entry->fields[i].length);
    }
    return g_string_free(schedule, false);
}

static const char *position_in_line(const CrontabEntry *entry, size_t offset)
{
    const Word *field = entry->fields;
    for (; offset > field->length && field < entry->fields + entry->field_count - 1; field++)
        offset -= field->length + 1;
    return field->start + MIN(offset, field->length);
}

Word crontab_entry_place(const CrontabEntry *entry, TextSpan in_schedule)
{
    size_t end = in_schedule.length ? in_schedule.offset + in_schedule.length : SIZE_MAX;
    const char *start = position_in_line(entry, in_schedule.offset);
    return (Word){start, position_in_line(entry, end) - start};
}

char *crontab_entry_command(const CrontabEntry *entry)
{
    GString *command = g_string_sized_new(entry->command.length);
    for (const char *next = entry->command.start; next < word_end(entry->command); next++) {
        next += next[0] == '\\' && (next[1] == '%' || next[1] == '\\');
        g_string_append_c(command, *next);
    }
    return g_string_free(command, false);
}

/* Unlike the command, the input keeps a doubled backslash. */
char *crontab_entry_input(const CrontabEntry *entry)
{
    GString *input = g_string_new(NULL);
    for (const char *next = entry->input; next && *next; next++) {
        if (next[0] == '\\' && next[1] == '%')
            g_string_append_c(input, *++next);
        else
            g_string_append_c(input, *next == '%' ? '\n' : *next);
    }
    if (input->len && input->str[input->len - 1] != '\n')
        g_string_append_c(input, '\n');
    return g_string_free(input, false);
}

bool crontab_looks_like_entry(const char *text)
{
    static const char *const macros[] = {"@reboot", "@yearly",   "@annually", "@monthly", "@weekly",
                                         "@daily",  "@midnight", "@hourly",   "@every",   NULL};
    Word first = word_at(text);
    Word second = word_after(first);
    return word_is_one_of(first, macros) ||
           (word_is_time_field(first) && word_is_time_field(second) &&
            word_is_time_field(word_after(second)));
}
