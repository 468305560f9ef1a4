#include "formats/job_draft.h"

#include "formats/job_file_definition.h"
#include "formats/yaml_reader.h"
#include "formats/yaml_writer.h"
#include "model/job_outline.h"

#include <string.h>

static YamlValue *read_document(JobSetBuilder *builder, const char *text)
{
    g_autoptr(YamlReader) reader = yaml_reader_new(builder, text);
    YamlValue *value = yaml_reader_next_document(reader) ? yaml_reader_value(reader)
                                                         : yaml_value_new(VALUE_PLAIN, "", 0);
    int line = yaml_reader_next_document(reader);
    if (line)
        job_set_builder_problem(builder, PROBLEM_ERROR, line, 1,
                                "a job is one YAML document; remove this \"---\"");
    return value;
}

/* NULL after an error. An empty text is a null. */
static YamlValue *read_yaml(const char *text, GPtrArray *problems)
{
    if (strlen(text) > (size_t)JOB_DRAFT_MAX_BYTES) {
        problems_add(problems, PROBLEM_ERROR, "the YAML is larger than the limit of %d MiB",
                     JOB_DRAFT_MAX_BYTES >> 20);
        return NULL;
    }
    JobSource source = {.path = "yaml"};
    JobSetBuilder *builder = job_set_builder_new(&source, text);
    g_autoptr(YamlValue) value = read_document(builder, text);
    g_autoptr(JobSet) set = job_set_builder_finish(builder, FORMAT_JOB_FILE);
    bool is_sound = problems_count(set->problems, PROBLEM_ERROR) == 0;
    for (guint i = 0; i < set->problems->len; i++)
        g_ptr_array_add(problems, g_steal_pointer(&set->problems->pdata[i]));
    return is_sound ? g_steal_pointer(&value) : NULL;
}

json_t *job_draft_from_yaml(const char *yaml, GPtrArray *problems)
{
    g_autoptr(YamlValue) value = read_yaml(yaml, problems);
    if (!value)
        return NULL;
    YamlMember wrapper = yaml_mapping_find(value, "jobs");
    if (!wrapper.key && (value->kind == VALUE_MAPPING || yaml_value_is_null(value)))
        return definition_from_yaml(value, NULL);
    Problem *problem =
        problems_add(problems, PROBLEM_ERROR,
                     "expected one job's keys, such as \"schedule:\" and \"command:\"%s",
                     wrapper.key ? ", without \"jobs:\" and the name above them" : "");
    yaml_member_mark(wrapper.key ? wrapper : (YamlMember){.value = value}, problem);
    return NULL;
}

void job_draft_place_problems(const char *yaml, GPtrArray *problems)
{
    g_autoptr(GPtrArray) known = problems_new();
    g_autoptr(YamlValue) value = problems->len ? read_yaml(yaml, known) : NULL;
    for (guint i = 0; value && i < problems->len; i++) {
        Problem *problem = problems->pdata[i];
        YamlMember member = {.value = value};
        if (yaml_member_follow(&member, problem->key) == 0)
            continue;
        yaml_member_mark(member, problem);
        g_clear_pointer(&problem->source_line, g_free);
    }
}

static void read_free_key(json_t *definition, const FreeKey *key, GPtrArray *problems)
{
    json_t *members = json_object_get(definition, key->kind);
    const char *text = json_member_text(members, key->name);
    guint first = problems->len;
    g_autoptr(YamlValue) value = text ? read_yaml(text, problems) : NULL;
    if (value)
        json_object_set_new(members, key->name, yaml_value_to_typed_json(value));
    for (guint i = first; i < problems->len; i++) {
        Problem *problem = problems->pdata[i];
        g_free(problem->key);
        problem->key = g_strdup_printf("/%s/%s", key->kind, key->name);
    }
}

json_t *job_draft_from_form(const json_t *form, GPtrArray *problems)
{
    json_t *definition = json_deep_copy(form);
    for (const FreeKey *key = FREE_KEYS; key->kind; key++)
        read_free_key(definition, key, problems);
    return definition;
}

json_t *job_draft_to_form(const json_t *definition)
{
    json_t *form = json_deep_copy(definition);
    job_outline_expand(form);
    for (const FreeKey *key = FREE_KEYS; key->kind; key++) {
        json_t *members = json_object_get(form, key->kind);
        const json_t *value = json_object_get(members, key->name);
        g_autofree char *text =
            json_is_object(value) || json_is_array(value) ? yaml_from_json(value) : NULL;
        if (text)
            json_object_set_new(members, key->name, json_text(text));
    }
    return form;
}
