#include "kinds/export/layout.h"

#include "base/text.h"
#include "kinds/export/escape.h"

#include <string.h>

#define NO_COLUMN (-1)

/* Every format comes down to a list of these for its header, its rows and its footer. */
typedef struct {
    char *before, *after;
    size_t before_size, after_size;
    int column;
    Slot slot;
    bool omits_null; /* with the text around it */
} Step;

struct Layout {
    Escaper *escaper;
    GArray *header, *row, *footer;
    char *separator;
    bool is_lone_field;
};

static void step_clear(void *data)
{
    Step *step = data;
    g_free(step->before);
    g_free(step->after);
}

static GArray *steps_new(void)
{
    GArray *steps = g_array_new(false, false, sizeof(Step));
    g_array_set_clear_func(steps, step_clear);
    return steps;
}

static Step *add_step(GArray *steps, const char *before, int column, Slot slot, const char *after)
{
    Step step = {g_strdup(before), g_strdup(after), strlen(before), strlen(after), column, slot};
    g_array_append_val(steps, step);
    return &g_array_index(steps, Step, steps->len - 1);
}

static void add_text(GArray *steps, const char *text)
{
    add_step(steps, text, NO_COLUMN, SLOT_RAW, "");
}

static char *escaped(Layout *layout, Slot slot, const char *text)
{
    SqlValue value = sql_value(SQL_TEXT, text);
    char *result = g_malloc(ESCAPED_SIZE(value.size));
    *escaper_write(layout->escaper, result, slot, &value) = '\0';
    return result;
}

int columns_find(const char *const *columns, const char *name, const char *asker, GError **error)
{
    int found = text_index(name, columns);
    for (int i = 0; found < 0 && columns[i]; i++)
        if (g_ascii_strcasecmp(columns[i], name) == 0)
            found = i;
    if (found >= 0 && text_index(columns[found], columns + found + 1) < 0)
        return found;
    g_autofree char *known = text_join_words(columns, "and");
    if (found < 0)
        error_set(error, DULY_ERROR_INVALID,
                  "%s names the column \"%s\", but the query has only %s", asker, name, known);
    else
        error_set(error, DULY_ERROR_INVALID,
                  "The query has two columns named \"%s\"; rename one with AS", name);
    return -1;
}

static void lay_out_csv(Layout *layout, const ExportSettings *settings, const char *const *columns)
{
    const char delimiter[] = {settings->delimiter, '\0'};
    if (settings->bom)
        add_text(layout->header, "\xEF\xBB\xBF");
    for (int i = 0; columns[i]; i++) {
        const char *after = columns[i + 1] ? delimiter : "\r\n";
        g_autofree char *name = escaped(layout, SLOT_CSV_FIELD, columns[i]);
        if (settings->header)
            add_step(layout->header, name, NO_COLUMN, SLOT_RAW, after);
        add_step(layout->row, "", i, SLOT_CSV_FIELD, after);
    }
    layout->is_lone_field = !columns[1];
}

static void lay_out_json_lines(Layout *layout, const char *const *columns)
{
    for (int i = 0; columns[i]; i++) {
        g_autofree char *name = escaped(layout, SLOT_JSON_VALUE, columns[i]);
        g_autofree char *before = g_strconcat(i == 0 ? "{" : ",", name, ":", NULL);
        add_step(layout->row, before, i, SLOT_JSON_VALUE, columns[i + 1] ? "" : "}\n");
    }
}

/* What a name cannot hold is written as SQL/XML does it: a space is _x0020_. */
static char *element_name(const char *column)
{
    g_autofree char *valid = g_utf8_make_valid(*column ? column : "_", -1);
    GString *name = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_letter = g_ascii_isalpha(*at) || *at == '_' ||
                         (character >= 0xC0 && character < 0xD800 && g_unichar_isalpha(character));
        if (is_letter || (at > valid && strchr("0123456789-.", *at)))
            g_string_append_unichar(name, character);
        else
            g_string_append_printf(name, "_x%04X_", character);
    }
    return g_string_free(name, false);
}

static void lay_out_xml(Layout *layout, const char *const *columns)
{
    add_text(layout->header, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<rows>\n");
    add_text(layout->row, "<row>");
    for (int i = 0; columns[i]; i++) {
        g_autofree char *name = element_name(columns[i]);
        g_autofree char *start = g_strdup_printf("<%s>", name);
        g_autofree char *end = g_strdup_printf("</%s>", name);
        add_step(layout->row, start, i, SLOT_XML_TEXT, end)->omits_null = true;
    }
    add_text(layout->row, "</row>\n");
    add_text(layout->footer, "</rows>\n");
}

static bool add_template(GArray *steps, const FormatTemplates *format, const char *text,
                         const char *const *names, GError **error)
{
    g_autoptr(GArray) pieces = template_parse(text, format->escape, format->delimiter, error);
    for (guint i = 0; pieces && i < pieces->len; i++) {
        const TemplatePiece *piece = &g_array_index(pieces, TemplatePiece, i);
        int column =
            piece->name ? columns_find(names, piece->name, "The format", error) : NO_COLUMN;
        if (piece->name && column < 0)
            return false;
        add_step(steps, piece->text, column, piece->slot, "");
    }
    return pieces;
}

static bool lay_out(Layout *layout, const ExportSettings *settings, const FormatTemplates *format,
                    const char *const *columns, GError **error)
{
    if (!columns[0])
        return error_set(error, DULY_ERROR_INVALID, "The query has no columns");
    if (settings->format == EXPORT_DECLARED)
        return add_template(layout->header, format, format->header, FACT_NAMES, error) &&
               add_template(layout->row, format, format->row, columns, error) &&
               add_template(layout->footer, format, format->footer, FACT_NAMES, error);
    for (int i = 0; columns[i]; i++)
        if (columns_find(columns, columns[i], "", error) < 0)
            return false;
    if (settings->format == EXPORT_CSV)
        lay_out_csv(layout, settings, columns);
    else if (settings->format == EXPORT_JSON_LINES)
        lay_out_json_lines(layout, columns);
    else
        lay_out_xml(layout, columns);
    return true;
}

Layout *layout_new(const ExportSettings *settings, const json_t *declared,
                   const char *const *columns, GError **error)
{
    FormatTemplates format = format_templates(declared);
    if (!declared)
        format.delimiter = settings->delimiter;
    g_autoptr(Layout) layout = g_new(Layout, 1);
    *layout = (Layout){escaper_new(format.delimiter, settings->keeps_formulas), steps_new(),
                       steps_new(), steps_new(), g_strdup(format.separator)};
    return lay_out(layout, settings, &format, columns, error) ? g_steal_pointer(&layout) : NULL;
}

void layout_free(Layout *layout)
{
    g_free(layout->escaper);
    g_array_unref(layout->header);
    g_array_unref(layout->row);
    g_array_unref(layout->footer);
    g_free(layout->separator);
    g_free(layout);
}

static void make_room(GString *out, size_t size)
{
    size_t length = out->len;
    if (G_UNLIKELY(length + size >= out->allocated_len))
        g_string_truncate(g_string_set_size(out, length + size), length);
}

/* Most of what stands around a value is a byte or none, for which a call costs too much. */
static char *put(char *out, const char *text, size_t size)
{
    if (size > 1)
        return mempcpy(out, text, size);
    *out = *text;
    return out + size;
}

static void render(Layout *layout, GString *out, const GArray *steps, const SqlValue *values)
{
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        const SqlValue *value = step->column == NO_COLUMN ? NULL : &values[step->column];
        if (value && step->omits_null && value->type == SQL_NULL)
            continue;
        make_room(out,
                  step->before_size + (value ? ESCAPED_SIZE(value->size) : 0) + step->after_size);
        char *end = put(out->str + out->len, step->before, step->before_size);
        if (value)
            end = escaper_write(layout->escaper, end, step->slot, value);
        out->len = put(end, step->after, step->after_size) - out->str;
    }
    out->str[out->len] = '\0';
}

void layout_header(Layout *layout, GString *out, const SqlValue *facts)
{
    render(layout, out, layout->header, facts);
}

void layout_row(Layout *layout, GString *out, const SqlValue *row, bool is_first)
{
    static const SqlValue empty = {SQL_TEXT, "", 0};
    if (*layout->separator && !is_first)
        g_string_append(out, layout->separator);
    /* Readers of CSV pass over a blank line. */
    render(layout, out, layout->row, layout->is_lone_field && row->type == SQL_NULL ? &empty : row);
}

void layout_footer(Layout *layout, GString *out, const SqlValue *facts)
{
    render(layout, out, layout->footer, facts);
}

int64_t layout_replaced(const Layout *layout)
{
    return escaper_replaced(layout->escaper);
}
