#include "model/app_text.h"

#include "model/job.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-."
#define MAX_VALUES_IN_TEXT 100

/* Where a shell is, after reading a line up to `at`. */
typedef struct {
    const char *at;
    GString *open; /* innermost last: one of " ' ` ( # and, for arithmetic, + */
    bool awaits_document, is_in_document;
    bool is_lost; /* in syntax whose quoting only a whole parser could follow */
} Shell;

typedef struct {
    const char *text;
    const char *start, *end; /* of the value at hand */
    const char *value;
    const AppFilling *filling;
    Shell shell;
    bool is_in_query;
    GString *filled;
} Place;

static char innermost(const Shell *shell)
{
    return shell->open->len ? shell->open->str[shell->open->len - 1] : '\0';
}

static char opened_by(const char *at, bool is_first, char inside)
{
    if (*at == '(')
        return inside == '"' && at[-1] != '$' ? '\0' : at[1] == '(' || inside == '+' ? '+' : '(';
    if (*at == '#')
        return inside != '"' && (is_first || strchr(" \t\n;&|(", at[-1])) ? '#' : '\0';
    return *at == '`' || (inside != '"' && strchr("\"'", *at)) ? *at : '\0';
}

/* The ")" after a pattern of `case` ends no substitution, and in $'...' a quote can be escaped. */
static bool misleads(const Shell *shell, const char *at)
{
    if (*at == '$' && at[1] == '\'' && innermost(shell) != '"') {
        const char *end = strchr(at + 2, '\'');
        return end && end[-1] == '\\';
    }
    return innermost(shell) == '(' && strchr(shell->open->str, '"') &&
           strchr(" \t\n;&|(", at[-1]) && g_str_has_prefix(at, "case") &&
           g_ascii_isspace(at[strlen("case")]);
}

static void read_shell_character(Shell *shell, bool is_first)
{
    const char *at = shell->at++;
    char inside = innermost(shell);
    char closer = inside == '#' ? '\n' : inside == '(' || inside == '+' ? ')' : inside;
    shell->is_in_document |= shell->awaits_document && *at == '\n';
    shell->is_lost |= inside != '\'' && inside != '#' && misleads(shell, at);
    if (*at == closer) {
        g_string_truncate(shell->open, shell->open->len - 1);
    } else if (inside == '\'' || inside == '#') {
        return;
    } else if (*at == '\\') {
        shell->at++;
    } else if (*at == '<' && at[1] == '<' && inside != '"' && inside != '+') {
        shell->awaits_document |= at[2] != '<';
        shell->at += strspn(shell->at, "<");
    } else if (opened_by(at, is_first, inside)) {
        g_string_append_c(shell->open, opened_by(at, is_first, inside));
    }
}

/* The value goes in the environment, so no misreading of the line can make it code. With or without
 * double quotes around it, ${V+"$V"} is one word. */
static const char *add_for_shell(Place *place)
{
    Shell *shell = &place->shell;
    while (shell->at < place->start)
        read_shell_character(shell, shell->at == place->text);
    if (shell->at > place->start)
        return "follows a backslash; for the text itself, write \"$$\" in the place of \"\\$\"";
    if (shell->is_in_document || innermost(shell) == '+')
        return "cannot stand in arithmetic, or in or after a here-document; pass it through `env`";
    if (shell->is_lost)
        return "cannot stand after \"$(case ...)\" or $'\\''; pass it through `env`";
    json_t *variables = place->filling->variables;
    g_autofree char *name = g_strdup_printf("DULY_APP_VALUE_%zu", json_object_size(variables) + 1);
    const char *quote = innermost(shell) == '\'' ? "'" : "";
    json_object_set_new(variables, name, json_string(place->value));
    g_string_append_printf(place->filled, "%s${%s+\"$%s\"}%s", quote, name, name, quote);
    return NULL;
}

static const char *add_plainly(Place *place)
{
    g_string_append(place->filled, place->value);
    return NULL;
}

/* A value that begins a URL or a path, up to one of `ends`, says where the application is. */
static bool add_if_base(Place *place, const char *ends)
{
    if (place->start != place->text || !strchr(ends, *place->end))
        return false;
    bool doubles_slash = *place->end == '/' && g_str_has_suffix(place->value, "/");
    g_string_append_len(place->filled, place->value, (gssize)strlen(place->value) - doubles_slash);
    return true;
}

static bool is_dots(const char *value)
{
    return g_str_equal(value, ".") || g_str_equal(value, "..");
}

static const char *add_for_form(Place *place)
{
    g_string_append_uri_escaped(place->filled, place->value, NULL, false);
    return NULL;
}

static const char *add_for_url(Place *place)
{
    if (add_if_base(place, "/?"))
        return NULL;
    if (place->start == place->text)
        return "begins a URL, so \"/\" or \"?\" must follow it";
    return !place->is_in_query && is_dots(place->value) ? "would lead to another path"
                                                        : add_for_form(place);
}

/* An export's target is a template as well. */
static const char *add_for_path(Place *place)
{
    const char *value = place->value;
    if (!*value || strpbrk(value, "{\\") || strstr(value, "://"))
        return "is part of a path, so it cannot be empty or a URL, or have \"{\" or \"\\\"";
    if (add_if_base(place, "/"))
        return NULL;
    return strchr(value, '/') || is_dots(value) ? "would lead to another folder"
                                                : add_plainly(place);
}

static const char *add_for_json(Place *place)
{
    g_autoptr(json_t) string = json_text(place->value);
    g_autofree char *quoted = json_to_text(string);
    bool is_in_string = false;
    for (const char *at = place->text; at < place->start; at += *at == '\\' ? 2 : 1)
        is_in_string ^= *at == '"';
    g_string_append_len(place->filled, quoted + is_in_string,
                        (gssize)strlen(quoted) - (is_in_string ? 2 : 0));
    return NULL;
}

static const char *add_for_markup(Place *place)
{
    g_autofree char *escaped = g_markup_escape_text(place->value, -1);
    g_string_append(place->filled, escaped);
    return NULL;
}

/* Each appends the value, or says why it cannot. */
static const char *(*const ADDERS[])(Place *place) = {
    [TEXT_PLAIN] = add_plainly,     [TEXT_SHELL] = add_for_shell, [TEXT_URL] = add_for_url,
    [TEXT_PATH] = add_for_path,     [TEXT_FORM] = add_for_form,   [TEXT_JSON] = add_for_json,
    [TEXT_MARKUP] = add_for_markup,
};

static bool add_value(Place *place, TextLanguage language, GError **error)
{
    const char *first = place->start + strlen(APP_VALUE_OPENING);
    size_t length = strspn(first, NAME_CHARACTERS);
    if (length == 0 || first[length] != '}')
        return error_set(error, DULY_ERROR_INVALID,
                         "${app.NAME} takes a name of letters, digits, \"_\", \"-\" and \".\"; for "
                         "the text itself, write $${app.");
    g_autofree char *name = g_strndup(first, length);
    const json_t *values = place->filling->values;
    place->end = first + length + 1;
    place->value = values ? json_member_text(values, name) : "x";
    json_object_set_new(place->filling->names, name, json_true());
    const char *fault = place->value ? ADDERS[language](place) : "has no value in this application";
    if (!fault && values && place->filled->len > (size_t)JOB_MAX_INPUT)
        fault = "makes the text longer than 1 MiB";
    return !fault || error_set(error, DULY_ERROR_INVALID, "${app.%.60s} %s", name, fault);
}

static bool is_escaped(const char *text, const char *opening)
{
    return opening > text && opening[-1] == '$';
}

char *app_text_fill(const char *text, TextLanguage language, const AppFilling *filling,
                    GError **error)
{
    g_autoptr(GString) filled = g_string_new(NULL);
    g_autoptr(GString) open = g_string_new(NULL);
    Place place = {text, .end = text, .filling = filling, .shell = {text, open}, .filled = filled};
    for (int count = 0; (place.start = strstr(place.end, APP_VALUE_OPENING));) {
        g_string_append_len(filled, place.end, place.start - place.end);
        place.is_in_query |= memchr(place.end, '?', place.start - place.end) != NULL;
        place.end = place.start + 1;
        if (is_escaped(text, place.start))
            continue;
        if (++count > MAX_VALUES_IN_TEXT) {
            error_set(error, DULY_ERROR_INVALID, "a text takes at most %d ${app.NAME}",
                      MAX_VALUES_IN_TEXT);
            return NULL;
        }
        if (!add_value(&place, language, error))
            return NULL;
    }
    return g_strconcat(filled->str, place.end, NULL);
}

char *app_text_sample(const char *text)
{
    return app_text_fill(text, TEXT_PLAIN, &(AppFilling){0}, NULL);
}

bool app_text_has_value(const char *text)
{
    for (const char *at = text; (at = strstr(at, APP_VALUE_OPENING)); at++)
        if (!is_escaped(text, at))
            return true;
    return false;
}
