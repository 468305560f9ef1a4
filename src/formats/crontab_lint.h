/* Warnings about crontab lines that are valid but probably do not do what was meant. */
#pragma once

#include "formats/crontab_line.h"

void crontab_lint_variable(const CrontabLine *line, const CrontabVariable *variable);

/* Also for a schedule that does not parse, which a sixth field would explain. */
void crontab_lint_field_count(const CrontabLine *line, const CrontabEntry *entry);

/* `traits` are those of the entry's schedule, which is valid. */
void crontab_lint_schedule(const CrontabLine *line, const CrontabEntry *entry, unsigned traits);

/* `shell` is NULL for the default. */
void crontab_lint_command(const CrontabLine *line, const CrontabEntry *entry, const char *shell);

/* For a line read without a user column: warns and returns true if it plainly has one.
 * `announced` says that a legend above it has such a column. */
bool crontab_lint_user_column(const CrontabLine *line, const CrontabEntry *entry, bool announced);
