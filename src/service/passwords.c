#include "service/passwords.h"

#include "kinds/sodium.h"

#include <string.h>
#include <unistd.h>

#define HASHING_PATIENCE_US (10 * DULY_SECOND)

bool password_check(const char *password, GError **error)
{
    return (strlen(password) <= PASSWORD_MAX_BYTES && g_utf8_validate(password, -1, NULL)) ||
           error_set(error, DULY_ERROR_INVALID, "a password is UTF-8 text of at most %d bytes",
                     PASSWORD_MAX_BYTES);
}

bool password_check_new(const char *password, GError **error)
{
    if (!password_check(password, error))
        return false;
    return g_utf8_strlen(password, -1) >= PASSWORD_MIN_CHARACTERS ||
           error_set(error, DULY_ERROR_INVALID, "a password needs at least %d characters",
                     PASSWORD_MIN_CHARACTERS);
}

typedef struct {
    const char *password;
    const char *known_hash; /* NULL to make `new_hash` instead */
    char new_hash[crypto_pwhash_argon2id_STRBYTES];
    bool matches;
} Hashing;

/* Keyboards differ in how they compose one and the same letter. */
static bool compute(const Sodium *sodium, Hashing *hashing, GError **error)
{
    g_autofree char *text = g_utf8_normalize(hashing->password, -1, G_NORMALIZE_NFKC);
    size_t size = strlen(text);
    int status =
        hashing->known_hash
            ? sodium->crypto_pwhash_argon2id_str_verify(hashing->known_hash, text, size)
            : sodium->crypto_pwhash_argon2id_str(hashing->new_hash, text, size,
                                                 crypto_pwhash_argon2id_OPSLIMIT_INTERACTIVE,
                                                 crypto_pwhash_argon2id_MEMLIMIT_INTERACTIVE);
    explicit_bzero(text, size);
    hashing->matches = hashing->known_hash && status == 0;
    return hashing->known_hash || status == 0 ||
           error_set(error, DULY_ERROR_UNAVAILABLE, "there is no memory to hash a password");
}

static bool hash_between_turns(const Request *request, Hashing *hashing, GError **error)
{
    Sodium sodium;
    if (!turn_commit(request->turn, error) || !libsodium_load(&sodium, error))
        return false;
    int lock = home_take_lock(request->service->home, "hashing", HASHING_PATIENCE_US, error);
    if (lock < 0)
        return false;
    bool computed = compute(&sodium, hashing, error);
    close(lock);
    return computed && request_begin_writing(request, error);
}

char *password_hash(const Request *request, const char *password, GError **error)
{
    Hashing hashing = {password};
    return hash_between_turns(request, &hashing, error) ? g_strdup(hashing.new_hash) : NULL;
}

bool password_verify(const Request *request, const char *password, const char *hash, bool *matches,
                     GError **error)
{
    Hashing hashing = {password, hash};
    bool done = hash_between_turns(request, &hashing, error);
    *matches = hashing.matches;
    return done;
}
