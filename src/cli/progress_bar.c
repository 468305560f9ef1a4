#include "cli/progress_bar.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

/* So many take only a moment. */
#define MOST_JOBS_UNSHOWN 10000
#define JOBS_PER_DRAWING 1000

#define FULL_BAR "####################"
#define ERASE_LINE "\r\033[K"

static void draw(Onlooker *progress, const char *activity, size_t done, size_t total)
{
    if (MAX(done, total) <= MOST_JOBS_UNSHOWN || (done % JOBS_PER_DRAWING != 0 && done != total))
        return;
    ((ProgressBar *)progress)->is_drawn = true;
    size_t width = sizeof FULL_BAR - 1;
    if (total)
        fprintf(stderr, ERASE_LINE "%s [%-*.*s] %zu%%", activity, (int)width,
                (int)(width * done / total), FULL_BAR, 100 * done / total);
    else
        fprintf(stderr, ERASE_LINE "%s: %zu jobs", activity, done);
}

Onlooker *progress_bar_start(ProgressBar *bar)
{
    *bar = (ProgressBar){{draw}};
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 ? &bar->progress
                                                                             : NULL;
}

void progress_bar_erase(ProgressBar *bar)
{
    if (bar->is_drawn)
        fputs(ERASE_LINE, stderr);
}
