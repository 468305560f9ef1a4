/* Putting on record who changed or triggered what, in the turn in which it happens. */
#pragma once

#include "engine/turn.h"

/* Each does nothing in a turn without an actor: what the scheduler does by itself is in the runs.
 */

/* `job` may be NULL. Takes `details`, which may be NULL, and must never hold a secret. */
void audit_note(Turn *turn, const char *action, const char *job, json_t *details);

/* A job went from one definition to another; 0 is none. */
void audit_note_definition(Turn *turn, const char *job, int64_t before_id, int64_t after_id);
