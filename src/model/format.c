/* An entry of `formats`, and the checks of templates that an export's own keys need too. */
#include "model/job_keys.h"

#include "base/text.h"

#include <string.h>

static const char *text_or_empty(const json_t *object, const char *key)
{
    const char *text = json_member_text(object, key);
    return text ? text : "";
}

FormatTemplates format_templates(const json_t *canonical)
{
    const char *delimiter = json_member_text(canonical, "delimiter");
    return (FormatTemplates){
        (Escape)text_index(text_or_empty(canonical, "escape"), ESCAPE_NAMES),
        *(delimiter ? delimiter : ","),
        text_or_empty(canonical, "header"),
        text_or_empty(canonical, "row"),
        text_or_empty(canonical, "separator"),
        text_or_empty(canonical, "footer"),
    };
}

json_t *read_export_delimiter(const Part *part)
{
    const char *text = json_string_value(part->value);
    if (text && (g_ascii_strcasecmp(text, "tab") == 0 || g_str_equal(text, "\\t")))
        text = "\t";
    if (!text || strlen(text) != 1 || !strchr(",;|\t", *text))
        return part_expected(part, "\",\", \";\", \"|\" or tab");
    return json_string(text);
}

static GArray *parse(const Part *part, const char *text, Escape escape, char delimiter)
{
    g_autoptr(GError) error = NULL;
    GArray *pieces = template_parse(text, escape, delimiter, &error);
    if (!pieces)
        part_fail(part, "%s", error->message);
    return pieces;
}

void part_check_facts(const Part *part, const char *text, Escape escape, char delimiter,
                      TemplateFact limit)
{
    g_autoptr(GArray) pieces = parse(part, text, escape, delimiter);
    const char *names[FACT_COUNT + 1] = {NULL};
    memcpy(names, FACT_NAMES, limit * sizeof *names);
    g_autofree char *known = text_join_words(names, "and");
    for (guint i = 0; pieces && i + 1 < pieces->len; i++) {
        const char *name = g_array_index(pieces, TemplatePiece, i).name;
        if (text_index(name, names) < 0)
            part_fail(part, "there is no {%.60s} here, only %s", name, known);
    }
}

static void check_templates(const Part *part, const FormatTemplates *format)
{
    Part header = part_member(part, "header", NULL), row = part_member(part, "row", NULL),
         footer = part_member(part, "footer", NULL);
    part_check_facts(&header, format->header, format->escape, format->delimiter, FACTS_IN_HEADER);
    part_check_facts(&footer, format->footer, format->escape, format->delimiter, FACT_COUNT);
    g_autoptr(GArray) pieces = parse(&row, format->row, format->escape, format->delimiter);
    if (pieces && pieces->len == 1)
        part_fail(&row, "it names no column; write one in braces, as in {sku}");

    if (format->escape != ESCAPE_CSV && format->escape != ESCAPE_TSV)
        return;
    const char *advice = "it must end with a line break; write it after \"|\", on its own line";
    if (*format->header && !g_str_has_suffix(format->header, "\n"))
        part_fail(&header, "%s", advice);
    if (!g_str_has_suffix(format->row, "\n") && !g_str_has_suffix(format->separator, "\n"))
        part_fail(&row, "%s", advice);
}

static const char *delimiter_misfit(const json_t *format, const json_t *value G_GNUC_UNUSED)
{
    bool is_csv = g_ascii_strcasecmp(text_or_empty(format, "escape"), "csv") == 0;
    return is_csv ? NULL : "applies only with escape: csv";
}

const Key FORMAT_KEYS[] = {
    {"escape", read_choice, "The language that values are escaped for", .choices = ESCAPE_NAMES,
     .required = true},
    {"delimiter", read_export_delimiter, "What stands between the fields of CSV",
     .misfit = delimiter_misfit},
    {"header", read_text, "What the file starts with", .most = JOB_MAX_TEXT},
    {"row", read_text, "What each row becomes, with its columns in braces", .most = JOB_MAX_TEXT,
     .required = true},
    {"separator", read_text, "What stands between two rows", .most = JOB_MAX_LABEL},
    {"footer", read_text, "What the file ends with", .most = JOB_MAX_TEXT},
    {NULL},
};

json_t *read_format(const Part *part)
{
    if (!json_is_object(part->value))
        return part_expected(part, "a mapping with \"escape\" and \"row\"");
    json_t *canonical = part_mapping(part, FORMAT_KEYS);
    FormatTemplates format = format_templates(canonical);
    if (!part->reading->failed)
        check_templates(part, &format);
    return canonical;
}
