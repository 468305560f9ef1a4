/* What the API's server, its client and its OpenAPI document agree on. */
#pragma once

#include "base/error.h"

#define API_ROOT "/api/v1"
#define API_MAX_BODY_MIB 32
#define API_MAX_BODY_BYTES ((long)API_MAX_BODY_MIB << 20)

/* An error as it travels: `name` is a problem's "code". */
typedef struct {
    const char *name;
    DulyErrorCode code;
    int status;
} ApiError;

/* None of these returns NULL. */
const ApiError *api_error_of(const GError *error);
const ApiError *api_error_of_status(int status);
const ApiError *api_error_named(const char *name);

/* "/jobs" of "GET /jobs". */
const char *route_path(const char *route);
bool route_has_parameter(const char *route, const char *name);

/* Whether the parameters that are not in its path go in a body, rather than the query. */
bool route_has_body(const char *route);

/* An HTTP status in words. */
const char *api_title_of(int status);
