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

static json_t *refuse_undeclared(const Part *part, DeclarationKind kind, const char *name)
{
    const json_t *declared = declared_of_kind(part->reading->context->declared, kind);
    g_autofree const char **names = g_new0(const char *, json_object_size(declared) + 1);
    size_t count = 0;
    for (void *at = json_object_iter((json_t *)declared); at;
         at = json_object_iter_next((json_t *)declared, at))
        names[count++] = json_object_iter_key(at);
    g_autofree char *suggestion = part_suggestion(name, names);
    g_autofree char *advice = g_strdup_printf("; declare it under \"%s\"", DECLARATIONS[kind].key);
    return part_fail(part, "there is no %s \"%s\"%s", DECLARATIONS[kind].noun, name,
                     *suggestion ? suggestion : advice);
}

json_t *part_declared_name(const Part *part, DeclarationKind kind)
{
    g_autoptr(json_t) canonical = read_name(part);
    const char *name = json_string_value(canonical);
    if (!name)
        return NULL;
    if (!json_object_get(declared_of_kind(part->reading->context->declared, kind), name))
        refuse_undeclared(part, kind, name);
    note_use(part, kind, name);
    return g_steal_pointer(&canonical);
}

json_t *read_connection_name(const Part *part)
{
    return part_declared_name(part, DECLARED_CONNECTION);
}

static json_t *read_secret_name(const Part *part)
{
    json_t *canonical = read_name(part);
    if (canonical)
        note_use(part, DECLARED_SECRET, json_string_value(canonical));
    return canonical;
}

static const Key SECRET_KEYS[] = {
    {"secret", read_secret_name, "The name that it was given with duly secret set",
     .required = true},
    {NULL},
};

json_t *part_to_text_or_secret(const Part *part, int64_t most)
{
    return json_is_object(part->value) ? part_mapping(part, SECRET_KEYS) : part_to_text(part, most);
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
