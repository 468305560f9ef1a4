/* Finds zones by name in the system's folder, and keeps those that were loaded. */
#include "base/text.h"
#include "calendar/tzif.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define SYSTEM_FOLDER "/usr/share/zoneinfo"
#define HOST_ZONE_FILE "/etc/localtime"
#define LONGEST_NAME 64
#define DEEPEST_NAME 3 /* America/Argentina/Cordoba */

struct Zones {
    char *folder;
    GHashTable *by_name;
    Zone *utc;
};

static Zone *utc_new(void)
{
    GArray *eras = g_array_new(FALSE, FALSE, sizeof(Era));
    g_array_append_vals(eras, &(Era){.abbreviation = "UTC"}, 1);
    return zone_new("UTC", eras, 1);
}

Zones *zones_new(const char *folder)
{
    if (!folder)
        folder = g_getenv("TZDIR");
    Zones *zones = g_new(Zones, 1);
    zones->folder = g_strdup(folder && *folder ? folder : SYSTEM_FOLDER);
    zones->by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)zone_unref);
    zones->utc = utc_new();
    return zones;
}

void zones_free(Zones *zones)
{
    if (!zones)
        return;
    g_hash_table_unref(zones->by_name);
    zone_unref(zones->utc);
    g_free(zones->folder);
    g_free(zones);
}

/* Without dots, a name cannot lead out of the folder. */
static bool is_well_formed(const char *name)
{
    size_t length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/_+-");
    return g_ascii_isalpha(name[0]) && name[length] == '\0' && length <= LONGEST_NAME;
}

/* DULY_ERROR_NOT_FOUND if nothing at `path` can be a zone's file. */
static GBytes *read_file(const char *path, GError **error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT && errno != ENOTDIR) {
        error_set_errno(error, "cannot read %s", path);
        return NULL;
    }
    if (!exists || !S_ISREG(status.st_mode)) {
        error_set(error, DULY_ERROR_NOT_FOUND, "%s is not a time zone", path);
        return NULL;
    }
    if (status.st_size > TZIF_MAX_BYTES) {
        error_set(error, DULY_ERROR_INVALID, "%s is larger than the limit of %d KiB for a zone",
                  path, TZIF_MAX_BYTES / 1024);
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    char *contents;
    gsize size;
    if (g_file_get_contents(path, &contents, &size, &cause))
        return g_bytes_new_take(contents, size);
    error_set(error, DULY_ERROR_UNAVAILABLE, "%s", cause->message);
    return NULL;
}

static GBytes *read_zone_file(const Zones *zones, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(zones->folder, name, NULL);
    return read_file(path, error);
}

static uint64_t fingerprint(GBytes *file)
{
    return text_stable_hash(g_bytes_get_data(file, NULL), g_bytes_get_size(file)) | 1;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Zones and their areas start with a capital, unlike the tables and copies kept beside them. */
static void list_area(const Zones *zones, const char *area, int depth, GPtrArray *names)
{
    g_autofree char *path = g_build_filename(zones->folder, area, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder && depth > 0)
        g_ptr_array_add(names, g_strdup(area));
    for (const char *entry; folder && depth < DEEPEST_NAME && (entry = g_dir_read_name(folder));) {
        g_autofree char *name = g_build_filename(area, entry, NULL);
        if (g_ascii_isupper(entry[0]))
            list_area(zones, name, depth + 1, names);
    }
}

static GStrv list_names(const Zones *zones)
{
    GPtrArray *names = g_ptr_array_new();
    list_area(zones, "", 0, names);
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

static const char *city_of(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

static const char *likely_meant(const char *name, const char *const *names)
{
    g_autofree char *wanted = g_strdelimit(g_strndup(name, LONGEST_NAME), " ", '_');
    const char *same_city = NULL;
    for (const char *const *known = names; *known; known++) {
        if (g_ascii_strcasecmp(*known, wanted) == 0)
            return *known;
        if (!same_city && g_ascii_strcasecmp(city_of(*known), city_of(wanted)) == 0)
            same_city = *known;
    }
    /* An abbreviation is close to many others that mean something quite different. */
    return same_city || !strchr(wanted, '/') ? same_city : text_nearest(wanted, names);
}

static void report_unknown(const Zones *zones, const char *name, GError **error)
{
    if (!error)
        return;
    g_auto(GStrv) names = list_names(zones);
    const char *meant = likely_meant(name, (const char *const *)names);
    g_autofree char *hint = NULL;
    if (meant)
        hint = g_strdup_printf("did you mean \"%s\"?", meant);
    else if (names[0])
        hint = g_strdup("use an IANA name such as Europe/Berlin");
    else
        hint = g_strdup_printf("%s has no zones, so install tzdata", zones->folder);
    g_autofree char *shown = g_utf8_make_valid(name, (gssize)strnlen(name, LONGEST_NAME));
    error_set(error, DULY_ERROR_INVALID, "unknown time zone \"%s\"; %s", shown, hint);
}

static Zone *load(const Zones *zones, const char *name, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) file = is_well_formed(name) ? read_zone_file(zones, name, &cause) : NULL;
    if (!file) {
        if (cause && cause->code != DULY_ERROR_NOT_FOUND)
            g_propagate_error(error, g_steal_pointer(&cause));
        else
            report_unknown(zones, name, error);
        return NULL;
    }
    GArray *eras = tzif_read(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    if (eras)
        return zone_new(name, eras, fingerprint(file));
    error_set(error, DULY_ERROR_INVALID,
              "%s/%s is not a usable time zone: it is damaged or counts leap seconds",
              zones->folder, name);
    return NULL;
}

Zone *zones_get(Zones *zones, const char *name, GError **error)
{
    if (g_ascii_strcasecmp(name, "UTC") == 0)
        return zones->utc;
    Zone *zone = g_hash_table_lookup(zones->by_name, name);
    if (!zone && (zone = load(zones, name, error)))
        g_hash_table_insert(zones->by_name, (char *)zone_name(zone), zone);
    return zone;
}

/* A file that cannot be read just now is not known to have changed. */
static gboolean has_changed(void *name, void *zone, void *zones)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = read_zone_file(zones, name, &error);
    return file ? fingerprint(file) != zone_fingerprint(zone)
                : g_error_matches(error, DULY_ERROR, DULY_ERROR_NOT_FOUND);
}

bool zones_refresh(Zones *zones)
{
    return g_hash_table_foreach_remove(zones->by_name, has_changed, zones) > 0;
}

/* A container often has a copy of the zone's file where a host has a link to it. */
static char *name_by_contents(const Zones *zones, const char *path)
{
    g_autoptr(GBytes) wanted = read_file(path, NULL);
    g_auto(GStrv) names = wanted ? list_names(zones) : NULL;
    const char *found = NULL;
    for (char **name = names; name && *name; name++) {
        g_autoptr(GBytes) file = read_zone_file(zones, *name, NULL);
        if (file && g_bytes_equal(file, wanted) && (!found || !strchr(found, '/')))
            found = *name;
    }
    return g_strdup(found);
}

static char *name_of_file(const Zones *zones, const char *path)
{
    static const char marker[] = "zoneinfo/";
    g_autofree char *target = strstr(path, marker) ? g_strdup(path) : g_file_read_link(path, NULL);
    const char *inside = target ? strstr(target, marker) : NULL;
    return inside ? g_strdup(inside + strlen(marker)) : name_by_contents(zones, path);
}

char *zones_host_name(Zones *zones)
{
    const char *setting = g_getenv("TZ");
    setting = setting ? setting + (setting[0] == ':') : HOST_ZONE_FILE;
    g_autofree char *name = setting[0] == '/' ? name_of_file(zones, setting) : g_strdup(setting);
    const Zone *zone = name ? zones_get(zones, name, NULL) : NULL;
    return g_strdup(zone_name(zone ? zone : zones->utc));
}
