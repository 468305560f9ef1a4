#include "engine/catalog.h"

#include "store/settings.h"

Catalog *catalog_new(Zones *zones)
{
    Catalog *catalog = g_new0(Catalog, 1);
    catalog->zones = zones;
    catalog->followers_by_leader =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    catalog->jobs =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)job_unref);
    catalog->troubled_jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return catalog;
}

void catalog_forget_jobs(Catalog *catalog)
{
    g_hash_table_remove_all(catalog->jobs);
}

void catalog_forget(Catalog *catalog)
{
    catalog->generation = catalog->last_trouble_id = 0;
    g_hash_table_remove_all(catalog->troubled_jobs);
    catalog_forget_jobs(catalog);
    g_hash_table_remove_all(catalog->followers_by_leader);
    g_clear_pointer(&catalog->followers, g_ptr_array_unref);
    g_clear_pointer(&catalog->declared, json_decref);
    g_clear_pointer(&catalog->zone_prints, json_decref);
}

void catalog_free(Catalog *catalog)
{
    catalog_forget(catalog);
    g_hash_table_unref(catalog->jobs);
    g_hash_table_unref(catalog->troubled_jobs);
    g_hash_table_unref(catalog->followers_by_leader);
    zones_free(catalog->zones);
    g_free(catalog);
}

/* A stored value that this version cannot read leaves the default in force. */
static Settings load_settings(Db *db)
{
    Settings settings = settings_defaults();
    g_autoptr(json_t) stored = store_settings_list(db, SECTION_CONFIG);
    for (const Setting *setting = SETTINGS; setting->key; setting++) {
        const char *text = json_member_text(stored, setting->key);
        if (text)
            settings_set(&settings, setting, text, NULL);
    }
    return settings;
}

static json_t *load_declared(Db *db)
{
    json_t *declared = json_object();
    for (DeclarationKind kind = 0; kind < DECLARATION_KIND_COUNT; kind++) {
        json_object_set_new(declared, DECLARATIONS[kind].key, json_object());
        g_autoptr(json_t) stored = store_settings_list(db, DECLARATIONS[kind].noun);
        const char *name;
        json_t *text;
        json_object_foreach(stored, name, text) {
            g_autoptr(json_t) value = json_loads(json_string_value(text), 0, NULL);
            declared_put(declared, kind, name, value);
        }
    }
    return declared;
}

void catalog_load_followers(Catalog *catalog, Db *db)
{
    if (catalog->followers)
        return;
    catalog->followers = store_followers_list(db);
    for (guint i = 0; i < catalog->followers->len; i++) {
        Follower *follower = catalog->followers->pdata[i];
        GPtrArray *list = g_hash_table_lookup(catalog->followers_by_leader, follower->leader);
        if (!list) {
            list = g_ptr_array_new();
            g_hash_table_insert(catalog->followers_by_leader, follower->leader, list);
        }
        g_ptr_array_add(list, follower);
    }
}

void catalog_load(Catalog *catalog, Db *db, int64_t generation)
{
    catalog_forget(catalog);
    catalog->generation = generation;
    catalog->settings = load_settings(db);
    catalog->declared = load_declared(db);
    catalog->zone_prints = store_settings_list(db, SECTION_ZONE);
}

const GPtrArray *catalog_followers_of(Catalog *catalog, Db *db, const char *leader)
{
    catalog_load_followers(catalog, db);
    return g_hash_table_lookup(catalog->followers_by_leader, leader);
}

JobContext catalog_job_context(const Catalog *catalog)
{
    return (JobContext){catalog->zones, catalog->settings.timezone, catalog->declared};
}

Job *catalog_parse(Catalog *catalog, const char *name, const char *text, GError **error)
{
    g_autoptr(json_t) definition = text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    if (!definition) {
        error_set(error, DULY_ERROR_INVALID, "its definition is missing or is not JSON");
        return NULL;
    }
    JobContext context = catalog_job_context(catalog);
    return job_parse_quietly(name, definition, &context, error);
}

Job *catalog_job(Catalog *catalog, const char *name, int64_t definition_id, const char *definition,
                 GError **error)
{
    Job *job = g_hash_table_lookup(catalog->jobs, &definition_id);
    if (job)
        return job_ref(job);
    job = catalog_parse(catalog, name, definition, error);
    if (!job)
        return NULL;
    if (g_hash_table_size(catalog->jobs) >= CATALOG_MAX_JOBS)
        catalog_forget_jobs(catalog);
    g_hash_table_insert(catalog->jobs, g_memdup2(&definition_id, sizeof definition_id), job);
    return job_ref(job);
}

bool catalog_has_job(const Catalog *catalog, int64_t definition_id)
{
    return g_hash_table_contains(catalog->jobs, &definition_id);
}

int64_t catalog_group_slots(const Catalog *catalog, const char *group, int64_t fallback)
{
    const json_t *declared = declared_find(catalog->declared, DECLARED_GROUP, group);
    return declared ? json_member_integer(declared, "slots") : fallback;
}

const char *catalog_key_fingerprint(const Catalog *catalog)
{
    json_t *secrets = declared_of_kind(catalog->declared, DECLARED_SECRET);
    return json_member_text(json_object_iter_value(json_object_iter(secrets)), "key");
}

char *catalog_zone_print(Catalog *catalog, const char *zone_name)
{
    const Zone *zone = zones_get(catalog->zones, zone_name, NULL);
    return g_strdup_printf("%" G_GINT64_MODIFIER "x", zone ? zone_fingerprint(zone) : 0);
}
