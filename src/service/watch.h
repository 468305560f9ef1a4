/* Keeps the store in step with the files that a service was given. */
#pragma once

#include "service/files.h"
#include "service/node.h"

/* Gets what files_apply returned for one file, or the failure of the store. */
typedef void (*WatchReport)(void *context, const char *path, const json_t *result,
                            const GError *error);

typedef struct Watch Watch;

/* Notes how the files are now, so call it before they are first applied. Borrows all. */
Watch *watch_new(Node *node, Service *service, const char *const *paths,
                 const ApplyOptions *options, WatchReport report, void *context);
void watch_free(Watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watch, watch_free)

/* Applies every file again, changed or not. */
void watch_reload(Watch *watch);
