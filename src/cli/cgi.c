/* duly cgi: the page triggers for a web server, by RFC 3875. */
#include "cli/detach.h"
#include "cli/tick.h"
#include "service/api.h"
#include "service/operations.h"
#include "service/triggers.h"

#include <stdio.h>

static void respond(int status, const char *media_type, const char *body, size_t size)
{
    printf("Status: %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n"
           "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n\r\n",
           status, api_title_of(status), media_type, size);
    if (g_strcmp0(g_getenv("REQUEST_METHOD"), "HEAD") != 0)
        fwrite(body, 1, size, stdout);
}

/* A failure of the store names files and hosts, so its cause goes only to the server's log. */
static ExitStatus refuse(const GError *error)
{
    bool is_for_client =
        error && (error->code == DULY_ERROR_UNAUTHENTICATED ||
                  error->code == DULY_ERROR_FORBIDDEN || error->code == DULY_ERROR_NOT_FOUND);
    if (error && !is_for_client)
        fprintf(stderr, "duly: %s\n", error->message);
    g_autofree char *text =
        g_strconcat(is_for_client ? error->message : "the store cannot be used", "\n", NULL);
    respond(is_for_client ? api_error_of(error)->status : 503, TRIGGER_TEXT_TYPE, text,
            strlen(text));
    return EXIT_DONE;
}

static const Operation *route(const char *path, json_t *input, GError **error)
{
    if (g_str_equal(path, TRIGGER_PIXEL_PATH))
        return operation_find("triggers.pixel", error);
    if (g_str_has_prefix(path, TRIGGER_TICK_PATH)) {
        json_object_set_new(input, "token", json_text(path + strlen(TRIGGER_TICK_PATH)));
        return operation_find("triggers.tick", error);
    }
    error_set(error, DULY_ERROR_NOT_FOUND,
              "there is no such path; add " TRIGGER_TICK_PATH "TOKEN or " TRIGGER_PIXEL_PATH
              " to the script's URL");
    return NULL;
}

/* A stranger's request makes no store. */
static bool open_store(Cli *cli)
{
    if (cli_service(cli) && !cli->service->home)
        fputs("duly: the store does not exist; name it with --store\n", stderr);
    return cli->service && cli->service->home;
}

ExitStatus cgi_command(Cli *cli)
{
    if (!g_getenv("REQUEST_METHOD"))
        return cli_usage_error(cli, "a web server runs this, and sets REQUEST_METHOD and "
                                    "PATH_INFO; by hand, use `duly tick`");
    /* It is the client's Proxy header, which some programs take for a setting. */
    g_unsetenv("HTTP_PROXY");
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) input = json_object();
    const char *path = g_getenv("PATH_INFO");
    const Operation *operation = route(path ? path : "", input, &error);
    g_autoptr(json_t) result = operation && open_store(cli)
                                   ? service_call(cli->service, operation->name, input, &error)
                                   : NULL;
    if (!result)
        return refuse(error);
    Detached side = json_member_is_true(result, "tick") ? detach(cli) : DETACH_PARENT;
    if (side == DETACH_CHILD)
        return tick_work(cli, true);
    if (side == DETACH_FAILED)
        return refuse(NULL);
    const json_t *body = json_object_get(result, "body");
    respond(200, operation->media_type, json_string_value(body), json_string_length(body));
    return EXIT_DONE;
}
