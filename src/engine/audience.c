#include "engine/audience.h"

#include "base/address.h"
#include "store/accounts.h"

#include <string.h>

static void addressee_free(void *data)
{
    Addressee *addressee = data;
    g_free(addressee->address);
    g_free(addressee);
}

GPtrArray *audience_new(void)
{
    return g_ptr_array_new_with_free_func(addressee_free);
}

void audience_add(GPtrArray *audience, NoticeChannel channel, const char *address)
{
    for (guint i = 0; i < audience->len; i++) {
        const Addressee *other = audience->pdata[i];
        if (other->channel == channel && g_str_equal(other->address, address))
            return;
    }
    Addressee addressee = {channel, g_strdup(address)};
    g_ptr_array_add(audience, g_memdup2(&addressee, sizeof addressee));
}

static bool has_sendmail_for(const Turn *turn, const char *user)
{
    return turn->has_sendmail_for && turn->has_sendmail_for(user);
}

bool audience_has_mail(const Turn *turn)
{
    return *turn->catalog->settings.mail.url || has_sendmail_for(turn, NULL);
}

void audience_add_mail(Turn *turn, GPtrArray *audience, const char *addresses)
{
    g_autoptr(GPtrArray) list =
        addresses && audience_has_mail(turn) ? address_parse_list(addresses, NULL) : NULL;
    for (guint i = 0; list && i < list->len; i++) {
        g_autofree char *address = address_format(list->pdata[i]);
        audience_add(audience, CHANNEL_MAIL, address);
    }
}

static void add_hook(GPtrArray *audience, NoticeChannel channel, TextOrSecret url)
{
    g_autofree char *address =
        url.secret ? g_strconcat(ADDRESS_OF_SECRET, url.secret, NULL) : g_strdup(url.text);
    if (address)
        audience_add(audience, channel, address);
}

/* What nobody made, such as housekeeping, belongs to the account that runs it. */
static char *find_owner(Turn *turn, const char *name, const Job *job)
{
    if (job && job->owner)
        return g_strdup(job->owner);
    g_autoptr(JobRecord) record = store_jobs_find(turn->db, name);
    return g_strdup(record && record->creator ? record->creator : g_get_user_name());
}

void audience_add_owner(Turn *turn, GPtrArray *audience, const char *owner)
{
    const MailSettings *mail = &turn->catalog->settings.mail;
    g_autofree char *address =
        strchr(owner, '@') ? g_strdup(owner) : store_owner_email(turn->db, owner);
    audience_add_mail(turn, audience, address);
    if (audience->len == 0)
        audience_add_mail(turn, audience, mail->to);
    if (audience->len == 0 && !*mail->url && has_sendmail_for(turn, owner))
        audience_add_mail(turn, audience, owner);
}

GPtrArray *audience_of_job(Turn *turn, const char *name, const Job *job)
{
    GPtrArray *audience = audience_new();
    if (job) {
        audience_add_mail(turn, audience, job->notify.email);
        add_hook(audience, CHANNEL_WEBHOOK, job->notify.webhook);
        add_hook(audience, CHANNEL_SLACK, job->notify.slack);
    }
    if (audience->len == 0 && audience_has_mail(turn)) {
        g_autofree char *owner = find_owner(turn, name, job);
        audience_add_owner(turn, audience, owner);
    }
    return audience;
}

char *audience_label(NoticeChannel channel, const char *address)
{
    if (channel == CHANNEL_MAIL)
        return g_strdup(address);
    if (g_str_has_prefix(address, ADDRESS_OF_SECRET))
        return g_strdup_printf("the webhook in the secret %s", address + strlen(ADDRESS_OF_SECRET));
    g_autoptr(GUri) uri = g_uri_parse(address, G_URI_FLAGS_ENCODED, NULL);
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    return g_strdup_printf("the webhook at %s", host ? host : "an unreadable URL");
}
