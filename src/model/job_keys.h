/* The table of a job's keys, and the readers that its rows name. For src/model only. */
#pragma once

#include "model/part.h"
#include "model/template.h"

extern const Key JOB_KEYS[];

/* The key that says what the definition does, or NULL. */
const char *definition_kind(const json_t *definition);

/* Whether the definition has the key, with a value other than null. */
bool definition_has(const json_t *definition, const char *key);

/* app_values.c */
/* Checks where the job's ${app.NAME} stand, and notes their names. */
void finish_app_values(const Part *definition);
bool definition_has_app_values(const json_t *definition);

/* job_timing.c */
PartReader read_timezone, read_dialect, read_schedules, read_start, read_end, read_exceptions,
    read_jitter;
/* Leaves the job with a timetable, whichever of those keys it has. */
void finish_timing(const Part *definition);

/* job_command.c */
PartReader read_command, read_dry_run, read_exit_codes, read_dir, read_env, read_precondition;
extern const Key PRECONDITION_KEYS[];

/* job_references.c. What these name is noted in Job.uses, and so reaches the job's calls. */
PartReader read_text_or_secret; /* stored in a TextOrSecret */
PartReader read_connection_name;
PartReader read_path; /* stored as written; task_path starts it from the job's `dir` */
extern const Key SECRET_KEYS[];
json_t *part_declared_name(const Part *part, DeclarationKind kind);
json_t *part_to_text_or_secret(const Part *part, int64_t most);

/* job_remote.c */
PartReader read_remote; /* a URL, or a mapping with one and its credentials; fills Job.remote */
extern const Key REMOTE_KEYS[];
bool text_is_url(const char *text);
void job_forget_uses(Job *job);

/* What `part_suggestion` says of the declared names of a kind. */
char *part_suggest_declared(const Part *part, DeclarationKind kind, const char *name);

/* connection.c */
PartReader read_connection;
extern const Key CONNECTION_KEYS[];

/* declarations.c */
extern const Key GROUP_KEYS[];

/* job_sql.c */
PartReader read_sql, read_sql_text;
PartReader read_sql_params; /* stored as an object, for connection_set_params */
extern const Key SQL_KEYS[];

/* job_backup.c */
PartReader read_backup;
extern const Key BACKUP_KEYS[];

/* job_http.c */
PartReader read_http;
extern const Key HTTP_KEYS[];

/* job_import.c */
PartReader read_import;
extern const Key IMPORT_KEYS[], UPLOAD_KEYS[];
/* Adds the lock on its table, if the job is an import. */
void finish_import(const Part *definition);

/* job_export.c */
PartReader read_export, read_export_key;
void export_take_ending(ExportSettings *settings);
extern const Key EXPORT_KEYS[];

/* format.c */
PartReader read_format, read_export_delimiter;
extern const Key FORMAT_KEYS[];
/* Fails unless `text` is a template that names only facts before `limit`. */
void part_check_facts(const Part *part, const char *text, Escape escape, char delimiter,
                      TemplateFact limit);

/* job_handler.c */
PartReader read_any_json; /* stores the json_t */
extern const Key HANDLER_KEYS[], AS_KEYS[];

/* job_rules.c */
PartReader read_enabled, read_name, read_after, read_retry;
extern const Key AFTER_KEYS[], RETRY_KEYS[], CHUNK_KEYS[];

/* job_upkeep.c */
PartReader read_ping, read_housekeeping;
extern const Key EXPECT_KEYS[], KEEP_KEYS[];

/* job_notify.c */
extern const Key NOTIFY_KEYS[];
PartReader read_address_list; /* stored as one line, for address_parse_list */

/* job_mail.c */
PartReader read_mail;
extern const Key MAIL_KEYS[];
