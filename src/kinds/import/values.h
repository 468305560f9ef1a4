/* Whether a field fits its column, and the one spelling that every database takes for it. Pure. */
#pragma once

#include "kinds/connection.h"
#include "kinds/import/records.h"

/* What a file can leave open: 1.234, and 01/02/2024. */
typedef enum {
    DOUBT_DECIMAL,
    DOUBT_DATES,
    DOUBT_COUNT
} Doubt;

/* A set of the two ways to settle a doubt. */
typedef enum {
    WAY_FIRST = 1,  /* a decimal point; the day first */
    WAY_SECOND = 2, /* a decimal comma; the month first */
    WAY_EITHER = 3,
} Ways;

typedef struct {
    SqlType type;
    bool is_required;
    int64_t size, scale; /* from the brackets of its type, or -1 */
    int64_t max_bytes;
    int bits; /* of an integer or a float */
    bool is_unsigned, is_uuid, keeps_offset;
    GHashTable *labels; /* of an enum, or NULL */
    bool folds_labels;  /* they are in g_utf8_casefold's form, and case does not count */
} ValueRule;

ValueRule value_rule(const SqlColumn *column, SqlDialect dialect);

typedef enum {
    VALUE_GOOD,
    VALUE_NULL,
    VALUE_BAD,
    VALUE_AMBIGUOUS,
} ValueVerdict;

/* A good value is appended to `out`. For a bad one, `reason` gets words such as "is not a date". */
ValueVerdict value_convert(const ValueRule *rule, const Ways ways[DOUBT_COUNT], const Field *field,
                           GString *out, const char **reason);

Doubt value_doubt(const ValueRule *rule);

/* The ways in which the field can be read at all; WAY_EITHER if it tells nothing. */
Ways value_evidence(const ValueRule *rule, const Field *field);
