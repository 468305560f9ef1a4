#include "kinds/import/plan.h"

#include "base/text.h"
#include "kinds/import/habits.h"

#include <string.h>

#define MAX_NAME_BYTES 1024

/* "Unit Price" and unit_price are one name. */
static char *fold_name(const char *name)
{
    g_autofree char *lowered = g_utf8_casefold(name, -1);
    g_autofree char *normal = g_utf8_normalize(lowered, -1, G_NORMALIZE_NFKC);
    GString *folded = g_string_new(NULL);
    for (const char *at = normal; *at; at++)
        if (!g_ascii_isspace(*at) && !strchr("_-\"", *at))
            g_string_append_c(folded, *at);
    return g_string_free(folded, false);
}

int plan_find_source(const Plan *plan, const char *name)
{
    if (strlen(name) > MAX_NAME_BYTES)
        return -1;
    int found = GPOINTER_TO_INT(g_hash_table_lookup(plan->by_name, name));
    if (found)
        return found - 1;
    g_autofree char *folded = fold_name(name);
    return GPOINTER_TO_INT(g_hash_table_lookup(plan->by_name, folded)) - 1;
}

/* A name as it is written overrules another one's folded form. */
static bool index_sources(Plan *plan, GError **error)
{
    g_hash_table_remove_all(plan->by_name);
    for (int i = 0; i < plan->candidate_count; i++)
        if (!g_hash_table_insert(plan->by_name, g_strdup(plan->columns[i].source),
                                 GINT_TO_POINTER(i + 1)))
            return error_set(error, DULY_ERROR_INVALID, "columns: \"%s\" can fill only one column",
                             plan->columns[i].source);
    for (int i = 0; i < plan->candidate_count; i++) {
        g_autofree char *folded = fold_name(plan->columns[i].source);
        if (*folded && !g_hash_table_contains(plan->by_name, folded))
            g_hash_table_insert(plan->by_name, g_steal_pointer(&folded), GINT_TO_POINTER(i + 1));
    }
    return true;
}

static const SqlColumn *find_column(const Plan *plan, const char *name, GError **error)
{
    const SqlTable *table = plan->table;
    const SqlColumn *found = NULL;
    g_autofree const char **names = g_new0(const char *, table->column_count + 1);
    for (int i = 0; i < table->column_count; i++) {
        names[i] = table->columns[i].name;
        if (g_str_equal(names[i], name) || (!found && g_ascii_strcasecmp(names[i], name) == 0))
            found = &table->columns[i];
    }
    g_autofree char *list = found ? NULL : text_join_words(names, "and");
    if (!found)
        error_set(error, DULY_ERROR_INVALID, "table \"%s\" has no column \"%s\"; it has %s",
                  plan->spec.table, name, list);
    return found;
}

static PlannedColumn *add_candidate(Plan *plan, const SqlColumn *column, SqlDialect dialect)
{
    for (int i = 0; i < plan->candidate_count; i++)
        if (plan->columns[i].column == column)
            return &plan->columns[i];
    PlannedColumn *planned = &plan->columns[plan->candidate_count++];
    *planned = (PlannedColumn){column, value_rule(column, dialect), column->name, .position = -1};
    return planned;
}

static bool choose_candidates(Plan *plan, SqlDialect dialect, GError **error)
{
    const SqlColumn *column = NULL;
    for (size_t i = 0; i < json_array_size(plan->spec.key); i++) {
        if (!(column =
                  find_column(plan, json_string_value(json_array_get(plan->spec.key, i)), error)))
            return false;
        add_candidate(plan, column, dialect)->is_key = true;
    }
    for (int i = 0; i < plan->table->column_count; i++) {
        column = &plan->table->columns[i];
        if (column->is_primary && !plan->spec.key)
            add_candidate(plan, column, dialect)->is_key = true;
        else if (!column->is_generated && !plan->spec.columns)
            add_candidate(plan, column, dialect);
    }
    const char *name = NULL;
    json_t *source = NULL;
    json_object_foreach((json_t *)plan->spec.columns, name, source) {
        if (!(column = find_column(plan, name, error)))
            return false;
        add_candidate(plan, column, dialect)->source = json_string_value(source);
    }
    return index_sources(plan, error);
}

static bool refuse_missing(const Plan *plan, const char *name, const char *advice, GError **error)
{
    return error_set(error, DULY_ERROR_INVALID, "the file has no column \"%s\"%s%s%s; %s", name,
                     plan->unused->len ? " (it has " : "", plan->unused->str,
                     plan->unused->len ? ")" : "", advice);
}

/* Rows can be added without a key, as to a table that numbers them itself. */
static bool settle_key(Plan *plan, GError **error)
{
    bool may_lack_key = plan->spec.mode == IMPORT_ADD && !plan->spec.key, lacks_key = false;
    for (int i = 0; i < plan->candidate_count; i++) {
        const PlannedColumn *planned = &plan->columns[i];
        bool is_listed = json_object_get(plan->spec.columns, planned->column->name) ||
                         (plan->spec.columns && !planned->is_key);
        if (planned->position < 0 && (is_listed || (planned->is_key && !may_lack_key)))
            return refuse_missing(plan, planned->source,
                                  "say under \"columns\" what the file calls it, or change \"key\"",
                                  error);
        lacks_key |= planned->is_key && planned->position < 0;
    }
    for (int i = 0; i < plan->candidate_count; i++) {
        PlannedColumn *planned = &plan->columns[i];
        planned->is_key &= !lacks_key;
        planned->rule.is_required |= planned->is_key;
        plan->key_count += planned->is_key;
    }
    return plan->key_count > 0 || may_lack_key ||
           error_set(error, DULY_ERROR_INVALID,
                     "table \"%s\" has no primary key; name the columns that tell its rows apart "
                     "under \"key\"",
                     plan->spec.table);
}

static int rank(const PlannedColumn *planned)
{
    return planned->is_key ? 0 : planned->position >= 0 ? 1 : 2;
}

static int compare_columns(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    return rank(left) - rank(right);
}

static const char *find_unfilled(const Plan *plan)
{
    for (int i = 0; i < plan->table->column_count; i++) {
        const SqlColumn *column = &plan->table->columns[i];
        bool is_filled = column->is_nullable || column->has_default || column->is_generated;
        for (int j = 0; j < plan->column_count; j++)
            is_filled |= plan->columns[j].column == column;
        if (!is_filled)
            return column->name;
    }
    return NULL;
}

static bool key_is_primary(const Plan *plan)
{
    int primary = 0, shared = 0;
    for (int i = 0; i < plan->table->column_count; i++)
        primary += plan->table->columns[i].is_primary;
    for (int i = 0; i < plan->key_count; i++)
        shared += plan->columns[i].column->is_primary;
    return primary > 0 && shared == primary && shared == plan->key_count;
}

/* Such a run would succeed and update nothing, day after day. */
static bool finds_only_key(const Plan *plan)
{
    return plan->column_count == plan->key_count && plan->candidate_count > plan->key_count &&
           plan->unused->len > 0;
}

static bool settle_columns(Plan *plan, GError **error)
{
    g_qsort_with_data(plan->columns, plan->candidate_count, sizeof *plan->columns, compare_columns,
                      NULL);
    if (plan->spec.mode == IMPORT_DELETE)
        plan->candidate_count = plan->key_count;
    for (int i = 0; i < plan->candidate_count; i++)
        plan->column_count += plan->columns[i].position >= 0;
    plan->unfilled = find_unfilled(plan);
    plan->key_is_primary = key_is_primary(plan);
    if (plan->column_count == 0 || (plan->unfilled && plan->spec.mode == IMPORT_ADD))
        return refuse_missing(plan, plan->unfilled ? plan->unfilled : plan->table->columns->name,
                              "say under \"columns\" what the file calls it", error);
    if (finds_only_key(plan))
        return refuse_missing(
            plan, plan->columns[plan->key_count].source,
            "only the key would be imported, so say under \"columns\" what to fill", error);
    return index_sources(plan, error);
}

Plan *plan_new(const Job *job, SqlTable *table, Connection *connection, Records *records,
               GError **error)
{
    g_autoptr(Plan) plan = g_new(Plan, 1);
    *plan = (Plan){import_spec(job),
                   job_ref((Job *)job),
                   table,
                   g_new0(PlannedColumn, table->column_count),
                   .unused = g_string_new(NULL),
                   .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    bool is_sound = choose_candidates(plan, connection_dialect(connection), error) &&
                    plan_read_header(plan, records, error) && settle_key(plan, error) &&
                    settle_columns(plan, error);
    for (int i = 0; is_sound && i < plan->column_count; i++)
        is_sound = plan_read_labels(&plan->columns[i], connection, error);
    return is_sound ? g_steal_pointer(&plan) : NULL;
}

void plan_free(Plan *plan)
{
    for (int i = 0; i < plan->column_count; i++)
        g_clear_pointer(&plan->columns[i].rule.labels, g_hash_table_unref);
    job_unref(plan->job);
    sql_table_free(plan->table);
    g_free(plan->columns);
    g_strfreev(plan->header);
    g_string_free(plan->unused, true);
    g_hash_table_unref(plan->by_name);
    g_free(plan);
}

int64_t plan_fingerprint(const Plan *plan)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < plan->column_count; i++) {
        const PlannedColumn *planned = &plan->columns[i];
        g_string_append_printf(text, "%s %s %d %d\n", planned->column->name,
                               planned->column->declared, planned->is_key,
                               planned->rule.is_required);
    }
    return (int64_t)(text_stable_hash(text->str, text->len) >> 1);
}

static bool arrange_members(const Plan *plan, const Record *record, Field *fields, GString *fault,
                            GError **error)
{
    memset(fields, 0, plan->column_count * sizeof *fields);
    for (int i = 0; i < record->field_count; i++) {
        const Field *field = &record->fields[i];
        int found = plan_find_source(plan, field->name);
        if (found >= plan->column_count)
            return error_set(error, DULY_ERROR_INVALID,
                             "line %" G_GINT64_FORMAT
                             ": \"%s\" is in none of the first %d objects, "
                             "which decide what is imported; list what you want under \"columns\"",
                             record->line, field->name, IMPORT_SAMPLED_OBJECTS);
        if (found >= 0 && fields[found].name)
            g_string_printf(fault, "the object has \"%s\" twice", plan->columns[found].source);
        if (found >= 0)
            fields[found] = *field;
    }
    return true;
}

bool plan_has_surplus(const Plan *plan, const Record *record)
{
    for (int i = plan->field_count; i < record->field_count; i++)
        if (!field_is_blank(&record->fields[i]))
            return true;
    return false;
}

static bool fits_header(const Plan *plan, const Record *record)
{
    return record->field_count == plan->row_width && !plan_has_surplus(plan, record);
}

bool plan_arrange(const Plan *plan, const Record *record, Field *fields, GString *fault,
                  GError **error)
{
    g_string_assign(fault, record->fault ? record->fault : "");
    if (record->fault)
        return true;
    if (plan->syntax.is_json)
        return arrange_members(plan, record, fields, fault, error);
    if (!fits_header(plan, record))
        g_string_printf(fault, "the row has %d field%s, and the header has %d%s",
                        record->field_count, text_plural(record->field_count), plan->field_count,
                        plan->row_width != plan->field_count
                            ? "; only the header, or only the other rows, end in a delimiter"
                            : "");
    else
        for (int i = 0; i < plan->column_count; i++)
            fields[i] = record->fields[plan->columns[i].position];
    return true;
}
