#include "notify/courier.h"

#include "notify/webhook.h"

#include <string.h>

/* Slack cuts a message at 40,000 characters, and an escape takes up to five. */
#define SLACK_MAX_CHARACTERS 7000

struct Courier {
    const Scheduler *scheduler;
    SecretSource secrets;
    Patience patience;

    int64_t generation; /* of the settings that the two below belong to */
    Mailer *mailer;
    GError *mail_outage;
};

Courier *courier_new(const Scheduler *scheduler, const SecretSource *secrets,
                     const Patience *patience)
{
    Courier courier = {scheduler, *secrets, *patience};
    courier.patience.timeout_us = OUTBOX_SEND_US;
    return g_memdup2(&courier, sizeof courier);
}

static void forget_mailer(Courier *courier)
{
    g_clear_pointer(&courier->mailer, mailer_free);
    g_clear_error(&courier->mail_outage);
}

void courier_free(Courier *courier)
{
    forget_mailer(courier);
    g_free(courier);
}

static Fate send_mail(Courier *courier, const Message *message, GError **error)
{
    const Catalog *catalog = courier->scheduler->catalog;
    if (courier->generation != catalog->generation)
        forget_mailer(courier);
    courier->generation = catalog->generation;
    if (!courier->mailer && !courier->mail_outage)
        courier->mailer =
            mailer_new(&catalog->settings.mail, &courier->secrets, &courier->mail_outage);
    if (courier->mail_outage) {
        g_propagate_error(error, g_error_copy(courier->mail_outage));
        return FATE_DOWN;
    }
    GError *failure = NULL;
    Fate fate = mailer_send(courier->mailer, message, &courier->patience, &failure);
    if (fate == FATE_DOWN || fate == FATE_UNKNOWN)
        courier->mail_outage = g_error_copy(failure);
    if (failure)
        g_propagate_error(error, failure);
    return fate;
}

static json_t *slack_body(const Letter *letter)
{
    glong excess = g_utf8_strlen(letter->summary, -1) - SLACK_MAX_CHARACTERS;
    return webhook_slack_body(json_member_text(letter->fields, "headline"),
                              g_utf8_offset_to_pointer(letter->summary, MAX(excess, 0)),
                              json_member_text(letter->fields, "link"));
}

static json_t *plain_body(const Letter *letter, DulyTime date, const char *identity)
{
    json_t *body = json_pack("{ss so}", "id", identity, "at", json_time(date));
    json_object_update(body, letter->facts);
    return body;
}

static char *find_url(const Courier *courier, const char *address, GError **error)
{
    if (!g_str_has_prefix(address, ADDRESS_OF_SECRET))
        return g_strdup(address);
    return courier->secrets.open(courier->secrets.context, address + strlen(ADDRESS_OF_SECRET),
                                 error);
}

Fate courier_deliver(Courier *courier, const Addressee *to, const Letter *letter, DulyTime date,
                     const char *identity, GError **error)
{
    if (to->channel == CHANNEL_MAIL) {
        g_autoptr(Address) address = address_parse(to->address, error);
        Message message = {.to = address,
                           .subject = letter->subject,
                           .text = letter->body,
                           .date = date,
                           .identity = identity};
        return address ? send_mail(courier, &message, error) : FATE_REFUSED;
    }
    g_autofree char *url = find_url(courier, to->address, error);
    if (!url)
        return FATE_DOWN;
    g_autoptr(json_t) body = to->channel == CHANNEL_SLACK || webhook_is_slack(url)
                                 ? slack_body(letter)
                                 : plain_body(letter, date, identity);
    return webhook_post(url, body, &courier->patience, error);
}

static Dispatch *take(const Courier *courier, GError **error)
{
    g_auto(Turn) turn = {0};
    if (!turn_begin(&turn, courier->scheduler, DB_WRITE, error))
        return NULL;
    g_autoptr(Dispatch) dispatch = outbox_take(&turn);
    return turn_commit(&turn, error) ? g_steal_pointer(&dispatch) : NULL;
}

/* In a turn of its own, since a log may be long and writers should not wait for it. */
static Letter *write_letter(const Courier *courier, const Dispatch *dispatch, GError **error)
{
    g_auto(Turn) turn = {0};
    if (!turn_begin(&turn, courier->scheduler, DB_READ, error))
        return NULL;
    g_autoptr(Letter) letter = letter_write(&turn, dispatch->facts);
    return turn_commit(&turn, error) ? g_steal_pointer(&letter) : NULL;
}

static bool settle(const Courier *courier, const Dispatch *dispatch, Fate fate,
                   const GError *failure, GError **error)
{
    g_auto(Turn) turn = {0};
    if (!turn_begin(&turn, courier->scheduler, DB_WRITE, error))
        return false;
    g_autofree char *why = failure ? g_utf8_make_valid(failure->message, -1) : NULL;
    outbox_settle(&turn, dispatch, why, fate == FATE_REJECTED);
    return turn_commit(&turn, error);
}

bool courier_send_next(Courier *courier, GError **error)
{
    g_autoptr(Dispatch) dispatch = take(courier, error);
    g_autoptr(Letter) letter = dispatch ? write_letter(courier, dispatch, error) : NULL;
    if (!letter)
        return false;
    const Notice *notice = dispatch->notice;
    g_autofree char *identity =
        g_strdup_printf("%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, notice->created_at, notice->id);
    g_autoptr(GError) failure = NULL;
    Addressee to = {dispatch->recipient->channel, dispatch->recipient->address};
    Fate fate = courier_deliver(courier, &to, letter, notice->created_at, identity, &failure);
    return settle(courier, dispatch, fate, failure, error);
}
