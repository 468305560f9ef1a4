#include "formats/job_set_builder.h"

#include "model/app_values.h"
#include <string.h>

/* A longer line, such as a whole file of compact JSON, is not shown under a message. */
#define MAX_SHOWN_LINE 2000

/* Bounds the time spent on finding the same errors again in every job that shares them. */
#define MAX_REPEATED_ERRORS 100000

#define LINES_PER_LANDMARK 64

struct JobSetBuilder {
    const JobSource *source;
    JobContext context;
    JobSet *set;
    const char *text;
    GPtrArray *landmarks; /* the start of every LINES_PER_LANDMARK-th line, as far as needed */
    GStringChunk *names;
    GHashTable *lines_by_name;
    GHashTable *problems_by_place;
    size_t counts[PROBLEM_NOTE + 1];
    size_t repeated_errors;
    GPtrArray *unlisted; /* the latest problem past the limit, which its caller may still fill */
};

static void job_entry_free(void *data)
{
    JobEntry *entry = data;
    g_free(entry->name);
    g_free(entry->definition);
    g_free(entry);
}

void job_set_free(JobSet *set)
{
    if (!set)
        return;
    g_ptr_array_unref(set->jobs);
    json_decref(set->declared);
    g_ptr_array_unref(set->problems);
    g_free(set);
}

JobSetBuilder *job_set_builder_new(const JobSource *source, const char *text)
{
    JobSet *set = g_new(JobSet, 1);
    *set = (JobSet){.jobs = g_ptr_array_new_with_free_func(job_entry_free),
                    .declared = json_object(),
                    .problems = problems_new()};
    JobSetBuilder *builder = g_new(JobSetBuilder, 1);
    *builder = (JobSetBuilder){
        .source = source,
        .context = source->context,
        .set = set,
        .text = text,
        .landmarks = g_ptr_array_new(),
        .names = g_string_chunk_new(4096),
        .lines_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .problems_by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .unlisted = problems_new(),
    };
    json_t *declared = json_object();
    declared_add(declared, source->context.declared);
    builder->context.declared = declared;
    g_ptr_array_add(builder->landmarks, (char *)text);
    return builder;
}

const JobSource *job_set_builder_source(const JobSetBuilder *builder)
{
    return builder->source;
}

const JobContext *job_set_builder_context(const JobSetBuilder *builder)
{
    return &builder->context;
}

static const char *skip_lines(const char *text, int count)
{
    for (; count > 0 && *text; count--) {
        text = strchrnul(text, '\n');
        text += *text == '\n';
    }
    return text;
}

static char *copy_line(JobSetBuilder *builder, int line)
{
    if (line < 1)
        return NULL;
    GPtrArray *landmarks = builder->landmarks;
    guint nearest = (line - 1) / LINES_PER_LANDMARK;
    while (landmarks->len <= nearest)
        g_ptr_array_add(landmarks, (char *)skip_lines(landmarks->pdata[landmarks->len - 1],
                                                      LINES_PER_LANDMARK));
    const char *start = skip_lines(landmarks->pdata[nearest], (line - 1) % LINES_PER_LANDMARK);
    size_t length = 0;
    while (length <= MAX_SHOWN_LINE && start[length] && start[length] != '\n')
        length++;
    return length <= MAX_SHOWN_LINE ? g_utf8_make_valid(start, (gssize)length) : NULL;
}

/* Takes the problem, and says whether it is listed. */
static bool file_problem(JobSetBuilder *builder, Problem *problem)
{
    bool is_listed = ++builder->counts[problem->severity] <= JOB_SET_MAX_PROBLEMS;
    problem->file = g_strdup(builder->source->path);
    g_free(problem->source_line);
    problem->source_line = copy_line(builder, problem->line);
    g_ptr_array_set_size(builder->unlisted, 0);
    g_ptr_array_add(is_listed ? builder->set->problems : builder->unlisted, problem);
    return is_listed;
}

Problem *job_set_builder_problem(JobSetBuilder *builder, Severity severity, int line, int column,
                                 const char *format, ...)
{
    g_autoptr(GPtrArray) found = problems_new();
    va_list arguments;
    va_start(arguments, format);
    Problem *problem = problems_add_valist(found, severity, format, arguments);
    va_end(arguments);
    problem->line = line;
    problem->column = column;
    file_problem(builder, g_ptr_array_steal_index(found, 0));
    return problem;
}

void job_set_builder_take_problems(JobSetBuilder *builder, GPtrArray *found)
{
    for (guint i = 0; i < found->len; i++) {
        Problem *problem = found->pdata[i];
        g_autofree char *place =
            g_strdup_printf("%d:%d:%s", problem->line, problem->column, problem->message);
        Problem *earlier = g_hash_table_lookup(builder->problems_by_place, place);
        builder->repeated_errors += earlier && problem->severity == PROBLEM_ERROR;
        if (earlier && g_strcmp0(earlier->job, problem->job) != 0)
            g_clear_pointer(&earlier->job, g_free);
        if (!earlier && file_problem(builder, g_steal_pointer(&found->pdata[i])))
            g_hash_table_insert(builder->problems_by_place, g_steal_pointer(&place), problem);
    }
    g_ptr_array_set_size(found, 0);
}

bool job_set_builder_is_full(const JobSetBuilder *builder)
{
    return builder->counts[PROBLEM_ERROR] > JOB_SET_MAX_PROBLEMS ||
           builder->repeated_errors > MAX_REPEATED_ERRORS;
}

bool job_set_builder_has(const JobSetBuilder *builder, const char *name)
{
    return g_hash_table_contains(builder->lines_by_name, name);
}

static bool claim_name(JobSetBuilder *builder, const char *name, int line, GPtrArray *found)
{
    void *first_line = NULL;
    Problem *problem = NULL;
    if (g_hash_table_lookup_extended(builder->lines_by_name, name, NULL, &first_line))
        problem = problems_add(found, PROBLEM_ERROR, "the name is already used on line %d",
                               GPOINTER_TO_INT(first_line));
    else if (g_hash_table_size(builder->lines_by_name) >= JOB_SET_MAX_JOBS)
        problem = problems_add(found, PROBLEM_ERROR, JOB_SET_TOO_MANY_JOBS);
    if (problem) {
        problem->job = g_strdup(name);
        problem->at_name = true;
        return false;
    }
    return g_hash_table_insert(builder->lines_by_name, g_string_chunk_insert(builder->names, name),
                               GINT_TO_POINTER(line));
}

Job *job_set_builder_check(JobSetBuilder *builder, const char *name, const json_t *definition,
                           int line, GPtrArray *found)
{
    if (job_set_builder_is_full(builder))
        return NULL;
    bool is_new = claim_name(builder, name, line, found);
    g_autoptr(Job) job = job_parse(name, definition, &builder->context, found);
    return is_new ? g_steal_pointer(&job) : NULL;
}

void job_set_builder_keep(JobSetBuilder *builder, const Job *job, int line)
{
    JobEntry *entry = g_new(JobEntry, 1);
    *entry = (JobEntry){g_strdup(job->name), json_to_text(job->definition), line};
    g_ptr_array_add(builder->set->jobs, entry);
    progress_tell(builder->source->progress, "Reading", builder->set->jobs->len, 0);
}

/* A problem that shows its value keeps its mark if the line has that value word for word. */
static void place_on_line(JobSetBuilder *builder, Problem *problem, int line)
{
    g_autofree char *text = problem->source_line ? copy_line(builder, line) : NULL;
    const char *value = text ? strstr(text, problem->source_line) : NULL;
    problem->line = line;
    problem->column = value ? problem->column + g_utf8_pointer_to_offset(text, value) : 0;
    problem->width = value ? problem->width : 0;
}

void job_set_builder_add(JobSetBuilder *builder, const char *name, const json_t *definition,
                         int line)
{
    g_autoptr(GPtrArray) found = problems_new();
    /* No other scheduler's file means a value by ${app.NAME}. */
    g_autoptr(json_t) literal = app_values_escape(definition);
    g_autoptr(Job) job = job_set_builder_check(builder, name, literal, line, found);
    if (job)
        job_set_builder_keep(builder, job, line);
    for (guint i = 0; i < found->len; i++)
        place_on_line(builder, found->pdata[i], line);
    job_set_builder_take_problems(builder, found);
}

void job_set_builder_declare(JobSetBuilder *builder, DeclarationKind kind, const char *name,
                             const json_t *value, GPtrArray *found)
{
    g_autoptr(json_t) canonical = declaration_check(kind, name, value, &builder->context, found);
    if (canonical)
        declared_put(builder->set->declared, kind, name, canonical);
    /* A faulty entry counts as empty, so that the jobs that name it are not blamed too. */
    declared_put((json_t *)builder->context.declared, kind, name,
                 canonical ? canonical : json_null());
}

void job_set_builder_restart(JobSetBuilder *builder)
{
    g_hash_table_remove_all(builder->lines_by_name);
    g_hash_table_remove_all(builder->problems_by_place);
    g_string_chunk_clear(builder->names);
    g_ptr_array_set_size(builder->set->jobs, 0);
    g_ptr_array_set_size(builder->set->problems, 0);
    memset(builder->counts, 0, sizeof builder->counts);
    builder->repeated_errors = 0;
}

/* By line and column; those of another file, such as a timer's service, come last. */
static int compare_places(const void *left, const void *right, void *path)
{
    const Problem *a = *(Problem *const *)left, *b = *(Problem *const *)right;
    int by_file = (g_strcmp0(a->file, path) != 0) - (g_strcmp0(b->file, path) != 0);
    if (by_file)
        return by_file;
    return a->line != b->line ? a->line - b->line : a->column - b->column;
}

JobSet *job_set_builder_finish(JobSetBuilder *builder, FileFormat format)
{
    JobSet *set = builder->set;
    const char *path = builder->source->path;
    set->format = format;
    g_ptr_array_sort_with_data(set->problems, compare_places, (char *)path);
    for (size_t severity = 0; severity < G_N_ELEMENTS(builder->counts); severity++)
        if (severity == PROBLEM_ERROR ? job_set_builder_is_full(builder)
                                      : builder->counts[severity] > JOB_SET_MAX_PROBLEMS)
            problems_add(set->problems, severity, "too many to list; there may be more than these")
                ->file = g_strdup(path);

    json_decref((json_t *)builder->context.declared);
    g_ptr_array_unref(builder->landmarks);
    g_hash_table_unref(builder->lines_by_name);
    g_hash_table_unref(builder->problems_by_place);
    g_string_chunk_free(builder->names);
    g_ptr_array_unref(builder->unlisted);
    g_free(builder);
    return set;
}
