/* Reading a definition by tables of keys. For src/model only. */
#pragma once

#include "model/job.h"

#include <stddef.h>

/* The most rows in one table. */
#define MAX_KEYS 64

/* The state of one pass over a definition. */
typedef struct {
    const JobContext *context;
    GPtrArray *problems;
    bool failed;
    Job *job;       /* being filled */
    GSList *blocks; /* memory that the job points into */
    bool kind_misspelt;
    Dialect dialect;
    Zone *zone;
    DulyTime start, end;
} Reading;

typedef struct Key Key;

/* A value, the row that describes it, and the way to it from the top of the definition. */
typedef struct Part Part;
struct Part {
    Reading *reading;
    const Key *key;
    const json_t *value;
    const Part *parent;
    const char *name; /* as a member of its parent, or NULL */
    size_t position;  /* as an item of its parent, from 1, or 0 */
};

/* Checks a value, stores it in the job and returns its canonical form, which owns what the job
 * points to. NULL if it is to be left out, or after an error. */
typedef json_t *PartReader(const Part *part);

/* What a reader takes, for the JSON Schema. A row needs one only if its reader is private to it and
 * takes more than text, or than its `choices` or `members`. */
typedef enum {
    SHAPE_TEXT,
    SHAPE_BOOLEAN,
    SHAPE_DURATION,
    SHAPE_NAME,
    SHAPE_LIST,
    SHAPE_TEXT_OR_SECRET,
    SHAPE_VARIABLES, /* a mapping of any names to text or secrets */
    SHAPE_JSON,      /* any mapping or list */
    SHAPE_COLUMNS,
    SHAPE_SOURCE,
    SHAPE_TARGET,
    SHAPE_AFTER,
    SHAPE_PRESENCE,
    SHAPE_COUNT
} Shape;

/* A table ends with a row that has no name. */
struct Key {
    const char *name;
    PartReader *read;
    const char *help;

    size_t offset, size;        /* of the Job member that takes the value, if `size` is not 0 */
    int64_t least, most;        /* for a number or duration; `most` also for text and lists */
    const char *const *choices; /* in the order of their enum */
    const Key *members;         /* of a mapping; a value that is no mapping is the first of them */
    bool required, is_kind;
    Shape shape;

    /* Why this value makes no sense in `definition`, or NULL if it does. */
    const char *(*misfit)(const json_t *definition, const json_t *value);
};

#define STORED_IN(member) .offset = offsetof(Job, member), .size = sizeof(((Job *)NULL)->member)

const Key *key_find(const Key *keys, const char *name);

/* Appends a problem at the part. */
Problem *part_problem(const Part *part, Severity severity, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Appends an error that starts with the part's keys, as in "retry.delay: ". Returns NULL. */
json_t *part_fail(const Part *part, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fails with "expected `wanted`, not" and what stands there. */
json_t *part_expected(const Part *part, const char *wanted);

/* `; did you mean "x"?`, or an empty text if none of the NULL-terminated `choices` is near. */
char *part_suggestion(const char *word, const char *const *choices);

Part part_member(const Part *part, const char *name, const json_t *value);

/* Put a value where the part's row says. */
void part_store_number(const Part *part, int64_t number);
void part_store_pointer(const Part *part, const void *pointer);

/* Zeroed memory that lives as long as the job. */
void *part_allocate(const Part *part, size_t size);

/* The texts in the array `list`, NULL-terminated, in memory that lives as long as the job. */
const char **part_texts(const Part *part, const json_t *list);

/* Any scalar as a JSON string of at most `most` bytes, or NULL after an error. */
json_t *part_to_text(const Part *part, int64_t most);

/* Likewise for one line that is not blank. */
json_t *part_to_line(const Part *part, int64_t most);

extern const char *const BOOLEAN_WORDS[];

/* Whether the value is a boolean or one of the words for one. */
bool part_is_boolean(const Part *part, bool *truth);

/* An array of what `read_item` makes of each item, or of a lone value. NULL if it is empty. */
json_t *part_list(const Part *part, PartReader *read_item, size_t most);

/* Likewise an object, of a mapping whose names are the user's. `plural` says what they are. */
json_t *part_named_values(const Part *part, PartReader *read_value, size_t most,
                          const char *plural);

/* Reads a mapping's members in the order of `keys`. */
json_t *part_mapping(const Part *part, const Key *keys);

/* Readers that need nothing but their row. */
PartReader read_text, read_line, read_labels, read_integer, read_duration, read_choice,
    read_boolean, read_mapping;
