/* Reads YAML a value at a time, so that a large file is never held whole. Resolves aliases and
 * merges, and reports what is wrong to the builder. After an error that it cannot read past,
 * every call finds nothing more. */
#pragma once

#include "formats/job_set_builder.h"
#include "formats/yaml_value.h"

/* For one value that is read whole, with its aliases expanded. */
#define YAML_MAX_DEPTH 32
#define YAML_MAX_VALUES 100000

/* Values with an anchor are held until the file ends. This is for all of them together. */
#define YAML_MAX_ANCHORED_VALUES 2000000

/* What all the uses of shared values may add to a file: this much, plus a multiple of its size. */
#define YAML_SHARING_BYTES (64 * 1024 * 1024)
#define YAML_SHARING_FACTOR 32

typedef struct YamlReader YamlReader;

YamlReader *yaml_reader_new(JobSetBuilder *builder, const char *text);
void yaml_reader_free(YamlReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(YamlReader, yaml_reader_free)

/* Moves to the next document that is not empty, and returns its first line, or 0 at the end. */
int yaml_reader_next_document(YamlReader *reader);

/* Steps into the next value if it is written out as a mapping. Its keys and values follow in turn,
 * unchecked for repeats and merges, until yaml_reader_key returns NULL. */
bool yaml_reader_enter_mapping(YamlReader *reader);
YamlValue *yaml_reader_key(YamlReader *reader);

/* The next value, whole. NULL only once reading has stopped. */
YamlValue *yaml_reader_value(YamlReader *reader);

/* Counts one more use of a shared value, at `user`. False if that passes the limit. */
bool yaml_reader_share(YamlReader *reader, const YamlValue *shared, const YamlValue *user);

/* The mappings that the value of a `<<` key names, the strongest first. Borrowed from `value`. */
GPtrArray *yaml_reader_merged(YamlReader *reader, YamlMember merge);

/* Reports an error at a value. */
void yaml_reader_error(YamlReader *reader, const YamlValue *place, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
