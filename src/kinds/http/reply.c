#include "kinds/http/reply.h"

#include <string.h>

#define REPORT_NAME "\"duly\""
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define JSON_SPACE " \t\r\n"
#define SHOWN_BYTES 200

static const char *skip_lead(const char *body)
{
    body += g_str_has_prefix(body, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return body + strspn(body, JSON_SPACE);
}

/* Spares the loop the parsing of the many replies that have no report. */
static bool seems_to_report(const GString *body)
{
    const char *end = body->str + body->len;
    for (const char *at = body->str;
         (at = memmem(at, end - at, REPORT_NAME, strlen(REPORT_NAME)));) {
        at += strlen(REPORT_NAME);
        if (at[strspn(at, JSON_SPACE)] == ':')
            return true;
    }
    return false;
}

/* A list is one line for each item, and a mapping's members are KEY.NAME. */
static void report_value(Call *call, const char *key, json_t *value)
{
    const char *name = NULL;
    json_t *inner = NULL;
    for (size_t i = 0; i < json_array_size(value); i++)
        report_value(call, key, json_array_get(value, i));
    json_object_foreach(value, name, inner) {
        g_autofree char *path = g_strconcat(key, ".", name, NULL);
        report_value(call, path, inner);
    }
    if (!json_is_string(value) && !json_is_number(value) && !json_is_true(value))
        return;
    g_autofree char *number = json_is_number(value) ? json_to_text(value) : NULL;
    bool is_bare_question = json_is_true(value) && g_str_equal(key, "confirm");
    const char *text = is_bare_question      ? ""
                       : json_is_true(value) ? "true"
                       : number              ? number
                                             : json_string_value(value);
    g_autofree char *line = g_strconcat(key, "=", text, NULL);
    call_report(call, line);
}

static bool check_cursor(const json_t *report, GError **error)
{
    const json_t *cursor = json_object_get(report, "cursor");
    const char *text = json_string_value(cursor);
    if (!cursor || json_is_null(cursor) || json_is_false(cursor) || json_is_integer(cursor))
        return true;
    size_t length = json_string_length(cursor);
    return (text && length == strlen(text) && length <= HTTP_MAX_CURSOR_BYTES &&
            http_is_header_value(text) &&
            (!length || !(g_ascii_isspace(*text) || g_ascii_isspace(text[length - 1])))) ||
           error_set(
               error, DULY_ERROR_INVALID,
               "The cursor cannot go back in a header: it must be a whole number, or one line "
               "of at most %d bytes with no space at either end",
               HTTP_MAX_CURSOR_BYTES);
}

bool reply_report(Call *call, const HttpReply *reply, GError **error)
{
    if (!seems_to_report(reply->body))
        return true;
    const char *start = skip_lead(reply->body->str);
    json_error_t fault;
    g_autoptr(json_t) document =
        json_loadb(start, reply->body->str + reply->body->len - start, JSON_ALLOW_NUL, &fault);
    if (!document)
        return error_set(error, DULY_ERROR_INVALID,
                         "The reply has a \"duly\" member but is not JSON, at line %d, column %d",
                         fault.line, fault.column);
    json_t *report = json_object_get(document, "duly"), *value = NULL;
    const char *key = NULL;
    if (!check_cursor(report, error))
        return false;
    json_object_foreach(report, key, value)
        report_value(call, key, value);
    return true;
}

char *reply_describe(const Call *call, const HttpReply *reply)
{
    g_autofree char *body = mask_text(call->mask, skip_lead(reply->body->str));
    body[MIN(strcspn(body, "\r\n"), SHOWN_BYTES)] = '\0';
    bool is_telling = strlen(body) > 1 && *body != '<' && http_is_header_value(body);
    return g_strdup_printf("HTTP %d%s%s", reply->status, is_telling ? ": " : "",
                           is_telling ? body : "");
}
