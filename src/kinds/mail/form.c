#include "kinds/mail/form.h"

#include "base/text.h"
#include "kinds/export/escape.h"
#include "kinds/export/layout.h"

typedef struct {
    GArray *pieces;
    int *sources; /* for each piece: a column, or -1 less a fact */
} Fitted;

struct Form {
    const TemplateFacts *facts;
    Escaper *escaper;
    Fitted parts[FORM_PART_COUNT];
};

static bool find_source(const char *name, const char *const *columns, const char *asker,
                        int *source, GError **error)
{
    int fact = text_index(name, FACT_NAMES);
    bool may_be_fact = fact >= 0 && (fact < FACTS_IN_HEADER || !columns[0]);
    int column = columns_find(columns, name, asker, may_be_fact ? NULL : error);
    *source = column >= 0 ? column : -1 - fact;
    return column >= 0 || may_be_fact;
}

static bool fit(Fitted *fitted, const char *text, Escape escape, const char *const *columns,
                const char *asker, GError **error)
{
    fitted->pieces = template_parse(text, escape, 0, error);
    if (!fitted->pieces)
        return false;
    fitted->sources = g_new(int, fitted->pieces->len);
    for (guint i = 0; i + 1 < fitted->pieces->len; i++)
        if (!find_source(g_array_index(fitted->pieces, TemplatePiece, i).name, columns, asker,
                         &fitted->sources[i], error))
            return false;
    return true;
}

Form *form_new(const Mailing *mailing, const char *const *columns, const TemplateFacts *facts,
               GError **error)
{
    static const char *const keys[] = {"`to`", "`subject`", "`body`", "`html`", "`attach`"};
    const char *texts[] = {mailing->is_per_row ? mailing->to : NULL, mailing->subject,
                           mailing->body, mailing->html, mailing->attach};
    g_autoptr(Form) form = g_new0(Form, 1);
    *form = (Form){facts, escaper_new(',', false)};
    for (size_t i = 0; i < FORM_PART_COUNT; i++)
        if (texts[i] && !fit(&form->parts[i], texts[i], i == FORM_HTML ? ESCAPE_XML : ESCAPE_NONE,
                             columns, keys[i], error))
            return NULL;
    return g_steal_pointer(&form);
}

void form_free(Form *form)
{
    for (size_t i = 0; i < FORM_PART_COUNT; i++) {
        g_clear_pointer(&form->parts[i].pieces, g_array_unref);
        g_free(form->parts[i].sources);
    }
    g_free(form->escaper);
    g_free(form);
}

char *form_fill(const Form *form, FormPart part, const SqlValue *row)
{
    const Fitted *fitted = &form->parts[part];
    if (!fitted->pieces)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < fitted->pieces->len; i++) {
        const TemplatePiece *piece = &g_array_index(fitted->pieces, TemplatePiece, i);
        g_string_append(text, piece->text);
        if (!piece->name)
            break;
        int source = fitted->sources[i];
        const SqlValue *value = source >= 0 ? &row[source] : &form->facts->values[-1 - source];
        size_t length = text->len;
        char *room = g_string_set_size(text, length + ESCAPED_SIZE(value->size))->str + length;
        g_string_truncate(text, escaper_write(form->escaper, room, piece->slot, value) - text->str);
    }
    return g_utf8_make_valid(text->str, (gssize)text->len);
}
