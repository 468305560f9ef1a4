#include "service/operations.h"

#include "service/downloads.h"
#include "service/triggers.h"

/* clang-format off */
#define JOB {"job", PARAMETER_TEXT, "The job's name", REQUIRED}
#define RUN {"run", PARAMETER_COUNT, "The run's id", REQUIRED}
#define TAGS {"tags", PARAMETER_TEXTS, "The jobs that have one of these tags"}
#define SELECTION {"jobs", PARAMETER_TEXTS, "The jobs' names"}, TAGS
#define PAGE(cursor_type) \
    {"limit", PARAMETER_COUNT, "The most items on the page"}, \
    {"after", cursor_type, "The `next` of the page before"}
#define YAML {"yaml", PARAMETER_TEXT, "The job's keys as YAML, in the place of the object"}
#define DEFINITION {"definition", PARAMETER_OBJECT, "The job, in a job file's keys"}, YAML
#define CRONTAB \
    {"text", PARAMETER_TEXT, "The crontab", REQUIRED}, \
    {"system", PARAMETER_FLAG, "It has a user column, as /etc/crontab does"}
#define START_OFF {"start_off", PARAMETER_FLAG, "Leave the schedule off, unless `enabled` is given"}
#define NAME(of) {"name", PARAMETER_TEXT, "The name of the " of, REQUIRED}
#define DRAFT(is_required) {"upload", PARAMETER_COUNT, "A draft, from uploads.write", is_required}
#define EMAIL {"email", PARAMETER_TEXT, "The account's e-mail address", REQUIRED}
#define ROLE {"role", PARAMETER_TEXT, "viewer, operator or admin", REQUIRED}
#define TOKEN_NAME {"name", PARAMETER_TEXT, "The token's name", REQUIRED}
#define LINK_CODE {"code", PARAMETER_TEXT, "What follows # in the link", REQUIRED}
#define VERSION {"version", PARAMETER_COUNT, "Only if the job still has this version"}
#define FIRST_BYTE {"from", PARAMETER_COUNT, "Where the last piece that was read ended"}
#define RUN_FILTER \
    {"job", PARAMETER_TEXT, "Only this job's"}, \
    {"status", PARAMETER_TEXTS, "Only those in one of these states"}, \
    {"node", PARAMETER_TEXT, "Only this node's"}, \
    {"from", PARAMETER_TEXT, "Only those due at this time or later"}, \
    {"to", PARAMETER_TEXT, "Only those due at this time or earlier"}, \
    {"zone", PARAMETER_TEXT, "The zone of times without an offset; by default the store's"}
#define COPY_TARGET \
    {"to", PARAMETER_TEXT, "Where the copy goes", REQUIRED}, \
    {"force", PARAMETER_FLAG, "Replace a file that exists"}
#define WORKER {"worker", PARAMETER_COUNT, "The id that registering gave", REQUIRED}
#define CALLS_HELD \
    {"running", PARAMETER_TEXTS, "Each call that it was given and has not finished", REQUIRED}, \
    {"stopping", PARAMETER_TEXTS, "Those of them that it knows it is to stop"}, \
    {"draining", PARAMETER_FLAG, "It takes no more calls, for good"}
#define CALL_NEWS \
    WORKER, {"call", PARAMETER_TEXT, "The call's name", REQUIRED}, \
    {"log", PARAMETER_TEXTS, "Lines for the run's log"}, \
    {"report", PARAMETER_TEXTS, "Lines of a report, such as progress=5/8"}

static const Parameter OFFERED_HANDLER[] = {
    NAME("handler"), {"description", PARAMETER_TEXT, "What it does"}, {NULL}};

static const Parameter APPLIED_JOB[] = {
    {"name", PARAMETER_TEXT, "The job's name", REQUIRED},
    {"definition", PARAMETER_TEXT, "Its definition, as JSON text", REQUIRED},
    {"line", PARAMETER_COUNT, "Where it stands in the file, for messages"},
    {NULL},
};

static const Parameter APPLIED_FILE[] = {
    {"path", PARAMETER_TEXT, "The file's name, for messages", REQUIRED},
    {"source", PARAMETER_TEXT, "What tells it from other files, such as its full path", REQUIRED},
    {"prune", PARAMETER_FLAG, "Remove the jobs that came from this source and are not here"},
    {"groups", PARAMETER_OBJECT, "As in a job file"},
    {"calendars", PARAMETER_OBJECT, "As in a job file"},
    {"connections", PARAMETER_OBJECT, "As in a job file"},
    {"formats", PARAMETER_OBJECT, "As in a job file"},
    {"jobs", PARAMETER_OBJECTS, "Its jobs", .members = APPLIED_JOB},
    {NULL},
};

const Operation OPERATIONS[] = {
    {"jobs.list", jobs_list, DB_READ, ROLE_VIEWER, {"GET /jobs"},
     "List jobs by name", TAKES(TAGS, PAGE(PARAMETER_TEXT))},
    {"jobs.show", jobs_show, DB_READ, ROLE_VIEWER, {"GET /jobs/{job}"},
     "Show a job and its state", TAKES(JOB)},
    {"jobs.dump", jobs_dump, DB_READ, ROLE_ADMIN, {"GET /definitions"},
     "List whole definitions", TAKES(SELECTION, PAGE(PARAMETER_TEXT))},
    {"jobs.why", jobs_why, DB_READ, ROLE_VIEWER, {"GET /jobs/{job}/why"},
     "Say why a job ran, did not run, or is waiting",
     TAKES(JOB, {"at", PARAMETER_TEXT, "The time in question"},
           {"zone", PARAMETER_TEXT, "The zone of that and of the answer; by default the job's"})},
    {"jobs.times", jobs_times, DB_READ, ROLE_VIEWER, {"GET /jobs/{job}/times"},
     "List a job's next due times, and how long and how late its last runs were",
     TAKES(JOB, {"limit", PARAMETER_COUNT, "How many runs to look at"})},
    {"jobs.create", jobs_create, DB_WRITE, ROLE_ADMIN, {"POST /jobs"},
     "Create a job", TAKES(NAME("new job"), DEFINITION, START_OFF),
     .is_audited = true, .creates = true},
    {"jobs.update", jobs_update, DB_WRITE, ROLE_ADMIN, {"PUT /jobs/{job}"},
     "Replace a job's definition",
     TAKES(JOB, DEFINITION, VERSION),
     .is_audited = true},
    {"jobs.copy", jobs_copy, DB_WRITE, ROLE_ADMIN, {"POST /jobs/{job}/copy"},
     "Copy a job, switched off", TAKES(JOB, NAME("new job")), .is_audited = true, .creates = true},
    {"jobs.remove", jobs_remove, DB_WRITE, ROLE_ADMIN, {"POST /jobs/remove", "DELETE /jobs/{jobs}"},
     "Remove jobs, and keep their history", TAKES(SELECTION, VERSION), .is_audited = true},
    {"jobs.apply", jobs_apply, DB_WRITE, ROLE_ADMIN, {"POST /jobs/apply"},
     "Apply the jobs of files, whole or not at all",
     TAKES({"files", PARAMETER_OBJECTS, "The files, as read", REQUIRED, APPLIED_FILE},
           {"dry_run", PARAMETER_FLAG, "Change nothing, and show what would change"},
           {"check", PARAMETER_FLAG, "With dry_run: report only the files' own problems"}),
     .is_audited = true, .is_slow = true},
    {"jobs.enable", jobs_enable, DB_WRITE, ROLE_OPERATOR,
     {"POST /jobs/enable", "POST /jobs/{jobs}/enable"},
     "Switch jobs' schedules on", TAKES(SELECTION), .is_audited = true},
    {"jobs.disable", jobs_disable, DB_WRITE, ROLE_OPERATOR,
     {"POST /jobs/disable", "POST /jobs/{jobs}/disable"},
     "Switch jobs' schedules off", TAKES(SELECTION), .is_audited = true},
    {"jobs.pause", jobs_pause, DB_WRITE, ROLE_OPERATOR,
     {"POST /jobs/pause", "POST /jobs/{jobs}/pause"},
     "Pause jobs or, with none named, everything",
     TAKES(SELECTION, {"until", PARAMETER_TEXT, "A time or a duration"}), .is_audited = true},
    {"jobs.resume", jobs_resume, DB_WRITE, ROLE_OPERATOR,
     {"POST /jobs/resume", "POST /jobs/{jobs}/resume"},
     "End the pause of jobs or, with none named, of everything", TAKES(SELECTION),
     .is_audited = true},
    {"jobs.skip", jobs_skip, DB_WRITE, ROLE_OPERATOR, {"POST /jobs/{job}/skip"},
     "Skip a job's next due time", TAKES(JOB), .is_audited = true},
    {"jobs.backfill", jobs_backfill, DB_WRITE, ROLE_OPERATOR, {"POST /jobs/{job}/backfill"},
     "Queue the due times of a past period that have not run",
     TAKES(JOB, {"from", PARAMETER_TEXT, "The period's start, in the job's zone", REQUIRED},
           {"to", PARAMETER_TEXT, "Its end, included; by default now"}),
     .is_audited = true, .creates = true},
    {"jobs.run", jobs_run, DB_WRITE, ROLE_OPERATOR, {"POST /jobs/{job}/runs"},
     "Queue a run now",
     TAKES(JOB, {"dry_run", PARAMETER_FLAG, "Make it a dry run"},
           {"reset_interval", PARAMETER_FLAG, "Count the job's interval from this run"},
           DRAFT(false)),
     .is_audited = true, .creates = true},

    {"definitions.keys", definitions_keys, DB_READ, ROLE_ADMIN, {"GET /definitions/keys"},
     "List the keys that a job can have"},
    {"definitions.show", definitions_show, DB_READ, ROLE_ADMIN, {"GET /jobs/{job}/definition"},
     "Give a job's definition for editing, as a form and as YAML", TAKES(JOB)},
    {"definitions.check", definitions_check, DB_READ, ROLE_ADMIN, {"POST /definitions/check"},
     "Check a definition without saving it, and give it as a form and as YAML",
     TAKES({"job", PARAMETER_TEXT, "The job that it would change"},
           {"name", PARAMETER_TEXT, "Or the name of the job that it would create"},
           {"form", PARAMETER_OBJECT, "A definition, whose args, params and json may be YAML text"},
           YAML)},
    {"crontabs.explain", crontabs_explain, DB_READ, ROLE_ADMIN, {"POST /crontabs/explain"},
     "Explain a crontab, line by line", TAKES(CRONTAB), .is_slow = true},
    {"crontabs.import", crontabs_import, DB_WRITE, ROLE_ADMIN, {"POST /crontabs/import"},
     "Make jobs of a crontab's lines, all or none", TAKES(CRONTAB, START_OFF),
     .is_audited = true, .is_slow = true},

    {"runs.list", runs_list, DB_READ, ROLE_VIEWER, {"GET /runs", "GET /jobs/{job}/runs"},
     "List runs, newest first",
     TAKES(RUN_FILTER, PAGE(PARAMETER_COUNT))},
    {"runs.csv", runs_csv, DB_READ, ROLE_VIEWER, {"GET /history.csv"},
     "Download runs for a spreadsheet, newest first",
     TAKES(RUN_FILTER, {"after", PARAMETER_COUNT, "Go on below this run, without a header"}),
     .media_type = MEDIA_CSV, .is_download = true},
    {"runs.show", runs_show, DB_READ, ROLE_VIEWER, {"GET /runs/{run}"},
     "Show a run, with its errors and earlier attempts", TAKES(RUN)},
    {"runs.log", runs_log, DB_READ, ROLE_VIEWER, {"GET /runs/{run}/log"},
     "Read a run's output",
     TAKES(RUN, FIRST_BYTE, {"tail", PARAMETER_COUNT, "Only this many of the last bytes"})},
    {"runs.output", runs_output, DB_READ, ROLE_VIEWER, {"GET /runs/{run}/output"},
     "Download a run's output", TAKES(RUN), .media_type = MEDIA_TEXT, .is_download = true},
    {"runs.files", runs_files, DB_READ, ROLE_ADMIN, {"GET /runs/{run}/files"},
     "List the files that a run has left on this host", TAKES(RUN)},
    {"runs.file", runs_file, DB_READ, ROLE_ADMIN, {"GET /runs/{run}/file"},
     "Download one of a run's files",
     TAKES(RUN, {"path", PARAMETER_TEXT, "As listed", REQUIRED},
           {"from", PARAMETER_COUNT, "The first byte"},
           {"mark", PARAMETER_TEXT, "Set by the server between pieces: which file it began with"},
           {"to", PARAMETER_COUNT, "Likewise: how long that was"}),
     .media_type = MEDIA_BYTES, .is_download = true},
    {"runs.deletions", runs_deletions, DB_READ, ROLE_OPERATOR, {"GET /runs/{run}/deletions"},
     "List the rows that an import's dry run, or its question, would delete", TAKES(RUN)},
    {"runs.follow", runs_log, DB_READ, ROLE_VIEWER, {"GET /runs/{run}/events"},
     "Follow a run and its output until it ends", TAKES(RUN, FIRST_BYTE),
     .media_type = EVENT_STREAM},
    {"runs.changes", runs_changes, DB_READ, ROLE_VIEWER, {"GET /events"},
     "Follow the changes of all runs",
     TAKES({"from", PARAMETER_COUNT, "Begin with the run that has this id"},
           {"watch", PARAMETER_TEXTS, "Begin with the runs that have these ids"}),
     .media_type = EVENT_STREAM},
    {"runs.cancel", runs_cancel, DB_WRITE, ROLE_OPERATOR, {"POST /runs/{run}/cancel"},
     "Cancel a run", TAKES(RUN), .is_audited = true},
    {"runs.retry", runs_retry, DB_WRITE, ROLE_OPERATOR, {"POST /runs/{run}/retry"},
     "Try a run again", TAKES(RUN), .is_audited = true},
    {"runs.confirm", runs_confirm, DB_WRITE, ROLE_OPERATOR, {"POST /runs/{run}/confirm"},
     "Let a run that asked for confirmation go on",
     TAKES(RUN, {"question", PARAMETER_TEXT, "Only if its message is still this"}),
     .is_audited = true},
    {"runs.reject", runs_reject, DB_WRITE, ROLE_OPERATOR, {"POST /runs/{run}/reject"},
     "End a run that asked for confirmation", TAKES(RUN), .is_audited = true},

    {"config.list", config_list, DB_READ, ROLE_ADMIN, {"GET /config", "GET /config/{key}"},
     "List the settings", TAKES({"key", PARAMETER_TEXT, "Only this one"})},
    {"config.set", config_set, DB_WRITE, ROLE_ADMIN, {"PUT /config/{key}"},
     "Change a setting",
     TAKES({"key", PARAMETER_TEXT, "The setting", REQUIRED},
           {"value", PARAMETER_TEXT, "Its value; without one, the default"}),
     .is_audited = true},
    {"config.context", config_context, DB_READ, ROLE_VIEWER, {"GET /context"},
     "Show the store's zone and, to an admin, all else that jobs may refer to"},
    {"config.listen", config_listen, DB_READ, ROLE_LOCAL, {NULL}, "Note where a service listens",
     TAKES({"url", PARAMETER_TEXT, "Its address", REQUIRED})},

    {"secrets.list", secrets_list, DB_READ, ROLE_ADMIN, {"GET /secrets"}, "List the secrets' names"},
    {"secrets.set", secrets_set, DB_WRITE, ROLE_ADMIN, {"PUT /secrets/{name}"}, "Set a secret",
     TAKES(NAME("secret"), {"value", PARAMETER_TEXT, "Its value", REQUIRED}), .is_audited = true},
    {"secrets.remove", secrets_remove, DB_WRITE, ROLE_ADMIN, {"DELETE /secrets/{name}"},
     "Remove a secret", TAKES(NAME("secret")), .is_audited = true},

    {"uploads.list", uploads_list, DB_READ, ROLE_VIEWER, {"GET /uploads"}, "List the uploads"},
    {"uploads.write", uploads_write, DB_WRITE, ROLE_OPERATOR, {"POST /drafts"},
     "Begin a draft of an upload, or add to one",
     TAKES({"data", PARAMETER_TEXT, "The next bytes, in base64"}, DRAFT(false))},
    {"uploads.discard", uploads_discard, DB_WRITE, ROLE_OPERATOR, {"DELETE /drafts/{upload}"},
     "Discard a draft", TAKES(DRAFT(REQUIRED))},
    {"uploads.keep", uploads_keep, DB_WRITE, ROLE_ADMIN, {"PUT /uploads/{name}"},
     "Keep a draft under a name", TAKES(NAME("upload"), DRAFT(REQUIRED)), .is_audited = true},
    {"uploads.remove", uploads_remove, DB_WRITE, ROLE_ADMIN, {"DELETE /uploads/{name}"},
     "Remove an upload", TAKES(NAME("upload")), .is_audited = true},

    {"tokens.list", tokens_list, DB_READ, ROLE_ADMIN, {"GET /tokens"}, "List the tokens"},
    {"tokens.create", tokens_create, DB_WRITE, ROLE_ADMIN, {"POST /tokens"},
     "Make a token, which only this answer shows",
     TAKES(TOKEN_NAME, {"role", PARAMETER_TEXT, "viewer, operator, admin, tick or worker", REQUIRED},
           {"expires", PARAMETER_TEXT, "How long it works; by default for ever"}),
     .is_audited = true, .creates = true},
    {"tokens.revoke", tokens_revoke, DB_WRITE, ROLE_ADMIN, {"DELETE /tokens/{name}"},
     "Revoke a token", TAKES(TOKEN_NAME), .is_audited = true},

    {"users.list", users_list, DB_READ, ROLE_ADMIN, {"GET /users"}, "List the accounts"},
    {"users.add", users_add, DB_WRITE, ROLE_ADMIN, {"POST /users"},
     "Add an account, without a password", TAKES(EMAIL, ROLE), .is_audited = true, .creates = true},
    {"users.role", users_role, DB_WRITE, ROLE_ADMIN, {"PUT /users/{email}/role"},
     "Change an account's role, and end its sessions", TAKES(EMAIL, ROLE), .is_audited = true},
    {"users.password", users_password, DB_WRITE, ROLE_ADMIN, {"PUT /users/{email}/password"},
     "Set an account's password, and end its sessions",
     TAKES(EMAIL, {"password", PARAMETER_TEXT, "The new password", REQUIRED}),
     .is_audited = true, .is_slow = true},
    {"users.logout", users_logout, DB_WRITE, ROLE_ADMIN, {"DELETE /users/{email}/sessions"},
     "End an account's sessions", TAKES(EMAIL), .is_audited = true},
    {"users.remove", users_remove, DB_WRITE, ROLE_ADMIN, {"DELETE /users/{email}"},
     "Remove an account", TAKES(EMAIL), .is_audited = true},

    {"links.create", links_create, DB_WRITE, ROLE_ADMIN, {"POST /links"},
     "Make a one-time link that logs an account in",
     TAKES({"email", PARAMETER_TEXT, "The account; by default the first or only administrator"}),
     .is_audited = true, .creates = true},
    {"links.show", links_show, DB_READ, ROLE_PUBLIC, {"POST /links/check"},
     "Say whose a one-time link is, without spending it", TAKES(LINK_CODE)},

    /* The first two begin by reading, so that what they refuse at once takes no lock. */
    {"sessions.login", sessions_login, DB_READ, ROLE_PUBLIC, {"POST /login"},
     "Log in with a password",
     TAKES({"name", PARAMETER_TEXT, "The account's e-mail address", REQUIRED},
           {"password", PARAMETER_TEXT, "Its password", REQUIRED},
           {"new_password", PARAMETER_TEXT, "Replaces it, which ends the other sessions"}),
     .is_audited = true, .is_slow = true, .session = SESSION_OPENED},
    {"sessions.redeem", sessions_redeem, DB_READ, ROLE_PUBLIC, {"POST /links/redeem"},
     "Log in with a one-time link",
     TAKES(LINK_CODE, {"password", PARAMETER_TEXT, "Becomes the account's password"},
           {"email", PARAMETER_TEXT, "The first administrator's, if the link names none"}),
     .is_audited = true, .is_slow = true, .session = SESSION_OPENED},
    {"sessions.logout", sessions_logout, DB_WRITE, ROLE_VIEWER, {"POST /logout"},
     "End the asker's session", .is_audited = true, .session = SESSION_CLOSED},
    {"sessions.show", sessions_show, DB_READ, ROLE_VIEWER, {"GET /me"},
     "Show the asker's name and role, and the store's zone"},
    {"sessions.list", sessions_list, DB_READ, ROLE_ADMIN,
     {"GET /sessions", "GET /users/{email}/sessions"},
     "List the open sessions", TAKES({"email", PARAMETER_TEXT, "Only this account's"})},
    {"sessions.revoke", sessions_revoke, DB_WRITE, ROLE_ADMIN, {"DELETE /sessions/{session_id}"},
     "End a session", TAKES({"session_id", PARAMETER_COUNT, "Its id", REQUIRED}),
     .is_audited = true},

    {"audit.list", audit_list, DB_READ, ROLE_ADMIN, {"GET /audit"},
     "List who changed or triggered what, newest first",
     TAKES({"job", PARAMETER_TEXT, "Only what concerns this job"},
           {"actor", PARAMETER_TEXT, "Only entries with this actor or origin"},
           {"from", PARAMETER_TEXT, "Only from this time on"},
           {"to", PARAMETER_TEXT, "Only up to this time"},
           {"changes", PARAMETER_FLAG, "Leave out what starts, ends or answers a run"},
           {"definitions", PARAMETER_FLAG, "Add the job's definition `before` and `after`"},
           PAGE(PARAMETER_COUNT)),
     .is_slow = true},

    {"notify.show", notify_show, DB_READ, ROLE_VIEWER, {"GET /notify"},
     "Show the outbox, and the jobs whose failure would reach nobody", .is_slow = true},
    {"notify.discard", notify_discard, DB_WRITE, ROLE_ADMIN, {"POST /notify/discard"},
     "Give up the notices that cannot be sent", .is_audited = true},
    {"notify.test", notify_test, DB_WRITE, ROLE_ADMIN, {"POST /notify/test"},
     "Send a test notice at once",
     TAKES({"job", PARAMETER_TEXT, "To those who hear of this job"},
           {"email", PARAMETER_TEXT, "To these addresses"},
           {"webhook", PARAMETER_TEXT, "To this URL, as JSON"},
           {"slack", PARAMETER_TEXT, "To this URL, in Slack's shape"}),
     .is_audited = true, .is_slow = true},

    {"store.backup", copying_backup, DB_READ, ROLE_LOCAL, {NULL},
     "Copy the store to a file", TAKES(COPY_TARGET)},
    {"store.migrate", copying_migrate, DB_WRITE, ROLE_LOCAL, {NULL},
     "Copy the store to a new one", TAKES(COPY_TARGET)},

    {"handlers.list", handlers_list, DB_READ, ROLE_VIEWER, {"GET /handlers"},
     "List the handlers that applications and workers offer"},
    {"workers.register", workers_register, DB_WRITE, ROLE_WORKER_TOKEN, {"POST /workers"},
     "Offer handlers",
     TAKES(NAME("worker"),
           {"handlers", PARAMETER_OBJECTS, "What it offers", REQUIRED, OFFERED_HANDLER},
           {"slots", PARAMETER_COUNT, "Calls at a time, in each group that names no number"},
           {"tags", PARAMETER_TEXTS, "Its tags, for a job's `hosts`"},
           {"groups", PARAMETER_TEXTS, "The only groups whose jobs it runs"},
           {"pid", PARAMETER_COUNT, "Its process, for `duly nodes`"}),
     .creates = true},
    {"workers.poll", workers_poll, DB_READ, ROLE_WORKER_TOKEN, {"POST /workers/{worker}/poll"},
     "Renew a worker's leases, and wait for calls to start or to stop",
     TAKES(WORKER, CALLS_HELD, {"wait_s", PARAMETER_COUNT, "The longest wait, in seconds"},
           {"limit", PARAMETER_COUNT, "The most new calls to take"},
           {"renew", PARAMETER_FLAG, "false only looks, and may leave the leases as they are"}),
     .is_long_poll = true},
    {"workers.heartbeat", workers_heartbeat, DB_WRITE, ROLE_WORKER_TOKEN,
     {"POST /workers/{worker}/heartbeat"},
     "Renew a worker's leases, and list the calls to stop", TAKES(WORKER, CALLS_HELD)},
    {"workers.report", workers_report, DB_WRITE, ROLE_WORKER_TOKEN,
     {"POST /workers/{worker}/calls/{call}/report"}, "Add to a call's log and report",
     TAKES(CALL_NEWS, {"sequence", PARAMETER_COUNT, "From 1; a repeated one adds nothing"})},
    {"workers.finish", workers_finish, DB_WRITE, ROLE_WORKER_TOKEN,
     {"POST /workers/{worker}/calls/{call}/finish"}, "End a call",
     TAKES(CALL_NEWS, {"result", PARAMETER_TEXT, "succeeded, failed or refused", REQUIRED},
           {"message", PARAMETER_TEXT, "The run's message, or the reason"})},
    {"workers.leave", workers_leave, DB_WRITE, ROLE_WORKER_TOKEN, {"DELETE /workers/{worker}"},
     "Take a worker off the list, and give up its unfinished calls", TAKES(WORKER)},

    {"status.show", status_show, DB_READ, ROLE_VIEWER, {"GET /status"},
     "Say whether scheduling is alive, and what needs attention", .is_slow = true},
    {"doctor.examine", doctor_examine, DB_READ, ROLE_ADMIN, {"GET /doctor"},
     "Look for what is wrong with the installation", .is_slow = true},
    {"pings.address", pings_address, DB_WRITE, ROLE_ADMIN, {"POST /jobs/{job}/ping-url"},
     "Give the secret address of a ping job",
     TAKES(JOB, {"renew", PARAMETER_FLAG, "Make a new one, and end the old"}), .is_audited = true},
    {"pings.report", pings_report, DB_WRITE, ROLE_PUBLIC,
     {"ANY /ping/{token}", "ANY /ping/{token}/{signal}"}, "Report on work that is done elsewhere",
     TAKES({"token", PARAMETER_TEXT, "The secret in the job's address", REQUIRED},
           {"signal", PARAMETER_TEXT, "start, success or fail; by default success"},
           {"message", PARAMETER_TEXT, "The run's message"}),
     .is_hook = true},
    {"triggers.show", triggers_show, DB_READ, ROLE_ADMIN, {"GET /triggers"},
     "Give the URLs of the page triggers, and snippets that use them"},
    {"triggers.tick", triggers_tick, DB_READ, ROLE_PUBLIC, {"ANY " TRIGGER_TICK_PATH "{token}"},
     "Start a tick if work is due",
     TAKES({"token", PARAMETER_TEXT, "A token with the role tick", REQUIRED}),
     .is_hook = true, .is_trigger = true, .media_type = TRIGGER_TEXT_TYPE},
    {"triggers.pixel", triggers_pixel, DB_READ, ROLE_PUBLIC, {"GET " TRIGGER_PIXEL_PATH},
     "Give an invisible image, and start a tick if work is due",
     .is_hook = true, .is_trigger = true, .media_type = TRIGGER_PIXEL_TYPE},
    {"health.show", health_show, DB_READ, ROLE_PUBLIC, {"GET /healthz"},
     "Fail if scheduling has stopped advancing", .is_hook = true},
    {"metrics.show", metrics_show, DB_READ, ROLE_VIEWER, {"GET /metrics"},
     "Give the numbers for Prometheus", .is_slow = true, .is_hook = true,
     .media_type = "text/plain; version=0.0.4; charset=utf-8"},
    {"api.describe", api_describe, DB_READ, ROLE_VIEWER, {"GET /openapi.json"}, "Describe the API"},
    {"nodes.list", nodes_list, DB_READ, ROLE_VIEWER, {"GET /nodes"}, "List the nodes"},
    {"agenda.show", agenda_show, DB_READ, ROLE_VIEWER, {"GET /agenda"},
     "Show the coming due times, and where they collide",
     TAKES({"from", PARAMETER_TEXT, "The period's start; by default now"},
           {"span", PARAMETER_TEXT, "Its length"}, TAGS),
     .is_slow = true},
    {"schedules.preview", schedules_preview, DB_READ, ROLE_VIEWER, {"GET /schedules/preview"},
     "Describe a schedule, and list its next times",
     TAKES({"schedule", PARAMETER_TEXT, "The schedule", REQUIRED},
           {"zone", PARAMETER_TEXT, "Its time zone; by default the store's"},
           {"dialect", PARAMETER_TEXT, "cron, quartz or systemd"},
           {"after", PARAMETER_TEXT, "List the times after this one; by default now"},
           {"count", PARAMETER_COUNT, "How many times to list"})},
    {NULL},
};
/* clang-format on */
