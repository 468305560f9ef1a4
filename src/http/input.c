#include "http/input.h"

#include "http/bounds.h"
#include "http/reply.h"

#include <event2/buffer.h>

static bool put(Exchange *exchange, const char *name, json_t *value)
{
    g_autoptr(json_t) taken = value;
    const json_t *earlier = json_object_get(exchange->input, name);
    if (earlier && !json_equal(earlier, taken))
        return reply_refuse(exchange, STATUS_BAD_REQUEST, "`%.80s` is given twice", name);
    json_object_set(exchange->input, name, taken);
    return true;
}

/* Text that does not fit the type stays text, which the check of parameters then refuses. */
static json_t *typed(const Parameter *parameter, const char *text)
{
    int64_t count;
    ParameterType type = parameter ? parameter->type : PARAMETER_TEXT;
    if (type == PARAMETER_COUNT && g_ascii_string_to_signed(text, 10, 0, INT64_MAX, &count, NULL))
        return json_integer(count);
    if (type == PARAMETER_FLAG && (g_str_equal(text, "true") || g_str_equal(text, "false")))
        return json_boolean(*text == 't');
    return type == PARAMETER_TEXTS ? json_pack("[s]", text) : json_string(text);
}

static char *unescape(Exchange *exchange, const char *escaped)
{
    char *text = g_uri_unescape_string(escaped, NULL);
    if (text && g_utf8_validate(text, -1, NULL))
        return text;
    g_free(text);
    reply_refuse(exchange, STATUS_BAD_REQUEST, "the URL must be UTF-8, with %% before hex digits");
    return NULL;
}

static bool read_path(Exchange *exchange, json_t *escaped)
{
    const char *name;
    json_t *value;
    json_object_foreach(escaped, name, value) {
        g_autofree char *text = unescape(exchange, json_string_value(value));
        if (!text)
            return false;
        put(exchange, name, typed(parameters_find(exchange->operation->parameters, name), text));
    }
    return true;
}

/* A list is given by repeating its name, or with commas. */
static void add_to_list(json_t *lists, const char *name, const char *text)
{
    if (!json_object_get(lists, name))
        json_object_set_new(lists, name, json_array());
    g_auto(GStrv) items = g_strsplit(*text ? text : ",", ",", -1);
    for (char **item = items; *item; item++)
        json_array_append_new(json_object_get(lists, name), json_string(*item));
}

static bool read_pair(Exchange *exchange, char *pair, json_t *lists)
{
    char *sign = strchr(g_strdelimit(pair, "+", ' '), '=');
    if (sign)
        *sign = '\0';
    g_autofree char *name = unescape(exchange, pair);
    g_autofree char *text = name ? unescape(exchange, sign ? sign + 1 : "") : NULL;
    if (!text)
        return false;
    const Parameter *parameter = parameters_find(exchange->operation->parameters, name);
    if (parameter && parameter->type == PARAMETER_TEXTS) {
        add_to_list(lists, name, text);
        return true;
    }
    return (!parameter && exchange->operation->is_hook) ||
           put(exchange, name, typed(parameter, text));
}

static bool put_members(Exchange *exchange, json_t *object)
{
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value)
        if (!put(exchange, name, json_incref(value)))
            return false;
    return true;
}

static bool read_query(Exchange *exchange)
{
    const char *query = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(exchange->request));
    g_auto(GStrv) pairs = g_strsplit(query ? query : "", "&", -1);
    g_autoptr(json_t) lists = json_object();
    for (char **pair = pairs; *pair; pair++)
        if (**pair && !read_pair(exchange, *pair, lists))
            return false;
    return put_members(exchange, lists);
}

static bool is_too_deep(const char *text, size_t size)
{
    int depth = 0;
    bool is_in_string = false;
    for (size_t i = 0; i < size && depth <= HTTP_MAX_NESTING; i++) {
        is_in_string ^= text[i] == '"';
        if (is_in_string)
            i += text[i] == '\\';
        else
            depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
    }
    return depth > HTTP_MAX_NESTING;
}

static bool check_body(Exchange *exchange, size_t size)
{
    static const char wanted[] = "application/json";
    const char *type = exchange_header(exchange, "Content-Type");
    if (exchange_only_reads(exchange))
        return reply_refuse(exchange, STATUS_BAD_REQUEST, "a GET takes a query, not a body");
    if (exchange->operation->role == ROLE_PUBLIC && size > HTTP_MAX_PUBLIC_BODY_BYTES)
        return reply_refuse(exchange, STATUS_TOO_LARGE, "this body may have %d bytes",
                            HTTP_MAX_PUBLIC_BODY_BYTES);
    return (type && strcspn(type, "; ") == strlen(wanted) &&
            g_ascii_strncasecmp(type, wanted, strlen(wanted)) == 0) ||
           reply_refuse(exchange, STATUS_WRONG_TYPE, "a body needs Content-Type: %s", wanted);
}

static bool read_body(Exchange *exchange)
{
    struct evbuffer *buffer = evhttp_request_get_input_buffer(exchange->request);
    size_t size = evbuffer_get_length(buffer);
    if (size == 0 || exchange->operation->is_hook)
        return true;
    if (!check_body(exchange, size))
        return false;
    const char *text = (const char *)evbuffer_pullup(buffer, -1);
    if (is_too_deep(text, size))
        return reply_refuse(exchange, STATUS_BAD_REQUEST, "the body is nested more than %d deep",
                            HTTP_MAX_NESTING);
    json_error_t fault;
    g_autoptr(json_t) body = json_loadb(text, size, JSON_REJECT_DUPLICATES, &fault);
    if (!body)
        return reply_refuse(exchange, STATUS_BAD_REQUEST, "the body is not JSON: %d:%d: %s",
                            fault.line, fault.column, fault.text);
    return json_is_object(body)
               ? put_members(exchange, body)
               : reply_refuse(exchange, STATUS_BAD_REQUEST, "the body must be a JSON object");
}

/* A proxy that compresses makes an ETag weak, and it still names the version. */
static bool read_version(Exchange *exchange)
{
    const char *tag = exchange_header(exchange, "If-Match");
    if (!tag || g_str_equal(tag, "*") || exchange_only_reads(exchange))
        return true;
    if (!parameters_find(exchange->operation->parameters, "version"))
        return reply_refuse(exchange, STATUS_BAD_REQUEST, "this path cannot check If-Match");
    g_autofree char *digits = g_strdup(tag + (g_str_has_prefix(tag, "W/") ? 2 : 0));
    int64_t version;
    if (!g_ascii_string_to_signed(g_strstrip(g_strdelimit(digits, "\"", ' ')), 10, 1, INT64_MAX,
                                  &version, NULL))
        version = INT64_MAX;
    return put(exchange, "version", json_integer(version));
}

bool input_read(Exchange *exchange)
{
    g_autoptr(json_t) escaped = exchange->input;
    exchange->input = json_object();
    return read_path(exchange, escaped) && read_query(exchange) && read_body(exchange) &&
           read_version(exchange);
}
