/* The `http` kind, whose calls all go on together on the node's loop. */
#pragma once

#include "kinds/kind.h"

/* Loads nothing until the first call. */
Requests *requests_new(struct event_base *loop);

/* Calls that are left are not ended. */
void requests_free(Requests *requests);

void requests_renew(Requests *requests, int64_t monotonic_us);

extern const Kind HTTP_KIND;
