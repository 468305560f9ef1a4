/* The headers of an `http` job's request. */
#pragma once

#include "engine/call.h"

/* Lines for HttpRequest.headers; or NULL if a secret cannot stand in one. `token` is OAuth2's, or
 * NULL. Away from the job's own origin, nothing goes along that could be a credential. */
GPtrArray *headers_for_call(Call *call, const char *token, bool is_own_origin, bool has_body,
                            GError **error);
