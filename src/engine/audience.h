/* Who hears of a job. */
#pragma once

#include "engine/turn.h"
#include "store/notices.h"

/* Starts an address that is the name of a secret, whose value is the URL. */
#define ADDRESS_OF_SECRET "secret:"

typedef struct {
    NoticeChannel channel;
    char *address;
} Addressee;

/* An empty array that owns its Addressee. */
GPtrArray *audience_new(void);
void audience_add(GPtrArray *audience, NoticeChannel channel, const char *address);

/* Adds each address of a list, if this host can send mail at all. */
void audience_add_mail(Turn *turn, GPtrArray *audience, const char *addresses);

/* Adds to an empty audience the owner, if that is an address or an account that has one; else
 * `mail.to`; else the owner as a local user. */
void audience_add_owner(Turn *turn, GPtrArray *audience, const char *owner);

/* Those whom this host can reach of the job's `email`, `webhook` and `slack`; with none of them its
 * owner. `job` is NULL where the definition cannot be used. */
GPtrArray *audience_of_job(Turn *turn, const char *name, const Job *job);

bool audience_has_mail(const Turn *turn);

/* An address, fit to be shown: the path of a webhook is its password. */
char *audience_label(NoticeChannel channel, const char *address);
