/* Whether rolling back would undo a script, so that it may have a dry run. */
#pragma once

#include "kinds/database/scanner.h"

/* Fails with the reason if it would not. `statements` are SqlStatements, none of which has run. */
bool rehearsal_check(Connection *connection, const GArray *statements, GError **error);

/* Rolls back, and fails if the server says that something has stayed. */
bool rehearsal_end(Connection *connection, const GArray *statements, GError **error);
