/* A queue of bytes, empty when zeroed. As in GLib, running out of memory aborts. */
#pragma once

#include <stddef.h>

typedef struct {
    char *memory;
    size_t start, size, capacity;
} Bytes;

static inline char *bytes_front(const Bytes *bytes)
{
    return bytes->memory + bytes->start;
}

void bytes_append(Bytes *bytes, const void *data, size_t size);

/* What is dropped stays readable until the next append or clear. */
void bytes_drop(Bytes *bytes, size_t size);

/* Empties the queue and releases its memory. */
void bytes_clear(Bytes *bytes);

/* reallocarray that aborts on failure. */
void *array_resize(void *array, size_t count, size_t item_size) __attribute__((returns_nonnull));
