/* What a reply says of its run. */
#pragma once

#include "engine/call.h"
#include "kinds/http/client.h"

/* Reports the members of the JSON object `duly`, if the body has one. Fails if it seems to have one
 * that cannot be read, since a lost cursor would pass for work that is complete. */
bool reply_report(Call *call, const HttpReply *reply, GError **error);

/* "HTTP 503", and the start of the body if that is plain text or JSON. */
char *reply_describe(const Call *call, const HttpReply *reply);
