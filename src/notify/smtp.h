/* A connection to a mail server, made on first use and kept between messages. */
#pragma once

#include "model/mail_settings.h"
#include "notify/sending.h"

typedef struct Smtp Smtp;

Smtp *smtp_new(const MailServer *server, const char *password, GError **error);
void smtp_free(Smtp *smtp);

Fate smtp_send(Smtp *smtp, const char *from, const char *to, const GString *wire,
               const Patience *patience, GError **error);
