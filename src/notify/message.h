/* Mail as it goes on the wire. */
#pragma once

#include "base/address.h"
#include "base/clock.h"

typedef struct {
    const char *name, *type; /* as "stock.csv" and "text/csv; charset=utf-8" */
    const void *data;
    size_t size;
} Attachment;

typedef struct {
    const Address *from, *to;
    const Address *reply_to; /* or NULL */
    const char *subject, *text;
    const char *html;             /* or NULL */
    const Attachment *attachment; /* or NULL */
    DulyTime date;
    const char *identity; /* makes the Message-ID, so that a repeat can be known for one */
} Message;

/* ASCII in lines that end with CRLF, whatever the texts hold: no text can start a header or a part.
 * Bytes that are not UTF-8 are replaced, and the subject is cut at MESSAGE_MAX_SUBJECT characters.
 */
#define MESSAGE_MAX_SUBJECT 250
GString *message_format(const Message *message);
