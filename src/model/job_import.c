/* The `import` kind. */
#include "model/job_import.h"

#include "base/text.h"
#include "model/job_keys.h"

#include <string.h>

#define DEFAULT_THRESHOLD "10%"

static const char *const MODES[] = {"upsert", "add", "update", "replace", "delete", NULL};
static const char *const FORMATS[] = {"csv", "jsonl", NULL};
static const char *const DECIMALS[] = {"point", "comma", NULL};
static const char *const TOTALS[] = {"reject", "skip", "import", NULL};
static const char *const DATE_ORDERS[] = {"dmy", "mdy", NULL};

const Key UPLOAD_KEYS[] = {
    {"upload", read_name, "The name of a file that is kept in the store", .required = true},
    {NULL},
};

static json_t *read_source(const Part *part)
{
    if (json_object_get(part->value, "upload"))
        return part_mapping(part, UPLOAD_KEYS);
    bool is_remote = json_is_object(part->value) || text_is_url(json_string_value(part->value));
    return is_remote ? read_remote(part) : read_path(part);
}

static json_t *read_column_name(const Part *part)
{
    return part_to_line(part, JOB_MAX_LABEL);
}

static json_t *read_column_names(const Part *part)
{
    return part_list(part, read_column_name, JOB_MAX_ITEMS);
}

/* A list is short for columns that the file and the table name alike. */
static json_t *read_columns(const Part *part)
{
    g_autoptr(json_t) columns = json_object();
    json_t *given = (json_t *)part->value, *value = NULL;
    if (json_object_size(given) > JOB_MAX_ITEMS)
        return part_fail(part, "there may be %d columns at most", JOB_MAX_ITEMS);
    const char *name = NULL;
    json_object_foreach(given, name, value) {
        Part column = part_member(part, name, value);
        json_object_set_new_nocheck(columns, name, read_column_name(&column));
    }
    g_autoptr(json_t) list = json_is_object(given) ? NULL : read_column_names(part);
    for (size_t i = 0; (value = json_array_get(list, i)); i++)
        json_object_set_nocheck(columns, json_string_value(value), value);
    return json_object_size(columns) ? g_steal_pointer(&columns) : NULL;
}

static json_t *read_threshold(const Part *part)
{
    g_autoptr(json_t) line = part_to_line(part, JOB_MAX_LABEL);
    const char *text = json_string_value(line);
    if (!text)
        return NULL;
    if (g_regex_match_simple("^\\d{1,15}$", text, 0, 0))
        return json_integer(g_ascii_strtoll(text, NULL, 10));
    if (g_regex_match_simple("^(100|\\d\\d?(\\.\\d+)?) ?%$", text, 0, 0))
        return g_steal_pointer(&line);
    return part_expected(part, "a number of rows, or a percentage such as 10%");
}

static json_t *read_encoding(const Part *part)
{
    json_t *line = part_to_line(part, JOB_MAX_LABEL);
    const char *name = json_string_value(line);
    /* iconv takes "//IGNORE" after a name, and would then drop what it cannot read. */
    g_autofree char *converted =
        name && !strchr(name, '/') ? g_convert("", 0, "UTF-8", name, NULL, NULL, NULL) : NULL;
    if (name && !converted)
        part_expected(part, "an encoding that `iconv -l` lists, such as windows-1252 or utf-16");
    return line;
}

static json_t *read_delimiter(const Part *part)
{
    const char *text = json_string_value(part->value);
    if (text && (g_ascii_strcasecmp(text, "tab") == 0 || g_str_equal(text, "\\t")))
        text = "\t";
    if (!text || strlen(text) != 1 || *text == '"' || !(g_ascii_ispunct(*text) || *text == '\t'))
        return part_expected(part, "one punctuation mark, such as \";\", or tab");
    return json_string_nocheck(text);
}

static json_t *read_trim(const Part *part)
{
    bool truth = false;
    return part_is_boolean(part, &truth) ? json_boolean(truth)
                                         : part_expected(part, "true or false");
}

const Key IMPORT_KEYS[] = {
    {"connection", read_connection_name, "The database that has the table", .required = true},
    {"from", read_source, "A path, a URL or {upload: NAME}; without it, each run brings a file",
     .shape = SHAPE_SOURCE},
    {"table", read_line, "The table that the rows go to", .most = JOB_MAX_LABEL, .required = true},
    {"key", read_column_names, "The columns that tell rows apart; by default the primary key",
     .shape = SHAPE_LIST},
    {"mode", read_choice, "What the file's rows do to the table", .choices = MODES},
    {"columns", read_columns, "The table's columns to fill, each with its name in the file",
     .shape = SHAPE_COLUMNS},
    {"threshold", read_threshold, "How much a run may delete without confirmation"},
    {"format", read_choice, "What the file holds", .choices = FORMATS},
    {"encoding", read_encoding, "The file's encoding, if it is not UTF-8"},
    {"delimiter", read_delimiter, "What stands between the fields of CSV"},
    {"totals", read_choice, "What becomes of a row that looks like a total", .choices = TOTALS},
    {"trim", read_trim, "Whether spaces around unquoted text are dropped", .shape = SHAPE_BOOLEAN},
    {"decimal", read_choice, "The decimal mark, which settles 1.234", .choices = DECIMALS},
    {"dates", read_choice, "The order that settles 01/02/2024", .choices = DATE_ORDERS},
    {NULL},
};

json_t *read_import(const Part *part)
{
    if (!json_is_object(part->value))
        return part_expected(part, "keys such as \"connection\", \"from\" and \"table\"");
    Job *job = part->reading->job;
    job->group = JOB_DATA_GROUP;
    job->can_dry_run = job->always_resumes = job->starts_off = true;
    return part_mapping(part, IMPORT_KEYS);
}

void finish_import(const Part *definition)
{
    Job *job = definition->reading->job;
    ImportSpec spec = import_spec(job);
    if (!spec.table)
        return;
    /* "Stock" and "public.stock" may well be one table, and two connections one database. */
    const char *dot = strchr(spec.table, '.');
    g_autofree char *table = g_ascii_strdown(dot ? dot + 1 : spec.table, -1);
    g_autofree char *lock = g_strdup_printf("import:%s", table);
    if (text_index(lock, job->locks) >= 0)
        return;
    size_t count = g_strv_length((char **)job->locks);
    const char **locks = part_allocate(definition, (count + 2) * sizeof *locks);
    memcpy(locks, job->locks, count * sizeof *locks);
    locks[count] = memcpy(part_allocate(definition, strlen(lock) + 1), lock, strlen(lock));
    job->locks = locks;
}

/* From 1, or 0 if the member is absent. */
static int choice_of(const json_t *import, const char *name, const char *const *choices)
{
    const char *word = json_member_text(import, name);
    return word ? text_index(word, choices) + 1 : 0;
}

ImportSpec import_spec(const Job *job)
{
    const json_t *import = json_object_get(job->definition, "import");
    const json_t *threshold = json_object_get(import, "threshold");
    const json_t *trim = json_object_get(import, "trim");
    const char *delimiter = json_member_text(import, "delimiter");
    return (ImportSpec){
        .connection = json_member_text(import, "connection"),
        .table = json_member_text(import, "table"),
        .path = json_member_text(import, "from"),
        .upload = json_member_text(json_object_get(import, "from"), "upload"),
        .key = json_object_get(import, "key"),
        .columns = json_object_get(import, "columns"),
        .mode = MAX(choice_of(import, "mode", MODES) - 1, IMPORT_UPSERT),
        .threshold_percent = threshold ? json_string_value(threshold) : DEFAULT_THRESHOLD,
        .threshold_rows = json_integer_value(threshold),
        .format = json_member_text(import, "format"),
        .encoding = json_member_text(import, "encoding"),
        .delimiter = delimiter ? *delimiter : '\0',
        .trim = !trim                ? SWITCH_UNSET
                : json_is_true(trim) ? SWITCH_ON
                                     : SWITCH_OFF,
        .totals = MAX(choice_of(import, "totals", TOTALS) - 1, TOTALS_REJECT),
        .decimal = choice_of(import, "decimal", DECIMALS),
        .dates = choice_of(import, "dates", DATE_ORDERS),
    };
}

bool import_exceeds_threshold(const ImportSpec *spec, int64_t deleted, int64_t table_rows)
{
    if (!spec->threshold_percent)
        return deleted > spec->threshold_rows;
    return deleted > 0 && 100 * (double)deleted / (double)table_rows >
                              g_ascii_strtod(spec->threshold_percent, NULL);
}
