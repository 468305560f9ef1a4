/* The OpenAPI document, made from the table of operations. */
#include "service/api.h"
#include "service/operations.h"

static json_t *object_schema(const Parameter *parameters, const char *route);

static json_t *list_of(json_t *items)
{
    return json_pack("{ss so}", "type", "array", "items", items);
}

static json_t *schema_of(const Parameter *parameter)
{
    json_t *object = NULL;
    switch (parameter->type) {
    case PARAMETER_COUNT:
        return json_pack("{ss si}", "type", "integer", "minimum", 0);
    case PARAMETER_FLAG:
        return json_pack("{ss}", "type", "boolean");
    case PARAMETER_TEXTS:
        return list_of(json_pack("{ss}", "type", "string"));
    case PARAMETER_OBJECT:
    case PARAMETER_OBJECTS:
        object = parameter->members ? object_schema(parameter->members, "")
                                    : json_pack("{ss}", "type", "object");
        return parameter->type == PARAMETER_OBJECTS ? list_of(object) : object;
    default:
        return json_pack("{ss}", "type", "string");
    }
}

/* Of the parameters that are not in the route's path. */
static json_t *object_schema(const Parameter *parameters, const char *route)
{
    json_t *properties = json_object(), *required = json_array();
    for (const Parameter *parameter = parameters; parameter && parameter->name; parameter++) {
        if (route_has_parameter(route, parameter->name))
            continue;
        json_t *schema = schema_of(parameter);
        json_object_set_new(schema, "description", json_string(parameter->help));
        json_object_set_new(properties, parameter->name, schema);
        if (parameter->is_required)
            json_array_append_new(required, json_string(parameter->name));
    }
    return json_pack("{ss so so sb}", "type", "object", "properties", properties, "required",
                     required, "additionalProperties", false);
}

static json_t *url_parameters(const Operation *operation, const char *route)
{
    json_t *list = json_array();
    for (const Parameter *parameter = operation->parameters; parameter && parameter->name;
         parameter++) {
        bool is_in_path = route_has_parameter(route, parameter->name);
        if (!is_in_path && route_has_body(route))
            continue;
        json_t *schema = is_in_path && parameter->type == PARAMETER_TEXTS
                             ? json_pack("{ss}", "type", "string")
                             : schema_of(parameter);
        json_array_append_new(
            list, json_pack("{ss ss ss sb so}", "name", parameter->name, "in",
                            is_in_path ? "path" : "query", "description", parameter->help,
                            "required", is_in_path || parameter->is_required, "schema", schema));
    }
    return list;
}

static json_t *request_body(const Operation *operation, const char *route)
{
    g_autoptr(json_t) schema = object_schema(operation->parameters, route);
    if (!route_has_body(route) || json_object_size(json_object_get(schema, "properties")) == 0)
        return NULL;
    return json_pack("{sb s{s{sO}}}", "required",
                     json_array_size(json_object_get(schema, "required")) > 0, "content",
                     "application/json", "schema", schema);
}

static json_t *describe_route(const Operation *operation, size_t number)
{
    const char *route = operation->routes[number];
    json_t *id =
        number ? json_sprintf("%s.%zu", operation->name, number + 1) : json_string(operation->name);
    json_t *responses =
        json_pack("{s{ss s{s{}}} s{ss}}", operation->creates ? "201" : "200", "description", "Done",
                  "content", operation->media_type ? operation->media_type : "application/json",
                  "default", "$ref", "#/components/responses/problem");
    return json_pack("{so ss s[s#] ss so so* so so*}", "operationId", id, "summary",
                     operation->summary, "tags", operation->name,
                     (int)strcspn(operation->name, "."), "x-role", ROLE_NAMES[operation->role],
                     "parameters", url_parameters(operation, route), "requestBody",
                     request_body(operation, route), "responses", responses, "security",
                     operation->role == ROLE_PUBLIC ? json_array() : NULL);
}

static void add_route(json_t *paths, const Operation *operation, size_t number)
{
    const char *route = operation->routes[number];
    g_autofree char *path =
        g_strconcat(operation->is_hook ? "" : API_ROOT, route_path(route), NULL);
    g_autofree char *method = g_ascii_strdown(route, (gssize)strcspn(route, " "));
    if (!json_object_get(paths, path))
        json_object_set_new(paths, path, json_object());
    json_object_set_new(json_object_get(paths, path), g_str_equal(method, "any") ? "post" : method,
                        describe_route(operation, number));
}

static json_t *components(void)
{
    const Parameter *problem =
        TAKES({"title", PARAMETER_TEXT, "The status, in words", REQUIRED},
              {"status", PARAMETER_COUNT, "The HTTP status", REQUIRED},
              {"code", PARAMETER_TEXT, "The kind of problem, for programs", REQUIRED},
              {"detail", PARAMETER_TEXT, "What is wrong, for people", REQUIRED});
    return json_pack("{s{s{ss ss} s{ss ss ss}} s{s{ss s{s{so}}}}}", "securitySchemes", "token",
                     "type", "http", "scheme", "bearer", "session", "type", "apiKey", "in",
                     "cookie", "name", "duly_session", "responses", "problem", "description",
                     "Refused, or failed", "content", "application/problem+json", "schema",
                     object_schema(problem, ""));
}

json_t *api_describe(const Request *request, GError **error G_GNUC_UNUSED)
{
    json_t *paths = json_object();
    for (const Operation *operation = OPERATIONS; operation->name; operation++)
        for (size_t i = 0; i < OPERATION_MAX_ROUTES && operation->routes[i]; i++)
            add_route(paths, operation, i);
    g_autofree char *url = request_public_url(request);
    return json_pack("{ss s{ss ss} s[{ss}] s[{s[]}{s[]}] so so}", "openapi", "3.1.0", "info",
                     "title", "Duly", "version", DULY_VERSION, "servers", "url", url, "security",
                     "token", "session", "paths", paths, "components", components());
}
