#include "formats/crontab.h"

#include "formats/conversion.h"
#include "formats/crontab_comment.h"
#include "formats/crontab_lint.h"
#include "formats/crontab_mail.h"
#include "formats/crontab_name.h"

#include <string.h>

typedef struct {
    CrontabLine line;
    bool has_user_column;
    bool user_column_announced, user_column_reported;
    GString *description;
    json_t *variables; /* those above the line */
    char *recipients;  /* of the last MAILTO; see crontab_mail_recipients */
    size_t variable_bytes, copied_bytes;
    GHashTable *name_counts;
} Reader;

/* Copies the line at `*text` into `line` and moves on. False at the end. */
static bool next_line(const char **text, GString *line)
{
    if (!**text)
        return false;
    const char *end = strchrnul(*text, '\n');
    g_string_append_len(g_string_truncate(line, 0), *text, end - *text);
    *text = end + (*end != '\0');
    return true;
}

static bool starts_another_format(Word first)
{
    return strchr("{[<", *first.start) || word_is(first, "---") ||
           first.start[first.length - 1] == ':';
}

bool crontab_recognise(const char *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    bool has_typical_comment = false;
    while (next_line(&text, line)) {
        Word first = word_at(line->str);
        CrontabVariable variable;
        if (!first.length || *first.start == '#')
            has_typical_comment = has_typical_comment || crontab_comment_is_typical(line->str);
        else if (starts_another_format(first))
            return false;
        else if (strchr("@*" G_CSET_DIGITS, *first.start) ||
                 crontab_parse_variable(line->str, &variable))
            return true;
    }
    return has_typical_comment;
}

/* Pasted text brings characters that look like a space or like nothing. They are reported if they
 * stand before `end`, where they cannot be meant. */
static bool check_visible(const CrontabLine *line, const char *end)
{
    for (const char *next = line->text; next < end; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        if (strchr(CRONTAB_BLANKS, *next) || g_unichar_isgraph(character))
            continue;
        crontab_report(line, PROBLEM_ERROR, (Word){next, 1}, "U+%04X here is %s", character,
                       g_unichar_isspace(character)
                           ? "a special space, such as a no-break space; type an ordinary one"
                           : "an invisible character, such as a colour code; remove it");
        return false;
    }
    return true;
}

/* NULL if it is not set or is empty. */
static const char *setting(const Reader *reader, const char *name)
{
    const char *value = json_member_text(reader->variables, name);
    return value && *value ? value : NULL;
}

/* Says what is special about a variable, and whether it is to be set. */
static bool accept_variable(const Reader *reader, const CrontabVariable *variable,
                            const char *value)
{
    const CrontabLine *line = &reader->line;
    g_autoptr(GError) error = NULL;
    if (word_is(variable->name, "CRON_TZ") && *value &&
        !zones_get(job_set_builder_source(line->builder)->context.zones, value, &error)) {
        crontab_report(line, PROBLEM_ERROR, variable->value, "%s", error->message);
        return false;
    }
    if (word_is(variable->name, "LOGNAME")) {
        crontab_report(line, PROBLEM_WARNING, variable->name,
                       "a crontab cannot set LOGNAME, so this line has no effect");
        return false;
    }
    if (word_is(variable->name, "TZ") && g_strcmp0(setting(reader, "CRON_TZ"), value) != 0)
        crontab_report(line, PROBLEM_NOTE, variable->name,
                       "TZ only reaches the commands; CRON_TZ sets the zone of the schedules");
    if (word_is(variable->name, "RANDOM_DELAY"))
        crontab_report(line, PROBLEM_WARNING, variable->name,
                       "RANDOM_DELAY is not carried over; a job file has `jitter` for it");
    return true;
}

static void read_variable(Reader *reader, const CrontabVariable *variable)
{
    if (!check_visible(&reader->line, variable->value.start))
        return;
    if (variable->malformed) {
        crontab_report(&reader->line, PROBLEM_ERROR, variable->value,
                       "a value that starts with %c must end at the next %c", variable->quote,
                       variable->quote);
        return;
    }
    g_autofree char *name = g_strndup(variable->name.start, variable->name.length);
    g_autofree char *value = g_strndup(variable->value.start, variable->value.length);
    if (!accept_variable(reader, variable, value))
        return;
    crontab_lint_variable(&reader->line, variable);
    if (g_str_equal(name, "MAILTO")) {
        g_free(reader->recipients);
        reader->recipients = crontab_mail_recipients(&reader->line, variable->value, value);
    }

    const char *replaced = json_member_text(reader->variables, name);
    if (!replaced && json_object_size(reader->variables) == JOB_MAX_ITEMS) {
        crontab_report(&reader->line, PROBLEM_ERROR, variable->name,
                       "a crontab may set at most %d variables", JOB_MAX_ITEMS);
        return;
    }
    reader->variable_bytes += strlen(value) + (replaced ? 0 : strlen(name) + sizeof "\"\":\"\"");
    reader->variable_bytes -= replaced ? strlen(replaced) : 0;
    json_object_set_new(reader->variables, name, json_string(value));
}

/* Reports the first column that the line lacks. */
static bool check_columns(const Reader *reader, const CrontabEntry *entry)
{
    const CrontabLine *line = &reader->line;
    Word first = entry->fields[0], end = {strchr(line->text, '\0'), 0};
    if (word_is(first, "export"))
        crontab_report(line, PROBLEM_ERROR, first,
                       "a crontab sets a variable as NAME=value, without \"export\"");
    else if (!first.length || !strchr("@*" G_CSET_DIGITS, *first.start))
        crontab_report(line, PROBLEM_ERROR, first,
                       "a line starts with a minute (0-59), a macro such as @daily, NAME=value, "
                       "or # for a comment");
    else if (!entry->fields[entry->field_count - 1].length)
        crontab_report(line, PROBLEM_ERROR, end, "the line ends early; it needs %s and a command",
                       *first.start == '@' ? "a period" : "five time fields");
    else if (entry->user.length && strcspn(entry->user.start, "/=$~[(") < entry->user.length)
        crontab_report(line, PROBLEM_ERROR, entry->user,
                       "a system crontab names a user here, before the command");
    else if (strspn(entry->command.start, CRONTAB_BLANKS) >= entry->command.length)
        crontab_report(line, PROBLEM_ERROR, end, "a command must follow the %s",
                       entry->user.length ? "user" : "schedule");
    else
        return true;
    return false;
}

static json_t *notify_of(const Reader *reader, const CrontabEntry *entry)
{
    const char *recipients = reader->recipients;
    if (recipients && !*recipients)
        return json_pack("{ss}", "when", "never");
    if (!recipients && !entry->mails_only_failure)
        return NULL;
    return json_pack("{ss ss*}", "when", entry->mails_only_failure ? "failure" : "output", "email",
                     recipients);
}

static char *unique_name(Reader *reader, const char *name)
{
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(reader->name_counts, name)) + 1;
    g_hash_table_insert(reader->name_counts, g_strdup(name), GSIZE_TO_POINTER(count));
    return count == 1 ? g_strdup(name) : g_strdup_printf("%s-%zu", name, count);
}

static void add_job(Reader *reader, const CrontabEntry *entry, const char *schedule, bool parked)
{
    g_autofree char *user = g_strndup(entry->user.start, entry->user.length);
    g_autofree char *command = crontab_entry_command(entry);
    g_autofree char *input = crontab_entry_input(entry);

    g_autoptr(json_t) job =
        json_pack("{ss ss ss so* sO*}", "command", command, "overlap", "allow", "dir", "~",
                  "notify", notify_of(reader, entry), "env",
                  json_object_size(reader->variables) ? reader->variables : NULL);
    conversion_set_text(job, "description", reader->description->str);
    conversion_set_text(job, "schedule", parked ? NULL : schedule);
    conversion_set_text(job, "timezone", setting(reader, "CRON_TZ"));
    conversion_set_text(job, "user", user);
    conversion_set_text(job, "stdin", input);
    conversion_set_text(job, "shell", setting(reader, "SHELL"));
    conversion_set_text(job, "dir", setting(reader, "HOME"));

    g_autofree char *content_name = crontab_job_name(schedule, user, command, input);
    g_autofree char *name = unique_name(reader, content_name);
    job_set_builder_add(reader->line.builder, name, job, reader->line.number);
    reader->copied_bytes += reader->variable_bytes;
}

static void read_entry(Reader *reader)
{
    const CrontabLine *line = &reader->line;
    CrontabEntry entry = crontab_parse_entry(line->text, reader->has_user_column);
    if (!check_visible(line, entry.command.start) || !check_columns(reader, &entry))
        return;
    crontab_lint_field_count(line, &entry);

    g_autofree char *text = crontab_entry_schedule(&entry);
    g_autoptr(GError) error = NULL;
    TextSpan culprit = {0};
    g_autoptr(Schedule) schedule =
        conversion_parse_schedule(line->builder, text, DIALECT_CRON, &culprit, &error);
    if (!schedule) {
        crontab_report(line, PROBLEM_ERROR, crontab_entry_place(&entry, culprit), "%s",
                       error->message);
        return;
    }

    bool parked = schedule_traits(schedule) & SCHEDULE_IMPOSSIBLE;
    if (parked)
        crontab_report(line, PROBLEM_NOTE, crontab_entry_place(&entry, (TextSpan){0}),
                       "no date matches, so this job has no schedule and runs only when asked");
    else
        crontab_lint_schedule(line, &entry, schedule_traits(schedule));
    if (!reader->has_user_column && !reader->user_column_reported)
        reader->user_column_reported =
            crontab_lint_user_column(line, &entry, reader->user_column_announced);
    crontab_lint_command(line, &entry, setting(reader, "SHELL"));
    add_job(reader, &entry, text, parked);
}

static void read_active_line(Reader *reader, size_t length)
{
    const CrontabLine *line = &reader->line;
    CrontabVariable variable;
    const char *fault = NULL;
    if (length > CRONTAB_MAX_LINE_BYTES)
        job_set_builder_problem(line->builder, PROBLEM_ERROR, line->number, 0,
                                "the line is longer than %d KiB", CRONTAB_MAX_LINE_BYTES / 1024);
    else if (!g_utf8_validate(line->text, -1, &fault))
        crontab_report(line, PROBLEM_ERROR, (Word){fault, 1},
                       "byte 0x%02X is not UTF-8; save the file in that encoding", (guchar)*fault);
    else if (crontab_parse_variable(line->text, &variable))
        read_variable(reader, &variable);
    else
        read_entry(reader);
}

static void read_comment(Reader *reader, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, NO_BREAK_SPACE, -1);
    g_autofree char *comment = g_strjoinv(" ", parts);
    crontab_comment_describe(comment, reader->description);
    reader->user_column_announced |= crontab_comment_announces_user(comment);
}

static void read_line(Reader *reader, const GString *text)
{
    reader->line.text = text->str;
    reader->line.number++;
    Word first = word_at(text->str);
    if (*first.start == '#') {
        if (text->len <= CRONTAB_MAX_LINE_BYTES)
            read_comment(reader, text->str);
        return;
    }
    if (first.length)
        read_active_line(reader, text->len);
    g_string_truncate(reader->description, 0);
}

static bool has_user_column(const JobSource *source)
{
    g_autofree char *file = g_path_get_basename(source->path);
    g_autofree char *folder = g_canonicalize_filename(source->folder, "/");
    return source->system || g_str_has_suffix(folder, "/cron.d") ||
           (g_str_equal(folder, "/etc") && g_str_equal(file, "crontab"));
}

void crontab_read(JobSetBuilder *builder, const char *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) description = g_string_new(NULL);
    g_autoptr(json_t) variables = json_object();
    g_autoptr(GHashTable) name_counts =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {.line.builder = builder,
                     .has_user_column = has_user_column(job_set_builder_source(builder)),
                     .description = description,
                     .variables = variables,
                     .name_counts = name_counts};

    while (reader.copied_bytes <= CRONTAB_MAX_COPIED_BYTES && !job_set_builder_is_full(builder) &&
           next_line(&text, line))
        read_line(&reader, line);
    g_free(reader.recipients);
    if (reader.copied_bytes > CRONTAB_MAX_COPIED_BYTES)
        job_set_builder_problem(builder, PROBLEM_ERROR, reader.line.number, 0,
                                "the variables, copied into each job, come to more than %d MiB",
                                CRONTAB_MAX_COPIED_BYTES >> 20);
}
