#include "service/operations.h"

/* clang-format off */
#define JOB {"job", PARAMETER_TEXT, "The job's name", REQUIRED}
#define RUN {"run", PARAMETER_COUNT, "The run's id", REQUIRED}
#define TAGS {"tags", PARAMETER_TEXTS, "The jobs that have one of these tags"}
#define SELECTION {"jobs", PARAMETER_TEXTS, "The jobs' names"}, TAGS
#define PAGE(cursor_type) \
    {"limit", PARAMETER_COUNT, "The most items on the page"}, \
    {"after", cursor_type, "The `next` of the page before"}
#define DEFINITION {"definition", PARAMETER_OBJECT, "The job, in a job file's keys", REQUIRED}
#define NAME(of) {"name", PARAMETER_TEXT, "The name of the " of, REQUIRED}
#define DRAFT(is_required) {"upload", PARAMETER_COUNT, "A draft, from uploads.write", is_required}
#define COPY_TARGET \
    {"to", PARAMETER_TEXT, "Where the copy goes", REQUIRED}, \
    {"force", PARAMETER_FLAG, "Replace a file that exists"}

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
     TAKES(JOB, {"at", PARAMETER_TEXT, "The time in question"})},
    {"jobs.create", jobs_create, DB_WRITE, ROLE_ADMIN, {"POST /jobs"},
     "Create a job", TAKES(NAME("new job"), DEFINITION), .is_audited = true, .creates = true},
    {"jobs.update", jobs_update, DB_WRITE, ROLE_ADMIN, {"PUT /jobs/{job}"},
     "Replace a job's definition",
     TAKES(JOB, DEFINITION, {"version", PARAMETER_COUNT, "Only if it still has this version"}),
     .is_audited = true},
    {"jobs.copy", jobs_copy, DB_WRITE, ROLE_ADMIN, {"POST /jobs/{job}/copy"},
     "Copy a job, switched off", TAKES(JOB, NAME("new job")), .is_audited = true, .creates = true},
    {"jobs.remove", jobs_remove, DB_WRITE, ROLE_ADMIN, {"POST /jobs/remove", "DELETE /jobs/{jobs}"},
     "Remove jobs, and keep their history", TAKES(SELECTION), .is_audited = true},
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

    {"runs.list", runs_list, DB_READ, ROLE_VIEWER, {"GET /runs", "GET /jobs/{job}/runs"},
     "List runs, newest first",
     TAKES({"job", PARAMETER_TEXT, "Only this job's"},
           {"status", PARAMETER_TEXTS, "Only those in one of these states"},
           {"node", PARAMETER_TEXT, "Only this node's"},
           {"from", PARAMETER_TEXT, "Only those due at this time or later"},
           {"to", PARAMETER_TEXT, "Only those due at this time or earlier"}, PAGE(PARAMETER_COUNT))},
    {"runs.show", runs_show, DB_READ, ROLE_VIEWER, {"GET /runs/{run}"},
     "Show a run, with its errors and earlier attempts", TAKES(RUN)},
    {"runs.log", runs_log, DB_READ, ROLE_VIEWER, {"GET /runs/{run}/log"},
     "Read a run's output", TAKES(RUN, {"from", PARAMETER_COUNT, "The first byte wanted"})},
    {"runs.cancel", runs_cancel, DB_WRITE, ROLE_OPERATOR, {"POST /runs/{run}/cancel"},
     "Cancel a run", TAKES(RUN), .is_audited = true},
    {"runs.retry", runs_retry, DB_WRITE, ROLE_OPERATOR, {"POST /runs/{run}/retry"},
     "Try a run again", TAKES(RUN), .is_audited = true},
    {"runs.confirm", runs_confirm, DB_WRITE, ROLE_OPERATOR, {"POST /runs/{run}/confirm"},
     "Let a run that asked for confirmation go on", TAKES(RUN), .is_audited = true},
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
     "Show what jobs may refer to: the zone, groups and calendars"},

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

    {"store.backup", copying_backup, DB_READ, ROLE_LOCAL, {NULL},
     "Copy the store to a file", TAKES(COPY_TARGET)},
    {"store.migrate", copying_migrate, DB_WRITE, ROLE_LOCAL, {NULL},
     "Copy the store to a new one", TAKES(COPY_TARGET)},

    {"status.show", status_show, DB_READ, ROLE_VIEWER, {"GET /status"},
     "Say whether scheduling is alive, and what needs attention", .is_slow = true},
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
