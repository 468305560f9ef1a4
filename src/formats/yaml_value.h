/* A piece of a YAML file, with its place there. Scalars have no type: whoever asks decides. */
#pragma once

#include "model/problem.h"

typedef enum {
    VALUE_PLAIN, /* a scalar without quotes, which may stand for null */
    VALUE_QUOTED,
    VALUE_LIST,
    VALUE_MAPPING,
} ValueKind;

/* How much a value holds, with every alias in it expanded. */
typedef struct {
    size_t values, bytes;
    int depth;
} YamlExtent;

/* Reference-counted, since aliases share values. */
typedef struct {
    ValueKind kind;
    int references;
    int line, column; /* from 1, in characters */
    int width;        /* 0 unless it ends on its first line */
    YamlExtent extent;
    bool flawed;         /* an error has been reported in it */
    GPtrArray *children; /* a list's items, or a mapping's keys and values in turn */
    GHashTable *index;   /* of a large mapping: a key's text to its position */
    char text[];         /* of a scalar */
} YamlValue;

YamlValue *yaml_value_new(ValueKind kind, const char *text, size_t length);
YamlValue *yaml_value_ref(YamlValue *value);
void yaml_value_unref(YamlValue *value);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(YamlValue, yaml_value_unref)

bool yaml_value_is_scalar(const YamlValue *value);
bool yaml_value_is_null(const YamlValue *value);
bool yaml_value_is_merge_key(const YamlValue *key);

/* These take references of their own. A mapping must not have the key yet. */
void yaml_list_append(YamlValue *list, YamlValue *item);
void yaml_mapping_append(YamlValue *mapping, YamlValue *key, YamlValue *value);

/* A value with the key that leads to it, if one does. */
typedef struct {
    YamlValue *key, *value;
} YamlMember;

/* How many members it has, which is none unless it is a mapping. */
size_t yaml_mapping_size(const YamlValue *mapping);
YamlMember yaml_mapping_at(const YamlValue *mapping, size_t position);

/* Both NULL if there is no such key. */
YamlMember yaml_mapping_find(const YamlValue *mapping, const char *key);

/* Scalars become text, except that a mapping's value may be null. */
json_t *yaml_value_to_json(const YamlValue *value);

/* Plain scalars that spell a JSON number, a boolean or null become one. */
json_t *yaml_value_to_typed_json(const YamlValue *value);

/* Follows a JSON pointer as far as it leads, and returns the number of steps taken. */
int yaml_member_follow(YamlMember *member, const char *pointer);

/* Sets the problem's line, column and width to the part of `member` that it is about. */
void yaml_member_mark(YamlMember member, Problem *problem);
