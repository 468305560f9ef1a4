#include "launcher/bytes.h"

#include <stdlib.h>
#include <string.h>

void *array_resize(void *array, size_t count, size_t item_size)
{
    void *resized = reallocarray(array, count > 0 ? count : 1, item_size);
    if (!resized)
        abort();
    return resized;
}

/* Leaves half as much again free, so that each byte is moved a bounded number of times. */
static void make_room(Bytes *bytes, size_t needed)
{
    if (bytes->start > 0)
        memmove(bytes->memory, bytes_front(bytes), bytes->size);
    bytes->start = 0;
    size_t capacity = needed + needed / 2;
    if (capacity > bytes->capacity) {
        bytes->memory = array_resize(bytes->memory, capacity, 1);
        bytes->capacity = capacity;
    }
}

void bytes_append(Bytes *bytes, const void *data, size_t size)
{
    if (size == 0)
        return;
    if (bytes->start + bytes->size + size > bytes->capacity)
        make_room(bytes, bytes->size + size);
    memcpy(bytes_front(bytes) + bytes->size, data, size);
    bytes->size += size;
}

void bytes_drop(Bytes *bytes, size_t size)
{
    bytes->start += size;
    bytes->size -= size;
}

void bytes_clear(Bytes *bytes)
{
    free(bytes->memory);
    *bytes = (Bytes){0};
}
