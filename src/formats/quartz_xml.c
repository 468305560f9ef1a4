#include "formats/quartz_xml.h"

#include "formats/conversion.h"
#include "formats/quartz_trigger.h"

#include <string.h>

/* The triggers of one Quartz job that agree in all but their schedules. Each makes a job. */
typedef struct {
    json_t *definition;
    GString *description;
    const char *trigger_name; /* of the first */
    int line;
} Variant;

typedef struct {
    Element *element;
    char *key;
    const char *description;
    json_t *definition;           /* what it is without a trigger */
    GPtrArray *variants;          /* Variant */
    GHashTable *variants_by_text; /* by their definitions without `schedule` */
} QuartzJob;

typedef struct {
    GPtrArray *jobs; /* QuartzJob */
    GHashTable *jobs_by_key;
    size_t copied_bytes;
} Reader;

static void variant_free(void *data)
{
    Variant *variant = data;
    json_decref(variant->definition);
    g_string_free(variant->description, true);
    g_free(variant);
}

static void quartz_job_free(void *data)
{
    QuartzJob *job = data;
    g_hash_table_unref(job->variants_by_text);
    g_ptr_array_unref(job->variants);
    json_decref(job->definition);
    g_free(job->key);
    g_free(job);
}

/* "group.name" as Quartz prints it, but without the default group. NULL after an error. */
static char *read_key(Element *parent, const char *name_element, const char *group_element)
{
    const Element *name = element_require(parent, name_element);
    const char *group = element_take_text(parent, group_element);
    if (!name)
        return NULL;
    return group && !g_str_equal(group, "DEFAULT") ? g_strconcat(group, ".", name->text, NULL)
                                                   : g_strdup(name->text);
}

/* Adds the element's data map to the handler's arguments, over those of the same name. */
static void read_data(Element *parent, json_t *definition)
{
    Element *map = element_take(parent, "job-data-map");
    if (!map)
        return;
    json_t *handler = json_object_get(definition, "handler");
    if (!json_object_get(handler, "args"))
        json_object_set_new(handler, "args", json_object());
    g_autoptr(GPtrArray) entries = element_take_all(map, "entry");
    for (guint i = 0; i < entries->len; i++) {
        const Element *key = element_require(entries->pdata[i], "key");
        const char *value = element_take_text(entries->pdata[i], "value");
        if (key)
            json_object_set_new(json_object_get(handler, "args"), key->text,
                                json_text(value ? value : ""));
    }
}

/* A job stays until it is removed, whatever <durability> says. */
static void read_flags(Element *element)
{
    element_take(element, "durability");
    const Element *recover = element_take(element, "recover");
    if (recover && g_str_equal(recover->text, "true"))
        element_report(recover, PROBLEM_WARNING,
                       "<recover> is not carried over; `retry` repeats a run whose node died, but "
                       "also one that failed");
}

static void read_job(Reader *reader, Element *element)
{
    g_autofree char *key = read_key(element, "name", "group");
    const Element *class = element_require(element, "job-class");
    if (key && g_hash_table_contains(reader->jobs_by_key, key))
        element_report(element, PROBLEM_ERROR, "there is already a job \"%s\"", key);
    if (!key || !class || g_hash_table_contains(reader->jobs_by_key, key)) {
        element_take_rest(element);
        return;
    }
    QuartzJob *job = g_new(QuartzJob, 1);
    *job = (QuartzJob){
        .element = element,
        .key = g_steal_pointer(&key),
        .description = element_take_text(element, "description"),
        .definition = json_pack("{s{ss} ss}", "handler", "name", class->text, "overlap", "allow"),
        .variants = g_ptr_array_new_with_free_func(variant_free),
        .variants_by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    read_data(element, job->definition);
    read_flags(element);
    g_ptr_array_add(reader->jobs, job);
    g_hash_table_insert(reader->jobs_by_key, job->key, job);
}

/* The job's variant with this definition, which has no schedule. Made if it is the first. */
static Variant *find_variant(Reader *reader, QuartzJob *job, json_t *definition)
{
    g_autofree char *text = json_to_text(definition);
    reader->copied_bytes += strlen(text) + (job->description ? strlen(job->description) : 0);
    Variant *variant = g_hash_table_lookup(job->variants_by_text, text);
    if (variant)
        return variant;
    variant = g_new(Variant, 1);
    *variant = (Variant){json_incref(definition), g_string_new(job->description)};
    g_ptr_array_add(job->variants, variant);
    g_hash_table_insert(job->variants_by_text, g_steal_pointer(&text), variant);
    return variant;
}

static bool read_trigger(Reader *reader, Element *trigger)
{
    const Element *name = element_require(trigger, "name");
    element_take(trigger, "group");
    g_autofree char *job_key = read_key(trigger, "job-name", "job-group");
    if (!name || !job_key)
        return false;
    QuartzJob *job = g_hash_table_lookup(reader->jobs_by_key, job_key);
    if (!job)
        return element_report(element_take(trigger, "job-name"), PROBLEM_ERROR,
                              "this file has no job \"%s\"", job_key);

    g_autoptr(json_t) definition = json_deep_copy(job->definition);
    read_data(trigger, definition);
    if (!quartz_trigger_convert(trigger, definition))
        return false;
    g_autofree char *schedule = g_strdup(json_member_text(definition, "schedule"));
    json_object_del(definition, "schedule");
    Variant *variant = find_variant(reader, job, definition);
    if (!variant->trigger_name) {
        variant->trigger_name = name->text;
        variant->line = trigger->line;
    }
    if (schedule)
        conversion_add_schedule(variant->definition, schedule);
    const char *description = element_take_text(trigger, "description");
    if (description)
        g_string_append_printf(variant->description, "%s%s", variant->description->len ? "; " : "",
                               description);
    return true;
}

static void read_triggers(Reader *reader, Element *wrapper)
{
    for (guint i = 0; i < wrapper->children->len; i++) {
        Element *trigger = wrapper->children->pdata[i];
        trigger->taken = true;
        if (reader->copied_bytes > QUARTZ_MAX_COPIED_BYTES || !read_trigger(reader, trigger))
            element_take_rest(trigger);
    }
}

static void add_job(const QuartzJob *job, const char *key, json_t *definition,
                    const char *description, int line)
{
    g_autofree char *name = conversion_job_name(key);
    conversion_set_text(definition, "description", description);
    job_set_builder_add(job->element->builder, name, definition, line);
}

static void add_variants(const QuartzJob *job)
{
    if (!job->variants->len)
        add_job(job, job->key, job->definition, job->description, job->element->line);
    for (guint i = 0; i < job->variants->len; i++) {
        const Variant *variant = job->variants->pdata[i];
        g_autofree char *key =
            g_strjoin(".", job->key, job->variants->len > 1 ? variant->trigger_name : NULL, NULL);
        add_job(job, key, variant->definition, variant->description->str, variant->line);
    }
    if (job->variants->len > 1)
        element_report(job->element, PROBLEM_NOTE,
                       "its triggers differ in more than their schedules, so it becomes %u jobs",
                       job->variants->len);
}

/* Calls `read` for each element of that name in each <schedule>. */
static void read_each(Reader *reader, Element *root, const char *name,
                      void (*read)(Reader *, Element *))
{
    g_autoptr(GPtrArray) schedules = element_take_all(root, "schedule");
    for (guint i = 0; i < schedules->len; i++) {
        g_autoptr(GPtrArray) elements = element_take_all(schedules->pdata[i], name);
        for (guint j = 0; j < elements->len; j++)
            read(reader, elements->pdata[j]);
    }
}

bool quartz_xml_recognise(const char *text)
{
    text += strspn(text, " \t\n");
    return text[0] == '<' && text[1] != '<';
}

void quartz_xml_read(JobSetBuilder *builder, const char *text)
{
    g_autoptr(Element) root = element_parse_document(builder, text);
    if (!root)
        return;
    if (!g_str_equal(root->name, "job-scheduling-data")) {
        element_report(root, PROBLEM_ERROR,
                       "a Quartz job file of version 1.8 or 2.0 starts with <job-scheduling-data>, "
                       "not <%s>",
                       root->name);
        return;
    }
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(quartz_job_free);
    g_autoptr(GHashTable) jobs_by_key = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {jobs, jobs_by_key};
    read_each(&reader, root, "job", read_job);
    read_each(&reader, root, "trigger", read_triggers);
    if (reader.copied_bytes > QUARTZ_MAX_COPIED_BYTES) {
        element_report(root, PROBLEM_ERROR,
                       "the jobs' data, copied for each trigger, comes to more than %d MiB",
                       QUARTZ_MAX_COPIED_BYTES >> 20);
        return;
    }
    for (guint i = 0; i < jobs->len; i++)
        add_variants(jobs->pdata[i]);
    element_report_rest(root);
}
