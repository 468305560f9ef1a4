#include "store/page_ticks.h"

#include "store/settings.h"

#define SECTION_TRIGGER "trigger"
#define WORKED_AT "worked_at"
#define TICKED_AT "ticked_at"

static DulyTime read_stamp(const json_t *stamps, const char *name)
{
    const char *text = json_member_text(stamps, name);
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

PageTicks store_page_ticks_read(Db *db)
{
    g_autoptr(json_t) stamps = store_settings_list(db, SECTION_TRIGGER);
    return (PageTicks){read_stamp(stamps, WORKED_AT), read_stamp(stamps, TICKED_AT)};
}

void store_page_ticks_note(Db *db, DulyTime now, bool is_for_work)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, now);
    store_settings_put(db, SECTION_TRIGGER, TICKED_AT, text);
    if (is_for_work)
        store_settings_put(db, SECTION_TRIGGER, WORKED_AT, text);
}
