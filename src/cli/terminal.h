/* Tables and colour. Text from jobs and files is printed without its control characters. */
#pragma once

#include "base/json.h"

#include <stdbool.h>

typedef enum {
    PLAIN,
    BOLD,
    DIM,
    RED,
    GREEN,
    YELLOW,
    BLUE
} Style;

/* The width of standard output in cells, or 0 if it is not a terminal. */
int terminal_width(void);

void terminal_print(Style style, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A copy with spaces in the place of control characters. */
char *terminal_clean(const char *text);

typedef struct Table Table;

/* `headings` ends with NULL. */
Table *table_new(const char *const *headings);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Cells fill the rows from left to right. NULL is shown as a dash. */
void table_add(Table *table, Style style, const char *text);
void table_addf(Table *table, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

size_t table_row_count(const Table *table);

/* Takes a column out of a finished table, unless two of its cells differ. Dashes do not count. */
void table_drop_if_uniform(Table *table, size_t column);

/* On a terminal, cells are cut to fit, and a last cell with little room gets a line of its own. */
void table_print(const Table *table);

/* A JSON array on standard output, printed an item at a time. */
typedef struct {
    size_t count;
} JsonList;

void json_list_add(JsonList *list, const json_t *item);
void json_list_end(const JsonList *list);
