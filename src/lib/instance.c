/* Opening, setting up and closing. */
#include "lib/instance.h"

#include "lib/errors.h"
#include "lib/process.h"
#include "service/handlers.h"
#include "store/offers.h"

const char *duly_version(void)
{
    return DULY_VERSION;
}

Service *instance_open_store(const Duly *duly, GError **error)
{
    Service *service = service_open(duly->location, error);
    if (service)
        service->is_embedded = true;
    return service;
}

static json_t *take_values(const Application *application)
{
    process_lock();
    json_t *values = json_deep_copy(((const Duly *)application)->values);
    process_unlock();
    return values;
}

static Duly *instance_new(Service *service)
{
    Duly *duly = g_new0(Duly, 1);
    duly->application = (Application){run_handle, take_values};
    duly->location = g_strdup(service->location);
    duly->handlers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    duly->offer = (Offer){json_object(), json_object()};
    duly->slots = NODE_DEFAULT_SLOTS;
    duly->values = json_object();
    duly->runners = g_ptr_array_new();
    g_mutex_init(&duly->service_lock);
    duly->service = service;
    service->is_embedded = true;
    process_add(duly);
    return duly;
}

Duly *duly_open(const char *store, DulyError *error)
{
    if (!process_begin_call(error))
        return NULL;
    GError *failure = NULL;
    Service *service = service_open(store, &failure);
    Duly *duly = service ? instance_new(service) : NULL;
    if (failure)
        errors_pass(error, failure);
    g_clear_error(&failure);
    process_end_call();
    return duly;
}

void duly_close(Duly *duly)
{
    if (!duly || !duly_stop(duly, -1, NULL) || !process_begin_call(NULL))
        return;
    process_remove(duly);
    g_clear_pointer(&duly->service, service_free);
    g_mutex_clear(&duly->service_lock);
    if (duly->bell)
        doorbell_free(duly->bell);
    g_ptr_array_unref(duly->runners);
    json_decref(duly->values);
    g_strfreev(duly->groups);
    g_strfreev(duly->tags);
    g_free(duly->node);
    json_decref(duly->offer.values);
    json_decref(duly->offer.handlers);
    g_hash_table_unref(duly->handlers);
    g_free(duly->location);
    g_free(duly);
    process_end_call();
}

/* Takes the lock if it returns true. */
static bool begin_setting_up(const Duly *duly, const char *function, DulyError *error)
{
    if (!process_is_usable(error))
        return false;
    process_lock();
    if (duly->runners->len == 0)
        return true;
    process_unlock();
    return errors_set(error, DULY_CONFLICT,
                      "%s must come before duly_start and the first duly_poke", function);
}

/* Takes `failure`. */
static bool end_setting_up(GError *failure, DulyError *error)
{
    bool succeeded = !failure || errors_pass(error, failure);
    g_clear_error(&failure);
    process_unlock();
    return succeeded;
}

static bool set_names(char ***names, const char *what, const char *text, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, ", ", -1);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **word = words; *word; word++) {
        if (**word && !node_check_name(what, *word, error))
            return false;
        if (**word)
            g_strv_builder_add(kept, *word);
    }
    g_strfreev(*names);
    *names = g_strv_builder_end(kept);
    return true;
}

static bool set_slots(Duly *duly, const char *text, GError **error)
{
    int64_t slots;
    if (!g_ascii_string_to_signed(text, 10, 1, INT32_MAX, &slots, NULL))
        return error_set(error, DULY_ERROR_INVALID,
                         "slots: \"%.40s\" is not a whole number from 1 to %d", text, INT32_MAX);
    duly->slots = slots;
    return true;
}

static bool set_option(Duly *duly, const char *name, const char *value, GError **error)
{
    if (g_str_equal(name, "tags"))
        return set_names(&duly->tags, "tag", value, error);
    if (g_str_equal(name, "groups"))
        return set_names(&duly->groups, "group", value, error);
    if (g_str_equal(name, "slots"))
        return set_slots(duly, value, error);
    if (!g_str_equal(name, "node"))
        return error_set(error, DULY_ERROR_INVALID,
                         "there is no option \"%.60s\"; there are node, tags, groups and slots",
                         name);
    if (!node_check_name("node", value, error))
        return false;
    run_set_text(&duly->node, value);
    return true;
}

bool duly_set_option(Duly *duly, const char *name, const char *value, DulyError *error)
{
    if (!begin_setting_up(duly, __func__, error))
        return false;
    GError *failure = NULL;
    set_option(duly, name, value, &failure);
    return end_setting_up(failure, error);
}

bool duly_handle(Duly *duly, const char *name, const char *description, DulyHandler handler,
                 void *context, DulyError *error)
{
    if (!begin_setting_up(duly, __func__, error))
        return false;
    GError *failure = NULL;
    if (handlers_offer(duly->offer.handlers, name, description, &failure))
        g_hash_table_insert(duly->handlers, g_strdup(name),
                            g_memdup2(&(Handler){handler, context}, sizeof(Handler)));
    return end_setting_up(failure, error);
}

static bool check_value(const Duly *duly, const char *name, const char *value, GError **error)
{
    if (!*name || strlen(name) > JOB_MAX_APP_VALUES ||
        name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.")])
        return error_set(error, DULY_ERROR_INVALID,
                         "\"%.60s\" cannot name a value: use letters, digits and _ - .", name);
    if (!g_utf8_validate(value, -1, NULL))
        return error_set(error, DULY_ERROR_INVALID, "the value of \"%s\" is not UTF-8", name);
    return duly->runners->len == 0 || json_object_get(duly->values, name) ||
           error_set(error, DULY_ERROR_CONFLICT,
                     "\"%s\" must get its first value before duly_start and the first duly_poke",
                     name);
}

bool duly_supply(Duly *duly, const char *name, const char *value, DulyError *error)
{
    if (!process_is_usable(error))
        return false;
    process_lock();
    GError *failure = NULL;
    if (check_value(duly, name, value, &failure)) {
        if (!json_object_get(duly->values, name))
            json_object_set_new(duly->offer.values, name, json_true());
        json_object_set_new(duly->values, name, json_string(value));
    }
    return end_setting_up(failure, error);
}

bool duly_on_trouble(Duly *duly, DulyTrouble listener, void *context, DulyError *error)
{
    if (!begin_setting_up(duly, __func__, error))
        return false;
    duly->on_trouble = listener;
    duly->trouble_context = context;
    return end_setting_up(NULL, error);
}
