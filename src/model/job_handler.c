/* The `handler` kind: a function in an application. */
#include "model/job_keys.h"

static json_t *read_args(const Field *field)
{
    if (!json_is_object(field->value))
        return field_expected(field, "a mapping of names to values");
    /* A stored definition must load again, which JSON with a NUL in it does not. */
    g_autofree char *text = json_to_text(field->value);
    json_t *args = text ? json_loads(text, 0, NULL) : NULL;
    if (!args)
        return field_fail(field, "text cannot contain a NUL character");
    field_store_pointer(field, args);
    return args;
}

const Key HANDLER_KEYS[] = {
    {"name", read_line, "The name that the application offers it under", STORED_IN(handler),
     .most = JOB_MAX_LABEL, .required = true},
    {"args", read_args, "What it is called with", STORED_IN(handler_args)},
    {NULL},
};
