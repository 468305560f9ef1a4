/* Mail addresses as people write them. */
#pragma once

#include "base/error.h"

#define ADDRESS_MAX_BYTES 254
#define ADDRESS_MAX_NAME_BYTES 256

typedef struct {
    char *name;    /* UTF-8 on one line, or NULL */
    char *mailbox; /* ASCII, and safe in a header, an envelope or a command's arguments */
} Address;

/* Reads `ops@example.org`, `Ops <ops@example.org>`, `"Doe, J." <j@example.org>` or, as cron's
 * MAILTO allows, the name of a local account. */
Address *address_parse(const char *text, GError **error);
void address_free(Address *address);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Address, address_free)

/* Text that address_parse reads back. */
char *address_format(const Address *address);

/* Reads any number of them, parted by commas or semicolons, into an array that owns them. */
GPtrArray *address_parse_list(const char *text, GError **error);

bool address_has_domain(const Address *address);
