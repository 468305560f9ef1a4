#include "base/library.h"

#include <dlfcn.h>
#include <openssl/crypto.h>
#include <string.h>

/* OpenSSL would free its state at exit, under threads that are still using it. */
static void keep_openssl_through_exit(void *library)
{
    __typeof__(OPENSSL_init_crypto) *start = dlsym(library, "OPENSSL_init_crypto");
    if (start)
        start(OPENSSL_INIT_NO_ATEXIT, NULL);
}

bool library_load(const char *soname, const char *const *names, void *table, GError **error)
{
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
    if (library)
        keep_openssl_through_exit(library);
    for (size_t i = 0; library; i++) {
        if (!names[i])
            return true;
        void *function = dlsym(library, names[i]);
        if (!function)
            break;
        memcpy((char *)table + i * sizeof function, &function, sizeof function);
    }
    return error_set(error, DULY_ERROR_UNAVAILABLE, "cannot load %s: %s", soname, dlerror());
}
