/* Values that name something outside the job: a secret, a declaration or a file. */
#include "model/declarations.h"
#include "model/job_keys.h"

#include <limits.h>

static void note_use(const Part *part, DeclarationKind kind, const char *name)
{
    json_t **names = &part->reading->job->uses[kind];
    if (!*names)
        *names = json_object();
    json_object_set_new_nocheck(*names, name, json_true());
}

void job_forget_uses(Job *job)
{
    for (size_t kind = 0; kind < DECLARATION_KIND_COUNT; kind++)
        g_clear_pointer(&job->uses[kind], json_decref);
}

static const json_t *find(const Part *part, DeclarationKind kind, const char *name)
{
    return declared_find(part->reading->context->declared, kind, name);
}

char *part_suggest_declared(const Part *part, DeclarationKind kind, const char *name)
{
    json_t *entries = declared_of_kind(part->reading->context->declared, kind);
    g_autofree const char **names = g_new0(const char *, json_object_size(entries) + 1);
    size_t count = 0;
    for (void *at = json_object_iter(entries); at; at = json_object_iter_next(entries, at))
        names[count++] = json_object_iter_key(at);
    return part_suggestion(name, names);
}

json_t *part_declared_name(const Part *part, DeclarationKind kind)
{
    json_t *canonical = read_name(part);
    const char *name = json_string_value(canonical);
    if (!name)
        return NULL;
    note_use(part, kind, name);
    if (find(part, kind, name))
        return canonical;
    g_autofree char *suggestion = part_suggest_declared(part, kind, name);
    g_autofree char *advice = g_strdup_printf("; declare it under \"%s\"", DECLARATIONS[kind].key);
    part_fail(part, "there is no %s named \"%s\"%s", DECLARATIONS[kind].noun, name,
              *suggestion ? suggestion : advice);
    return canonical;
}

json_t *read_connection_name(const Part *part)
{
    json_t *canonical = part_declared_name(part, DECLARED_CONNECTION);
    const json_t *connection = find(part, DECLARED_CONNECTION, json_string_value(canonical));
    TextOrSecret password = text_or_secret(json_object_get(connection, "password"));
    if (password.secret)
        note_use(part, DECLARED_SECRET, password.secret);
    return canonical;
}

/* A secret may be set after the job is saved, so a missing one is no error. */
static json_t *read_secret_name(const Part *part)
{
    json_t *canonical = read_name(part);
    const char *name = json_string_value(canonical);
    if (!name)
        return NULL;
    note_use(part, DECLARED_SECRET, name);
    if (find(part, DECLARED_SECRET, name) ||
        !declared_of_kind(part->reading->context->declared, DECLARED_SECRET))
        return canonical;
    g_autofree char *suggestion = part_suggest_declared(part, DECLARED_SECRET, name);
    part_problem(part, PROBLEM_WARNING,
                 "the secret \"%s\" is not set, and runs fail until `duly secret set %s`%s", name,
                 name, suggestion);
    return canonical;
}

const Key SECRET_KEYS[] = {
    {"secret", read_secret_name, "The name that it was given with duly secret set",
     .required = true},
    {NULL},
};

json_t *part_to_text_or_secret(const Part *part, int64_t most)
{
    return json_object_get(part->value, "secret") ? part_mapping(part, SECRET_KEYS)
                                                  : part_to_text(part, most);
}

TextOrSecret text_or_secret(const json_t *canonical)
{
    return (TextOrSecret){json_string_value(canonical), json_member_text(canonical, "secret")};
}

json_t *read_text_or_secret(const Part *part)
{
    json_t *canonical =
        part_to_text_or_secret(part, part->key->most ? part->key->most : JOB_MAX_TEXT);
    if (part->key->size)
        *(TextOrSecret *)((char *)part->reading->job + part->key->offset) =
            text_or_secret(canonical);
    return canonical;
}

json_t *read_path(const Part *part)
{
    json_t *canonical = part_to_line(part, PATH_MAX);
    const char *path = json_string_value(canonical);
    if (path && *path == '~' && path[1] && path[1] != '/')
        part_fail(part, "only \"~/\" stands for a home folder; write the path in full");
    part_store_pointer(part, path);
    return canonical;
}
