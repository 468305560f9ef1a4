#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *soname, const char *const *names, void *table, GError **error)
{
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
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
