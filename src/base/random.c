#include "base/random.h"

#include <unistd.h>

bool random_fill(void *bytes, size_t size, GError **error)
{
    return getentropy(bytes, size) == 0 || error_set_errno(error, "cannot get random bytes");
}

int64_t random_id(int bits, GError **error)
{
    uint64_t random = 0;
    return random_fill(&random, sizeof random, error) ? (int64_t)(random >> (64 - bits)) + 1 : 0;
}
