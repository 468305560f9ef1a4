/* The files of the time zone database (RFC 8536). */
#pragma once

#include "calendar/era.h"

#define TZIF_MAX_BYTES (256 * 1024)

/* The eras for zone_new, up to the horizon, or NULL if the bytes are not a sound TZif file of
 * version 2 or later without leap seconds. */
GArray *tzif_read(const uint8_t *bytes, size_t size);

/* Continues `eras` by a file's last line, such as "CET-1CEST,M3.5.0,M10.5.0/3". */
bool tz_rule_extend(const char *rule, GArray *eras);
