/* Places, problems and the walk through lists and mappings. */
#include "model/part.h"

#include "base/mask.h"
#include "base/text.h"
#include "model/job_keys.h"

#include <string.h>

/* What other schedulers call our keys. */
static const struct {
    const char *theirs, *ours;
} SYNONYMS[] = {
    {"cron", "schedule"},    {"every", "schedule"},      {"interval", "schedule"},
    {"cmd", "command"},      {"run", "command"},         {"script", "command"},
    {"exec", "command"},     {"tz", "timezone"},         {"zone", "timezone"},
    {"retries", "retry"},    {"environment", "env"},     {"cwd", "dir"},
    {"workdir", "dir"},      {"working_dir", "dir"},     {"directory", "dir"},
    {"needs", "after"},      {"mailto", "notify"},       {"depends_on", "after"},
    {"disabled", "enabled"}, {"basic", "auth"},          {"bearer", "auth"},
    {"token", "bearer"},     {"username", "user"},       {"status", "expect"},
    {"mapping", "columns"},  {"separator", "delimiter"}, {"compress", "gzip"},
    {"path", "url"},
};

const Key *key_find(const Key *keys, const char *name)
{
    for (const Key *key = keys; key->name; key++)
        if (key->name[0] == name[0] && strcmp(key->name, name) == 0)
            return key;
    return NULL;
}

static void append_pointer(GString *pointer, const Part *part)
{
    if (part->parent)
        append_pointer(pointer, part->parent);
    if (part->position)
        g_string_append_printf(pointer, "/%zu", part->position - 1);
    if (!part->name)
        return;
    g_autoptr(GString) name = g_string_new(part->name);
    g_string_replace(name, "~", "~0", 0);
    g_string_replace(name, "/", "~1", 0);
    g_string_append_printf(pointer, "/%s", name->str);
}

static void append_keys(GString *keys, const Part *part)
{
    if (part->parent)
        append_keys(keys, part->parent);
    if (part->name)
        g_string_append_printf(keys, "%s%.60s", keys->len ? "." : "", part->name);
}

Problem *part_problem(const Part *part, Severity severity, const char *format, ...)
{
    Reading *reading = part->reading;
    va_list arguments;
    va_start(arguments, format);
    Problem *problem = problems_add_valist(reading->problems, severity, format, arguments);
    va_end(arguments);

    GString *pointer = g_string_new(NULL);
    append_pointer(pointer, part);
    g_free(problem->key);
    problem->key = g_string_free(pointer, FALSE);
    problem->job = g_strdup(reading->job->name);
    reading->failed |= severity == PROBLEM_ERROR;
    return problem;
}

json_t *part_fail(const Part *part, const char *format, ...)
{
    g_autoptr(GString) message = g_string_new(NULL);
    append_keys(message, part);
    if (message->len)
        g_string_append(message, ": ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(message, format, arguments);
    va_end(arguments);
    part_problem(part, PROBLEM_ERROR, "%s", message->str);
    return NULL;
}

json_t *part_expected(const Part *part, const char *wanted)
{
    if (json_is_object(part->value) || json_is_array(part->value))
        return part_fail(part, "expected %s, not a %s", wanted,
                         json_is_array(part->value) ? "list" : "mapping");
    g_autofree char *found = part->value ? json_to_text(part->value) : NULL;
    return part_fail(part, "expected %s, not %.60s", wanted,
                     found ? mask_url_passwords(found) : "nothing");
}

char *part_suggestion(const char *word, const char *const *choices)
{
    const char *nearest = text_nearest(word, choices);
    return nearest ? g_strdup_printf("; did you mean \"%s\"?", nearest) : g_strdup("");
}

Part part_member(const Part *part, const char *name, const json_t *value)
{
    return (Part){part->reading, part->key, value, part, name};
}

void part_store_number(const Part *part, int64_t number)
{
    void *member = (char *)part->reading->job + part->key->offset;
    if (part->key->size == sizeof(bool))
        *(bool *)member = number;
    else if (part->key->size == sizeof(int))
        *(int *)member = (int)number;
    else if (part->key->size == sizeof(int64_t))
        *(int64_t *)member = number;
}

void part_store_pointer(const Part *part, const void *pointer)
{
    if (part->key->size)
        memcpy((char *)part->reading->job + part->key->offset, &pointer, sizeof pointer);
}

void *part_allocate(const Part *part, size_t size)
{
    part->reading->blocks = g_slist_prepend(part->reading->blocks, g_malloc0(size));
    return part->reading->blocks->data;
}

const char **part_texts(const Part *part, const json_t *list)
{
    const char **texts = part_allocate(part, (json_array_size(list) + 1) * sizeof *texts);
    for (size_t i = 0; i < json_array_size(list); i++)
        texts[i] = json_string_value(json_array_get(list, i));
    return texts;
}

json_t *part_list(const Part *part, PartReader *read_item, size_t most)
{
    bool lone = !json_is_array(part->value);
    size_t count = lone ? 1 : json_array_size(part->value);
    if (count > most)
        return part_fail(part, "%zu items are more than the limit of %zu", count, most);
    g_autoptr(json_t) list = json_array();
    for (size_t i = 0; i < count; i++) {
        Part item = part_member(part, NULL, lone ? part->value : json_array_get(part->value, i));
        item.position = lone ? 0 : i + 1;
        json_t *canonical = read_item(&item);
        if (canonical)
            json_array_append_new(list, canonical);
    }
    return json_array_size(list) ? g_steal_pointer(&list) : NULL;
}

json_t *part_named_values(const Part *part, PartReader *read_value, size_t most, const char *plural)
{
    if (!json_is_object(part->value))
        return part_expected(part, "a mapping of NAME: value");
    if (json_object_size(part->value) > most)
        return part_fail(part, "%zu %s are more than the limit of %zu",
                         json_object_size(part->value), plural, most);
    g_autoptr(json_t) values = json_object();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)part->value, name, value) {
        Part member = part_member(part, name, value);
        json_t *canonical = read_value(&member);
        if (canonical)
            json_object_set_new_nocheck(values, name, canonical);
    }
    return json_object_size(values) ? g_steal_pointer(&values) : NULL;
}

/* A job's own keys are too many to list. */
static char *advise_on_key(const Part *member, const Key *keys, const char *const *names,
                           const char *meant)
{
    const Key *outer = member->parent->key, *of_job = key_find(JOB_KEYS, member->name);
    if (meant)
        return g_strdup_printf("; did you mean \"%s\"?", meant);
    if (outer && outer->is_kind && of_job && !of_job->is_kind)
        return g_strdup_printf("; it belongs to the job, beside \"%s\"", outer->name);
    g_autofree char *known = text_join_words(names, "or");
    return keys == JOB_KEYS ? g_strdup("") : g_strdup_printf("; expected %s", known);
}

/* Returns the key that was probably meant, or NULL. */
static const Key *refuse_unknown_key(const Part *member, const Key *keys)
{
    const char *names[MAX_KEYS + 1] = {NULL};
    size_t count = 0;
    for (; keys[count].name; count++)
        names[count] = keys[count].name;
    const char *meant = text_nearest(member->name, names);
    for (size_t i = 0; i < G_N_ELEMENTS(SYNONYMS); i++)
        if (strcmp(member->name, SYNONYMS[i].theirs) == 0 && key_find(keys, SYNONYMS[i].ours))
            meant = SYNONYMS[i].ours;

    g_autofree char *advice = advise_on_key(member, keys, names, meant);
    part_problem(member, PROBLEM_ERROR, "unknown key \"%.60s\"%s", member->name, advice)->at_name =
        true;
    return meant ? key_find(keys, meant) : NULL;
}

/* Sorts the members that are not null into `values`, by row. */
static void collect_members(const Part *part, const Key *keys, const json_t **values)
{
    json_t *object = (json_t *)part->value;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        Part member = part_member(part, json_object_iter_key(at), json_object_iter_value(at));
        const Key *key = key_find(keys, member.name);
        if (key && !json_is_null(member.value))
            values[key - keys] = member.value;
        const Key *meant = key ? NULL : refuse_unknown_key(&member, keys);
        part->reading->kind_misspelt |= meant && meant->is_kind;
    }
}

static json_t *read_member(const Part *member)
{
    const Key *key = member->key;
    Job *job = member->reading->job;
    const char *misfit = key->misfit ? key->misfit(member->parent->value, member->value) : NULL;
    if (misfit)
        return part_fail(member, "%s", misfit);
    if (key->is_kind && job->kind) {
        part_problem(member, PROBLEM_ERROR, "a job cannot have both \"%s\" and \"%s\"", job->kind,
                     key->name)
            ->at_name = true;
        return NULL;
    }
    if (key->is_kind)
        job->kind = key->name;
    return key->read(member);
}

json_t *part_mapping(const Part *part, const Key *keys)
{
    const json_t *values[MAX_KEYS] = {NULL};
    guint known_problems = part->reading->problems->len;
    const Key *missing = NULL;
    bool is_short = !json_is_object(part->value);
    if (is_short)
        values[0] = part->value;
    else
        collect_members(part, keys, values);

    json_t *canonical = json_object();
    for (const Key *key = keys; key->name; key++) {
        const json_t *value = values[key - keys];
        if (!value && key->required)
            missing = key;
        if (!value || json_is_null(value))
            continue;
        Part member = {part->reading, key, value, part, is_short ? NULL : key->name};
        json_t *result = read_member(&member);
        if (result)
            json_object_set_new_nocheck(canonical, key->name, result);
    }
    /* Another error, such as a misspelt key, is the likelier cause. */
    if (missing && part->reading->problems->len == known_problems)
        part_fail(part, "\"%s\" is missing", missing->name);
    return canonical;
}

json_t *read_mapping(const Part *part)
{
    g_autoptr(json_t) canonical = part_mapping(part, part->key->members);
    return json_object_size(canonical) ? g_steal_pointer(&canonical) : NULL;
}
