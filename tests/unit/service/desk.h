/* An open store on either database, and calls of its operations as one asker or another. */
#pragma once

#include "service/access.h"
#include "test_stores.h"
#include "testing.h"

typedef void DeskTest(Service *service);

/* Registers the test on SQLite and on PostgreSQL. The program must isolate its folders. */
#define ADD_DESK_TEST(function) desk_add_test(#function, function)
void desk_add_test(const char *name, DeskTest *test);

extern const Identity LOCAL;

/* Someone without credentials, at this address. */
Identity stranger_at(const char *address);

/* The input is JSON in which ' stands for ", made from a format. The first returns the result; the
 * second, the code of the error that there must be. */
json_t *ask(Service *service, const Identity *identity, const char *operation, const char *format,
            ...) G_GNUC_PRINTF(4, 5);
int refusal(Service *service, const Identity *identity, const char *operation, const char *format,
            ...) G_GNUC_PRINTF(4, 5);

#define DO(...) json_decref(ask(__VA_ARGS__))

/* Takes `result`, and returns a copy of one member's text. */
char *take_text(json_t *result, const char *key);

/* A statement's first column, in a transaction of its own. */
int64_t query(Service *service, const char *sql);

/* Makes credentials, tallies and audit entries older, since PostgreSQL's clock cannot be set. */
void let_time_pass(Service *service, int64_t duration_us);
