#include "model/app_values.h"

#include "base/text.h"
#include "model/app_text.h"
#include "model/job_keys.h"

#include <string.h>

#define USE_PARAMS "write :name in the SQL, and give it the value under \"params\""

/* By a glob of the keys that lead to a text, with "[]" for an item. The first match counts. */
static const struct {
    const char *keys;
    TextLanguage language;
    const char *refusal;
} PLACES[] = {
    {"command", TEXT_SHELL},
    {"command[]"},
    {"dry_run", TEXT_SHELL},
    {"dry_run[]"},
    {"precondition.command", TEXT_SHELL},
    {"precondition.command[]"},
    {"env.*"},
    {"stdin"},
    {"handler.args.*"},
    {"as.user"},
    {"http.url", TEXT_URL},
    {"http.headers.*"},
    {"http.body"},
    {"http.json*"},
    {"http.auth.user"},
    {"http.auth.password"},
    {"http.auth.bearer"},
    {"*.params.*"},
    {"export.to", TEXT_PATH},
    {"export.to.url", TEXT_URL},
    {"import.from", TEXT_PATH},
    {"import.from.url", TEXT_URL},
    {"precondition.query", .refusal = "a precondition's query takes none"},
    {"*.query", .refusal = USE_PARAMS},
    {"sql.script", .refusal = USE_PARAMS},
    {"*", .refusal = "it can in commands, env, URLs, headers, bodies, params and args"},
};

/* By a glob of its Content-Type in lower case. */
static const struct {
    const char *media_type;
    TextLanguage language;
} BODIES[] = {
    {"*x-www-form-urlencoded*", TEXT_FORM},
    {"*json*", TEXT_JSON},
    {"*xml*", TEXT_MARKUP},
    {"*html*", TEXT_MARKUP},
};

static const char *const POSIX_SHELLS[] = {"sh", "ash", "dash", "bash", "ksh", "mksh", "zsh", NULL};

typedef struct Walk Walk;
struct Walk {
    /* For each text that has APP_VALUE_OPENING in it. It returns whether to go on. */
    bool (*visit)(Walk *walk, const Part *part);
    const Job *job;
    AppFilling filling;
    GError **error;
};

static bool walk_through(Walk *walk, const Part *part)
{
    json_t *value = (json_t *)part->value, *member = NULL;
    if (json_is_string(value))
        return !strstr(json_string_value(value), APP_VALUE_OPENING) || walk->visit(walk, part);
    const char *name = NULL;
    json_object_foreach(value, name, member) {
        Part inner = part_member(part, name, member);
        if ((part->parent || !g_str_equal(name, "description")) && !walk_through(walk, &inner))
            return false;
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        Part item = part_member(part, NULL, json_array_get(value, i));
        item.position = i + 1;
        if (!walk_through(walk, &item))
            return false;
    }
    return true;
}

static void append_keys(GString *keys, const Part *part)
{
    if (!part->parent)
        return;
    append_keys(keys, part->parent);
    g_string_append(keys, !part->name ? "[]" : keys->len ? "." : "");
    g_string_append(keys, part->name ? part->name : "");
}

static TextLanguage language_of_body(const Job *job)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)job->http.headers, name, value) {
        if (g_ascii_strcasecmp(name, "Content-Type") != 0 || !json_is_string(value))
            continue;
        g_autofree char *type = g_ascii_strdown(json_string_value(value), -1);
        for (size_t i = 0; i < G_N_ELEMENTS(BODIES); i++)
            if (g_pattern_match_simple(BODIES[i].media_type, type))
                return BODIES[i].language;
    }
    return TEXT_PLAIN;
}

static char *fill_text(Walk *walk, const Part *part, GError **error)
{
    g_autoptr(GString) keys = g_string_new(NULL);
    append_keys(keys, part);
    size_t row = 0;
    while (!g_pattern_match_simple(PLACES[row].keys, keys->str))
        row++;
    const char *text = json_string_value(part->value), *refusal = PLACES[row].refusal;
    TextLanguage language =
        g_str_equal(keys->str, "http.body") ? language_of_body(walk->job) : PLACES[row].language;
    g_autofree char *shell = g_path_get_basename(walk->job->shell ? walk->job->shell : "sh");
    if (language == TEXT_SHELL && text_index(shell, POSIX_SHELLS) < 0)
        refusal = "this `shell` quotes in its own way, so pass it through `env`";
    if (!refusal || !app_text_has_value(text))
        return app_text_fill(text, language, &walk->filling, error);
    error_set(error, DULY_ERROR_INVALID, "${app.NAME} cannot stand here; %s", refusal);
    return NULL;
}

static bool check(Walk *walk, const Part *part)
{
    g_autoptr(GError) error = NULL;
    g_free(fill_text(walk, part, &error));
    if (error)
        part_fail(part, "%s", error->message);
    part->reading->job->needs_filling = true;
    return true;
}

static void note_names(const Part *definition, const char *names)
{
    size_t size = strlen(names) + 1;
    definition->reading->job->app_values = memcpy(part_allocate(definition, size), names, size);
    if (size - 1 > JOB_MAX_APP_VALUES)
        part_fail(definition, "the names of a job's ${app.NAME} may take %d bytes in all",
                  JOB_MAX_APP_VALUES);
}

void finish_app_values(const Part *definition)
{
    Reading *reading = definition->reading;
    const Job *unfilled = reading->context->unfilled;
    if (unfilled && unfilled->app_values)
        note_names(definition, unfilled->app_values);
    /* After an error the job may point into values that were dropped. */
    if (unfilled || reading->failed)
        return;
    g_autoptr(json_t) names = json_object();
    Walk walk = {check, reading->job, {.names = names}};
    walk_through(&walk, &(Part){reading, .value = reading->job->definition});
    if (json_object_size(names) == 0)
        return;
    g_autoptr(GString) list = g_string_new(NULL);
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        g_string_append_printf(list, "%s%s", list->len ? " " : "", json_object_iter_key(at));
    note_names(definition, list->str);
}

static bool has_no_value(Walk *walk G_GNUC_UNUSED, const Part *part)
{
    return !app_text_has_value(json_string_value(part->value));
}

bool definition_has_app_values(const json_t *definition)
{
    return !walk_through(&(Walk){has_no_value}, &(Part){.value = definition});
}

static bool fill(Walk *walk, const Part *part)
{
    g_autofree char *text = fill_text(walk, part, walk->error);
    return text && json_string_set_nocheck((json_t *)part->value, text) == 0;
}

/* Reading it again holds the values to the rules of their keys, such as one line for a header. */
Job *app_values_fill(const Job *job, const json_t *values, const JobContext *context,
                     GError **error)
{
    g_autoptr(json_t) definition = json_deep_copy(job->definition);
    g_autoptr(json_t) variables = json_object();
    g_autoptr(json_t) none = json_object();
    Walk walk = {fill, job, {values ? values : none, .variables = variables}, error};
    if (!walk_through(&walk, &(Part){.value = definition}))
        return NULL;
    if (json_object_size(variables) > 0) {
        json_object_update_missing(variables, json_object_get(definition, "env"));
        json_object_set(definition, "env", variables);
    }
    JobContext again = *context;
    again.unfilled = job;
    return job_parse_quietly(job->name, definition, &again, error);
}

static bool escape(Walk *walk G_GNUC_UNUSED, const Part *part)
{
    g_autoptr(GString) text = g_string_new(json_string_value(part->value));
    g_string_replace(text, APP_VALUE_OPENING, "$" APP_VALUE_OPENING, 0);
    return json_string_set_nocheck((json_t *)part->value, text->str) == 0;
}

json_t *app_values_escape(const json_t *definition)
{
    json_t *copy = json_deep_copy(definition);
    walk_through(&(Walk){escape}, &(Part){.value = copy});
    return copy;
}
