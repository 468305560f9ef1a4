/* Setting, listing and removing secrets. No operation gives a value back. */
#include "kinds/keyring.h"
#include "model/declarations.h"
#include "service/operation.h"
#include "store/notices.h"

#include <string.h>

#define SECTION (DECLARATIONS[DECLARED_SECRET].noun)

static json_t *view_secret(const char *name, const json_t *secret)
{
    return json_pack("{so sO? sO?}", "name", json_text(name), "set_at",
                     json_object_get(secret, "set_at"), "set_by",
                     json_object_get(secret, "set_by"));
}

json_t *secrets_list(const Request *request, GError **error G_GNUC_UNUSED)
{
    json_t *views = json_array();
    const char *name = NULL;
    json_t *secret = NULL;
    json_object_foreach(declared_of_kind(request->turn->catalog->declared, DECLARED_SECRET), name,
                        secret)
        json_array_append_new(views, view_secret(name, secret));
    return views;
}

static bool check_value(const char *value, GError **error)
{
    return (value && strlen(value) <= (size_t)SECRET_MAX_BYTES) ||
           error_set(error, DULY_ERROR_INVALID, "a secret is text of at most %d KiB",
                     SECRET_MAX_BYTES / 1024);
}

static json_t *seal(const Request *request, const char *name, const char *value, GError **error)
{
    const Home *home = request->service->home;
    const char *fingerprint = catalog_key_fingerprint(request->turn->catalog);
    g_autoptr(Keyring) keyring = keyring_new(home->folder, home->store_owner);
    g_autoptr(GError) failure = NULL;
    json_t *secret = keyring_seal(keyring, fingerprint, name, value, &failure);
    if (!secret)
        error_set(error, DULY_ERROR_CONFLICT, "%s%s", failure->message,
                  fingerprint ? "; copy the key from the host that set them, or name it in "
                                "$" KEY_FILE_VARIABLE
                                ". If it is lost, remove all secrets and set them again"
                              : "");
    return secret;
}

/* In: {"name", "value"} */
json_t *secrets_set(const Request *request, GError **error)
{
    const char *name = request_name(request, error);
    const char *value = json_member_text(request->input, "value");
    g_autoptr(json_t) secret =
        name && check_value(value, error) ? seal(request, name, value, error) : NULL;
    if (!secret)
        return NULL;
    json_object_set_new(secret, "set_at", json_time(request->turn->now));
    json_object_set_new(secret, "set_by", json_text(request->identity->name));
    g_autofree char *text = json_to_text(secret);
    store_settings_put(request->turn->db, SECTION, name, text);
    store_recipients_retry(request->turn->db, request->turn->now);
    turn_reload_catalog(request->turn);
    return view_secret(name, secret);
}

json_t *secrets_remove(const Request *request, GError **error)
{
    const char *name = request_name(request, error);
    if (!name)
        return NULL;
    const json_t *secret = declared_find(request->turn->catalog->declared, DECLARED_SECRET, name);
    if (!secret) {
        error_set(error, DULY_ERROR_NOT_FOUND, "there is no secret \"%s\"", name);
        return NULL;
    }
    json_t *view = view_secret(name, secret);
    store_settings_put(request->turn->db, SECTION, name, NULL);
    turn_reload_catalog(request->turn);
    return view;
}
