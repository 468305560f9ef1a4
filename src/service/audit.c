/* Recording operations in the audit log, and reading it. */
#include "store/audit.h"
#include "base/mask.h"
#include "engine/audit.h"
#include "service/operation.h"

#include <string.h>

#define SHOWN_MAX_BYTES 300

/* With definitions, which can be large, a page ends once it has this much of them. */
#define PAGE_MAX_DEFINITION_BYTES (4 << 20)

/* Only these are recorded, so that a new operation's secrets stay out without anyone's care. */
static const char *const RECORDED_INPUTS[] = {"run",     "name",           "email", "role",
                                              "expires", "session_id",     "from",  "to",
                                              "dry_run", "reset_interval", NULL};

/* Any part of a URL but its server can be a secret. */
json_t *audit_view_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *scheme = NULL, *host = NULL;
    int port = -1;
    g_autofree char *shown = NULL;
    if (!strstr(text, "://"))
        shown = g_strndup(text, SHOWN_MAX_BYTES);
    else if (!strchr(text, '@') &&
             g_uri_split_network(text, G_URI_FLAGS_NONE, &scheme, &host, &port, NULL))
        shown = g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, host, port, "", NULL, NULL);
    return json_text(shown ? shown : "(a URL)");
}

void audit_note_request(const Request *request, const char *action, const json_t *result)
{
    json_t *details = json_object();
    for (const char *const *key = RECORDED_INPUTS; *key; key++) {
        json_t *value = json_object_get(request->input, *key);
        if (json_is_string(value))
            json_object_set_new(details, *key, audit_view_text(json_string_value(value)));
        else if (json_is_integer(value) || json_is_true(value))
            json_object_set(details, *key, value);
    }
    const json_t *run = json_array_size(result) == 1 ? json_array_get(result, 0) : result;
    const char *job = json_member_text(run, "job");
    if (json_object_get(run, "due_at"))
        json_object_set(details, "run", json_object_get(run, "id"));
    audit_note(request->turn, action, job ? job : json_member_text(request->input, "job"), details);
}

static json_t *view_entry(const AuditEntry *entry)
{
    return json_pack("{sI so so so so so so so}", "id", (json_int_t)entry->id, "at",
                     json_time_precise(entry->made_at), "actor", json_text(entry->actor), "via",
                     json_text(entry->via), "origin", json_text(entry->origin), "action",
                     json_text(entry->action), "job", json_text(entry->job), "details",
                     entry->details ? json_loads(entry->details, 0, NULL) : json_object());
}

/* Returns the definition's size. */
static size_t add_definition(Db *db, json_t *view, const char *key, int64_t id)
{
    g_autofree char *body = id ? store_definitions_find(db, id) : NULL;
    g_autoptr(json_t) definition = body ? json_loads(body, 0, NULL) : NULL;
    json_object_set_new(view, key, mask_url_passwords_in_json(definition));
    return body ? strlen(body) : 0;
}

static json_t *view_page(const Request *request, const GPtrArray *entries, bool is_full)
{
    json_t *views = json_array();
    const AuditEntry *entry = NULL;
    size_t size = 0;
    for (guint i = 0; i < entries->len && size < PAGE_MAX_DEFINITION_BYTES; i++) {
        entry = entries->pdata[i];
        json_t *view = view_entry(entry);
        if (json_member_is_true(request->input, "definitions")) {
            size += add_definition(request->turn->db, view, "before", entry->before_id);
            size += add_definition(request->turn->db, view, "after", entry->after_id);
        }
        json_array_append_new(views, view);
    }
    bool has_more = entry && (is_full || json_array_size(views) < entries->len);
    return json_pack("{so so}", "items", views, "next",
                     has_more ? json_integer(entry->id) : json_null());
}

json_t *audit_list(const Request *request, GError **error)
{
    int64_t after = json_member_integer(request->input, "after");
    AuditFilter filter = {.job = json_member_text(request->input, "job"),
                          .actor = json_member_text(request->input, "actor"),
                          .to = DULY_NEVER,
                          .below_id = after ? after : INT64_MAX,
                          .limit = request_page_size(request),
                          .only_changes = json_member_is_true(request->input, "changes")};
    const Zone *zone = request_chosen_zone(request, request_zone(request), error);
    if (!zone || !request_time(request, "from", zone, false, &filter.from, error) ||
        !request_time(request, "to", zone, true, &filter.to, error))
        return NULL;
    g_autoptr(GPtrArray) entries = store_audit_list(request->turn->db, &filter);
    return view_page(request, entries, entries->len == filter.limit);
}
