/* The log of a service or a tick, on standard error. A thread writes it, so that a slow reader
 * never holds up scheduling; lines that do not fit in its buffer are dropped and counted. */
#pragma once

#include "model/run.h"

typedef struct Journal Journal;

/* With `json`, each line is an object. A `quiet` journal has only failures and trouble. */
Journal *journal_new(bool json, bool quiet);

/* Writes what is left, for as long as the reader takes it. */
void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

void journal_say(Journal *journal, const char *format, ...) G_GNUC_PRINTF(2, 3);
void journal_warn(Journal *journal, const char *format, ...) G_GNUC_PRINTF(2, 3);
void journal_run(Journal *journal, const Run *run);

/* Takes the JobRecords of all jobs that cannot be used, and tells what is new since the last call.
 * For one thread only. */
void journal_unusable(Journal *journal, const GPtrArray *records);
