#include "model/template.h"

#include <string.h>

const char *const ESCAPE_NAMES[] = {"xml", "json", "csv", "tsv", "none", NULL};
const char *const FACT_NAMES[] = {"date", "time",   "year",   "month", "day",
                                  "job",  "run_id", "due_at", "rows",  NULL};

typedef enum {
    OUTSIDE,
    IN_QUOTES,
    IN_APOSTROPHES,
    IN_TAG,
    IN_CDATA,
    IN_COMMENT,
} Position;

/* The text that leads from one position to another. The first row that matches counts. */
static const struct {
    Escape escape;
    Position from;
    const char *text;
    Position to;
} MOVES[] = {
    {ESCAPE_XML, OUTSIDE, "<![CDATA[", IN_CDATA}, {ESCAPE_XML, IN_CDATA, "]]>", OUTSIDE},
    {ESCAPE_XML, OUTSIDE, "<!--", IN_COMMENT},    {ESCAPE_XML, IN_COMMENT, "-->", OUTSIDE},
    {ESCAPE_XML, OUTSIDE, "<", IN_TAG},           {ESCAPE_XML, IN_TAG, ">", OUTSIDE},
    {ESCAPE_XML, IN_TAG, "\"", IN_QUOTES},        {ESCAPE_XML, IN_QUOTES, "\"", IN_TAG},
    {ESCAPE_XML, IN_TAG, "'", IN_APOSTROPHES},    {ESCAPE_XML, IN_APOSTROPHES, "'", IN_TAG},
    {ESCAPE_JSON, IN_QUOTES, "\\\\", IN_QUOTES},  {ESCAPE_JSON, IN_QUOTES, "\\\"", IN_QUOTES},
    {ESCAPE_JSON, OUTSIDE, "\"", IN_QUOTES},      {ESCAPE_JSON, IN_QUOTES, "\"", OUTSIDE},
    {ESCAPE_CSV, IN_QUOTES, "\"\"", IN_QUOTES},   {ESCAPE_CSV, IN_QUOTES, "\"", OUTSIDE},
    {ESCAPE_CSV, OUTSIDE, "\"", IN_QUOTES},
};

typedef struct {
    const char *start, *at;
    Escape escape;
    char delimiter;
    Position position;
    bool has_just_moved; /* only placeholders have come since the position changed */
    GString *text;
    GArray *pieces;
} Parser;

static void take_text(Parser *parser)
{
    size_t length = 1;
    Position before = parser->position;
    for (size_t i = 0; i < G_N_ELEMENTS(MOVES); i++) {
        if (MOVES[i].escape == parser->escape && MOVES[i].from == before &&
            strncmp(parser->at, MOVES[i].text, strlen(MOVES[i].text)) == 0) {
            length = strlen(MOVES[i].text);
            parser->position = MOVES[i].to;
            break;
        }
    }
    parser->has_just_moved = parser->position != before;
    g_string_append_len(parser->text, parser->at, (gssize)length);
    parser->at += length;
}

/* The length of the placeholder at `text`, with its braces, or 0. JSON's own braces are none. */
static size_t placeholder_length(const char *text)
{
    if (*text != '{' || text[1] == ' ')
        return 0;
    size_t length = 1;
    while (g_ascii_isalnum(text[length]) || (guchar)text[length] >= 0x80 ||
           (text[length] && strchr("_-.| ", text[length])))
        length++;
    return length > 1 && text[length] == '}' ? length + 1 : 0;
}

static bool is_whole_field(const Parser *parser, size_t length)
{
    const char edges[] = {parser->delimiter, '\r', '\n', '\0'};
    return (parser->at == parser->start || strchr(edges, parser->at[-1])) &&
           strchr(edges, parser->at[length]);
}

/* SLOT_COUNT where no escaping could keep a value in its place. */
static Slot fitting_slot(const Parser *parser, size_t length)
{
    static const Slot in_xml[] = {
        [OUTSIDE] = SLOT_XML_TEXT,   [IN_QUOTES] = SLOT_XML_ATTRIBUTE,
        [IN_TAG] = SLOT_COUNT,       [IN_APOSTROPHES] = SLOT_XML_ATTRIBUTE,
        [IN_CDATA] = SLOT_XML_CDATA, [IN_COMMENT] = SLOT_COUNT,
    };
    bool is_quoted = parser->position == IN_QUOTES;
    switch (parser->escape) {
    case ESCAPE_XML:
        return in_xml[parser->position];
    case ESCAPE_JSON:
        return is_quoted ? SLOT_JSON_STRING : SLOT_JSON_VALUE;
    case ESCAPE_CSV:
        if (is_quoted)
            return parser->has_just_moved ? SLOT_CSV_QUOTED_START : SLOT_CSV_QUOTED;
        return is_whole_field(parser, length) ? SLOT_CSV_FIELD : SLOT_COUNT;
    default:
        return parser->escape == ESCAPE_TSV ? SLOT_TSV : SLOT_RAW;
    }
}

static void end_piece(Parser *parser, const char *name, Slot slot)
{
    TemplatePiece piece = {g_strdup(parser->text->str), g_strdup(name), slot};
    g_array_append_val(parser->pieces, piece);
    g_string_truncate(parser->text, 0);
}

static bool take_placeholder(Parser *parser, size_t length, GError **error)
{
    g_autofree char *inside = g_strndup(parser->at + 1, length - 2);
    g_auto(GStrv) words = g_strsplit(inside, "|", 2);
    const char *name = g_strstrip(words[0]), *filter = words[1] ? g_strstrip(words[1]) : NULL;
    Slot slot = fitting_slot(parser, length);
    if (filter && !g_str_equal(filter, "raw") && !g_str_equal(filter, "url"))
        return error_set(error, DULY_ERROR_INVALID, "{%.60s}: after \"|\" comes raw or url",
                         inside);
    if (filter)
        slot = g_str_equal(filter, "raw") ? SLOT_RAW : SLOT_URL;
    if (slot == SLOT_COUNT)
        return error_set(error, DULY_ERROR_INVALID, "{%.60s} %s", inside,
                         parser->escape == ESCAPE_CSV
                             ? "is only a part of its field; put double quotes around the field"
                             : "cannot be escaped in a comment, or in a tag outside quotes");
    end_piece(parser, name, slot);
    parser->at += length;
    return true;
}

static bool take_next(Parser *parser, GError **error)
{
    const char *at = parser->at;
    if (at[0] == '{' && at[1] == '{') {
        const char *inner = at + 2 + strspn(at + 2, " ");
        return error_set(error, DULY_ERROR_INVALID,
                         "a placeholder has single braces and no spaces, as in {%.*s}",
                         (int)MIN(strcspn(inner, " }\n"), 60), inner);
    }
    size_t length = placeholder_length(at);
    if (length)
        return take_placeholder(parser, length, error);
    if (at[0] == '\\' && at[1] == '{')
        parser->at++;
    take_text(parser);
    return true;
}

static void piece_clear(void *data)
{
    TemplatePiece *piece = data;
    g_free(piece->text);
    g_free(piece->name);
}

GArray *template_parse(const char *text, Escape escape, char delimiter, GError **error)
{
    g_autoptr(GString) literal = g_string_new(NULL);
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(TemplatePiece));
    g_array_set_clear_func(pieces, piece_clear);
    Parser parser = {text, text, escape, delimiter, .text = literal, .pieces = pieces};
    while (*parser.at)
        if (!take_next(&parser, error))
            return NULL;
    if (parser.position != OUTSIDE) {
        error_set(error, DULY_ERROR_INVALID, "it ends inside %s",
                  escape == ESCAPE_XML ? "a tag, a comment or CDATA" : "quotes");
        return NULL;
    }
    end_piece(&parser, NULL, SLOT_RAW);
    return g_steal_pointer(&pieces);
}
