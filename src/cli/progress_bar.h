/* A line on standard error that shows how far work on very many jobs has come. */
#pragma once

#include "base/progress.h"

#include <stdbool.h>

typedef struct {
    Onlooker progress;
    bool is_drawn;
} ProgressBar;

/* NULL unless standard error is a terminal that can redraw a line. */
Onlooker *progress_bar_start(ProgressBar *bar);

void progress_bar_erase(ProgressBar *bar);
