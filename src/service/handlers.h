/* What is on offer, and the jobs that nothing present can run. */
#pragma once

#include "service/operation.h"

bool handlers_check_name(const char *name, GError **error);

/* Adds to an Offer's handlers. `description` may be NULL. */
bool handlers_offer(json_t *handlers, const char *name, const char *description, GError **error);

/* The names of the handlers on record, as the keys of an object. */
json_t *handlers_on_record(Turn *turn);

/* Warns if the text of a definition names a handler that is not among `offered`. */
void handlers_check(const json_t *offered, const char *job, const char *definition,
                    GPtrArray *problems);

/* {"count", "jobs": [{"job", "needs"}]} of the enabled jobs that nothing present can run. */
json_t *handlers_view_stranded(Turn *turn);

/* Appends a sentence for each lane in which runs wait for an application that is not there. */
void handlers_find_problems(Turn *turn, json_t *problems);
