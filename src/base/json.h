/* Conveniences over jansson. */
#pragma once

#include "base/clock.h"

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A string that is never NULL: bytes that are not UTF-8 are replaced, and NULL becomes null. */
json_t *json_text(const char *text);

/* RFC 3339 in UTC, to the second or the microsecond. 0 and DULY_NEVER become null. */
json_t *json_time(DulyTime time);
json_t *json_time_precise(DulyTime time);

/* A member's value, or NULL, 0 or false if it is absent or of another type. */
const char *json_member_text(const json_t *object, const char *key);
int64_t json_member_integer(const json_t *object, const char *key);
gboolean json_member_is_true(const json_t *object, const char *key);

/* The instant in a value or a member that json_time made, or 0. */
DulyTime json_time_value(const json_t *value);
DulyTime json_member_time(const json_t *object, const char *key);

/* Compact text with the members in their order, to be freed with g_free. */
char *json_to_text(const json_t *value);
