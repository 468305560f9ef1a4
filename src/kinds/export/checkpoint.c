#include "kinds/export/checkpoint.h"

#include <stddef.h>

static const struct {
    const char *name;
    size_t offset;
} NUMBERS[] = {
    {"rows", offsetof(Checkpoint, rows)},    {"replaced", offsetof(Checkpoint, replaced)},
    {"draft", offsetof(Checkpoint, draft)},  {"size", offsetof(Checkpoint, mark.size)},
    {"crc", offsetof(Checkpoint, mark.crc)}, {"text_size", offsetof(Checkpoint, mark.text_size)},
    {"shape", offsetof(Checkpoint, shape)},  {"restarts", offsetof(Checkpoint, restarts)},
};

bool checkpoint_read(Checkpoint *checkpoint, const char *cursor, GError **error)
{
    g_autoptr(json_t) object = cursor ? json_loads(cursor, 0, NULL) : NULL;
    checkpoint->position = json_incref(json_object_get(object, "after"));
    for (size_t i = 0; i < G_N_ELEMENTS(NUMBERS); i++)
        G_STRUCT_MEMBER(int64_t, checkpoint, NUMBERS[i].offset) =
            json_member_integer(object, NUMBERS[i].name);
    return !cursor || checkpoint->position ||
           error_set(error, DULY_ERROR_INVALID, "The run's cursor is not an export's");
}

char *checkpoint_to_cursor(const Checkpoint *checkpoint)
{
    g_autoptr(json_t) object = json_pack("{sO}", "after", checkpoint->position);
    for (size_t i = 0; i < G_N_ELEMENTS(NUMBERS); i++)
        json_object_set_new(object, NUMBERS[i].name,
                            json_integer(G_STRUCT_MEMBER(int64_t, checkpoint, NUMBERS[i].offset)));
    return json_to_text(object);
}
