/* libsodium, loaded on first use. */
#pragma once

#include "base/library.h"

#include <sodium.h>

/* clang-format off */
#define SODIUM_FUNCTIONS(X)                                                                        \
    X(crypto_aead_xchacha20poly1305_ietf_decrypt) X(crypto_aead_xchacha20poly1305_ietf_encrypt)    \
    X(crypto_pwhash_argon2id_str) X(crypto_pwhash_argon2id_str_verify) X(randombytes_buf)          \
    X(sodium_init)
/* clang-format on */

typedef struct {
    SODIUM_FUNCTIONS(LIBRARY_MEMBER)
} Sodium;

bool libsodium_load(Sodium *sodium, GError **error);
