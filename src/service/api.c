#include "service/api.h"

#include <string.h>

static const ApiError ERRORS[] = {
    {"unavailable", DULY_ERROR_UNAVAILABLE, 503},
    {"invalid", DULY_ERROR_INVALID, 400},
    {"unauthenticated", DULY_ERROR_UNAUTHENTICATED, 401},
    {"forbidden", DULY_ERROR_FORBIDDEN, 403},
    {"not_found", DULY_ERROR_NOT_FOUND, 404},
    {"conflict", DULY_ERROR_CONFLICT, 409},
    {"exists", DULY_ERROR_EXISTS, 409},
    {"stale", DULY_ERROR_STALE, 412},
    {"throttled", DULY_ERROR_THROTTLED, 429},
    {"busy", DULY_ERROR_BUSY, 503},
    {"stalled", DULY_ERROR_STALLED, 503},
};

static const ApiError *const UNAVAILABLE = &ERRORS[0], *const INVALID = &ERRORS[1];

const ApiError *api_error_of(const GError *error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ERRORS); i++)
        if (g_error_matches(error, DULY_ERROR, (int)ERRORS[i].code))
            return &ERRORS[i];
    return UNAVAILABLE;
}

const ApiError *api_error_of_status(int status)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ERRORS); i++)
        if (ERRORS[i].status == status)
            return &ERRORS[i];
    return INVALID;
}

const ApiError *api_error_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ERRORS); i++)
        if (g_strcmp0(ERRORS[i].name, name) == 0)
            return &ERRORS[i];
    return UNAVAILABLE;
}

const char *route_path(const char *route)
{
    return strchr(route, '/');
}

bool route_has_parameter(const char *route, const char *name)
{
    g_autofree char *mark = g_strdup_printf("{%s}", name);
    return strstr(route, mark);
}

bool route_has_body(const char *route)
{
    return g_str_has_prefix(route, "POST ") || g_str_has_prefix(route, "PUT ");
}

static const struct {
    int status;
    const char *title;
} TITLES[] = {
    {200, "OK"},
    {201, "Created"},
    {304, "Not Modified"},
    {400, "Bad Request"},
    {401, "Unauthorized"},
    {403, "Forbidden"},
    {404, "Not Found"},
    {405, "Method Not Allowed"},
    {409, "Conflict"},
    {412, "Precondition Failed"},
    {413, "Content Too Large"},
    {415, "Unsupported Media Type"},
    {417, "Expectation Failed"},
    {429, "Too Many Requests"},
    {501, "Not Implemented"},
};

const char *api_title_of(int status)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TITLES); i++)
        if (TITLES[i].status == status)
            return TITLES[i].title;
    return "Service Unavailable";
}
