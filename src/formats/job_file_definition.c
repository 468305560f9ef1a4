#include "formats/job_file_definition.h"

#include "base/path.h"

#include <string.h>

/* To YAML a lone "~" is null, but for a folder it is the home. */
static void read_dir(json_t *definition, const YamlValue *dir, const char *folder)
{
    if (!dir || !yaml_value_is_scalar(dir))
        return;
    if (strcmp(dir->text, "~") == 0)
        json_object_set_new(definition, "dir", json_string("~"));
    if (!folder || yaml_value_is_null(dir) || strchr("/~", dir->text[0]))
        return;
    g_autofree char *resolved = g_canonicalize_filename(dir->text, folder);
    json_object_set_new(definition, "dir", json_string_nocheck(resolved));
}

/* A variable with nothing after its colon is empty; only a written null removes it. */
static void read_env(json_t *variables, const YamlValue *env)
{
    for (size_t i = 0; env && i < yaml_mapping_size(env); i++) {
        YamlMember variable = yaml_mapping_at(env, i);
        if (variable.value->kind == VALUE_PLAIN && variable.value->text[0] == '\0')
            json_object_set_new(variables, variable.key->text, json_string(""));
    }
}

const FreeKey FREE_KEYS[] = {
    {"handler", "args"}, {"sql", "params"}, {"export", "params"},
    {"mail", "params"},  {"http", "json"},  {NULL},
};

static void read_typed(json_t *definition, const YamlValue *value, const char *kind,
                       const char *key)
{
    const YamlValue *members = yaml_mapping_find(value, kind).value;
    const YamlValue *typed = members ? yaml_mapping_find(members, key).value : NULL;
    if (typed)
        json_object_set_new(json_object_get(definition, kind), key,
                            yaml_value_to_typed_json(typed));
}

json_t *definition_from_yaml(const YamlValue *value, const char *folder)
{
    json_t *definition = yaml_value_is_null(value) ? json_object() : yaml_value_to_json(value);
    read_dir(definition, yaml_mapping_find(value, "dir").value, folder);
    read_env(json_object_get(definition, "env"), yaml_mapping_find(value, "env").value);
    for (const FreeKey *free_key = FREE_KEYS; free_key->kind; free_key++)
        read_typed(definition, value, free_key->kind, free_key->name);
    return definition;
}

static void read_database_path(json_t *connection, const char *folder)
{
    json_t *url = json_is_object(connection) ? json_object_get(connection, "url") : connection;
    const char *path = json_string_value(url);
    if (!path || *path == '/' || !*path || strstr(path, "://") || !path_check_database(path, NULL))
        return;
    g_autofree char *resolved = g_canonicalize_filename(path, folder);
    json_string_set_nocheck(url, resolved);
}

json_t *declaration_from_yaml(DeclarationKind kind, const YamlValue *value, const char *folder)
{
    json_t *declaration = yaml_value_is_null(value) ? json_null() : yaml_value_to_json(value);
    if (kind == DECLARED_CONNECTION)
        read_database_path(declaration, folder);
    return declaration;
}
