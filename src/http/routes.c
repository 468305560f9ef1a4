#include "http/routes.h"

#include "http/reply.h"
#include "service/api.h"

/* Both are at a slash or their end. With `values`, gives it each parameter, still escaped. */
static bool match(const char *pattern, const char *path, json_t *values)
{
    while (*pattern == '/' && *path == '/') {
        size_t wanted = strcspn(++pattern, "/"), given = strcspn(++path, "/");
        if (*pattern == '{' ? given == 0 : wanted != given || memcmp(pattern, path, given) != 0)
            return false;
        if (*pattern == '{' && values)
            json_object_setn_new(values, pattern + 1, wanted - 2,
                                 json_stringn_nocheck(path, given));
        pattern += wanted;
        path += given;
    }
    return !*pattern && !*path;
}

static bool has_method(const char *route, const char *method)
{
    size_t size = strcspn(route, " ");
    return g_str_has_prefix(route, "ANY ") || (strncmp(route, method, size) == 0 && !method[size]);
}

static bool take(Exchange *exchange, const Operation *operation, const char *pattern,
                 const char *path)
{
    exchange->operation = operation;
    exchange->input = json_object();
    match(pattern, path, exchange->input);
    return true;
}

bool routes_find(Exchange *exchange, const char *path)
{
    const char *method = exchange_only_reads(exchange) ? "GET" : exchange->method;
    const char *in_api = g_str_has_prefix(path, API_ROOT) ? path + strlen(API_ROOT) : "";
    g_autoptr(GString) others = g_string_new(NULL);
    for (const Operation *operation = OPERATIONS; operation->name; operation++) {
        const char *rest = operation->is_hook ? path : in_api;
        for (size_t i = 0; i < OPERATION_MAX_ROUTES && operation->routes[i]; i++) {
            const char *route = operation->routes[i];
            if (!match(route_path(route), rest, NULL))
                continue;
            if (has_method(route, method))
                return take(exchange, operation, route_path(route), rest);
            g_string_append_printf(others, "%s%.*s", others->len ? ", " : "",
                                   (int)strcspn(route, " "), route);
        }
    }
    if (others->len == 0)
        return reply_refuse(exchange, STATUS_NOT_FOUND,
                            "there is no such path; " API_ROOT "/openapi.json lists them");
    exchange_set_header(exchange, "Allow", others->str);
    return reply_refuse(exchange, STATUS_WRONG_METHOD, "this path takes %s", others->str);
}
