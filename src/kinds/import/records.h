/* The records of a CSV or JSON Lines file. Empty ones are passed over. */
#pragma once

#include "kinds/import/lines.h"

#define IMPORT_MAX_FIELDS 4096

typedef struct {
    const char *name; /* JSON Lines only */
    const char *text; /* NULL for JSON's null, and for CSV's empty field without quotes */
    size_t size;
    bool is_literal; /* JSON other than a string, as it was written */
} Field;

typedef struct {
    int64_t line; /* where it starts; 0 at the end of the file */
    const Field *fields;
    int field_count;
    const char *fault; /* why it has no fields that can be trusted, or NULL */
    bool is_ended;     /* by a line break */
} Record;

typedef struct {
    bool is_json;
    char delimiter;
    bool trims; /* spaces around a field, outside any quotes */
} RecordSyntax;

typedef struct Records Records;

Records *records_open(const char *path, GError **error);
void records_close(Records *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Records, records_close)

/* Comes before the first record is read, and after any failure. */
void records_seek(Records *records, RecordSyntax syntax, Place place);
Place records_place(const Records *records);

/* The record lasts until the next call. Fails where it is unclear where the next one starts. */
bool records_next(Records *records, Record *record, GError **error);
