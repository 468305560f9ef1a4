#pragma once

#include "base/json.h"

/* Text, or `{secret: NAME}`. Both are NULL where there is neither. */
typedef struct {
    const char *text, *secret;
} TextOrSecret;

/* The meaning of a canonical value, which may be NULL. */
TextOrSecret text_or_secret(const json_t *canonical);
