/* Randomness from the kernel, fit for secrets. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* At most 256 bytes. */
bool random_fill(void *bytes, size_t size, GError **error);

/* From 1 to 2 to the power of `bits`, or 0 on failure. */
int64_t random_id(int bits, GError **error);
