/* A format, fitted to a query's columns: rows in, text out. */
#pragma once

#include "kinds/connection.h"

typedef struct Layout Layout;

/* `declared` is the entry of `formats` that the settings name, or NULL. `columns` ends with NULL.
 */
Layout *layout_new(const ExportSettings *settings, const json_t *declared,
                   const char *const *columns, GError **error);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

/* Each appends to `out`. `facts` has a value for each TemplateFact. */
void layout_header(Layout *layout, GString *out, const SqlValue *facts);
void layout_row(Layout *layout, GString *out, const SqlValue *row, bool is_first);
void layout_footer(Layout *layout, GString *out, const SqlValue *facts);

/* See escaper_replaced. */
int64_t layout_replaced(const Layout *layout);

/* The position of the column with this name or, failing that, with it in other letter case; or -1
 * with an error that starts with `asker`. */
int columns_find(const char *const *columns, const char *name, const char *asker, GError **error);
