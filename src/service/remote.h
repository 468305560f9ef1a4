/* Operations on a store that is behind a service's API. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef struct RemoteStore RemoteStore;

/* `url` is where the service is reached, with its prefix if it has one. `authority_path` names the
 * certificates to trust instead of the system's, or is NULL. */
RemoteStore *remote_new(const char *url, const char *token, const char *authority_path,
                        GError **error);
void remote_free(RemoteStore *remote);

json_t *remote_call(RemoteStore *remote, const char *name, const json_t *input, GError **error);
