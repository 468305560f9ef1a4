/* A precondition that is a query. */
#pragma once

#include "kinds/task.h"

/* A TaskFunction, which fails unless the precondition holds. */
bool precondition_ask(Task *task, GError **error);

/* What the query gave instead, for a task that failed so; NULL if it could not ask. */
const char *precondition_finding(const Outcome *outcome);
