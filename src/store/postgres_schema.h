/* What the schema has on PostgreSQL beyond the tables. All scripts are PL/pgSQL statements. */
#pragma once

/* From SQLite's dialect of DDL, in which a comment marked "postgres:" and ":postgres" holds what
 * only PostgreSQL gets. The script also makes the schema `duly` if it is missing. */
char *postgres_schema_translate(const char *script);

/* These may be run again, and keep what was granted. */
extern const char POSTGRES_STORAGE[];
extern const char POSTGRES_VIEWS[];
extern const char POSTGRES_FUNCTIONS[];

/* Makes each identity column go on from its highest value. */
extern const char POSTGRES_ADOPT_IDS[];
