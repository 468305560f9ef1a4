#pragma once

#include <glib.h>

/* The thread has signals blocked: they are the host's, and SIGPIPE becomes an error. Those of its
 * own faults are not, or the kernel would pass over the host's crash reporter or runtime. */
GThread *thread_start(const char *name, GThreadFunc function, void *data, GError **error);
