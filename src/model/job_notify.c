/* The `notify` key. It is checked and kept in the definition. */
#include "model/job_keys.h"

#include <string.h>

#define MAX_LINE_LENGTH 4096
#define MAX_FAILURES 1000000

static const char *const WHENS[] = {"never", "failure", "output", "always", NULL};

/* An address may be a local account's name, as in cron's MAILTO, but never a mailer's option. */
static json_t *read_addresses(const Part *part)
{
    json_t *text = part_to_line(part, MAX_LINE_LENGTH);
    g_auto(GStrv) addresses = g_strsplit(text ? json_string_value(text) : "", ",", -1);
    for (char **address = addresses; *address; address++)
        if (*g_strstrip(*address) == '-')
            part_fail(part, "\"%.60s\" is not an address", *address);
    return text;
}

/* Its canonical form is one line, with commas between the addresses. */
static json_t *read_email(const Part *part)
{
    g_autoptr(json_t) list = part_list(part, read_addresses, JOB_MAX_ITEMS);
    if (!list)
        return NULL;
    g_autofree char *joined = g_strjoinv(", ", (char **)part_texts(part, list));
    if (strlen(joined) > MAX_LINE_LENGTH)
        return part_fail(part, "the addresses are longer than %d bytes", MAX_LINE_LENGTH);
    return json_string_nocheck(joined);
}

static bool is_web_address(const char *text)
{
    g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_ENCODED, NULL);
    return uri && g_uri_get_host(uri) && *g_uri_get_host(uri) &&
           (g_str_equal(g_uri_get_scheme(uri), "http") ||
            g_str_equal(g_uri_get_scheme(uri), "https"));
}

static json_t *read_webhook(const Part *part)
{
    json_t *url = part_to_line(part, MAX_LINE_LENGTH);
    if (url && !is_web_address(json_string_value(url)))
        part_expected(part, "an http or https URL");
    return url;
}

const Key NOTIFY_KEYS[] = {
    {"when", read_choice, "Which runs are reported", .choices = WHENS},
    {"email", read_email, "Addresses to write to"},
    {"webhook", read_webhook, "A URL to post to"},
    {"after", read_integer, "How many failures in a row make a notice", .least = 1,
     .most = MAX_FAILURES},
    {NULL},
};
