/* Turning a chunk of records into rows that the table will take, and rejecting the others. */
#include "kinds/import/habits.h"
#include "kinds/import/steps.h"

static const char *const ADVICE[DOUBT_COUNT] = {
    [DOUBT_DECIMAL] = "its mark may start decimals or group thousands; set \"decimal: point\" or "
                      "\"decimal: comma\"",
    [DOUBT_DATES] = "the day or the month may come first; set \"dates: dmy\" or \"dates: mdy\"",
};

static const char TOTAL_ADVICE[] = "the row looks like a total; set \"totals: skip\", or "
                                   "\"totals: import\" if it is data";

typedef struct {
    Import *import;
    const Plan *plan;
    FILE *prepared, *rejected;
    Ways ways[DOUBT_COUNT];
    Field *fields;
    GString *row, *fault, *key;
} Chunk;

static bool next_record(Import *import, Records *records, Record *record, GError **error)
{
    return (!task_is_stopped(import->task) || task_may_go_on(import->task, error)) &&
           records_next(records, record, error);
}

/* Narrows `ways` to those in which the whole file can be read: a 12,5 anywhere settles 1.234. */
static bool weigh_evidence(const Chunk *chunk, Doubt doubt, Ways *ways, GError **error)
{
    const Plan *plan = chunk->plan;
    g_autofree char *path = work_path(chunk->import->folder, WORK_SOURCE);
    g_autoptr(Records) records = records_open(path, error);
    if (!records)
        return false;
    records_seek(records, plan->syntax, plan->start);
    g_autofree Field *fields = g_new(Field, plan->column_count);
    g_autoptr(GString) fault = g_string_new(NULL);
    for (Record record; next_record(chunk->import, records, &record, error);) {
        if (!record.line || !*ways)
            return true;
        if (!plan_arrange(plan, &record, fields, fault, error))
            return false;
        for (int i = 0; fault->len == 0 && i < plan->column_count; i++)
            if (value_doubt(&plan->columns[i].rule) == doubt)
                *ways &= value_evidence(&plan->columns[i].rule, &fields[i]);
    }
    return false;
}

static bool settle_doubt(Chunk *chunk, int64_t line, int column, GError **error)
{
    const PlannedColumn *planned = &chunk->plan->columns[column];
    Doubt doubt = value_doubt(&planned->rule);
    Ways *ways = &chunk->ways[doubt];
    if (!weigh_evidence(chunk, doubt, ways, error))
        return false;
    if (*ways == WAY_FIRST || *ways == WAY_SECOND)
        return true;
    g_autofree char *value = work_quote(chunk->fields[column].text);
    return error_set(error, DULY_ERROR_INVALID,
                     "line %" G_GINT64_FORMAT ": %s: %s is ambiguous: %s", line, planned->source,
                     value, ADVICE[doubt]);
}

static void reject_value(Chunk *chunk, int64_t line, int column, const char *reason)
{
    const PlannedColumn *planned = &chunk->plan->columns[column];
    const Field *field = &chunk->fields[column];
    g_autofree char *value = field->size ? work_quote(field->text) : g_strdup("the value");
    work_reject(chunk->rejected, &chunk->import->progress, line, "%s: %s %s (%s%s)",
                planned->source, value, reason, planned->column->declared,
                planned->is_key             ? ", key"
                : planned->rule.is_required ? ", not null"
                                            : "");
}

static ValueVerdict append_value(Chunk *chunk, int column, const char **reason)
{
    const PlannedColumn *planned = &chunk->plan->columns[column];
    Field field = chunk->fields[column];
    if (planned->is_key && field_is_blank(&field))
        field = (Field){0};
    /* Nobody sees a space beside a key, and with it the row would be a new one. */
    if (planned->is_key && chunk->plan->spec.trim != SWITCH_OFF)
        field = field_trimmed(field, chunk->key);
    if (planned->is_key && planned->rule.type == SQL_TEXT && field_is_rounded_code(&field)) {
        *reason = "is a long number that a spreadsheet has rounded; format the column as text";
        return VALUE_BAD;
    }
    size_t start = chunk->row->len;
    g_string_append_c(chunk->row, '\0');
    ValueVerdict verdict = value_convert(&planned->rule, chunk->ways, &field, chunk->row, reason);
    chunk->row->str[start] = (char)verdict;
    g_string_append_c(chunk->row, '\0');
    if (verdict != VALUE_GOOD && verdict != VALUE_NULL)
        g_string_truncate(chunk->row, start);
    return verdict;
}

static void write_row(Chunk *chunk, int64_t line, bool is_spared)
{
    PreparedRow header = {line, chunk->row->len, is_spared};
    fwrite_unlocked(&header, sizeof header, 1, chunk->prepared);
    fwrite_unlocked(chunk->row->str, 1, chunk->row->len, chunk->prepared);
}

static bool convert_row(Chunk *chunk, int64_t line, GError **error)
{
    Progress *progress = &chunk->import->progress;
    g_string_truncate(chunk->row, 0);
    for (int i = 0; i < chunk->plan->column_count; i++) {
        const char *reason = NULL;
        ValueVerdict verdict = VALUE_GOOD;
        while ((verdict = append_value(chunk, i, &reason)) == VALUE_AMBIGUOUS)
            if (!settle_doubt(chunk, line, i, error))
                return false;
        if (verdict != VALUE_BAD)
            continue;
        reject_value(chunk, line, i, reason);
        if (i < chunk->plan->key_count) {
            progress->unreadable++;
        } else if (chunk->plan->spec.mode == IMPORT_REPLACE) {
            progress->spared++;
            write_row(chunk, line, true);
        }
        return true;
    }
    write_row(chunk, line, false);
    return true;
}

/* Where the fields are out of place, what stands in the key's place may be anything. */
static bool take_record(Chunk *chunk, const Record *record, GError **error)
{
    Progress *progress = &chunk->import->progress;
    ImportTotals totals = chunk->plan->spec.totals;
    bool is_total = totals != TOTALS_IMPORT && record_is_total(record);
    if (plan_is_header(chunk->plan, record) || (is_total && totals == TOTALS_SKIP))
        return true;
    progress->read++;
    if (!plan_arrange(chunk->plan, record, chunk->fields, chunk->fault, error))
        return false;
    if (is_total)
        g_string_assign(chunk->fault, TOTAL_ADVICE);
    else if (chunk->fault->len == 0)
        return convert_row(chunk, record->line, error);
    else if (!record->is_ended && (record->fault || record->field_count < chunk->plan->row_width))
        return error_set(error, DULY_ERROR_INVALID,
                         "line %" G_GINT64_FORMAT ": the file seems to be cut off: %s",
                         record->line, chunk->fault->str);
    progress->unreadable++;
    work_reject(chunk->rejected, progress, record->line, "%s", chunk->fault->str);
    return true;
}

static bool take_records(Chunk *chunk, GError **error)
{
    Import *import = chunk->import;
    Progress *progress = &import->progress;
    int64_t limit = task_facts(import->task)->chunk_size;
    records_seek(import->records, chunk->plan->syntax, progress->place);
    for (int64_t taken = 0; taken < limit && !progress->is_prepared; taken++) {
        Record record;
        if (!next_record(import, import->records, &record, error) ||
            (record.line && !take_record(chunk, &record, error)))
            return false;
        progress->is_prepared = !record.line;
    }
    progress->place = records_place(import->records);
    progress->decimal = chunk->ways[DOUBT_DECIMAL];
    progress->dates = chunk->ways[DOUBT_DATES];
    return true;
}

bool import_prepare(Import *import, GError **error)
{
    Progress *progress = &import->progress;
    g_autoptr(FILE) prepared =
        work_append(import->folder, WORK_PREPARED, progress->prepared_bytes, error);
    g_autoptr(FILE) rejected =
        prepared ? work_append(import->folder, WORK_REJECTED, progress->rejected_bytes, error)
                 : NULL;
    g_autofree Field *fields = g_new(Field, import->plan->column_count);
    g_autoptr(GString) row = g_string_new(NULL), fault = g_string_new(NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    Chunk chunk = {import, import->plan, prepared, rejected, {progress->decimal, progress->dates},
                   fields, row,          fault,    key};
    return rejected && take_records(&chunk, error) &&
           work_sync(prepared, &progress->prepared_bytes, error) &&
           work_sync(rejected, &progress->rejected_bytes, error);
}
