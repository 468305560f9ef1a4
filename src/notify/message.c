#include "notify/message.h"

#include <string.h>

#define CRLF "\r\n"
#define LINE_LENGTH 76

/* In base64 with its brackets, this many bytes fit on a line after a header's name. */
#define ENCODED_WORD_BYTES 39
#define BASE64_LINE_BYTES 57
#define ID_DIGITS 32

/* Neither encoding can produce "=_", and text that has it is encoded. */
#define BOUNDARY_START "=_"
#define MIXED_BOUNDARY BOUNDARY_START "mixed"
#define ALTERNATIVE_BOUNDARY BOUNDARY_START "alternative"

static bool is_plain_header(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!g_ascii_isprint(*at))
            return false;
    return !strstr(text, "=?");
}

/* RFC 2047: each word holds whole characters. */
static void append_encoded_words(GString *out, const char *text)
{
    for (const char *start = text, *end = text; *start; start = end) {
        while (*end && g_utf8_next_char(end) - start <= ENCODED_WORD_BYTES)
            end = g_utf8_next_char(end);
        g_autofree char *encoded = g_base64_encode((const guchar *)start, end - start);
        g_string_append_printf(out, "%s=?utf-8?B?%s?=", start == text ? "" : CRLF " ", encoded);
    }
}

/* A line breaks before a space that a word follows. The longest word is far below SMTP's limit. */
static void append_folded(GString *out, const char *text, size_t column)
{
    for (const char *word = text; *word;) {
        size_t length = strspn(word, " ");
        length += strcspn(word + length, " ");
        if (word != text && column + length > LINE_LENGTH) {
            g_string_append(out, CRLF);
            column = 0;
        }
        g_string_append_len(out, word, (gssize)length);
        column += length;
        word += length;
    }
}

static void append_subject(GString *out, const char *subject)
{
    g_autofree char *line = g_utf8_make_valid(subject, -1);
    if (g_utf8_strlen(line, -1) > MESSAGE_MAX_SUBJECT)
        *g_utf8_offset_to_pointer(line, MESSAGE_MAX_SUBJECT) = '\0';
    for (char *at = line; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    g_string_append(out, "Subject: ");
    if (is_plain_header(g_strstrip(line)))
        append_folded(out, line, strlen("Subject: "));
    else
        append_encoded_words(out, line);
    g_string_append(out, CRLF);
}

static void append_address(GString *out, const char *header, const Address *address)
{
    g_string_append_printf(out, "%s: ", header);
    if (address->name && !is_plain_header(address->name)) {
        append_encoded_words(out, address->name);
        g_string_append_printf(out, CRLF " <%s>" CRLF, address->mailbox);
    } else {
        g_autofree char *text = address_format(address);
        g_string_append_printf(out, "%s" CRLF, text);
    }
}

/* Names of days and months must not follow the locale. */
static void append_date(GString *out, DulyTime date)
{
    static const char days[] = "MonTueWedThuFriSatSun";
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(date / DULY_SECOND);
    g_autofree char *rest = g_date_time_format(time, "%Y %H:%M:%S");
    ptrdiff_t day = g_date_time_get_day_of_week(time) - 1, month = g_date_time_get_month(time) - 1;
    g_string_append_printf(out, "Date: %.3s, %02d %.3s %s +0000" CRLF, days + 3 * day,
                           g_date_time_get_day_of_month(time), months + 3 * month, rest);
}

static void append_headers(GString *out, const Message *message)
{
    append_date(out, message->date);
    append_address(out, "From", message->from);
    append_address(out, "To", message->to);
    if (message->reply_to)
        append_address(out, "Reply-To", message->reply_to);
    append_subject(out, message->subject);
    g_autofree char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, message->identity, -1);
    const char *at = strchr(message->from->mailbox, '@');
    g_string_append_printf(out, "Message-ID: <%.*s%s>" CRLF, ID_DIGITS, id, at ? at : "@duly");
    g_string_append(out, "Auto-Submitted: auto-generated" CRLF "MIME-Version: 1.0" CRLF);
}

/* Of text whose lines end with "\n". */
static bool is_plain_body(const char *text)
{
    size_t column = 0;
    for (const char *at = text; *at; at++) {
        column = *at == '\n' ? 0 : column + 1;
        if ((!g_ascii_isprint(*at) && *at != '\n' && *at != '\t') || column > 998)
            return false;
    }
    return !strstr(text, BOUNDARY_START);
}

static void append_quoted_printable(GString *out, const char *text)
{
    size_t column = 0;
    for (const char *at = text; *at; at++) {
        if (*at == '\n') {
            g_string_append(out, CRLF);
            column = 0;
            continue;
        }
        bool is_literal = *at == ' ' ? at[1] != '\n' : g_ascii_isgraph(*at) && *at != '=';
        size_t width = is_literal ? 1 : 3;
        if (column + width >= LINE_LENGTH) {
            g_string_append(out, "=" CRLF);
            column = 0;
        }
        if (is_literal)
            g_string_append_c(out, *at);
        else
            g_string_append_printf(out, "=%02X", (guchar)*at);
        column += width;
    }
}

static void append_lines(GString *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (*at == '\n')
            g_string_append_c(out, '\r');
        g_string_append_c(out, *at);
    }
}

/* Valid UTF-8 in which "\n" ends every line. */
static char *normalise(const char *raw)
{
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
    GString *text = g_string_new(NULL);
    for (const char *at = valid; *at; at++)
        if (at[0] != '\r' || at[1] != '\n')
            g_string_append_c(text, *at);
    if (!g_str_has_suffix(text->str, "\n"))
        g_string_append_c(text, '\n');
    return g_string_free(text, FALSE);
}

static void append_text(GString *out, const char *subtype, const char *raw)
{
    g_autofree char *text = normalise(raw);
    bool is_plain = is_plain_body(text);
    g_string_append_printf(
        out, "Content-Type: text/%s; charset=utf-8" CRLF "Content-Transfer-Encoding: %s" CRLF CRLF,
        subtype, is_plain ? "7bit" : "quoted-printable");
    (is_plain ? append_lines : append_quoted_printable)(out, text);
}

static void open_multipart(GString *out, const char *subtype, const char *boundary)
{
    g_string_append_printf(out, "Content-Type: multipart/%s; boundary=\"%s\"" CRLF CRLF "--%s" CRLF,
                           subtype, boundary, boundary);
}

static void append_texts(GString *out, const Message *message)
{
    if (message->html)
        open_multipart(out, "alternative", ALTERNATIVE_BOUNDARY);
    append_text(out, "plain", message->text);
    if (!message->html)
        return;
    g_string_append(out, CRLF "--" ALTERNATIVE_BOUNDARY CRLF);
    append_text(out, "html", message->html);
    g_string_append(out, CRLF "--" ALTERNATIVE_BOUNDARY "--" CRLF);
}

/* A name that needs escapes is written as in RFC 2231. */
static void append_attachment(GString *out, const Attachment *attachment)
{
    g_autofree char *name = g_uri_escape_string(attachment->name, NULL, FALSE);
    g_string_append_printf(out, "Content-Type: %s" CRLF "Content-Disposition: attachment;" CRLF,
                           attachment->type);
    g_string_append_printf(
        out, strchr(name, '%') ? " filename*=utf-8''%s" CRLF : " filename=\"%s\"" CRLF, name);
    g_string_append(out, "Content-Transfer-Encoding: base64" CRLF CRLF);
    for (size_t at = 0; at < attachment->size; at += BASE64_LINE_BYTES) {
        g_autofree char *line = g_base64_encode((const guchar *)attachment->data + at,
                                                MIN(attachment->size - at, BASE64_LINE_BYTES));
        g_string_append(g_string_append(out, line), CRLF);
    }
}

GString *message_format(const Message *message)
{
    GString *out = g_string_new(NULL);
    append_headers(out, message);
    if (message->attachment)
        open_multipart(out, "mixed", MIXED_BOUNDARY);
    append_texts(out, message);
    if (message->attachment) {
        g_string_append(out, CRLF "--" MIXED_BOUNDARY CRLF);
        append_attachment(out, message->attachment);
        g_string_append(out, CRLF "--" MIXED_BOUNDARY "--" CRLF);
    }
    return out;
}
