#include "kinds/import/progress.h"

#include "base/json.h"

#define MEMBER(name)                                                                               \
    {                                                                                              \
#name, offsetof(Progress, name)                                                            \
    }

static const struct {
    const char *name;
    size_t offset;
} MEMBERS[] = {
    MEMBER(place.offset),   MEMBER(place.line),     MEMBER(is_prepared), MEMBER(plan),
    MEMBER(prepared_bytes), MEMBER(rejected_bytes), MEMBER(decimal),     MEMBER(dates),
    MEMBER(read),           MEMBER(rejected),       MEMBER(spared),      MEMBER(unreadable),
    MEMBER(asked),          MEMBER(created),        MEMBER(updated),     MEMBER(unchanged),
    MEMBER(deleted),        MEMBER(table_rows),     MEMBER(receipt),
};

G_STATIC_ASSERT(G_N_ELEMENTS(MEMBERS) * sizeof(int64_t) == sizeof(Progress));

char *progress_to_text(const Progress *progress)
{
    g_autoptr(json_t) object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(MEMBERS); i++) {
        int64_t value = G_STRUCT_MEMBER(int64_t, progress, MEMBERS[i].offset);
        if (value)
            json_object_set_new(object, MEMBERS[i].name, json_integer(value));
    }
    return json_to_text(object);
}

bool progress_from_text(const char *text, Progress *progress, GError **error)
{
    g_autoptr(json_t) object = json_loads(text, 0, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(MEMBERS); i++)
        G_STRUCT_MEMBER(int64_t, progress, MEMBERS[i].offset) =
            json_member_integer(object, MEMBERS[i].name);
    return object || error_set(error, DULY_ERROR_UNAVAILABLE, "the run's notes are damaged");
}
