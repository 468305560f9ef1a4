/* Finding the names of a file's columns, and with them its format and delimiter. */
#include "kinds/import/habits.h"
#include "kinds/import/plan.h"

#include <string.h>

#define DELIMITERS ",;\t|"
#define MAX_NOTED_BYTES 500

typedef struct {
    int known, fields;
    RecordSyntax syntax;
    Place place;
} Candidate;

static int count_known(const Plan *plan, const Record *record)
{
    int known = 0;
    for (int i = 0; i < record->field_count; i++)
        known += record->fields[i].text && plan_find_source(plan, record->fields[i].text) >= 0;
    return known;
}

/* The header is the first record that names the most columns. A wrong delimiter can make good
 * quotes look broken, so a failure only ends the search. */
static void search(const Plan *plan, Records *records, char delimiter, Candidate *best)
{
    RecordSyntax syntax = {.delimiter = delimiter, .trims = plan->spec.trim == SWITCH_ON};
    records_seek(records, syntax, (Place){0});
    for (int i = 0; i < IMPORT_HEADER_RECORDS; i++) {
        Place place = records_place(records);
        Record record;
        if (!records_next(records, &record, NULL) || !record.line)
            return;
        int known = count_known(plan, &record);
        bool is_wider = place.offset == best->place.offset && record.field_count > best->fields;
        if (known > best->known || (known == best->known && is_wider))
            *best = (Candidate){known, record.field_count, syntax, place};
    }
}

static void note_unused(Plan *plan, const char *name)
{
    if (*name && plan->unused->len < MAX_NOTED_BYTES)
        g_string_append_printf(plan->unused, "%s\"%.60s\"", plan->unused->len ? ", " : "", name);
}

/* Whether a space follows each delimiter in the header and the first row, as when people type. */
static bool is_spaced_out(Records *records, const Candidate *header)
{
    records_seek(records, header->syntax, header->place);
    for (int row = 0; row < 2; row++) {
        Record record;
        if (!records_next(records, &record, NULL) || record.field_count < 2)
            return false;
        for (int i = 1; i < MIN(record.field_count, header->fields); i++)
            if (record.fields[i].text && *record.fields[i].text != ' ')
                return false;
    }
    return true;
}

/* Some programs end only the header, or only the rows, in delimiters. That must hold for most of
 * the first rows: in a single one, an empty field too many may as well come from a comma in a text.
 */
static int find_row_width(const Plan *plan, Records *records, int named_count)
{
    g_autofree int *rows_of_width = g_new0(int, IMPORT_MAX_FIELDS + 1);
    g_autofree bool *has_surplus = g_new0(bool, IMPORT_MAX_FIELDS + 1);
    Record row;
    for (int i = 0; i < IMPORT_HEADER_RECORDS && records_next(records, &row, NULL) && row.line;
         i++) {
        rows_of_width[row.field_count]++;
        has_surplus[row.field_count] |= plan_has_surplus(plan, &row);
    }
    int best = plan->field_count;
    for (int width = MAX(named_count, 1); width <= IMPORT_MAX_FIELDS; width++)
        if (rows_of_width[width] > rows_of_width[best] && !has_surplus[width])
            best = width;
    return best;
}

static bool take_csv_header(Plan *plan, Records *records, GError **error)
{
    Candidate best = {.syntax = {.delimiter = ','}};
    const char given[] = {plan->spec.delimiter, '\0'};
    for (const char *delimiter = *given ? given : DELIMITERS; *delimiter; delimiter++)
        search(plan, records, *delimiter, &best);
    best.syntax.trims |= plan->spec.trim == SWITCH_UNSET && is_spaced_out(records, &best);
    records_seek(records, best.syntax, best.place);
    Record header;
    if (!records_next(records, &header, error))
        return false;
    plan->syntax = best.syntax;
    plan->start = records_place(records);
    plan->field_count = header.field_count;
    plan->header = g_new0(char *, header.field_count + 1);
    int named_count = 0;
    for (int i = 0; i < header.field_count; i++) {
        const char *name = header.fields[i].text ? header.fields[i].text : "";
        plan->header[i] = g_strdup(name);
        int found = plan_find_source(plan, name);
        if (found >= 0 || !field_is_blank(&header.fields[i]))
            named_count = i + 1;
        if (found < 0)
            note_unused(plan, name);
        else if (plan->columns[found].position < 0)
            plan->columns[found].position = i;
        else
            return error_set(error, DULY_ERROR_INVALID,
                             "line %" G_GINT64_FORMAT ": the header has \"%s\" twice", header.line,
                             plan->columns[found].source);
    }
    plan->row_width = find_row_width(plan, records, named_count);
    return true;
}

/* A lone field may equal its column's name by chance. A joined file brings its byte-order mark. */
bool plan_is_header(const Plan *plan, const Record *record)
{
    bool is_same = plan->field_count > 1 && record->field_count == plan->field_count;
    for (int i = 0; is_same && i < record->field_count; i++) {
        const char *text = record->fields[i].text ? record->fields[i].text : "";
        size_t mark = g_str_has_prefix(text, "\uFEFF") ? strlen("\uFEFF") : 0;
        is_same = g_str_equal(text + mark, plan->header[i]);
    }
    return is_same;
}

static bool take_json_names(Plan *plan, Records *records, GError **error)
{
    plan->syntax = (RecordSyntax){.is_json = true};
    records_seek(records, plan->syntax, plan->start);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Record record = {.line = 1};
    for (int count = 0; record.line && count < IMPORT_SAMPLED_OBJECTS; count++) {
        if (!records_next(records, &record, error))
            return false;
        for (int i = 0; i < record.field_count && g_hash_table_size(seen) < IMPORT_MAX_FIELDS;
             i++) {
            const char *name = record.fields[i].name;
            if (!g_hash_table_add(seen, g_strdup(name)))
                continue;
            int found = plan_find_source(plan, name);
            if (found < 0)
                note_unused(plan, name);
            else
                plan->columns[found].position = 0;
        }
    }
    return true;
}

/* A bad first line does not make a file CSV. */
static bool has_object(Records *records, Record *record)
{
    for (int i = 0; i < IMPORT_HEADER_RECORDS && record->fault; i++)
        if (!records_next(records, record, NULL))
            return false;
    return record->field_count > 0;
}

bool plan_read_header(Plan *plan, Records *records, GError **error)
{
    Record first;
    records_seek(records, (RecordSyntax){.is_json = true}, (Place){0});
    if (!records_next(records, &first, error))
        return false;
    if (!first.line)
        return error_set(error, DULY_ERROR_INVALID, "the file is empty");
    bool is_json =
        plan->spec.format ? g_str_equal(plan->spec.format, "jsonl") : has_object(records, &first);
    return is_json ? take_json_names(plan, records, error) : take_csv_header(plan, records, error);
}
