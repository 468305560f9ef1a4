#include "kinds/keyring.h"

#include "base/path.h"
#include "kinds/sodium.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define KEY_FILE_NAME "secret.key"
#define KEY_BYTES crypto_aead_xchacha20poly1305_ietf_KEYBYTES
#define NONCE_BYTES crypto_aead_xchacha20poly1305_ietf_NPUBBYTES
#define TAG_BYTES crypto_aead_xchacha20poly1305_ietf_ABYTES
#define FINGERPRINT_DIGITS 16

struct Keyring {
    char *path;
    bool is_chosen; /* by the operator, rather than in a folder that the store's owner controls */
    uid_t owner;
    Sodium sodium;
    bool has_sodium;
    guchar key[KEY_BYTES];
    char *fingerprint; /* NULL until a key has been read */
};

Keyring *keyring_new(const char *folder, uid_t owner)
{
    const char *chosen = g_getenv(KEY_FILE_VARIABLE);
    Keyring *keyring = g_new0(Keyring, 1);
    keyring->is_chosen = chosen && *chosen;
    keyring->path =
        keyring->is_chosen ? path_absolute(chosen) : g_build_filename(folder, KEY_FILE_NAME, NULL);
    keyring->owner = keyring->is_chosen || geteuid() != 0 ? (uid_t)-1 : owner;
    return keyring;
}

Keyring *keyring_copy(const Keyring *keyring)
{
    Keyring copy = {g_strdup(keyring->path), keyring->is_chosen, keyring->owner};
    return g_memdup2(&copy, sizeof copy);
}

void keyring_free(Keyring *keyring)
{
    explicit_bzero(keyring->key, KEY_BYTES);
    g_free(keyring->path);
    g_free(keyring->fingerprint);
    g_free(keyring);
}

static bool load_sodium(Keyring *keyring, GError **error)
{
    if (!keyring->has_sodium)
        keyring->has_sodium = libsodium_load(&keyring->sodium, error);
    return keyring->has_sodium;
}

static bool take_key(Keyring *keyring, char *text, GError **error)
{
    gsize size = 0;
    if (strlen(text) > 1)
        g_base64_decode_inplace(text, &size);
    if (size != KEY_BYTES)
        return error_set(error, DULY_ERROR_CONFLICT, "%s is not a key: expected %d bytes in base64",
                         keyring->path, KEY_BYTES);
    memcpy(keyring->key, text, KEY_BYTES);
    g_free(keyring->fingerprint);
    keyring->fingerprint =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, keyring->key, KEY_BYTES, "fingerprint", -1);
    keyring->fingerprint[FINGERPRINT_DIGITS] = '\0';
    return true;
}

/* DULY_ERROR_NOT_FOUND if there is no file. */
static bool read_key(Keyring *keyring, GError **error)
{
    int fd = open(keyring->path,
                  O_RDONLY | O_CLOEXEC | O_NONBLOCK | (keyring->is_chosen ? 0 : O_NOFOLLOW));
    if (fd < 0 && errno == ENOENT)
        return error_set(error, DULY_ERROR_NOT_FOUND, "there is no key at %s", keyring->path);
    char text[4 * KEY_BYTES] = "";
    bool done = fd >= 0 && read(fd, text, sizeof text - 1) >= 0
                    ? take_key(keyring, text, error)
                    : error_set_errno(error, "cannot read the key %s", keyring->path);
    if (fd >= 0)
        close(fd);
    explicit_bzero(text, sizeof text);
    return done;
}

static bool sync_folder(const Keyring *keyring)
{
    g_autofree char *folder = g_path_get_dirname(keyring->path);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = fd >= 0 && fsync(fd) == 0;
    if (fd >= 0)
        close(fd);
    return synced;
}

/* A link gives the file its name whole, and never replaces one that another process has made. */
static bool make_key(Keyring *keyring, GError **error)
{
    guchar key[KEY_BYTES];
    keyring->sodium.randombytes_buf(key, sizeof key);
    g_autofree char *text = g_base64_encode(key, sizeof key);
    g_autofree char *draft = g_strconcat(keyring->path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);
    bool made = (fd >= 0 && dprintf(fd, "%s\n", text) > 0 &&
                 fchown(fd, keyring->owner, (gid_t)-1) == 0 && fsync(fd) == 0 &&
                 (link(draft, keyring->path) == 0 || errno == EEXIST) && sync_folder(keyring)) ||
                error_set_errno(error, "cannot create the key %s", keyring->path);
    if (fd >= 0) {
        close(fd);
        unlink(draft);
    }
    return made;
}

bool keyring_has(Keyring *keyring, const char *fingerprint, GError **error)
{
    if (keyring->fingerprint && g_strcmp0(keyring->fingerprint, fingerprint) == 0)
        return true;
    return read_key(keyring, error) &&
           (g_strcmp0(keyring->fingerprint, fingerprint) == 0 ||
            error_set(error, DULY_ERROR_CONFLICT,
                      "%s is not the key that this store's secrets are sealed with",
                      keyring->path));
}

static bool read_or_make_key(Keyring *keyring, GError **error)
{
    bool is_missing = access(keyring->path, F_OK) != 0 && errno == ENOENT;
    return (!is_missing || make_key(keyring, error)) && read_key(keyring, error);
}

/* The name is authenticated too, so that one secret cannot be passed off as another. */
json_t *keyring_seal(Keyring *keyring, const char *fingerprint, const char *name, const char *value,
                     GError **error)
{
    if (!load_sodium(keyring, error) || !(fingerprint ? keyring_has(keyring, fingerprint, error)
                                                      : read_or_make_key(keyring, error)))
        return NULL;
    size_t length = strlen(value), size = NONCE_BYTES + length + TAG_BYTES;
    g_autofree guchar *box = g_malloc(size);
    keyring->sodium.randombytes_buf(box, NONCE_BYTES);
    keyring->sodium.crypto_aead_xchacha20poly1305_ietf_encrypt(
        box + NONCE_BYTES, NULL, (const guchar *)value, length, (const guchar *)name, strlen(name),
        NULL, box, keyring->key);
    g_autofree char *text = g_base64_encode(box, size);
    return json_pack("{ss ss}", "sealed", text, "key", keyring->fingerprint);
}

char *keyring_open(Keyring *keyring, const char *name, const json_t *sealed, GError **error)
{
    if (!load_sodium(keyring, error) ||
        !keyring_has(keyring, json_member_text(sealed, "key"), error))
        return NULL;
    const char *text = json_member_text(sealed, "sealed");
    gsize size = 0;
    g_autofree guchar *box = g_base64_decode(text ? text : "", &size);
    g_autofree guchar *value = g_malloc0(size + 1);
    if (size >= NONCE_BYTES + TAG_BYTES &&
        keyring->sodium.crypto_aead_xchacha20poly1305_ietf_decrypt(
            value, NULL, NULL, box + NONCE_BYTES, size - NONCE_BYTES, (const guchar *)name,
            strlen(name), box, keyring->key) == 0)
        return (char *)g_steal_pointer(&value);
    error_set(error, DULY_ERROR_CONFLICT, "it is damaged; set it again");
    return NULL;
}
