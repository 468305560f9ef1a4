/* What an operation is handed, and the operations, by the file that has them. */
#pragma once

#include "service/access.h"

/* A list comes in pages of at most this many, as {"items": [...], "next": CURSOR or null}. */
#define PAGE_MAX_ITEMS 1000

typedef struct {
    Service *service;
    Turn *turn;          /* committed afterwards, unless the operation fails or has ended it */
    const json_t *input; /* checked against the parameters in its row of operations.c */
    const Identity *identity;
} Request;

/* The store's zone, in which times are typed and shown. */
const Zone *request_zone(const Request *request);

/* The input's "job", or its "run"; NULL with an error if there is no such thing. */
JobRecord *request_job(const Request *request, GError **error);
Run *request_run(const Request *request, GError **error);

/* The jobs named in "jobs" and those that have one of "tags". */
GPtrArray *request_jobs(const Request *request, GError **error);

/* A page of the names of the jobs that match "search" and "tags", from "after" on. */
json_t *request_job_names(const Request *request, int64_t limit, GError **error);

/* Reads a time as people type it, in `zone`. Leaves `*time` alone if `key` is absent. */
bool request_time(const Request *request, const char *key, const Zone *zone, bool is_end,
                  DulyTime *time, GError **error);

/* The input's "zone", or `usual` if it has none. */
const Zone *request_chosen_zone(const Request *request, const Zone *usual, GError **error);

/* The zone of a job, or the store's if the job cannot be read. */
const Zone *request_job_zone(const Request *request, const JobRecord *record);

/* Visits the jobs that have one of the "tags", once for each of those that they have. */
void request_for_each_tagged_job(const Request *request, JobVisitor visit, void *context);

/* The input's "name", or NULL if that cannot be a name. */
const char *request_name(const Request *request, GError **error);

int64_t request_page_size(const Request *request);

/* Where people reach the service, without a slash at its end. */
char *request_public_url(const Request *request);

/* Commits the turn unless it is over, and begins one that may write in its place. */
bool request_begin_writing(const Request *request, GError **error);

/* An audit entry with the parts of the input that are known to be harmless. */
void audit_note_request(const Request *request, const char *action, const json_t *result);

/* Text as the audit log may have it: short, and of a URL only the server. NULL becomes null. */
json_t *audit_view_text(const char *text);

/* What schedules.preview says of one schedule, for a whole timetable. `record` is the stored job
 * whose rhythm goes on, or NULL to count from now. */
json_t *preview_timetable(const Timetable *timetable, const JobRecord *record, DulyTime now,
                          int count);

typedef json_t *OperationFunction(const Request *request, GError **error);

/* jobs_read.c */
OperationFunction jobs_list, jobs_tags, jobs_show, jobs_dump;

/* jobs_write.c, jobs_apply.c */
OperationFunction jobs_create, jobs_update, jobs_copy, jobs_remove, jobs_apply;

/* definitions.c, crontabs.c */
OperationFunction definitions_keys, definitions_show, definitions_check, crontabs_explain,
    crontabs_import;

/* jobs_control.c */
OperationFunction jobs_enable, jobs_disable, jobs_pause, jobs_resume, jobs_skip, jobs_backfill,
    jobs_run;

/* runs.c */
OperationFunction runs_list, runs_show, runs_log, runs_cancel, runs_retry, runs_confirm,
    runs_reject;

/* runs_results.c, runs_csv.c, jobs_times.c */
OperationFunction runs_output, runs_files, runs_file, runs_deletions, runs_csv, jobs_times;

/* config.c */
OperationFunction config_list, config_describe, config_set, config_context, config_listen;

/* secrets.c */
OperationFunction secrets_list, secrets_set, secrets_remove;

/* uploads.c */
OperationFunction uploads_write, uploads_discard, uploads_keep, uploads_list, uploads_remove;

/* Gives the input's "upload", if it has one, to the runs that were just made of a job. */
bool uploads_give_to_runs(const Request *request, const JobRecord *record, const GPtrArray *runs,
                          GError **error);

/* tokens.c, users.c, sessions.c, links.c, audit.c */
OperationFunction tokens_list, tokens_create, tokens_revoke, users_list, users_add, users_role,
    users_password, users_logout, users_remove, sessions_login, sessions_logout, sessions_show,
    sessions_list, sessions_revoke, sessions_redeem, links_create, links_show, audit_list;

/* copying.c */
OperationFunction copying_backup, copying_migrate;

/* pings.c, doctor.c */
OperationFunction pings_address, pings_report, doctor_examine;

/* triggers.c, snippets.c */
OperationFunction triggers_tick, triggers_pixel, triggers_show;

/* The URLs and snippets for a token with the role tick. */
json_t *triggers_view(const Request *request, const char *secret);

/* notices.c */
OperationFunction notify_show, notify_outbox, notify_preview, notify_discard, notify_test;

/* changes.c, monitoring.c, openapi.c */
OperationFunction runs_changes, health_show, metrics_show, api_describe;

/* workers.c, worker_polls.c, worker_calls.c, handlers.c */
OperationFunction workers_register, workers_leave, workers_poll, workers_heartbeat, workers_report,
    workers_finish, handlers_list;

/* overview.c */
OperationFunction overview_show, scheduler_check;

/* status.c */
OperationFunction status_show, nodes_list;

/* why.c, agenda.c, preview.c */
OperationFunction jobs_why, agenda_show, schedules_preview;

/* timeline.c, queue.c */
OperationFunction timeline_show, queue_show;

/* declarations.c */
OperationFunction declarations_list, declarations_show, declarations_check, declarations_create,
    declarations_update, declarations_remove, connections_test;
