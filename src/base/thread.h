#pragma once

#include <glib.h>

/* The thread has all signals blocked: they are the host's, and SIGPIPE becomes an error. */
GThread *thread_start(const char *name, GThreadFunc function, void *data, GError **error);
