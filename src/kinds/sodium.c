#include "kinds/sodium.h"

/* The same functions have either name, by release. */
#if SODIUM_LIBRARY_VERSION_MAJOR >= 26
#define SODIUM_SONAME "libsodium.so.26"
#else
#define SODIUM_SONAME "libsodium.so.23"
#endif

bool libsodium_load(Sodium *sodium, GError **error)
{
    static const char *const names[] = {SODIUM_FUNCTIONS(LIBRARY_NAME) NULL};
    return library_load(SODIUM_SONAME, names, sodium, error) &&
           (sodium->sodium_init() >= 0 ||
            error_set(error, DULY_ERROR_UNAVAILABLE, "cannot start libsodium"));
}
