#include "notify/mailer.h"

#include "base/mask.h"
#include "notify/sendmail.h"
#include "notify/smtp.h"

#include <string.h>

struct Mailer {
    Smtp *smtp;    /* or NULL */
    char *program; /* without one */
    Address *from;
    bool is_from_chosen;
    Mask *mask;
};

static Address *default_sender(void)
{
    g_autofree char *text = g_strdup_printf("Duly <%s@%s>", g_get_user_name(), g_get_host_name());
    Address *address = address_parse(text, NULL);
    return address ? address : address_parse("Duly <duly@localhost>", NULL);
}

static bool use_server(Mailer *mailer, const char *url, const SecretSource *secrets, GError **error)
{
    g_autoptr(MailServer) server = mail_server_parse(url, error);
    if (!server)
        return false;
    g_autofree char *password =
        server->user ? secrets->open(secrets->context, MAIL_PASSWORD_SECRET, error) : g_strdup("");
    if (!password)
        return false;
    mask_add(mailer->mask, password);
    mailer->smtp = smtp_new(server, password, error);
    return mailer->smtp;
}

static bool use_sendmail(Mailer *mailer, GError **error)
{
    mailer->program = sendmail_find();
    return mailer->program || error_set(error, DULY_ERROR_CONFLICT, MESSAGE_NO_MAIL);
}

Mailer *mailer_new(const MailSettings *settings, const SecretSource *secrets, GError **error)
{
    g_autoptr(Mailer) mailer = g_new0(Mailer, 1);
    mailer->mask = mask_new();
    mailer->from = address_parse(settings->from, NULL);
    mailer->is_from_chosen = mailer->from;
    if (!mailer->from)
        mailer->from = default_sender();
    bool is_ready = *settings->url ? use_server(mailer, settings->url, secrets, error)
                                   : use_sendmail(mailer, error);
    return is_ready ? g_steal_pointer(&mailer) : NULL;
}

void mailer_free(Mailer *mailer)
{
    g_clear_pointer(&mailer->smtp, smtp_free);
    g_free(mailer->program);
    address_free(mailer->from);
    mask_free(mailer->mask);
    g_free(mailer);
}

/* Headers and servers know no local accounts, so a bare name gets the domain of the other address.
 */
static Address *qualify(const Address *address, const Address *other)
{
    const char *domain = strchr(other->mailbox, '@');
    Address full = {
        g_strdup(address->name),
        address_has_domain(address)
            ? g_strdup(address->mailbox)
            : g_strconcat(address->mailbox, "@", domain ? domain + 1 : g_get_host_name(), NULL)};
    return g_memdup2(&full, sizeof full);
}

static Fate send_to_server(Mailer *mailer, const Message *message, const GString *wire,
                           const Patience *patience, GError **error)
{
    g_autoptr(GError) failure = NULL;
    Fate fate = smtp_send(mailer->smtp, message->from->mailbox, message->to->mailbox, wire,
                          patience, &failure);
    if (failure) {
        g_autofree char *masked = mask_text(mailer->mask, failure->message);
        error_set(error, failure->code, "%s", masked);
    }
    return fate;
}

Fate mailer_send(Mailer *mailer, const Message *message, const Patience *patience, GError **error)
{
    g_autoptr(Address) from = qualify(message->from ? message->from : mailer->from, mailer->from);
    g_autoptr(Address) to = qualify(message->to, from);
    Message whole = *message;
    whole.from = from;
    whole.to = to;
    g_autoptr(GString) wire = message_format(&whole);
    if (mailer->smtp)
        return send_to_server(mailer, &whole, wire, patience, error);
    const char *sender = message->from || mailer->is_from_chosen ? from->mailbox : NULL;
    return sendmail_send(mailer->program, sender, message->to->mailbox, wire, patience, error);
}
