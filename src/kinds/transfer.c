#include "kinds/transfer.h"

#include "base/curl.h"
#include "kinds/known_hosts.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUFFER_BYTES (256L * 1024)
#define TIDYING_SECONDS 3L
#define MAX_KNOWN_HOSTS_BYTES (64 << 20)
#define RSA_ADVICE                                                                                 \
    ". With libssh2 before 1.11, RSA keys fail on servers that have given up SHA-1; Ed25519 and "  \
    "ECDSA keys work"

/* One handle, so that the requests of a transfer share a connection. */
typedef struct {
    Task *task;
    Libcurl curl;
    CURL *handle;
    char *url;   /* as libcurl spells it */
    char *shown; /* as messages do */
    bool is_sftp, is_http;
    FILE *known_hosts; /* in memory, with this server's lines */
    char detail[CURL_ERROR_SIZE];
} Link;

#define SET(link, option, value) (link)->curl.curl_easy_setopt((link)->handle, option, value)

static void link_clear(Link *link)
{
    if (link->handle)
        link->curl.curl_easy_cleanup(link->handle);
    if (link->known_hosts)
        (void)fclose(link->known_hosts);
    g_free(link->url);
    g_free(link->shown);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Link, link_clear)

char *transfer_describe(const char *url)
{
    g_autoptr(GRegex) private = g_regex_new("(?<=://)[^/?#]*@|[?#].*", 0, 0, NULL);
    return g_regex_replace_literal(private, url, -1, 0, "", 0, NULL);
}

/* NOLINTNEXTLINE(bugprone-easily-swappable-parameters): libcurl's signature */
static int check_stop(void *task, curl_off_t to_get G_GNUC_UNUSED, curl_off_t got G_GNUC_UNUSED,
                      curl_off_t to_send G_GNUC_UNUSED, curl_off_t sent G_GNUC_UNUSED)
{
    return task_is_stopped(task);
}

static size_t discard(const char *data G_GNUC_UNUSED, size_t size, size_t count,
                      void *context G_GNUC_UNUSED)
{
    return size * count;
}

static bool set_file(Link *link, CURLoption option, const char *written, GError **error)
{
    if (!written)
        return true;
    g_autofree char *path = task_path(link->task, written, error);
    if (!path)
        return false;
    if (access(path, R_OK) != 0)
        return error_set_errno(error, "cannot read %s", path);
    SET(link, option, path);
    return true;
}

static bool set_known_hosts(Link *link, const char *written, GError **error)
{
    g_autofree char *path = task_path(link->task, written, error), *text = NULL, *host = NULL;
    struct stat file;
    if (!path)
        return false;
    if (stat(path, &file) != 0)
        return error_set_errno(error, "cannot read %s", path);
    if (!S_ISREG(file.st_mode) || file.st_size > MAX_KNOWN_HOSTS_BYTES)
        return error_set(error, DULY_ERROR_INVALID, "%s is not a file of at most 64 MiB", path);
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return error_set_errno(error, "cannot read %s", path);
    int port = -1;
    g_uri_split_network(link->url, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL, &host,
                        &port, NULL);
    g_autofree char *lines = known_hosts_select(text, host ? host : "", port);
    link->known_hosts = fdopen(memfd_create("known_hosts", MFD_CLOEXEC), "w");
    if (!link->known_hosts || fputs(lines, link->known_hosts) < 0 || fflush(link->known_hosts) != 0)
        return error_set_errno(error, "cannot hold the keys of %s", path);
    g_autofree char *name = g_strdup_printf("/proc/self/fd/%d", fileno(link->known_hosts));
    SET(link, CURLOPT_SSH_KNOWNHOSTS, name);
    return true;
}

/* libcurl trusts any host unless it has a fingerprint or a file, so it always gets one. */
static bool set_ssh(Link *link, const Remote *remote, GError **error)
{
    SET(link, CURLOPT_SSH_AUTH_TYPES,
        (long)(remote->key_file ? CURLSSH_AUTH_PUBLICKEY
                                : CURLSSH_AUTH_PASSWORD | CURLSSH_AUTH_KEYBOARD));
    if (!set_file(link, CURLOPT_SSH_PRIVATE_KEYFILE, remote->key_file, error))
        return false;
    if (remote->host_key)
        return SET(link, CURLOPT_SSH_HOST_PUBLIC_KEY_SHA256,
                   remote->host_key + strlen("SHA256:")) == CURLE_OK ||
               error_set(error, DULY_ERROR_INVALID, "this libcurl cannot check a `host_key`");
    if (set_known_hosts(link, remote->known_hosts ? remote->known_hosts : "~/.ssh/known_hosts",
                        error))
        return true;
    g_prefix_error(error, "%s needs a `host_key` or `known_hosts`: ", link->shown);
    return false;
}

static void set_limits(Link *link)
{
    SET(link, CURLOPT_NOPROGRESS, 0L);
    SET(link, CURLOPT_XFERINFOFUNCTION, check_stop);
    SET(link, CURLOPT_XFERINFODATA, link->task);
    SET(link, CURLOPT_LOW_SPEED_LIMIT, 1L);
    SET(link, CURLOPT_LOW_SPEED_TIME, TRANSFER_STALL_SECONDS);
    SET(link, CURLOPT_SERVER_RESPONSE_TIMEOUT, TRANSFER_STALL_SECONDS);
    SET(link, CURLOPT_BUFFERSIZE, BUFFER_BYTES);
    SET(link, CURLOPT_UPLOAD_BUFFERSIZE, BUFFER_BYTES);
}

static bool link_open(Link *link, Task *task, const char *url, GError **error)
{
    if (!libcurl_load(&link->curl, error))
        return false;
    const Remote *remote = &task_facts(task)->job->remote;
    const char *scheme = g_uri_peek_scheme(url);
    bool upgrades = g_str_equal(scheme, "ftpes");
    if (upgrades)
        scheme = "ftp";
    link->task = task;
    link->is_sftp = g_str_equal(scheme, "sftp");
    link->is_http = g_str_has_prefix(scheme, "http");
    link->shown = transfer_describe(url);
    g_auto(GStrv) words = g_strsplit(strchr(url, ':'), " ", -1);
    g_autofree char *rest = g_strjoinv("%20", words);
    link->url = g_strconcat(scheme, rest, NULL);

    /* A redirect may go up from http to https, and nowhere else. */
    link->handle =
        libcurl_new_handle(&link->curl, g_str_equal(scheme, "http") ? "http,https" : scheme);
    SET(link, CURLOPT_ERRORBUFFER, link->detail);
    SET(link, CURLOPT_URL, link->url);
    SET(link, CURLOPT_WRITEFUNCTION, discard);
    /* With ftps alone, the data would go in the clear if the server declined to protect it. */
    if (upgrades || g_str_equal(scheme, "ftps"))
        SET(link, CURLOPT_USE_SSL, (long)CURLUSESSL_ALL);
    SET(link, CURLOPT_USERNAME, remote->user);
    SET(link, remote->key_file ? CURLOPT_KEYPASSWD : CURLOPT_PASSWORD,
        task_text(task, &remote->password));
    set_limits(link);
    if (remote->ca_file)
        SET(link, CURLOPT_CAPATH, NULL);
    return link->is_sftp ? set_ssh(link, remote, error)
                         : set_file(link, CURLOPT_CAINFO, remote->ca_file, error);
}

static CURLcode perform(Link *link)
{
    return link->curl.curl_easy_perform(link->handle);
}

static bool fail(Link *link, const char *verb, CURLcode code, GError **error)
{
    if (!task_may_go_on(link->task, error))
        return false;
    const char *cause = *link->detail ? link->detail : link->curl.curl_easy_strerror(code);
    if (code == CURLE_LOGIN_DENIED)
        cause = task_facts(link->task)->job->remote.key_file
                    ? "the server refused the login" RSA_ADVICE
                    : "the server refused the login";
    else if (code == CURLE_FAILED_INIT && strstr(cause, "exchange encryption keys"))
        cause = "the server and this node agree on no kind of key or cipher" RSA_ADVICE;
    else if (code == CURLE_USE_SSL_FAILED)
        cause = "the server does not protect both commands and data with TLS";
    else if (code == CURLE_PEER_FAILED_VERIFICATION && link->is_sftp && !strstr(cause, "sha256"))
        cause = "the server's SSH key is not the one in `known_hosts`, or is not listed there";
    return error_set(
        error, code == CURLE_REMOTE_FILE_NOT_FOUND ? DULY_ERROR_NOT_FOUND : DULY_ERROR_UNAVAILABLE,
        "cannot %s %s: %s", verb, link->shown, cause);
}

typedef struct {
    FILE *file;
    int64_t room;
} Download;

static size_t receive(const char *data, size_t size, size_t count, void *context)
{
    Download *download = context;
    download->room -= (int64_t)(size * count);
    return download->room < 0 ? 0 : fwrite(data, 1, size * count, download->file);
}

static bool check_status(Link *link, GError **error)
{
    long status = 0;
    link->curl.curl_easy_getinfo(link->handle, CURLINFO_RESPONSE_CODE, &status);
    return !link->is_http || status == 200 || status == 203 ||
           error_set(error,
                     status == 404 || status == 410 ? DULY_ERROR_NOT_FOUND : DULY_ERROR_UNAVAILABLE,
                     "cannot download %s: the server answered with status %ld", link->shown,
                     status);
}

static bool fetch(Link *link, FILE *file, int64_t max_bytes, GError **error)
{
    Download download = {file, max_bytes};
    SET(link, CURLOPT_WRITEFUNCTION, receive);
    SET(link, CURLOPT_WRITEDATA, &download);
    SET(link, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)max_bytes);
    SET(link, CURLOPT_FAILONERROR, 1L);
    SET(link, CURLOPT_FOLLOWLOCATION, 1L);
    SET(link, CURLOPT_MAXREDIRS, TRANSFER_MAX_REDIRECTS);
    CURLcode code = perform(link);
    if (code == CURLE_FILESIZE_EXCEEDED || download.room < 0)
        return error_set(error, DULY_ERROR_INVALID,
                         "%s is larger than the limit of %" G_GINT64_FORMAT " bytes", link->shown,
                         max_bytes);
    if (ferror(file) || fflush(file) != 0)
        return error_set_errno(error, "cannot save %s", link->shown);
    if (code != CURLE_OK && code != CURLE_HTTP_RETURNED_ERROR)
        return fail(link, "download", code, error);
    return check_status(link, error);
}

bool transfer_download(Task *task, const char *url, const char *path, int64_t max_bytes,
                       GError **error)
{
    g_auto(Link) link = {0};
    if (!link_open(&link, task, url, error))
        return false;
    FILE *file = fopen(path, "we");
    if (!file)
        return error_set_errno(error, "cannot create %s", path);
    bool done = fetch(&link, file, max_bytes, error);
    if (fclose(file) != 0 && done)
        done = error_set_errno(error, "cannot write %s", path);
    if (!done)
        unlink(path);
    return done;
}

bool transfer_size(Task *task, const char *url, int64_t *size, GError **error)
{
    g_auto(Link) link = {0};
    if (!link_open(&link, task, url, error))
        return false;
    SET(&link, CURLOPT_NOBODY, 1L);
    CURLcode code = perform(&link);
    *size = -1;
    if (code != CURLE_OK)
        return code == CURLE_REMOTE_FILE_NOT_FOUND || fail(&link, "look at", code, error);
    curl_off_t length = -1;
    link.curl.curl_easy_getinfo(link.handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    /* libcurl calls the size of an empty SFTP file unknown. */
    *size = MAX(length, 0);
    return length >= 0 || link.is_sftp ||
           error_set(error, DULY_ERROR_UNAVAILABLE, "the server does not tell the size of %s",
                     link.shown);
}

/* The target, with `suffix`, as the server's commands name it: FTP's from the file's own folder,
 * and SFTP's in quotes from the root or the home folder. */
static char *name_in_commands(const Link *link, const char *suffix)
{
    const char *path = strchr(strstr(link->url, "://") + strlen("://"), '/');
    if (!link->is_sftp)
        path = strrchr(path, '/') + 1;
    else if (g_str_has_prefix(path, "/~/"))
        path += strlen("/~/");
    g_autofree char *decoded = g_uri_unescape_string(path, "\r\n");
    if (!decoded || strpbrk(path, "?#"))
        return NULL;
    if (!link->is_sftp)
        return g_strconcat(decoded, suffix, NULL);
    g_autoptr(GString) name = g_string_new(decoded);
    g_string_replace(name, "\\", "\\\\", 0);
    g_string_replace(name, "\"", "\\\"", 0);
    return g_strdup_printf("\"%s%s\"", name->str, suffix);
}

typedef struct {
    const char *from, *to; /* suffixes of the target's name; with no `to` the file is removed */
} Move;

static struct curl_slist *append_move(const Link *link, struct curl_slist *list, const Move *move)
{
    g_autofree char *from = name_in_commands(link, move->from);
    g_autofree char *to = move->to ? name_in_commands(link, move->to) : NULL;
    g_autofree char *lines =
        to ? g_strdup_printf(link->is_sftp ? "rename %s %s" : "RNFR %s\nRNTO %s", from, to)
           : g_strdup_printf(link->is_sftp ? "rm %s" : "DELE %s", from);
    g_auto(GStrv) commands = g_strsplit(lines, "\n", -1);
    for (char **command = commands; *command; command++)
        list = link->curl.curl_slist_append(list, *command);
    return list;
}

/* Stops at the first that the server refuses. */
static CURLcode perform_moves(Link *link, const Move *moves, size_t count)
{
    struct curl_slist *commands = NULL;
    for (size_t i = 0; i < count; i++)
        commands = append_move(link, commands, &moves[i]);
    g_autofree char *folder = g_strndup(link->url, strrchr(link->url, '/') + 1 - link->url);
    CURLoption when = link->is_sftp ? CURLOPT_QUOTE : CURLOPT_POSTQUOTE;
    SET(link, CURLOPT_URL, folder);
    SET(link, CURLOPT_UPLOAD, 0L);
    SET(link, CURLOPT_NOBODY, 1L);
    SET(link, when, commands);
    CURLcode code = perform(link);
    SET(link, when, NULL);
    link->curl.curl_slist_free_all(commands);
    return code;
}

static bool send_file(Link *link, const char *path, const char *suffix, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set_errno(error, "cannot read %s", path);
    struct stat status = {0};
    fstat(fileno(file), &status);
    g_autofree char *url = g_strconcat(link->url, suffix, NULL);
    SET(link, CURLOPT_URL, url);
    SET(link, CURLOPT_NOBODY, 0L);
    SET(link, CURLOPT_UPLOAD, 1L);
    SET(link, CURLOPT_READDATA, file);
    SET(link, CURLOPT_INFILESIZE_LARGE, (curl_off_t)status.st_size);
    CURLcode code = perform(link);
    bool is_whole = !ferror(file);
    (void)fclose(file);
    return code == CURLE_OK && is_whole
               ? true
               : fail(link, "upload to", is_whole ? code : CURLE_READ_ERROR, error);
}

/* SFTP's rename, and that of some FTP servers, refuses to replace a file. Then the old one must go
 * first, but only once a rename to a free name has shown that renaming is allowed at all. */
static bool put_in_place(Link *link, const char *suffix, GError **error)
{
    CURLcode code = perform_moves(link, &(Move){suffix, ""}, 1);
    if (code != CURLE_QUOTE_ERROR)
        return code == CURLE_OK || fail(link, "replace", code, error);
    g_autofree char *spare = g_strconcat(suffix, "2", NULL);
    Move moves[] = {{suffix, spare}, {spare, suffix}, {"", NULL}, {suffix, ""}};
    code = perform_moves(link, moves, G_N_ELEMENTS(moves));
    return code == CURLE_OK || fail(link, "replace", code, error);
}

static char *temporary_suffix(const Run *run, int64_t attempt)
{
    return g_strdup_printf(".duly-%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT ".part", run->id,
                           attempt);
}

/* Even after a stop, but then only briefly. A login that failed is not tried again. */
static void remove_temporary(Link *link, const char *suffix)
{
    curl_off_t login_us = 0;
    link->curl.curl_easy_getinfo(link->handle, CURLINFO_PRETRANSFER_TIME_T, &login_us);
    if (login_us == 0)
        return;
    SET(link, CURLOPT_NOPROGRESS, 1L);
    SET(link, CURLOPT_TIMEOUT, TIDYING_SECONDS);
    SET(link, CURLOPT_SERVER_RESPONSE_TIMEOUT, TIDYING_SECONDS);
    perform_moves(link, &(Move){suffix}, 1);
}

bool transfer_upload(Task *task, const char *url, const char *path, GError **error)
{
    g_auto(Link) link = {0};
    if (!link_open(&link, task, url, error))
        return false;
    g_autofree char *name = name_in_commands(&link, "");
    if (!name)
        return error_set(error, DULY_ERROR_INVALID,
                         "cannot upload to %s: in a URL, write %% as %%25, ? as %%3F and # as %%23,"
                         " and no line break",
                         link.shown);
    const Run *run = task_facts(task)->run;
    g_autofree char *suffix = temporary_suffix(run, run->attempt);
    bool done = send_file(&link, path, suffix, error) && task_may_go_on(task, error) &&
                put_in_place(&link, suffix, error);
    g_autofree char *earlier = temporary_suffix(run, run->attempt - 1);
    if (!done || run->attempt > 1)
        remove_temporary(&link, done ? earlier : suffix);
    return done;
}
