/* The commands that dump a PostgreSQL or MySQL database. No password is among their arguments,
 * which every account can read. */
#pragma once

#include "kinds/task.h"

typedef struct {
    GPtrArray *argv, *env; /* NULL-terminated */
} Dump;

/* For a command of the job that writes to the existing file at `path`. */
Dump *dump_new(const DeclaredConnection *declared, const Job *job, const char *path,
               GError **error);
void dump_free(Dump *dump);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dump, dump_free)

/* Whether a MySQL dump ends as a complete one does, and its server would take it back. */
bool dump_check_mysql(const char *path, GError **error);
