/* Text with placeholders, such as "<title>{name}</title>": the parts of a format, and an export's
 * target. Where a placeholder stands decides how its value is escaped. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* The language that a template is written in. */
typedef enum {
    ESCAPE_XML,
    ESCAPE_JSON,
    ESCAPE_CSV,
    ESCAPE_TSV,
    ESCAPE_NONE,
} Escape;

/* NULL-terminated, in that order. */
extern const char *const ESCAPE_NAMES[];

typedef enum {
    SLOT_RAW,
    SLOT_URL,
    SLOT_XML_TEXT,
    SLOT_XML_ATTRIBUTE,
    SLOT_XML_CDATA,
    SLOT_JSON_VALUE,
    SLOT_JSON_STRING,
    SLOT_CSV_FIELD,
    SLOT_CSV_QUOTED_START,
    SLOT_CSV_QUOTED,
    SLOT_TSV,
    SLOT_COUNT,
} Slot;

/* What a header, a footer or a target can name. Each may name those above its own limit. */
typedef enum {
    FACT_DATE,
    FACT_TIME,
    FACT_YEAR,
    FACT_MONTH,
    FACT_DAY,
    FACT_JOB,
    FACT_RUN_ID,
    FACT_DUE_AT,
    FACT_ROWS,
    FACT_COUNT,
    FACTS_IN_TARGET = FACT_DUE_AT,
    FACTS_IN_HEADER = FACT_ROWS,
} TemplateFact;

/* NULL-terminated, in that order. */
extern const char *const FACT_NAMES[];

typedef struct {
    char *text; /* before the placeholder */
    char *name; /* NULL in the last piece, and only there */
    Slot slot;
} TemplatePiece;

/* An array of TemplatePiece. `delimiter` is for ESCAPE_CSV. */
GArray *template_parse(const char *text, Escape escape, char delimiter, GError **error);

/* An entry of `formats`. Templates that it leaves out are empty. */
typedef struct {
    Escape escape;
    char delimiter;
    const char *header, *row, *separator, *footer;
} FormatTemplates;

/* It points into `canonical`. */
FormatTemplates format_templates(const json_t *canonical);
