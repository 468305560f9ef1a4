/* Shared by the GLib test programs. */
#pragma once

#include "base/clock.h"

#include <glib.h>

/* Registers a test under its own name, which should read as a sentence of the manual. */
#define ADD_TEST(function) g_test_add_func("/" #function, function)

/* An RFC 3339 literal, read by GLib so that it does not depend on the code under test. */
static inline DulyTime at(const char *text)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, NULL);
    g_assert_nonnull(time);
    return g_date_time_to_unix(time) * DULY_SECOND + g_date_time_get_microsecond(time);
}

/* Compares a TimeText or DurationText, which would not outlive g_assert_cmpstr's first line. */
#define assert_text(value, expected)                                                               \
    do {                                                                                           \
        __typeof__(value) held = (value);                                                          \
        g_assert_cmpstr(held.text, ==, expected);                                                  \
    } while (0)
