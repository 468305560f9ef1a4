#include "lib/errors.h"

#include <stdio.h>

bool errors_set(DulyError *error, DulyCode code, const char *format, ...)
{
    if (!error)
        return false;
    error->code = code;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    /* The cut, or a quotation of bad input, may have left a broken character. */
    for (const char *bad = error->message; !g_utf8_validate(bad, -1, &bad);)
        error->message[bad - error->message] = '?';
    return false;
}

static DulyCode code_of(const GError *cause)
{
    switch (cause->domain == DULY_ERROR ? cause->code : DULY_ERROR_UNAVAILABLE) {
    case DULY_ERROR_INVALID:
        return DULY_INVALID;
    case DULY_ERROR_NOT_FOUND:
        return DULY_NOT_FOUND;
    case DULY_ERROR_BUSY:
    case DULY_ERROR_UNAVAILABLE:
    case DULY_ERROR_THROTTLED:
    case DULY_ERROR_STALLED:
        return DULY_UNAVAILABLE;
    default:
        return DULY_CONFLICT;
    }
}

bool errors_pass(DulyError *error, const GError *cause)
{
    return errors_set(error, code_of(cause), "%s", cause->message);
}
