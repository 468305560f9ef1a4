#include "calendar/tzif.h"

#include <string.h>

enum {
    HEADER_BYTES = 44,
    TYPE_BYTES = 6,
};

typedef struct {
    const uint8_t *at, *end;
} Bytes;

/* One header with its tables, which are known to lie inside the file. */
typedef struct {
    size_t transition_count, type_count, name_bytes, leap_count;
    const uint8_t *times, *type_indexes, *types, *names;
} Block;

static uint32_t read_32(const uint8_t *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return GUINT32_FROM_BE(value);
}

static int64_t read_time(const uint8_t *bytes)
{
    return (int64_t)((uint64_t)read_32(bytes) << 32 | read_32(bytes + 4));
}

static bool read_block(Bytes *bytes, uint64_t time_bytes, Block *block)
{
    const uint8_t *header = bytes->at;
    if (bytes->end - header < HEADER_BYTES || memcmp(header, "TZif", 4) != 0 || header[4] < '2')
        return false;
    uint64_t flag_bytes = (uint64_t)read_32(header + 20) + read_32(header + 24);
    block->leap_count = read_32(header + 28);
    block->transition_count = read_32(header + 32);
    block->type_count = read_32(header + 36);
    block->name_bytes = read_32(header + 40);
    uint64_t size = HEADER_BYTES + block->transition_count * (time_bytes + 1) +
                    (uint64_t)block->type_count * TYPE_BYTES + block->name_bytes +
                    block->leap_count * (time_bytes + 4) + flag_bytes;
    if (size > (uint64_t)(bytes->end - header))
        return false;
    block->times = header + HEADER_BYTES;
    block->type_indexes = block->times + block->transition_count * time_bytes;
    block->types = block->type_indexes + block->transition_count;
    block->names = block->types + block->type_count * TYPE_BYTES;
    bytes->at += size;
    return true;
}

static bool read_type(const Block *block, size_t index, Era *era)
{
    if (index >= block->type_count)
        return false;
    const uint8_t *type = block->types + index * TYPE_BYTES;
    era->offset_s = (int32_t)read_32(type);
    size_t name = type[5];
    for (size_t i = 0; i + 1 < sizeof era->abbreviation && name + i < block->name_bytes &&
                       g_ascii_isgraph(block->names[name + i]);
         i++)
        era->abbreviation[i] = (char)block->names[name + i];
    return name < block->name_bytes && era->offset_s >= -ZONE_MAX_OFFSET_S &&
           era->offset_s <= ZONE_MAX_OFFSET_S;
}

static bool read_eras(const Block *block, GArray *eras)
{
    Era first = {.start_s = -NEVER_S};
    if (!read_type(block, 0, &first))
        return false;
    g_array_append_val(eras, first);
    int64_t previous_s = first.start_s;
    for (size_t i = 0; i < block->transition_count; i++) {
        Era era = {.start_s = read_time(block->times + 8 * i)};
        if (era.start_s <= previous_s || era.start_s >= NEVER_S ||
            !read_type(block, block->type_indexes[i], &era))
            return false;
        previous_s = era.start_s;
        g_array_append_val(eras, era);
    }
    return true;
}

static bool read_footer(Bytes bytes, GArray *eras)
{
    if (bytes.end - bytes.at < 2 || bytes.at[0] != '\n' || bytes.end[-1] != '\n')
        return false;
    g_autofree char *rule = g_strndup((const char *)bytes.at + 1, bytes.end - bytes.at - 2);
    return *rule == '\0' || tz_rule_extend(rule, eras);
}

GArray *tzif_read(const uint8_t *bytes, size_t size)
{
    Bytes rest = {bytes, bytes + size};
    Block obsolete, block;
    if (size > TZIF_MAX_BYTES || !read_block(&rest, 4, &obsolete) ||
        !read_block(&rest, 8, &block) || block.leap_count > 0)
        return NULL;
    g_autoptr(GArray) eras = g_array_new(FALSE, FALSE, sizeof(Era));
    if (!read_eras(&block, eras) || !read_footer(rest, eras))
        return NULL;
    return g_steal_pointer(&eras);
}
