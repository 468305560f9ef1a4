/* The `http` kind: a request to a URL. */
#include "model/app_text.h"
#include "model/job_keys.h"

#include <string.h>

#define DEFAULT_TIMEOUT_US (5 * DULY_MINUTE)
#define DEFAULT_MAX_BYTES (INT64_C(10) << 20)
#define DEFAULT_REDIRECTS 5
#define MOST_BYTES (INT64_C(256) << 20)
#define MOST_REDIRECTS 20
#define MOST_HEADERS 100
#define MOST_URL_BYTES 8000

#define TOKEN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'*+-.^_`|~"

static const char *const METHODS[] = {"GET",   "HEAD",   "POST",    "PUT",
                                      "PATCH", "DELETE", "OPTIONS", NULL};
static const char *const CLIENT_AUTHS[] = {"basic", "body", NULL};

static bool starts_with(const char *text, const char *start)
{
    return g_ascii_strncasecmp(text, start, strlen(start)) == 0;
}

bool http_is_header_value(const char *text)
{
    for (; *text; text++)
        if (g_ascii_iscntrl(*text) && *text != '\t')
            return false;
    return true;
}

const char *http_url_fault(const char *url)
{
    if (!starts_with(url, "http://") && !starts_with(url, "https://"))
        return "a URL starts with http:// or https://";
    if (!http_is_header_value(url) || strpbrk(url, " \t"))
        return "a URL has no spaces or line breaks; write a space as %20";
    return strchr("/?#:", strstr(url, "://")[3]) ? "the URL names no host" : NULL;
}

static json_t *check_url(const Part *part, json_t *canonical)
{
    const char *url = json_string_value(canonical);
    bool awaits_base =
        url && !part->reading->context->unfilled && g_str_has_prefix(url, APP_VALUE_OPENING);
    g_autofree char *whole = g_strconcat(awaits_base ? "http://" : "", url, NULL);
    const char *fault = url ? http_url_fault(whole) : NULL;
    if (fault)
        part_fail(part, "%s", fault);
    return canonical;
}

static json_t *read_url(const Part *part)
{
    return check_url(part, read_text_or_secret(part));
}

static json_t *read_token_url(const Part *part)
{
    return check_url(part, read_line(part));
}

static json_t *read_method(const Part *part)
{
    g_autoptr(json_t) given = part_to_line(part, JOB_MAX_LABEL);
    for (const char *const *method = METHODS; given && *method; method++) {
        if (g_ascii_strcasecmp(*method, json_string_value(given)) == 0) {
            part_store_pointer(part, *method);
            return json_string(*method);
        }
    }
    return given ? part_expected(part, "GET, HEAD, POST, PUT, PATCH, DELETE or OPTIONS") : NULL;
}

static const char *header_name_fault(const char *name, const json_t *http)
{
    if (!*name || name[strspn(name, TOKEN_CHARACTERS)] || strlen(name) > JOB_MAX_LABEL)
        return "cannot name a header";
    if (starts_with(name, "Duly-") || g_ascii_strcasecmp(name, "Idempotency-Key") == 0 ||
        g_ascii_strcasecmp(name, "Content-Length") == 0 ||
        g_ascii_strcasecmp(name, "Transfer-Encoding") == 0)
        return "is set by Duly";
    if (g_ascii_strcasecmp(name, "Authorization") == 0 && definition_has(http, "auth"))
        return "is set by \"auth\"; give only one of the two";
    return NULL;
}

static json_t *read_header(const Part *part)
{
    const char *fault = header_name_fault(part->name, part->parent->parent->value);
    if (fault) {
        part_problem(part, PROBLEM_ERROR, "\"%.60s\" %s", part->name, fault)->at_name = true;
        return NULL;
    }
    json_t *canonical = part_to_text_or_secret(part, JOB_MAX_TEXT);
    if (json_is_string(canonical) && !http_is_header_value(json_string_value(canonical)))
        part_fail(part, "a header's value is one line, with no control characters");
    return canonical;
}

static json_t *read_headers(const Part *part)
{
    json_t *headers = part_named_values(part, read_header, MOST_HEADERS, "headers");
    part_store_pointer(part, headers);
    return headers;
}

static bool names_a_secret(const json_t *value)
{
    bool found = json_object_size(value) == 1 && json_member_text(value, "secret");
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)value, name, member)
        found |= names_a_secret(member);
    for (size_t i = 0; i < json_array_size(value); i++)
        found |= names_a_secret(json_array_get(value, i));
    return found;
}

static json_t *read_json(const Part *part)
{
    if (!json_is_object(part->value) && !json_is_array(part->value))
        return part_expected(part, "a mapping or a list (text belongs in \"body\")");
    if (names_a_secret(part->value))
        return part_fail(part, "a secret cannot stand here; make all of \"body\" one");
    return read_any_json(part);
}

static const char *body_misfit(const json_t *http, const json_t *value G_GNUC_UNUSED)
{
    const char *method = json_member_text(http, "method");
    if (definition_has(http, "body") && definition_has(http, "json"))
        return "give either \"body\" or \"json\"";
    return method && (starts_with(method, "GET") || starts_with(method, "HEAD"))
               ? "a GET or HEAD request has no body"
               : NULL;
}

/* "204" or "2xx". */
static json_t *read_status(const Part *part)
{
    g_autoptr(json_t) given = part_to_line(part, JOB_MAX_LABEL);
    if (!given)
        return NULL;
    const char *text = json_string_value(given);
    bool is_class = g_ascii_strcasecmp(text + 1, "xx") == 0;
    if (*text < '2' || *text > '5' || strlen(text) != 3 ||
        (!is_class && strspn(text, G_CSET_DIGITS) != 3))
        return part_expected(part, "a status from 200 to 599, or a class such as 2xx");
    int first = is_class ? (*text - '0') * 100 : (int)g_ascii_strtoll(text, NULL, 10);
    memset((bool *)part->reading->job->http.expected + first, true, is_class ? 100 : 1);
    return is_class ? json_sprintf("%cxx", *text) : json_integer(first);
}

static json_t *read_statuses(const Part *part)
{
    if (json_is_array(part->value) && json_array_size(part->value) == 0)
        return part_fail(part, "the list is empty");
    part_store_pointer(part, part_allocate(part, HTTP_STATUS_COUNT * sizeof(bool)));
    return part_list(part, read_status, HTTP_STATUS_COUNT);
}

static json_t *read_size(const Part *part)
{
    static const struct {
        const char *name;
        int64_t bytes;
    } units[] = {{"B", 1}, {"kB", 1000}, {"MB", 1000000}, {"KiB", 1 << 10}, {"MiB", 1 << 20}};
    g_autoptr(json_t) given = part_to_line(part, JOB_MAX_LABEL);
    if (!given)
        return NULL;
    char *unit = NULL;
    int64_t count = g_ascii_strtoll(json_string_value(given), &unit, 10);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(unit + strspn(unit, " "), units[i].name) == 0 && count > 0 &&
            count <= MOST_BYTES / units[i].bytes) {
            part_store_number(part, count * units[i].bytes);
            return json_sprintf("%" G_GINT64_FORMAT "%s", count, units[i].name);
        }
    }
    return part_expected(part, "a size with its unit, such as 500kB or 20MiB, up to 256MiB");
}

static const char *needs_token_url(const json_t *auth, const json_t *value G_GNUC_UNUSED)
{
    return definition_has(auth, "token_url") ? NULL : "applies only with a \"token_url\"";
}

static const Key AUTH_KEYS[] = {
    {"user", read_text_or_secret, "For basic authentication, or OAuth2's password grant",
     STORED_IN(http.auth.user)},
    {"password", read_text_or_secret, "The user's", STORED_IN(http.auth.password)},
    {"bearer", read_text_or_secret, "A token that does not change", STORED_IN(http.auth.bearer)},
    {"token_url", read_token_url, "Where OAuth2 tokens come from", STORED_IN(http.auth.token_url),
     .most = MOST_URL_BYTES},
    {"client_id", read_text_or_secret, "The OAuth2 client", STORED_IN(http.auth.client_id),
     .misfit = needs_token_url},
    {"client_secret", read_text_or_secret, "The client's password",
     STORED_IN(http.auth.client_secret), .misfit = needs_token_url},
    {"client_auth", read_choice,
     "Whether the client is named by basic authentication or in the body",
     STORED_IN(http.auth.client_in_body), .choices = CLIENT_AUTHS, .misfit = needs_token_url},
    {"scope", read_line, "What the token is to allow", STORED_IN(http.auth.scope),
     .most = MOST_URL_BYTES, .misfit = needs_token_url},
    {NULL},
};

static const char *auth_fault(const json_t *auth)
{
    bool has_user = definition_has(auth, "user");
    const char *user = json_member_text(auth, "user");
    if (definition_has(auth, "bearer"))
        return json_object_size(auth) > 1 ? "\"bearer\" stands alone" : NULL;
    if (has_user != definition_has(auth, "password"))
        return "\"user\" and \"password\" go together";
    if (!definition_has(auth, "token_url"))
        return !has_user                   ? "give user and password, bearer, or token_url"
               : user && strchr(user, ':') ? "basic authentication allows no \":\" in the user"
                                           : NULL;
    if (!definition_has(auth, "client_id"))
        return "\"client_id\" is missing";
    return has_user || definition_has(auth, "client_secret")
               ? NULL
               : "a token needs \"client_secret\", or \"user\" and \"password\"";
}

static json_t *read_auth(const Part *part)
{
    if (!json_is_object(part->value))
        return part_fail(part,
                         "expected {user, password}, {bearer} or {token_url, client_id, ...}");
    size_t known_errors = problems_count(part->reading->problems, PROBLEM_ERROR);
    json_t *canonical = part_mapping(part, AUTH_KEYS);
    const char *fault = auth_fault(canonical);
    if (fault && problems_count(part->reading->problems, PROBLEM_ERROR) == known_errors)
        part_fail(part, "%s", fault);
    return canonical;
}

const Key HTTP_KEYS[] = {
    {"url", read_url, "What to request", STORED_IN(http.url), .most = MOST_URL_BYTES,
     .required = true, .shape = SHAPE_TEXT_OR_SECRET},
    {"method", read_method, "GET, or POST if there is a body", STORED_IN(http.method),
     .choices = METHODS},
    {"headers", read_headers, "Names and their values", STORED_IN(http.headers),
     .shape = SHAPE_VARIABLES},
    {"body", read_text_or_secret, "What to send", STORED_IN(http.body), .most = JOB_MAX_INPUT,
     .misfit = body_misfit},
    {"json", read_json, "What to send as JSON", STORED_IN(http.json), .misfit = body_misfit,
     .shape = SHAPE_JSON},
    {"auth", read_auth, "Basic, bearer or OAuth2 credentials", .members = AUTH_KEYS},
    {"expect", read_statuses, "The statuses that mean success", STORED_IN(http.expected),
     .shape = SHAPE_LIST},
    {"max_size", read_size, "The largest reply", STORED_IN(http.max_bytes)},
    {"max_redirects", read_integer, "How many redirects are followed",
     STORED_IN(http.max_redirects), .most = MOST_REDIRECTS},
    {"ca_file", read_path, "The certificates to trust, instead of the system's",
     STORED_IN(http.ca_file)},
    {"proxy", read_url, "The proxy to go through", STORED_IN(http.proxy), .most = MOST_URL_BYTES,
     .shape = SHAPE_TEXT_OR_SECRET},
    {NULL},
};

json_t *read_http(const Part *part)
{
    Job *job = part->reading->job;
    job->timeout_us = DEFAULT_TIMEOUT_US;
    job->http = (HttpJob){.max_bytes = DEFAULT_MAX_BYTES, .max_redirects = DEFAULT_REDIRECTS};
    g_autoptr(json_t) whole =
        json_object_get(part->value, "secret") ? json_pack("{sO}", "url", part->value) : NULL;
    Part mapping = *part;
    mapping.value = whole ? whole : part->value;
    json_t *canonical = part_mapping(&mapping, HTTP_KEYS);
    if (!job->http.method)
        job->http.method =
            definition_has(canonical, "body") || definition_has(canonical, "json") ? "POST" : "GET";
    return canonical;
}
