/* Writes one value so that it stays one value, in valid UTF-8, wherever it stands. */
#pragma once

#include "kinds/connection.h"
#include "model/template.h"

typedef struct Escaper Escaper;

/* `delimiter` and `keeps_formulas` are for CSV. Free it with g_free. */
Escaper *escaper_new(char delimiter, bool keeps_formulas);

/* The most that escaper_write needs for a value of this size. */
#define ESCAPED_SIZE(size) (6 * (size) + 16)

/* Returns the end of what it wrote. For SLOT_XML_CDATA, `out` must follow the section's start. */
char *escaper_write(Escaper *escaper, char *out, Slot slot, const SqlValue *value);

/* How many characters it has replaced with U+FFFD, because the format cannot hold them. */
int64_t escaper_replaced(const Escaper *escaper);
