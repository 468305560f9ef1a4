/* Reads an export's query: a page at a time in the order of its key, or whole if it has none. */
#pragma once

#include "kinds/connection.h"

/* A key's value goes into the run's cursor. */
#define PAGES_MAX_KEY_BYTES 2000

typedef struct Pages Pages;

/* Takes what the chunk before has kept, or connects. */
Pages *pages_open(Task *task, GError **error);
void pages_close(Pages *pages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pages, pages_close)

/* Hands it to the run's next chunk. */
void pages_keep(Pages *pages);

/* Starts the page after `position`, which came from pages_end; or the first, for NULL. */
bool pages_begin(Pages *pages, const json_t *position, GError **error);

/* The names of this page's columns, ending with NULL. */
const char *const *pages_columns(const Pages *pages);

/* NULL is the page's end or a failure, which pages_end tells apart. */
const SqlValue *pages_next_row(Pages *pages);

/* Sets `position` if there are more rows. Fails if the key is NULL or repeats. */
bool pages_end(Pages *pages, json_t **position, GError **error);
