/* The URLs of the page triggers, and the text that people copy to use them. */
#include "service/operation.h"
#include "service/triggers.h"
#include "store/page_ticks.h"

#define SECRET_STAND_IN "TOKEN"

/* A parameter is "@" and its name. */
static const struct {
    const char *name, *title, *language, *text;
} SNIPPETS[] = {
    {"cron", "A crontab line for another host", "text", "* * * * * curl -fsS -o /dev/null @cron\n"},
    {"pixel", "An image for any page", "html",
     "<img src=\"@pixel\" width=\"1\" height=\"1\" alt=\"\" style=\"position:absolute\">\n"},
    {"php_request", "PHP that calls the URL without waiting", "php",
     "register_shutdown_function(function () {\n"
     "    $socket = @stream_socket_client(@socket, $code, $reason, 1);\n"
     "    if ($socket) {\n"
     "        @fwrite($socket, 'GET ' . @path . \" HTTP/1.0\\r\\nHost: \" . @host . "
     "\"\\r\\n\\r\\n\");\n"
     "        fclose($socket);\n"
     "    }\n"
     "});\n"},
    {"php_tick", "PHP that starts a detached tick", "php",
     "register_shutdown_function(function () {\n"
     "    $tick = [@program, 'tick', '--page', '--detach', '--store', @store];\n"
     "    exec(implode(' ', array_map('escapeshellarg', $tick)) . ' >/dev/null &');\n"
     "});\n"},
};

static json_t *php_text(const char *text)
{
    g_autoptr(GString) quoted = g_string_new(text);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "'", "\\'", 0);
    return json_text(g_string_append_c(g_string_prepend_c(quoted, '\''), '\'')->str);
}

static json_t *crontab_word(const char *text)
{
    g_autofree char *quoted = g_shell_quote(text);
    g_autoptr(GString) word = g_string_new(quoted);
    g_string_replace(word, "%", "\\%", 0);
    return json_text(word->str);
}

static void add_address(json_t *parameters, const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (!uri)
        return;
    bool is_tls = g_str_equal(g_uri_get_scheme(uri), "https");
    const char *name = g_uri_get_host(uri);
    int usual_port = is_tls ? 443 : 80, port = g_uri_get_port(uri);
    g_autofree char *host = g_strdup_printf(strchr(name, ':') ? "[%s]" : "%s", name);
    g_autofree char *authority = g_strdup_printf("%s:%d", host, port < 0 ? usual_port : port);
    g_autofree char *socket = g_strconcat(is_tls ? "tls://" : "tcp://", authority, NULL);
    json_object_set_new(parameters, "socket", php_text(socket));
    json_object_set_new(parameters, "host", php_text(port < 0 ? host : authority));
    json_object_set_new(parameters, "path", php_text(g_uri_get_path(uri)));
}

static json_t *parameters_of(const Service *service, const char *url, const char *pixel_url)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *pixel = g_markup_escape_text(pixel_url, -1);
    bool is_there = program && g_file_test(program, G_FILE_TEST_IS_EXECUTABLE);
    /* The label of a store on a server leaves out its password. */
    json_t *parameters =
        json_pack("{so so so so}", "cron", crontab_word(url), "pixel", json_text(pixel), "program",
                  php_text(is_there ? program : "duly"), "store",
                  php_text(service->inode ? service->location : service->label));
    add_address(parameters, url);
    return parameters;
}

static json_t *fill(const char *text, const json_t *parameters)
{
    g_autoptr(GString) filled = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        size_t length = *at == '@' ? strspn(at + 1, G_CSET_a_2_z) : 0;
        const char *value = json_string_value(json_object_getn(parameters, at + 1, length));
        g_string_append_len(filled, value ? value : at, value ? -1 : 1);
        at += value ? length : 0;
    }
    return json_string(filled->str);
}

json_t *triggers_view(const Request *request, const char *secret)
{
    g_autofree char *base = request_public_url(request);
    g_autofree char *url = g_strconcat(base, TRIGGER_TICK_PATH, secret, NULL);
    g_autofree char *pixel_url = g_strconcat(base, TRIGGER_PIXEL_PATH, NULL);
    g_autoptr(json_t) parameters = parameters_of(request->service, url, pixel_url);
    json_t *snippets = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(SNIPPETS); i++)
        json_array_append_new(snippets,
                              json_pack("{ss ss ss so}", "name", SNIPPETS[i].name, "title",
                                        SNIPPETS[i].title, "language", SNIPPETS[i].language, "text",
                                        fill(SNIPPETS[i].text, parameters)));
    const Settings *settings = &request->turn->catalog->settings;
    return json_pack("{sb so so sb so so}", "enabled", settings->app_interval_us != INTERVAL_OFF,
                     "url", json_text(url), "pixel_url", json_text(pixel_url), "pixel_enabled",
                     settings->trigger_pixel, "last_tick_at",
                     json_time(store_page_ticks_read(request->turn->db).ticked_at), "snippets",
                     snippets);
}

json_t *triggers_show(const Request *request, GError **error G_GNUC_UNUSED)
{
    return triggers_view(request, SECRET_STAND_IN);
}
