/* Telling a person how far long work has come. */
#pragma once

#include <stddef.h>

typedef struct Onlooker Onlooker;
struct Onlooker {
    /* `total` is 0 if it is not known. */
    void (*show)(Onlooker *progress, const char *activity, size_t done, size_t total);
};

/* `progress` is NULL if nobody is looking. */
static inline void progress_tell(Onlooker *progress, const char *activity, size_t done,
                                 size_t total)
{
    if (progress)
        progress->show(progress, activity, done, total);
}
