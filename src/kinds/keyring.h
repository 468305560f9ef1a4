/* The key that seals secrets. It is a file outside the store, so that a copy of the store gives
 * none of them away. A sealed secret is {"sealed": TEXT, "key": the key's fingerprint}. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <sys/types.h>

#define SECRET_MAX_BYTES (64 * 1024)
#define KEY_FILE_VARIABLE "DULY_SECRET_KEY_FILE"

typedef struct Keyring Keyring;

/* For the file that KEY_FILE_VARIABLE names, or else the one in `folder`. If root makes the latter,
 * it is given to `owner`, unless that is -1. Nothing is read or loaded yet. */
Keyring *keyring_new(const char *folder, uid_t owner);

/* For the same file, and for another thread. Any thread may call this. */
Keyring *keyring_copy(const Keyring *keyring);

void keyring_free(Keyring *keyring);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Keyring, keyring_free)

/* Whether it has the key with this fingerprint. While it has not, each call reads the file again.
 */
bool keyring_has(Keyring *keyring, const char *fingerprint, GError **error);

/* `fingerprint` is that of the store's other secrets, or NULL: then any key will do, and one is
 * made if there is none. */
json_t *keyring_seal(Keyring *keyring, const char *fingerprint, const char *name, const char *value,
                     GError **error);

char *keyring_open(Keyring *keyring, const char *name, const json_t *sealed, GError **error);
