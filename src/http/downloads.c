#include "http/downloads.h"

#include "http/reply.h"

/* With its length, a client can show progress, and tell a broken download from a whole one. */
static void describe(Exchange *exchange, const json_t *piece)
{
    g_autofree char *name = g_uri_escape_string(json_member_text(piece, "name"), NULL, FALSE);
    g_autofree char *disposition = g_strconcat("attachment; filename*=UTF-8''", name, NULL);
    exchange_set_header(exchange, "Content-Disposition", disposition);
    if (json_object_get(piece, "size")) {
        g_autofree char *size =
            g_strdup_printf("%" G_GINT64_FORMAT, json_member_integer(piece, "size"));
        exchange_set_header(exchange, "Content-Length", size);
    }
}

void download_present(Exchange *exchange, const json_t *piece)
{
    const json_t *data = json_object_get(piece, "data");
    json_t *next = json_object_get(piece, "next");
    reply_text(exchange, STATUS_OK, exchange->operation->media_type, "");
    g_string_append_len(exchange->body, json_string_value(data), (gssize)json_string_length(data));
    if (!exchange->is_streaming)
        describe(exchange, piece);
    exchange->is_stream_over = !next;
    if (next)
        json_object_update(exchange->input, next);
}
