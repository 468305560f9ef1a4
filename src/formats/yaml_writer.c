/* libyaml quotes what YAML's syntax requires. This file adds the quotes that keep a reader from
 * taking text for another type, and chooses the layout. */
#include "formats/yaml_writer.h"

#include "base/text.h"
#include "formats/yaml_advice.h"

#include <stdbool.h>
#include <string.h>
#include <yaml.h>

/* A list of scalars stays on one line up to about this many bytes. */
#define MAX_FLOW_LENGTH 60

/* What a reader of YAML 1.1 or 1.2 takes for null, a boolean or an instruction. */
static const char *const RESERVED_WORDS[] = {"",    "~",  "null", "true", "false", "y",  "n",
                                             "yes", "no", "on",   "off",  "=",     "<<", NULL};

/* What one takes for a number, in bases up to 60, or a date. */
static const char NUMBER_OR_DATE[] =
    "^([-+]?(0b[01_]+|0o[0-7_]+|0x[0-9a-f_]+|\\.inf|\\.nan"
    "|([0-9][0-9_]*(:[0-5]?[0-9])*(\\.[0-9_]*)?|\\.[0-9_]+)(e[-+]?[0-9]+)?)"
    "|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}((t| +)[0-9]{1,2}:[0-9]{2}:[0-9]{2}.*)?)$";

static const char *const REAL_FORMATS[] = {"%.15g", "%.16g", "%.17g"};

typedef struct {
    yaml_emitter_t emitter;
    const GRegex *number_or_date;
} Writer;

static int append_output(void *output, unsigned char *bytes, size_t size)
{
    g_string_append_len(output, (const char *)bytes, (gssize)size);
    return 1;
}

static void write_scalar(Writer *writer, const char *text, size_t length, yaml_scalar_style_t style)
{
    yaml_event_t event;
    if (yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, (int)length, 1,
                                     1, style))
        yaml_emitter_emit(&writer->emitter, &event);
}

static bool reads_as_another_type(const Writer *writer, const char *text, size_t length)
{
    g_autofree char *word = length <= strlen("false") ? g_ascii_strdown(text, -1) : NULL;
    return text_index(word, RESERVED_WORDS) >= 0 ||
           (strchr("+-.0123456789", *text) && g_regex_match(writer->number_or_date, text, 0, NULL));
}

/* YAML 1.1 breaks lines at three more characters than YAML 1.2, so those are escaped. */
static bool has_unusual_line_break(const char *text)
{
    return strstr(text, "\xc2\x85") || strstr(text, "\xe2\x80\xa8") || strstr(text, "\xe2\x80\xa9");
}

static void write_text(Writer *writer, const char *text, size_t length)
{
    yaml_scalar_style_t style = YAML_PLAIN_SCALAR_STYLE;
    if (has_unusual_line_break(text))
        style = YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    else if (strchr(text, '\n'))
        style = YAML_LITERAL_SCALAR_STYLE;
    else if (reads_as_another_type(writer, text, length) || g_str_has_prefix(text, NO_BREAK_SPACE))
        style = YAML_SINGLE_QUOTED_SCALAR_STYLE;
    write_scalar(writer, text, length, style);
}

/* The fewest digits that read back the same, with the point that YAML 1.1 asks for. */
static char *format_real(double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(REAL_FORMATS); i++)
        if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, REAL_FORMATS[i], number), NULL) ==
            number)
            break;
    int mantissa = (int)strcspn(digits, "e");
    return g_strdup_printf("%.*s%s%s", mantissa, digits, strchr(digits, '.') ? "" : ".0",
                           digits + mantissa);
}

static bool fits_on_a_line(const json_t *list)
{
    size_t length = 0;
    for (size_t i = 0; i < json_array_size(list) && length <= MAX_FLOW_LENGTH; i++) {
        const json_t *item = json_array_get(list, i);
        const char *text = json_string_value(item);
        if (json_is_object(item) || json_is_array(item) || (text && strchr(text, '\n')))
            return false;
        length += (text ? json_string_length(item) : strlen("100")) + strlen(", ");
    }
    return length <= MAX_FLOW_LENGTH;
}

static void write_value(Writer *writer, const json_t *value);

static void write_list(Writer *writer, const json_t *list)
{
    yaml_event_t event;
    yaml_sequence_start_event_initialize(&event, NULL, NULL, 1,
                                         fits_on_a_line(list) ? YAML_FLOW_SEQUENCE_STYLE
                                                              : YAML_BLOCK_SEQUENCE_STYLE);
    yaml_emitter_emit(&writer->emitter, &event);
    for (size_t i = 0; i < json_array_size(list); i++)
        write_value(writer, json_array_get(list, i));
    yaml_sequence_end_event_initialize(&event);
    yaml_emitter_emit(&writer->emitter, &event);
}

static void write_mapping(Writer *writer, const json_t *mapping)
{
    yaml_event_t event;
    yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE);
    yaml_emitter_emit(&writer->emitter, &event);
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)mapping, key, member) {
        write_text(writer, key, strlen(key));
        write_value(writer, member);
    }
    yaml_mapping_end_event_initialize(&event);
    yaml_emitter_emit(&writer->emitter, &event);
}

static void write_value(Writer *writer, const json_t *value)
{
    if (json_is_object(value)) {
        write_mapping(writer, value);
    } else if (json_is_array(value)) {
        write_list(writer, value);
    } else if (json_is_string(value)) {
        write_text(writer, json_string_value(value), json_string_length(value));
    } else {
        g_autofree char *text =
            json_is_real(value) ? format_real(json_real_value(value)) : json_to_text(value);
        write_scalar(writer, text, strlen(text), YAML_PLAIN_SCALAR_STYLE);
    }
}

char *yaml_from_json(const json_t *value)
{
    GString *output = g_string_new(NULL);
    static GRegex *number_or_date;
    if (g_once_init_enter(&number_or_date))
        g_once_init_leave(&number_or_date, g_regex_new(NUMBER_OR_DATE, G_REGEX_CASELESS, 0, NULL));
    Writer writer = {.number_or_date = number_or_date};
    if (!yaml_emitter_initialize(&writer.emitter))
        g_error("out of memory");
    yaml_emitter_set_output(&writer.emitter, append_output, output);
    yaml_emitter_set_unicode(&writer.emitter, 1);
    yaml_emitter_set_width(&writer.emitter, -1);

    yaml_event_t event;
    yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING);
    yaml_emitter_emit(&writer.emitter, &event);
    yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1);
    yaml_emitter_emit(&writer.emitter, &event);
    write_value(&writer, value);
    yaml_document_end_event_initialize(&event, 1);
    yaml_emitter_emit(&writer.emitter, &event);
    yaml_emitter_delete(&writer.emitter);
    return g_string_free(output, FALSE);
}
