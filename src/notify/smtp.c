#include "notify/smtp.h"

#include <string.h>
#include <sys/socket.h>

#define MAX_REPLY_BYTES 512

struct Smtp {
    Libcurl curl;
    CURL *handle;
    char *url;
    bool has_sent; /* the last message, so that its connection may be open */
    char complaint[CURL_ERROR_SIZE];
};

/* One message's conversation. */
typedef struct {
    const GString *wire;
    size_t handed_over;
    bool is_at_recipient;
    Fate fate; /* as the first bad reply since the last command has it */
    char reply[MAX_REPLY_BYTES];
} Exchange;

static size_t on_read(char *buffer, size_t size, size_t count, void *context)
{
    Exchange *exchange = context;
    size_t part = MIN(size * count, exchange->wire->len - exchange->handed_over);
    memcpy(buffer, exchange->wire->str + exchange->handed_over, part);
    exchange->handed_over += part;
    return part;
}

/* 421 closes the connection and 530 asks for a login, at whichever step they come. */
static Fate fate_of_reply(const Exchange *exchange)
{
    const char *reply = exchange->reply;
    if (g_str_has_prefix(reply, "421") || g_str_has_prefix(reply, "530") ||
        (!exchange->is_at_recipient && exchange->handed_over == 0))
        return FATE_DOWN;
    if (*reply == '4')
        return FATE_DEFERRED;
    return exchange->is_at_recipient ? FATE_REFUSED : FATE_REJECTED;
}

/* libcurl's own result says neither which command failed nor in what words. */
static int on_line(CURL *handle G_GNUC_UNUSED, curl_infotype type, char *data, size_t size,
                   void *context)
{
    Exchange *exchange = context;
    if (!exchange || size < strlen("RCPT"))
        return 0;
    if (type == CURLINFO_HEADER_OUT && memcmp(data, "QUIT", 4) != 0) {
        exchange->is_at_recipient = memcmp(data, "RCPT", 4) == 0;
        *exchange->reply = '\0';
    } else if (type == CURLINFO_HEADER_IN && (*data == '4' || *data == '5') && !*exchange->reply) {
        g_snprintf(exchange->reply, sizeof exchange->reply, "%.*s", (int)size, data);
        exchange->fate = fate_of_reply(exchange);
    }
    return 0;
}

static void set_security(Smtp *smtp, const MailServer *server, const char *password)
{
    static const long uses[] = {[TLS_OFF] = CURLUSESSL_NONE,
                                [TLS_UNCHECKED] = CURLUSESSL_TRY,
                                [TLS_IF_OFFERED] = CURLUSESSL_TRY,
                                [TLS_REQUIRED] = CURLUSESSL_ALL};
    smtp->curl.curl_easy_setopt(smtp->handle, CURLOPT_USE_SSL, uses[server->tls]);
    if (server->tls == TLS_UNCHECKED) {
        smtp->curl.curl_easy_setopt(smtp->handle, CURLOPT_SSL_VERIFYPEER, 0L);
        smtp->curl.curl_easy_setopt(smtp->handle, CURLOPT_SSL_VERIFYHOST, 0L);
    }
    if (server->user) {
        smtp->curl.curl_easy_setopt(smtp->handle, CURLOPT_USERNAME, server->user);
        smtp->curl.curl_easy_setopt(smtp->handle, CURLOPT_PASSWORD, password);
    }
}

Smtp *smtp_new(const MailServer *server, const char *password, GError **error)
{
    Libcurl curl;
    if (!libcurl_load(&curl, error))
        return NULL;
    Smtp *smtp = g_new0(Smtp, 1);
    *smtp = (Smtp){curl, sending_new_handle(&curl, "smtp,smtps"), g_strdup(server->url)};
    /* The path is the name for EHLO. Without one, libcurl cuts the host's at its first dot. */
    g_autofree char *url = g_strconcat(
        server->url, "/", server->own_name ? server->own_name : g_get_host_name(), NULL);
    curl.curl_easy_setopt(smtp->handle, CURLOPT_URL, url);
    curl.curl_easy_setopt(smtp->handle, CURLOPT_ERRORBUFFER, smtp->complaint);
    curl.curl_easy_setopt(smtp->handle, CURLOPT_UPLOAD, 1L);
    curl.curl_easy_setopt(smtp->handle, CURLOPT_READFUNCTION, on_read);
    curl.curl_easy_setopt(smtp->handle, CURLOPT_DEBUGFUNCTION, on_line);
    curl.curl_easy_setopt(smtp->handle, CURLOPT_VERBOSE, 1L);
    set_security(smtp, server, password);
    return smtp;
}

/* libcurl would wait minutes for the answer to its QUIT. */
void smtp_free(Smtp *smtp)
{
    curl_socket_t socket = CURL_SOCKET_BAD;
    smtp->curl.curl_easy_getinfo(smtp->handle, CURLINFO_ACTIVESOCKET, &socket);
    if (socket != CURL_SOCKET_BAD)
        shutdown(socket, SHUT_RD);
    smtp->curl.curl_easy_cleanup(smtp->handle);
    g_free(smtp->url);
    g_free(smtp);
}

static CURLcode converse(Smtp *smtp, const char *from, const char *to, Exchange *exchange)
{
    const Libcurl *curl = &smtp->curl;
    struct curl_slist recipients = {(char *)to};
    curl->curl_easy_setopt(smtp->handle, CURLOPT_MAIL_FROM, from);
    curl->curl_easy_setopt(smtp->handle, CURLOPT_MAIL_RCPT, &recipients);
    curl->curl_easy_setopt(smtp->handle, CURLOPT_READDATA, exchange);
    curl->curl_easy_setopt(smtp->handle, CURLOPT_DEBUGDATA, exchange);
    CURLcode code = curl->curl_easy_perform(smtp->handle);
    curl->curl_easy_setopt(smtp->handle, CURLOPT_DEBUGDATA, NULL);
    curl->curl_easy_setopt(smtp->handle, CURLOPT_NOPROGRESS, 1L);
    return code;
}

/* A server may end a connection between two messages, for its age or for their number. */
static bool was_stale(const Smtp *smtp, const Exchange *exchange, CURLcode code)
{
    long new_connections = 0;
    smtp->curl.curl_easy_getinfo(smtp->handle, CURLINFO_NUM_CONNECTS, &new_connections);
    bool was_turned_away = *exchange->reply ? exchange->fate == FATE_DOWN
                                            : code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR;
    return smtp->has_sent && new_connections == 0 && exchange->handed_over == 0 && was_turned_away;
}

Fate smtp_send(Smtp *smtp, const char *from, const char *to, const GString *wire,
               const Patience *patience, GError **error)
{
    Exchange exchange = {wire};
    patience_apply(patience, &smtp->curl, smtp->handle);
    CURLcode code = converse(smtp, from, to, &exchange);
    if (code != CURLE_OK && was_stale(smtp, &exchange, code)) {
        exchange = (Exchange){wire};
        code = converse(smtp, from, to, &exchange);
    }
    smtp->has_sent = code == CURLE_OK;
    if (code == CURLE_OK)
        return FATE_SENT;
    if (*exchange.reply) {
        error_set(error, DULY_ERROR_UNAVAILABLE, "%s answered", smtp->url);
        sending_quote(error, exchange.reply, strlen(exchange.reply));
        return exchange.fate;
    }
    error_set(error, DULY_ERROR_UNAVAILABLE, "%s: %s", smtp->url,
              *smtp->complaint ? smtp->complaint : smtp->curl.curl_easy_strerror(code));
    return exchange.handed_over == wire->len ? FATE_UNKNOWN : FATE_DOWN;
}
