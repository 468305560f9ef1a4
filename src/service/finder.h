/* Reads the jobs of a long list of names, many in each query, while the turn goes on editing. */
#pragma once

#include "engine/turn.h"

typedef struct {
    Turn *turn;
    GPtrArray *names; /* all are added before the first is read; their text is borrowed */
    guint next;
    GHashTable *ahead; /* the records of the present batch that have not been taken */
    int64_t run_events;
} Finder;

Finder finder_start(Turn *turn);

/* With the names of a page from request_job_names, which must outlive it. */
Finder finder_of_page(Turn *turn, const json_t *page);

void finder_clear(Finder *finder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Finder, finder_clear)

/* The job of the next name, to be freed; or NULL if there is none. A name must not come twice. */
JobRecord *finder_next(Finder *finder);
