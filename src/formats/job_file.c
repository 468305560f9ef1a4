/* Each job is checked as it is read and then dropped, so memory goes to the results alone. If
 * `defaults` or declarations turn up after the jobs, the file is read again with them in hand. */
#include "formats/job_file.h"

#include "base/text.h"
#include "formats/job_file_definition.h"
#include "formats/yaml_reader.h"

#include <string.h>

typedef struct {
    JobSetBuilder *builder;
    YamlReader *reader;
    const char *folder;
    GPtrArray *found;       /* problems that have no place yet */
    YamlMember defaults;    /* owned */
    json_t *default_keys;   /* the same as a definition, or NULL */
    json_t *folder_default; /* {"dir": folder} */
    bool has_read_jobs, needs_second_pass;
} JobFile;

/* A problem is placed in `subject` or, if its key leads further there, in the defaults. */
static void report_found(JobFile *file, YamlMember subject, const YamlMember *defaults)
{
    for (guint i = 0; i < file->found->len; i++) {
        Problem *problem = file->found->pdata[i];
        YamlMember own = subject, inherited = defaults ? *defaults : subject;
        int own_steps = yaml_member_follow(&own, problem->key);
        bool is_inherited = yaml_member_follow(&inherited, problem->key) > own_steps;
        yaml_member_mark(is_inherited ? inherited : own, problem);
    }
    job_set_builder_take_problems(file->builder, file->found);
}

static void fill_in(const JobFile *file, json_t *definition)
{
    job_apply_defaults(definition, file->default_keys);
    if (json_is_null(json_object_get(definition, "dir")))
        json_object_del(definition, "dir");
    job_apply_defaults(definition, file->folder_default);
}

static void add_job(JobFile *file, YamlMember member)
{
    const YamlValue *defaults = file->defaults.value;
    if (defaults && !yaml_reader_share(file->reader, defaults, member.key))
        return;
    g_autoptr(json_t) definition = definition_from_yaml(member.value, file->folder);
    if (json_is_object(definition))
        fill_in(file, definition);
    int line = member.key->line;
    g_autoptr(Job) job =
        job_set_builder_check(file->builder, member.key->text, definition, line, file->found);
    if (job && !member.value->flawed && !member.key->flawed)
        job_set_builder_keep(file->builder, job, line);
    report_found(file, member, defaults ? &file->defaults : NULL);
}

/* Adds the jobs of a mapping that an alias stands for, unless their names are taken. */
static void add_shared_jobs(JobFile *file, const YamlValue *jobs)
{
    for (size_t i = 0; i < yaml_mapping_size(jobs); i++)
        if (!job_set_builder_has(file->builder, yaml_mapping_at(jobs, i).key->text))
            add_job(file, yaml_mapping_at(jobs, i));
}

/* The value of a section, if it is a mapping. */
static YamlValue *read_section(JobFile *file, const YamlValue *key, const char *advice)
{
    g_autoptr(YamlValue) value = yaml_reader_value(file->reader);
    if (!value || value->kind == VALUE_MAPPING)
        return g_steal_pointer(&value);
    if (!yaml_value_is_null(value))
        yaml_reader_error(file->reader, key, "\"%s\" is a mapping, not %s: %s", key->text,
                          value->kind == VALUE_LIST ? "a list" : "text", advice);
    return NULL;
}

static void stream_jobs(JobFile *file)
{
    g_autoptr(YamlValue) merges = yaml_value_new(VALUE_LIST, "", 0);
    for (;;) {
        g_autoptr(YamlValue) name = yaml_reader_key(file->reader);
        g_autoptr(YamlValue) value = name ? yaml_reader_value(file->reader) : NULL;
        if (!value)
            break;
        if (!yaml_value_is_merge_key(name)) {
            add_job(file, (YamlMember){name, value});
            continue;
        }
        g_autoptr(GPtrArray) sources = yaml_reader_merged(file->reader, (YamlMember){name, value});
        for (guint i = 0; i < sources->len; i++)
            yaml_list_append(merges, sources->pdata[i]);
    }
    for (guint i = 0; i < merges->children->len; i++)
        add_shared_jobs(file, merges->children->pdata[i]);
}

static void read_jobs(JobFile *file, YamlValue *key)
{
    file->has_read_jobs = true;
    if (yaml_reader_enter_mapping(file->reader)) {
        stream_jobs(file);
        return;
    }
    g_autoptr(YamlValue) jobs =
        read_section(file, key, "write each job as \"NAME:\", with its keys indented below");
    if (jobs)
        add_shared_jobs(file, jobs);
}

static void forget_defaults(JobFile *file)
{
    g_clear_pointer(&file->defaults.key, yaml_value_unref);
    g_clear_pointer(&file->defaults.value, yaml_value_unref);
    g_clear_pointer(&file->default_keys, json_decref);
}

static void read_defaults(JobFile *file, YamlValue *key)
{
    YamlValue *value = read_section(file, key, "write job keys, such as \"timezone: UTC\"");
    if (!value)
        return;
    forget_defaults(file);
    file->defaults = (YamlMember){yaml_value_ref(key), value};
    file->default_keys = definition_from_yaml(value, file->folder);
    file->needs_second_pass |= file->has_read_jobs;
}

static void read_declarations(JobFile *file, const YamlValue *key, DeclarationKind kind)
{
    g_autofree char *advice = g_strdup_printf("write \"NAME: %s\"", DECLARATIONS[kind].example);
    g_autoptr(YamlValue) section = read_section(file, key, advice);
    for (size_t i = 0; section && i < yaml_mapping_size(section); i++) {
        YamlMember member = yaml_mapping_at(section, i);
        g_autoptr(json_t) value = declaration_from_yaml(kind, member.value, file->folder);
        job_set_builder_declare(file->builder, kind, member.key->text, value, file->found);
        report_found(file, member, NULL);
    }
    file->needs_second_pass |= file->has_read_jobs && kind != DECLARED_GROUP;
}

static void skip_value(JobFile *file)
{
    yaml_value_unref(yaml_reader_value(file->reader));
}

/* The sections of a file are its kinds of declaration, and then these. */
enum {
    SECTION_JOBS = DECLARED_IN_FILES,
    SECTION_DEFAULTS,
    SECTION_COUNT
};

static bool looks_like_a_job(const YamlValue *value)
{
    for (size_t i = 0; value && i < yaml_mapping_size(value); i++)
        if (job_key_help(yaml_mapping_at(value, i).key->text))
            return true;
    return false;
}

static void refuse_unknown_section(JobFile *file, const YamlValue *key, const char *const *names)
{
    g_autoptr(YamlValue) value = yaml_reader_value(file->reader);
    const char *nearest = text_nearest(key->text, names);
    bool is_job = looks_like_a_job(value) && g_strcmp0(nearest, "defaults") != 0;
    g_autofree char *advice = is_job ? g_strdup("a job belongs under \"jobs:\", indented")
                              : job_key_help(key->text)
                                  ? g_strdup("it belongs in a named job under \"jobs:\", or under "
                                             "\"defaults:\"")
                              : nearest ? g_strdup_printf("did you mean \"%s\"?", nearest)
                                        : g_strdup("expected jobs, defaults, groups, calendars, "
                                                   "connections or formats");
    yaml_reader_error(file->reader, key, "unknown key \"%.60s\"; %s", key->text, advice);
}

/* `lines` says where each section was met. */
static void read_top_level_key(JobFile *file, YamlValue *key, int *lines)
{
    const char *names[SECTION_COUNT + 1] = {
        [SECTION_JOBS] = "jobs", [SECTION_DEFAULTS] = "defaults"};
    for (size_t i = 0; i < DECLARED_IN_FILES; i++)
        names[i] = DECLARATIONS[i].key;
    int index = text_index(key->text, names);
    if (g_str_has_prefix(key->text, "x-")) {
        skip_value(file);
    } else if (index < 0) {
        refuse_unknown_section(file, key, names);
    } else {
        if (lines[index])
            yaml_reader_error(file->reader, key, "\"%s\" is already set on line %d", key->text,
                              lines[index]);
        lines[index] = key->line;
        if (index == SECTION_JOBS)
            read_jobs(file, key);
        else if (index == SECTION_DEFAULTS)
            read_defaults(file, key);
        else
            read_declarations(file, key, index);
    }
}

static void read_document(JobFile *file)
{
    if (!yaml_reader_enter_mapping(file->reader)) {
        g_autoptr(YamlValue) value = yaml_reader_value(file->reader);
        if (value)
            yaml_reader_error(file->reader, value,
                              "a job file starts with \"jobs:\", and has each job below that as "
                              "\"NAME:\" with its keys, not %s",
                              value->kind == VALUE_LIST ? "a list" : "plain text");
        return;
    }
    int lines[SECTION_COUNT] = {0};
    for (;;) {
        g_autoptr(YamlValue) key = yaml_reader_key(file->reader);
        /* Errors in jobs may yet be mended by a declaration further down. */
        if (!key || (!file->has_read_jobs && job_set_builder_is_full(file->builder)))
            return;
        read_top_level_key(file, key, lines);
    }
}

static void read_pass(JobFile *file, const char *text)
{
    g_autoptr(YamlReader) reader = yaml_reader_new(file->builder, text);
    file->reader = reader;
    if (yaml_reader_next_document(reader))
        read_document(file);
    int line = yaml_reader_next_document(reader);
    if (line)
        job_set_builder_problem(file->builder, PROBLEM_ERROR, line, 1,
                                "a job file is one YAML document; remove this \"---\" and put all "
                                "jobs under one \"jobs:\"");
    file->reader = NULL;
}

/* Also finds the faults in defaults that no job takes. */
static void check_defaults(JobFile *file)
{
    job_check_defaults(file->default_keys, job_set_builder_context(file->builder), file->found);
    if (!file->has_read_jobs && file->found->len == 0)
        problems_add(file->found, PROBLEM_WARNING,
                     "defaults apply only to this file's jobs, and it has no \"jobs:\"")
            ->at_name = true;
    report_found(file, file->defaults, NULL);
}

void job_file_read(JobSetBuilder *builder, const char *text)
{
    const char *folder = job_set_builder_source(builder)->folder;
    g_autoptr(json_t) folder_default = json_pack("{ss}", "dir", folder);
    if (!folder_default) {
        job_set_builder_problem(builder, PROBLEM_ERROR, 0, 0,
                                "the name of the file's folder is not valid UTF-8");
        return;
    }
    g_autoptr(GPtrArray) found = problems_new();
    JobFile file = {builder, .folder = folder, .found = found, .folder_default = folder_default};
    read_pass(&file, text);
    if (file.needs_second_pass) {
        job_set_builder_restart(builder);
        read_pass(&file, text);
    }
    if (file.default_keys)
        check_defaults(&file);
    forget_defaults(&file);
}
