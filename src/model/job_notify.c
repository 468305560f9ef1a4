/* The `notify` key. */
#include "base/address.h"
#include "base/text.h"
#include "model/job_keys.h"

#include <string.h>

#define MAX_LINE_LENGTH 4096
#define MAX_FAILURES 1000000

static const char *const WHENS[] = {"never", "failure", "output", "always", NULL};

static json_t *read_addresses(const Part *part)
{
    json_t *text = part_to_line(part, MAX_LINE_LENGTH);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) list = text ? address_parse_list(json_string_value(text), &error) : NULL;
    if (text && !list)
        part_fail(part, "%s", error->message);
    return text;
}

/* Its canonical form is one line, with commas between the addresses. */
json_t *read_address_list(const Part *part)
{
    g_autoptr(json_t) list = part_list(part, read_addresses, JOB_MAX_ITEMS);
    if (!list)
        return NULL;
    g_autofree char *joined = g_strjoinv(", ", (char **)part_texts(part, list));
    if (strlen(joined) > MAX_LINE_LENGTH)
        return part_fail(part, "the addresses are longer than %d bytes", MAX_LINE_LENGTH);
    json_t *canonical = json_string_nocheck(joined);
    part_store_pointer(part, json_string_value(canonical));
    return canonical;
}

/* The job does not need this secret to run, so it is not among its `uses`. */
static const Key WEBHOOK_SECRET_KEYS[] = {
    {"secret", read_name, "The secret whose value is the URL", .required = true},
    {NULL},
};

static json_t *read_webhook(const Part *part)
{
    json_t *url = json_is_object(part->value) ? part_mapping(part, WEBHOOK_SECRET_KEYS)
                                              : part_to_line(part, MAX_LINE_LENGTH);
    if (json_is_string(url) && !text_is_web_url(json_string_value(url)))
        part_expected(part, "an http or https URL");
    G_STRUCT_MEMBER(TextOrSecret, part->reading->job, part->key->offset) = text_or_secret(url);
    return url;
}

const Key NOTIFY_KEYS[] = {
    {"when", read_choice, "Which runs are reported", STORED_IN(notify.when), .choices = WHENS},
    {"email", read_address_list, "Addresses to write to", STORED_IN(notify.email)},
    {"webhook", read_webhook, "A URL to post JSON to", STORED_IN(notify.webhook),
     .shape = SHAPE_TEXT_OR_SECRET},
    {"slack", read_webhook, "A URL that takes Slack's messages", STORED_IN(notify.slack),
     .shape = SHAPE_TEXT_OR_SECRET},
    {"after", read_integer, "How many failures in a row make a notice", STORED_IN(notify.after),
     .least = 1, .most = MAX_FAILURES},
    {NULL},
};
