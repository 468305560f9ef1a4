#include "kinds/secrets.h"

#include "model/declarations.h"

char *secrets_open(const json_t *declared, Keyring *keyring, const char *name, GError **error)
{
    const json_t *sealed = declared_find(declared, DECLARED_SECRET, name);
    if (!sealed) {
        error_set(error, DULY_ERROR_NOT_FOUND,
                  "The secret \"%s\" is not set; give it a value with `duly secret set %s`", name,
                  name);
        return NULL;
    }
    char *value = keyring_open(keyring, name, sealed, error);
    if (!value)
        g_prefix_error(error, "Cannot open the secret \"%s\": ", name);
    return value;
}

static bool resolve(Call *call, Keyring *keyring, const char *name, GError **error)
{
    g_autofree char *value = secrets_open(call->declared, keyring, name, error);
    if (!value)
        return false;
    if (!call->secrets)
        call->secrets = json_object();
    json_object_set_new(call->secrets, name, json_string_nocheck(value));
    call_conceal(call, value);
    return true;
}

void secrets_conceal_url(Call *call, const char *url)
{
    g_autofree char *password = url ? mask_find_url_password(url) : NULL;
    call_conceal(call, password);
}

bool secrets_resolve(Call *call, Keyring *keyring, GError **error)
{
    const char *name = NULL;
    json_t *value = NULL;
    call_conceal(call, call->job->as.password.text);
    json_object_foreach(call->job->uses[DECLARED_SECRET], name, value)
        if (!resolve(call, keyring, name, error))
            return false;
    json_object_foreach(declared_of_kind(call->declared, DECLARED_CONNECTION), name, value) {
        secrets_conceal_url(call, json_member_text(value, "url"));
        call_conceal(call, json_member_text(value, "password"));
    }
    return true;
}

const char *secrets_text(const Call *call, TextOrSecret value)
{
    return value.secret ? json_member_text(call->secrets, value.secret) : value.text;
}

DeclaredConnection secrets_connection(const Call *call, const char *name)
{
    const json_t *declared = declared_find(call->declared, DECLARED_CONNECTION, name);
    TextOrSecret password = text_or_secret(json_object_get(declared, "password"));
    return (DeclaredConnection){name, json_member_text(declared, "url"),
                                secrets_text(call, password)};
}

static char *open_secret(void *context, const char *name, GError **error)
{
    const StoredSecrets *secrets = context;
    return secrets_open(secrets->catalog->declared, secrets->keyring, name, error);
}

SecretSource secrets_source(StoredSecrets *secrets)
{
    return (SecretSource){open_secret, secrets};
}
