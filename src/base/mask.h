/* Keeping secrets out of text that is stored or shown. */
#pragma once

#include "base/json.h"

#include <stdbool.h>

#define MASK_SHOWN "***"

/* A set of values, each also in the spellings that it has in a URL and in JSON. */
typedef struct Mask Mask;

Mask *mask_new(void);
void mask_free(Mask *mask);

/* An empty value hides nothing. The longer lines of a value with several are also hidden alone. */
void mask_add(Mask *mask, const char *value);

/* A copy of `text` with MASK_SHOWN in the place of each value. `mask` may be NULL. */
char *mask_text(const Mask *mask, const char *text);

/* Output that comes in pieces, which may part in the middle of a value. Starts as zeros. */
typedef struct {
    GString *held; /* what may turn out to be the start of a value */
    size_t unsafe_bytes;
} MaskStream;

/* Appends to `out` as much as is safe to show; with `is_last`, all that remains. */
void mask_stream_feed(MaskStream *stream, const Mask *mask, const char *data, size_t size,
                      bool is_last, GString *out);

/* Says that output is missing here. What borders on the gap may be half a value, and is dropped. */
void mask_stream_skip(MaskStream *stream, const Mask *mask);
void mask_stream_clear(MaskStream *stream);

/* Overwrites with stars the password of each URL in `text`, before the host or as a parameter. */
char *mask_url_passwords(char *text);

/* Does that to each string in `value`. */
void mask_url_passwords_in_place(json_t *value);

/* Likewise in a copy, which is null for NULL. */
json_t *mask_url_passwords_in_json(const json_t *value);

/* The password that mask_url_passwords would hide first, decoded; or NULL. */
char *mask_find_url_password(const char *url);
