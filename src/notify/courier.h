/* One round of sending notices. No transaction is open while it waits for a server. */
#pragma once

#include "notify/letter.h"
#include "notify/mailer.h"

typedef struct Courier Courier;

/* Borrows `scheduler`. Each message gets OUTBOX_SEND_US, whatever `patience` says. */
Courier *courier_new(const Scheduler *scheduler, const SecretSource *secrets,
                     const Patience *patience);
void courier_free(Courier *courier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Courier, courier_free)

/* Tries the next notice that is due. False if there is none, or with an error if the store fails.
 * Once the mail server has been found down, the round's other mail is put off without a try. */
bool courier_send_next(Courier *courier, GError **error);

/* Sends a letter at once, past the outbox. `identity` is as in a Message. */
Fate courier_deliver(Courier *courier, const Addressee *to, const Letter *letter, DulyTime date,
                     const char *identity, GError **error);
