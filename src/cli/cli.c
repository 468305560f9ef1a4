#include "cli/cli.h"

#include <stdio.h>

/* A page this small stays in the processor's cache, and without a server it costs no round trip. */
#define LOCAL_PAGE_JOBS 100

ExitStatus cli_fail(Cli *cli, const GError *error)
{
    fflush(stdout);
    fprintf(stderr, "duly: %s\n", error->message);
    bool is_input = error->domain == G_OPTION_ERROR ||
                    g_error_matches(error, DULY_ERROR, DULY_ERROR_INVALID) ||
                    g_error_matches(error, DULY_ERROR, DULY_ERROR_EXISTS) ||
                    g_error_matches(error, DULY_ERROR, DULY_ERROR_NOT_FOUND);
    return cli->failure = is_input ? EXIT_USAGE : EXIT_FAILED;
}

ExitStatus cli_usage_error(Cli *cli, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GError) error = g_error_new_valist(DULY_ERROR, DULY_ERROR_INVALID, format, arguments);
    va_end(arguments);
    return cli_fail(cli, error);
}

const char *cli_text_or_variable(const Cli *cli, const char *option, const char *variable)
{
    const char *text = cli_text(cli, option) ? cli_text(cli, option) : g_getenv(variable);
    return text && *text ? text : NULL;
}

/* A flag overrides both variables. Scheduling takes the store, whatever $DULY_SERVER says. */
static Service *open_service(const Cli *cli, GError **error)
{
    const char *store = cli_text(cli, "store"), *server = cli_text(cli, "server");
    if (server && (store || cli->command->needs_store)) {
        error_set(error, DULY_ERROR_INVALID,
                  store ? "give --store or --server, not both" : MESSAGE_NEEDS_STORE);
        return NULL;
    }
    if (!server && !store && !cli->command->needs_store)
        server = cli_text_or_variable(cli, "server", "DULY_SERVER");
    if (server)
        return service_open_remote(server, g_getenv("DULY_TOKEN"), g_getenv("DULY_CA_FILE"), error);
    return cli->command->only_consults ? service_open_or_scratch(store, error)
                                       : service_open(store, error);
}

Service *cli_service(Cli *cli)
{
    if (cli->service)
        return cli->service;
    g_autoptr(GError) error = NULL;
    cli->service = open_service(cli, &error);
    if (!cli->service)
        cli_fail(cli, error);
    return cli->service;
}

json_t *cli_call(Cli *cli, const char *operation, json_t *input)
{
    g_autoptr(json_t) taken = input;
    if (!cli_service(cli))
        return NULL;
    g_autoptr(GError) error = NULL;
    json_t *result = service_call(cli->service, operation, taken, &error);
    if (!result)
        cli_fail(cli, error);
    return result;
}

bool cli_each_item(Cli *cli, const char *operation, json_t *input, int64_t limit,
                   void (*take)(Cli *cli, json_t *item, void *context), void *context)
{
    g_autoptr(json_t) query = input;
    for (int64_t left = limit ? limit : INT64_MAX; left > 0;) {
        bool is_small =
            cli_service(cli) && !cli->service->remote && g_str_has_prefix(operation, "jobs.");
        json_object_set_new(query, "limit",
                            json_integer(is_small ? MIN(left, LOCAL_PAGE_JOBS) : left));
        g_autoptr(json_t) page = cli->service ? cli_call(cli, operation, json_incref(query)) : NULL;
        if (!page)
            return false;
        catalog_forget_jobs(cli->service->scheduler.catalog);
        const json_t *items = json_object_get(page, "items");
        for (size_t i = 0; i < json_array_size(items); i++, left--)
            take(cli, json_array_get(items, i), context);
        if (json_is_null(json_object_get(page, "next")))
            break;
        json_object_set(query, "after", json_object_get(page, "next"));
    }
    return true;
}

bool cli_read_run_id(Cli *cli, const char *text, int64_t *id)
{
    if (g_ascii_string_to_signed(text + (*text == '#'), 10, 1, INT64_MAX, id, NULL))
        return true;
    cli_usage_error(cli, "\"%s\" is not a run's id; `duly runs` lists them", text);
    return false;
}

const Zone *cli_zone(Cli *cli)
{
    if (cli->zone)
        return cli->zone;
    g_autoptr(json_t) context = cli_call(cli, "config.context", NULL);
    g_autoptr(Zones) zones = zones_new(NULL);
    Zone *zone = context ? zones_get(zones, json_member_text(context, "timezone"), NULL) : NULL;
    return cli->zone = zone_ref(zone ? zone : zones_get(zones, "UTC", NULL));
}

const char *cli_text(const Cli *cli, const char *option)
{
    return json_member_text(cli->options, option);
}

bool cli_flag(const Cli *cli, const char *option)
{
    return json_member_is_true(cli->options, option);
}

int64_t cli_count(const Cli *cli, const char *option, int64_t fallback)
{
    const json_t *value = json_object_get(cli->options, option);
    return value ? json_integer_value(value) : fallback;
}

json_t *cli_value(const Cli *cli, const char *option)
{
    return json_incref(json_object_get(cli->options, option));
}

json_t *cli_job_selection(const Cli *cli)
{
    json_t *names = json_array();
    for (char **name = cli->arguments; *name; name++)
        json_array_append_new(names, json_text(*name));
    return json_pack("{so so*}", "jobs", names, "tags", cli_value(cli, "tag"));
}

ExitStatus cli_print_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
    putchar('\n');
    return EXIT_DONE;
}

void cli_print_problems(const json_t *problems)
{
    for (size_t i = 0; i < json_array_size(problems); i++)
        fprintf(stderr, "%s\n", json_member_text(json_array_get(problems, i), "text"));
}

bool cli_has_verb(const Cli *cli, const char *verb, int count)
{
    return cli->argument_count == count + 1 && g_str_equal(cli->arguments[0], verb);
}
