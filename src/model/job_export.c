/* The `export` kind: a query, written to a file. */
#include "model/app_text.h"
#include "model/declarations.h"
#include "model/job_keys.h"

#include "base/text.h"

#include <limits.h>
#include <string.h>

/* In the order of ExportFormat. They are also the endings of files' names. */
static const char *const BUILT_IN[] = {"csv", "jsonl", "xml", NULL};

static ExportSettings *settings_of(const Part *part)
{
    return &part->reading->job->exporting;
}

json_t *read_export_key(const Part *part)
{
    json_t *list = read_labels(part);
    if (json_array_size(list) > EXPORT_MAX_KEY_COLUMNS)
        part_fail(part, "a key has at most %d columns", EXPORT_MAX_KEY_COLUMNS);
    if (!list)
        settings_of(part)->key = NULL;
    return list;
}

/* What the target's name says, until a later key says otherwise. */
void export_take_ending(ExportSettings *settings)
{
    g_autofree char *name = g_ascii_strdown(settings->to, -1);
    settings->gzip = g_str_has_suffix(name, ".gz");
    if (settings->gzip)
        *strrchr(name, '.') = '\0';
    const char *dot = strrchr(name, '.');
    int index = dot ? text_index(dot + 1, BUILT_IN) : -1;
    settings->format = index < 0 ? EXPORT_DECLARED : (ExportFormat)index;
}

static json_t *read_target(const Part *part)
{
    ExportSettings *settings = settings_of(part);
    bool is_remote = json_is_object(part->value) || text_is_url(json_string_value(part->value));
    json_t *canonical = is_remote ? read_remote(part) : read_path(part);
    if (!is_remote || !json_object_get(canonical, "url"))
        settings->to = json_string_value(canonical);
    else
        settings->to = part->reading->job->remote.url;
    if (!settings->to)
        return canonical;
    if (is_remote && g_str_has_prefix(g_uri_peek_scheme(settings->to), "http"))
        part_fail(part, "an export goes to a path, or by ftp, ftpes, ftps or sftp");
    else if (g_str_has_suffix(settings->to, "/"))
        part_fail(part, "this is a folder; add the file's name");
    g_autofree char *sample = app_text_sample(settings->to);
    if (sample)
        part_check_facts(part, sample, ESCAPE_NONE, 0, FACTS_IN_TARGET);
    export_take_ending(settings);
    return canonical;
}

static json_t *read_format_name(const Part *part)
{
    const char *name = json_string_value(part->value);
    g_autofree char *lower = g_ascii_strdown(name ? name : "", -1);
    int index = text_index(lower, BUILT_IN);
    bool is_declared =
        name && declared_find(part->reading->context->declared, DECLARED_FORMAT, name);
    settings_of(part)->format = index < 0 ? EXPORT_DECLARED : (ExportFormat)index;
    if (index >= 0 && is_declared)
        return part_fail(part, "%s is built in; give the one under \"formats\" another name",
                         lower);
    if (index >= 0)
        return json_string(lower);
    if (!is_declared && text_nearest(lower, BUILT_IN))
        return part_expected(part, "csv, jsonl, xml or a name under \"formats\"");
    return part_declared_name(part, DECLARED_FORMAT);
}

static bool is_for_csv(const Part *part)
{
    if (settings_of(part)->format != EXPORT_CSV)
        part_fail(part, "applies only with format: csv");
    return settings_of(part)->format == EXPORT_CSV;
}

static json_t *read_csv_switch(const Part *part)
{
    return is_for_csv(part) ? read_boolean(part) : NULL;
}

static json_t *read_csv_delimiter(const Part *part)
{
    json_t *canonical = is_for_csv(part) ? read_export_delimiter(part) : NULL;
    if (canonical)
        settings_of(part)->delimiter = *json_string_value(canonical);
    return canonical;
}

static const char *const FORMULAS[] = {"text", "keep", NULL};

const Key EXPORT_KEYS[] = {
    {"connection", read_connection_name, "The database to read", STORED_IN(exporting.connection),
     .required = true},
    {"query", read_text, "The statement that gives the rows", STORED_IN(exporting.query),
     .most = JOB_MAX_TEXT, .required = true},
    {"params", read_sql_params, "Values for the query's :names", STORED_IN(exporting.params)},
    {"key", read_export_key, "The columns that order the rows and tell them apart",
     STORED_IN(exporting.key)},
    {"to", read_target, "A path, or a file on an ftp or sftp server", .required = true,
     .shape = SHAPE_TARGET},
    {"format", read_format_name, "csv, jsonl, xml, or a name under formats",
     STORED_IN(exporting.format_name)},
    {"gzip", read_boolean, "Whether the file is compressed", STORED_IN(exporting.gzip)},
    {"delimiter", read_csv_delimiter, "What stands between the fields of CSV"},
    {"header", read_csv_switch, "Whether CSV starts with the columns' names",
     STORED_IN(exporting.header), .shape = SHAPE_BOOLEAN},
    {"bom", read_csv_switch, "Whether CSV starts with a byte-order mark", STORED_IN(exporting.bom),
     .shape = SHAPE_BOOLEAN},
    {"formulas", read_choice, "Whether text that a spreadsheet would run stays text, or is kept",
     STORED_IN(exporting.keeps_formulas), .choices = FORMULAS},
    {NULL},
};

json_t *read_export(const Part *part)
{
    Job *job = part->reading->job;
    job->group = JOB_DATA_GROUP;
    job->can_dry_run = job->always_resumes = true;
    job->exporting = (ExportSettings){.delimiter = ',', .header = true};
    if (!json_is_object(part->value))
        return part_expected(part, "a mapping with \"connection\", \"query\" and \"to\"");
    json_t *canonical = part_mapping(part, EXPORT_KEYS);
    if (!part->reading->failed && job->exporting.format == EXPORT_DECLARED &&
        !job->exporting.format_name)
        part_fail(part, "\"format\" is missing, and \"to\" does not end in .csv, .jsonl or .xml");
    return canonical;
}
