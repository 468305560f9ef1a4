/* Sends mail in the way that the settings choose: to `mail.url`, or else through sendmail. */
#pragma once

#include "model/mail_settings.h"
#include "notify/message.h"
#include "notify/sending.h"

#define MESSAGE_NO_MAIL "mail cannot be sent: mail.url is not set, and this host has no sendmail"

/* Gives a secret's value, to be freed. */
typedef struct {
    char *(*open)(void *context, const char *name, GError **error);
    void *context;
} SecretSource;

typedef struct Mailer Mailer;

/* Connects to nothing yet. */
Mailer *mailer_new(const MailSettings *settings, const SecretSource *secrets, GError **error);
void mailer_free(Mailer *mailer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mailer, mailer_free)

/* A message without `from` is from `mail.from`. Sets `error` unless it is FATE_SENT. */
Fate mailer_send(Mailer *mailer, const Message *message, const Patience *patience, GError **error);
