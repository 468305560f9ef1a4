#include "base/error.h"

#include <errno.h>

GQuark duly_error_quark(void)
{
    return g_quark_from_static_string("duly-error");
}

bool error_set(GError **error, DulyErrorCode code, const char *format, ...)
{
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(DULY_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

bool error_set_errno(GError **error, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *action = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_set(error, DULY_ERROR_UNAVAILABLE, "%s: %s", action, cause);
}
