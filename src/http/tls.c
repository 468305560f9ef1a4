#include "http/tls.h"

#include "base/library.h"

#include <event2/bufferevent_ssl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/stat.h>

/* clang-format off */
#define OPENSSL_FUNCTIONS(X)                                                                       \
    X(ERR_clear_error) X(ERR_peek_error) X(ERR_reason_error_string) X(SSL_CTX_check_private_key)   \
    X(SSL_CTX_ctrl) X(SSL_CTX_free) X(SSL_CTX_new) X(SSL_CTX_set_default_passwd_cb_userdata)       \
    X(SSL_CTX_use_PrivateKey_file) X(SSL_CTX_use_certificate_chain_file) X(SSL_new)                \
    X(TLS_server_method)
/* clang-format on */
#define BRIDGE_FUNCTIONS(X) X(bufferevent_openssl_socket_new)

struct Tls {
    struct {
        OPENSSL_FUNCTIONS(LIBRARY_MEMBER)
    } openssl;
    struct {
        BRIDGE_FUNCTIONS(LIBRARY_MEMBER)
    } bridge;
    const char *certificate_path, *key_path;
    SSL_CTX *context;
    struct timespec changed_at; /* the certificate's file, when it was read */
};

static bool refuse(Tls *tls, const char *path, GError **error)
{
    unsigned long code = tls->openssl.ERR_peek_error();
    const char *reason = ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code))
                                                : tls->openssl.ERR_reason_error_string(code);
    tls->openssl.ERR_clear_error();
    return error_set(error, DULY_ERROR_INVALID, "cannot use %s for TLS: %s", path,
                     reason ? reason : "it is not PEM");
}

static bool configure(Tls *tls, SSL_CTX *context, GError **error)
{
    /* Without a passphrase, OpenSSL would ask the terminal for that of a locked key. */
    tls->openssl.SSL_CTX_set_default_passwd_cb_userdata(context, "");
    tls->openssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_2_VERSION, NULL);
    if (tls->openssl.SSL_CTX_use_certificate_chain_file(context, tls->certificate_path) != 1)
        return refuse(tls, tls->certificate_path, error);
    return (tls->openssl.SSL_CTX_use_PrivateKey_file(context, tls->key_path, SSL_FILETYPE_PEM) ==
                1 &&
            tls->openssl.SSL_CTX_check_private_key(context) == 1) ||
           refuse(tls, tls->key_path, error);
}

/* After a failure, the files that were last read stay in use. */
static bool read_files_if_changed(Tls *tls, GError **error)
{
    struct stat file;
    if (stat(tls->certificate_path, &file) != 0)
        return error_set_errno(error, "cannot read %s", tls->certificate_path);
    if (file.st_ctim.tv_sec == tls->changed_at.tv_sec &&
        file.st_ctim.tv_nsec == tls->changed_at.tv_nsec && tls->context)
        return true;
    SSL_CTX *context = tls->openssl.SSL_CTX_new(tls->openssl.TLS_server_method());
    bool is_usable = context ? configure(tls, context, error) : refuse(tls, "OpenSSL", error);
    tls->openssl.SSL_CTX_free(is_usable ? tls->context : context);
    if (is_usable) {
        tls->context = context;
        tls->changed_at = file.st_ctim;
    }
    return is_usable;
}

Tls *tls_new(const char *certificate_path, const char *key_path, GError **error)
{
    static const char *const openssl_names[] = {OPENSSL_FUNCTIONS(LIBRARY_NAME) NULL};
    static const char *const bridge_names[] = {BRIDGE_FUNCTIONS(LIBRARY_NAME) NULL};
    Tls tls = {.certificate_path = certificate_path, .key_path = key_path};
    bool is_ready = library_load("libssl.so.3", openssl_names, &tls.openssl, error) &&
                    library_load("libevent_openssl-2.1.so.7", bridge_names, &tls.bridge, error) &&
                    read_files_if_changed(&tls, error);
    return is_ready ? g_memdup2(&tls, sizeof tls) : NULL;
}

void tls_free(Tls *tls)
{
    tls->openssl.SSL_CTX_free(tls->context);
    g_free(tls);
}

struct bufferevent *tls_new_stream(Tls *tls, struct event_base *loop)
{
    read_files_if_changed(tls, NULL);
    SSL *session = tls->openssl.SSL_new(tls->context);
    return session ? tls->bridge.bufferevent_openssl_socket_new(
                         loop, -1, session, BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE)
                   : NULL;
}
