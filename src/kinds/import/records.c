#include "kinds/import/records.h"

#include "base/json.h"

#include <csv.h>
#include <string.h>

#define CSV_OPTIONS (CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL)
#define JSON_OPTIONS                                                                               \
    (JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL)

struct Records {
    Lines *lines;
    RecordSyntax syntax;
    struct csv_parser parser;

    bool is_complete, has_content;
    int field_count;
    size_t used;
    Field fields[IMPORT_MAX_FIELDS];
    char texts[2 * (IMPORT_MAX_ROW + IMPORT_MAX_FIELDS)];
};

Records *records_open(const char *path, GError **error)
{
    Lines *lines = lines_open(path, error);
    if (!lines)
        return NULL;
    Records *records = g_new(Records, 1);
    records->lines = lines;
    csv_init(&records->parser, CSV_OPTIONS);
    return records;
}

void records_close(Records *records)
{
    lines_close(records->lines);
    csv_free(&records->parser);
    g_free(records);
}

static int is_never_space(unsigned char character G_GNUC_UNUSED)
{
    return false;
}

static void reset_parser(Records *records)
{
    csv_free(&records->parser);
    csv_init(&records->parser, CSV_OPTIONS);
    csv_set_blk_size(&records->parser, 64 * 1024);
    csv_set_delim(&records->parser, records->syntax.delimiter);
    if (!records->syntax.trims)
        csv_set_space_func(&records->parser, is_never_space);
}

void records_seek(Records *records, RecordSyntax syntax, Place place)
{
    records->syntax = syntax;
    reset_parser(records);
    lines_seek(records->lines, place);
}

Place records_place(const Records *records)
{
    return lines_place(records->lines);
}

static const char *keep_text(Records *records, const char *text, size_t size)
{
    if (!text)
        return NULL;
    char *kept = memcpy(records->texts + records->used, text, size);
    kept[size] = '\0';
    records->used += size + 1;
    return kept;
}

static void add_field(Records *records, const char *name, Field field)
{
    if (records->field_count++ >= IMPORT_MAX_FIELDS)
        return;
    field.name = name ? keep_text(records, name, strlen(name)) : NULL;
    field.text = keep_text(records, field.text, field.size);
    records->fields[records->field_count - 1] = field;
    if (!records->has_content && field.text)
        records->has_content = field.text[strspn(field.text, " \t")] != '\0';
}

static void on_field(void *text, size_t size, void *records)
{
    add_field(records, NULL, (Field){.text = text, .size = size});
}

static void on_record(int terminator G_GNUC_UNUSED, void *records)
{
    ((Records *)records)->is_complete = true;
}

/* A quote inside a field that has none around it, as in 5" disk, is text. */
static bool parse_csv_line(Records *records, Line line)
{
    struct csv_parser *parser = &records->parser;
    size_t done = 0;
    while ((done += csv_parse(parser, line.data + done, line.size - done, on_field, on_record,
                              records)) < line.size) {
        if (parser->quoted || line.data[done] != '"')
            return false;
        csv_set_opts(parser, CSV_OPTIONS & ~CSV_STRICT);
        done += csv_parse(parser, line.data + done, 1, on_field, on_record, records);
        csv_set_opts(parser, CSV_OPTIONS);
    }
    return true;
}

static bool refuse_open_quote(const Record *record, const char *cause, GError **error)
{
    return error_set(error, DULY_ERROR_INVALID,
                     "line %" G_GINT64_FORMAT ": a quoted field starts in this row and %s",
                     record->line, cause);
}

static bool read_csv(Records *records, Line line, Record *record, GError **error)
{
    for (size_t size = line.size; line.data; size += line.size) {
        bool is_first_line = size == line.size;
        if (size > IMPORT_MAX_ROW + strlen("\r\n"))
            return refuse_open_quote(record, "goes on past the limit of 1 MiB for a row", error);
        record->is_ended = line.is_ended;
        if (!parse_csv_line(records, line)) {
            reset_parser(records);
            record->fault = "text follows a closing quote; inside quotes, a quote is written twice";
            return is_first_line || refuse_open_quote(record, "is not closed properly", error);
        }
        if (records->is_complete || (line.is_ended && !records->parser.quoted))
            return true;
        if (!lines_next(records->lines, &line, error))
            return false;
    }
    return csv_fini(&records->parser, on_field, on_record, records) == 0 ||
           refuse_open_quote(record, "is never closed; the file may be cut off", error);
}

static void advance(Line *rest, size_t size)
{
    while (size < rest->size && g_ascii_isspace(rest->data[size]))
        size++;
    rest->data += size;
    rest->size -= size;
}

static bool take_character(Line *rest, char character)
{
    bool is_there = rest->size > 0 && *rest->data == character;
    if (is_there)
        advance(rest, 1);
    return is_there;
}

static json_t *take_json(Line *rest, size_t *size)
{
    json_error_t position;
    json_t *value = json_loadb(rest->data, rest->size, JSON_OPTIONS, &position);
    *size = value ? (size_t)position.position : 0;
    advance(rest, *size);
    return value;
}

/* Members are taken one at a time so that a number keeps digits that a double would lose. */
static bool take_member(Records *records, Line *rest)
{
    size_t size = 0;
    g_autoptr(json_t) name = take_json(rest, &size);
    if (!json_is_string(name) || !take_character(rest, ':'))
        return false;
    const char *written = rest->data;
    g_autoptr(json_t) value = take_json(rest, &size);
    Field field = {.text = json_string_value(value), .size = json_string_length(value)};
    if (!field.text && !json_is_null(value))
        field = (Field){.text = written, .size = size, .is_literal = true};
    add_field(records, json_string_value(name), field);
    return value != NULL;
}

static bool take_object(Records *records, Line *rest)
{
    if (!take_character(rest, '{'))
        return false;
    if (take_character(rest, '}'))
        return true;
    do {
        if (!take_member(records, rest))
            return false;
    } while (take_character(rest, ','));
    return take_character(rest, '}');
}

static bool starts_array(Line line)
{
    return take_character(&line, '[') && (line.size == 0 || *line.data == '{');
}

static bool read_json(Records *records, Line line, Record *record, GError **error)
{
    record->is_ended = line.is_ended;
    advance(&line, 0);
    if (record->line == 1 && starts_array(line))
        return error_set(error, DULY_ERROR_INVALID,
                         "the file is a JSON array; JSON Lines has one object on each line, which "
                         "`jq -c '.[]'` makes of it");
    records->has_content = line.size > 0;
    if (line.size > 0 && (!take_object(records, &line) || line.size > 0))
        record->fault = "the line is not one JSON object";
    return true;
}

bool records_next(Records *records, Record *record, GError **error)
{
    do {
        Line line;
        *record = (Record){.fields = records->fields};
        records->is_complete = records->has_content = false;
        records->field_count = 0;
        records->used = 0;
        if (!lines_next(records->lines, &line, error))
            return false;
        if (!line.data)
            return true;
        record->line = lines_place(records->lines).line;
        if (!(records->syntax.is_json ? read_json : read_csv)(records, line, record, error))
            return false;
    } while (!records->has_content && !record->fault);
    if (records->field_count > IMPORT_MAX_FIELDS)
        record->fault = "the row has more than " G_STRINGIFY(IMPORT_MAX_FIELDS) " fields";
    record->field_count = record->fault ? 0 : records->field_count;
    return true;
}
