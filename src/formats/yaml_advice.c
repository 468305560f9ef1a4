#include "formats/yaml_advice.h"

#include <string.h>

typedef struct {
    int line, column;
    const char *line_start, *at;
} Place;

/* What the advisers are told. They may move `place` to where the cause is. */
typedef struct {
    const yaml_parser_t *parser;
    const char *text;
    Place place;
} SyntaxError;

static Place place_at(const char *text, const char *at)
{
    Place place = {.line = 1, .column = 1, .line_start = text, .at = at};
    for (const char *next = text; next < at; next++) {
        place.column += (*next & 0xc0) != 0x80;
        if (*next == '\n')
            place = (Place){place.line + 1, 1, next + 1, at};
    }
    return place;
}

static Place place_of_mark(const char *text, yaml_mark_t mark)
{
    const char *at = text;
    for (size_t line = 0; line < mark.line && *at; at++)
        line += *at == '\n';
    for (size_t column = 0; column < mark.column && *at && *at != '\n'; column++)
        at = g_utf8_next_char(at);
    return place_at(text, at);
}

static bool says(const char *message, const char *words)
{
    return message && strstr(message, words);
}

static void move_to_context(SyntaxError *error)
{
    error->place = place_of_mark(error->text, error->parser->context_mark);
}

/* Where the value of the line's `key: ` starts, if that is before the error. */
static const char *value_before(Place place)
{
    const char *colon = g_strstr_len(place.line_start, place.at - place.line_start, ": ");
    const char *value = colon ? colon + 1 + strspn(colon + 1, " ") : NULL;
    return value && value < place.at ? value : NULL;
}

static bool follows_schedule_key(const SyntaxError *error)
{
    const char *colon = error->place.at;
    while (colon > error->text && !(*colon == ':' && g_ascii_isspace(colon[1])))
        colon--;
    size_t length = strlen("schedule");
    return colon >= error->text + length && strncmp(colon - length, "schedule", length) == 0;
}

static const char *advise_on_bytes(SyntaxError *error)
{
    if (error->parser->error != YAML_READER_ERROR)
        return NULL;
    if (says(error->parser->problem, "control"))
        return "the line contains a control character";
    const char *invalid = NULL;
    if (!g_utf8_validate(error->text, -1, &invalid))
        error->place = place_at(error->text, invalid);
    return "the line is not valid UTF-8; save the file as UTF-8";
}

static const char *advise_on_tabs(SyntaxError *error)
{
    const char *start = error->place.line_start;
    size_t indent = strspn(start, " \t");
    const char *tab = memchr(start, '\t', indent);
    if (!tab || error->place.at > start + indent || says(error->parser->context, "flow"))
        return NULL;
    error->place = place_at(error->text, tab);
    return "indent with spaces; YAML does not allow tabs here";
}

/* The parser may notice only on the line after. */
static const char *advise_on_pasted_text(SyntaxError *error)
{
    const char *from = error->place.line_start;
    if (g_str_has_prefix(from, "```"))
        return "remove this line, which is Markdown and not YAML";
    for (from -= from > error->text; from > error->text && from[-1] != '\n';)
        from--;
    const char *first = from + strspn(from, " \t");
    if (g_str_has_prefix(first, "//")) {
        error->place = place_at(error->text, first);
        return "a comment starts with #, also in JSON";
    }
    const char *colon =
        g_strstr_len(from, strchrnul(error->place.at, '\n') - from, ":" NO_BREAK_SPACE);
    if (!colon)
        return NULL;
    error->place = place_at(error->text, colon + 1);
    return NO_BREAK_SPACE_ADVICE;
}

static const char *advise_on_first_character(SyntaxError *error)
{
    if (says(error->parser->context, "scanning an alias"))
        move_to_context(error);
    else if (!says(error->parser->problem, "cannot start any token") || *error->place.at == '\t')
        return NULL;
    return follows_schedule_key(error)
               ? "put quotes around the schedule; without them YAML cannot read one that starts "
                 "with \"*\" or \"@\""
               : "put quotes around the value; YAML reserves its first character";
}

static const char *advise_on_quotes(SyntaxError *error)
{
    if (says(error->parser->problem, "invalid Unicode character escape"))
        return "write this character as itself, or as \\U and eight digits";
    if (says(error->parser->context, "parsing a quoted scalar"))
        return "a backslash starts an escape inside double quotes; use single quotes, or write "
               "\\\\";
    if (!says(error->parser->context, "scanning a quoted scalar"))
        return NULL;
    move_to_context(error);
    return "this quote is never closed";
}

static const char *advise_on_colons(SyntaxError *error)
{
    if (says(error->parser->problem, "could not find expected ':'")) {
        move_to_context(error);
        return "expected \"key: value\", with a space after the colon";
    }
    if (!says(error->parser->problem, "mapping values are not allowed"))
        return NULL;
    return value_before(error->place)
               ? "put quotes around the value; without them YAML reads \": \" as the end of a key"
               : "a key cannot stand here; check this line's indentation, and that the line before "
                 "has a colon and a space after its key";
}

static const char *advise_on_structure(SyntaxError *error)
{
    const char *value = value_before(error->place);
    bool in_block = says(error->parser->context, "block");
    if (value && (in_block || says(error->parser->context, "anchor")) && strchr("\"'[{", *value))
        return "text follows the closing quote or bracket; put quotes around the whole value";
    const char *start = error->place.line_start;
    if (in_block && error->place.at == start + strspn(start, " "))
        return "this line is not indented like the others at its level";
    if (!says(error->parser->context, "parsing a flow"))
        return NULL;
    if (*error->place.at && (*error->place.at != ':' ||
                             error->parser->context_mark.line == error->parser->problem_mark.line))
        return "a comma is missing, or a value that contains a bracket or \": \" needs quotes";
    move_to_context(error);
    return "this bracket is never closed, or a comma is missing after it";
}

static const char *(*const ADVISERS[])(SyntaxError *error) = {
    advise_on_bytes,  advise_on_tabs,   advise_on_pasted_text, advise_on_first_character,
    advise_on_quotes, advise_on_colons, advise_on_structure,
};

void yaml_report_syntax_error(JobSetBuilder *builder, const yaml_parser_t *parser, const char *text)
{
    SyntaxError error = {parser, text};
    error.place = parser->error == YAML_READER_ERROR ? place_at(text, text + parser->problem_offset)
                                                     : place_of_mark(text, parser->problem_mark);
    const char *advice = NULL;
    for (size_t i = 0; !advice && i < G_N_ELEMENTS(ADVISERS); i++)
        advice = ADVISERS[i](&error);
    const char *cause = parser->problem ? parser->problem : "out of memory";
    job_set_builder_problem(builder, PROBLEM_ERROR, error.place.line, error.place.column, "%s%s",
                            advice ? "" : "not valid YAML: ", advice ? advice : cause);
}
