/* The `handler` kind: a function in an application. */
#include "model/job_keys.h"

json_t *read_any_json(const Part *part)
{
    /* A stored definition must load again, which JSON with a NUL in it does not. */
    g_autofree char *text = json_to_text(part->value);
    json_t *args = text ? json_loads(text, 0, NULL) : NULL;
    if (!args)
        return part_fail(part, "text cannot contain a NUL character");
    part_store_pointer(part, args);
    return args;
}

static json_t *read_args(const Part *part)
{
    return json_is_object(part->value) ? read_any_json(part)
                                       : part_expected(part, "a mapping of names to values");
}

const Key HANDLER_KEYS[] = {
    {"name", read_line, "The name that the application offers it under", STORED_IN(handler),
     .most = JOB_MAX_LABEL, .required = true},
    {"args", read_args, "What it is called with", STORED_IN(handler_args), .shape = SHAPE_JSON},
    {NULL},
};

const Key AS_KEYS[] = {
    {"user", read_line, "The application's own user", STORED_IN(as.user), .most = JOB_MAX_LABEL,
     .required = true},
    {"password", read_text_or_secret, "That user's password", STORED_IN(as.password),
     .most = JOB_MAX_TEXT},
    {NULL},
};
