/* The `mail` kind: a message for each row of a query, or one with the rows attached. */
#include "base/address.h"
#include "base/duration.h"
#include "model/job_keys.h"
#include "model/template.h"

#include <string.h>

#define MAX_LINE_LENGTH 4096
#define MAX_FILE_NAME_BYTES 200
#define MAX_RATE 1000000
#define DEFAULT_INTERVAL_US (100 * DULY_MILLISECOND)

/* At a slow rate a chunk is made small enough to take this long, so that it fits into a tick. */
#define CHUNK_US (30 * DULY_SECOND)
#define LARGEST_FITTED_CHUNK 500

static Mailing *mailing_of(const Part *part)
{
    return &part->reading->job->mailing;
}

/* Which columns there are, only the query knows. */
static void check_template(const Part *part, const char *text, Escape escape, TemplateFact limit)
{
    g_autoptr(GError) error = NULL;
    if (text && !mailing_of(part)->is_per_row) {
        part_check_facts(part, text, escape, 0, limit);
    } else if (text) {
        g_autoptr(GArray) pieces = template_parse(text, escape, 0, &error);
        if (!pieces)
            part_fail(part, "%s", error->message);
    }
}

static json_t *read_template(const Part *part, PartReader *read, Escape escape)
{
    json_t *text = read(part);
    bool has_rows = part->reading->job->exporting.query;
    check_template(part, json_string_value(text), escape, has_rows ? FACT_COUNT : FACTS_IN_HEADER);
    return text;
}

static json_t *read_subject(const Part *part)
{
    return read_template(part, read_line, ESCAPE_NONE);
}

static json_t *read_body(const Part *part)
{
    return read_template(part, read_text, ESCAPE_NONE);
}

static json_t *read_html(const Part *part)
{
    return read_template(part, read_text, ESCAPE_XML);
}

static json_t *read_recipients(const Part *part)
{
    if (!mailing_of(part)->is_per_row)
        return read_address_list(part);
    if (json_is_object(part->value))
        return part_fail(part, "put quotes around a placeholder, as in \"{email}\"");
    json_t *text = read_template(part, read_line, ESCAPE_NONE);
    if (text && !strpbrk(json_string_value(text), "{@"))
        part_fail(part, "a column stands in braces, as in \"{%.60s}\"", json_string_value(text));
    return text;
}

static json_t *read_one_address(const Part *part)
{
    json_t *text = read_line(part);
    g_autoptr(GError) error = NULL;
    g_autoptr(Address) address = text ? address_parse(json_string_value(text), &error) : NULL;
    if (text && !address)
        part_fail(part, "%s", error->message);
    return text;
}

static json_t *read_attach(const Part *part)
{
    json_t *text = read_line(part);
    if (!text)
        return NULL;
    ExportSettings *export = &part->reading->job->exporting;
    export->to = json_string_value(text);
    export_take_ending(export);
    if (export->format == EXPORT_DECLARED || export->gzip || strchr(export->to, '/'))
        part_expected(part, "a file's name that ends in .csv, .jsonl or .xml");
    part_check_facts(part, export->to, ESCAPE_NONE, 0, FACTS_IN_TARGET);
    return text;
}

/* "10/s", "600 per minute", "100/15m" */
static bool parse_rate(const char *text, int64_t *interval_us)
{
    char *end;
    int64_t count = g_ascii_strtoll(text, &end, 10), period_us = 0;
    end += strspn(end, " ");
    size_t separator = *end == '/' ? 1 : g_str_has_prefix(end, "per ") ? strlen("per ") : 0;
    if (count < 1 || count > MAX_RATE || separator == 0)
        return false;
    const char *unit = end + separator + strspn(end + separator, " ");
    g_autofree char *period = g_strconcat(g_ascii_isdigit(*unit) ? "" : "1", unit, NULL);
    if (!duration_parse(period, &period_us, NULL) || period_us == 0)
        return false;
    *interval_us = (period_us + count - 1) / count;
    return true;
}

static json_t *read_rate(const Part *part)
{
    json_t *text = part_to_line(part, MAX_LINE_LENGTH);
    int64_t *interval_us = &mailing_of(part)->interval_us;
    if (text && !parse_rate(json_string_value(text), interval_us))
        part_expected(part, "a number of messages and a period, such as 10/s or 500/h");
    if (CHUNK_US / *interval_us < LARGEST_FITTED_CHUNK)
        part->reading->job->chunk.size = MAX(CHUNK_US / *interval_us, 1);
    return text;
}

const Key MAIL_KEYS[] = {
    {"connection", read_connection_name, "The database to read", STORED_IN(exporting.connection)},
    {"query", read_text, "The statement that gives the rows", STORED_IN(exporting.query),
     .most = JOB_MAX_TEXT},
    {"params", read_sql_params, "Values for the query's :names", STORED_IN(exporting.params)},
    {"key", read_export_key, "The columns that order the rows and tell them apart",
     STORED_IN(exporting.key)},
    {"from", read_one_address, "The sender, if not mail.from", STORED_IN(mailing.from),
     .most = MAX_LINE_LENGTH},
    {"reply_to", read_one_address, "Where answers go", STORED_IN(mailing.reply_to),
     .most = MAX_LINE_LENGTH},
    {"to", read_recipients, "Addresses or, for each row, a template of one", STORED_IN(mailing.to),
     .most = MAX_LINE_LENGTH, .required = true, .shape = SHAPE_LIST},
    {"subject", read_subject, "A template", STORED_IN(mailing.subject), .most = MAX_LINE_LENGTH,
     .required = true},
    {"body", read_body, "A template of the text", STORED_IN(mailing.body), .most = JOB_MAX_TEXT,
     .required = true},
    {"html", read_html, "A template of the same in HTML", STORED_IN(mailing.html),
     .most = JOB_MAX_TEXT},
    {"attach", read_attach, "The name of a file of all rows, in the place of a message for each",
     STORED_IN(mailing.attach), .most = MAX_FILE_NAME_BYTES},
    {"rate", read_rate, "The most messages in a period, such as 10/s"},
    {NULL},
};

static void check_query(const Part *part)
{
    static const char *const need_query[] = {"connection", "params", "key", "attach"};
    bool has_query = definition_has(part->value, "query");
    for (size_t i = 0; i < G_N_ELEMENTS(need_query) && !has_query; i++)
        if (definition_has(part->value, need_query[i])) {
            part_fail(part, "\"%s\" needs a \"query\"", need_query[i]);
            return;
        }
    if (has_query && !definition_has(part->value, "connection"))
        part_fail(part, "\"query\" needs a \"connection\"");
    else if (mailing_of(part)->is_per_row && !part->reading->job->exporting.key)
        part_fail(part, "add \"key\" for a message to each row, or \"attach\" for one with all");
}

json_t *read_mail(const Part *part)
{
    Job *job = part->reading->job;
    job->can_dry_run = job->always_resumes = true;
    job->exporting = (ExportSettings){.delimiter = ',', .header = true, .bom = true};
    job->mailing.interval_us = DEFAULT_INTERVAL_US;
    if (!json_is_object(part->value))
        return part_expected(part, "a mapping with \"to\", \"subject\" and \"body\"");
    job->mailing.is_per_row =
        definition_has(part->value, "query") && !definition_has(part->value, "attach");
    json_t *canonical = part_mapping(part, MAIL_KEYS);
    if (!part->reading->failed)
        check_query(part);
    return canonical;
}
