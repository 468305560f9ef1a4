/* What an apply changes, for people. */
#pragma once

#include "base/json.h"

/* Prints one of jobs.apply's "changes", key by key if it has "before" and "after". */
void difference_print(const json_t *change);
