/* The host's own mailer. */
#pragma once

#include "notify/sending.h"

/* Names the program. It is the node's to choose, never the store's. */
#define SENDMAIL_VARIABLE "DULY_SENDMAIL"

/* The variable's program or, if it is not set, the usual one; NULL if that cannot be run. */
char *sendmail_find(void);

/* A SendmailCheck. */
bool sendmail_serves(const char *user);

/* `from` may be NULL, which leaves the envelope's sender to the program. */
Fate sendmail_send(const char *program, const char *from, const char *to, const GString *wire,
                   const Patience *patience, GError **error);
