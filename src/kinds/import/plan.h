/* How a file's fields meet a table's columns. It follows from the job, the table and the start of
 * the file alone, so a run that resumes arrives at the same one. */
#pragma once

#include "kinds/import/values.h"
#include "model/job_import.h"

/* How many records are searched for the header, and for the names in JSON Lines. */
#define IMPORT_HEADER_RECORDS 100
#define IMPORT_SAMPLED_OBJECTS 1000

typedef struct {
    const SqlColumn *column;
    ValueRule rule;
    const char *source; /* the name to look for in the file */
    bool is_key;
    int position; /* in the header; -1 if the file lacks it */
} PlannedColumn;

typedef struct {
    ImportSpec spec; /* borrowed from `job` */
    Job *job;
    SqlTable *table;

    PlannedColumn *columns; /* the key's come first, and those that the file lacks last */
    int key_count, column_count, candidate_count;
    bool key_is_primary;
    const char *unfilled; /* a column that a new row needs and the file lacks, or NULL */

    RecordSyntax syntax;
    Place start;     /* of the rows */
    int field_count; /* in the header */
    int row_width;   /* other than that if only the header, or only the rows, end in a delimiter */
    GStrv header;    /* as it is written; NULL for JSON Lines */
    GString *unused; /* the file's other columns, for the log */

    GHashTable *by_name; /* each `source`, also folded, to its place in `columns`, from 1 */
} Plan;

/* Takes `table`. */
Plan *plan_new(const Job *job, SqlTable *table, Connection *connection, Records *records,
               GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Differs between plans that would prepare rows differently. */
int64_t plan_fingerprint(const Plan *plan);

/* Puts the record's fields in the order of `columns`, or says in `fault` why it cannot. Fails for a
 * name that should have been in the plan. */
bool plan_arrange(const Plan *plan, const Record *record, Field *fields, GString *fault,
                  GError **error);

/* Whether the record is the header again, as in files that were joined or printed in pages. */
bool plan_is_header(const Plan *plan, const Record *record);

/* labels.c: gives the rule its labels, if the column is an enum. */
bool plan_read_labels(PlannedColumn *planned, Connection *connection, GError **error);

/* For header.c */

/* The position in `columns` of the candidate that a name in the file stands for, or -1. */
int plan_find_source(const Plan *plan, const char *name);

/* Whether the record has something beyond the header's last field. */
bool plan_has_surplus(const Plan *plan, const Record *record);

/* Sets the syntax, the start, and each candidate's position. */
bool plan_read_header(Plan *plan, Records *records, GError **error);
