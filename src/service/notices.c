#include "service/notices.h"

#include "base/text.h"
#include "kinds/secrets.h"
#include "notify/courier.h"
#include "service/operation.h"

#define SHOWN_RECIPIENTS 100
#define SHOWN_JOBS 100
#define SHOWN_PROBLEMS 5

static json_t *view_recipient(const Recipient *recipient)
{
    g_autofree char *label = audience_label(recipient->channel, recipient->address);
    return json_pack("{so sI sI so so}", "to", json_text(label), "waiting",
                     (json_int_t)recipient->waiting, "held", (json_int_t)recipient->held, "error",
                     json_text(recipient->error), "next_try_at", json_time(recipient->send_at));
}

json_t *notices_view_outbox(Turn *turn)
{
    g_autoptr(GPtrArray) recipients = store_recipients_pending(turn->db);
    json_t *views = json_array();
    json_int_t waiting = 0, held = 0;
    for (guint i = 0; i < recipients->len; i++) {
        const Recipient *recipient = recipients->pdata[i];
        waiting += recipient->waiting;
        held += recipient->held;
        if (i < SHOWN_RECIPIENTS)
            json_array_append_new(views, view_recipient(recipient));
    }
    const char *way = *turn->catalog->settings.mail.url ? "smtp" : "sendmail";
    return json_pack("{ss? sI sI so}", "mail", audience_has_mail(turn) ? way : NULL, "waiting",
                     waiting, "held", held, "recipients", views);
}

void notices_find_problems(const json_t *outbox, json_t *problems)
{
    const json_t *recipients = json_object_get(outbox, "recipients");
    for (size_t i = 0; i < MIN(json_array_size(recipients), SHOWN_PROBLEMS); i++) {
        const json_t *view = json_array_get(recipients, i);
        int64_t count = json_member_integer(view, "waiting") + json_member_integer(view, "held");
        if (json_member_text(view, "error"))
            json_array_append_new(
                problems, json_sprintf("%" G_GINT64_FORMAT " notice%s cannot be sent to %s: %s",
                                       count, text_plural(count), json_member_text(view, "to"),
                                       json_member_text(view, "error")));
    }
}

static char *say_if_unheard(Turn *turn, const JobRecord *record, const Job *job,
                            void *context G_GNUC_UNUSED)
{
    if (g_str_equal(record->name, HOUSEKEEPING_JOB) || (job && job->notify.when == NOTIFY_NEVER))
        return NULL;
    g_autoptr(GPtrArray) audience = audience_of_job(turn, record->name, job);
    return audience->len == 0 ? g_strdup("unheard") : NULL;
}

Census notices_find_unheard_jobs(Turn *turn, int shown)
{
    return census_take(turn, MARK_SETTING, say_if_unheard, NULL, shown);
}

json_t *notify_show(const Request *request, GError **error G_GNUC_UNUSED)
{
    g_auto(Census) unheard = notices_find_unheard_jobs(request->turn, SHOWN_JOBS);
    json_t *view = notices_view_outbox(request->turn), *names = json_array();
    for (void *at = json_object_iter(unheard.first); at;
         at = json_object_iter_next(unheard.first, at))
        json_array_append_new(names, json_text(json_object_iter_key(at)));
    json_object_set_new(view, "unheard_jobs", names);
    json_object_set_new(view, "unheard_count", json_integer(unheard.count));
    return view;
}

json_t *notify_outbox(const Request *request, GError **error G_GNUC_UNUSED)
{
    return notices_view_outbox(request->turn);
}

static Letter *write_sample(Turn *turn)
{
    DulyTime due_at = time_whole_second(turn->now) - DULY_MINUTE;
    g_autoptr(json_t) facts =
        json_pack("{ss ss ss ss si ss so so so si si so}", "event", EVENT_FAILURE, "job", "backup",
                  "result", "failed", "message", "No space left on device", "run", 1204, "node",
                  "db1", "due_at", json_time(due_at), "started_at", json_time(due_at),
                  "finished_at", json_time(due_at + 42 * DULY_SECOND), "exit_code", 2, "failures",
                  1, "since", json_time(due_at));
    return letter_write(turn, facts);
}

static bool try_template(const Request *request, const char *part, Settings *settings,
                         GError **error)
{
    const char *text = json_member_text(request->input, part);
    g_autofree char *key = g_strconcat("mail.", part, NULL);
    return !text || settings_set(settings, setting_find(key, NULL), text, error);
}

json_t *notify_preview(const Request *request, GError **error)
{
    Settings settings = request->turn->catalog->settings;
    if (!try_template(request, "subject", &settings, error) ||
        !try_template(request, "body", &settings, error))
        return NULL;
    g_autoptr(Letter) letter = write_sample(request->turn);
    g_autofree char *subject = notice_template_fill(settings.mail.subject, letter->fields);
    g_autofree char *body = notice_template_fill(settings.mail.body, letter->fields);
    json_t *names = json_array();
    for (const char *const *name = NOTICE_FIELDS; *name; name++)
        json_array_append_new(names, json_string(*name));
    return json_pack("{so so so}", "subject", json_text(subject), "body", json_text(body),
                     "placeholders", names);
}

/* For an address that was wrong, and has been mended in the job. */
json_t *notify_discard(const Request *request, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) recipients = store_recipients_pending(request->turn->db);
    json_int_t count = 0;
    for (guint i = 0; i < recipients->len; i++) {
        const Recipient *recipient = recipients->pdata[i];
        if (recipient->error) {
            count += recipient->waiting + recipient->held;
            store_recipients_remove(request->turn->db, recipient->key);
        }
    }
    return json_pack("{sI}", "discarded", count);
}

static bool add_job(const Request *request, GPtrArray *audience, GError **error)
{
    g_autoptr(JobRecord) record = request_job(request, error);
    g_autoptr(Job) job = record ? turn_parse_job(request->turn, record, error) : NULL;
    if (!job)
        return false;
    if (job->notify.when == NOTIFY_NEVER)
        return error_set(error, DULY_ERROR_CONFLICT, "%s tells nobody (notify.when is never)",
                         job->name);
    g_ptr_array_extend_and_steal(audience, audience_of_job(request->turn, job->name, job));
    return true;
}

static bool add_mail(Turn *turn, GPtrArray *audience, const char *addresses, GError **error)
{
    g_autoptr(GPtrArray) list = address_parse_list(addresses, error);
    audience_add_mail(turn, audience, addresses);
    return list &&
           (audience_has_mail(turn) || error_set(error, DULY_ERROR_CONFLICT, MESSAGE_NO_MAIL));
}

static bool add_hook(const Request *request, GPtrArray *audience, NoticeChannel channel,
                     GError **error)
{
    const char *url = json_member_text(request->input, CHANNEL_NAMES[channel]);
    if (url && !text_is_web_url(url))
        return error_set(error, DULY_ERROR_INVALID, "a webhook is an http or https URL");
    if (url)
        audience_add(audience, channel, url);
    return true;
}

/* With nobody named, it is those who hear of a job whose owner has no address. */
static GPtrArray *choose_audience(const Request *request, GError **error)
{
    Turn *turn = request->turn;
    g_autoptr(GPtrArray) audience = audience_new();
    const char *job = json_member_text(request->input, "job");
    const char *email = json_member_text(request->input, "email");
    if ((job && !add_job(request, audience, error)) ||
        (email && !add_mail(turn, audience, email, error)) ||
        !add_hook(request, audience, CHANNEL_WEBHOOK, error) ||
        !add_hook(request, audience, CHANNEL_SLACK, error))
        return NULL;
    if (!job && !email && audience->len == 0)
        audience_add_owner(turn, audience, request->identity->name);
    if (audience->len > 0)
        return g_steal_pointer(&audience);
    error_set(error, DULY_ERROR_CONFLICT, "a notice would reach nobody: %s",
              audience_has_mail(turn) ? "set mail.to, or give the job an owner's address"
                                      : MESSAGE_NO_MAIL);
    return NULL;
}

static json_t *deliver_to_all(const Service *service, const GPtrArray *audience,
                              const Letter *letter, DulyTime now)
{
    g_autoptr(Keyring) keyring = keyring_new(service->home->folder, service->home->store_owner);
    StoredSecrets secrets = {keyring, service->scheduler.catalog};
    SecretSource source = secrets_source(&secrets);
    g_autoptr(Courier) courier = courier_new(&service->scheduler, &source, &(Patience){0});
    json_t *results = json_array();
    for (guint i = 0; i < audience->len; i++) {
        const Addressee *to = audience->pdata[i];
        g_autofree char *identity = g_uuid_string_random();
        g_autofree char *label = audience_label(to->channel, to->address);
        g_autoptr(GError) failure = NULL;
        courier_deliver(courier, to, letter, now, identity, &failure);
        json_array_append_new(results,
                              json_pack("{so sb so}", "to", json_text(label), "sent", !failure,
                                        "error", json_text(failure ? failure->message : NULL)));
    }
    return results;
}

json_t *notify_test(const Request *request, GError **error)
{
    g_autoptr(GPtrArray) audience = choose_audience(request, error);
    if (!audience)
        return NULL;
    g_autoptr(json_t) facts =
        json_pack("{ss ss* ss}", "event", EVENT_TEST, "job",
                  json_member_text(request->input, "job"), "message", "Notices reach you");
    g_autoptr(Letter) letter = letter_write(request->turn, facts);
    audit_note_request(request, "notify.test", NULL);
    if (!turn_commit(request->turn, error))
        return NULL;
    return deliver_to_all(request->service, audience, letter, request->turn->now);
}
