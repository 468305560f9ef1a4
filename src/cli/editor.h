/* Editing a job's definition in the user's editor. */
#pragma once

#include "cli/cli.h"

/* The text being edited, in a file that is kept unless editor_discard is called. */
typedef struct {
    char *path;
} Draft;

/* Lets the user edit `definition` as a job file, until it is valid or they give up. Returns the new
 * definition, or NULL after printing why there is none. */
json_t *editor_edit(Cli *cli, Draft *draft, const char *name, const json_t *definition);

/* Removes the draft's file, once what it says has been saved. */
void editor_discard(Draft *draft);

/* Says where the draft is, if it still exists. */
void draft_clear(Draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)
