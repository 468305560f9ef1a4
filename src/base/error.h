/* The one GError domain. The code says whose move it is; the message is for people. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define DULY_ERROR (duly_error_quark())
GQuark duly_error_quark(void);

typedef enum {
    DULY_ERROR_INVALID,         /* bad usage or bad input */
    DULY_ERROR_NOT_FOUND,       /* no such job, run or setting */
    DULY_ERROR_CONFLICT,        /* well formed, but not possible in the present state */
    DULY_ERROR_BUSY,            /* another process holds the store; try again */
    DULY_ERROR_UNAVAILABLE,     /* the store or the system failed; trying again may work */
    DULY_ERROR_UNAUTHENTICATED, /* credentials are missing, wrong or no longer valid */
    DULY_ERROR_FORBIDDEN,       /* the asker's role does not allow it */
    DULY_ERROR_THROTTLED,       /* too many attempts; try again later */
    DULY_ERROR_STALE,           /* it has changed since the version that the asker saw */
    DULY_ERROR_EXISTS,          /* the name is taken */
    DULY_ERROR_STALLED,         /* scheduling has stopped advancing */
} DulyErrorCode;

/* Sets `error` and returns false, so that a failure is one `return` statement. */
bool error_set(GError **error, DulyErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Sets DULY_ERROR_UNAVAILABLE with the message, a colon and the text of errno. Returns false. */
bool error_set_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
