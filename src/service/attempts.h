/* The limits on guessing passwords. They are counted in the store, so all nodes share them.
 *
 * An attempt counts against its account and against its client's address. From an address where the
 * account has logged in before, it counts only against that pair, which strangers elsewhere cannot
 * use up. Accounts that do not exist are treated like those that do. */
#pragma once

#include "engine/turn.h"

typedef struct {
    const char *email; /* as the store spells it */
    const char *address;
} Attempt;

/* Fails with DULY_ERROR_THROTTLED if a limit has been reached. */
bool attempt_is_allowed(const Turn *turn, const Attempt *attempt, GError **error);

/* Before the password is looked at, so that attempts in parallel count too. */
void attempt_count(Turn *turn, const Attempt *attempt);

/* Takes back the count of an attempt that had the right password. */
void attempt_refund(Turn *turn, const Attempt *attempt);

/* The account has logged in from this address. */
void attempt_trust_address(Turn *turn, const Attempt *attempt);

/* For an account that has a new password. */
void attempts_forgive(Turn *turn, const char *email);

/* Puts a failure in the audit log, unless there have been too many of late. `email` is NULL if no
 * account has it, since what was typed may then be a password. */
void attempt_note_failure(Turn *turn, const char *email);
