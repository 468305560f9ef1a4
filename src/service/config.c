/* The store's settings. */
#include "engine/audit.h"
#include "engine/fire.h"
#include "engine/reschedule.h"
#include "service/operation.h"
#include "store/notices.h"

/* Keys to values: all, or only "key". */
json_t *config_list(const Request *request, GError **error)
{
    const char *key = json_member_text(request->input, "key");
    const Setting *only = key ? setting_find(key, error) : NULL;
    if (key && !only)
        return NULL;
    g_autoptr(json_t) stored = store_settings_list(request->turn->db, SECTION_CONFIG);
    json_t *values = json_object();
    for (const Setting *setting = SETTINGS; setting->key; setting++) {
        const char *value = json_member_text(stored, setting->key);
        if (!only || setting == only)
            json_object_set_new(values, setting->key,
                                json_string(value ? value : setting->fallback));
    }
    return values;
}

json_t *config_describe(const Request *request, GError **error)
{
    g_autoptr(json_t) values = config_list(request, error);
    json_t *views = json_array();
    for (const Setting *setting = SETTINGS; setting->key; setting++)
        json_array_append_new(views, json_pack("{ss sO ss ss}", "key", setting->key, "value",
                                               json_object_get(values, setting->key), "default",
                                               setting->fallback, "help", setting->help));
    return views;
}

/* Without "value", back to the default. */
json_t *config_set(const Request *request, GError **error)
{
    Turn *turn = request->turn;
    const char *key = json_member_text(request->input, "key");
    const char *value = json_member_text(request->input, "value");
    const Setting *setting = setting_find(key ? key : "", error);
    Settings changed = turn->catalog->settings;
    if (!setting || !settings_set(&changed, setting, value ? value : setting->fallback, error))
        return NULL;
    bool moves_due_times = !g_str_equal(changed.timezone, turn->catalog->settings.timezone);
    if (moves_due_times && !zones_get(turn->catalog->zones, changed.timezone, error))
        return NULL;
    if (moves_due_times)
        fire_all_due_jobs(turn);
    store_settings_put(turn->db, SECTION_CONFIG, setting->key, value);
    audit_note(turn, "config.set", NULL,
               json_pack("{ss so}", "key", setting->key, "value", audit_view_text(value)));
    if (g_str_has_prefix(setting->key, "mail."))
        store_recipients_retry(turn->db, turn->now);
    turn_reload_catalog(turn);
    if (moves_due_times)
        reschedule_for_store_zone(turn);
    return config_list(request, error);
}

/* What job files may refer to: "timezone", and the declarations. Secrets have only their names. */
json_t *config_context(const Request *request, GError **error G_GNUC_UNUSED)
{
    const Catalog *catalog = request->turn->catalog;
    json_t *context = json_pack("{ss}", "timezone", catalog->settings.timezone);
    /* Connections can hold passwords. */
    if (request->identity->role < ROLE_ADMIN)
        return context;
    declared_add(context, catalog->declared);
    const char *name;
    json_t *sealed;
    json_object_foreach(declared_of_kind(catalog->declared, DECLARED_SECRET), name, sealed)
        declared_put(context, DECLARED_SECRET, name, json_true());
    return context;
}

json_t *config_listen(const Request *request, GError **error)
{
    g_autoptr(json_t) known = store_settings_list(request->turn->db, SECTION_LISTENER);
    if (json_equal(known, request->input))
        return json_object();
    if (!request_begin_writing(request, error))
        return NULL;
    store_settings_put(request->turn->db, SECTION_LISTENER, "url",
                       json_member_text(request->input, "url"));
    return json_object();
}
